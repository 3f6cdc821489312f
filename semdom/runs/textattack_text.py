"""How TextAttack writes an input in its CSV log: marks on the changed words, and names before a pair's parts."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from semdom.data.columns import PAIRS
from semdom.data.table import normal_name

# It stands for every line break, whether in a text or between the parts of a pair.
_BREAK = "<SPLIT>"
# The styles "file", "html" and "ansi". The style "plain" has no marks.
_WRAPPERS = [(r"\[\[", r"\]\]"), (r"<font color = \w+>", "</font>"), (r"\x1b\[[\d:]+m", r"\x1b\[0m")]
_MARK = "|".join(rf"{start}([^\s\[\]<>\x1b]+){end}" for start, end in _WRAPPERS)
_PIECE = re.compile(rf"{_MARK}|\w+|\W")
_WORD = re.compile(r"(\w+(?:['’-]\w+)*)")
_MARKED_NAME = "|".join(rf"{start}{start}([\w -]+){end}{end}" for start, end in _WRAPPERS)
_PART_START = rf"(?:^|{_BREAK}|>>>>)"  # older releases wrote arrows
_NAME = re.compile(rf"{_PART_START}(?:{_MARKED_NAME}): ")
_PLAIN_NAME = re.compile(rf"{_PART_START}(\w+): ")


def _inside(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def part_names(texts: Sequence[str]) -> list[str]:
    """The names of an input's parts, decided for a whole log. Empty if its inputs are single texts."""
    for text in texts:
        if _NAME.match(text) and len(names := list(map(_inside, _NAME.finditer(text)))) > 1:
            return names
    # Without marks, only the usual names of a pair tell it from a text with lines such as "Subject: ...".
    for pair in PAIRS:
        names = [name.capitalize() for name in pair]
        if all(_parts(text, names) for text in texts):
            return names
    return []


def _parts(text: str, names: Sequence[str]) -> list[str] | None:
    """Even a log with marks has none in the rows that it takes for Korean or Chinese."""
    found = (_NAME if _NAME.match(text) else _PLAIN_NAME).finditer(text)
    starts = [next((match for match in found if _inside(match) == name), None) for name in names]
    heads = list(filter(None, starts))
    if len(heads) < len(names) or heads[0].start():
        return None
    ends = [*(head.start() for head in heads[1:]), len(text)]
    return [text[head.end() : end] for head, end in zip(heads, ends, strict=True)]


def _unmarked(before: str, after: str) -> tuple[str, str]:
    """What looks like a mark, but stands the same in an unchanged stretch of both texts, is text: a [[wiki]] link."""
    old, new = list(_PIECE.finditer(before)), list(_PIECE.finditer(after))
    plain_old, plain_new = list(map(_inside, old)), list(map(_inside, new))
    for block in Indel.opcodes([piece[0] for piece in old], [piece[0] for piece in new]):
        stretch = [piece[0] for piece in old[block.src_start : block.src_end]]
        if block.tag == "equal" and (before == after or any(map(str.isalnum, stretch))):
            plain_old[block.src_start : block.src_end] = plain_new[block.dest_start : block.dest_end] = stretch
    return "".join(plain_old), "".join(plain_new)


def read_texts(original: str, perturbed: str, names: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """The parts of both inputs. None if one lacks a part."""
    old, new = (_parts(text, names) if names else [text] for text in (original, perturbed))
    if old is None or new is None:
        return None
    pairs = [_unmarked(a.replace(_BREAK, "\n"), b.replace(_BREAK, "\n")) for a, b in zip(old, new, strict=True)]
    return [before for before, _ in pairs], [after for _, after in pairs]


def _marked(before: str, after: str) -> tuple[str, str]:
    """As in TextAttack, whole words are marked one by one, and spaces and punctuation never."""
    old, new = _WORD.split(before), _WORD.split(after)
    for change in Indel.editops(old[1::2], new[1::2]):
        pieces, word = (old, change.src_pos) if change.tag == "delete" else (new, change.dest_pos)
        pieces[2 * word + 1] = f"[[{pieces[2 * word + 1]}]]"
    return "".join(old), "".join(new)


def write_texts(original: Sequence[str], edited: Sequence[str], columns: Sequence[str]) -> list[str]:
    """The cells `original_text` and `perturbed_text`."""
    names = [re.sub(r"\W", "_", normal_name(column)).capitalize() for column in columns]
    heads = [f"[[[[{name}]]]]: " for name in names] if len(original) > 1 else [""]
    sides = zip(*map(_marked, original, edited, strict=True), strict=True)
    return ["\n".join(map(str.__add__, heads, parts, strict=False)).replace("\n", _BREAK) for parts in sides]
