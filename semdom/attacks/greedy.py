"""The search of the paper's section 3.3, which its four baselines share."""

from collections.abc import Sequence
from dataclasses import dataclass

from semdom.attacks.candidates import Candidates
from semdom.attacks.case import Case, Swap, Swaps
from semdom.attacks.constraints import Constraint, apply_constraints
from semdom.attacks.engine import Step
from semdom.attacks.ranking import Ranking
from semdom.attacks.search import Search


@dataclass(frozen=True)
class Greedy(Search):
    """Visit words by importance. Stop at a swap that fools the victim; else keep the one that comes closest."""

    ranking: Ranking
    candidates: Candidates
    constraints: Sequence[Constraint] = ()
    needs_scores = True
    needs_english = True

    def __call__(self, case: Case) -> Step[None]:
        swaps: Swaps = ()
        confidence = case.start.confidence
        for site in (yield from self.ranking(case)):
            words = yield from self.candidates(case, site, swaps)
            options = yield from apply_constraints(self.constraints, case, swaps, [Swap(site, word) for word in words])
            attempts = [(*swaps, swap) for swap in options]
            for attempt, outcome in zip(attempts, (yield from case.attempt(attempts)), strict=False):
                if outcome.success and (yield from case.report(attempt)):
                    return
                if outcome.confidence < confidence:
                    swaps, confidence = attempt, outcome.confidence
