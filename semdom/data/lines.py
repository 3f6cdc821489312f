"""Text files with one text a line. A label written into the line must never reach the victim as text."""

import io
import re
from collections.abc import Collection, Sequence

from semdom.data.delimited import DELIMITERS, read_delimited
from semdom.data.grid import known_names
from semdom.data.table import Table
from semdom.errors import SemdomError

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+?),?(?: ,)?(?!\S)\s*")
_TREC = re.compile(r"(?P<fine_label>(?P<label>[A-Z]+):[a-z]+) (?P<text>.+)")
_LABEL = r"(?P<label>[\w.+-]{1,40})"
# These are labels only if a few values come again and again. Prose has a space after a comma.
_LABELLED = [
    re.compile(r"(?P<label>-?\d{1,3}) (?P<text>.+)"),
    re.compile(rf"{_LABEL}(?:[;,](?! )| ?\| ?)(?P<text>.+)"),
    re.compile(rf"(?P<text>.+?)(?:[;,]| ?\| ?){_LABEL}"),
]
# These may as well be speakers, or tags that the victim is meant to see.
_PERHAPS_LABELLED = [
    re.compile(rf"[\[(]?{_LABEL}(?:[\]):]| -) (?P<text>.+)"),
    re.compile(rf"(?P<text>.+?)(?: [\[(]|[;,] | - ){_LABEL}(?<!\.)[\])]?"),
]


def _fasttext(lines: Sequence[str]) -> dict[str, list[object]]:
    labels = [_FASTTEXT.findall(line) for line in lines]
    several = max(map(len, labels)) > 1
    return {
        "text": [_FASTTEXT.sub("", line).strip() for line in lines],
        "label": [(found if several else found[0]) if found else None for found in labels],
    }


def _fields(pattern: re.Pattern[str], lines: Sequence[str]) -> dict[str, list[str]] | None:
    matches = []
    for line in lines:
        if not (match := pattern.fullmatch(line.strip())):
            return None
        matches.append(match)
    columns = {column: [match[column] for match in matches] for column in pattern.groupindex}
    return columns if pattern is _TREC or 1 < len(set(columns["label"])) <= len(lines) * 2 / 3 else None


def read_lines(name: str, text: str, known: Collection[str]) -> Table:
    lines = [line.rstrip("\n") for line in io.StringIO(text, newline=None) if line.strip()]
    if not lines:
        return Table(name, {})
    if any(map(_FASTTEXT.search, lines)):
        return Table(name, _fasttext(lines))
    if sum("\t" in line.strip() for line in lines) > 0.9 * len(lines):
        return read_delimited(name, text, known, "\t")
    if known_names(header := re.split(f"[{DELIMITERS}]", lines[0].replace('"', "")), known) >= max(2, len(header) / 2):
        return read_delimited(name, text, known)
    for pattern in (_TREC, *_LABELLED):
        if columns := _fields(pattern, lines):
            return Table(name, columns)
    for pattern in _PERHAPS_LABELLED:
        if columns := _fields(pattern, lines):
            raise SemdomError(
                f"Each line of {name} has what may be a label, such as {columns['label'][0]!r}. "
                "Save it as CSV or JSON Lines, with the texts under 'text' and any labels under 'label'."
            )
    return Table(name, {"text": lines})
