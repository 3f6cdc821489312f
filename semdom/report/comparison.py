"""Comparing two runs on the rows that both attacked."""

from collections.abc import Callable
from typing import NamedTuple

from semdom.metrics.statistics import mcnemar_p, mean_interval
from semdom.runs.folder import RunFolder
from semdom.runs.records import Interval, Result, is_attacked, is_success


class PairedTest(NamedTuple):
    rows: int
    difference: float
    interval: Interval | None
    p: float

    @property
    def text(self) -> str:
        if not self.interval:
            return "no rows in common"
        low, high = (100 * max(-1.0, min(1.0, bound)) for bound in self.interval)
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        return f"{100 * self.difference:+.1f} ({low:+.1f} to {high:+.1f}), {p}, {self.rows} rows"


def shared_rows(first: RunFolder, second: RunFolder) -> list[tuple[Result, Result]]:
    others = {(row["id"], *row["original"]): row for row in filter(is_attacked, second.rows())}
    pairs = ((row, others.get((row["id"], *row["original"]))) for row in filter(is_attacked, first.rows()))
    return [(row, other) for row, other in pairs if other]


def paired_test(baseline: RunFolder, run: RunFolder, won: Callable[[Result], bool] = is_success) -> PairedTest:
    """How much more often `run` succeeds, with McNemar's exact test."""
    pairs = shared_rows(baseline, run)
    before, after = [won(row) for row, _ in pairs], [won(row) for _, row in pairs]
    gains = [float(new) - float(old) for old, new in zip(before, after, strict=True)]
    return PairedTest(len(pairs), sum(gains) / max(1, len(gains)), mean_interval(gains), mcnemar_p(before, after))
