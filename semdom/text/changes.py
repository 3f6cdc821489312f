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
    # The "a" or "an" that has to change with it.
    article: Edit | None = None

    @property
    def edits(self) -> list[Edit]:
        edit = Edit(self.field, self.start, self.end, self.old, self.new)
        return [self.article, edit] if self.article else [edit]

    def conflicts_with(self, other: "Change") -> bool:
        """Changes that overlap or touch cannot both be made."""
        return self.field == other.field and self._reach <= other.end and other._reach <= self.end

    @property
    def _reach(self) -> int:
        return self.article.start if self.article else self.start


Changes = tuple[Change, ...]


def edits_of(changes: Iterable[Change]) -> list[Edit]:
    return sorted(edit for change in changes for edit in change.edits)
