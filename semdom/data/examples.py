"""Texts with their labels, from anything the reader takes."""

import hashlib
import json
import math
import random
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from semdom.data.columns import find_label_columns, find_text_columns
from semdom.data.labels import ONE, SEVERAL, Labels, read_flags, read_labels
from semdom.data.names import UNLABELLED as UNLABELLED
from semdom.data.names import label_name as label_name
from semdom.data.presets import PRESETS, Preset, local_file
from semdom.data.table import Table, is_blank
from semdom.data.tables import read_table
from semdom.errors import SemdomError
from semdom.task import Label

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Example(NamedTuple):
    id: int
    fields: tuple[str, ...]
    label: Label | None


class Examples(NamedTuple):
    rows: list[Example]
    text_columns: list[str]
    # Each class as the source first wrote it.
    spellings: dict[str, Any]


def _text(cell: Any) -> str:
    return "" if cell is None or (isinstance(cell, float) and math.isnan(cell)) else str(cell)


def _labels(table: Table, texts: Sequence[str], named: str | None, preset: Preset | None) -> Labels | None:
    form = next((form for form in (ONE, SEVERAL) if named and named.endswith(form)), "")
    columns = find_label_columns(table.name, table.columns, texts, named and named.removesuffix(form))
    if not columns:
        return None
    if len(columns) > 1:
        return read_flags(table.name, {table.headings.get(name, name): table.cells(name) for name in columns})
    classes = preset.labels if preset else table.class_names.get(columns[0])
    return read_labels(f"column {columns[0]!r} of {table.name}", table.cells(columns[0]), classes, form)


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
    if preset:
        split = split or preset.attack_split
        source = local_file(source, split, data_dir) if data_dir else preset.hub
    table = read_table(source, split, [*text_columns, *re.split("[,:]", label_column or "label")])
    if not any(table.columns.values()):
        raise SemdomError(f"{table.name} has no rows.")
    texts = find_text_columns(table.name, table.columns, text_columns)
    for name in texts:
        if len(table.columns) > 1 and len(table.cells(name)) > 1 and all(map(is_blank, table.cells(name))):
            raise SemdomError(f"Column {name!r} of {table.name} is empty. Name the texts with --text-columns.")
    labels = _labels(table, texts, label_column, preset)
    rows = []
    for number, cells in enumerate(zip(*(table.cells(name) for name in texts), strict=True)):
        if any(isinstance(cell, list | tuple | dict | bytes) for cell in cells):
            raise SemdomError(f"Data row {number + 1} of {table.name} holds a list or an object, not a text.")
        if _HALF_CHARACTER.search("".join(map(str, cells))):
            raise SemdomError(f"Data row {number + 1} of {table.name} holds half of a character, such as a cut emoji.")
        label = labels.rows[number] if labels else None
        if label is not None or not preset or not labels:
            rows.append(Example(number, tuple(map(_text, cells)), label))
    return Examples(rows, texts, labels.spellings if labels else {})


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
