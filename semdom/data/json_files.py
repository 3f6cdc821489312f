"""JSON and JSON Lines files."""

import io
import json
from collections.abc import Collection
from typing import Any

from semdom.data.objects import from_mapping
from semdom.data.table import Table, from_records
from semdom.errors import SemdomError


def read_json_lines(name: str, text: str, known: Collection[str]) -> Table:
    records = []
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except ValueError as error:
            raise SemdomError(f"Line {number} of {name} is not JSON ({error}).") from error
    return from_records(name, records)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def read_json(name: str, text: str, known: Collection[str]) -> Table:
    try:
        value = json.loads(text) if text.strip() else []
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return read_json_lines(name, text, known)  # what `datasets` writes as .json
    if not isinstance(value, dict):
        return from_records(name, value if isinstance(value, list) else [value])
    wrapped = [key for key, cells in value.items() if _is_records(cells)]
    if len(wrapped) > 1:
        raise SemdomError(f"{name} has several lists of rows ({', '.join(map(repr, wrapped))}). Save one on its own.")
    return from_records(name, value[wrapped[0]]) if wrapped else from_mapping(name, value, known)
