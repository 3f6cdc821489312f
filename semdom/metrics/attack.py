"""ASR, queries and PP over rows of results.jsonl, by TextAttack's definitions."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torchmetrics import Metric

from semdom.metrics.statistics import Interval, wilson_interval

Row = Mapping[str, Any]


def is_attacked(row: Row) -> bool:
    """Skipped rows were never attacked, and an error is no evidence either way."""
    return row["status"] in ("success", "failed")


def is_success(row: Row) -> bool:
    return row["status"] == "success"


def is_sound(row: Row) -> bool:
    return is_success(row) and bool(row.get("audit", {}).get("sound"))


class SumMean(Metric):
    """A mean kept as two sums, so that ranks with unequal or no rows combine rightly."""

    full_state_update = False
    total: torch.Tensor
    count: torch.Tensor

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_state("total", torch.tensor(0.0, dtype=torch.float64), dist_reduce_fx="sum")
        self.add_state("count", torch.tensor(0), dist_reduce_fx="sum")

    def add(self, values: Iterable[float]) -> None:
        values = list(values)
        self.total += sum(values)
        self.count += len(values)

    def compute(self) -> torch.Tensor:
        return self.total / self.count


class Rate(SumMean):
    def interval(self) -> Interval | None:
        with self.sync_context(should_sync=self.sync_on_compute):
            return wilson_interval(int(self.total), int(self.count))


class AttackSuccessRate(Rate):
    def update(self, rows: Iterable[Row]) -> None:
        self.add(is_success(row) for row in rows if is_attacked(row))


class SoundRate(Rate):
    """Successes that an audit passed, over attacked rows."""

    def update(self, rows: Iterable[Row]) -> None:
        self.add(is_sound(row) for row in rows if is_attacked(row))


class MeanQueries(SumMean):
    def __init__(self, successes_only: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.counts = is_success if successes_only else is_attacked

    def update(self, rows: Iterable[Row]) -> None:
        self.add(row["queries"] for row in rows if self.counts(row))


class PerturbedShare(SumMean):
    """PP: edited words over all words, averaged over successes."""

    def update(self, rows: Iterable[Row]) -> None:
        self.add(len(row["edits"]) / max(1, row["words"]) for row in rows if is_success(row))
