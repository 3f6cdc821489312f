"""The search of the recipe `semdom`: always try the edit likeliest to give a sound success."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semdom.attacks.beliefs import Beliefs, Choice
from semdom.attacks.case import Case, Swaps
from semdom.attacks.constraints import Constraint, apply_constraints
from semdom.attacks.engine import Step
from semdom.attacks.focus import important_sites
from semdom.attacks.goal import Outcome
from semdom.attacks.guard import Guard
from semdom.attacks.pool import Pool

_REFUSALS_A_SET = 6


@dataclass(frozen=True)
class BestFirst:
    """Grows sets of swaps one swap a query. Any tried set can be grown, so a bad step is never final."""

    pool: Pool
    guard: Guard | None = None
    constraints: Sequence[Constraint] = ()
    # Searched, with a lower bar, if `pool` runs out of promising swaps before the budget does.
    wider_pool: Pool | None = None
    prune: bool = True
    # How many nats of the chance of being sound the whole way to a success is worth.
    greed: float = 6.0
    optimism: float = 1.0
    trust: float = 0.8
    warp: float = 0.6
    # For each pool: stop when the best next query has a lower score than this.
    give_up: tuple[float, float] = (-6.5, -9.0)
    # Check a set before growing it, once it has come this much further than its last check.
    check_after: float = 0.35
    max_checks: int = 12
    # Chances of being sound: the least that is reported, and the one that ends the search.
    acceptable: float = 0.1
    good_enough: float = 0.7
    # Give up on a row that has not come this far after this many queries.
    patience: tuple[int, float] = (30, 0.3)

    width_step = 4  # it asks one text at a time; see BatchedModel

    def __call__(self, case: Case) -> Step[Swaps | None]:
        sites = yield from important_sites(case)
        for pool, give_up in zip((self.pool, self.wider_pool), self.give_up, strict=True):
            found = (yield from pool(case, sites)) if pool else []
            if options := [option for option in found if case.allows((option.swap,))]:
                frontier = _Frontier(self, case, Beliefs(case, options), give_up)
                swaps = yield from frontier.search()
                if swaps or not case.ledger.left or frontier.next_step():
                    return swaps
        return None


class _Frontier:
    def __init__(self, plan: BestFirst, case: Case, beliefs: Beliefs, give_up: float) -> None:
        self.plan, self.case, self.beliefs, self.give_up = plan, case, beliefs, give_up
        self.sets: list[Choice] = []
        self.progress: list[float] = []
        self.checked_at: list[float] = []
        self.members = np.zeros((0, len(beliefs.swaps)))
        self.closed = np.zeros((0, len(beliefs.swaps)), dtype=bool)
        self.seen: set[Choice] = set()
        self.refusals: Counter[int] = Counter()
        self.banned = np.zeros(len(beliefs.swaps), dtype=bool)
        self.checked: dict[Choice, float] = {}
        self.best: tuple[float, Choice] | None = None
        self._keep(frozenset(), 0.0, 0.0)

    def search(self) -> Step[Swaps | None]:
        plan = self.plan
        while self.case.ledger.left and (step := self.next_step()):
            node, option = step
            if plan.guard and self.progress[node] - self.checked_at[node] > plan.check_after and self.case.has_scores:
                self.checked_at[node] = self.progress[node]
                yield from self._check(self.sets[node])
            else:
                yield from self._try(node, option)
            if self.best and self.best[0] >= plan.good_enough:
                break
            if len(self.seen) > plan.patience[0] and max(self.progress) < plan.patience[1] and not self.best:
                break
            if len(self.checked) >= plan.max_checks * (self.beliefs.sentence.max() + 1):
                break
        return self.beliefs.as_swaps(self.best[1]) if self.best else None

    def _keep(self, choice: Choice, progress: float, checked_at: float) -> None:
        members, taken = self.beliefs.membership(choice)
        self.sets.append(choice)
        self.progress.append(progress)
        self.checked_at.append(checked_at)
        self.members = np.vstack([self.members, members])
        self.closed = np.vstack([self.closed, taken])

    def next_step(self) -> tuple[int, int] | None:
        plan, progress = self.plan, np.array(self.progress)
        log_sound = self.beliefs.log_sound(self.members)
        reach = progress[:, None] + self.beliefs.hoped_effects(plan.optimism, plan.trust)
        scores = log_sound + plan.greed * (np.minimum(reach, 1.0) - 1) + 0.1 * reach
        scores[self.closed | self.banned | (log_sound < math.log(0.03))] = -np.inf
        node, option = np.unravel_index(scores.argmax(), scores.shape)
        return (int(node), int(option)) if scores[node, option] > self.give_up else None

    def _progress(self, outcome: Outcome) -> float:
        """0 at the start and 1 at a success. Near the start, where scores saturate, small moves count for more."""
        share = 1 - outcome.margin / max(self.case.start.margin, 1e-6)
        return math.copysign(min(abs(share), 1.5) ** self.plan.warp, share)

    def _try(self, node: int, option: int) -> Step[None]:
        beliefs, case, parent = self.beliefs, self.case, self.sets[node]
        self.closed[node, option] = True
        choice = parent | {option}
        if choice in self.seen:
            return
        swaps, swap = beliefs.as_swaps(parent), beliefs.swaps[option]
        if not (yield from apply_constraints(self.plan.constraints, case, swaps, [swap])):
            return self._refuse(node, option)
        self.seen.add(choice)
        (outcome,) = yield from case.attempt([beliefs.as_swaps(choice)])
        if case.has_scores:
            gain = self._progress(outcome) - self.progress[node]
            beliefs.measured[option] = gain
        else:
            # A label tells nothing until it changes, so trust the prior, and less with each use.
            gain = 0.5 * beliefs.prior_spread[option] + beliefs.prior_effect[option]
            beliefs.prior_spread[option] *= 0.7
            beliefs.prior_effect[option] *= 0.7
        if outcome.success:
            yield from self._consider(choice)
        elif gain > 0:
            self._keep(choice, self.progress[node] + gain, self.checked_at[node])

    def _refuse(self, node: int, option: int) -> None:
        """A swap refused alone is dropped, and a set that is refused again and again is full."""
        self.refusals[node] += 1
        if not self.sets[node]:
            self.banned[option] = True
        elif self.refusals[node] >= _REFUSALS_A_SET:
            self.closed[node] = True

    def _consider(self, choice: Choice) -> Step[None]:
        if self.plan.prune:
            choice = yield from self._pruned(choice)
        chance = 1.0
        if self.plan.guard:
            chance = yield from self._check(choice)
            if chance >= self.plan.acceptable:
                kept = yield from self.plan.guard.label(self.case, self.beliefs.as_swaps(choice))
                chance *= kept
                if kept < 0.5:
                    self.beliefs.learn_meaning(choice, kept)
        if chance >= (self.best[0] if self.best else self.plan.acceptable):
            self.best = chance, choice

    def _pruned(self, choice: Choice) -> Step[Choice]:
        """Drop the swaps that the success does not need, weakest first."""
        effects = np.nan_to_num(self.beliefs.measured)
        for option in sorted(choice, key=lambda option: (effects[option], option)):
            smaller = choice - {option}
            if smaller and self.case.ledger.left:
                self.seen.add(smaller)
                (outcome,) = yield from self.case.attempt([self.beliefs.as_swaps(smaller)])
                choice = smaller if outcome.success else choice
        return choice

    def _check(self, choice: Choice) -> Step[float]:
        """The guard's estimate that each sentence keeps its meaning and reads naturally."""
        assert self.plan.guard
        parts = self.beliefs.by_sentence(choice)
        for part in parts:
            if part not in self.checked:
                meaning, drop = yield from self.plan.guard.passage(self.case, self.beliefs.as_swaps(part))
                self.beliefs.learn_meaning(part, meaning)
                self.checked[part] = 0.0
                if drop is not None:
                    self.beliefs.learn_drop(part, drop)
                    self.checked[part] = meaning * self.plan.guard.natural(drop)
        return min(self.checked[part] for part in parts)
