"""The named inputs of the two networks: the proposer's, which are cheap, and the check's."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import torch
from rapidfuzz.distance import JaroWinkler
from torch import Tensor
from torch.nn.functional import cosine_similarity

from semdom.edits.wording.reader import Reader
from semdom.edits.wording.table import Entry, key_of
from semdom.text.changes import Change
from semdom.text.document import Document
from semdom.text.edits import apply_edits
from semdom.text.function_words import NEGATIONS, STOP_WORDS
from semdom.text.word_lists import frequencies
from semdom.text.words import Slot, Span

# The check reads this many words on each side.
_WINDOW = 9
TABLE_NAMES = [*Entry._fields[1:], "in_table", "written_share", "accepted_share", *(f"is_{name}" for name in "DCBA")]
SPELLING_NAMES = [
    *(f"{side}_{name}" for side in ("old", "new") for name in ("rarity", "words", "length", "is_grammar", "negates")),
    *("likeness", "same_first_word", "same_last_word", "same_ending", "repeats_neighbour", "repeats_word"),
    *("starts_text", "ends_text"),
]
GUESS_NAMES = ["guess", "guess_of_old", "embedding_cosine"]
CONTEXT_NAMES = [
    *(f"cosine_{name}" for name in ("middle", "last", "before", "after")),
    *(f"{side}_in_view_{name}" for side in ("old", "new") for name in ("before", "first", "last", "after")),
    *(f"{side}_masked_{name}" for side in ("old", "new") for name in ("whole", "first", "entropy")),
    "embedding_cosine",
]


class Rewording(NamedTuple):
    """A passage before and after one edit."""

    old: Slot
    new: Slot


class Inputs(NamedTuple):
    numbers: Tensor
    # (edits, vectors, width)
    vectors: Tensor


def rewording_of(document: Document, change: Change) -> Rewording:
    old = document.slot(change.field, Span(change.start, change.end))
    before = apply_edits(document.fields[change.field], change.companions, change.start - len(old.before), change.start)
    return Rewording(old, Slot(before, change.new, old.after))


def table_features(entry: Entry) -> list[float]:
    votes = entry.accepted + entry.rejected
    shares = [entry.written / (entry.occurrences + 2), (entry.accepted - entry.rejected) / (votes + 2)]
    return [*map(math.log1p, entry[1:]), any(entry[1:-2]), *shares, *(entry.grade == grade for grade in (1, 2, 3, 4))]


@lru_cache(maxsize=200_000)
def _phrase_features(phrase: str) -> tuple[float, ...]:
    words, known = phrase.split() or [""], frequencies("en")
    rarity = -math.log10(min(known.get(part, 1e-8) for word in words for part in word.split("-")))
    negates = any(word in NEGATIONS or word.endswith("n't") for word in words)
    return rarity, len(phrase.split()), math.log1p(len(phrase)), STOP_WORDS.issuperset(words), negates


def spelling_features(slot: Slot, substitute: str) -> list[float]:
    old, new = key_of(slot.word), key_of(substitute)
    old_words, new_words = old.split() or [""], new.split() or [""]
    before, after = slot.before[-200:].lower().split(), slot.after[:200].lower().split()
    return [
        *_phrase_features(old),
        *_phrase_features(new),
        JaroWinkler.similarity(old, new),
        old_words[0] == new_words[0],
        old_words[-1] == new_words[-1],
        all(old.endswith(ending) == new.endswith(ending) for ending in ("s", "ed", "ing", "ly")),
        new_words[:1] == before[-1:] or new_words[-1:] == after[:1],
        any(word not in STOP_WORDS and (word in before or word in after) for word in new_words),
        not before,
        not any(word[0].isalnum() for word in after),
    ]


def _static(reader: Reader, phrases: Sequence[str]) -> Tensor:
    places = {phrase: place for place, phrase in enumerate(dict.fromkeys(phrases))}
    return reader.embeddings(reader.pieces(list(places)))[[places[phrase] for phrase in phrases]]


def proposer_inputs(
    reader: Reader, edits: Sequence[tuple[Slot, str]], guesses: Sequence[tuple[float, float]]
) -> Inputs:
    """`guesses` are the suggesting model's log-probabilities for the substitute and for the phrase itself."""
    old, new = _static(reader, [slot.word for slot, _ in edits]), _static(reader, [new for _, new in edits])
    numbers = [[*spelling_features(*edit), *guess] for edit, guess in zip(edits, guesses, strict=True)]
    return Inputs(
        torch.cat([torch.tensor(numbers), cosine_similarity(old, new)[:, None]], 1), torch.stack([old, new], 1)
    )


def _cut(slot: Slot) -> Slot:
    before, after = slot.before.split(" ")[-_WINDOW - 1 :], slot.after.split(" ")[: _WINDOW + 1]
    return Slot(" ".join(before), slot.word, " ".join(after))


def check_inputs(reader: Reader, edits: Sequence[Rewording]) -> Inputs:
    slots = [_cut(slot) for edit in edits for slot in edit]
    states, in_view = (part.unflatten(0, (-1, 2)) for part in reader.in_view(slots))
    static = _static(reader, [slot.word for slot in slots]).unflatten(0, (-1, 2))
    old, new = states.float().unbind(1)
    numbers = [
        torch.tensor([spelling_features(edit.old, edit.new.word) for edit in edits]),
        cosine_similarity(old, new, dim=-1),
        in_view.flatten(1),
        reader.masked(slots).view(len(edits), -1),
        cosine_similarity(*static.unbind(1))[:, None],
    ]
    return Inputs(torch.cat(numbers, dim=1), torch.cat([old, new, static], dim=1))
