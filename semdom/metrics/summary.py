"""A run's headline figures, and what a reader must know before trusting them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from semdom.metrics import rows as per_row
from semdom.metrics.statistics import rate_of, wilson_interval
from semdom.runs.records import LABEL_IS_TARGET, KindRates, Result, Summary, is_attacked

_MEANS = {
    "clean_accuracy": per_row.correct,
    "asr": per_row.success,
    "mean_queries": per_row.queries,
    "mean_queries_on_success": per_row.queries_on_success,
    "pp": per_row.perturbed_share,
}
_COUNTS = ("rows", "attacked", "success", "failed", "skipped", "error", "unlabelled", "off_list")


def summarise(rows: Iterable[Result], facts: Summary) -> Summary:
    """`facts` with the `metrics`, `reasons` and `notes` of its rows, in one pass. Rates are fractions."""
    means = _MEANS | ({"sound_rate": per_row.sound} if "audit" in facts else {})
    sums: dict[str, list[Any]] = {name: [0, 0] for name in means}
    counts: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    first_answers: set[Any] = set()
    for row in rows:
        for name, value_of in means.items():
            if (value := value_of(row)) is not None:
                sums[name][0] += value
                sums[name][1] += 1
        counts.update(_tallies(row))
        if row["status"] in ("failed", "error"):
            reasons[row["reason"]] += 1
        if is_attacked(row):
            _count_kinds(row, kinds)
        if row["status"] != "error" and len(first_answers) < 2:
            first_answers.add((str(row["original_prediction"]), row["confidence_before"] if is_attacked(row) else None))
    metrics: Any = {name: counts[name] for name in _COUNTS}
    for name, (total, count) in sums.items():
        metrics[name] = total / count if count else None
        if name in ("asr", "sound_rate"):
            metrics[f"{name}_interval"] = wilson_interval(total, count)
    metrics["by_kind"] = {kind: _kind_rates(tally, counts["attacked"]) for kind, tally in sorted(kinds.items())}
    constant = counts["asked_again"] > 0 and not counts["varied"] and len({each for each, _ in first_answers}) == 1
    constant = constant and len({each for _, each in first_answers if each is not None}) <= 1
    too_few = 2 * counts["tested"] <= counts["rows"] - counts["is_target"]
    return {
        **facts,
        "metrics": metrics,
        "reasons": dict(reasons.most_common(20)),
        "notes": _notes(counts, constant, too_few, facts),
        "inconclusive": constant or too_few,
    }


def _tallies(row: Result) -> dict[str, int]:
    # Ranking words tests nothing, and nor do edits whose answers mostly named no class.
    tested = is_attacked(row) and (row["status"] == "success" or row["attempts"] > 2 * row["off_list"])
    return {
        "rows": 1,
        row["status"]: 1,
        "attacked": int(is_attacked(row)),
        "tested": int(tested),
        "is_target": int(row["reason"] == LABEL_IS_TARGET),
        "unlabelled": int(not row["labelled"]),
        "off_list": row["off_list"],
        "varied": int(row["answers_varied"]),
        "asked_again": int(row["queries"] > 1),
    }


def _count_kinds(row: Result, kinds: dict[str, Counter[str]]) -> None:
    for finding in row["findings"]:
        kinds[finding["kind"]]["hits"] += 1
    for kind, effort in row["kinds"].items():
        kinds[kind]["tried"] += effort["attempts"] > 0
        kinds[kind]["drawn"] += effort["random"] is not None
        kinds[kind]["drawn_hits"] += bool(effort["random"])


def _kind_rates(tally: Counter[str], attacked: int) -> KindRates:
    random = rate_of(tally["drawn_hits"], tally["drawn"])
    return {**rate_of(tally["hits"], attacked), "tried": tally["tried"], "random": random}


def _notes(counts: Counter[str], constant: bool, too_few: bool, facts: Summary) -> list[str]:
    notes = []
    if constant:
        notes.append(
            "The model's output never changed, whatever the text. Check that it works: this is not robustness."
        )
    if too_few:
        notes.append(
            f"Only {counts['tested']} of {counts['rows']} rows were really tested, so a low rate says little about "
            f"robustness. "
            f"{counts['skipped']} were skipped: the model was already wrong, or the label was the target."
        )
    if untried := counts["attacked"] - counts["tested"]:
        notes.append(
            f"In {untried} of {counts['attacked']} attacked rows no edit was tried: "
            "there was nothing to edit, or no query left. "
            "They count as rows that held, but are not evidence of robustness."
        )
    if counts["error"]:
        notes.append(
            f"The model raised an error on {counts['error']} rows. They are left out of every rate, "
            "and the same command tries them again."
        )
    if counts["off_list"]:
        notes.append(f"{counts['off_list']} of the model's answers named no class. None of them counts as a finding.")
    if facts.get("checks", {}).get("noisy"):
        notes.append("The model answers the same text differently from time to time, so each finding was asked again.")
    if counts["unlabelled"]:
        notes.append(f"{counts['unlabelled']} rows are unlabelled, so the model's own prediction was attacked.")
    notes += [
        f"Edits of the kind '{kind}' were not tried: {why}" for kind, why in facts.get("kinds_not_tried", {}).items()
    ]
    if counts["success"] and "audit" not in facts and facts["settings"]["recipe"] != "semdom":
        notes.append(
            "These findings are unaudited: many may have changed the meaning. Check them with: semdom audit RUN"
        )
    return notes
