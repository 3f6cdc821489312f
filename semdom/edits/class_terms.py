"""What the user's own labelled rows say of words: which ones define a class, and which ones point to it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import regex

from semdom.data.examples import Example, sample
from semdom.task import Label, labels_in
from semdom.text.language import Language

_WORD = regex.compile(r"\p{L}+")
_ROWS = 5000
# A word defines a class when this share of its rows have it, at least this many, and this many times the others' share.
_SHARE, _FEWEST, _LIFT = 0.3, 3, 2.0
# Words commoner than this carry grammar, whichever class uses them most.
_GRAMMAR_WORD = 6e-4


def _stems(text: str) -> set[str]:
    """Cut short, so that a word's inflections count as one in any language."""
    return {(word[:-1] if word.endswith("s") and len(word) > 3 else word)[:6] for word in _WORD.findall(text.lower())}


class ClassTerms:
    def __init__(self, rows: Sequence[Example], language: Language) -> None:
        self.sizes: Counter[str] = Counter()
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.totals: Counter[str] = Counter()
        labelled = sample([row for row in rows if row.label is not None], _ROWS, seed=0)
        self.rows = len(labelled)
        for row in labelled:
            stems = _stems(row.fields[-1][:2000])
            self.totals.update(stems)
            for name in labels_in(row.label):
                self.sizes[name] += 1
                self.counts[name].update(stems)
        # The classes that each stem defines.
        self.defined: dict[str, set[str]] = defaultdict(set)
        for name, size in self.sizes.items():
            typical = (stem for stem, count in self.counts[name].items() if count >= max(_FEWEST, _SHARE * size))
            for stem in {*_stems(name), *(stem for stem in typical if self._lift(stem, name) >= _LIFT)}:
                if language.frequency(stem) < _GRAMMAR_WORD:
                    self.defined[stem].add(name)
        self._defining = lru_cache(maxsize=100_000)(self._defining_stems)

    def _lift(self, stem: str, name: str) -> float:
        inside, size = self.counts[name][stem], self.sizes[name]
        return (inside + 0.01) / (size + 1) / ((self.totals[stem] - inside + 1) / (self.rows - size + 1))

    def _defining_stems(self, text: str) -> frozenset[str]:
        return frozenset(_stems(text) & self.defined.keys())

    def names_another_class(self, text: str, label: Label | None) -> bool:
        return any(self.defined[stem].isdisjoint(labels_in(label)) for stem in self._defining(text))

    def changes_class(self, old: str, new: str, label: Label | None) -> bool:
        """Whether a term of the row's class gives way to another class's, as "card" does to "account"."""
        lost = self._defining(old) - self._defining(new)
        loses_own = any(not self.defined[stem].isdisjoint(labels_in(label)) for stem in lost)
        return loses_own and self.names_another_class(new, label)

    def pull(self, text: str, label: Label | None) -> float:
        """How strongly these words point to the row's class, from 0 up. The row itself is not evidence."""
        pulls = [0.0]
        for name in labels_in(label):
            for stem in _stems(text):
                if (others := self.counts[name][stem] - 1) > 0:
                    pulls.append(math.log(self._lift(stem, name)) * others / (others + 1))
            pulls += [2.0] if not _stems(name).isdisjoint(self._defining(text)) else []
        return max(pulls)
