"""Other ways to write the same words: case, punctuation, contractions, spacing, spelling, numerals and accents."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from semdom.edits.source import Source
from semdom.runs.records import SURFACE
from semdom.text.changes import Change
from semdom.text.document import Document
from semdom.text.edits import like
from semdom.text.language import Language
from semdom.text.words import Span

# A span of a field, its new text, and the chance that a reader accepts it.
Rewrite = tuple[int, int, str, float]

_HABIT, _SLIP, _STRIKING = 0.98, 0.95, 0.85
_ENDING = regex.compile(r"(?<=[\p{L}\p{N})\"”])(?<gap> ?)(?<mark>[.?!]?)\s*\Z")
_OTHER_ENDINGS = {".": ["", "!", "..."], "?": ["", "??", "?!"], "!": ["", ".", "!!"], "": [".", "..."]}
_MARKS = [
    (regex.compile(r"(?<=\p{L}) ?,(?= \p{L})"), "", _SLIP),
    (regex.compile(r"(?<=\p{L}{2}[,.?!]) (?=\p{L}{2})"), "", _SLIP),
    (regex.compile(r"(?<=\p{L}{2}) (?:--|–|—) (?=\p{L})"), " - ", _HABIT),
    (regex.compile(r"(?<=\p{L}{2} ?)(?:;|\.\.\.|…)(?= \p{L})"), ",", _SLIP),
    (regex.compile(r"(?<=\p{L})'(?=\p{L})"), "’", _HABIT),
    (regex.compile(r"(?<=\p{L})’(?=\p{L})"), "'", _HABIT),
    (regex.compile(r"[¿¡]"), "", _HABIT),
]
# Words commoner than this carry grammar, and do not form compounds.
_GRAMMAR_WORD = 1.2e-3
_ATTESTED, _WORD_OF_ITS_OWN = 3e-8, 3e-5


class Surface(Source):
    kind = SURFACE
    share = 0.1

    def __init__(self, language: Language) -> None:
        self.language, habits = language, language.surface
        self.particles = habits.get("particles", [])
        accents = habits.get("accents", {})
        capitals = {old.upper(): new.capitalize() for old, new in accents.items() if len(old.upper()) == 1}
        self.accents = str.maketrans(capitals | accents)
        self.patterns = [(regex.compile(pattern, regex.I), new) for pattern, new in habits.get("rewrites", [])]
        self.same = {
            form: [each for each in group if each != form] for group in habits.get("same", []) for form in group
        }
        # Not inside a price, a time or a longer word.
        edge = r"(?<![\w$€£'’/:#-]|\d[.,])\L<forms>(?![\w%'’/:-]|[.,]\d)"
        self.any_form = regex.compile(edge, regex.I, forms=list(self.same)) if self.same else None

    def changes(self, document: Document) -> Iterator[Change]:
        seen = set()
        for field, span in document.editable_passages():
            text = document.fields[field]
            parts = (self._words(document, field, span), self._habits(text, span), self._marks(text, span))
            for start, end, new, naturalness in (
                each for part in (*parts, self._case(document, field, span)) for each in part
            ):
                if text[start:end] != new and (field, start, end, new) not in seen:
                    seen.add((field, start, end, new))
                    yield Change(field, start, end, text[start:end], new, SURFACE, naturalness)

    def _habits(self, text: str, span: Span) -> Iterator[Rewrite]:
        for match in self.any_form.finditer(text, *span) if self.any_form else ():
            for form in self.same.get(match[0].lower(), ()):
                yield *match.span(), like(form, match[0]), _HABIT
        for pattern, new in self.patterns:
            for match in pattern.finditer(text, *span):
                yield *match.span(), like(match.expand(new), match[0]), _HABIT

    def _is_content(self, word: str) -> bool:
        return len(word) > 2 and _ATTESTED < self.language.frequency(word) < _GRAMMAR_WORD

    def _is_compound(self, first: str, second: str) -> bool:
        """Whether people write the two as one, and that is no common word with a meaning of its own."""
        joined = self.language.frequency(first + second)
        is_part = second in self.particles or (self._is_content(second) and joined > _ATTESTED)
        return self._is_content(first) and is_part and 0 < joined < _WORD_OF_ITS_OWN

    def _words(self, document: Document, field: int, span: Span) -> Iterator[Rewrite]:
        text, words, frequency = document.fields[field], document.words_in(field, span), self.language.frequency
        for first, second in pairwise(words):
            if text[first.end : second.start] == " " and self._is_compound(first.text, second.text.lower()):
                yield first.start, second.end, first.text + second.text.lower(), _SLIP
                if second.text.lower() in self.particles:
                    yield first.start, second.end, f"{first.text}-{second.text}", _SLIP
        for old, start, end, _ in words:
            lower, parts = old.lower(), old.split("-")
            if len(parts) > 1 and all(part.isalpha() and len(part) > 1 for part in parts):
                yield start, end, " ".join(parts), _HABIT
                if len(parts) == 2 and frequency(parts[0] + parts[1]):
                    yield start, end, parts[0] + parts[1].lower(), _SLIP
            bare = old.replace("'", "").replace("’", "")
            if bare != old and frequency(bare) < frequency(old) / 2:
                yield start, end, bare, _HABIT
            if (plain := old.translate(self.accents)) != old:
                yield start, end, plain, _HABIT
            for particle in self.particles:
                stem = lower.removesuffix(particle)
                if stem != lower and frequency(stem) > 20 * frequency(lower) and self._is_compound(stem, particle):
                    yield start, end, f"{old[: len(stem)]} {old[len(stem) :]}", _SLIP

    def _marks(self, text: str, span: Span) -> Iterator[Rewrite]:
        if span.end >= len(text.rstrip()) and (ending := _ENDING.search(text, max(0, len(text.rstrip()) - 3))):
            for mark in _OTHER_ENDINGS[ending["mark"]]:
                yield ending.start(), ending.end("mark"), mark and ending["gap"] + mark, _SLIP
        for pattern, new, naturalness in _MARKS:
            for match in pattern.finditer(text, *span):
                yield *match.span(), new, naturalness

    def _case(self, document: Document, field: int, span: Span) -> Iterator[Rewrite]:
        text = document.fields[field]
        start, end = document.longest_free(field, span)
        whole = text[start:end]
        yield start, end, whole.lower(), _HABIT
        if (start, end) == (0, len(text)) and whole.upper().lower() == whole.lower():
            yield start, end, whole.upper(), _STRIKING
        for number, (old, start, end, _) in enumerate(document.words_in(field, span)):
            if old.lower() != old:
                yield start, end, old.lower(), _SLIP
            elif number == 0:
                yield start, end, old.capitalize(), _HABIT
