"""Finding the sentences of a long text that the victim leans on."""

from semdom.attacks.case import Case, Site
from semdom.attacks.engine import Step
from semdom.text.words import Span

_MAX_SITES = 60
_GROUPS = 8


def important_sites(case: Case) -> Step[list[Site]]:
    """Every site of a short text. In a long one, delete groups of sentences and keep the half that matter most."""
    sentences: dict[tuple[int, Span], list[Site]] = {}
    for site in case.sites:
        sentences.setdefault((site.field, case.sentence(site)), []).append(site)
    kept = list(sentences)
    reserve = case.ledger.left * 3 // 4
    while sum(len(sentences[key]) for key in kept) > _MAX_SITES and len(kept) > 1:
        count = min(_GROUPS, len(kept), case.ledger.left - reserve)
        if count < 2 or not case.has_scores:
            break
        groups = [kept[len(kept) * i // count : len(kept) * (i + 1) // count] for i in range(count)]
        outcomes = yield from case.probe([case.without(group) for group in groups])
        order = sorted(range(count), key=lambda i: outcomes[i].margin)
        kept = sorted(key for i in order[: (count + 1) // 2] for key in groups[i])
    sites = [site for key in kept for site in sentences[key]]
    # With no way to choose, the start and the end are where a text most often gives its verdict.
    return sites if len(sites) <= 2 * _MAX_SITES else sites[:_MAX_SITES] + sites[-_MAX_SITES:]
