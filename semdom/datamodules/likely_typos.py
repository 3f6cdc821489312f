"""The typos that matter most to a task: the likeliest slips of the words that tell its classes apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import heappush, heappushpop

from semdom.data.examples import Example, sample
from semdom.datamodules.editor import Editor
from semdom.edits.typos import Typos
from semdom.models.typo_tokens import TypoTokens
from semdom.task import labels_in
from semdom.text.document import Document, Limits
from semdom.text.words import LETTERS

# Rows that show nothing, added to each word's own, so that two rows of one class are weak evidence.
_DOUBT = 3
# Even a word that says nothing of the class sways a model when it is garbled.
_LEAST_LEAN = 0.01
# A word that this much text does not show is too rare to matter.
_CHARACTERS = 2_000_000


def _weights(rows: Sequence[Example]) -> Counter[str]:
    """Each word's rows, times the square of how far their classes are from those of all rows."""
    sizes: Counter[str] = Counter()
    classes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        sizes.update(names := labels_in(row.label))
        for word in dict.fromkeys(LETTERS.findall(" ".join(row.fields).lower())):
            classes[word].update(names)
    shares = {name: size / sizes.total() for name, size in sizes.items()}
    weights = {}
    for word, counts in classes.items():
        total = counts.total()
        surplus = sum(max(0, count - total * shares[name]) for name, count in counts.items())
        weights[word] = total * ((2 * surplus / (total + _DOUBT)) ** 2 + _LEAST_LEAN)
    return Counter(weights)


def _editable(rows: Sequence[Example], limits: Limits) -> set[str]:
    count = 1 + len(rows) * _CHARACTERS // (1 + sum(len(text) for row in rows for text in row.fields))
    documents = (Document(row.fields, limits, row.label) for row in sample(rows, count, seed=0))
    texts = {word.text.lower() for document in documents for _, word in document.editable_words()}
    return set(LETTERS.findall(" ".join(texts)))


def likely_typos(rows: Sequence[Example], editor: Editor, count: int, tokens: TypoTokens) -> dict[str, str]:
    """Up to `count` typos, each with its word. No word of the rows is taken for a typo."""
    typos = next((source for source in editor.sources if isinstance(source, Typos)), None)
    if not (typos and count and tokens.can_be_added()):
        return {}
    weights, editable = _weights(rows), _editable(rows, editor.limits)
    best: list[tuple[float, str, str]] = []
    for word, weight in weights.most_common():
        if len(best) == count and weight < best[0][0]:
            break
        if word not in editable or tokens.token_of(word) is None:  # one vector cannot stand for several
            continue
        for typo, chance in typos.chances(word).items():
            if typo not in weights and tokens.is_new(typo):
                (heappush if len(best) < count else heappushpop)(best, (weight * chance, typo, word))
    return {typo: word for _, typo, word in sorted(best)}
