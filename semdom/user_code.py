"""Objects that users name as file.py:name."""

import importlib.util
import re
import sys
from pathlib import Path
from typing import Any

from semdom.errors import SemdomError, first_line

_REFERENCE = re.compile(r"(.+\.py)(?::(\w*))?")


def is_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text) is not None


def referenced_file(reference: str) -> Path:
    return Path(_REFERENCE.sub(r"\1", reference)).expanduser().resolve()


def load_object(reference: str) -> Any:
    path, name = referenced_file(reference), _REFERENCE.sub(r"\2", reference)
    if not path.is_file():
        raise SemdomError(f"No such file: {path}")
    if not name:
        raise SemdomError(f"Name the object too, as in {path.name}:predict.")
    spec = importlib.util.spec_from_file_location(f"semdom_user_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.parent))  # as when the file is run, it can import its neighbours
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise SemdomError(f"{path.name} failed on import: {first_line(error)}") from error
    if not hasattr(module, name):
        raise SemdomError(f"{path.name} defines no {name!r}.")
    return getattr(module, name)
