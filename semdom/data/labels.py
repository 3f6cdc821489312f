"""The labels in a table: one a row, or several as lists, as delimited cells or as a 0/1 column for each."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from semdom.data.names import UNLABELLED, label_name
from semdom.errors import SemdomError
from semdom.task import Label

# After a column's name in --label-column, these settle whether its cells are split.
ONE, SEVERAL = ":one", ":several"
_SEPARATORS = "|;,"
# What pandas, Excel and SQL write for a missing value. "none" and "NA" are common classes.
_MISSING = ("", "nan", "<na>", "#n/a", "#ref!", "#value!", "\\n")
_FLAGS = {"1": True, "true": True, "yes": True, "x": True, "0": False, "false": False, "no": False}
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = rf"(?:{_QUOTED}|-?[\d.]++)"
# A list as JSON, pandas and NumPy print it.
_PRINTED_LIST = re.compile(rf"[\[(]\s*+(?:{_ITEM}[\s,]*+)*+[\])]")


class Labels(NamedTuple):
    rows: list[Label | None]
    # Each class as the source first wrote it.
    spellings: dict[str, Any]


def _is_missing(cell: Any) -> bool:
    return cell is None or str(cell).strip().casefold() in _MISSING


def _is_list(cell: Any) -> bool:
    return isinstance(cell, list | tuple | set | frozenset) or getattr(cell, "ndim", 0) == 1


def _is_flag(cell: Any) -> bool:
    return label_name(cell) in (*_FLAGS, UNLABELLED)


def is_flag_column(cells: Sequence[Any]) -> bool:
    """Whether it is meant to hold 0 or 1. `read_flags` names any cell that does not."""
    filled = [cell for cell in cells if not _is_missing(cell)]
    odd = {label_name(cell) for cell in filled if not _is_flag(cell)}
    return 2 * sum(map(_is_flag, filled)) > len(filled) and not any(map(str.isdecimal, odd))


def read_flags(source: str, columns: Mapping[str, Sequence[Any]]) -> Labels:
    """One 0/1 column for each class, by heading."""
    for heading, cells in columns.items():
        for number, cell in enumerate(cells, start=1):
            if not _is_missing(cell) and not _is_flag(cell):
                raise SemdomError(
                    f"Data row {number} has {str(cell)[:40]!r} in column {heading!r} of {source}. "
                    "Where each class has a column, it must hold 0 or 1."
                )
    names = [label_name(heading) for heading in columns]
    rows = [[_FLAGS.get(label_name(cell)) for cell in cells] for cells in zip(*columns.values(), strict=True)]
    # Where people only tick what applies, a blank row has no class. Elsewhere nobody labelled it.
    blank: Label | None = None if any(False in flags for flags in rows) else ()
    labels = [
        blank if set(flags) == {None} else tuple(sorted(name for name, on in zip(names, flags, strict=True) if on))
        for flags in rows
    ]
    return Labels(labels, dict(zip(names, columns, strict=True)))


def _parts(cell: Any, separator: str) -> list[str]:
    return [] if _is_missing(cell) else [part for part in str(cell).split(separator) if part.strip()]


def _is_split(where: str, values: Collection[str], separator: str) -> bool:
    """Tags come back in other company; the halves of a class such as "billing, other" do not."""
    cells = {tuple(map(label_name, _parts(value, separator))) for value in values}
    joined = [parts for parts in cells if len(parts) > 1]
    alone = {parts[0] for parts in cells if len(parts) == 1}
    uses = Counter(part for parts in cells for part in parts)
    places = defaultdict(set)
    for parts in joined:
        for place, part in enumerate(parts):
            places[part].add(place)
    recurring = [parts for parts in joined if any(uses[part] > 1 for part in parts)]
    # People put a space after a comma. Without one, a part that stands alone elsewhere is evidence enough.
    prose = separator != "|" and any(f"{separator} " in value for value in values)
    stand_alone = any(alone.issuperset(parts) if prose else not alone.isdisjoint(parts) for parts in joined)
    if not stand_alone and all(len(found) == 1 for found in places.values()):
        return False
    if prose and 2 * len(recurring) <= len(joined):
        example = f"{separator} ".join(min(set(joined) - set(recurring)))
        raise SemdomError(
            f"Cannot tell whether {example!r} in {where} is one label or several. "
            f"End --label-column NAME with {ONE} or {SEVERAL}."
        )
    return True


def _printed_list(cell: Any) -> list[Any] | None:
    if _is_missing(cell):
        return None
    return [ast.literal_eval(item) if item[0] in "'\"" else item for item in re.findall(_ITEM, cell)]


def _as_lists(where: str, cells: Sequence[Any], form: str) -> Sequence[Sequence[Any] | None] | None:
    """Each row's classes, or None if the column has one label a row."""
    if any(map(_is_list, cells)):
        return [list(cell) if _is_list(cell) else None if _is_missing(cell) else [cell] for cell in cells]
    values = {str(cell).strip() for cell in cells if not _is_missing(cell)}
    if form == ONE or not values:
        return None
    if all(map(_PRINTED_LIST.fullmatch, values)):
        try:
            return list(map(_printed_list, cells))
        except SyntaxError as error:
            raise SemdomError(f"A list of labels in {where} has a bad escape or a line break.") from error
    for separator in _SEPARATORS:
        if any(separator in value for value in values) and (form == SEVERAL or _is_split(where, values, separator)):
            return [_parts(cell, separator) for cell in cells]
    return [_parts(cell, ",") for cell in cells] if form == SEVERAL else None


def _from_vectors(rows: Sequence[Sequence[Any] | None]) -> Sequence[Sequence[Any] | None]:
    """[0, 1, 1], as transformers trains on, is the classes 1 and 2."""
    vectors = {tuple(map(label_name, row)) for row in rows if row is not None}
    if len(set(map(len, vectors))) != 1 or {flag for vector in vectors for flag in vector} - {"0", "1"}:
        return rows
    if len(min(vectors)) < 2:
        return rows
    return [row and [place for place, flag in enumerate(row) if label_name(flag) == "1"] for row in rows]


def read_labels(where: str, cells: Sequence[Any], classes: Sequence[str] | None, form: str = "") -> Labels:
    """One column. `classes` names its numbers, where the source declares them."""
    spellings: dict[str, Any] = {}

    def named(cell: Any) -> str | None:
        if isinstance(cell, Mapping) or _is_list(cell):
            raise SemdomError(f"{where} holds objects or lists of lists, not labels. Name another with --label-column.")
        if _is_missing(cell):
            return None
        name = label_name(cell)
        if not classes:
            spellings.setdefault(name, cell if isinstance(cell, int | float) else str(cell).strip())
            return name
        if name == UNLABELLED:
            return None
        return label_name(classes[int(name)]) if name.isdecimal() and int(name) < len(classes) else name

    if all(_is_missing(cell) or re.fullmatch(r"-?\d+,0+", str(cell).strip()) for cell in cells):
        cells = [cell if _is_missing(cell) else cell.replace(",", ".") for cell in cells]  # a decimal comma
    if (lists := _as_lists(where, cells, form)) is not None:
        rows = _from_vectors(lists)
        several = [None if row is None else tuple(sorted(set(filter(None, map(named, row))))) for row in rows]
        return Labels(list(several), spellings | {label_name(name): name for name in classes or ()})
    labels: list[Label | None] = list(map(named, cells))
    # A dash is SNLI's mark for no label, unless the classes are signs.
    if "-" in spellings and "+" not in spellings:
        del spellings["-"]
        labels = [None if label == "-" else label for label in labels]
    return Labels(labels, spellings)
