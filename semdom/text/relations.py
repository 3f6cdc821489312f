"""A word's WordNet relatives, inflected to stand in its place."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from semdom.text.inflection import inflect, lemma_of
from semdom.text.tagging import penn_tag, word_class
from semdom.text.wordnet import load_wordnet
from semdom.text.words import is_plain

_WORDNET_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


class Relatives(NamedTuple):
    """Each maps a word to the rank of the commonest sense that leads to it, from 0."""

    synonyms: dict[str, int]
    hypernyms: dict[str, int]
    similar: dict[str, int]
    derived: dict[str, int]
    antonyms: dict[str, int]


def _lemmas(synsets: Iterable[Any]) -> list[Any]:
    return [lemma for synset in synsets for lemma in synset.lemmas()]


def _antonyms(synset: Any) -> list[Any]:
    # Most adjectives are satellites, whose antonyms hang on the head of their cluster.
    heads = synset.similar_tos() if synset.pos() == "s" else []
    return [antonym for lemma in _lemmas([synset, *heads]) for antonym in lemma.antonyms()]


@lru_cache(maxsize=100_000)
def relatives(word: str) -> Relatives:
    """Relatives of a lower-case word under its commonest part of speech."""
    found = Relatives({}, {}, {}, {}, {})
    pos = _WORDNET_POS.get(word_class(word))
    if pos is None:
        return found
    base, tag = lemma_of(word), penn_tag(word)
    for rank, sense in enumerate(load_wordnet().lemmas(base, pos)):
        synset = sense.synset()
        derived = [form for form in sense.derivationally_related_forms() if form.synset().pos() == pos]
        similar = _lemmas(synset.similar_tos() + synset.also_sees() + synset.verb_groups())
        groups = (synset.lemmas(), _lemmas(synset.hypernyms()), similar, derived, _antonyms(synset))
        for table, lemmas in zip(found, groups, strict=True):
            # NLTK returns pointers in hash order.
            for name in sorted(lemma.name() for lemma in lemmas):
                form = inflect(name, tag) if name != base and name.islower() and is_plain(name) else None
                if form and form != word:
                    table.setdefault(form, rank)
    return found


@lru_cache(maxsize=100_000)
def all_synonyms(word: str) -> tuple[str, ...]:
    """The one-word lemmas of every synset of a word, uninflected, commonest sense first."""
    names = (lemma.name().lower() for lemma in _lemmas(load_wordnet().synsets(word)))
    return tuple(dict.fromkeys(name for name in names if name != word and is_plain(name)))
