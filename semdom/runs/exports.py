"""A run's rows for other tools: TextAttack's CSV, and a data set of the findings."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from semdom.data.examples import Example
from semdom.data.spreadsheet import write_csv
from semdom.data.writing import write_examples
from semdom.errors import SemdomError
from semdom.ownership import require_replaceable
from semdom.runs.folder import RunFolder
from semdom.runs.marks import Marks, unmarked_rows
from semdom.runs.records import Result, passed_audit
from semdom.runs.textattack import RESULT_TYPES
from semdom.runs.textattack_text import write_texts
from semdom.task import as_label

_ROWS, _EXAMPLES = "an export of a run's rows", "an export of a run's examples"
_TEXTATTACK_COLUMNS = (
    "original_text perturbed_text original_score perturbed_score original_output perturbed_output "
    "ground_truth_output num_queries result_type"
).split()


def _cells(row: Result, columns: list[str]) -> list[Any]:
    """A row has one line: with its most natural finding, or the most natural that passed an audit."""
    edited, prediction, confidence = row["adversarial"], row["prediction"], row["confidence_after"]
    if sound := next(filter(passed_audit, row["findings"]), None):
        edited, prediction, confidence = sound["adversarial"], sound["prediction"], sound["confidence"]
    labels = (row["original_prediction"], prediction, row["label"])
    return [
        *write_texts(row["original"], edited, columns),
        *(None if value is None else 1 - value for value in (row["confidence_before"], confidence)),
        *(json.dumps(label, ensure_ascii=False) if isinstance(label, list) else label for label in labels),
        row["queries"],
        RESULT_TYPES[row["status"]],
    ]


def export_textattack(folder: RunFolder, path: Path, marks: Marks = frozenset()) -> None:
    columns = folder.summary()["columns"]
    write_csv(path, _TEXTATTACK_COLUMNS, (_cells(row, columns) for row in unmarked_rows(folder, marks)), _ROWS)


def successful_examples(folder: RunFolder, marks: Marks = frozenset()) -> Iterator[Example]:
    """Every finding under its row's true label; after an audit, only those that passed."""
    audited = "audit" in folder.summary()
    for row in unmarked_rows(folder, marks):
        texts = (tuple(found["adversarial"]) for found in row["findings"] if not audited or passed_audit(found))
        for fields in dict.fromkeys(texts):
            yield Example(row["id"], fields, None if row["label"] is None else as_label(row["label"]))


def require_examples_file(path: Path) -> None:
    if path.suffix != ".jsonl":
        raise SemdomError("The data set is JSON Lines, which keeps every text exactly: end its name with .jsonl.")
    require_replaceable(path.expanduser(), _EXAMPLES)


def export_examples(folder: RunFolder, path: Path, marks: Marks = frozenset()) -> int:
    require_examples_file(path)
    columns = folder.summary()["columns"]
    columns = ["text", "text_pair"][: len(columns)] if len(columns) <= 2 else columns
    examples, spellings = successful_examples(folder, marks), folder.task().spellings
    return write_examples(path, examples, columns, "label", spellings, id_column="id", purpose=_EXAMPLES)
