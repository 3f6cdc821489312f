"""Finding the sentences of a long text that the victim leans on."""

from semdom.attacks.case import Case
from semdom.attacks.engine import Step
from semdom.text.document import Document
from semdom.text.edits import Edit, apply_to_fields
from semdom.text.words import Span

_MOST_WORDS = 70
_GROUPS = 6
_BUDGET_SHARE = 0.2
# A group that matters less than this share of the most telling one is let go.
_NEGLIGIBLE = 0.1


def focused(case: Case) -> Step[Document]:
    """A short text whole. In a long one, delete groups of sentences and keep the third that matter most."""
    document = case.document
    sizes = {passage: len(document.words_in(*passage)) for passage in document.editable_passages()}
    kept = list(sizes)
    reserve = case.ledger.left - int(_BUDGET_SHARE * case.ledger.left)

    def without(group: list[tuple[int, Span]]) -> tuple[str, ...]:
        return apply_to_fields(case.fields, [Edit(field, *span, "", "") for field, span in group])

    while sum(map(sizes.__getitem__, kept)) > _MOST_WORDS:
        count = min(_GROUPS, len(kept), case.ledger.left - reserve)
        if count < 2 or not case.has_scores:
            break
        groups = [kept[len(kept) * i // count : len(kept) * (i + 1) // count] for i in range(count)]
        outcomes = yield from case.probe(list(map(without, groups)))
        drops = [case.start.margin - outcome.margin for outcome in outcomes]
        first, *others = sorted(range(count), key=lambda i: -drops[i])[: (count + 2) // 3]
        telling = [first, *(i for i in others if drops[i] >= _NEGLIGIBLE * drops[first])]
        kept = sorted(passage for i in telling for passage in groups[i])
    # With no way to choose, the start and the end are where a text most often gives its verdict.
    words = sum(map(sizes.__getitem__, kept))
    while words > 2 * _MOST_WORDS and len(kept) > 2:
        words -= sizes[kept.pop(len(kept) // 2)]
    return document if len(kept) == len(sizes) else document.narrowed(kept)
