"""CSV files in which users' text stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from semdom.ownership import writing

# Leading apostrophes count too, so that adding one can always be undone.
_FORMULA = re.compile(r"['\s]*[=+\-@]")


def _as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def restore_text(cell: str) -> str:
    return cell[1:] if _as_text(cell[1:]) == cell else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], purpose: str) -> None:
    """`purpose` is that of `ownership.writing`."""
    # The byte-order mark makes Excel read UTF-8.
    with (
        writing(path, purpose) as partial,
        partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_as_text, header))
        writer.writerows(map(_as_text, row) for row in rows)
