"""One name for a class, however it was typed or stored."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

# Marks a row without a label, unless it is one of the classes.
UNLABELLED = "-1"
_WRAPPERS = "\"'*`"
_ABBREVIATION = re.compile(r"(?<![\w.])(?:[^\W\d]\.)+[^\W\d]$")
_NUMBERED = re.compile(r"label_(\d+)|(-?\d+)\.0*(?:e\+?0+)?")


def label_name(value: Any) -> str:
    """' Positive.' and '**positive**' are positive; 1.0 and LABEL_1 are 1; U.S and U.S. are u.s."""
    return _name(str(value))


@lru_cache(maxsize=4096)
def _name(text: str) -> str:
    written = unicodedata.normalize("NFC", " ".join(text.split()).casefold())
    name = written.rstrip(".! ")
    while len(name) > 2 and name[0] == name[-1] and name[0] in _WRAPPERS:
        name = name[1:-1].rstrip(".! ").lstrip()
    if not any(map(str.isalnum, name)):  # such as one to five stars
        return written
    if number := _NUMBERED.fullmatch(name):
        return number[1] or number[2]
    return f"{name}." if _ABBREVIATION.search(name[-40:]) else name


def label_key(value: Any) -> str:
    """Equal for names that differ only in how words are joined: card_lost, Card-Lost, CardLost; u.s. and US.

    It is for matching two lists of classes, where it is unique in each. It is not for showing.
    """
    name = unicodedata.normalize("NFKC", label_name(value))
    return re.sub(r"(?<=[^\W\d_])[ _./-]+|[ _-]+(?=[^\W\d_])|^\+(?=\d)", "", name)
