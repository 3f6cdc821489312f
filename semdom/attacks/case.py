"""One row under attack, as a search sees it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from semdom.attacks.engine import Ledger, Query, Step
from semdom.runs.records import MIXED, WORDING, Effort
from semdom.task import Fields, Goal, Outcome
from semdom.text.changes import Change, Changes
from semdom.text.document import Document
from semdom.text.edits import article_before, match_case, mend_article
from semdom.text.function_words import STOP_WORDS
from semdom.text.words import Slot, Span, Word
from semdom.victims.checks import confirmations


class Site(NamedTuple):
    """A word that may be replaced: its field, its number among that field's words, and an "a" or "an" before it."""

    field: int
    number: int
    word: Word
    article: Word | None = None


class Swap(Change):
    """The change of one word for another, which is all that the greedy recipes make."""

    __slots__ = ("site",)

    def __init__(self, site: Site, new: str) -> None:
        field, _, (old, start, end, _), article = site
        mended = mend_article(article, old, new, field)
        super().__init__(field, start, end, old, match_case(new, old), WORDING, companions=(mended,) if mended else ())
        self.site = site


Swaps = tuple[Swap, ...]


class Found(NamedTuple):
    changes: Changes
    naturalness: float | None
    queries: int


def kind_of(changes: Sequence[Change]) -> str:
    kinds = {change.kind for change in changes}
    return kinds.pop() if len(kinds) == 1 else MIXED


class Case:
    def __init__(self, document: Document, goal: Goal, ledger: Ledger, noisy: bool = False) -> None:
        self.document, self.goal, self.ledger, self.noisy = document, goal, ledger, noisy
        self.fields, self.words, self.has_scores = document.fields, document.words, goal.task.has_scores
        self.start = goal.judge(ledger.answers[self.fields])
        self.tried: dict[Changes, Outcome] = {}
        self.findings: dict[str, Found] = {}
        self.efforts: dict[str, Effort] = defaultdict(lambda: {"attempts": 0, "random": None})
        # Why the search ended with budget left, if not for want of candidates.
        self.stopped_because: str | None = None
        # Whether the original got its label each time that it was asked again; None until a finding calls for that.
        self.original_holds: bool | None = None

    @cached_property
    def sites(self) -> list[Site]:
        return [
            Site(field, number, word, article_before(self.fields[field], self.words[field], number))
            for field in self.document.limits.fields
            for number, word in enumerate(self.words[field])
            if word.is_plain
            and word.text.lower() not in STOP_WORDS
            and self.document.is_free(field, word.start, word.end)
        ]

    def window(self, site: Site, size: int) -> Span:
        """The span of `size` words around a site; at either end of the text it reaches the edge."""
        words = self.words[site.field]
        first = max(0, min(site.number - size // 2, len(words) - size))
        last = first + size - 1
        end = words[last].end if last < len(words) - 1 else len(self.fields[site.field])
        return Span(words[first].start if first else 0, end)

    def slot(self, site: Site, changes: Changes, size: int) -> Slot:
        """A word that `changes` leave alone, in its present context."""
        start, end = self.window(site, size)
        before = self.document.excerpt(site.field, Span(start, site.word.start), changes)
        return Slot(before, site.word.text, self.document.excerpt(site.field, Span(site.word.end, end), changes))

    def with_text(self, field: int, span: Span, filler: str) -> Fields:
        """The original with a span overwritten or, with no filler, cut out along with a space."""
        text = self.fields[field]
        before, after = text[: span.start], text[span.end :]
        changed = (
            before + filler + after if filler else (before.removesuffix(" ") + after if before else after.lstrip(" "))
        )
        return (*self.fields[:field], changed, *self.fields[field + 1 :])

    def probe(self, inputs: Sequence[Fields]) -> Step[list[Outcome]]:
        """Ask the victim. Fewer outcomes than inputs come back when the budget runs out."""
        answers = yield Query(inputs)
        return [self.goal.judge(answer) for answer in answers]

    def attempt(self, options: Sequence[Changes]) -> Step[list[Outcome]]:
        """Ask the victim about the text under each set of changes."""
        outcomes = yield from self.probe([self.document.render(changes) for changes in options])
        for changes, outcome in zip(map(tuple, options), outcomes, strict=False):
            if changes and changes not in self.tried:
                self.tried[changes] = outcome
                self.efforts[kind_of(changes)]["attempts"] += 1
        return outcomes

    @property
    def confirmation_cost(self) -> int:
        """The queries that `report` may need beyond the finding's own."""
        return self._repeat_count * (1 if self.original_holds else 2)

    @property
    def _repeat_count(self) -> int:
        return confirmations(self.noisy, self.has_scores)

    def report(self, changes: Changes, naturalness: float | None = None) -> Step[bool]:
        """Keep a finding. Whatever a search claims, it must keep to the limits and really fool the victim."""
        if not self.document.allows(changes) or not (yield from self.attempt([changes]))[0].success:
            return False
        if self.confirmation_cost and not (yield from self._confirmed(changes)):
            return False
        self.findings[kind_of(changes)] = Found(tuple(changes), naturalness, self.ledger.spent)
        return True

    def _confirmed(self, changes: Changes) -> Step[bool]:
        if self.original_holds is False or self.ledger.left < self.confirmation_cost:
            return False
        repeats = self._repeat_count
        if not (yield from self._repeats(self.document.render(changes), repeats, fools=True)):
            self.noisy = True
            return False
        if self.original_holds is None:
            self.original_holds = yield from self._repeats(self.fields, repeats, fools=False)
        return self.original_holds is not False

    def _repeats(self, fields: Fields, count: int, fools: bool) -> Step[bool]:
        for _ in range(count):
            (answer,) = yield Query([fields], again=True)
            if self.goal.judge(answer).success != fools:
                return False
        return True


SearchFunction = Callable[[Case], Step[Changes | None]]
