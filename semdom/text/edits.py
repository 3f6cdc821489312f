"""Edits at character offsets, and the spelling that a swapped word must keep."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

from semdom.text.words import Word

_VOWEL_SOUND = re.compile(
    r"hour|hono|honest|heir|(?!eu|ewe|onc?e\b|one-|uni(?![mnd])|unidi|unanim|u[bfklrstv][aeiou])[aeiou]", re.I
)
_PIECE = re.compile(r"(?:\w+(?:['’]\w+)*|\S)\s*|\s+")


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


def apply_to_fields(fields: Sequence[str], edits: Sequence[Edit]) -> tuple[str, ...]:
    return tuple(
        apply_edits(text, [edit for edit in edits if edit.field == field]) for field, text in enumerate(fields)
    )


def match_case(new: str, old: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new.capitalize() if old[0].isupper() else new.lower()


def like(new: str, old: str) -> str:
    """`new` in capitals if `old` is, or with its first letter so. Unlike `match_case` it keeps a phrase's own."""
    if old.isupper() and sum(map(str.isalpha, old)) > 1:
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


def article_before(text: str, words: Sequence[Word], index: int) -> Word | None:
    """The English "a" or "an" that must agree with whatever replaces a word."""
    word, before = words[index], words[index - 1]
    if index == 0 or before.text.lower() not in ("a", "an"):
        return None
    adjacent = not text[before.end : word.start].strip(" \t\r\n\xa0\"'“‘(*_")
    # A capital A in mid-sentence is a name, as in "plan A".
    is_name = before.text == "A" and not word.text.isupper() and text[: before.start].rstrip()[-1:].isalnum()
    return before if adjacent and not is_name else None


def mend_article(article: Word | None, old: str, new: str, field: int = 0) -> Edit | None:
    wanted = "an" if _VOWEL_SOUND.match(new) else "a"
    if article is None or article.text.lower() == wanted:
        return None
    shouting = article.text.isupper() and old.isupper()
    spelt = wanted.upper() if shouting else match_case(wanted, article.text)
    return Edit(field, article.start, article.end, article.text, spelt)


def swap_edits(text: str, words: Sequence[Word], index: int, new: str) -> list[Edit]:
    """The edits that put `new` in place of a word, keeping its case and mending an a/an before it."""
    word = words[index]
    edit = Edit(0, word.start, word.end, word.text, match_case(new, word.text))
    article = mend_article(article_before(text, words, index), word.text, new)
    return [article, edit] if article else [edit]


def _differing_runs(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The stretches of each list between those that they share. Stretches of one length are paired off."""
    old_at = new_at = 0
    for old_start, new_start, size in Indel.opcodes(old, new).as_matching_blocks():
        if old_start - old_at == new_start - new_at:
            yield from ((old_at + n, old_at + n + 1, new_at + n, new_at + n + 1) for n in range(old_start - old_at))
        else:
            yield old_at, old_start, new_at, new_start
        old_at, new_at = old_start + size, new_start + size


def find_edits(before: str, after: str, field: int = 0) -> list[Edit]:
    """Edits of whole words, marks and spaces that turn one text into another exactly."""
    old, new = _PIECE.findall(before), _PIECE.findall(after)
    starts, edits = [0, *accumulate(map(len, old))], []
    for old_start, old_end, new_start, new_end in _differing_runs(old, new):
        start, was, now = starts[old_start], "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        # Each piece carries the space after it, and either may be all that differs.
        while was[-1:] == now[-1:] and was[-1:].isspace():
            was, now = was[:-1], now[:-1]
        kept = len(was.split()[0]) if was[:1].strip() and now[:1].strip() and was.split()[0] == now.split()[0] else 0
        edits.append(Edit(field, start + kept, start + len(was), was[kept:], now[kept:]))
    return edits
