"""Intervals and tests. SciPy is imported on use, as commands that only read a run need none of it."""

from collections.abc import Sequence
from functools import lru_cache

from semdom.runs.records import Interval, Rate


@lru_cache(maxsize=4096)
def wilson_interval(hits: int, total: int) -> Interval | None:
    """The 95% interval of a proportion."""
    from scipy import stats

    if not total:
        return None
    low, high = stats.binomtest(hits, total).proportion_ci(method="wilson")
    return float(low), float(high)


def rate_of(hits: int, rows: int) -> Rate:
    return {"hits": hits, "rows": rows, "rate": hits / rows if rows else None, "interval": wilson_interval(hits, rows)}


def mean_interval(values: Sequence[float]) -> Interval | None:
    """The 95% t interval of a mean."""
    from scipy import stats

    if len(values) < 2:
        return None
    mean, spread = sum(values) / len(values), float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))
    return mean - spread, mean + spread


def mcnemar_p(first: Sequence[bool], second: Sequence[bool]) -> float:
    """The exact two-sided test that two attacks succeed equally often on the same rows."""
    from scipy import stats

    only_first = sum(a and not b for a, b in zip(first, second, strict=True))
    only_second = sum(b and not a for a, b in zip(first, second, strict=True))
    return float(stats.binomtest(only_first, only_first + only_second).pvalue) if only_first + only_second else 1.0
