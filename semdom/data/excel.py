"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from semdom.data.grid import TOP_ROWS, from_grid, known_names
from semdom.data.table import Table, is_blank, require_few_cells, require_modest_unpacking
from semdom.errors import SemdomError, first_line

_LAST_ROW = 2**20
# Stands for a formula whose result the file does not hold.
_UNCOMPUTED = object()

Grid = list[list[Any]]


def _sheets(name: str, content: bytes, results: bool) -> dict[str, list[tuple[Any, ...]]]:
    """The cells of the sheets that are not hidden, with formulas or with their results."""
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results)
    sheets: dict[str, list[tuple[Any, ...]]] = {}
    cells = 0
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs write a size that leaves rows out
            rows = sheets[sheet.title] = []
            for row in sheet.iter_rows():
                rows.append(row)
                require_few_cells(name, cells := cells + len(row))
                if len(rows) > _LAST_ROW:
                    raise SemdomError(f"{name} has more than {_LAST_ROW:,} rows, which is Excel's limit.")
    return sheets


def _value(written: Any, computed: Any) -> Any:
    # A formula whose result is the empty text has a type; one that was never computed has none.
    if written.data_type == "f" and computed.value is None and computed.data_type == "n":
        return _UNCOMPUTED
    return re.sub(r"\r\n?", "\n", unescape(computed.value)) if isinstance(computed.value, str) else computed.value


def _grids(name: str, content: bytes) -> dict[str, Grid]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        require_modest_unpacking(
            name, len(content), sum(part.file_size for part in archive.filelist), "Save it as CSV."
        )
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not needed
        written = _sheets(name, content, results=False)
        has_formulas = any(cell.data_type == "f" for rows in written.values() for row in rows for cell in row)
        computed = _sheets(name, content, results=True) if has_formulas else written
    return {
        title: [list(map(_value, *pair, strict=False)) for pair in zip(rows, computed[title], strict=True)]
        for title, rows in written.items()
    }


def read_excel(name: str, content: bytes, known: Collection[str]) -> Table:
    try:
        grids = _grids(name, content)
    except SemdomError:
        raise
    except Exception as error:  # openpyxl lets through whatever the damage happens to cause
        raise SemdomError(
            f"{name} is damaged, has a password or is not an .xlsx file. Save it again. ({first_line(error)[:200]!r})"
        ) from error
    tops = {title: [row for row in grid if not all(map(is_blank, row))][:TOP_ROWS] for title, grid in grids.items()}
    scores = {title: min(2, max(known_names(row, known) for row in top)) for title, top in tops.items() if top}
    likely = [title for title, score in scores.items() if score == max(scores.values())]
    if len(likely) > 1:
        raise SemdomError(f"{name} has data on several sheets ({', '.join(map(repr, likely))}). Save one on its own.")
    table = from_grid(name, grids[likely[0]] if likely else [], known)
    for column, cells in table.columns.items():
        if _UNCOMPUTED in cells:
            table.faults[column] = (
                f"Data row {cells.index(_UNCOMPUTED) + 1} of {name} has a formula in column {column!r}, but not its "
                "result. Open the file in a spreadsheet and save it, or store the cell as text."
            )
    return table
