"""Between a word and its dictionary form."""

from functools import lru_cache

import lemminflect

from semdom.text.tagging import penn_tag, word_class

_INFLECTED = frozenset({"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"})
# Tags that one form can have, as the tagger sees no context: "plays", "played", "moving".
_ALIKE = [
    {"NNS", "VBZ"},
    {"VBD", "VBN", "JJ"},
    {"VBG", "JJ"},
    {"VBG", "NN"},
    {"JJR", "RBR"},
    {"JJS", "RBS"},
    {"NN", "VB", "VBP", "JJ", "RB", "IN"},
]


@lru_cache(maxsize=200_000)
def lemma_of(word: str) -> str:
    if penn_tag(word) not in _INFLECTED:
        return word
    return str(lemminflect.getAllLemmas(word, word_class(word)).get(word_class(word), [word])[0])


@lru_cache(maxsize=200_000)
def lemmas_of(word: str) -> frozenset[str]:
    """The word and each dictionary form that it can have, under any part of speech."""
    return frozenset([word]).union(*lemminflect.getAllLemmas(word).values())


@lru_cache(maxsize=200_000)
def inflect(lemma: str, tag: str) -> str | None:
    """The form of `lemma` for a Penn tag, or None if the dictionary has none."""
    if tag not in _INFLECTED:
        return lemma
    forms = lemminflect.getInflection(lemma, tag, inflect_oov=False)
    return forms[0] if forms else None


@lru_cache(maxsize=200_000)
def is_common_word(word: str) -> bool:
    """Whether a lower-case word is a dictionary's noun, verb, adjective or adverb, and so not just a name."""
    return bool(lemminflect.getAllLemmas(word))


def same_inflection(first: str, second: str) -> bool:
    tags = {penn_tag(first), penn_tag(second)}
    return len(tags) == 1 or any(tags <= group for group in _ALIKE)
