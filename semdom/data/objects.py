"""Tables that are already in Python: data frames, data sets, lists and dicts."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from semdom.data.grid import known_names
from semdom.data.table import Table, from_columns, from_records, normal_name
from semdom.errors import SemdomError

DEFAULT_SPLIT = "test"


def _plain(cells: Any) -> Any:
    """Arrays and pandas series as lists."""
    return cells.tolist() if hasattr(cells, "tolist") else cells


def from_mapping(name: str, source: Mapping[Any, Any], known: Collection[str]) -> Table:
    """One row, or a table in any of the shapes that pandas gives a dict."""
    source = {key: _plain(cells) for key, cells in source.items()}
    values = list(source.values())
    if {"columns", "data"} <= source.keys() <= {"columns", "data", "index"}:
        return from_records(name, (dict(zip(source["columns"], row, strict=True)) for row in source["data"]))
    if values and all(isinstance(cells, Mapping) for cells in values):
        if known_names(list(values[0]), known) > known_names(list(source), known):
            return from_records(name, values)
        # Cells belong to rows by their keys, in whatever order each column has them.
        rows: dict[Any, dict[Any, Any]] = {}
        for column, cells in source.items():
            for key, cell in cells.items():
                rows.setdefault(key, {})[column] = cell
        return from_records(name, rows.values())
    if all(isinstance(cells, list | tuple) for cells in values):
        return from_columns(name, ((column, list(cells)) for column, cells in source.items()))
    return from_records(name, [source])


def from_dataset(name: str, dataset: Any, split: str | None = None) -> Table:
    """A data set of the `datasets` library, or several of them by split."""
    if isinstance(dataset, Mapping):
        split = split or (next(iter(dataset)) if len(dataset) == 1 else DEFAULT_SPLIT)
        if split not in dataset:
            raise SemdomError(
                f"{name} has no split {split!r}. Choose one with --split: {', '.join(map(str, dataset))}."
            )
        dataset = dataset[split]
    dataset = dataset.with_format(None)
    table = from_columns(name, dataset[:].items()) if hasattr(dataset, "__len__") else from_records(name, dataset)
    for column, feature in (dataset.features or {}).items():
        if names := getattr(getattr(feature, "feature", feature), "names", None):
            table.class_names[normal_name(column)] = names
    return table


def from_object(source: Any, split: str | None, known: Collection[str]) -> Table:
    name = "the data"
    if hasattr(source, "column_names") and hasattr(source, "with_format"):
        return from_dataset("the data set", source, split)
    if hasattr(source, "to_dicts"):  # Polars
        return from_records(name, source.to_dicts())
    if hasattr(source, "notna"):  # pandas
        cells = source.astype(object).where(source.notna(), None)
        columns = cells.items() if cells.ndim == 2 else [("text", cells)]
        return from_columns(name, ((column, values.tolist()) for column, values in columns))
    if isinstance(source, Mapping):
        return from_mapping(name, source, known)
    if not isinstance(source, Iterable):
        raise SemdomError(f"The data must be a file, a table, a text or a list of texts, not {type(source).__name__}.")
    return from_records(name, _plain(source))
