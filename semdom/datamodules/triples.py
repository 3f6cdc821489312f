"""Contrastive triples (section 3.1): a sentence, a copy that means the same, and one that does not."""

import json
import random
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from semdom.data.examples import fingerprint
from semdom.files import cache_folder, read_json, replacing
from semdom.text.edits import Edit, apply_edits, swap_edits
from semdom.text.function_words import NEGATIONS, NUMBERS, STOP_WORDS
from semdom.text.relations import relatives
from semdom.text.tagging import CONTENT_CLASSES, word_class
from semdom.text.words import find_words, is_plain

_COMMON_SENSES = 3
_CACHE_VERSION = 1  # raise it when the triples for a seed change


class Triple(NamedTuple):
    original: str
    similar: str
    opposite: str


@lru_cache(maxsize=200_000)
def _is_content(word: str) -> bool:
    return is_plain(word) and word not in STOP_WORDS and word_class(word) in CONTENT_CLASSES


def _commonest(*tables: dict[str, int]) -> list[str]:
    """The words of the commonest sense that has any, as rare senses seldom fit the sentence."""
    for rank in range(_COMMON_SENSES):
        if words := sorted({word for table in tables for word in table if table[word] == rank}):
            return words
    return []


@lru_cache(maxsize=200_000)
def _choices(word: str) -> tuple[list[str], list[str]] | None:
    found = relatives(word)
    opposite = _commonest(found.antonyms)
    close = _commonest(found.synonyms, found.hypernyms, found.derived) or _commonest(found.similar)
    similar = [other for other in close if other not in found.antonyms]
    return (similar, opposite) if similar and opposite and word not in NEGATIONS and word not in NUMBERS else None


def make_triple(sentence: str, share: float, seed: int) -> Triple | None:
    """Replace `share` of the content words, or as many as have both a similar word and an antonym."""
    words = find_words(sentence)
    content = [index for index, word in enumerate(words) if _is_content(word.text.lower())]
    options = {
        index: choices
        for index in content
        if not (index and words[index].text.istitle()) and (choices := _choices(words[index].text.lower()))
    }
    if not options:
        return None
    rng = random.Random(f"{seed} {sentence}")
    count = min(len(options), max(1, round(share * len(content))))
    copies: tuple[list[Edit], list[Edit]] = ([], [])
    for index in sorted(rng.sample(list(options), count)):
        for edits, replacements in zip(copies, options[index], strict=True):
            edits += swap_edits(sentence, words, index, rng.choice(replacements))
    return Triple(sentence, *(apply_edits(sentence, edits) for edits in copies))


def cached_triples(sentences: Sequence[str], share: float, seed: int) -> list[Triple]:
    key = fingerprint([_CACHE_VERSION, share, seed, *sentences])
    path = cache_folder() / "triples" / f"{key}.json"
    if path.exists():
        return [Triple(*texts) for texts in read_json(path)]
    triples = [triple for sentence in sentences if (triple := make_triple(sentence, share, seed))]
    with replacing(path) as partial:
        partial.write_text(json.dumps(triples), encoding="utf-8")
    return triples
