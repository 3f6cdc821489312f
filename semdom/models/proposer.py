"""A masked language model that suggests whole words."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

from semdom.errors import SemdomError
from semdom.models.batching import Batch, BatchedModel
from semdom.models.heads import logits_at
from semdom.text.words import Slot, is_plain

_MAX_PIECES = 4
# Bounds what is tokenised when a context holds a very long run of symbols.
_CONTEXT_CHARACTERS = 1500


class Encoded(NamedTuple):
    ids: list[int]
    start: int
    end: int


class Proposer:
    def __init__(self, source: str, device: torch.device | None = None) -> None:
        self.runner = BatchedModel.load(source, transformers.AutoModelForMaskedLM, device, exact=False)
        tokenizer = self.runner.tokenizer
        if tokenizer.mask_token_id is None:
            raise SemdomError(f"{source} is not a masked language model.")
        if not tokenizer.is_fast:
            raise SemdomError(f"{source} cannot propose words: its tokenizer does not tell where its tokens lie.")
        size = self.runner.model.config.vocab_size
        tokens = [token or "" for token in tokenizer.convert_ids_to_tokens(list(range(min(size, len(tokenizer)))))]
        tokens += [""] * (size - len(tokens))
        # WordPiece marks the pieces that go on with a word; BPE and SentencePiece mark those that start one.
        mark = next((mark for mark in "Ġ▁" if sum(token.startswith(mark) for token in tokens) > size / 10), None)
        starts = [token.startswith(mark) if mark else not token.startswith("##") for token in tokens]
        self.pieces = [token.removeprefix(mark or "##").lower() for token in tokens]
        plain = torch.tensor([is_plain(piece) for piece in self.pieces], device=self.runner.device)
        long_enough = torch.tensor([len(piece) > 1 for piece in self.pieces], device=plain.device)
        self.continues_word = plain & ~torch.tensor(starts, device=plain.device)
        self.is_word = plain & ~self.continues_word & long_enough

    def encode(self, slots: Sequence[Slot]) -> list[Encoded]:
        """Token ids, and which of them spell the word. A "[MASK]" in the text stays ordinary text."""
        # The leading space gives a first word the same token as any other under BPE.
        befores = [" " + slot.before[-_CONTEXT_CHARACTERS:] for slot in slots]
        texts = [
            before + slot.word + slot.after[:_CONTEXT_CHARACTERS] for before, slot in zip(befores, slots, strict=True)
        ]
        tokens = self.runner.tokenizer(texts, return_offsets_mapping=True, split_special_tokens=True, verbose=False)
        encoded = []
        for ids, offsets, before, slot in zip(
            tokens["input_ids"], tokens["offset_mapping"], befores, slots, strict=True
        ):
            low, high = len(before), len(before) + len(slot.word)
            inside = [index for index, (start, end) in enumerate(offsets) if start < high and low < end]
            room = self.runner.max_tokens - 2
            first = max(1, min(inside[0] - room // 2, len(ids) - 1 - room))
            kept = [ids[0], *ids[first : min(first + room, len(ids) - 1)], ids[-1]]
            encoded.append(Encoded(kept, inside[0] - first + 1, min(inside[-1] - first + 2, len(kept) - 1)))
        return encoded

    def masked(self, slot: Encoded) -> Encoded:
        ids = [*slot.ids[: slot.start], self.runner.tokenizer.mask_token_id, *slot.ids[slot.end :]]
        return Encoded(ids, slot.start, slot.start + 1)

    def predict(self, slots: Sequence[Encoded], read: Callable[[int, Tensor], Any]) -> list[Any]:
        """`read(index, log-probabilities at the slot's tokens)` for each slot. Slots in one text share a pass."""
        by_text: dict[tuple[int, ...], list[int]] = {}
        for index, slot in enumerate(slots):
            by_text.setdefault(tuple(slot.ids), []).append(index)
        groups, answers = list(by_text.values()), [None] * len(slots)

        def forward(batch: Batch, rows: list[int]) -> list[int]:
            members = [(place, index) for place, row in enumerate(rows) for index in groups[row]]
            spans = [range(slots[index].start, slots[index].end) for _, index in members]
            places = [place for (place, _), span in zip(members, spans, strict=True) for _ in span]
            logits = logits_at(self.runner.model, batch, (places, [column for span in spans for column in span]))
            parts = logits.log_softmax(dim=-1).split([len(span) for span in spans])
            for (_, index), log_probs in zip(members, parts, strict=True):
                answers[index] = read(index, log_probs)
            return rows

        self.runner.run({"input_ids": list(by_text)}, forward)
        return answers

    def _top(self, log_probs: Tensor, allowed: Tensor, count: int) -> dict[str, float]:
        # Three times as many, because a cased vocabulary holds a word in several forms.
        best = log_probs.masked_fill(~allowed, -torch.inf).topk(min(3 * count, int(allowed.sum())))
        found: dict[str, float] = {}
        for score, token in zip(best.values.tolist(), best.indices.tolist(), strict=True):
            found.setdefault(self.pieces[token], score)
        return dict(list(found.items())[:count])

    def fill_mask(self, requests: Sequence[tuple[Slot, int]]) -> list[list[str]]:
        """For each (slot, count), the likeliest words once the slot's word is masked."""
        slots = [self.masked(slot) for slot in self.encode([slot for slot, _ in requests])]
        return self.predict(slots, lambda i, log_probs: list(self._top(log_probs[0], self.is_word, requests[i][1])))

    def rewrite_word(self, requests: Sequence[tuple[Slot, int]]) -> list[list[str]]:
        """The same with the word in view. A word of several pieces gets the best joins, found by beam search."""

        def read(index: int, log_probs: Tensor) -> list[str]:
            count = requests[index][1]
            beam = self._top(log_probs[0], self.is_word, count)
            for piece_log_probs in log_probs[1:_MAX_PIECES]:
                pieces = self._top(piece_log_probs, self.continues_word, count)
                joined = {
                    word + piece: score + extra for word, score in beam.items() for piece, extra in pieces.items()
                }
                beam = dict(sorted(joined.items(), key=lambda entry: -entry[1])[:count])
            return list(beam)

        return self.predict(self.encode([slot for slot, _ in requests]), read)

    def token_log_probs(self, texts: Sequence[str]) -> list[list[float]]:
        """For each text, each token's log-probability when it alone is masked."""
        encoded = self.runner.tokenize([(text,) for text in texts], split_special_tokens=True)["input_ids"]
        slots = [Encoded(ids, position, position + 1) for ids in encoded for position in range(1, len(ids) - 1)]
        masked = [self.masked(slot) for slot in slots]
        scores = iter(self.predict(masked, lambda i, log_probs: float(log_probs[0, slots[i].ids[slots[i].start]])))
        return [[next(scores) for _ in ids[1:-1]] for ids in encoded]
