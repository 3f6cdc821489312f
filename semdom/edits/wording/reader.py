"""What a frozen masked language model makes of a phrase in its context. Everything is read a batch at a time."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from semdom.models.batching import Batch
from semdom.models.heads import logits_at
from semdom.models.proposer import Encoded, Proposer, group_by_text
from semdom.text.words import Slot

# A phrase is scored by this many of its first word pieces.
_PIECES = 4


class InView(NamedTuple):
    """For each slot, with its phrase left in place."""

    # (slots, 4, width): the phrase in the middle layer and in the last, and the tokens before and after it in the last.
    states: Tensor
    # (slots, 4): the log-probabilities of the token before, the phrase's first and last pieces, and the token after.
    log_probs: Tensor


class Reader:
    def __init__(self, proposer: Proposer) -> None:
        self.proposer, self.runner = proposer, proposer.runner
        self.runner.width_step = 4

    def _each(
        self, slots: Sequence[Encoded], read: Callable[[Batch, Tensor, list[int]], Sequence[Tensor]]
    ) -> list[Tensor]:
        """`read(batch, each slot's row, slot numbers)` gives tensors by slot. Slots in one text share a pass."""
        by_text = group_by_text(slots)
        groups, order, parts = list(by_text.values()), list[int](), []

        def forward(batch: Batch, rows: list[int]) -> list[int]:
            numbers = [number for row in rows for number in groups[row]]
            places = [place for place, row in enumerate(rows) for _ in groups[row]]
            parts.append([part.cpu() for part in read(batch, self._tensor(places), numbers)])
            order.extend(numbers)
            return rows

        self.runner.run({"input_ids": list(by_text)}, forward)
        return [torch.cat(column)[torch.tensor(order).argsort()] for column in zip(*parts, strict=True)]

    def _tensor(self, values: Any) -> Tensor:
        return torch.tensor(values, device=self.runner.device)

    def _log_probs(self, batch: Batch, rows: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
        """The vocabulary's log-probabilities at each distinct position, and each position's place among those."""
        width = batch["input_ids"].shape[1]
        distinct, places = (rows * width + columns).unique(return_inverse=True)
        return logits_at(self.runner.model, batch, (distinct // width, distinct % width)).log_softmax(-1), places

    def in_view(self, slots: Sequence[Slot]) -> InView:
        encoded = self.proposer.encode(slots)

        def read(batch: Batch, rows: Tensor, numbers: list[int]) -> list[Tensor]:
            start, end = self._tensor([encoded[number][1:] for number in numbers]).T
            columns, layers = torch.stack([start - 1, start, end - 1, end], dim=1), []
            keep = self.runner.model.base_model.register_forward_hook(
                lambda _, __, out: layers.extend(out.hidden_states)
            )
            with keep:
                flagged: Any = batch | {"output_hidden_states": True}
                log_probs, places = self._log_probs(flagged, rows[:, None], columns)
            positions = torch.arange(batch["input_ids"].shape[1], device=rows.device)
            inside = ((start[:, None] <= positions) & (positions < end[:, None])) / (end - start)[:, None]
            means = [(inside[:, None] @ layer[rows])[:, 0] for layer in (layers[len(layers) // 2], layers[-1])]
            states = torch.stack([*means, layers[-1][rows, start - 1], layers[-1][rows, end]], dim=1)
            return [states.half(), log_probs[places, batch["input_ids"][rows[:, None], columns]]]

        return InView(*self._each(encoded, read))

    def masked(self, slots: Sequence[Slot]) -> Tensor:
        """(slots, 3), with the phrase masked: its log-probability, its first piece's, and the entropy there."""
        encoded, mask = self.proposer.encode(slots), self.runner.tokenizer.mask_token_id
        hidden = [
            Encoded([*ids[:start], *[mask] * (end - start), *ids[end:]], start, end) for ids, start, end in encoded
        ]

        def read(batch: Batch, rows: Tensor, numbers: list[int]) -> list[Tensor]:
            chosen = [encoded[number] for number in numbers]
            spots = [[min(start + step, end - 1) for step in range(_PIECES)] for _, start, end in chosen]
            pieces = self._tensor([[each.ids[spot] for spot in row] for each, row in zip(chosen, spots, strict=True)])
            counted = self._tensor([[step < end - start for step in range(_PIECES)] for _, start, end in chosen])
            log_probs, places = self._log_probs(batch, rows[:, None], self._tensor(spots))
            scores, entropy = log_probs[places, pieces], -(log_probs.exp() * log_probs).sum(-1)
            return [torch.stack([(scores * counted).sum(1), scores[:, 0], entropy[places[:, 0]]], dim=1)]

        return self._each(hidden, read)[0]

    def pieces(self, phrases: Sequence[str]) -> list[list[int]]:
        tokens = self.runner.tokenizer([f" {phrase}" for phrase in phrases], add_special_tokens=False)["input_ids"]
        return [ids or [self.runner.tokenizer.unk_token_id] for ids in tokens]

    def embeddings(self, pieces: Sequence[Sequence[int]]) -> Tensor:
        """The mean input embedding of each phrase."""
        offsets = self._tensor([0, *map(len, pieces[:-1])]).cumsum(0)
        table = self.runner.model.get_input_embeddings().weight
        return torch.nn.functional.embedding_bag(self._tensor([i for ids in pieces for i in ids]), table, offsets).cpu()

    def guesses(self, slots: Sequence[Slot], asked: Sequence[Sequence[str]], count: int) -> list[dict[str, float]]:
        """For each slot with its phrase in view, the log-probabilities of the `count` likeliest words in its place, and
        of the first piece of each phrase that was asked about."""
        encoded, firsts = self.proposer.encode(slots), {}
        if phrases := list({phrase for each in asked for phrase in each}):
            firsts = {phrase: ids[0] for phrase, ids in zip(phrases, self.pieces(phrases), strict=True)}
        width = max(1, *map(len, asked))

        def read(batch: Batch, rows: Tensor, numbers: list[int]) -> list[Tensor]:
            log_probs, places = self._log_probs(
                batch, rows, self._tensor([encoded[number].start for number in numbers])
            )
            ids = [
                [firsts[phrase] for phrase in asked[number]] + [0] * (width - len(asked[number])) for number in numbers
            ]
            best = log_probs.masked_fill(~self.proposer.is_word, -torch.inf).topk(count)
            return [best.indices[places], best.values[places], log_probs[places[:, None], self._tensor(ids)]]

        columns = (column.tolist() for column in self._each(encoded, read))
        return [
            dict(zip(map(self.proposer.pieces.__getitem__, ids), best, strict=True))
            | dict(zip(phrases, scores, strict=False))
            for ids, best, scores, phrases in zip(*columns, asked, strict=True)
        ]
