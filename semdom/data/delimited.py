"""CSV and TSV files."""

import csv
import io
from collections import Counter
from collections.abc import Collection
from typing import Any

from semdom.data.grid import TOP_ROWS, from_grid, known_names
from semdom.data.table import Table
from semdom.errors import SemdomError

DELIMITERS = ",\t;|"

Grid = list[list[str]]


def _parse(text: str, delimiter: str, **options: Any) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, **options))


def _delimiter(text: str, known: Collection[str], is_tsv: bool) -> str:
    """The one that parts a header into known names or, failing that, the first lines into as many cells each."""
    top = [line for line in text[:100_000].splitlines() if line.strip(DELIMITERS + ' "')][:TOP_ROWS]

    def fit(delimiter: str) -> tuple[int, int, int]:
        rows = [_parse(line, delimiter, skipinitialspace=True)[0] for line in top]
        names, width = max(((known_names(row, known), len(row)) for row in rows), default=(0, 0))
        alike = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        # Of two that are in every line, the comma is likelier to be part of the texts.
        return (names, width, 0) if names else (0, alike, alike and delimiter != ",")

    if is_tsv and any("\t" in line for line in top):
        return "\t"
    return max("\t,;|" if is_tsv else DELIMITERS, key=fit)


def _quotes_swallowed_rows(grid: Grid, delimiter: str) -> bool:
    """Whether each cell that spans lines is really rows, from a text that opens a quote to one that ends in one."""
    spanning = [(cell, len(row)) for row in grid for cell in row if "\n" in cell]
    if delimiter == "\t":
        breaks = [len([line for line in f"x{cell}x".split("\n") if line.strip("\r")]) - 1 for cell, _ in spanning]
        whole = [cell.count("\t") == (width - 1) * count for (cell, width), count in zip(spanning, breaks, strict=True)]
    else:  # prose has commas, so ask for more: a label at the end of the line
        labels = {row[-1] for row in grid if len(row) > 1 and row[-1]} if spanning else set()
        ends = [cell.partition("\n")[0].rstrip("\r").rpartition(delimiter) for cell, _ in spanning]
        whole = [bool(found) and end in labels for _, found, end in ends]
    return bool(whole) and all(whole)


def _grid(name: str, text: str, delimiter: str) -> Grid:
    """In some TSV files, such as GLUE's, a quote is only text. In a CSV file it never is."""
    try:
        grid = _parse(text, delimiter, strict=True, skipinitialspace=True)
    except csv.Error as error:
        if delimiter != "\t":
            raise SemdomError(f"{name} has a quote that is not closed or not doubled ({error}).") from error
        return _parse(text, delimiter, quoting=csv.QUOTE_NONE)
    if text.startswith(f'"{grid[0][0] if grid and grid[0] else ""}"') or not _quotes_swallowed_rows(grid, delimiter):
        return grid
    if delimiter == "\t" and "\t" in text:
        return _parse(text, delimiter, quoting=csv.QUOTE_NONE)
    start = next(cell for row in grid for cell in row if "\n" in cell)[:40]
    raise SemdomError(
        f"In {name} the quote before {start!r} closes on a later line, so this may be one row or several. "
        "Double the quotes that are part of a text; if it is one row, put quotes around the header's names."
    )


def read_delimited(name: str, text: str, known: Collection[str], delimiter: str | None = None) -> Table:
    delimiter = delimiter or _delimiter(text, known, name.lower().removesuffix(".gz").endswith(".tsv"))
    return from_grid(name, _grid(name, text, delimiter), known)
