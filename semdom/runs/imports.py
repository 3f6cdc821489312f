"""Making a run folder from another tool's results."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from semdom.data.examples import fingerprint
from semdom.data.names import label_name
from semdom.data.presets import INFERENCE
from semdom.errors import SemdomError
from semdom.files import replacing
from semdom.runs.folder import RunFolder
from semdom.runs.records import ALREADY_WRONG, Attempt, Finding, Result, Status, Summary
from semdom.task import Task
from semdom.text.edits import find_edits
from semdom.text.words import find_words

# The kind of every imported finding, as other tools do not tell.
IMPORTED = "imported"


class ImportedRow(TypedDict):
    id: int
    status: Status
    label: str | None
    original: list[str]
    # Of a row that held, the text at which the search ended.
    adversarial: list[str]
    queries: int
    original_prediction: NotRequired[str | None]
    prediction: NotRequired[str | None]
    confidence_before: NotRequired[float | None]
    confidence_after: NotRequired[float | None]
    # The names of a pair's parts.
    columns: NotRequired[list[str]]


def _result(row: ImportedRow) -> Result:
    status, original = row["status"], row["original"]
    fields = enumerate(zip(original, row["adversarial"], strict=True))
    edits: list[Any] = [edit._asdict() for field, texts in fields for edit in find_edits(*texts, field)]
    last: Attempt = {"edits": edits, "prediction": row.get("prediction"), "confidence": row.get("confidence_after")}
    finding: Finding = {
        **last,
        "kind": IMPORTED,
        "adversarial": row["adversarial"],
        "naturalness": None,
        "queries": row["queries"],
    }
    first = row.get("original_prediction") or (row.get("prediction") if status == "skipped" else row["label"])
    # Other tools do not tell edited texts from the queries that rank words.
    attempts = max(0, row["queries"] - 1)
    broken = status == "success"
    return {
        "id": row["id"],
        "status": status,
        "reason": ALREADY_WRONG if status == "skipped" else IMPORTED,
        "label": row["label"],
        "labelled": row["label"] is not None,
        "prediction": row.get("prediction") if broken else first,
        "original_prediction": first,
        "original": original,
        "adversarial": row["adversarial"] if broken else original,
        "edits": edits if broken else [],
        "findings": [finding] if broken else [],
        "closest": last if edits and not broken else None,
        "kinds": {IMPORTED: {"attempts": attempts, "random": None}},
        "queries": row["queries"],
        "attempts": attempts,
        "off_list": 0,
        "words": sum(len(find_words(text)) for text in original),
        "confidence_before": row.get("confidence_before"),
        "confidence_after": row.get("confidence_after" if broken else "confidence_before"),  # type: ignore[typeddict-item]
        "answers_varied": True,
    }


def _facts(rows: Sequence[ImportedRow], source: str, labels: Sequence[str], seconds: float | None) -> Summary:
    seen = (name for row in rows for name in (row["label"], row.get("original_prediction"), row.get("prediction")))
    classes = sorted({*map(label_name, labels), *filter(None, seen)})
    parts = len(rows[0]["original"])
    is_inference = parts == 2 and set(classes) == set(INFERENCE)
    usual = ["premise", "hypothesis"] if is_inference else ["text", "text_pair"][:parts]
    settings = {
        "recipe": Path(source).stem,
        "imported_from": source,
        "budget": max(row["queries"] for row in rows),
        "data_fingerprint": fingerprint([classes, *rows]),
    }
    return {
        "settings": settings,
        "task": asdict(Task("inference" if is_inference else "single", classes)),
        "columns": rows[0].get("columns") or usual,
        "language": "en",
        "seconds": seconds,
    }


def _earlier_import(folder: RunFolder, source: str) -> Summary | None:
    if folder.summary_file.exists():  # the imports of format 1 have no settings.json
        earlier: Summary | None = folder.summary()
    else:
        earlier = folder.saved_facts()
    if earlier:
        if earlier["settings"].get("imported_from") != source:
            raise SemdomError(f"{folder.path} holds another run. Move it, or rename {source}.")
        folder.require_own_report(earlier)
    return earlier


def import_rows(
    rows: Iterable[ImportedRow], out: Path, source: str, labels: Sequence[str], seconds: float | None = None
) -> Summary:
    """Write the rows to the run folder `out`, and return the facts to publish.

    A folder that already holds these same rows is left as it is, with the verdicts of any audit.
    """
    folder, imported = RunFolder(out), list(rows)
    if not imported:
        raise SemdomError(f"{source} has no rows.")
    facts, earlier = _facts(imported, source, labels, seconds), _earlier_import(folder, source)
    if earlier and earlier["settings"] == facts["settings"] and folder.results.exists():
        return earlier
    lines = [json.dumps(_result(row)) + "\n" for row in imported]
    # In this order, a kill at any point leaves a folder that the next import writes again.
    folder.results.unlink(missing_ok=True)
    folder.write_facts(facts)
    folder.summary_file.unlink(missing_ok=True)
    with replacing(folder.results) as partial:
        partial.write_text("".join(lines), encoding="utf-8")
    return facts
