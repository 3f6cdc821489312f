"""A reader's "not a bug" marks. The report's page saves them; replay, export and the gate leave those findings out.

A mark names a finding by its texts, so it also holds for a later run that finds the same thing.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from semdom.errors import SemdomError
from semdom.files import read_json
from semdom.runs.folder import RunFolder
from semdom.runs.records import Finding, Result
from semdom.task import Fields

FILE_NAME = "marks.json"
MARKED = "its findings were marked as not bugs"

# Pairs of an original and an edited input.
Marks = frozenset[tuple[Fields, Fields]]


def read_marks(path: str | Path | None, *folders: RunFolder) -> Marks:
    """The marks in `path` or, where that is None, in the marks.json of each of the folders that has one."""
    if path is None:
        files = [file for folder in folders if (file := folder.path / FILE_NAME).exists()]
    elif Path(path).expanduser().is_file():
        files = [Path(path).expanduser()]
    else:
        raise SemdomError(f"There is no marks file at {path}. Save one from a run's report.html.")
    return frozenset(mark for file in files for mark in _marks_in(file))


def _marks_in(file: Path) -> list[tuple[Fields, Fields]]:
    content = read_json(file)
    try:
        return [(_fields(mark["original"]), _fields(mark["adversarial"])) for mark in content["not_a_bug"]]
    except (KeyError, TypeError) as error:
        shape = '{"not_a_bug": [{"original": ["text"], "adversarial": ["edited text"]}]}'
        raise SemdomError(f"{file} is not a marks file, which looks like {shape}.") from error


def _fields(texts: Any) -> Fields:
    fields = (texts,) if isinstance(texts, str) else tuple(texts)
    if not all(isinstance(field, str) for field in fields):
        raise TypeError
    return fields


def is_marked(row: Result, finding: Finding, marks: Marks) -> bool:
    return (tuple(row["original"]), tuple(finding["adversarial"])) in marks


def without_marked(row: Result, marks: Marks) -> Result:
    """The row as if the marked findings had not been found: the next best leads, and with none left it held."""
    findings = [finding for finding in row["findings"] if not is_marked(row, finding, marks)]
    if len(findings) == len(row["findings"]):
        return row
    kept: Any = {key: value for key, value in row.items() if key not in ("audit", "quality")} | {"findings": findings}
    if not findings:
        untouched = {"adversarial": row["original"], "edits": [], "prediction": row["original_prediction"]}
        return kept | untouched | {"status": "failed", "reason": MARKED, "confidence_after": row["confidence_before"]}
    best = {key: value for key, value in findings[0].items() if key in ("adversarial", "edits", "prediction", "audit")}
    return kept | best | {"confidence_after": findings[0]["confidence"]}


def unmarked_rows(folder: RunFolder, marks: Marks) -> Iterator[Result]:
    return (without_marked(row, marks) for row in folder.rows())
