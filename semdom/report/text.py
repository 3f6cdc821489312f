"""Formats that the terminal, the page and the tables share."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from semdom.runs.records import Rate

# What steers a terminal or reorders a line, and what UTF-8 or XML cannot hold.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LINE_BREAK = re.compile(r"[\t\r\n]+")


def plain(text: object) -> str:
    """Users' text on one line, with control characters spelt out."""
    return _NOT_TEXT.sub(lambda match: ascii(match[0])[1:-1], _LINE_BREAK.sub(" ", str(text)))


def percent(value: float | None, interval: Sequence[float] | None = None) -> str:
    if value is None:
        return "–"
    return f"{value:.1%}" + (f" ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})" if interval else "")


def share(value: float | None) -> str:
    """A whole percentage for a sentence, except where that would turn a few into none or all."""
    if value is None:
        return "-"
    return next((text for text in (f"{value:.0%}", f"{value:.1%}") if float(text[:-1]) % 100), _extreme(value))


def _extreme(value: float) -> str:
    return f"{value:.0%}" if value in (0, 1) else "under 0.1%" if value < 0.5 else "over 99.9%"


def between(interval: Sequence[float] | None) -> str:
    return f"{100 * interval[0]:.0f} to {100 * interval[1]:.0f}%" if interval else ""


def count(number: int, noun: str = "row") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rate_text(rate: Rate) -> str:
    """As in: 24% of 291 rows (19 to 29%)"""
    return f"{share(rate['rate'])} of {count(rate['rows'])} ({between(rate['interval'])})" if rate["rows"] else "-"


def number(value: float | None, places: int = 1) -> str:
    return "–" if value is None else f"{value:.{places}f}"


def queries(metrics: Mapping[str, Any]) -> str:
    return f"{number(metrics['mean_queries'])} / {number(metrics['mean_queries_on_success'])}"
