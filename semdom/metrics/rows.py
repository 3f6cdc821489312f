"""What one row adds to each mean, by TextAttack's definitions. None leaves the row out."""

from collections.abc import Callable

from semdom.runs.records import Result, is_attacked, is_sound, is_success

RowValue = Callable[[Result], float | None]


def success(row: Result) -> float | None:
    return is_success(row) if is_attacked(row) else None


def sound(row: Result) -> float | None:
    return is_sound(row) if is_attacked(row) else None


def queries(row: Result) -> float | None:
    return row["queries"] if is_attacked(row) else None


def queries_on_success(row: Result) -> float | None:
    return row["queries"] if is_success(row) else None


def perturbed_share(row: Result) -> float | None:
    return len(row["edits"]) / max(1, row["words"]) if is_success(row) else None


def correct(row: Result) -> float | None:
    is_judged = row["labelled"] and row["original_prediction"] is not None
    return row["original_prediction"] == row["label"] if is_judged else None
