"""What the report shows of a run beyond its headline, counted in one pass over the rows."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from semdom.metrics.statistics import wilson_interval
from semdom.report.text import percent
from semdom.runs.records import Result, is_attacked, is_sound, is_success

_LENGTHS = (10, 20, 40, 80, 160)
_LENGTH_NAMES = ("up to 10", "11–20", "21–40", "41–80", "81–160", "over 160")
_TOP = 12


def success_curve(queries: Mapping[int, int], attacked: int) -> list[tuple[int, float]]:
    """The share of rows broken within each number of queries, from a count of successes by their queries."""
    spent = sorted(queries)
    return [
        (count, hits / attacked) for count, hits in zip(spent, accumulate(map(queries.__getitem__, spent)), strict=True)
    ]


def _rates(groups: Mapping[Any, list[int]]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "rows": total,
            "rate": hits / total,
            "text": percent(hits / total, wilson_interval(hits, total)),
        }
        for name, (hits, total) in sorted(groups.items())
    ]


def breakdowns(rows: Iterable[Result]) -> dict[str, Any]:
    by_class: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    by_length: dict[int, list[int]] = defaultdict(lambda: [0, 0])
    words: Counter[str] = Counter()
    swaps: Counter[str] = Counter()
    queries: Counter[int] = Counter()
    for row in filter(is_attacked, rows):
        for group in (by_class[row["label"]], by_length[bisect_left(_LENGTHS, row["words"])]):
            group[0] += is_success(row)
            group[1] += 1
        if is_success(row):
            queries[row["queries"]] += 1
        if is_sound(row) or "audit" not in row:
            pairs = [(edit["old"].lower(), edit["new"].lower()) for edit in row["edits"]]
            pairs = [pair for pair in pairs if set(pair) != {"a", "an"}]
            words.update(list(dict.fromkeys(old for old, _ in pairs)))
            swaps.update(list(dict.fromkeys(f"{old} → {new}" for old, new in pairs)))
    return {
        "by_class": _rates(by_class),
        "by_length": [group | {"name": _LENGTH_NAMES[group["name"]]} for group in _rates(by_length)],
        "words": words.most_common(_TOP),
        "swaps": swaps.most_common(_TOP),
        "curve": success_curve(queries, sum(total for _, total in by_class.values())),
    }
