"""Reading --threshold."""

from collections.abc import Sequence

from semdom.errors import SemdomError
from semdom.task import Task
from semdom.victims.names import class_named, is_quiet, output_name

# Of two classes, the one that a score is said to be for.
_FIRING = {*"1 true yes positive pos spam toxic fraud phishing unsafe abusive offensive hate injection".split()}


def split_thresholds(entries: Sequence[str]) -> dict[str, float]:
    """By label as written, with "" for a bare number."""
    thresholds = {}
    for entry in entries:
        label, _, number = str(entry).rpartition("=")
        try:
            value = float(number)
        except ValueError:
            value = -1.0
        if not 0 < value < 1:
            raise SemdomError(f"--threshold {entry!r} must be a number between 0 and 1, as in 0.2 or LABEL=0.2.")
        if output_name(label) in thresholds:
            raise SemdomError(f"--threshold gives two numbers for {repr(label) if label else 'every label'}.")
        thresholds[output_name(label)] = value
    return thresholds


def thresholds_by_class(given: dict[str, float], task: Task, lone_class: str | None) -> dict[str, float]:
    """`lone_class` is the class of a victim's only score."""
    thresholds = {}
    if "" in given:
        everyone = task.classes if task.kind == "multi" else [lone_class or _firing_class(task.classes, given[""])]
        thresholds = dict.fromkeys(everyone, given[""])
    for label in filter(None, given):
        if (name := class_named(task, label)) is None:
            raise SemdomError(f"--threshold names {label!r}, but the labels are {', '.join(task.classes)}.")
        thresholds[name] = given[label]
    return thresholds


def _firing_class(classes: list[str], value: float) -> str:
    if len(classes) == 2:
        first, second = ((name in _FIRING) - is_quiet(name) for name in classes)
        if first != second:
            return classes[first < second]
    raise SemdomError(
        f"Say which label the threshold is for, as in --threshold '{classes[-1]}={value}'. "
        f"The labels are {', '.join(classes)}."
    )
