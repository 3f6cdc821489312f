"""Part-of-speech tags from TextBlob's lexicon, which ships in its wheel."""

from functools import lru_cache

_WORD_CLASSES = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}
CONTENT_CLASSES = frozenset(_WORD_CLASSES.values())


@lru_cache(maxsize=200_000)
def penn_tag(word: str) -> str:
    """The word's commonest Penn Treebank tag. Case is ignored, as many corpora have none."""
    from textblob.en import parser  # it imports all of NLTK, which takes seconds

    return str(parser.find_tags([word.lower()])[0][1])


def word_class(word: str) -> str:
    """NOUN, VERB, ADJ or ADV; for other words, the Penn tag."""
    tag = penn_tag(word)
    return _WORD_CLASSES.get(tag[:2], tag)
