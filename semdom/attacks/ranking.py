"""The order in which a greedy search visits the words."""

from collections.abc import Callable, Sequence

import numpy as np

from semdom.attacks.candidates import Candidates
from semdom.attacks.case import Case, Site, Swap
from semdom.attacks.constraints import apply_constraints
from semdom.attacks.engine import Step
from semdom.text.words import Span

Ranking = Callable[[Case], Step[list[Site]]]
_UNKNOWN = "[UNK]"


def _importances(case: Case, filler: str) -> Step[list[float]]:
    """Equation 2: the confidence lost when each word is replaced by `filler`."""
    inputs = [case.with_text(site.field, Span(site.word.start, site.word.end), filler) for site in case.sites]
    outcomes = yield from case.probe(inputs)
    return [case.start.confidence - outcome.confidence for outcome in outcomes]


def _descending(sites: Sequence[Site], scores: Sequence[float]) -> list[Site]:
    return [sites[index] for index in sorted(range(len(scores)), key=lambda index: -scores[index])]


def by_deletion(case: Case) -> Step[list[Site]]:
    return _descending(case.sites, (yield from _importances(case, "")))


def by_unknown_token(case: Case) -> Step[list[Site]]:
    return _descending(case.sites, (yield from _importances(case, _UNKNOWN)))


def by_weighted_saliency(candidates: Candidates) -> Ranking:
    """PWWS: the softmax of a word's saliency, times the confidence that its best candidate removes."""

    def ranking(case: Case) -> Step[list[Site]]:
        weights = np.exp((yield from _importances(case, _UNKNOWN)))
        drops = []
        for site in case.sites[: len(weights)]:
            words = yield from candidates(case, site, ())
            options = yield from apply_constraints((), case, (), [Swap(site, word) for word in words])
            outcomes = yield from case.attempt([(swap,) for swap in options])
            drops.append(max((case.start.confidence - outcome.confidence for outcome in outcomes), default=0.0))
        return _descending(case.sites, (weights * drops).tolist())

    return ranking
