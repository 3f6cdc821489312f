"""A stored text cut at its edits, for showing or marking them."""

from collections.abc import Iterator, Mapping
from typing import Any


def segments(row: Mapping[str, Any], field: int) -> Iterator[tuple[str, str | None]]:
    """A field as (untouched text, None) and (old word, new word) pieces."""
    text, done = row["original"][field], 0
    for edit in row["edits"]:
        if edit["field"] == field:
            yield text[done : edit["start"]], None
            yield edit["old"], edit["new"]
            done = edit["end"]
    yield text[done:], None
