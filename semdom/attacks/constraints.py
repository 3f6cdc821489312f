"""Filters on candidates. Each maps (case, swaps made so far, new swaps at one site) to those that pass."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from semdom.attacks.case import Case, Site, Swap, Swaps
from semdom.attacks.engine import Request, Step
from semdom.text.document import CONTEXT_WORDS
from semdom.text.tagging import word_class
from semdom.text.words import Span

if TYPE_CHECKING:
    from semdom.models.encoder import Encoder

Constraint = Callable[[Case, Swaps, Sequence[Swap]], Step[Sequence[Swap]]]


def rule(passes: Callable[[Case, Swaps, Swap], bool]) -> Constraint:
    """A constraint that needs no model."""

    def constraint(case: Case, swaps: Swaps, options: Sequence[Swap]) -> Step[Sequence[Swap]]:
        yield from ()
        return [swap for swap in options if passes(case, swaps, swap)]

    return constraint


def same_part_of_speech(*, nouns_match_verbs: bool = False) -> Constraint:
    def passes(case: Case, swaps: Swaps, swap: Swap) -> bool:
        classes = {word_class(swap.site.word.text), word_class(swap.new)}
        return len(classes) == 1 or (nouns_match_verbs and classes == {"NOUN", "VERB"})

    return rule(passes)


def at_most_share(share: float) -> Constraint:
    return rule(lambda case, swaps, swap: len(swaps) < math.ceil(share * sum(map(len, case.words))))


def _window_over_fields(case: Case, site: Site, size: int) -> Iterator[tuple[int, Span]]:
    """Each field's part of the `size` words around a site, when the fields are read as one text."""
    counts = [len(words) for words in case.words]
    first = max(0, min(sum(counts[: site.field]) + site.number - size // 2, sum(counts) - size))
    for field, words in enumerate(case.words):
        low, high = max(0, first), min(len(words), first + size)
        if low < high:
            end = words[high - 1].end if high < len(words) else len(case.fields[field])
            yield field, Span(words[low].start if low else 0, end)
        first -= len(words)


@dataclass(frozen=True)
class Similar:
    """Keeps swaps whose text has a cosine of at least `threshold` with the original, most similar first."""

    encoder: Encoder
    threshold: float
    window: int = CONTEXT_WORDS
    skip_short_texts: bool = False
    # Compare with the text as swapped so far instead.
    stepwise: bool = False
    # Read a pair as one text. Otherwise only the swap's own field is compared.
    joins_pairs: bool = False

    def __call__(self, case: Case, swaps: Swaps, options: Sequence[Swap]) -> Step[Sequence[Swap]]:
        if not options or (self.skip_short_texts and sum(map(len, case.words)) < self.window):
            return options
        site = options[0].site
        if self.joins_pairs:
            parts = list(_window_over_fields(case, site, self.window))
        else:
            parts = [(site.field, case.window(site, self.window))]
        versions = [swaps if self.stepwise else (), *((*swaps, swap) for swap in options)]
        texts = [" ".join(case.document.excerpt(*part, version) for part in parts) for version in versions]
        reference, *vectors = yield Request(self.encoder.embed, texts)
        cosines = {swap: float(reference @ vector) for swap, vector in zip(options, vectors, strict=True)}
        return sorted((swap for swap in options if cosines[swap] >= self.threshold), key=lambda swap: -cosines[swap])


def apply_constraints(
    constraints: Sequence[Constraint], case: Case, swaps: Swaps, options: Sequence[Swap]
) -> Step[Sequence[Swap]]:
    options = [swap for swap in options if swap.new.lower() != swap.old.lower()]
    options = [swap for swap in options if case.document.allows((*swaps, swap))]
    for constraint in constraints:
        options = yield from constraint(case, swaps, options)
    return options
