"""One row under attack, as a search sees it."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from semdom.attacks.engine import Ledger, Query, Step
from semdom.attacks.goal import Goal, Outcome
from semdom.models.proposer import Slot
from semdom.text.edits import Edit, apply_edits, swap_edits
from semdom.text.function_words import STOP_WORDS
from semdom.text.words import Span, Word, find_words
from semdom.victims.base import Answer, Fields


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


class Case:
    def __init__(
        self, fields: Fields, goal: Goal, first: Answer, ledger: Ledger, limits: Limits, visible: Sequence[int], seed: int
    ) -> None:
        self.fields, self.goal, self.first_answer, self.ledger = fields, goal, first, ledger
        self.limits, self.visible, self.seed = limits, visible, seed
        self.start = goal.judge(first)
        self.words = [find_words(field) for field in fields]
        self._edits: dict[Swap, list[Edit]] = {}

    @cached_property
    def sites(self) -> list[Site]:
        sites = []
        for field in self.limits.fields:
            fenced = [match.span() for pattern in self.limits.protected for match in pattern.finditer(self.fields[field])]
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
        edits = self.edits(swaps)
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
        changed = before + filler + after if filler else (before.removesuffix(" ") + after if before else after.lstrip(" "))
        return (*self.fields[:field], changed, *self.fields[field + 1 :])

    def probe(self, inputs: Sequence[Fields]) -> Step[list[Outcome]]:
        """Ask the victim. Fewer outcomes than inputs come back when the budget runs out."""
        answers = yield Query(inputs)
        return [self.goal.judge(answer) for answer in answers]

    def attempt(self, options: Sequence[Swaps]) -> Step[list[Outcome]]:
        return self.probe([self.render(swaps) for swaps in options])


Search = Callable[[Case], Step[Swaps | None]]
