"""A run's rows for other tools: TextAttack's CSV, and a data set of the successful examples."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from semdom.data.spreadsheet import write_csv
from semdom.errors import SemdomError
from semdom.files import replacing
from semdom.runs.folder import RunFolder
from semdom.runs.records import Result, is_sound, is_success
from semdom.runs.segments import segments

_RESULT_TYPES = {"success": "Successful", "failed": "Failed", "skipped": "Skipped", "error": "Error"}
_TEXTATTACK_COLUMNS = (
    "original_text perturbed_text original_score perturbed_score original_output perturbed_output "
    "ground_truth_output num_queries result_type"
).split()


def _marked(row: Result, columns: list[str], edited: bool) -> str:
    fields = [
        "".join(old if new is None else f"[[{new if edited else old}]]" for old, new in segments(row, field))
        for field in range(len(columns))
    ]
    named = (f"[[[[{column.capitalize()}]]]]: {text}" for column, text in zip(columns, fields, strict=True))
    return fields[0] if len(fields) == 1 else "<SPLIT>".join(named)


def export_textattack(folder: RunFolder, path: Path) -> None:
    columns = folder.summary()["columns"]

    def cells(row: Result) -> list[Any]:
        scores = [None if row[key] is None else 1 - row[key] for key in ("confidence_before", "confidence_after")]
        outputs = [row["original_prediction"], row["prediction"], row["label"]]
        return [
            _marked(row, columns, False),
            _marked(row, columns, True),
            *scores,
            *outputs,
            row["queries"],
            _RESULT_TYPES[row["status"]],
        ]

    write_csv(path, _TEXTATTACK_COLUMNS, map(cells, folder.rows()))


def successful_examples(folder: RunFolder) -> Iterator[dict[str, Any]]:
    """Edited texts under their true labels, spelt as in the data; after an audit, only the sound ones."""
    summary = folder.summary()
    columns = ["text"] if len(summary["columns"]) == 1 else ["text", "text_pair"]
    for row in filter(is_sound if "audit" in summary else is_success, folder.rows()):
        label = summary["task"]["spellings"].get(row["label"], row["label"])
        yield dict(zip(columns, row["adversarial"], strict=True)) | {"label": label, "id": row["id"]}


def export_examples(folder: RunFolder, path: Path) -> int:
    if path.suffix != ".jsonl":
        raise SemdomError("The data set is JSON Lines, which keeps every text exactly: end its name with .jsonl.")
    if path.resolve() == folder.results.resolve():
        raise SemdomError(f"{path} is the run's own results. Choose another name.")
    lines = [json.dumps(example) + "\n" for example in successful_examples(folder)]
    with replacing(path) as partial:
        partial.write_text("".join(lines), encoding="utf-8")
    return len(lines)
