"""The whole training run as a list of optimizer steps, fixed by the seed alone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from semdom.datamodules.settings import Schedule

_POOL_BATCHES = 50


class Step(NamedTuple):
    cycle: int
    triples: list[int]
    sentences: list[int]

    @property
    def phase(self) -> str:
        return "joint" if self.triples and self.sentences else "sem" if self.triples else "mlm"


def group_by_length(ids: np.ndarray, lengths: Sequence[int], count: int, rng: np.random.Generator) -> list[list[int]]:
    """`count` batches of near-equal size, in random order, each of examples of like length."""
    batches = np.array_split(ids, count)
    grouped = []
    for start in range(0, count, _POOL_BATCHES):
        pool = batches[start : start + _POOL_BATCHES]
        ordered = np.array(sorted(np.concatenate(pool), key=lengths.__getitem__))
        grouped += [batch.tolist() for batch in np.array_split(ordered, len(pool))]
    return [grouped[index] for index in rng.permutation(count)]


def plan_cycles(
    triple_lengths: Sequence[int],
    sentence_lengths: Sequence[int],
    cycles: int,
    batch_size: int,
    schedule: Schedule,
    seed: int,
) -> list[Step]:
    """Section 3.2: split both sets into T parts; in cycle i, train on C_i and then on P_i."""
    rng = np.random.default_rng(seed)
    triple_splits = np.array_split(rng.permutation(len(triple_lengths)), cycles)
    sentence_splits = np.array_split(rng.permutation(len(sentence_lengths)), cycles)

    def batches(ids: np.ndarray, lengths: Sequence[int], count: int | None = None) -> list[list[int]]:
        return group_by_length(ids, lengths, count or math.ceil(len(ids) / batch_size), rng)

    steps = []
    for cycle, (triples, sentences) in enumerate(zip(triple_splits, sentence_splits, strict=True)):
        if schedule == "joint":
            # The smaller set keeps the batch size, so that L_sem has as many negatives as when alternating.
            count = math.ceil(min(len(triples), len(sentences)) / batch_size)
            both = zip(
                batches(triples, triple_lengths, count),
                batches(sentences, sentence_lengths, count),
                strict=True,
            )
            steps += [Step(cycle, *pair) for pair in both]
        if schedule in ("alternating", "sem"):
            steps += [Step(cycle, batch, []) for batch in batches(triples, triple_lengths)]
        if schedule in ("alternating", "mlm"):
            steps += [Step(cycle, [], batch) for batch in batches(sentences, sentence_lengths)]
    return steps
