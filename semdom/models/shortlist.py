"""Plausible substitutes for a word, with the evidence for and against each."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from semdom.datamodules.examples import fingerprint
from semdom.files import cache_folder, replacing
from semdom.models.encoder import TransformerEncoder
from semdom.models.kernels import for_inference
from semdom.models.proposer import Encoded, Proposer, Slot
from semdom.text.function_words import NEGATIONS, NUMBERS, STOP_WORDS
from semdom.text.inflection import is_common_word, lemmas_of, same_inflection
from semdom.text.relations import all_synonyms, relatives
from semdom.text.tagging import penn_tag, word_class

_PER_SOURCE = 14
_SLOTS_AT_ONCE = 128
_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")


class Shortlist(NamedTuple):
    words: list[str]
    features: Tensor  # (words, features)
    old_vector: Tensor  # (dimensions,)
    new_vectors: Tensor  # (words, dimensions)


def is_replaceable(word: str) -> bool:
    """Stop words, negations and numbers are neither taken out nor put in."""
    return word not in STOP_WORDS and word not in NEGATIONS and word not in NUMBERS


class _Table(nn.Module):
    """Unit vectors of the vocabulary, for cosines with all of them at once."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.vectors = nn.functional.normalize(vectors, dim=-1)
        self.product = nn.Linear(vectors.shape[1], len(vectors), bias=False)
        self.product.weight.data = self.vectors
        for_inference(self, vectors.device, exact=True)

    def cosines(self, queries: Tensor) -> Tensor:
        return self.product(nn.functional.normalize(queries, dim=-1))


class Shortlister:
    """Pools the proposer's guesses (word in view and word masked), two vector spaces and WordNet."""

    def __init__(self, proposer: Proposer, encoder: TransformerEncoder) -> None:
        self.proposer, self.encoder = proposer, encoder
        tokens: dict[str, int] = {}
        for token in proposer.is_word.nonzero()[:, 0].tolist():
            word = proposer.pieces[token]
            if len(word) > 2 and is_replaceable(word) and is_common_word(word):
                tokens.setdefault(word, token)
        self.words, self.index = list(tokens), {word: index for index, word in enumerate(tokens)}
        self.device = proposer.runner.device
        self.tokens = torch.tensor(list(tokens.values()), device=self.device)
        embeddings = proposer.runner.model.get_input_embeddings().weight
        self.embeddings = embeddings - embeddings[self.tokens].mean(dim=0)
        self.usage = _Table(self.embeddings[self.tokens])
        vectors = self._vocabulary_vectors()
        self.centre = vectors.mean(dim=0)
        self.sense = _Table(vectors - self.centre)

    def _vocabulary_vectors(self) -> Tensor:
        runner = self.encoder.runner
        path = cache_folder() / "words" / f"{fingerprint([runner.source, runner.revision, *self.words])}.pt"
        if not path.exists():
            with replacing(path) as partial:
                torch.save(torch.from_numpy(np.stack(self.encoder.embed(self.words))), partial)
        return torch.load(path, map_location=self.device, weights_only=True)

    def vectors(self, words: Sequence[str]) -> Tensor:
        """Unit vectors of any words or short phrases, in the space of the shortlists' vectors."""
        unknown = list(dict.fromkeys(word for word in words if word not in self.index))
        embedded = self.encoder.embed(unknown) if unknown else []
        extra = {
            word: nn.functional.normalize(torch.from_numpy(vector).to(self.device) - self.centre, dim=0)
            for word, vector in zip(unknown, embedded, strict=True)
        }
        return torch.stack([extra[word] if word in extra else self.sense.vectors[self.index[word]] for word in words])

    def embed(self, words: Sequence[str]) -> Sequence[np.ndarray]:
        return list(self.vectors(words).cpu().numpy())

    def __call__(self, slots: Sequence[Slot]) -> list[Shortlist]:
        # Sorted, so that each chunk makes large batches of one length.
        encoded = self.proposer.encode(slots)
        order = sorted(range(len(slots)), key=lambda index: (len(encoded[index].ids), encoded[index].ids))
        found: dict[int, Shortlist] = {}
        for start in range(0, len(order), _SLOTS_AT_ONCE):
            chunk = order[start : start + _SLOTS_AT_ONCE]
            lists = self._shortlists(
                [slots[index].word.lower() for index in chunk], [encoded[index] for index in chunk]
            )
            found.update(zip(chunk, lists, strict=True))
        return [found[index] for index in range(len(slots))]

    @torch.inference_mode()
    def _shortlists(self, words: list[str], slots: list[Encoded]) -> list[Shortlist]:
        pieces = [slot.ids[slot.start : slot.end] for slot in slots]

        def read(index: int, log_probs: Tensor) -> tuple[Tensor, float]:
            return log_probs[0, self.tokens], float(log_probs[0, pieces[index][0]])

        in_view = self.proposer.predict(slots, read)
        at_mask = self.proposer.predict([self.proposer.masked(slot) for slot in slots], read)
        vectors = self.vectors(words)
        usages = self.usage.cosines(torch.stack([self.embeddings[ids].mean(dim=0) for ids in pieces]))
        senses = self.sense.cosines(vectors)
        lists = []
        for i, word in enumerate(words):
            (seen, own_seen), (fit, own_fit), usage, sense = in_view[i], at_mask[i], usages[i], senses[i]
            sources = torch.stack([seen, fit + 15 * (usage + sense), usage + sense])
            best = sources.topk(min(_PER_SOURCE, len(self.words))).indices.flatten().tolist()
            related = [self.index[other] for other in _related(word) if other in self.index]
            chosen = [index for index in dict.fromkeys(best + related) if _can_stand_for(word, self.words[index])]
            new = [self.words[index] for index in chosen]
            measured = [fit, fit - own_fit, seen, usage, sense, self.tokens.float().log()]
            own = [
                own_fit,
                own_seen,
                math.log(max(pieces[i])),
                len(pieces[i]),
                *(word_class(word) == c for c in _CLASSES),
            ]
            lexical = torch.tensor([[*own, *_pair_features(word, other)] for other in new], dtype=torch.float32)
            features = (
                torch.cat([torch.stack([column[chosen] for column in measured], 1).cpu(), lexical], dim=1)
                if new
                else lexical
            )
            lists.append(Shortlist(new, features, vectors[i].cpu(), self.sense.vectors[chosen].cpu()))
        return lists


def _related(word: str) -> list[str]:
    found = relatives(word)
    return [other for table in found[:3] for other, rank in table.items() if rank < 4][:40]


def _can_stand_for(word: str, other: str) -> bool:
    return (
        same_inflection(word, other)
        and lemmas_of(word).isdisjoint(lemmas_of(other))
        and other not in _opposites(word)[0]
    )


@lru_cache(maxsize=100_000)
def _opposites(word: str) -> tuple[frozenset[str], frozenset[str]]:
    """Antonyms, and the words close to them."""
    antonyms = list(relatives(word).antonyms)
    close = (other for antonym in antonyms[:2] for other in (*relatives(antonym).synonyms, *relatives(antonym).similar))
    return frozenset(antonyms), frozenset(close)


def _is_negated(word: str) -> bool:
    return word.startswith(("un", "in", "im", "dis", "non", "mis")) or word.endswith(("less", "lessly"))


@lru_cache(maxsize=500_000)
def _pair_features(word: str, other: str) -> tuple[float, ...]:
    found = relatives(word)
    return (
        *(1 / (1 + table[other]) if other in table else 0.0 for table in found[:3]),
        not lemmas_of(other).isdisjoint(all_synonyms(word)),
        other in _opposites(word)[1],
        penn_tag(word) == penn_tag(other),
        word_class(word) == word_class(other),
        word[:4] == other[:4],
        _is_negated(word) != _is_negated(other),
        math.log1p(len(found.synonyms)),
    )
