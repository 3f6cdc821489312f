"""The hunt where the victim gives only labels: change too much at once, and if that tells, take most of it back."""

import random
from collections import defaultdict

from semdom.attacks.case import kind_of
from semdom.attacks.engine import Step
from semdom.attacks.everyday.evidence import Place, place_of
from semdom.attacks.everyday.hunt import Hunt, in_order
from semdom.text.changes import Change, Changes

_FIRST_SINGLES = 3
# Changes in one overdone text, and the texts of a finding's size that follow each.
_AT_ONCE, _FOLLOWING = 8, 4
# It stalls when this many overdone texts in a row leave the label alone.
_PATIENCE = 5
_DRAWS = 20


class HuntByLabels(Hunt):
    def _search(self) -> Step[None]:
        self.rng = random.Random(f"{self.kind} {self.case.ledger.spent} {self.case.fields}")
        self.places: dict[Place, list[Change]] = defaultdict(list)
        for change in self.changes:
            self.places[place_of(change)].append(change)
        for changes in sorted(self.places.values(), key=lambda changes: -self._weight(changes[0]))[:_FIRST_SINGLES]:
            if self.left > 0 and kind_of(changes[:1]) == self.kind:
                yield from self.attempt([(changes[0],)])
        misses = 0
        while self.left > 0:
            before = self.left
            if len(self.places) > self.most:
                misses = 0 if (yield from self._overdo()) else misses + 1
                self.stalled = misses >= _PATIENCE
            for _ in range(1 if misses else _FOLLOWING):
                if self.left > 0 and (drawn := self._untried()):
                    yield from self.attempt([drawn])
            if self.left == before:
                return

    def _weight(self, change: Change) -> float:
        return (self.evidence.prior(change) + 2 * (self.evidence.effect(change) or 0)) ** 2

    def _draw(self, count: int) -> list[Change]:
        """Changes that can be made together, the likeliest to matter first."""
        rng, drawn = self.rng, list[Change]()
        for changes in sorted(self.places.values(), key=lambda changes: rng.expovariate(self._weight(changes[0]))):
            (change,) = rng.choices(changes, [self.naturalness((each,)) ** 3 + 1e-6 for each in changes])
            if len(drawn) < count and not any(map(change.conflicts_with, drawn)):
                drawn.append(change)
        return drawn

    def _untried(self) -> Changes | None:
        draws = (in_order(self._draw(self.most if turn < _DRAWS / 2 else 1)) for turn in range(_DRAWS))
        return next(
            (each for each in draws if each not in self.case.tried and kind_of(each) == self.kind and self.fits(each)),
            None,
        )

    def _fools(self, changes: list[Change]) -> Step[bool]:
        return self.left > 0 and (yield from self.case.probe([self.case.document.render(changes)]))[0].success

    def _overdo(self) -> Step[bool]:
        """Whether many changes at once fool the victim. The few that it takes are tried as a finding."""
        needed = self._draw(_AT_ONCE)
        if not (yield from self._fools(needed)):
            return False
        while len(needed) > 2 and (yield from self._fools(half := needed[: (len(needed) + 1) // 2])):
            needed = half
        for change in needed[::-1]:
            if len(needed) > 1 and (yield from self._fools(rest := [each for each in needed if each != change])):
                needed = rest
        for change in needed:
            self.evidence.effects[place_of(change)] += 1 / len(needed)
        if self.fits(in_order(needed)):
            yield from self.attempt([in_order(needed)])
        return True
