"""Writing files so that a kill or a second run cannot damage them."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from semdom.errors import SemdomError, first_line

ASSETS = Path(__file__).parent / "assets"


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "semdom"
    return Path(os.environ.get("SEMDOM_CACHE", default))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to; it takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise SemdomError(f"{path} is not valid JSON: {error}") from error


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_text(encoding="utf-8-sig"))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SemdomError(f"{path} is not valid YAML: {first_line(error)}") from error
    if not isinstance(content, dict):
        raise SemdomError(f"{path} must hold settings by name, as `key: value` lines.")
    return content


def content_stamp(path: Path) -> str | None:
    """A hash of a file, or of a model folder's files; None if there is no such path."""
    if not path.exists():
        return None
    digest = hashlib.sha256()
    for part in [path] if path.is_file() else sorted(path.iterdir()):
        if part == path or part.suffix in (".json", ".txt", ".safetensors", ".bin", ".model"):
            with part.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


@contextmanager
def exclusive(folder: Path, name: str = ".lock") -> Iterator[None]:
    """Hold a folder against other runs. The system frees the lock if this process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / name)
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise SemdomError(f"Another run is using {folder}. Wait for it or choose another folder.") from error
    try:
        yield
    finally:
        lock.release()


def require_same_settings(folder: Path, saved: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Refuse to resume with other settings. A setting newer than the saved run is not compared."""
    wanted = json.loads(json.dumps(wanted))
    changes = [f"{key} was {old!r}, now {wanted[key]!r}" for key, old in saved.items() if wanted.get(key, old) != old]
    if changes:
        raise SemdomError(f"{folder} holds a run with other settings ({'; '.join(changes)}). Use a new folder.")
