"""How far a model's reading of an edited text is from the victim's reading of the original."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from rapidfuzz.distance import Indel
from torch import Tensor
from torch.nn import functional


def _counterparts(old: Sequence[int], new: Sequence[int]) -> Iterator[tuple[slice, slice]]:
    """Each token that both have, and each run of tokens that took another's place. What was only added has none."""
    left = right = 0
    for start, other, size in Indel.editops(old, new).as_matching_blocks():
        if left < start and right < other:
            yield slice(left, start), slice(right, other)
        yield from ((slice(start + n, start + n + 1), slice(other + n, other + n + 1)) for n in range(size))
        left, right = start + size, other + size


def _rows(batch: Mapping[str, Tensor]) -> list[list[int]]:
    lengths = batch["attention_mask"].sum(1).tolist()
    return [ids[:length] for ids, length in zip(batch["input_ids"].tolist(), lengths, strict=True)]


def _numbered_parts(old: Mapping[str, Tensor], new: Mapping[str, Tensor]) -> list[Tensor]:
    """For each token of the two batches, a number that it shares with its counterparts, or else 0."""
    numbers = [torch.zeros(side["input_ids"].shape, dtype=torch.long).numpy() for side in (old, new)]
    for row, pair in enumerate(zip(_rows(old), _rows(new), strict=True)):
        for number, (before, after) in enumerate(_counterparts(*pair), 1):
            numbers[0][row, before] = numbers[1][row, after] = number
    return [torch.from_numpy(each).to(old["input_ids"].device) for each in numbers]


def drift(
    old: Mapping[str, Tensor], old_states: Sequence[Tensor], new: Mapping[str, Tensor], new_states: Sequence[Tensor]
) -> Tensor:
    """For each row, the squared distance between the mean states of counterparts, as a share of the old ones' size."""
    means = []
    for numbers, states in zip(_numbered_parts(old, new), (old_states, new_states), strict=True):
        members = functional.one_hot(numbers, old["input_ids"].shape[1] + 1)[..., 1:].mT.float()
        means.append((members / members.sum(-1, keepdim=True).clamp(min=1) @ torch.stack(list(states)).float()).float())
    before, after = means
    return ((after - before).square().sum((2, 3)) / before.square().sum((2, 3)).clamp(min=1e-6)).mean(0)
