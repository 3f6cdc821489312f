"""One row under attack, as a search sees it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from semdom.attacks.engine import Ledger, Model, Query, Request, Step
from semdom.attacks.goal import Goal, Outcome
from semdom.models.proposer import Slot
from semdom.text.edits import Edit, apply_edits, swap_edits
from semdom.text.function_words import STOP_WORDS
from semdom.text.words import Span, Word, find_sentences, find_words
from semdom.victims.base import Fields, LabelOnly

CONTEXT_WORDS = 60


class Site(NamedTuple):
    """A word that may be replaced: its field, and its number among that field's words."""

    field: int
    number: int
    word: Word


class Swap(NamedTuple):
    site: Site
    new: str


Swaps = tuple[Swap, ...]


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
        cuts = starts[bisect_left(starts, start) : bisect_left(starts, end)][2 * CONTEXT_WORDS :: 2 * CONTEXT_WORDS]
        spans += map(Span, [start, *cuts], [*cuts, end])
    return spans


@dataclass
class Case:
    fields: Fields
    goal: Goal
    ledger: Ledger
    limits: Limits
    # How many characters of each field the victim reads.
    visible: Sequence[int]
    classes: Sequence[str] = ()

    def __post_init__(self) -> None:
        first = self.ledger.answers[self.fields]
        self.start, self.has_scores = self.goal.judge(first), not isinstance(first, LabelOnly)
        self.words = [find_words(field) for field in self.fields]
        self._edits: dict[Swap, list[Edit]] = {}
        self._recalled: dict[Any, Any] = {}

    @cached_property
    def _sentences(self) -> list[list[Span]]:
        return [_passages(text, words) for text, words in zip(self.fields, self.words, strict=True)]

    def sentence(self, site: Site) -> Span:
        """The unit that is read and checked as one: a short field whole, or else the site's sentence."""
        spans = self._sentences[site.field]
        return spans[bisect_right(spans, site.word.start, key=lambda span: span.start) - 1]

    @cached_property
    def sites(self) -> list[Site]:
        sites = []
        for field in self.limits.fields:
            fenced = [
                match.span() for pattern in self.limits.protected for match in pattern.finditer(self.fields[field])
            ]
            sites += [
                Site(field, number, word)
                for number, word in enumerate(self.words[field])
                if word.is_plain
                and word.text.lower() not in STOP_WORDS
                and word.end <= self.visible[field]
                and not any(start < word.end and word.start < end for start, end in fenced)
            ]
        return sites

    def edits(self, swaps: Swaps) -> list[Edit]:
        for swap in swaps:
            if swap not in self._edits:
                field, number, _ = swap.site
                self._edits[swap] = swap_edits(self.fields[field], self.words[field], number, swap.new, field)
        return sorted(edit for swap in swaps for edit in self._edits[swap])

    def allows(self, swaps: Swaps) -> bool:
        """Whether the swaps, with the articles that they change, keep to the user's limits."""
        if self.limits.max_edits is None and not self.limits.protected:
            return True
        edits = self.edits(swaps)
        touches_protected = any(
            match.start() < edit.end and edit.start < match.end()
            for edit in edits
            if edit.old.lower() in ("a", "an")
            for pattern in self.limits.protected
            for match in pattern.finditer(self.fields[edit.field])
        )
        return not touches_protected and len(edits) <= (self.limits.max_edits or len(edits))

    def render(self, swaps: Swaps) -> Fields:
        return self._applied(self.edits(swaps))

    def _applied(self, edits: Sequence[Edit]) -> Fields:
        return tuple(
            apply_edits(text, [edit for edit in edits if edit.field == field]) for field, text in enumerate(self.fields)
        )

    def passage(self, field: int, span: Span, swaps: Swaps = ()) -> str:
        return apply_edits(self.fields[field], [edit for edit in self.edits(swaps) if edit.field == field], *span)

    def window(self, site: Site, size: int) -> Span:
        """The span of `size` words around a site; at either end of the text it reaches the edge."""
        words = self.words[site.field]
        first = max(0, min(site.number - size // 2, len(words) - size))
        last = first + size - 1
        end = words[last].end if last < len(words) - 1 else len(self.fields[site.field])
        return Span(words[first].start if first else 0, end)

    def slot(self, site: Site, swaps: Swaps, size: int) -> Slot:
        """A word that `swaps` leave alone, in its present context."""
        start, end = self.window(site, size)
        before = self.passage(site.field, Span(start, site.word.start), swaps)
        return Slot(before, site.word.text, self.passage(site.field, Span(site.word.end, end), swaps))

    def with_text(self, field: int, span: Span, filler: str) -> Fields:
        """The original with a span overwritten or, with no filler, cut out along with a space."""
        text = self.fields[field]
        before, after = text[: span.start], text[span.end :]
        changed = (
            before + filler + after if filler else (before.removesuffix(" ") + after if before else after.lstrip(" "))
        )
        return (*self.fields[:field], changed, *self.fields[field + 1 :])

    def without(self, spans: Sequence[tuple[int, Span]]) -> Fields:
        """The original with these (field, span) cut out."""
        cuts = [Edit(field, *span, "", "") for field, span in spans]
        return self._applied(cuts)

    def recall(self, model: Model, items: Sequence[Any]) -> Step[list[Any]]:
        """A helper model's answers, each asked for at most once in this row."""
        new = [item for item in items if (model, item) not in self._recalled]
        answers = yield Request(model, new)
        self._recalled.update(zip(((model, item) for item in new), answers, strict=True))
        return [self._recalled[model, item] for item in items]

    def probe(self, inputs: Sequence[Fields]) -> Step[list[Outcome]]:
        """Ask the victim. Fewer outcomes than inputs come back when the budget runs out."""
        answers = yield Query(inputs)
        return [self.goal.judge(answer) for answer in answers]

    def attempt(self, options: Sequence[Swaps]) -> Step[list[Outcome]]:
        return self.probe([self.render(swaps) for swaps in options])


Search = Callable[[Case], Step[Swaps | None]]
