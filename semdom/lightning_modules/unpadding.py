"""Sparing a CPU the padding of a training batch."""

from collections.abc import Iterator

import torch
from torch import Tensor

from semdom.models.batching import Batch

# One more pass through a model costs about as much as this many tokens.
_WORTH_A_PASS = 300


def _groups(rows: Tensor, lengths: Tensor) -> Iterator[Tensor]:
    """Both are in falling order of length. It cuts where that saves the most."""
    saved = (lengths[0] - lengths) * torch.arange(len(rows), 0, -1)
    if saved[cut := int(saved.argmax())] < _WORTH_A_PASS:
        yield rows
    else:
        yield from _groups(rows[:cut], lengths[:cut])
        yield from _groups(rows[cut:], lengths[cut:])


def tight_parts(inputs: Batch) -> Iterator[tuple[Tensor, Batch]]:
    """Each (row numbers, their inputs) of a batch that is padded on the right. A GPU takes it whole."""
    mask = inputs["attention_mask"]
    if mask.device.type != "cpu":
        yield torch.arange(len(mask), device=mask.device), inputs
        return
    lengths = mask.sum(dim=1)
    longest_first = lengths.argsort(descending=True, stable=True)
    for rows in _groups(longest_first, lengths[longest_first]):
        yield rows, {name: values[rows, : lengths[rows[0]]] for name, values in inputs.items()}
