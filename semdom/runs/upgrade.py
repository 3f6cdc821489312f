"""Reading run folders of format 1. What they hold stays; what format 2 added is derived from it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from semdom.data.presets import INFERENCE
from semdom.runs.records import WORDING
from semdom.task import Task

_FAULTS = {"label_kept": "label changed", "meaning_kept": "meaning changed", "natural": "unnatural"}


def upgraded_row(row: dict[str, Any]) -> Any:
    if "findings" in row:
        return row
    if audit := row.get("audit"):
        faults = [fault for check, fault in _FAULTS.items() if not audit[check]]
        audit.update(reason=", ".join(faults) or "sound", score=None)
    finding: dict[str, Any] = {
        key: row[key] for key in ("adversarial", "edits", "prediction", "queries", "audit") if key in row
    }
    finding |= {"kind": WORDING, "confidence": row["confidence_after"], "naturalness": None}
    # Format 1 did not tell edited texts from the queries that rank words.
    attempts = max(0, row["queries"] - 1)
    kinds = {WORDING: {"attempts": attempts, "random": None}} if attempts else {}
    findings = [finding] if row["status"] == "success" else []
    return row | {"findings": findings, "closest": None, "kinds": kinds, "attempts": attempts, "off_list": 0}


def upgraded_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """settings.json or summary.json."""
    if "task" in facts:
        return facts
    names: Mapping[str, Any] = facts.get("labels", {})
    target = facts["settings"].get("target")
    task = Task(
        kind="inference" if len(facts["columns"]) == 2 and set(facts["classes"]) == set(INFERENCE) else "single",
        classes=facts["classes"],
        outputs=names.get("victim", {}),
        labels=names.get("data", {}),
        spellings=facts.get("spellings", {}),
        target=target and " ".join(target.split()).casefold().removeprefix("label_"),
        has_scores=facts.get("gives_scores", True),
    )
    if metrics := facts.get("metrics"):
        counts = {"hits": metrics["success"], "rows": metrics["attacked"], "tried": metrics["attacked"]}
        random = {"hits": 0, "rows": 0, "rate": None, "interval": None}
        wording = counts | {"rate": metrics["asr"], "interval": metrics["asr_interval"], "random": random}
        metrics.update(off_list=0, by_kind={WORDING: wording})
    return facts | {"task": asdict(task), "language": "en"}
