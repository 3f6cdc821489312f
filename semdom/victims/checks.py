"""Checking a victim against its own answers, before any row is attacked."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from semdom.errors import SemdomError, VictimUnavailable, first_line
from semdom.task import Answer, Fields
from semdom.victims.base import RawVictim, Victim
from semdom.victims.scores import Reading, Scale, are_probabilities, settle_reading

# Outside the rows' budgets. A resumed run spends them on its stored rows instead.
MAX_TEXTS = 32
_ROWS = 3
# However few and alike the rows are, these show more of what the victim can answer.
_STRANGERS = (
    "Good, great and wonderful: I love it.",
    "Bad and awful. I hate it, idiot. Call now to win cash!",
)
# Gaps in log odds: within float32's rounding, and within that of half precision.
_SAME, _ROUNDING = 0.004, 0.05
_SUREST = 1e-4


@dataclass(frozen=True)
class Checks:
    texts: int = 0
    # It answers one text in more ways than one.
    noisy: bool = False
    # Its answer depends on the rest of the batch, so it gets one text a call.
    singly: bool = False
    # Padding changes its answer, so only texts of one length share a batch.
    unpadded: bool = False
    # Its own `predict` or pipeline disagreed with semdom's faster way, so that is what is asked.
    by_own_call: bool = False
    # The fields of its `Reading`. A run of format 1 has none.
    scale: Scale | None = None
    multi_label: bool = False
    lone_score: Sequence[str] | None = None
    names: Sequence[str] = ()
    # The classes that it was told to expect.
    expected: list[str] = field(default_factory=list)


def confirmations(noisy: bool, has_scores: bool) -> int:
    """How often a finding must repeat: on a victim known to be noisy, and on one whose noise would not show."""
    return 4 if noisy else 0 if has_scores else 2


def _log_odds(probability: float) -> float:
    probability = min(1 - _SUREST, max(_SUREST, probability))
    return math.log(probability / (1 - probability))


def _best(answer: Answer) -> tuple[str, ...]:
    return answer.chosen if answer.chosen is not None else (max(answer.scores, key=answer.scores.__getitem__),)


def _gap(first: Answer, second: Answer) -> float:
    """How far apart two unread answers are."""
    pairs = [(score, second.scores[name]) for name, score in first.scores.items() if name in second.scores]
    if not pairs or first.chosen is not None:
        if _best(first) != _best(second):
            return math.inf
        if not pairs:
            return 0.0
    scale = _log_odds if are_probabilities([score for pair in pairs for score in pair]) else float
    return max(0.0 if one == other else abs(scale(one) - scale(other)) for one, other in pairs)


def _samples(inputs: Sequence[Fields]) -> list[Fields]:
    """The shortest row, the longest, one between, one as long as another, and two that are none of the data's."""
    by_length = sorted(dict.fromkeys(inputs), key=lambda fields: sum(map(len, fields)))
    rows = [by_length[(len(by_length) - 1) * step // (_ROWS - 1)] for step in range(_ROWS)]
    *others, text = rows[1]
    first, *rest = text.split(" ")
    twin = (*others, " ".join([first, *reversed(rest)]))
    return list(dict.fromkeys([*rows, twin, *((*others, stranger) for stranger in _STRANGERS)]))


class Examination:
    """Asks a few texts in every way that the attack will, and sets the victim to the ways that are safe.

    A text's answer when it is asked alone is taken as the truth.
    """

    def __init__(self, victim: Victim) -> None:
        self.victim, self.texts, self.noisy = victim, 0, False
        self.alone: dict[Fields, Answer] = {}
        self._noise, self._error = 0.0, ""

    def run(self, inputs: Sequence[Fields]) -> None:
        victim = self.victim
        self.alone = self._ask_alone(_samples(inputs))
        if not self.alone:
            return
        self._note_noise(self.alone, self._ask_alone(list(self.alone)))
        if self._gap_from_alone(self._ask(list(self.alone), victim.own_answers)) > _ROUNDING:
            victim.by_own_call = True
            self.alone = self._ask_alone(list(self.alone))
        if self._gap_from_alone(self._ask(list(self.alone), victim.padded_answers)) > _SAME:
            victim.unpadded = True
        self._try_batches()
        # Without scores, noise shows only when an answer flips.
        while self._gives_only_labels and not self.noisy and 0 < len(self.alone) <= MAX_TEXTS - self.texts:
            self._note_noise(self.alone, self._ask(list(self.alone)) or {})

    def compare(self, answers: dict[Fields, Answer]) -> None:
        """Take in the rows' first answers, which came in a large batch."""
        if not self.alone:
            self.run(list(answers))
        if not self.alone:
            raise SemdomError(
                f"The victim answers texts in a batch but fails on one alone ({self._error}), so it may be reading "
                "two texts as one pair. It must give one answer for each text, however many there are."
            )
        gaps = [_gap(self.alone[fields], answer) for fields, answer in answers.items() if fields in self.alone]
        if not self.noisy and not self._gives_only_labels and sum(gap > _ROUNDING for gap in gaps) >= _ROWS - 1:
            raise SemdomError(
                f"The victim answers a text differently in a batch of {len(answers)} than alone or in a small one. "
                "Lower --batch-size, or --http-batch-size for a URL."
            )
        self.noisy |= max(gaps, default=0.0) > _SAME

    def conclude(self, reading: Reading, expected: Sequence[str]) -> Checks:
        victim = self.victim
        victim.reading = reading
        return Checks(self.texts, self.noisy, victim.singly, victim.unpadded, victim.by_own_call, *reading, [*expected])

    @property
    def _gives_only_labels(self) -> bool:
        return not any(answer.scores for answer in self.alone.values())

    def _ask(self, inputs: Sequence[Fields], call: Callable[..., Any] | None = None) -> dict[Fields, Answer] | None:
        """Answers to as many inputs as may still be asked; None if the victim fails."""
        inputs = inputs[: MAX_TEXTS - self.texts]
        try:
            answers = (call or self.victim)(inputs) if inputs else None
        except VictimUnavailable:
            raise
        except Exception as error:
            self.texts, self._error = self.texts + len(inputs), first_line(error)
            return None
        if answers is None:  # it has no such way of being asked
            return {}
        self.texts += len(inputs)
        return dict(zip(inputs, answers, strict=True))

    def _ask_alone(self, inputs: Sequence[Fields]) -> dict[Fields, Answer]:
        return {fields: answer[fields] for fields in inputs if (answer := self._ask([fields]))}

    def _gap_from_alone(self, answers: dict[Fields, Answer] | None) -> float:
        """What noise does not explain."""
        if answers is None:
            return math.inf
        gap = max((_gap(self.alone[fields], answer) for fields, answer in answers.items()), default=0.0)
        return gap if gap > 4 * self._noise else 0.0

    def _note_noise(self, first: dict[Fields, Answer], second: dict[Fields, Answer]) -> None:
        self._noise = max([self._noise, *(_gap(first[fields], answer) for fields, answer in second.items())])
        self.noisy |= self._noise > _SAME

    def _try_batches(self) -> None:
        inputs = list(self.alone)
        # Some servers take exactly two texts for one pair.
        for batch in (inputs[:1] + inputs[-1:], inputs) if len(inputs) > 2 else (inputs,):
            answers = self._ask(batch)
            if answers is None:  # the failure may have been a passing one
                answers = self._ask(batch)
            elif self._gives_only_labels and self._gap_from_alone(answers):
                self._note_noise(answers, self._ask(batch) or {})
            gap = self._gap_from_alone(answers)
            if gap > _ROUNDING:
                if not isinstance(self.victim, RawVictim):
                    raise SemdomError("The victim answers a text differently in a batch than alone.")
                self.victim.singly = True
                return
            self.noisy |= gap > _SAME


def check_victim(victim: Victim, inputs: Sequence[Fields]) -> Checks:
    """The checks on their own, for a victim that needs no task."""
    examination = Examination(victim)
    with victim.scores_unread():
        examination.run(inputs)
    answers = list(examination.alone.values())
    reading = settle_reading(answers, victim.labels, scale=victim.scale, multi_label=victim.multi_label)
    return examination.conclude(reading, [])


def restore_victim(victim: Victim, checks: Checks) -> None:
    """Give a victim what an earlier process of the same run learnt of it."""
    victim.expect(checks.expected)
    victim.singly, victim.unpadded, victim.by_own_call = checks.singly, checks.unpadded, checks.by_own_call
    if checks.scale:
        victim.reading = Reading(checks.scale, checks.multi_label, checks.lone_score, checks.names)
