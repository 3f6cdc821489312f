"""The victim protocol, and its two commonest forms."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from semdom.errors import SemdomError
from semdom.task import Answer, Fields
from semdom.victims.answers import parse_replies
from semdom.victims.identity import digest
from semdom.victims.names import output_names
from semdom.victims.scores import Reading, Scale, settle_reading

DEFAULT_BATCH_SIZE = 256


class Victim:
    """Answers each input with probabilities by label. Outputs without names are called "0", "1" and so on."""

    # The names of the outputs in order, where they are known before any query.
    labels: list[str] | None = None
    # Each score stands alone, so an input can have several labels or none. It may be set as late as the first answer.
    multi_label: bool = False
    # What its raw scores are, where that is known before any query.
    scale: Scale | None = None
    # False where they only rank the classes, so that no threshold can apply.
    takes_thresholds = True
    is_on_gpu = False

    # What the checks at the start found; `Checks` tells what each means.
    reading: Reading | None = None
    singly = False
    unpadded = False
    by_own_call = False

    _leaves_scores_unread = False

    def __call__(self, inputs: Sequence[Fields]) -> list[Answer]:
        raise NotImplementedError

    def expect(self, classes: Sequence[str]) -> None:
        """Hear the classes, as the data and --labels spell them, before the first query of every process."""

    def identity(self) -> str | None:
        """A hash of what can be hashed of it. It holds no secret, and is the same in every process."""
        return None

    def cost(self, most_queries: int) -> str | None:
        """A line to show before the first query, where queries may be paid for."""
        return None

    def visible_lengths(self, fields: Fields) -> list[int]:
        """How many characters of each field the victim reads."""
        return [len(field) for field in fields]

    def own_answers(self, inputs: Sequence[Fields]) -> list[Answer] | None:
        """What its own `predict` or pipeline says, where semdom takes a faster way unless `by_own_call` is set."""
        return None

    def padded_answers(self, inputs: Sequence[Fields]) -> list[Answer] | None:
        """Its answers when all are padded to one length, where semdom may pad unless `unpadded` is set."""
        return None

    @contextmanager
    def scores_unread(self) -> Iterator[None]:
        """Give scores as they come, until there are enough to tell what they are."""
        self._leaves_scores_unread = True
        try:
            yield
        finally:
            self._leaves_scores_unread = False


class RawVictim(Victim):
    """A victim whose replies are JSON-like values. Subclasses write `replies`, and leave the reading to this class."""

    # The most inputs in one call of `replies`; None if it makes its own batches.
    batch_size: int | None = None

    def replies(self, inputs: Sequence[Fields]) -> Any:
        """One reply for each input: a label, a list of labels, a row of scores, {label: score} or [{label, score}].

        An `Answer` is passed on as it is; `Answer({}, ("anything",))` with a name that is no class is off the list.
        """
        raise NotImplementedError

    def __call__(self, inputs: Sequence[Fields]) -> list[Answer]:
        size = 1 if self.singly else self.batch_size or max(1, len(inputs))
        answers: list[Answer] = []
        for start in range(0, len(inputs), size):
            batch = inputs[start : start + size]
            answers += parse_replies(self.replies(batch), len(batch), self.labels)
        if self._leaves_scores_unread or not answers:
            return answers
        if self.reading is None:
            self.reading = settle_reading(answers, self.labels, scale=self.scale, multi_label=self.multi_label)
        return list(map(self.reading.read, answers))


class FunctionVictim(RawVictim):
    """A function of a list of strings, or of tuples for pairs."""

    batch_size: int | None = DEFAULT_BATCH_SIZE

    def __init__(self, function: Callable[[list[Any]], Any], labels: Sequence[Any] | None = None) -> None:
        self.function = function
        self.labels = None if labels is None else output_names(list(labels))

    def replies(self, inputs: Sequence[Fields]) -> Any:
        return self.function(as_texts(inputs))

    def identity(self) -> str | None:
        return digest(self.function)


def as_texts(inputs: Sequence[Fields]) -> list[Any]:
    return [fields[0] if len(fields) == 1 else fields for fields in inputs]


def as_pipeline_inputs(inputs: Sequence[Fields]) -> list[Any]:
    return [fields[0] if len(fields) == 1 else {"text": fields[0], "text_pair": fields[1]} for fields in inputs]


def single_texts(inputs: Sequence[Fields], victim: str) -> list[str]:
    if any(len(fields) != 1 for fields in inputs):
        raise SemdomError(f"{victim} reads one text, not a pair. Name one column with --text-columns.")
    return as_texts(inputs)


def read_answers(replies: Any, count: int, labels: Sequence[str] | None) -> list[Answer]:
    """One batch of replies, read on its own evidence."""
    answers = parse_replies(replies, count, labels)
    return list(map(settle_reading(answers, labels).read, answers))
