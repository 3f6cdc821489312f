"""The victim protocol, and reading what a classifier returns."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from semdom.data.examples import label_name
from semdom.errors import SemdomError
from semdom.task import Answer, Fields

DEFAULT_BATCH_SIZE = 256


class Victim:
    """Answers each input with probabilities by label. Outputs without names are called "0", "1" and so on."""

    # The names of the outputs in order, where they are known before any query.
    labels: list[str] | None = None
    # Each score stands alone, so an input can have several labels or none. It may be set as late as the first answer.
    multi_label: bool = False
    is_on_gpu = False

    def __call__(self, inputs: Sequence[Fields]) -> list[Answer]:
        raise NotImplementedError

    def expect(self, classes: Sequence[str]) -> None:
        """Hear the classes, as the data and --labels spell them, before the first query of every process."""

    def identity(self) -> str | None:
        """A hash of what can be hashed of it. It holds no secret, and is the same in every process."""
        return None

    def visible_lengths(self, fields: Fields) -> list[int]:
        """How many characters of each field the victim reads."""
        return [len(field) for field in fields]


class RawVictim(Victim):
    """A victim whose replies are JSON-like values. Subclasses write `replies`, and leave the reading to this class.

    Whether the scores are probabilities or logits is then settled once for the victim, not guessed for each call.
    """

    # The most inputs in one call of `replies`; None if it makes its own batches.
    batch_size: int | None = None

    def replies(self, inputs: Sequence[Fields]) -> Any:
        """One reply for each input: a label, a list of labels, a row of scores, {label: score} or [{label, score}].

        An `Answer` is passed on as it is; `Answer({}, ("anything",))` with a name that is no class is off the list.
        """
        raise NotImplementedError

    def __call__(self, inputs: Sequence[Fields]) -> list[Answer]:
        size = self.batch_size or max(1, len(inputs))
        batches = (inputs[start : start + size] for start in range(0, len(inputs), size))
        return [answer for batch in batches for answer in read_answers(self.replies(batch), len(batch), self.labels)]


class FunctionVictim(RawVictim):
    """A function of a list of strings, or of tuples for pairs."""

    batch_size: int | None = DEFAULT_BATCH_SIZE

    def __init__(self, function: Callable[[list[Any]], Any], labels: Sequence[Any] | None = None) -> None:
        self.function = function
        self.labels = None if labels is None else [output_name(label) for label in labels]

    def replies(self, inputs: Sequence[Fields]) -> Any:
        return self.function([fields[0] if len(fields) == 1 else fields for fields in inputs])


@lru_cache(maxsize=4096, typed=True)
def output_name(label: Any) -> str:
    return re.sub(r"^label_(?=\d+$)", "", label_name(label))


def read_answers(outputs: Any, count: int, labels: Sequence[str] | None) -> list[Answer]:
    rows = outputs.tolist() if hasattr(outputs, "tolist") else outputs
    if not isinstance(rows, list | tuple) or len(rows) != count:
        got = f"{len(rows)} answers" if isinstance(rows, list | tuple) else f"a {type(rows).__name__}"
        raise SemdomError(f"The victim must return one answer for each text; for {count} it returned {got}.")
    return [_read_answer(row.tolist() if hasattr(row, "tolist") else row, labels) for row in rows]


def _read_answer(row: Any, labels: Sequence[str] | None) -> Answer:
    if isinstance(row, Answer):
        return row
    if isinstance(row, float) and labels and label_name(row) in labels:
        row = label_name(row)
    if isinstance(row, str | int):
        # A prompted model may answer "Positive." one time and "positive" the next.
        return Answer({}, (output_name(row.strip(" \r\n.!\"'*") if isinstance(row, str) else row),))
    if isinstance(row, Mapping) and "label" in row:
        if "score" not in row:
            return _read_answer(row["label"], labels)
        row = [row]
    if isinstance(row, list | tuple) and row and isinstance(row[0], Mapping):
        row = {entry["label"]: entry["score"] for entry in row}
    if isinstance(row, Mapping) and row:
        return _probabilities([output_name(label) for label in row], list(row.values()), whole=False)
    if not isinstance(row, list | tuple) or len(row) < 2 or len(row) != len(labels or row):
        raise SemdomError(
            f"The victim answered {str(row)[:60]}. It must give a label, or a score for every class: "
            "for one probability p, return [1 - p, p]."
        )
    return _probabilities(labels or [str(index) for index in range(len(row))], row, whole=True)


def _probabilities(names: Sequence[str], scores: Sequence[Any], whole: bool) -> Answer:
    """Scores that are probabilities stay as they are, even rounded to two places; others are logits."""
    values = [float(score) for score in scores]
    top = max(values)
    if any(map(math.isnan, values)) or math.isinf(top):
        raise SemdomError(f"The victim's scores are not all numbers: {values[:5]}")
    if min(values) < 0 or top > 1 or (whole and abs(sum(values) - 1) > 0.0051 * len(values)):
        weights = [math.exp(value - top) for value in values]
        total = sum(weights)
        values = [weight / total for weight in weights]
    return Answer(dict(zip(names, values, strict=True)))
