"""A hash of a Python victim: its own code, and the weights that the code reaches.

It must be the same in every process and after any use. So it leaves out lists, strings, counters and whatever the code
assigns to, where calls, tokens and caches are kept. Asking stored rows again finds the changes that it misses.
"""

import dis
import functools
import hashlib
import sys
import sysconfig
import types
from collections import deque
from contextlib import suppress
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_LIBRARY_FOLDERS = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_SCALARS = (str, bytes, int, float, complex, type(None))
_LAZY_IMPORT: Any = getattr(types, "LazyImportType", ())  # from Python 3.15 on
_ASSIGNMENTS = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
# What scikit-learn notes of a process: the address of an object, and how long a search took.
_VOLATILE = ("_stop_words_id", "cv_results_", "refit_time_")
# Where a library's pipeline, wrapper or cache keeps the model.
_HELD_BY_WRAPPERS = ("model", "model_body", "model_head", "__wrapped__")


def digest(*parts: Any) -> str:
    walk = _Walk()
    for part in parts:
        walk.fixed(part)
    walk.finish()
    return walk.hash.hexdigest()[:16]


def _is_library_file(path: str | None) -> bool:
    return path is None or path.startswith((*_LIBRARY_FOLDERS, "<frozen")) or "site-packages" in path


def _is_users(kind: type) -> bool:
    """Classes of a notebook or a prompt have a module without a file."""
    module = sys.modules.get(kind.__module__)
    return module is None or kind.__module__ == "__main__" or not _is_library_file(getattr(module, "__file__", None))


def is_instance(value: Any, module: str, kind: str) -> bool:
    """Without importing the library: nothing is of its class unless someone has."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


class _Walk:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self._seen: dict[int, Any] = {}
        self._assigned: set[str] = set()
        self._variables: deque[tuple[str, Any]] = deque()

    def _add(self, value: Any) -> None:
        self.hash.update(repr(value).encode(errors="backslashreplace") + b"\0")

    def _is_new(self, value: Any) -> bool:
        is_new = id(value) not in self._seen
        self._seen[id(value)] = value  # kept alive, so that its id is not used again
        return is_new

    def finish(self) -> None:
        """Variables wait until the code that holds them has been read, which tells those that it assigns to."""
        while self._variables:
            name, value = self._variables.popleft()
            if name in self._assigned:
                continue
            if isinstance(value, _LAZY_IMPORT):  # or the hash would change once the code has used it
                with suppress(ImportError):
                    value = value.resolve()
            if name.endswith("_") and isinstance(value, np.ndarray):  # fitted, by scikit-learn's convention
                self._array(value)
            self._reached(value)

    def fixed(self, value: Any) -> None:
        """A value that use does not change: a constant, or a part of a fitted model."""
        if isinstance(value, _SCALARS):
            self._add(value)
        elif isinstance(value, np.ndarray | np.generic):
            self._array(np.asarray(value))
        elif isinstance(value, set | frozenset):
            self._add(sorted(repr(member) for member in value if isinstance(member, _SCALARS)))
        elif isinstance(value, list | tuple | dict):
            for member in (part for pair in value.items() for part in pair) if isinstance(value, dict) else value:
                self.fixed(member)
        elif isinstance(value, CodeType):
            self._add((value.co_code, value.co_names))
            self.fixed(value.co_consts)
        elif is_instance(value, "scipy.sparse", "sparray") or is_instance(value, "scipy.sparse", "spmatrix"):
            self._array(value.tocsr().sorted_indices().data)
        else:
            self._reached(value)

    def _array(self, array: np.ndarray) -> None:
        if array.dtype.names:  # field by field, as the bytes between them are arbitrary
            for name in array.dtype.names:
                self._array(array[name])
        elif array.dtype.hasobject:
            self.fixed(array.tolist())
        else:
            self.hash.update(array.tobytes())

    def _reached(self, value: Any) -> None:
        """A value that may be state. Only code and models count."""
        if isinstance(value, (*_SCALARS, list, dict, set, ModuleType)) or not self._is_new(value):
            return
        if isinstance(value, tuple):
            self._variables.extend(("", member) for member in value)
        elif isinstance(value, FunctionType):
            self._function(value)
        elif isinstance(value, MethodType):
            self._reached(value.__func__)
            self._reached(value.__self__)
        elif isinstance(value, functools.partial):
            self._reached(value.func)
            self._arguments([*value.args, *value.keywords.values()])
        elif isinstance(value, type):
            self._class(value)
        else:
            self._object(value)

    def _arguments(self, values: list[Any]) -> None:
        self._add([value for value in values if isinstance(value, int | float)])
        self._variables.extend(("", value) for value in values)

    def _function(self, function: FunctionType) -> None:
        code = function.__code__
        if _is_library_file(code.co_filename):
            self._add(code.co_qualname)
            self._reached(getattr(function, "__wrapped__", None))
            return
        self.fixed(code)
        self._arguments([*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()])
        read, assigned = _names_in(code)
        if code.co_name not in ("__init__", "__post_init__", "fit"):
            self._assigned |= assigned
        self._variables.extend((name, function.__globals__[name]) for name in read if name in function.__globals__)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                self._variables.append((name, cell.cell_contents))
            except ValueError:  # not bound yet
                continue

    def _class(self, kind: type) -> None:
        for base in filter(_is_users, kind.__mro__):
            for member in vars(base).values():
                for holder in ("fget", "func", "__func__"):
                    member = getattr(member, holder, member)
                if isinstance(member, FunctionType):
                    self._reached(member)

    def _object(self, value: Any) -> None:
        kind = type(value)
        attributes = dict(sorted(getattr(value, "__dict__", {}).items()))
        is_estimator = is_instance(value, "sklearn.base", "BaseEstimator")
        self._class(kind)
        if is_instance(value, "torch.nn", "Module"):
            self._weights(value)
        elif _is_users(kind):
            self._variables.extend((name, part) for name, part in attributes.items() if not hasattr(kind, name))
        elif is_estimator or kind.__module__.startswith("sklearn."):
            self._add(kind.__qualname__)
            fitted = {name: part for name, part in attributes.items() if name not in _VOLATILE}
            self.fixed(value.__getstate__() if kind.__name__ == "Tree" else fitted)
        else:
            self._variables.extend((name, attributes[name]) for name in _HELD_BY_WRAPPERS if name in attributes)

    def _weights(self, module: Any) -> None:
        """Buffers are left out, as a module in training mode updates them when it runs."""
        import torch

        for parameter in module.parameters():
            with suppress(RuntimeError, TypeError, ValueError):  # offloaded, sharded or packed
                self.hash.update(parameter.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy())


def _names_in(code: CodeType) -> tuple[list[str], set[str]]:
    """The globals that some code reads, and the names outside it that it assigns to."""
    steps = list(dis.get_instructions(code))
    read = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
    assigned = {step.argval for step in steps if step.opname in _ASSIGNMENTS} - set(code.co_cellvars)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            inner_read, inner_assigned = _names_in(inner)
            read, assigned = read + inner_read, assigned | inner_assigned
    return read, assigned
