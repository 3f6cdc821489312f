"""BERT's corruption of a sentence for the masked language model loss."""

from collections.abc import Sequence

import numpy as np

IGNORED = -100


def mask_tokens(
    ids: Sequence[int], share: float, mask_id: int, vocabulary_size: int, rng: np.random.Generator
) -> tuple[list[int], list[int]]:
    """Inputs and labels. Of the chosen tokens 80% are masked, 10% random and 10% kept; the two ends never are."""
    inputs, labels = list(ids), [IGNORED] * len(ids)
    inner = len(ids) - 2
    for position in (1 + rng.permutation(inner)[: max(1, round(share * inner))]).tolist():
        labels[position] = ids[position]
        draw = rng.random()
        if draw < 0.9:
            inputs[position] = mask_id if draw < 0.8 else int(rng.integers(vocabulary_size))
    return inputs, labels
