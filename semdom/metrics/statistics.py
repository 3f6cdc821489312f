"""Intervals and tests."""

import math
from collections.abc import Sequence

from scipy import stats

_Z = 1.959964
Interval = tuple[float, float]


def wilson_interval(hits: int, total: int) -> Interval | None:
    """The 95% interval of a proportion."""
    if not total:
        return None
    centre = hits + _Z**2 / 2
    spread = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    return max(0.0, (centre - spread) / (total + _Z**2)), min(1.0, (centre + spread) / (total + _Z**2))


def mean_interval(values: Sequence[float]) -> Interval | None:
    """The 95% t interval of a mean."""
    if len(values) < 2:
        return None
    mean, spread = sum(values) / len(values), float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))
    return mean - spread, mean + spread


def mcnemar_p(first: Sequence[bool], second: Sequence[bool]) -> float:
    """The exact two-sided test that two attacks succeed equally often on the same rows."""
    only_first = sum(a and not b for a, b in zip(first, second, strict=True))
    only_second = sum(b and not a for a, b in zip(first, second, strict=True))
    return float(stats.binomtest(only_first, only_first + only_second).pvalue) if only_first + only_second else 1.0
