"""Edits at character offsets, and the spelling that a swapped word must keep."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from semdom.text.words import Word

_VOWEL_SOUND = re.compile(
    r"hour|hono|honest|heir|(?!eu|ewe|onc?e\b|one-|uni(?![mnd])|unidi|unanim|u[bfklrstv][aeiou])[aeiou]", re.I
)


class Edit(NamedTuple):
    field: int
    start: int
    end: int
    old: str
    new: str


def apply_edits(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the edits that fall inside it. The edits must be in reading order."""
    end = len(text) if end is None else end
    pieces, done = [], start
    for edit in edits:
        if start <= edit.start and edit.end <= end:
            pieces += [text[done : edit.start], edit.new]
            done = edit.end
    return "".join([*pieces, text[done:end]])


def match_case(new: str, old: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new.capitalize() if old[0].isupper() else new.lower()


def swap_edits(text: str, words: Sequence[Word], index: int, new: str, field: int = 0) -> list[Edit]:
    """The edits that put `new` in place of a word, keeping its case and mending an a/an before it."""
    word = words[index]
    edits = [Edit(field, word.start, word.end, word.text, match_case(new, word.text))]
    before = words[index - 1]
    if index == 0 or before.text.lower() not in ("a", "an"):
        return edits
    wanted = "an" if _VOWEL_SOUND.match(new) else "a"
    adjacent = not text[before.end : word.start].strip(" \t\r\n\xa0\"'“‘(*_")
    shouting = before.text.isupper() and word.text.isupper()
    # A capital A in mid-sentence is a name, as in "plan A".
    is_name = before.text == "A" and not shouting and text[: before.start].rstrip()[-1:].isalnum()
    if adjacent and not is_name and before.text.lower() != wanted:
        article = wanted.upper() if shouting else match_case(wanted, before.text)
        edits.insert(0, Edit(field, before.start, before.end, before.text, article))
    return edits
