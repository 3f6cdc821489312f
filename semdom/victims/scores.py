"""What a victim's scores are. It is settled once, from its first answers, and holds for all that follow."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from semdom.errors import SemdomError
from semdom.task import DEFAULT_THRESHOLD, Answer
from semdom.victims.answers import UNREAD, ByName, Row
from semdom.victims.names import find_name, output_name

Scale = Literal["probabilities", "logits", "labels"]

# How far outside [0, 1] a probability may stray, and how far from 1 a sum, in half precision.
_STRAY, _SUM_ERROR = 1e-3, 0.01


class Reading(NamedTuple):
    scale: Scale = "probabilities"
    multi_label: bool = False
    # For a victim that gives one score: its output, the class that the score stands against, and its own class.
    lone_score: Sequence[str] | None = None
    # For a victim that answers in words: the names that other spellings are brought to.
    names: Sequence[str] = ()

    def read(self, answer: Answer) -> Answer:
        """Unread scores as probabilities, and labels in their known spelling."""
        if not isinstance(answer, UNREAD):
            if self.names and answer.chosen:
                return Answer(answer.scores, tuple(find_name(name, self.names) or name for name in answer.chosen))
            return answer
        scores = answer.scores
        if self.scale == "labels" and len(scores) == 1:
            (number,) = scores.values()
            return Answer({}, (output_name(round(number)),))
        if self.scale != "logits":
            scores = _within_bounds(scores)
        elif self.multi_label or len(scores) == 1:
            scores = {name: (1 + math.tanh(logit / 2)) / 2 for name, logit in scores.items()}
        else:
            scores = _softmax(scores)
        if self.lone_score and len(scores) == 1 and self.lone_score[0] in scores:
            output, against, own = self.lone_score
            scores = {against: 1 - scores[output], own: scores[output]}
        return Answer(scores, answer.chosen)


def _within_bounds(scores: Mapping[str, float]) -> Mapping[str, float]:
    low, high = min(scores.values()), max(scores.values())
    if low < -_STRAY or high > 1 + _STRAY:
        raise SemdomError(
            f"The victim gave probabilities at the start, and now the score {low if low < 0 else high:.4g}. "
            "Make it return probabilities throughout."
        )
    return scores if low >= 0 and high <= 1 else {name: min(1.0, max(0.0, score)) for name, score in scores.items()}


def _softmax(logits: Mapping[str, float]) -> dict[str, float]:
    top = max(logits.values())
    weights = [math.exp(logit - top) for logit in logits.values()]
    total = sum(weights)
    return dict(zip(logits, [weight / total for weight in weights], strict=True))


def are_probabilities(scores: Sequence[float]) -> bool:
    return all(-_STRAY <= score <= 1 + _STRAY for score in scores)


def settle_reading(
    answers: Sequence[Answer],
    labels: Sequence[str] | None = None,
    *,
    strangers: Sequence[Answer] = (),
    scale: Scale | None = None,
    multi_label: bool = False,
    classes: int = 2,
    has_threshold: bool = False,
) -> Reading:
    """`labels`, `scale` and `multi_label` are what is known beforehand. `classes` counts those of the data.

    `strangers` are answers to texts that are not the data's.
    """
    own = [answer for answer in answers if isinstance(answer, UNREAD)]
    answers = [*answers, *strangers]
    unread = [answer for answer in answers if isinstance(answer, UNREAD)]
    if not unread:
        several = any(answer.chosen is not None and len(answer.chosen) != 1 for answer in answers)
        return Reading(
            "probabilities" if any(answer.scores for answer in answers) else "labels", multi_label or several
        )
    if len({len(answer.scores) for answer in unread if isinstance(answer, Row)}) > 1:
        raise SemdomError("The victim's rows of scores differ in length. If they list labels, return those as strings.")
    values = [score for answer in unread for score in answer.scores.values()]
    names = {name for answer in unread for name in answer.scores}
    is_bare = len(names) == 1 and isinstance(unread[0], Row)
    if scale is None and is_bare and all(value.is_integer() for value in values):
        return Reading("labels")
    scale = scale or ("probabilities" if are_probabilities(values) else "logits")
    if len(names) == 1 and not (multi_label and classes > 2):
        (name,) = names
        # A victim that names only its best label never gives that less than an even share.
        is_not_best = scale == "logits" or min(values) < 1 / max(2, classes)
        if is_bare or is_not_best or (isinstance(unread[0], ByName) and classes <= 2 and not name.isdigit()):
            return Reading(scale, False, [name, *_sides(name, labels)])
    if scale == "logits" or multi_label or not _stand_alone(own if len(own) > 1 else unread):
        return Reading(scale, multi_label)
    if isinstance(unread[0], Row) and not has_threshold and _are_small_logits(values, len(names)):
        return Reading("logits")
    return Reading(scale, True)


def _sides(name: str, labels: Sequence[str] | None) -> list[str]:
    if labels and len(labels) == 2 and name in labels:
        return sorted(labels, key=name.__eq__)
    return ["0", "1"] if name.isdigit() else [f"not {name}", name]


def _stand_alone(answers: Sequence[Answer]) -> bool:
    """Whether scores within [0, 1] fail to share out one whole, beyond what their rounding explains."""
    values = [score for answer in answers for score in answer.scores.values()]
    places = next((n for n in (2, 3) if all(abs(value - round(value, n)) < 1e-7 for value in values)), 9)
    widest = max(len(answer.scores) for answer in answers)
    slack = max(_SUM_ERROR, 0.51 * 10**-places * widest)
    sums = [sum(answer.scores.values()) for answer in answers]
    if max(sums) > 1 + slack:
        return True
    if isinstance(answers[0], Row):
        return min(sums) < 1 - slack
    # Named scores may leave classes out, but if they are always the same ones, not most of the probability.
    return widest > 1 and len({frozenset(answer.scores) for answer in answers}) == 1 and min(sums) < 0.5


def _are_small_logits(values: Sequence[float], outputs: int) -> bool:
    """Nameless scores of which none ever fires, or two counts of votes."""
    return max(values) < DEFAULT_THRESHOLD or (outputs == 2 and all(value.is_integer() for value in values))
