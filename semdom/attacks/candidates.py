"""Where replacement words come from. A source maps (case, site, swaps made so far) to lower-case words."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from semdom.attacks.case import Case, Site, Swaps
from semdom.attacks.engine import Request, Step
from semdom.text.document import CONTEXT_WORDS
from semdom.text.function_words import STOP_WORDS

if TYPE_CHECKING:
    from semdom.models.proposer import Proposer

Candidates = Callable[[Case, Site, Swaps], Step[Sequence[str]]]


def from_table(lookup: Callable[[str], Sequence[str]]) -> Candidates:
    """Candidates that depend on the word alone."""

    def candidates(case: Case, site: Site, swaps: Swaps) -> Step[Sequence[str]]:
        yield from ()
        return lookup(site.word.text.lower())

    return candidates


def at_mask(proposer: Proposer, count: int) -> Candidates:
    """The proposer's top words with the site masked."""

    def candidates(case: Case, site: Site, swaps: Swaps) -> Step[Sequence[str]]:
        (words,) = yield Request(proposer.fill_mask, [(case.slot(site, swaps, CONTEXT_WORDS), count)])
        return words

    return candidates


def at_visible_word(proposer: Proposer, count: int) -> Candidates:
    """The proposer's top words with the site left in view, without stop words, as in BERT-Attack."""

    def candidates(case: Case, site: Site, swaps: Swaps) -> Step[Sequence[str]]:
        (words,) = yield Request(proposer.rewrite_word, [(case.slot(site, (), CONTEXT_WORDS), count)])
        return [word for word in words if word not in STOP_WORDS]

    return candidates
