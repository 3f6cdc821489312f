"""The one reader of users' tables, for attacks and training alike: it finds the source, and picks the format."""

# os.path takes any text, however long or odd, where pathlib raises.
# ruff: noqa: PTH111, PTH112, PTH113, PTH120

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from semdom.data.columns import KNOWN_NAMES
from semdom.data.delimited import read_delimited
from semdom.data.json_files import read_json, read_json_lines
from semdom.data.lines import read_lines
from semdom.data.objects import DEFAULT_SPLIT, from_dataset, from_object
from semdom.data.table import Table, normal_name, require_few_cells, require_modest_unpacking, unpacked_limit
from semdom.errors import SemdomError, first_line

_TEXT_READERS: dict[str, Callable[[str, str, Collection[str]], Table]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".txt": read_lines,
}
_SUFFIXES = (*_TEXT_READERS, ".xlsx", ".parquet")
_HUB_ID = re.compile(r"[\w.-]*\w(/[\w.-]+)?(:[\w .-]+)?", re.ASCII)


def read_table(source: Any, split: str | None = None, expected: Sequence[str] = ()) -> Table:
    """Read a file, a data set's folder or Hub id, a Python table or one text. `expected` names help find the header."""
    known = KNOWN_NAMES | set(map(normal_name, expected))
    if not isinstance(source, str | os.PathLike):
        return from_object(source, split, known)
    name = os.fspath(source)
    path = os.path.expanduser(name)
    if os.path.isfile(path):
        return _from_file(name, Path(path), known)
    if os.path.isdir(path):
        return _from_folder(name, path, split)
    if os.path.isdir(path.rpartition(":")[0]) and len(name.split()) == 1:  # a local copy, with a subset
        return _from_hub(path, split or DEFAULT_SPLIT)
    if not isinstance(source, str) or _looks_like_a_path(name):
        raise SemdomError(f"No such file: {name}")
    return _from_hub(name, split or DEFAULT_SPLIT) if _is_hub_id(name) else from_object([name], split, known)


def _looks_like_a_path(name: str) -> bool:
    has_suffix = name.lower().endswith((*_SUFFIXES, ".gz", ".zip", ".xls"))
    is_one_word = len(name.split()) < 2 and (os.sep in name or not name.strip()) and not _is_hub_id(name)
    in_a_folder = os.path.isdir(os.path.dirname(os.path.expanduser(name))) and not _is_hub_id(name)
    return has_suffix or is_one_word or in_a_folder or name.startswith(("./", "../", "~/"))


def _is_hub_id(name: str) -> bool:
    return len(name) < 300 and ": " not in name and bool(_HUB_ID.fullmatch(name))


def _content(name: str, path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    packed = path.stat().st_size
    with gzip.open(path) as file:
        content = file.read(unpacked_limit(packed) + 1)
    require_modest_unpacking(name, packed, len(content), "If that is right, unpack it first.")
    return content


def _unfenced(text: str) -> str:
    """A table that was copied from a chat comes inside a Markdown fence."""
    is_fenced = text.startswith("```") and text.rstrip().endswith("\n```")
    return text.partition("\n")[2].rstrip().removesuffix("```") if is_fenced else text


def _from_file(name: str, path: Path, known: Collection[str]) -> Table:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _SUFFIXES:
        raise SemdomError(f"Cannot read {name}: its name must end in {', '.join(_SUFFIXES)}, or that and .gz.")
    try:
        content = _content(name, path)
        if suffix == ".xlsx":
            from semdom.data.excel import read_excel

            return read_excel(name, content, known)
        if suffix == ".parquet":
            return _read_parquet(name, content)
        return _TEXT_READERS[suffix](name, _unfenced(content.decode("utf-8-sig")), known)
    except UnicodeDecodeError as error:
        raise SemdomError(f"{name} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
    except RecursionError as error:
        raise SemdomError(
            f"{name} is nested too deeply: the limit is under {sys.getrecursionlimit():,} levels."
        ) from error
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise SemdomError(f"Cannot read {name}: {first_line(error)}") from error


def _read_parquet(name: str, content: bytes) -> Table:
    import datasets
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
    require_few_cells(name, file.metadata.num_rows * file.metadata.num_columns)
    return from_dataset(name, datasets.Dataset(file.read()))


def _from_folder(name: str, path: str, split: str | None) -> Table:
    import datasets

    was_saved = any(Path(path, file).exists() for file in ("state.json", "dataset_dict.json"))
    try:
        dataset = datasets.load_from_disk(path) if was_saved else datasets.load_dataset(path, split=split)
    except Exception as error:
        raise SemdomError(
            f"The folder {name} cannot be loaded as a data set. Pass one of its files. ({first_line(error)})"
        ) from error
    return from_dataset(name, dataset, split)


def _from_hub(name: str, split: str) -> Table:
    import datasets

    repository, _, subset = name.partition(":")
    try:
        dataset = datasets.load_dataset(repository, subset or None, split=split)
    except Exception as error:
        raise SemdomError(
            f"{name} is not a file, and its split {split!r} cannot be loaded as a data set. Without a network, pass "
            f"a file or --data-dir. In Python, put a text of one word in a list. ({first_line(error)})"
        ) from error
    return from_dataset(name, dataset)
