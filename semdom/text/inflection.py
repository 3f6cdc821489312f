"""Between a word and its dictionary form."""

from functools import lru_cache

import lemminflect

from semdom.text.tagging import penn_tag, word_class

_INFLECTED = frozenset({"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"})


@lru_cache(maxsize=200_000)
def lemma_of(word: str) -> str:
    if penn_tag(word) not in _INFLECTED:
        return word
    return str(lemminflect.getAllLemmas(word, word_class(word)).get(word_class(word), [word])[0])


@lru_cache(maxsize=200_000)
def inflect(lemma: str, tag: str) -> str | None:
    """The form of `lemma` for a Penn tag, or None if the dictionary has none."""
    if tag not in _INFLECTED:
        return lemma
    forms = lemminflect.getInflection(lemma, tag, inflect_oov=False)
    return forms[0] if forms else None
