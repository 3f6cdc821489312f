"""A change of any span of an input, ready to apply."""

from collections.abc import Iterable
from dataclasses import dataclass

from semdom.text.edits import Edit


@dataclass(slots=True, unsafe_hash=True)
class Change:
    field: int
    # The span is empty for an insertion.
    start: int
    end: int
    old: str
    new: str
    kind: str
    # The source's estimate that a reader accepts it; None if it makes none.
    naturalness: float | None = None
    # Edits before the span that go with it, such as an "a" that becomes "an".
    companions: tuple[Edit, ...] = ()

    @property
    def edits(self) -> list[Edit]:
        return [*self.companions, Edit(self.field, self.start, self.end, self.old, self.new)]

    def conflicts_with(self, other: Change) -> bool:
        """Changes that overlap or touch cannot both be made."""
        return self.field == other.field and self._reach <= other.end and other._reach <= self.end

    @property
    def _reach(self) -> int:
        return self.companions[0].start if self.companions else self.start


Changes = tuple[Change, ...]


def edits_of(changes: Iterable[Change]) -> list[Edit]:
    return sorted(edit for change in changes for edit in change.edits)
