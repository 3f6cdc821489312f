"""The names of a victim's outputs."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from semdom.data.names import label_key, label_name
from semdom.errors import SemdomError
from semdom.task import Task

_QUIET = {*"0 -1 false no negative neg ham clean safe benign normal none ok legitimate".split()}
_NEGATIONS = ("not ", "not_", "not-", "non ", "non_", "non-", "no ", "no_")
_key = lru_cache(maxsize=4096)(label_key)


@lru_cache(maxsize=4096, typed=True)
def output_name(label: Any) -> str:
    """As the data would name it, without fastText's prefix."""
    return label_name(label).removeprefix("__label__")


def output_names(labels: Sequence[Any]) -> list[str]:
    names = [output_name(label) for label in labels]
    if len(set(names)) < len(names):
        twins = [str(label) for label, name in zip(labels, names, strict=True) if names.count(name) > 1]
        raise SemdomError(
            f"The victim's outputs {twins[0]!r} and {twins[1]!r} are one name to semdom, which ignores case. Give a "
            "function that returns rows of scores, and name them with --labels; a name given twice is one class."
        )
    return names


def find_name(name: str, names: Collection[str]) -> str | None:
    """The name itself, or the only one that differs from it in mere spelling."""
    if name in names:
        return name
    alike = {other for other in names if _key(other) == _key(name)}
    return alike.pop() if len(alike) == 1 else None


def class_named(task: Task, written: str) -> str | None:
    """The class that a user means, by its own name, the data's or the output's."""
    name = output_name(written)
    return find_name(name, task.classes) or task.labels.get(name) or task.outputs.get(name)


def is_quiet(name: str) -> bool:
    """Whether a class is the mere absence of others, as ham is of spam."""
    return name in _QUIET or name.startswith(_NEGATIONS)
