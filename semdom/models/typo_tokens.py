"""Tokens for typos, each with the vector of the word that was meant, so that a model reads the two alike."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import torch
from tokenizers import AddedToken


def _ids(tokenizer: Any, word: str) -> list[int]:
    """Between two other words, which is how byte-level tokenizers know most."""
    return list(tokenizer(f"the {word} the", add_special_tokens=False)["input_ids"])


def _added(typo: str) -> AddedToken:
    return AddedToken(typo, single_word=True, lstrip=True, normalized=True)


class TypoTokens:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer, self._known = tokenizer, tokenizer.get_vocab()
        self._frame = _ids(tokenizer, "the")

    def _lone_token(self, ids: list[int]) -> int | None:
        return ids[1] if len(ids) == 3 and ids[::2] == self._frame[::2] else None

    def token_of(self, word: str) -> int | None:
        token = self._lone_token(_ids(self.tokenizer, word))
        return None if token == self.tokenizer.unk_token_id else token

    def is_new(self, typo: str) -> bool:
        """Without its accents, a typo may be another word."""
        normaliser = self.tokenizer.backend_tokenizer.normalizer
        return typo not in self._known and (typo.isascii() or not normaliser or typo in normaliser.normalize_str(typo))

    def can_be_added(self) -> bool:
        """Whether this tokenizer takes a new word as one token, and leaves its neighbours as they were."""
        if not self.tokenizer.is_fast:
            return False
        trial = deepcopy(self.tokenizer)
        trial.add_tokens([_added("wrodd")])
        return self._lone_token(_ids(trial, "wrodd")) is not None

    @torch.no_grad()
    def add(self, model: Any, words: Mapping[str, str]) -> None:
        """Grow the tokenizer and the model by these typos. Every other token keeps its number and its vector."""
        meant = {word: self.token_of(word) for word in set(words.values())}
        self.tokenizer.add_tokens(list(map(_added, words)))
        new = self.tokenizer.convert_tokens_to_ids(list(words))
        if max(new) >= model.get_input_embeddings().num_embeddings:
            model.resize_token_embeddings(max(new) + 1, mean_resizing=False)
        vectors = model.get_input_embeddings().weight
        vectors[new] = vectors[[meant[word] for word in words.values()]]
