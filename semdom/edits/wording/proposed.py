"""Offline wording: the table's substitutes and a masked language model's own, ranked in context and then checked."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice

from semdom.edits.class_terms import ClassTerms
from semdom.edits.wording.model import WordingModel
from semdom.edits.wording.reader import Reader
from semdom.edits.wording.table import TableWording, known_phrases, worded
from semdom.text.changes import Change
from semdom.text.document import Document
from semdom.text.function_words import NEGATIONS, NUMBERS, STOP_WORDS
from semdom.text.words import Span

# The least that the table gives a substitute worth ranking, and the least that the ranking gives one worth a query.
_LEAST_IN_TABLE, _LEAST_RANKED = 0.1, 0.35
# The model's own guesses at each word.
_GUESSES = 4
_KEPT_AS_WRITTEN = STOP_WORDS | NEGATIONS | NUMBERS
# In blind readings of training rows, nine in ten findings above 0.9 were real, and seven in ten from 0.7 to 0.8.
# Beside the other kinds, whose findings are nearly all real, it reports only the surer ones.
LEAST_NATURALNESS, LEAST_BESIDE_OTHERS = 0.7, 0.85
# In inference a nuance changes the label ("girl", "young girl"). Only half of those from 0.85 to 0.95 were real.
LEAST_IN_INFERENCE = 0.95


class ProposedWording(TableWording):
    """`suggester` is the model whose guesses are used: the base, or one trained on the user's own text."""

    def __init__(self, terms: ClassTerms, model: WordingModel, suggester: Reader, least_naturalness: float) -> None:
        super().__init__(terms, _LEAST_IN_TABLE)
        self.least_naturalness = least_naturalness
        self.model, self.suggester = model, suggester
        proposer = suggester.proposer
        self._whole_words = set(compress(proposer.pieces, proposer.is_word.tolist())) - _KEPT_AS_WRITTEN

    def most(self, document: Document) -> int:
        """The least naturalness is for a finding as a whole, so only the surest rewordings come in threes."""
        return 3 if document.length >= 8 else 2

    def _listed(self, key: str) -> Iterator[str]:
        return (new for new, (chance, *_) in self.table[key].items() if chance >= self.least_chance)

    def propose(self, documents: Sequence[Document]) -> list[list[Change]]:
        sites = [
            (number, field, span, key)
            for number, document in enumerate(documents)
            for field, span, key in known_phrases(self.table, document)
            if document.is_free(field, *span)
        ]
        found: list[list[Change]] = [[] for _ in documents]
        slots = [documents[number].slot(field, span) for number, field, span, _ in sites]
        asked = [[key, *self._listed(key)] for *_, key in sites]
        options: list[tuple[int, int, Span, str]] = []
        edits, guesses = [], []
        for (number, field, span, key), slot, listed, guessed in zip(
            sites, slots, asked, self.suggester.guesses(slots, asked, _GUESSES) if sites else [], strict=True
        ):
            # The guesses are for the first piece, and so mean nothing for a word of several.
            own = islice(guessed, _GUESSES) if key in self._whole_words else ()
            for new in dict.fromkeys([*listed, *(word for word in own if word not in _KEPT_AS_WRITTEN)]):
                if new != key and not self.terms.changes_class(key, new, documents[number].label):
                    options.append((number, field, span, new))
                    edits.append((slot, new))
                    guesses.append((guessed[new], guessed[key]))
        ranked = sorted(zip(self.model.rank(edits, guesses), options, strict=True), key=lambda entry: -entry[0])
        for chance, (number, field, span, new) in ranked:
            if chance >= _LEAST_RANKED:
                change = worded(documents[number], field, span, new, chance)
                found[number] += [change] if documents[number].allows_one(change) else []
        return found

    def judge(self, items: Sequence[tuple[Document, Change]]) -> list[float]:
        return self.model.judge(items)
