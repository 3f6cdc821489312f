"""Greetings, sign-offs and neutral asides, chosen by what sort of text it is."""

from collections.abc import Iterator, Sequence

import regex

from semdom.edits.class_terms import ClassTerms
from semdom.edits.source import Source
from semdom.runs.records import FRAMING
from semdom.text.changes import Change
from semdom.text.document import Document
from semdom.text.language import MARKS, Language
from semdom.text.words import Word, find_sentences

NATURALNESS = {"request": 0.97, "question": 0.94, "personal": 0.92, "statement": 0.9, "post": 0.9, "pair": 0.88}
_ENDS_A_SENTENCE = regex.compile(r"(?<!\.|\. )[.?!]+[\"”’)]?\Z")
# A post with a link or a hashtag and no "I" is a headline of sorts, and no aside suits it.
_ANNOUNCEMENT = regex.compile(r"(?<!\w)(?:#\w|https?\b|www\.)")
_POST = regex.compile(r"(?<!\w)[@#]\p{L}")
# A fragment takes no frame.
_FEWEST_WORDS = 3
# A first word this common is no name, so it loses its capital after an opener.
_COMMON = 1e-5


def _any_of(phrases: Sequence[str]) -> regex.Pattern[str]:
    spellings = [each for phrase in phrases for each in {phrase, phrase.replace("'", "’")}]
    return (
        regex.compile(r"(?<!\w)\L<phrases>(?![\w-])", regex.I, phrases=spellings) if phrases else regex.compile("(?!)")
    )


class Framing(Source):
    kind = FRAMING
    share = 0.1

    def __init__(self, language: Language, terms: ClassTerms) -> None:
        self.language, self.terms, self.frames = language, terms, language.framing
        self.marks = {name: _any_of(self.frames.get(name, [])) for name in MARKS}

    def most(self, document: Document) -> int:
        """An opener and a closer together suit only a message that asks for something."""
        field = document.limits.fields[-1]
        return 2 if document.words[field] and "request" in self.sorts(document, field, document.words[field][0]) else 1

    def sorts(self, document: Document, field: int, first: Word) -> list[str]:
        """The sorts of text whose frames suit this one."""
        text, marks = document.fields[field], self.marks
        asks = bool(text.rstrip().endswith("?") or marks["question_starts"].match(text, first.start))
        is_personal = bool(marks["personal_marks"].search(text))
        if len(document.fields) > 1:
            return ["question" if asks else "pair"]
        starts = [first.start, *(start for start, _ in find_sentences(text[:2000]))]
        is_command = any(marks["request_starts"].match(text, start) for start in starts)
        if is_command or marks["request_marks"].search(text) or (asks and is_personal):
            return ["request", "question"] if marks["question_starts"].match(text, first.start) else ["request"]
        if "post" in self.frames and _POST.search(text) and (is_personal or text.startswith("@")):
            return ["post"]
        if _ANNOUNCEMENT.search(text) and not is_personal:
            return []
        return ["question" if asks else "personal" if is_personal else "statement"]

    def changes(self, document: Document) -> Iterator[Change]:
        for field in document.limits.fields:
            text, words = document.fields[field], [word for word in document.words[field] if not word.opaque]
            if len(words) < _FEWEST_WORDS:
                continue
            for sort in self.sorts(document, field, words[0]):
                frames = self.frames.get(sort, {})
                for side, place in (("openers", self._opened), ("closers", self._closed)):
                    for frame in frames.get(side, []):
                        written = frame.lower() if text.islower() else frame.upper() if text.isupper() else frame
                        found = place(document, field, words[0], written)
                        if found and not self.terms.names_another_class(frame, document.label):
                            start, end, new = found
                            yield Change(field, start, end, text[start:end], new, FRAMING, NATURALNESS[sort])

    def _opened(self, document: Document, field: int, first: Word, opener: str) -> tuple[int, int, str] | None:
        text = document.fields[field]
        # Handles may come first, but after a quote or an ellipsis the opener would be part of something else.
        if regex.search(r"[^\s¿¡]", regex.sub(r"@\w+", "", text[: first.start])):
            return None
        if self.marks["opening_marks"].match(text, first.start):
            return None
        start = len(text[: first.start].rstrip("¿¡"))
        word, frequency = first.text, self.language.frequency(regex.split("[-'’]", first.text)[0])
        is_common = frequency > _COMMON * (10 if self.language.capitalises_nouns else 1)
        following = document.words[field][document.words[field].index(first) + 1].text
        is_name = not is_common or (following.istitle() and frequency < 50 * _COMMON)
        keeps_capital = is_name or word.replace("’", "'") in self.frames.get("always_capital", [])
        has_capital = word[0].isupper() and word[1:] == word[1:].lower()
        starts_anew = opener[-1] in (".!:" if self.language.capitalises_nouns else ".!")
        if starts_anew or keeps_capital or not has_capital or not document.is_free(field, start, first.end):
            return start, start, f"{opener} "
        return start, first.end, f"{opener} {text[start : first.start]}{word.lower()}"

    def _closed(self, document: Document, field: int, first: Word, closer: str) -> tuple[int, int, str] | None:
        text, last = document.fields[field].rstrip(), document.words[field][-1]
        if self.marks["closing_marks"].search(text):
            return None
        if _ENDS_A_SENTENCE.search(text, max(0, len(text) - 8)) and not text.endswith(".."):
            return len(text), len(text), f" {closer}"
        # Whoever leaves out the last mark of a remark adds no sentence to it; a request may still end in thanks.
        if last.end == len(text) and not last.opaque and "request" in self.sorts(document, field, first):
            mark = "?" if self.marks["question_starts"].match(text, first.start) else "."
            return len(text), len(text), f"{mark} {closer}"
        return None
