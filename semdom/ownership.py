"""The one rule for replacing a file: only what semdom itself wrote there, for the same purpose, and unchanged since.

A hidden receipt beside each output records that. It travels with the folder, so no cache is needed.
"""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from semdom.errors import SemdomError
from semdom.files import read_json, write_json


def _receipt(path: Path) -> Path:
    return path.with_name(f".{path.name}.semdom")


def _stamp(path: Path) -> str:
    digest = hashlib.sha256()
    for part in [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*"))):
        with part.open("rb") as file:
            digest.update(part.relative_to(path).as_posix().encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _is_empty(path: Path) -> bool:
    return not any(path.iterdir()) if path.is_dir() else path.is_file() and not path.stat().st_size


def require_replaceable(path: Path, purpose: str) -> list[str]:
    """Call it before long work that ends in `writing`. Returns the stamp of what is there, if anything is."""
    if not path.exists() or _is_empty(path):
        return []
    receipt = read_json(_receipt(path)) if _receipt(path).exists() else {}
    if receipt.get("purpose") != purpose:
        raise SemdomError(f"{path} exists, and semdom did not write it as {purpose}. Move it, or choose another place.")
    if (stamp := _stamp(path)) not in receipt["stamps"]:
        raise SemdomError(f"{path} has changed since semdom wrote it. Move it, or choose another place.")
    return [stamp]


def adopt(path: Path, purpose: str) -> None:
    """Give a receipt to an output of release 0.1, which wrote none. The caller must know it to be ours."""
    if path.exists() and not _receipt(path).exists():
        write_json(_receipt(path), {"purpose": purpose, "stamps": [_stamp(path)]})


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


@contextmanager
def writing(path: Path, purpose: str) -> Iterator[Path]:
    """Yield a path at which to write a file or a folder. It takes the place of `path` only once it is whole.

    `purpose` finishes the sentence "semdom wrote it as", such as "a comparison".
    """
    path = path.expanduser()
    before = require_replaceable(path, purpose)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    _remove(partial)  # left by a kill
    try:
        yield partial
        # With both stamps, a kill on either side of the rename leaves the file ours.
        write_json(_receipt(path), {"purpose": purpose, "stamps": [*before, _stamp(partial)]})
        if partial.is_dir():
            _remove(path)
        partial.replace(path)
    finally:
        _remove(partial)
