"""The table of substitutes: what was written for a word or phrase, and how it fared. It needs no model."""

import gzip
import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from semdom.edits.class_terms import ClassTerms
from semdom.edits.source import Source
from semdom.files import ASSETS
from semdom.runs.records import WORDING
from semdom.text.changes import Change
from semdom.text.document import Document
from semdom.text.edits import article_before, like, mend_article
from semdom.text.function_words import NUMBERS
from semdom.text.words import Span

FOLDER = ASSETS / "wording"
TABLE = FOLDER / "table.json.gz"
LONGEST_PHRASE = 4
_COUNTS = NUMBERS - {"one", "first", "second"}
_PRONOUN = re.compile(r"\bi\b", re.I)


class Entry(NamedTuple):
    """The evidence for one substitute. A phrase that the table lacks has all of it at zero."""

    # The chance that a reader accepts it, knowing nothing of the sentence.
    chance: float = 0.0
    # Its place in the lexicon's list as 1 / rank, and whether that marks it as fitting nearly everywhere.
    listed: float = 0.0
    safe: int = 0
    # The same, in the substitute's own list.
    listed_back: float = 0.0
    safe_back: int = 0
    # Its place in the second lexicon, of varied ways to give an opinion, and the reverse.
    varied: float = 0.0
    varied_back: float = 0.0
    # The lexicons have it only for another form, which was inflected.
    inflected: int = 0
    # How often it was written in context, out of the rows that had the phrase, and how often the reverse was.
    written: int = 0
    occurrences: int = 0
    written_back: int = 0
    # The people who thought of it, in CoInCo.
    people: int = 0
    # How often it would do, out of context: 4 nearly always, 3 mostly, 2 in one sense, 1 seldom.
    grade: int = 0
    # The same, for the reverse.
    grade_back: int = 0
    # Verdicts on it in training rows.
    accepted: int = 0
    rejected: int = 0


Table = Mapping[str, Mapping[str, Sequence[float]]]


@cache
def load_table() -> Table:
    """By phrase and then by substitute, the likeliest first: the fields of an `Entry`."""
    return json.loads(gzip.decompress(TABLE.read_bytes()))


def key_of(phrase: str) -> str:
    return " ".join(phrase.lower().replace("’", "'").split())


def entry_of(table: Table, old: str, new: str) -> Entry:
    return Entry(*table.get(key_of(old), {}).get(key_of(new), ()))  # type: ignore[arg-type]


def worded(
    document: Document, field: int, span: Span, new: str, naturalness: float | None, is_english: bool = True
) -> Change:
    """`new` in place of a span that starts at a word, with its case, and an "a" or "an" before it mended."""
    text, words = document.fields[field], document.words[field]
    old, number = text[span.start : span.end], bisect_left(words, span.start, key=lambda word: word.start)
    # "ATM" is no shout.
    is_acronym = old.isupper() and 1 < len(old) <= 3 and not text.isupper()
    spelt, article = new if is_acronym else like(new, old), None
    if is_english:
        # "I" has its capital wherever it stands.
        is_first = not text[max(0, span.start - 3) : span.start].rstrip()[-1:].strip(".?!")
        spelt = _PRONOUN.sub("I", new if _PRONOUN.match(old) and not is_first else spelt)
        article = number < len(words) and mend_article(article_before(text, words, number), old, new, field)
    companions = (article,) if article else ()
    return Change(field, *span, old, spelt.lower() if text.islower() else spelt, WORDING, naturalness, companions)


def known_phrases(table: Table, document: Document) -> Iterator[tuple[int, Span, str]]:
    """Each (field, span, key) that the table has. Names and numbers are left alone."""
    for field, passage in document.editable_passages():
        text, words = document.fields[field], document.words_in(field, passage)
        is_headline = 2 * sum(word.text[0].isupper() for word in words) > len(words)
        for first, word in enumerate(words):
            starts_sentence = not text[max(0, word.start - 3) : word.start].rstrip()[-1:].isalnum()
            if (
                word.text.istitle()
                and len(word.text) > 1
                and "'" not in word.text
                and not (starts_sentence or is_headline)
            ):
                continue
            for last in words[first : first + LONGEST_PHRASE]:
                if last.text.lower() in _COUNTS:
                    break
                key = key_of(text[word.start : last.end])
                # In a tokenised text, "does" is not a word of its own in "does n't".
                if (
                    key in table
                    and not text.startswith((" n't", "n't"), last.end)
                    and text[word.start - 1 : word.start] != "'"
                ):
                    yield field, Span(word.start, last.end), key


class TableWording(Source):
    """The substitutes that fit most sentences. Good enough to train on; a finding needs the check."""

    kind = WORDING
    share = 0.3

    def __init__(self, terms: ClassTerms, least_chance: float = 0.6, table: Table | None = None) -> None:
        self.terms, self.least_chance, self.table = terms, least_chance, table or load_table()

    def changes(self, document: Document) -> Iterator[Change]:
        for field, span, key in known_phrases(self.table, document):
            for new, (chance, *_) in self.table[key].items():
                if chance < self.least_chance:
                    break
                if not self.terms.changes_class(key, new, document.label):
                    yield worded(document, field, span, new, chance)
