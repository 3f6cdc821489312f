"""One input, with its words and the parts of it that may change."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

from semdom.text.changes import Change, edits_of
from semdom.text.edits import apply_edits, apply_to_fields
from semdom.text.words import Slot, Span, Word, find_sentences, find_words

# A field of up to this many words is read as one passage.
CONTEXT_WORDS = 60


class Limits(NamedTuple):
    fields: Sequence[int]
    protected: Sequence[re.Pattern[str]] = ()
    max_edits: int | None = None


def _passages(text: str, words: Sequence[Word]) -> list[Span]:
    if len(words) <= CONTEXT_WORDS:
        return [Span(0, len(text))]
    # A text without full stops is cut between words.
    starts = [word.start for word in words]
    spans: list[Span] = []
    for start, end in find_sentences(text):
        cuts = starts[bisect_left(starts, start) : bisect_left(starts, end)][CONTEXT_WORDS::CONTEXT_WORDS]
        spans += map(Span, [start, *cuts], [*cuts, end], strict=True)
    return spans


class Document:
    """`label` is the row's classes. `visible` is how many characters of each field the victim reads."""

    def __init__(
        self,
        fields: Sequence[str],
        limits: Limits | None = None,
        label: str | tuple[str, ...] | None = None,
        visible: Sequence[int] | None = None,
    ) -> None:
        self.fields, self.label = tuple(fields), label
        self.limits = limits or Limits([len(fields) - 1])
        self.visible = visible or [len(text) for text in fields]
        self.words = [find_words(text) for text in fields]
        # The words of the fields that may change.
        self.length = sum(len(self.words[field]) for field in self.limits.fields)
        self._focus: list[tuple[int, Span]] | None = None

    @cached_property
    def _fenced(self) -> list[bytearray]:
        """For each character: 1 if it is protected, or lies in an address or markup."""
        fences = [bytearray(len(text)) for text in self.fields]
        for fence, text, words in zip(fences, self.fields, self.words, strict=True):
            spans = [match.span() for pattern in self.limits.protected for match in pattern.finditer(text)]
            # A hashtag's letters are typed like any word's, and in a post they often decide the class.
            spans += [(word.start, word.start + 1 if word.is_hashtag else word.end) for word in words if word.opaque]
            for start, end in spans:
                fence[start:end] = b"\1" * (end - start)
        return fences

    def is_free(self, field: int, start: int, end: int) -> bool:
        """Whether a span may change. Nothing is inserted in the middle of what is fenced."""
        fence = self._fenced[field]
        is_fenced = 1 in fence[start:end] if start < end else start > 0 and fence[start - 1 : end + 1] == b"\1\1"
        return field in self.limits.fields and end <= self.visible[field] and not is_fenced

    def allows(self, changes: Iterable[Change]) -> bool:
        """Whether the changes, with the articles that they mend, keep to the user's limits."""
        edits = edits_of(changes)
        within = len(edits) <= (self.limits.max_edits or len(edits))
        return within and all(self.is_free(edit.field, edit.start, edit.end) for edit in edits)

    def allows_one(self, change: Change) -> bool:
        return self.allows([change]) if change.companions else self.is_free(change.field, change.start, change.end)

    def render(self, changes: Iterable[Change]) -> tuple[str, ...]:
        return apply_to_fields(self.fields, edits_of(changes))

    def excerpt(self, field: int, span: Span, changes: Iterable[Change] = ()) -> str:
        return apply_edits(self.fields[field], [edit for edit in edits_of(changes) if edit.field == field], *span)

    @cached_property
    def passages(self) -> list[list[Span]]:
        """For each field, the units that are read as one: a short field whole, or else its sentences."""
        return [_passages(text, words) for text, words in zip(self.fields, self.words, strict=True)]

    def passage_at(self, field: int, offset: int) -> Span:
        spans = self.passages[field]
        return spans[max(0, bisect_right(spans, offset, key=lambda span: span.start) - 1)]

    def words_in(self, field: int, span: Span) -> list[Word]:
        words = self.words[field]
        first, last = (bisect_left(words, offset, key=lambda word: word.start) for offset in span)
        return words[first:last]

    def editable_passages(self) -> list[tuple[int, Span]]:
        """Each (field, passage) in which to look for changes."""
        every = ((field, span) for field in self.limits.fields for span in self.passages[field])
        return self._focus or [(field, span) for field, span in every if span.start < self.visible[field]]

    def editable_words(self) -> Iterator[tuple[int, Word]]:
        for field, span in self.editable_passages():
            for word in self.words_in(field, span):
                if self.is_free(field, word.start + word.is_hashtag, word.end):
                    yield field, word

    def narrowed(self, passages: list[tuple[int, Span]]) -> Document:
        """The same text, with changes looked for in these passages alone."""
        narrow = copy(self)
        narrow._focus = passages
        return narrow

    def longest_free(self, field: int, span: Span) -> Span:
        """The longest part of a span that has nothing fenced in it."""
        runs = re.compile(b"\0+").finditer(self._fenced[field], span.start, min(span.end, self.visible[field]))
        return Span(*max((run.span() for run in runs), key=lambda run: run[1] - run[0], default=(0, 0)))

    def slot(self, field: int, span: Span) -> Slot:
        """A span in its passage."""
        text, (start, end) = self.fields[field], self.passage_at(field, span.start)
        return Slot(text[start : span.start], text[span.start : span.end], text[span.end : end])
