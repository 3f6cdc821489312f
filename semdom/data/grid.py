"""From the rows of a CSV file or a sheet to a table: which row is the header, if any is."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from semdom.data.table import Table, from_columns, is_blank, normal_name, require_few_cells
from semdom.errors import SemdomError

# How far down the header is looked for, and how many rows then show what a column holds.
TOP_ROWS = 20
_SAMPLE_ROWS = 2000
_TITLE_ROWS = 3

Row = Sequence[Any]


def _filled(row: Row) -> dict[int, str]:
    return {place: str(cell).strip().casefold() for place, cell in enumerate(row) if not is_blank(cell)}


def known_names(row: Row, known: Collection[str]) -> int:
    return len({normal_name(cell) for cell in row if isinstance(cell, str) and len(cell) < 200}.intersection(known))


def _recurring(row: Row, others: Sequence[Row]) -> set[int]:
    """The places where other rows hold the same value, as they do a label. A repeated header does not count."""
    own = _filled(row)
    return {place for other in map(_filled, others) if other != own for place, _ in own.items() & other.items()}


def _has_repeating_column(rows: Sequence[Row]) -> bool:
    """If so, a row that shares no value with these is unlikely to be one of them."""
    cells = [cell for row in rows for cell in _filled(row).items()]
    total, distinct = Counter(place for place, _ in cells), Counter(place for place, _ in set(cells))
    return any(3 * distinct[place] <= 2 * total[place] for place in total)


def _header_index(name: str, rows: Sequence[Row], spaced: Sequence[bool], known: Collection[str]) -> int | None:
    """The row with the most known names, if only a title is above it. `spaced` rows follow an empty one."""

    def score(row: Row) -> int:
        values = _recurring(row, rows) if known_names(row, known) == 1 else ()  # such as a class named topic
        return known_names([cell for place, cell in enumerate(row) if place not in values], known)

    scores = list(map(score, rows[:TOP_ROWS]))
    if not any(scores):
        return None
    index = scores.index(max(scores))
    header, body = _filled(rows[index]), rows[index + 1 :]
    for above, row in enumerate(rows[:index]):
        cells = _filled(row)
        # In a table of one column, only their number tells texts from a title.
        as_wide = cells.keys() >= header.keys() and (len(header) > 1 or above >= _TITLE_ROWS)
        first = cells[min(cells)]
        is_set_apart = any(spaced[above + 1 : index + 1]) or first.endswith(":") or first.startswith("#")
        if as_wide and (_recurring(row, body) or not (is_set_apart or _has_repeating_column(body))):
            if scores[index] == 1 < len(header):
                return None
            raise SemdomError(
                f"{name} has what looks like data above its header: {str(row[min(cells)])[:40]!r}. "
                "Move the header to the top, or put an empty row below the title."
            )
    return index


def _plain_header(rows: Sequence[Row]) -> list[str] | None:
    """Names for a table that has no header, if it plainly holds texts beside a few labels."""
    cells = list(map(_filled, rows))
    if cells[0].keys() != {0, 1} or list(cells[0].values()) == ["0", "1"] or any(max(row) > 1 for row in cells):
        return None
    for label in _recurring(rows[0], rows):
        texts, labels = ([row[place] for row in cells if place in row] for place in (1 - label, label))
        if len(set(labels)) < len(set(texts)) and sum(len(text.split()) for text in texts) > 1.5 * len(texts):
            return ["text", "label"] if label else ["label", "text"]
    return None


def from_grid(name: str, grid: Iterable[Row], known: Collection[str]) -> Table:
    rows: list[Row] = []
    spaced = [False]
    for row in grid:
        if all(map(is_blank, row)):
            spaced[-1] = True
        else:
            rows.append(row)
            spaced.append(False)
    if not rows:
        return Table(name, {})
    index = _header_index(name, rows[:_SAMPLE_ROWS], spaced, known)
    if index is None and (plain := _plain_header(rows[:_SAMPLE_ROWS])):
        return _under(name, plain, rows)
    if index is None:
        widths = [len(_filled(row)) for row in rows[:TOP_ROWS]]
        index = next(at for at, width in enumerate(widths) if width >= min(2, max(widths)))
        if len(set(map(normal_name, _filled(rows[index]).values()))) < widths[index] or any(
            len(_filled(row)) > len(rows[index]) for row in rows
        ):
            raise SemdomError(
                f"Cannot tell the columns of {name}: add a header line, such as text,label, "
                "and put quotes around texts that hold the separator."
            )
    return _under(name, rows[index], [row for row in rows[index + 1 :] if row != rows[index]])


def _under(name: str, header: Row, body: Sequence[Row]) -> Table:
    require_few_cells(name, len(header) * len(body))
    for number, row in enumerate(body):
        if not all(map(is_blank, row[len(header) :])):
            raise SemdomError(
                f"Data row {number + 1} of {name} has {len(row)} cells but the header has {len(header)}. "
                "Put quotes around texts that hold the separator."
            )
    named = [(at, cell) for at, cell in enumerate(header) if not is_blank(cell)]
    return from_columns(name, ((cell, [row[at] if at < len(row) else None for row in body]) for at, cell in named))
