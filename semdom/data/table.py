"""A table by column, and the limits on its size."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from semdom.errors import SemdomError

MAX_CELLS = 50_000_000
_MEGABYTE = 2**20
_COLOUR = re.compile(r"\x1b\[[\d;:]*[A-Za-z]")


@dataclass
class Table:
    name: str
    # By `normal_name`.
    columns: dict[str, list[Any]]
    # Names of the integer classes in a column, where the source declares them.
    class_names: dict[str, list[str]] = field(default_factory=dict)
    # Each column's name as the source writes it.
    headings: dict[str, str] = field(default_factory=dict)
    # Why a column cannot be used. It matters only to those who need that column.
    faults: dict[str, str] = field(default_factory=dict)

    def cells(self, column: str) -> list[Any]:
        if column in self.faults:
            raise SemdomError(self.faults[column])
        return self.columns[column]


def heading(name: Any) -> str:
    """A column's name without what a terminal would act on, or a reader could not see."""
    return "".join(filter(str.isprintable, " ".join(_COLOUR.sub("", str(name)).split()))).strip()


def normal_name(name: Any) -> str:
    return re.sub(r"[\s_-]+", "_", heading(name).casefold())


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def from_columns(name: str, columns: Iterable[tuple[Any, list[Any]]]) -> Table:
    table = Table(name, {})
    for written, cells in columns:
        if (column := normal_name(written)) in table.columns:
            raise SemdomError(f"{name} has two columns named {column!r}. Rename one.")
        table.columns[column], table.headings[column] = cells, heading(written)
    if len(set(map(len, table.columns.values()))) > 1:
        lengths = ", ".join(f"{column} has {len(cells)}" for column, cells in table.columns.items())
        raise SemdomError(f"The columns of {name} differ in length: {lengths}.")
    return table


def from_records(name: str, records: Iterable[Any]) -> Table:
    rows = [{"text": record} if isinstance(record, str) else record for record in records if record is not None]
    if not all(isinstance(row, Mapping) for row in rows):
        raise SemdomError(f"Each row of {name} must be a text or an object with named fields.")
    rows = [row for row in rows if row]
    names = {key: normal_name(key) for key in dict.fromkeys(key for row in rows for key in row)}
    require_few_cells(name, len(rows) * len(names))
    columns: dict[str, list[Any]] = {column: [None] * len(rows) for column in names.values()}
    for number, row in enumerate(rows):
        for key, value in row.items():
            if columns[names[key]][number] is not None and value is not None:
                raise SemdomError(f"Data row {number + 1} of {name} has two fields named {names[key]!r}. Rename one.")
            if value is not None:
                columns[names[key]][number] = value
    return Table(name, columns, headings={column: heading(key) for key, column in names.items()})


def require_few_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise SemdomError(f"{name} has more than {MAX_CELLS:,} cells, which is the limit. Use fewer rows or columns.")


def unpacked_limit(packed: int) -> int:
    """Text packs to about a fifth. A file that unpacks to far more would only fill the memory."""
    return min(max(100 * packed, 64 * _MEGABYTE), 1024 * _MEGABYTE)


def require_modest_unpacking(name: str, packed: int, unpacked: int, remedy: str) -> None:
    if unpacked > (limit := unpacked_limit(packed)):
        raise SemdomError(
            f"{name} unpacks to more than {limit // _MEGABYTE:,} MB, the limit for a file of its size. {remedy}"
        )
