"""Which columns of a table hold the texts and the label."""

from collections.abc import Mapping, Sequence
from typing import Any

from semdom.data.labels import is_flag_column
from semdom.data.table import is_blank
from semdom.data.table import normal_name as normal_name
from semdom.errors import SemdomError

PAIRS = [
    ("premise", "hypothesis"),
    ("sentence1", "sentence2"),
    ("question1", "question2"),
    ("question", "sentence"),
    ("text1", "text2"),
    ("text_a", "text_b"),
    ("text", "text_pair"),
]
# The first name of each list wins over the others.
_TEXTS = [
    "text",
    "sentence",
    "review",
    "message",
    "content",
    "comment",
    "body",
    "tweet",
    "document",
    "utterance",
    "comment_text",
]
_LABELS = ["label", "labels", "gold_label", "class", "category", "sentiment", "target", "intent", "topic", "tags"]
KNOWN_NAMES = frozenset([*_TEXTS, *_LABELS, *(name for pair in PAIRS for name in pair)])
_IDS = ("id", "idx", "index")
NO_COLUMN = "none"

Columns = Mapping[str, Sequence[Any]]


def _named(source: str, columns: Columns, name: str) -> str:
    if normal_name(name) not in columns:
        raise SemdomError(f"{source} has no column {name!r}. Its columns are: {_listed(columns)}.")
    return normal_name(name)


def _listed(names: Any) -> str:
    return ", ".join(name[:40] for name in names)


def _preferred(names: list[str], columns: Columns) -> list[str]:
    return names[:1] if names[0] in columns else [name for name in names if name in columns]


def find_text_columns(source: str, columns: Columns, named: Sequence[str]) -> list[str]:
    if len(named) > 2:
        raise SemdomError("An input has one text column or two.")
    if named:
        return [_named(source, columns, name) for name in named]
    for pair in PAIRS:
        if all(name in columns for name in pair):
            return list(pair)
    found = _preferred(_TEXTS, columns) or [name for name in columns if name not in (*_LABELS, *_IDS)]
    # With no known name at all, the first line may be data rather than a header.
    if len(found) != 1 or KNOWN_NAMES.isdisjoint(columns):
        raise SemdomError(
            f"Cannot tell which column of {source} holds the text; its header reads: {_listed(columns)}. "
            "Name it with --text-columns, or add a header line if there is none."
        )
    return found


def find_label_columns(source: str, columns: Columns, texts: Sequence[str], named: str | None) -> list[str]:
    """None, one, or a 0/1 column for each class."""
    if named == NO_COLUMN:
        return []
    if named:
        names = [named] if normal_name(named) in columns else named.split(",")
        return [_named(source, columns, name) for name in names]
    found = _preferred(_LABELS, columns)
    found = [name for name in found if name != "tags"] or found
    others = [name for name in columns if name not in (*texts, *_IDS)]
    if len(found) == 1 or not others:
        return found
    # A class that nobody ticked leaves its column empty.
    flags = [name for name in others if is_flag_column(columns[name])]
    filled = [name for name in others if not all(map(is_blank, columns[name]))]
    if len(flags) == len(filled) > 1:
        return flags
    several = f" For several labels a row, pass --label-column {','.join(flags)!r}." if len(flags) > 1 else ""
    raise SemdomError(
        f"Cannot tell which column of {source} holds the label: {_listed(found or others)}. "
        f"Name it with --label-column, or pass --label-column {NO_COLUMN}.{several}"
    )
