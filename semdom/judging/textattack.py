"""Making a run folder from another tool's results, such as TextAttack's CSV log."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Levenshtein

from semdom.attacks.folder import Row, RunFolder
from semdom.datamodules.examples import label_name
from semdom.datamodules.tables import read_table
from semdom.errors import SemdomError
from semdom.report.publish import publish
from semdom.report.spreadsheet import restore_text
from semdom.text.edits import Edit
from semdom.text.words import find_words

_STATUSES = {"Successful": "success", "Failed": "failed", "Skipped": "skipped"}
_COLUMNS = ("original_text", "perturbed_text", "ground_truth_output", "num_queries", "result_type")


def _fields(text: str) -> list[str]:
    """Without the [[marks]] on changed words, and without the column names that lead a pair's parts."""
    parts = re.split(r"<SPLIT>|>>>>", restore_text(text))
    if len(parts) > 1:
        parts = [part.partition(": ")[2] for part in parts]
    return [re.sub(r"\[\[([^\[\]]+)\]\]", r"\1", part) for part in parts]


def read_log(path: Path, labels: Sequence[str]) -> Iterator[Row]:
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


def find_edits(field: int, before: str, after: str) -> Iterator[Edit]:
    old, new = find_words(before), find_words(after)
    for change in Levenshtein.editops([word.text for word in old], [word.text for word in new]):
        start = old[change.src_pos].start if change.src_pos < len(old) else len(before)
        removed = "" if change.tag == "insert" else old[change.src_pos].text
        yield Edit(
            field,
            start,
            start + len(removed),
            removed,
            "" if change.tag == "delete" else new[change.dest_pos].text,
        )


def _completed(row: Mapping[str, Any]) -> Row:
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
        "edits": [edit._asdict() for field, texts in fields for edit in find_edits(field, *texts)],
        "words": sum(len(find_words(text)) for text in row["original"]),
        "answers_varied": True,
    }


def import_rows(
    rows: Iterable[Row], out: Path, source: str, labels: Sequence[str], seconds: float | None = None
) -> None:
    """Rows need `id`, `status`, `label`, `original`, `adversarial` and `queries`."""
    folder, completed = RunFolder(out), [_completed(row) for row in rows]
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
    publish(folder, facts)
