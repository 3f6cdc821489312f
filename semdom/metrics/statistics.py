"""Intervals and tests, all at 95%.

Importing scipy.stats takes longer than a whole `semdom compare` may, so these rest on scipy.special, imported on use.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev

from semdom.runs.records import Interval, Rate

_TAIL = 0.025
_Z = NormalDist().inv_cdf(1 - _TAIL)
_QUANTILES = 200
_HALVINGS = 20


def wilson_interval(hits: int, total: int) -> Interval | None:
    """The interval of a proportion."""
    if not total:
        return None
    middle = (hits + _Z**2 / 2) / (total + _Z**2)
    spread = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return middle - spread if hits else 0.0, middle + spread if hits < total else 1.0


def rate_of(hits: int, rows: int) -> Rate:
    return {"hits": hits, "rows": rows, "rate": hits / rows if rows else None, "interval": wilson_interval(hits, rows)}


def mean_interval(values: Sequence[float]) -> Interval | None:
    """The t interval of a mean."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    spread = float(stdtrit(len(values) - 1, 1 - _TAIL)) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - spread, fmean(values) + spread


def _disagreements(first: Sequence[bool], second: Sequence[bool]) -> tuple[int, int]:
    pairs = list(zip(first, second, strict=True))
    return pairs.count((True, False)), pairs.count((False, True))


def mcnemar_p(first: Sequence[bool], second: Sequence[bool]) -> float:
    """The exact two-sided test that two outcomes are equally common on the same rows."""
    from scipy.special import bdtr

    lost, gained = _disagreements(first, second)
    return min(1.0, 2 * float(bdtr(min(lost, gained), lost + gained, 0.5)))


def paired_interval(first: Sequence[bool], second: Sequence[bool]) -> Interval | None:
    """The interval of the second rate less the first. It excludes 0 exactly when `mcnemar_p` is under 0.05."""
    lost, gained = _disagreements(first, second)
    return (_least_gain(gained, lost, len(first)), -_least_gain(lost, gained, len(first))) if first else None


def _least_gain(gained: int, lost: int, rows: int) -> float:
    """The gain is changed * (2 * won - 1), for the share of rows that changed and the share of those that were won.

    This melds the two shares' exact (beta) confidence distributions. At 0 only `won` counts, as in McNemar's test.
    """
    import numpy as np
    from scipy.special import betainc, betaincinv

    changed = gained + lost
    if not gained:
        return -float(betaincinv(changed + 1, rows - changed, 1 - _TAIL)) if changed < rows else -1.0
    levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    fewest = betaincinv(changed, rows - changed + 1, levels)
    most = betaincinv(changed + 1, rows - changed, levels) if changed < rows else np.ones(1)
    low, high = -1.0, 1.0
    for _ in range(_HALVINGS):
        gain = (low + high) / 2
        won = np.clip((1 + gain / (fewest if gain > 0 else most)) / 2, 0, 1)
        low, high = (gain, high) if betainc(gained, lost + 1, won).mean() < _TAIL else (low, gain)
    return (low + high) / 2
