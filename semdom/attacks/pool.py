"""The swaps that a best-first search may try, with first estimates of their risk and their effect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from semdom.attacks.candidates import Candidates
from semdom.attacks.case import Case, Site, Swap
from semdom.attacks.constraints import Constraint, apply_constraints
from semdom.attacks.engine import Request, Step
from semdom.models.proposer import Slot
from semdom.models.ranker import RankedSubstitutes
from semdom.models.shortlist import Shortlister, is_replaceable
from semdom.text.inflection import is_common_word
from semdom.text.relations import relatives
from semdom.text.words import Span


class Option(NamedTuple):
    swap: Swap
    # The chance that the swap keeps the meaning, and the nats of log-probability that it loses.
    meaning: float
    drop: float
    # The effect on the victim to expect, and how far off that may be; 1 is all the way to a success.
    effect: float
    spread: float


Pool = Callable[[Case, Sequence[Site]], Step[list[Option]]]


@dataclass(frozen=True)
class Prior:
    """Guesses a swap's effect before any query, from how near its two words lie to the labels' names."""

    words: Shortlister
    lean: float = 0.3
    base: float = 0.12
    loaded: float = 0.1
    shared: float = 0.1

    def direction(self, case: Case) -> Step[np.ndarray]:
        goal = case.goal
        rivals = [goal.target] if goal.target else [name for name in case.classes if name != goal.label]
        own, *others = yield Request(self.words.embed, [name.replace("_", " ") for name in (goal.label, *rivals)])
        # Numbers say nothing, and a pair's label is about a relation, not about words.
        if not others or goal.label.isdigit() or len(case.fields) > 1:
            return np.zeros_like(own)
        direction = own - np.mean(others, axis=0)
        return direction / max(float(np.linalg.norm(direction)), 1e-6)

    def estimate(
        self, case: Case, site: Site, direction: np.ndarray, old: np.ndarray, new: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        others = (word.text.lower() for field, words in enumerate(case.words) if field != site.field for word in words)
        spread = self.base + self.loaded * abs(old @ direction) + self.shared * (site.word.text.lower() in others)
        return self.lean * ((old - new) @ direction), spread * (1.5 - new @ old)


def _is_name(case: Case, site: Site) -> bool:
    """Not in the dictionary, or capitalised in the middle of a sentence that is not a headline."""
    word = site.word
    if not all(map(is_common_word, word.text.lower().split("-"))):
        return True
    sentence = case.sentence(site)
    peers = [other.text for other in case.words[site.field] if sentence.start <= other.start < sentence.end]
    inside = case.fields[site.field][sentence.start : word.start].strip(" \"'“‘(")
    is_headline = (
        not any(other.islower() and len(other) > 4 for other in peers) and sum(map(str.istitle, peers)) > len(peers) / 2
    )
    return bool(inside) and word.text[0].isupper() and not word.text.isupper() and not is_headline


@dataclass(frozen=True)
class RankedPool:
    """The ranker's likeliest sound substitutes. Names, numbers and negations are left alone."""

    substitutes: RankedSubstitutes
    prior: Prior
    min_meaning: float = 0.25
    # Outside WordNet, the least cosine between the two words; the ranker alone lets oddities in.
    min_cosine: float = 0.22
    max_drop: float = 9.0
    per_site: int = 24

    def widened(self) -> "RankedPool":
        return replace(self, min_meaning=0.05, min_cosine=-1.0, per_site=40)

    def __call__(self, case: Case, sites: Sequence[Site]) -> Step[list[Option]]:
        sites = [site for site in sites if is_replaceable(site.word.text.lower()) and not _is_name(case, site)]
        direction = yield from self.prior.direction(case)
        found = yield from case.recall(self.substitutes, [_slot(case, site, case.sentence(site)) for site in sites])
        options = []
        for site, ranked in zip(sites, found, strict=True):
            meaning = 1 / (1 + np.exp(-ranked.meaning))
            effects, spreads = self.prior.estimate(case, site, direction, ranked.old_vector, ranked.new_vectors)
            related = relatives(site.word.text.lower())
            close = (ranked.new_vectors @ ranked.old_vector >= self.min_cosine) | np.isin(
                ranked.words, [*related.synonyms, *related.hypernyms]
            )
            close &= ~np.isin(ranked.words, site.word.text.lower().split("-"))
            usable = np.flatnonzero(close & (meaning >= self.min_meaning) & (ranked.drop <= self.max_drop))
            for i in sorted(usable, key=lambda i: 0.1 * ranked.drop[i] - np.log(meaning[i]))[: self.per_site]:
                options.append(
                    Option(
                        Swap(site, ranked.words[i]),
                        meaning[i],
                        ranked.drop[i],
                        effects[i],
                        spreads[i],
                    )
                )
        return options


def _slot(case: Case, site: Site, span: Span) -> Slot:
    text = case.fields[site.field]
    return Slot(text[span.start : site.word.start], site.word.text, text[site.word.end : span.end])


@dataclass(frozen=True)
class PlainPool:
    """Any source of candidates, all taken to be sound."""

    candidates: Candidates
    prior: Prior
    constraints: Sequence[Constraint] = ()

    def __call__(self, case: Case, sites: Sequence[Site]) -> Step[list[Option]]:
        direction = yield from self.prior.direction(case)
        options = []
        for site in sites:
            words = yield from self.candidates(case, site, ())
            swaps = yield from apply_constraints(self.constraints, case, (), [Swap(site, word) for word in words])
            if swaps:
                old, *new = yield Request(
                    self.prior.words.embed, [site.word.text.lower(), *(swap.new for swap in swaps)]
                )
                estimates = zip(swaps, *self.prior.estimate(case, site, direction, old, np.stack(new)), strict=True)
                options += [Option(swap, 1.0, 0.0, effect, spread) for swap, effect, spread in estimates]
        return options
