"""What one row's queries have shown about its words, shared among the kinds of edit."""

import math
from collections import defaultdict

from semdom.attacks.case import Case
from semdom.edits.class_terms import ClassTerms
from semdom.text.changes import Change
from semdom.text.language import Language

Place = tuple[int, int]
# A word that argues against the label counts this much of one that argues for it: a rewording may strengthen it.
_AGAINST = 0.3


def place_of(change: Change) -> Place:
    return change.field, change.start


class Evidence:
    def __init__(self, case: Case, language: Language, terms: ClassTerms) -> None:
        self.case, self.language, self.terms = case, language, terms
        # The margin that each change took away when it was tried alone.
        self.drops: dict[Change, float] = {}
        # The most that any change of each word moved the victim, as a share of the margin.
        self.effects: dict[Place, float] = defaultdict(float)
        self._priors: dict[str, float] = {}

    def prior(self, change: Change) -> float:
        """How much its words are likely to matter before any query, from 0 to 1: rare ones, and those of the class."""
        if change.old not in self._priors:
            frequency = min(map(self.language.frequency, change.old.split()), default=1e-4)
            rarity = min(1.0, max(0.05, -math.log10(frequency + 1e-9) / 2 - 1))
            pull = self.terms.pull(change.old, self.case.goal.label)
            self._priors[change.old] = (rarity + min(1.0, pull / 3)) / 2
        return self._priors[change.old]

    def note(self, change: Change, margin: float) -> None:
        self.drops[change] = drop = self.case.start.margin - margin
        effect = max(drop, -_AGAINST * drop) / max(self.case.start.margin, 1e-6)
        if change.old.isalpha():
            self.effects[place_of(change)] = max(self.effects[place_of(change)], effect)

    def effect(self, change: Change) -> float | None:
        """The most that any word of its span has moved the victim; None if none was tried."""
        inside = (
            effect
            for (field, start), effect in self.effects.items()
            if field == change.field and change.start <= start < change.end
        )
        return max(inside, default=None)
