"""Random edits of every kind, to train on. It needs no PyTorch."""

import random
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from semdom.data.examples import Example
from semdom.edits.source import Source
from semdom.runs.records import FRAMING, SURFACE, TYPOS, WORDING
from semdom.task import Fields
from semdom.text.changes import Change
from semdom.text.document import Document, Limits

# The mean share of a text's places that each kind changes. It is far more than a person would: the few words that a
# model leans on must be hit often.
_RATES = {TYPOS: 0.35, WORDING: 0.45, SURFACE: 0.1, FRAMING: 0.15}
_OWN_KINDS_RATE = 0.2

# The changes of one span, after the chance that one of them is made.
Place = tuple[float, list[Change]]


class Editor:
    def __init__(self, sources: Sequence[Source], limits: Limits) -> None:
        self.sources, self.limits = sources, limits

    def variants(self, row: Example, seed: str, without: Container[str] = ()) -> Iterator[Fields]:
        """Endless edited copies of a row, with no word of `without`. The seed and the row's text fix them."""
        document = Document(row.fields, self.limits, row.label)
        places, rng = list(self._places(document, without)), random.Random(f"{seed} {row.fields}")
        while True:
            yield document.render(_draw(places, rng))

    def _places(self, document: Document, without: Container[str]) -> Iterator[Place]:
        for source in self.sources:
            by_span = defaultdict(list)
            for change in source.propose([document])[0]:
                if change.new in without:
                    continue
                # A missed space is one more slip of the word before it.
                end = None if source.kind == TYPOS else change.end
                by_span[change.field, change.start, end].append(change)
            rate = _RATES.get(source.kind, _OWN_KINDS_RATE)
            yield from ((rate * max(map(_weight, changes)), changes) for changes in by_span.values())


def _weight(change: Change) -> float:
    return change.naturalness or 1.0


def _draw(places: Sequence[Place], rng: random.Random) -> list[Change]:
    """At least one, and a share that varies, so that a model meets light edits and heavy ones."""
    strength = rng.uniform(0.3, 1.7)
    turns = sorted((rng.random() / rate, number) for number, (rate, _) in enumerate(places))
    drawn: list[Change] = []
    for turn, number in turns:
        if drawn and turn > strength:
            break
        changes = places[number][1]
        (change,) = rng.choices(changes, list(map(_weight, changes)))
        if not any(map(change.conflicts_with, drawn)):
            drawn.append(change)
    return drawn
