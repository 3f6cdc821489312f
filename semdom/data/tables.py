"""The one reader of users' tables, for attacks and training alike."""

import csv
import gzip
import io
import json
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from semdom.data.columns import KNOWN_NAMES, normal_name
from semdom.errors import SemdomError, first_line

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20


@dataclass
class Table:
    name: str
    columns: dict[str, list[Any]]
    # Names of the integer classes in a column, where the source declares them.
    class_names: dict[str, list[str]] = field(default_factory=dict)
    # Each column's name as the source writes it.
    headings: dict[str, str] = field(default_factory=dict)


def read_table(source: Any, split: str = "train", expected: Sequence[str] = ()) -> Table:
    """Read a file, a data set's folder or Hub id, a data frame or a list. `expected` names help find the header."""
    if not isinstance(source, str | Path):
        return _from_object(source)
    path = Path(source).expanduser()
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if path.is_file():
        if suffix not in _READERS:
            raise SemdomError(f"Cannot read {source}: its name must end in {', '.join(_READERS)}, or that and .gz.")
        try:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                return _READERS[suffix](str(source), file.read(), expected)
        except UnicodeDecodeError as error:
            raise SemdomError(f"{source} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
        except (ValueError, OSError, EOFError, zipfile.BadZipFile) as error:
            raise SemdomError(f"Cannot read {source}: {first_line(error)}") from error
    if not path.exists() and (suffix in _READERS or str(source).startswith((".", "/", "~"))):
        raise SemdomError(f"No such file: {source}")
    return _from_hub(str(source), split)


def _is_blank(cell: Any) -> bool:
    return cell is None or not str(cell).strip()


def _from_records(name: str, records: Iterable[Any]) -> Table:
    rows = [{"text": record} if isinstance(record, str) else record for record in records]
    if not all(isinstance(row, Mapping) for row in rows):
        raise SemdomError(f"Each row of {name} must be a text or an object with named fields.")
    rows = [row for row in rows if row]
    spellings = {key: normal_name(key) for row in rows for key in row}
    columns: dict[str, list[Any]] = {column: [None] * len(rows) for column in spellings.values()}
    for number, row in enumerate(rows):
        for key, value in row.items():
            columns[spellings[key]][number] = value
    return Table(name, columns, headings={column: str(key).strip() for key, column in spellings.items()})


def _from_object(source: Any) -> Table:
    if hasattr(source, "features"):
        return _from_dataset("the data set", source)
    if hasattr(source, "to_dicts"):  # Polars
        source = source.to_dicts()
    elif hasattr(source, "notna"):  # pandas
        cells = source.astype(object).where(source.notna(), None)
        source = cells.to_dict("records") if cells.ndim == 2 else cells.fillna("").tolist()
    elif isinstance(source, Mapping):
        source = [dict(zip(source, cells, strict=True)) for cells in zip(*source.values(), strict=True)]
    return _from_records("the data", source)


def _from_dataset(name: str, dataset: Any) -> Table:
    columns = {normal_name(key): cells for key, cells in dataset.to_dict().items()}
    kinds = {normal_name(key): getattr(kind, "feature", kind) for key, kind in dataset.features.items()}
    classes = {column: kind.names for column, kind in kinds.items() if hasattr(kind, "names")}
    return Table(name, columns, classes, {normal_name(key): key for key in dataset.features})


def _from_hub(source: str, split: str) -> Table:
    import datasets

    repository, _, subset = source.partition(":")
    try:
        return _from_dataset(source, datasets.load_dataset(repository, subset or None, split=split))
    except Exception as error:
        raise SemdomError(
            f"{source} is not a file, and its split {split!r} cannot be loaded as a data set. "
            f"Without a network, pass a file or --data-dir. ({first_line(error)})"
        ) from error


def _header_row(rows: Sequence[Sequence[Any]], expected: Sequence[str]) -> tuple[int, int]:
    """The header's index, and how many known names it has. Rows above it are a title."""
    known = KNOWN_NAMES | {normal_name(name) for name in expected}
    top = [[cell for cell in row if not _is_blank(cell)] for row in rows[:_TITLE_LINES]]
    scores = [len(known & {normal_name(cell) for cell in row}) for row in top]
    if any(scores):
        return scores.index(max(scores)), max(scores)
    widths = [len(row) for row in top]
    return widths.index(max(widths)), 0


def _from_grid(name: str, grid: Iterable[Sequence[Any]], expected: Sequence[str]) -> Table:
    rows = [row for row in grid if not all(map(_is_blank, row))]
    if not rows:
        return Table(name, {})
    start, _ = _header_row(rows, expected)
    header = [None if _is_blank(cell) else normal_name(cell) for cell in rows[start]]
    repeated = [column for column, count in Counter(header).items() if column and count > 1]
    if repeated:
        raise SemdomError(f"{name} has two columns named {repeated[0]!r}. Rename one.")
    body = [row for row in rows[start + 1 :] if row != rows[start]]
    for number, row in enumerate(body):
        if not all(map(_is_blank, row[len(header) :])):
            raise SemdomError(
                f"Data row {number + 1} of {name} has {len(row)} cells but the header has {len(header)}. "
                "Put quotes around texts that hold the separator."
            )
    cells = {column: [row[i] if i < len(row) else None for row in body] for i, column in enumerate(header) if column}
    return Table(name, cells, headings={normal_name(cell): str(cell).strip() for cell in rows[start]})


def _read_delimited(name: str, content: bytes, expected: Sequence[str]) -> Table:
    text = content.decode("utf-8-sig")
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    top = [line for line in text[:100_000].splitlines() if line.strip(_DELIMITERS + ' "')][:_TITLE_LINES]
    if not top:
        return Table(name, {})

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in top]
        start, known = _header_row(rows, expected)
        return known, len(rows[start])

    is_tsv = name.lower().removesuffix(".gz").endswith(".tsv")
    delimiter = max("\t" + _DELIMITERS if is_tsv else _DELIMITERS, key=fit)

    def parse(**options: Any) -> list[list[str]]:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, **options))

    try:
        grid = parse(strict=True, skipinitialspace=True)
    except csv.Error as error:
        if delimiter != "\t":
            raise SemdomError(f"{name} has a quote that is not closed or not doubled ({error}).") from error
        grid = parse(quoting=csv.QUOTE_NONE)  # as in GLUE's files, where a quote is only text
    return _from_grid(name, grid, expected)


def _read_excel(name: str, content: bytes, expected: Sequence[str]) -> Table:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    sheets = {sheet.title: _from_grid(name, sheet.iter_rows(values_only=True), expected) for sheet in book}
    known = KNOWN_NAMES | {normal_name(column) for column in expected}
    filled = [title for title, table in sheets.items() if table.columns]
    likely = [title for title in filled if known & sheets[title].columns.keys()] or filled
    if len(likely) > 1:
        raise SemdomError(f"{name} has data on several sheets ({', '.join(likely)}). Save one on its own.")
    return sheets[likely[0]] if likely else Table(name, {})


def _read_json_lines(name: str, content: bytes, expected: Sequence[str]) -> Table:
    records = []
    for number, line in enumerate(io.StringIO(content.decode("utf-8-sig"), newline=None), start=1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except ValueError as error:
            raise SemdomError(f"Line {number} of {name} is not JSON ({error}).") from error
    return _from_records(name, records)


def _read_json(name: str, content: bytes, expected: Sequence[str]) -> Table:
    try:
        value = json.loads(content.decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return _read_json_lines(name, content, expected)  # what `datasets` writes as .json
    if not isinstance(value, dict):
        return _from_records(name, value if isinstance(value, list) else [value])
    lists = [cells for cells in value.values() if isinstance(cells, list)]
    if len(lists) == 1 and all(isinstance(row, dict) for row in lists[0]):
        return _from_records(name, lists[0])
    if all(isinstance(cells, list | dict) for cells in value.values()):  # by column, as pandas writes it
        columns = {key: list(cells.values()) if isinstance(cells, dict) else cells for key, cells in value.items()}
        return Table(name, _from_object(columns).columns)
    return _from_records(name, [value])


def _read_parquet(name: str, content: bytes, expected: Sequence[str]) -> Table:
    import datasets
    import pyarrow.parquet

    return _from_dataset(name, datasets.Dataset(pyarrow.parquet.read_table(io.BytesIO(content))))


def _read_lines(name: str, content: bytes, expected: Sequence[str]) -> Table:
    lines = io.StringIO(content.decode("utf-8-sig"), newline=None)
    return Table(name, {"text": [line.rstrip("\n") for line in lines if line.strip()]})


_READERS = {
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".xlsx": _read_excel,
    ".json": _read_json,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".parquet": _read_parquet,
    ".txt": _read_lines,
}
