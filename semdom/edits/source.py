"""What a kind of edit provides."""

from collections.abc import Iterable, Sequence

from semdom.text.changes import Change
from semdom.text.document import Document


class Source:
    """Finished changes of one kind. It never sees the victim."""

    kind: str
    # Its part of a row's budget, against the other kinds'.
    share = 0.2
    # The least that `judge` must give a finding; None if the changes need no second look.
    least_naturalness: float | None = None

    def changes(self, document: Document) -> Iterable[Change]:
        """Those at one place come in the order in which they are worth trying."""
        raise NotImplementedError

    def propose(self, documents: Sequence[Document]) -> list[list[Change]]:
        """Each document's changes that keep to the user's limits."""
        return [[change for change in self.changes(each) if each.allows_one(change)] for each in documents]

    def most(self, document: Document) -> int:
        """How many of them one text can take and still be something that a person wrote."""
        return 2

    def judge(self, items: Sequence[tuple[Document, Change]]) -> list[float]:
        """The chance that a reader accepts each change. It may be slow, as it is asked only of likely findings."""
        return [change.naturalness or 1.0 for _, change in items]
