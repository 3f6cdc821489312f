"""A masked language model that suggests whole words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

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


class Spot(NamedTuple):
    """One token of a slot."""

    slot: int
    piece: int


def group_by_text(slots: Sequence[Encoded]) -> dict[tuple[int, ...], list[int]]:
    """For each distinct text's ids, the numbers of the slots in it."""
    by_text: dict[tuple[int, ...], list[int]] = {}
    for number, slot in enumerate(slots):
        by_text.setdefault(tuple(slot.ids), []).append(number)
    return by_text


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

    def predict[T](self, slots: Sequence[Encoded], read: Callable[[Tensor, list[Spot]], list[T]]) -> list[list[T]]:
        """For each slot, a value for each of its tokens. Slots in one text share a pass.

        `read(log-probabilities, their spots)` gets a whole batch's tokens, so that a GPU is waited for once a batch.
        """
        by_text = group_by_text(slots)
        groups, found = list(by_text.values()), dict[Spot, T]()

        def spots_of(index: int) -> list[Spot]:
            return [Spot(index, piece) for piece in range(slots[index].end - slots[index].start)]

        def forward(batch: Batch, rows: list[int]) -> list[int]:
            places = {spot: place for place, row in enumerate(rows) for i in groups[row] for spot in spots_of(i)}
            columns = [slots[index].start + piece for index, piece in places]
            logits = logits_at(self.runner.model, batch, (list(places.values()), columns))
            found.update(zip(places, read(logits.log_softmax(dim=-1), list(places)), strict=True))
            return rows

        self.runner.run({"input_ids": list(by_text)}, forward)
        return [[found[spot] for spot in spots_of(index)] for index in range(len(slots))]

    def _likeliest(self, slots: Sequence[Encoded], counts: Sequence[int]) -> list[list[dict[str, float]]]:
        """At a slot's first token the likeliest words, and at its others the likeliest pieces that go on with one."""

        def read(log_probs: Tensor, spots: list[Spot]) -> list[dict[str, float]]:
            is_first = torch.tensor([[spot.piece == 0] for spot in spots], device=log_probs.device)
            log_probs = log_probs.masked_fill(~torch.where(is_first, self.is_word, self.continues_word), -torch.inf)
            # Three times as many, because a cased vocabulary holds a word in several forms.
            best = log_probs.topk(min(3 * max(counts), len(self.pieces)))
            tops = []
            for spot, scores, tokens in zip(spots, best.values.tolist(), best.indices.tolist(), strict=True):
                top: dict[str, float] = {}
                for score, token in zip(scores, tokens, strict=True):
                    if score > -torch.inf and len(top) < counts[spot.slot]:
                        top.setdefault(self.pieces[token], score)
                tops.append(top)
            return tops

        return self.predict(slots, read)

    def fill_mask(self, requests: Sequence[tuple[Slot, int]]) -> list[list[str]]:
        """For each (slot, count), the likeliest words once the slot's word is masked."""
        slots = [self.masked(slot) for slot in self.encode([slot for slot, _ in requests])]
        return [list(words) for (words,) in self._likeliest(slots, [count for _, count in requests])]

    def rewrite_word(self, requests: Sequence[tuple[Slot, int]]) -> list[list[str]]:
        """The same with the word in view. A word of several pieces gets the best joins, found by beam search."""
        slots, counts, found = self.encode([slot for slot, _ in requests]), [count for _, count in requests], []
        for count, (beam, *later) in zip(counts, self._likeliest(slots, counts), strict=True):
            for pieces in later[: _MAX_PIECES - 1]:
                joined = {
                    word + piece: score + extra for word, score in beam.items() for piece, extra in pieces.items()
                }
                beam = dict(sorted(joined.items(), key=lambda entry: -entry[1])[:count])
            found.append(list(beam))
        return found

    def token_log_probs(self, texts: Sequence[str]) -> list[list[float]]:
        """For each text, each token's log-probability when it alone is masked."""
        encoded = self.runner.tokenize([(text,) for text in texts], split_special_tokens=True)["input_ids"]
        slots = [Encoded(ids, position, position + 1) for ids in encoded for position in range(1, len(ids) - 1)]

        def read(log_probs: Tensor, spots: list[Spot]) -> list[float]:
            return log_probs[range(len(spots)), [slots[index].ids[slots[index].start] for index, _ in spots]].tolist()

        scores = iter(self.predict([self.masked(slot) for slot in slots], read))
        return [[next(scores)[0] for _ in ids[1:-1]] for ids in encoded]
