"""Texts with their labels, from anything the reader takes."""

import hashlib
import json
import random
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from semdom.data.columns import find_label_column, find_text_columns
from semdom.data.presets import PRESETS, local_file
from semdom.data.tables import read_table
from semdom.errors import SemdomError
from semdom.task import Label

# Marks a row without a label, unless it is one of the classes.
UNLABELLED = "-1"
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Example(NamedTuple):
    id: int
    fields: tuple[str, ...]
    label: Label | None


class Examples(NamedTuple):
    rows: list[Example]
    text_columns: list[str]
    # Each label as the source first wrote it.
    spellings: dict[str, Any]


def label_name(value: Any) -> str:
    """One spelling for a label however it was typed or stored: ' Positive' and 'positive', 1.0 and 1."""
    name = " ".join(str(value).split()).casefold()
    whole, point, fraction = name.partition(".")
    return whole if point and whole.lstrip("-").isdigit() and not fraction.strip("0") else name


def _label(value: Any, names: Sequence[str] | None) -> str | None:
    name = "" if value is None else label_name(value)
    if not name or (names and name == UNLABELLED):
        return None
    return label_name(names[int(name)]) if names and name.isdigit() and int(name) < len(names) else name


def _as_written(value: Any) -> Any:
    return value if isinstance(value, int | float) else str(value).strip()


def load_examples(
    source: Any,
    *,
    text_columns: Sequence[str] = (),
    label_column: str | None = None,
    split: str | None = None,
    data_dir: str | None = None,
) -> Examples:
    """Every row of `source`. A named data set defaults to the split that is attacked, a Hub one to `test`."""
    preset = PRESETS.get(source) if isinstance(source, str) else None
    split = split or (preset.attack_split if preset else "test")
    if preset:
        source = local_file(source, split, data_dir) if data_dir else preset.hub
    table = read_table(source, split, [*text_columns, label_column or "label"])
    if not any(table.columns.values()):
        raise SemdomError(f"{table.name} has no rows.")
    texts = find_text_columns(table.name, table.columns, text_columns)
    column = find_label_column(table.name, table.columns, texts, label_column)
    names = preset.labels if preset else (table.class_names or {}).get(column or "")
    rows = []
    spellings: dict[str, Any] = {}
    for number, cells in enumerate(zip(*(table.columns[name] for name in texts), strict=True)):
        if any(isinstance(cell, list | dict | bytes) for cell in cells):
            raise SemdomError(f"Data row {number + 1} of {table.name} holds a list or an object, not a text.")
        if _HALF_CHARACTER.search("".join(map(str, cells))):
            raise SemdomError(f"Data row {number + 1} of {table.name} holds half of a character, such as a cut emoji.")
        label = _label(table.columns[column][number], names) if column else None
        if label and column and not names:
            spellings.setdefault(label, _as_written(table.columns[column][number]))
        if label is not None or not preset or column is None:
            rows.append(Example(number, tuple("" if cell is None else str(cell) for cell in cells), label))
    return Examples(rows, texts, spellings)


def sample(rows: Sequence[Example], count: int | None, seed: int) -> list[Example]:
    """A seeded sample in file order. A larger count extends a smaller one."""
    if count is None:
        return list(rows)
    order = list(range(len(rows)))
    random.Random(seed).shuffle(order)
    return [rows[index] for index in sorted(order[:count])]


def fingerprint(rows: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(json.dumps(row).encode())
    return digest.hexdigest()[:16]
