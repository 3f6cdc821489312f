"""ASR, queries and PP as torchmetrics classes over rows of results.jsonl, for use in users' own loops."""

from collections.abc import Iterable
from typing import Any

import torch
from torchmetrics import MeanMetric

from semdom.metrics import rows
from semdom.runs.records import Result


class RowMean(MeanMetric):
    def __init__(self, value: rows.RowValue, **options: Any) -> None:
        super().__init__(**options)
        self.value_of = value

    def update(self, results: Iterable[Result]) -> None:  # type: ignore[override]
        super().update(torch.tensor([float(value) for value in map(self.value_of, results) if value is not None]))


class AttackSuccessRate(RowMean):
    def __init__(self, **options: Any) -> None:
        super().__init__(rows.success, **options)


class SoundRate(RowMean):
    def __init__(self, **options: Any) -> None:
        super().__init__(rows.sound, **options)


class MeanQueries(RowMean):
    def __init__(self, successes_only: bool = False, **options: Any) -> None:
        super().__init__(rows.queries_on_success if successes_only else rows.queries, **options)


class PerturbedShare(RowMean):
    def __init__(self, **options: Any) -> None:
        super().__init__(rows.perturbed_share, **options)
