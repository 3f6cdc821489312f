"""A run's headline figures, and what a reader must know before trusting them."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from semdom.metrics.attack import (
    AttackSuccessRate,
    MeanQueries,
    PerturbedShare,
    Rate,
    Row,
    SoundRate,
    is_attacked,
)


def summarise(rows: Iterable[Row], audited: bool) -> dict[str, Any]:
    """The `metrics`, `reasons` and `notes` of summary.json, in one pass. Rates are fractions."""
    local: dict[str, Any] = {"sync_on_compute": False}
    metrics: dict[str, Any] = {
        "asr": AttackSuccessRate(**local),
        "mean_queries": MeanQueries(**local),
        "mean_queries_on_success": MeanQueries(successes_only=True, **local),
        "pp": PerturbedShare(**local),
        **({"sound_rate": SoundRate(**local)} if audited else {}),
    }
    counts: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    first_answers: set[Any] = set()
    rows = iter(rows)
    while chunk := list(islice(rows, 1000)):
        for metric in metrics.values():
            metric.update(chunk)
        for row in chunk:
            counts.update(_tallies(row))
            if row["status"] in ("failed", "error"):
                reasons[row["reason"]] += 1
            if is_attacked(row) and len(first_answers) < 2:
                first_answers.add((row["original_prediction"], row["confidence_before"]))
    values = {
        name: counts[name] for name in ("rows", "attacked", "success", "failed", "skipped", "error", "unlabelled")
    }
    figures: dict[str, Any] = values | {
        "clean_accuracy": counts["right"] / counts["judged"] if counts["judged"] else None
    }
    for name, metric in metrics.items():
        value = float(metric.compute()) if counts["rows"] else math.nan
        figures[name] = None if math.isnan(value) else value
        if isinstance(metric, Rate):
            figures[f"{name}_interval"] = metric.interval()
    constant = counts["asked_again"] > 0 and not counts["varied"] and len(first_answers) == 1
    return {
        "metrics": figures,
        "reasons": dict(reasons.most_common(20)),
        "notes": _notes(counts, constant, audited),
        # A low ASR here would not mean a robust victim.
        "inconclusive": constant or counts["attacked"] - counts["untried"] <= counts["untried"] + counts["error"],
    }


def _tallies(row: Row) -> list[str]:
    judged = row["labelled"] and row["original_prediction"] is not None
    facts = {
        "rows": True,
        row["status"]: True,
        "attacked": is_attacked(row),
        "unlabelled": not row["labelled"],
        "judged": judged,
        "right": judged and row["original_prediction"] == row["label"],
        "varied": row["answers_varied"],
        "asked_again": row["queries"] > 1,
        "untried": row["status"] == "failed" and row["queries"] <= 1,
    }
    return [name for name, holds in facts.items() if holds]


def _notes(counts: Counter[str], constant: bool, audited: bool) -> list[str]:
    notes = []
    if constant:
        notes.append(
            "The victim's output never changed, whatever the text. Check that it works: this is not robustness."
        )
    if not counts["attacked"]:
        notes.append("No row was attacked, so this run says nothing about robustness.")
    if counts["untried"]:
        notes.append(
            f"In {counts['untried']} of {counts['attacked']} attacked rows there was nothing to edit, or no query left "
            "to try it. They count as failures but are not evidence of robustness. The lexicon is English."
        )
    if counts["error"]:
        notes.append(f"The victim raised an error on {counts['error']} rows. They are left out of every rate.")
    if counts["unlabelled"]:
        notes.append(f"{counts['unlabelled']} rows are unlabelled, so the victim's own prediction was attacked.")
    if counts["success"] and not audited:
        notes.append(
            "These successes are unaudited: some may have changed the meaning. `semdom audit RUN` checks them."
        )
    return notes
