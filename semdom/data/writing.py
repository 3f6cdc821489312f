"""Writing examples as a training file that `load_examples` reads back the same."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from semdom.data.examples import Example
from semdom.data.names import label_key
from semdom.errors import SemdomError
from semdom.ownership import require_replaceable, writing
from semdom.task import Label

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_SUFFIXES = (".jsonl", *_DELIMITERS)
TRAINING_FILE = "a training file"


def require_writable(path: Path, purpose: str = TRAINING_FILE) -> None:
    """Call it before long work that ends in `write_examples`."""
    if path.suffix.lower() not in _SUFFIXES:
        raise SemdomError(f"Cannot write {path}: its name must end in {', '.join(_SUFFIXES)}.")
    require_replaceable(path.expanduser(), purpose)


def _spelt(label: Label | None, spellings: Mapping[str, Any]) -> Any:
    if isinstance(label, tuple):
        return [spellings.get(name, name) for name in label]
    return None if label is None else spellings.get(label, label)


def write_examples(
    path: Path,
    rows: Iterable[Example],
    text_columns: Sequence[str],
    label_column: str | None = "label",
    spellings: Mapping[str, Any] | None = None,
    *,
    id_column: str | None = None,
    purpose: str = TRAINING_FILE,
) -> int:
    """Write the format that the name asks for, and return the number of rows.

    Several labels are a list, or a 0/1 column each if `label_column` is "a,b,c". Texts are written exactly, for
    programs to read; `spreadsheet.write_csv` is for files that people open.
    """
    require_writable(path, purpose)
    label_columns = [name.strip() for name in label_column.split(",")] if label_column else []
    header = [*text_columns, *label_columns, *filter(None, [id_column])]

    def cells(row: Example) -> list[Any]:
        labels = [_spelt(row.label, spellings or {})] * len(label_columns)
        if len(labels) > 1 and row.label is not None:
            held = set(map(label_key, row.label))
            labels = [int(label_key(name) in held) for name in label_columns]
        return [*row.fields, *labels, *([row.id] if id_column else [])]

    lines = list(map(cells, rows))
    with writing(path, purpose) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        if delimiter := _DELIMITERS.get(path.suffix.lower()):
            writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(header)
            writer.writerows([json.dumps(cell) if isinstance(cell, list) else cell for cell in line] for line in lines)
        else:
            file.writelines(json.dumps(dict(zip(header, line, strict=True))) + "\n" for line in lines)
    return len(lines)
