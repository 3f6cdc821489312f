"""The hunt where the victim gives scores: single changes, widely and then where they tell, and then sums of them."""

from collections import Counter
from functools import cached_property
from heapq import nlargest, nsmallest

from semdom.attacks.case import kind_of
from semdom.attacks.engine import Step
from semdom.attacks.everyday.evidence import Place, place_of
from semdom.attacks.everyday.hunt import Hunt, in_order
from semdom.runs.records import MIXED
from semdom.text.changes import Change, Changes

# Texts asked at once. More would waste queries after a finding; fewer would make small batches.
_STEP = 3
# The parts of an allowance that go to a first change at each place, and to single changes that need a second look.
_BREADTH, _SINGLES = 0.5, 0.72
# Each change already tried at a place makes the next one there this much as promising.
_DECAY = 0.7
# The best sets so far, and the best single changes, that are added together.
_BASES, _ADDITIONS = 12, 10
# It stalls after this many queries that tried no new word and came no closer by this share of the first margin.
_PATIENCE, _PROGRESS = 24, 0.02


class HuntByScores(Hunt):
    @cached_property
    def _plain(self) -> set[Change]:
        """Those that need no second look, and so can go into a set untried."""
        return {change for change in self.changes if not self.sources[change.kind].least_naturalness}

    def _search(self) -> Step[None]:
        allowance, start = self.left, self.case.start.margin
        is_first_run = self.kind != MIXED and self.case.efforts[self.kind]["attempts"] <= 1
        best, best_at, adds_up = start, self.case.ledger.spent, False
        while self.left > 0:
            used, count = 1 - self.left / allowance, min(_STEP, self.left)
            singles_are_spent = (
                self.kind == MIXED
                or used >= (_BREADTH if self._plain else _SINGLES)
                or self.case.ledger.spent - best_at >= _PATIENCE / 2
            )
            adds_up = adds_up or singles_are_spent
            sums = (yield from self._sums(max(1, count - 1))) if adds_up else []
            if variations := self._variations(count - 1) if adds_up else []:
                options = list(dict.fromkeys([*sums[:1], *variations]))
            else:
                singles = self._singles(count - len(sums), widely=used < _BREADTH and is_first_run)
                options = [*singles, *sums] if singles else (yield from self._sums(count))
            if not options:
                return
            known = len(self.evidence.effects)
            yield from self.attempt(options)
            margin = min(self.case.tried[changes].margin for changes in options if changes in self.case.tried)
            if margin < best - _PROGRESS * start or len(self.evidence.effects) > known:
                best, best_at = min(best, margin), self.case.ledger.spent
            self.stalled = self.case.ledger.spent - best_at >= _PATIENCE

    def _singles(self, count: int, widely: bool) -> list[Changes]:
        evidence = self.evidence
        tries: Counter[Place] = Counter()
        waiting: dict[Place, list[Change]] = {}
        for change in self.changes:
            if change in evidence.drops:
                tries[place_of(change)] += 1
            else:
                waiting.setdefault(place_of(change), []).append(change)
        typical = 0.2 * max(evidence.effects.values(), default=1.0) + 1e-3
        ignores_case = any(drop == 0 and _only_case(change) for change, drop in evidence.drops.items())

        def promise(entry: tuple[int, Change]) -> tuple[bool, float]:
            turn, change = entry
            effect, guess = evidence.effect(change), typical * evidence.prior(change)
            worth = guess if effect is None else effect + 0.2 * guess
            is_idle = ignores_case and _only_case(change)
            is_unexplored = widely and effect is None and turn == 0
            return (False, 0.0) if is_idle else (is_unexplored, worth * _DECAY**turn * (change.naturalness or 1) ** 2)

        entries = [
            (tries[place] + turn, change)
            for place, queue in waiting.items()
            for turn, change in enumerate(queue[:count])
        ]
        return [(change,) for _, change in nlargest(count, entries, key=promise)]

    def _variations(self, count: int) -> list[Changes]:
        """The best set so far, with one change made in another way.

        Far from the boundary a victim's scores hardly move, so a change tells more in company than alone.
        """
        tried = self.case.tried
        sets = (each for each in tried if len(each) > 1 and kind_of(each) == self.kind and self.fits(each))
        if (best := min(sets, key=lambda each: tried[each].margin, default=None)) is None:
            return []
        seen = {change for each in tried for change in each}
        uses = Counter(map(place_of, seen))
        options: dict[Changes, float] = {}
        for old in best:
            # The root, as a place's lone effect says only a little about its effect in company.
            weight = (max(0.0, self.evidence.drops.get(old, 0.1)) + 0.1) ** 0.5
            others = [
                each for each in self.changes if each.conflicts_with(old) and each in self._plain and each not in seen
            ]
            # Those that take in the next word too come first.
            others.sort(key=lambda each: each.end - each.start <= old.end - old.start)
            for turn, new in enumerate(others[:count]):
                changes = in_order([new, *(each for each in best if each != old)])
                if kind_of(changes) == self.kind and self.fits(changes):
                    options[changes] = weight * _DECAY ** (uses[place_of(old)] + turn)
        return nlargest(count, options, key=options.__getitem__)

    def _additions(self) -> Step[list[Change]]:
        """The single changes that took away the most, of those that pass their source's second look."""
        drops = self.evidence.drops
        helpful = sorted((change for change in self.changes if drops.get(change, 0) > 0), key=lambda each: -drops[each])
        while True:
            # Two at a place, or one word's many changes would leave nothing to add to it.
            seen: Counter[Place] = Counter()
            best: list[Change] = []
            for change in helpful:
                if len(best) < _ADDITIONS and seen[place_of(change)] < 2 and self.fits((change,)):
                    seen[place_of(change)] += 1
                    best.append(change)
            yield from self.judge(best)
            if all(self.fits((change,)) for change in best):
                return best

    def _sums(self, count: int) -> Step[list[Changes]]:
        """The untried sets whose parts together took away the most."""
        drops, tried = self.evidence.drops, self.case.tried
        additions = yield from self._additions()
        usable = {*additions, *self._plain}
        open_sets = (each for each in tried if len(each) < self.most and usable.issuperset(each))
        margins: dict[Changes, float] = {}
        for base in nsmallest(_BASES, open_sets, key=lambda changes: tried[changes].margin):
            for change in additions:
                changes = in_order([*base, change])
                if changes not in tried and kind_of(changes) == self.kind and self.fits(changes):
                    margins[changes] = min(margins.get(changes, float("inf")), tried[base].margin - drops[change])
        # Of those that should be enough, the smallest come first.
        return nsmallest(count, margins, key=lambda each: (max(0, margins[each]), len(each), margins[each]))


def _only_case(change: Change) -> bool:
    return change.old.lower() == change.new.lower()
