"""Reading TextAttack's CSV log."""

import codecs
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from semdom.data.names import label_name
from semdom.data.spreadsheet import restore_text
from semdom.data.table import normal_name
from semdom.data.tables import read_table
from semdom.errors import SemdomError
from semdom.runs.imports import ImportedRow
from semdom.runs.imports import import_rows as import_rows
from semdom.runs.records import Status
from semdom.runs.textattack_text import part_names, read_texts

RESULT_TYPES: dict[Status, str] = {"success": "Successful", "failed": "Failed", "skipped": "Skipped", "error": "Error"}
_NEEDED = ("original_text", "perturbed_text", "ground_truth_output", "num_queries", "result_type")


def read_log(path: Path, labels: Sequence[str]) -> list[ImportedRow]:
    """`labels` names the classes in order, as the log has only their numbers."""
    columns = read_table(path, expected=_NEEDED).columns
    if missing := [name for name in _NEEDED if name not in columns]:
        raise SemdomError(f"{path} is not a TextAttack log: it has no column {missing[0]!r}.")
    with Path(path).expanduser().open("rb") as file:
        is_our_export = file.read(3) == codecs.BOM_UTF8
    rows = []
    for cells in zip(*columns.values(), strict=True):
        texts = ("" if cell is None else str(cell) for cell in cells)
        rows.append(dict(zip(columns, map(restore_text, texts) if is_our_export else texts, strict=True)))
    names = part_names([row["original_text"] for row in rows])
    return [_read_row(f"Data row {at + 1} of {path}", at, row, names, labels) for at, row in enumerate(rows)]


def _class(where: str, cell: str, labels: Sequence[str]) -> str | None:
    if cell.startswith("["):
        raise SemdomError(f"{where} has several labels. Use the run's own folder in place of its export.")
    name = label_name(cell)
    if not name.isdecimal():
        return name or None
    if int(name) >= len(labels):
        raise SemdomError(f"{where} has the class {name}. Name the classes in order with --labels.")
    return label_name(labels[int(name)])


def _number(where: str, row: Mapping[str, str], column: str) -> float | None:
    try:
        value = float(row.get(column, "").strip() or "nan")
    except ValueError as error:
        raise SemdomError(f"{where} has {row[column][:40]!r} as {column}, which is not a number.") from error
    return value if math.isfinite(value) else None


def _status(where: str, result_type: str, label: str | None, before: str | None, after: str | None) -> Status:
    if result_type == "Maximized":  # such a search has no goal to reach, and may well keep the label
        return "skipped" if before not in (None, label) else "failed" if after in (None, label) else "success"
    for status, name in RESULT_TYPES.items():
        if name == result_type:
            return status
    raise SemdomError(f"{where} has the result_type {result_type[:40]!r}, which TextAttack does not write.")


def _read_row(where: str, number: int, row: Mapping[str, str], names: list[str], labels: Sequence[str]) -> ImportedRow:
    texts = read_texts(row["original_text"], row["perturbed_text"], names)
    if texts is None:
        raise SemdomError(f"{where} lacks one of the parts that other rows have: {', '.join(names)}.")
    outputs = ("ground_truth_output", "original_output", "perturbed_output")
    label, before, after = (_class(where, row.get(column, ""), labels) for column in outputs)
    result_type = row["result_type"].strip()

    def confidence(column: str) -> Any:
        score = _number(where, row, column)
        return 1 - score if score is not None and 0 <= score <= 1 and result_type != "Maximized" else None

    return {
        "id": number,
        "status": _status(where, result_type, label, before, after),
        "label": label,
        "original": texts[0],
        "adversarial": texts[1],
        "queries": int(_number(where, row, "num_queries") or 0),
        "original_prediction": before,
        "prediction": after,
        "confidence_before": confidence("original_score"),
        "confidence_after": confidence("perturbed_score"),
        "columns": list(map(normal_name, names)),
    }
