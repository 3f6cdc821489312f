"""Making a run folder from another tool's results, such as TextAttack's CSV log."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from semdom.data.examples import label_name
from semdom.data.spreadsheet import restore_text
from semdom.data.tables import read_table
from semdom.errors import SemdomError
from semdom.runs.folder import RunFolder
from semdom.runs.records import Result
from semdom.runs.upgrade import upgraded_facts, upgraded_row
from semdom.text.edits import find_edits
from semdom.text.words import find_words

_STATUSES = {"Successful": "success", "Failed": "failed", "Skipped": "skipped"}
_COLUMNS = ("original_text", "perturbed_text", "ground_truth_output", "num_queries", "result_type")


def _fields(text: str) -> list[str]:
    """Without the [[marks]] on changed words, and without the column names that lead a pair's parts."""
    parts = re.split(r"<SPLIT>|>>>>", restore_text(text))
    if len(parts) > 1:
        parts = [part.partition(": ")[2] for part in parts]
    return [re.sub(r"\[\[([^\[\]]+)\]\]", r"\1", part) for part in parts]


def read_log(path: Path, labels: Sequence[str]) -> Iterator[Result]:
    columns = read_table(path, expected=_COLUMNS).columns
    if missing := [name for name in _COLUMNS if name not in columns]:
        raise SemdomError(f"{path} is not a TextAttack log: it has no column {missing[0]!r}.")

    def named(value: Any) -> str:
        name = label_name(value)
        if name.isdigit() and int(name) >= len(labels):
            raise SemdomError(f"{path} has the class {name}. Name the classes in order with --labels.")
        return label_name(labels[int(name)]) if name.isdigit() else name

    for number, cells in enumerate(zip(*columns.values(), strict=True)):
        row = dict(zip(columns, cells, strict=True))
        yield {
            "id": number,
            "status": _STATUSES.get(row["result_type"], "error"),
            "label": named(row["ground_truth_output"]),
            "prediction": named(row["perturbed_output"]) if row.get("perturbed_output") else None,
            "original": _fields(row["original_text"]),
            "adversarial": _fields(row["perturbed_text"]),
            "queries": int(float(row["num_queries"] or 0)),
        }


def _completed(row: Mapping[str, Any]) -> Result:
    adversarial = row["adversarial"] if row["status"] == "success" else row["original"]
    fields = enumerate(zip(row["original"], adversarial, strict=True))
    return {
        "reason": "imported",
        "prediction": None,
        "confidence_before": None,
        "confidence_after": None,
        **row,
    } | {
        "adversarial": adversarial,
        "labelled": True,
        "original_prediction": (row.get("prediction") or "other") if row["status"] == "skipped" else row["label"],
        "edits": [edit._asdict() for field, texts in fields for edit in find_edits(*texts, field)],
        "words": sum(len(find_words(text)) for text in row["original"]),
        "answers_varied": True,
    }


def import_rows(
    rows: Iterable[Result], out: Path, source: str, labels: Sequence[str], seconds: float | None = None
) -> Any:
    """Rows need `id`, `status`, `label`, `original`, `adversarial` and `queries`. Returns the facts to publish."""
    folder, completed = RunFolder(out), [upgraded_row(_completed(row)) for row in rows]
    if not completed:
        raise SemdomError(f"{source} has no rows.")
    if folder.results.exists():
        if folder.summary()["settings"].get("imported_from") != source:
            raise SemdomError(f"{out} holds another run. Use a new folder.")
        folder.results.unlink()
    out.mkdir(parents=True, exist_ok=True)
    with folder.appender(0) as append:
        for row in completed:
            append(row)
    budget = max(row["queries"] for row in completed)
    facts = {
        "settings": {"recipe": Path(source).stem, "imported_from": source, "budget": budget},
        "classes": sorted({*map(label_name, labels), *(row["label"] for row in completed)}),
        "columns": ["text"] if len(completed[0]["original"]) == 1 else ["premise", "hypothesis"],
        "seconds": seconds,
    }
    return upgraded_facts(facts)
