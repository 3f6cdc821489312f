"""Where a model breaks: by class, by length, by word and by the search's effort."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from semdom.metrics.statistics import rate_of
from semdom.report.edits import whole_word_edits
from semdom.runs.records import FRAMING, Finding, Rate, Result, is_attacked, is_success
from semdom.task import NO_LABEL, label_text

_LENGTHS = (10, 20, 40, 80, 160)
_LENGTH_NAMES = ("up to 10", "11 to 20", "21 to 40", "41 to 80", "81 to 160", "over 160")


class Group(NamedTuple):
    """Findings with something in common, each as its row's id and its place among that row's findings."""

    name: str
    rows: int
    findings: list[tuple[int, int]]


def first_break_curve(rows: Iterable[Result]) -> list[tuple[int, float]]:
    """The share of attacked rows broken within each number of queries."""
    attacked = list(filter(is_attacked, rows))
    needed = sorted(min(finding["queries"] for finding in row["findings"]) for row in attacked if row["findings"])
    return list({queries: broken / len(attacked) for broken, queries in enumerate(needed, start=1)}.items())


def label_names(row: Result) -> list[str]:
    return [row["label"]] if isinstance(row["label"], str) else row["label"] or [NO_LABEL]


def is_rejected(finding: Finding) -> bool:
    return "audit" in finding and finding["audit"]["sound"] is False


def _rates(rows: Sequence[Result], groups_of: Callable[[Result], Iterable[Any]]) -> dict[Any, Rate]:
    sizes = Counter(name for row in rows for name in groups_of(row))
    hits = Counter(name for row in filter(is_success, rows) for name in groups_of(row))
    return {name: rate_of(hits[name], sizes[name]) for name in sorted(sizes)}


def _groups(rows: Sequence[Result], names_of: Callable[[Result, Finding], Iterable[str]]) -> list[Group]:
    """The group with most rows first."""
    members: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for row in rows:
        for place, finding in enumerate(row["findings"]):
            for name in () if is_rejected(finding) else dict.fromkeys(names_of(row, finding)):
                members[name].append((row["id"], place))
    groups = (Group(name, len({row for row, _ in found}), found) for name, found in members.items())
    return sorted(groups, key=lambda group: -group.rows)


def _confusions(row: Result, finding: Finding) -> list[str]:
    if "lost" in finding:
        return [f"loses {name}" for name in finding["lost"]] + [f"gains {name}" for name in finding["gained"]]
    return [f"{label_text(row['label'])} → {label_text(finding['prediction'])}"]


def _edited_words(row: Result, finding: Finding) -> list[str]:
    if finding["kind"] == FRAMING:  # it touches a first word only to mend its case
        return []
    edits = whole_word_edits(row["original"], finding["edits"])
    pairs = ((edit["old"].strip().lower(), edit["new"].strip().lower()) for edit in edits)
    return [old for old, new in pairs if any(map(str.isalnum, old)) and {old, new} != {"a", "an"}]


def breakdowns(rows: Iterable[Result]) -> dict[str, Any]:
    attacked = list(filter(is_attacked, rows))
    by_length = _rates(attacked, lambda row: [bisect_left(_LENGTHS, row["words"])])
    # By the interval's low end, so that one row of one does not lead.
    by_class = sorted(_rates(attacked, label_names).items(), key=lambda entry: -(entry[1]["interval"] or (0,))[0])
    return {
        "by_class": dict(by_class),
        "by_length": {_LENGTH_NAMES[group]: rate for group, rate in by_length.items()},
        "confusions": _groups(attacked, _confusions),
        "words": _groups(attacked, _edited_words),
    }
