"""A user's own kind of edit: a function from a text to edited copies of it."""

from collections.abc import Callable, Iterable, Iterator

from semdom.edits.source import Source
from semdom.errors import SemdomError, first_line
from semdom.text.changes import Change
from semdom.text.document import Document
from semdom.text.edits import find_edits


class CustomKind(Source):
    def __init__(self, function: Callable[[str], Iterable[str] | str | None]) -> None:
        self.function, self.kind = function, getattr(function, "__name__", type(function).__name__).strip("<>")

    def _copies(self, text: str) -> list[str]:
        try:
            given = self.function(text)
            copies = [given] if isinstance(given, str) else list(given or ())
        except Exception as error:
            raise SemdomError(f"The kind of edit {self.kind} failed: {first_line(error)}") from error
        if not all(isinstance(copy, str) for copy in copies):
            raise SemdomError(f"The kind of edit {self.kind} must give edited texts, as strings.")
        return copies

    def changes(self, document: Document) -> Iterator[Change]:
        for field in document.limits.fields:
            text = document.fields[field]
            for copy in dict.fromkeys(self._copies(text)):
                if edits := find_edits(text, copy, field):
                    # One change with all of the copy's edits, as the parts alone may not be what the user meant.
                    _, start, end, old, new = edits[-1]
                    yield Change(field, start, end, old, new, self.kind, companions=tuple(edits[:-1]))
