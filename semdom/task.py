"""What the classifier decides, and what counts as fooling it. Settled once, and stored with the run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Fields = tuple[str, ...]
# One class, or a sorted tuple of them where an input can have several.
Label = str | tuple[str, ...]
Kind = Literal["single", "multi", "inference"]

# The decision when every class has a threshold and none fires.
NO_LABEL = "(none)"
DEFAULT_THRESHOLD = 0.5
_FLOOR = 1e-12


class Answer(NamedTuple):
    """A victim's reply to one input."""

    # Probabilities by output; empty if it gives only labels.
    scores: Mapping[str, float]
    # The outputs that it chose, where it says so. They count for more than the scores.
    chosen: tuple[str, ...] | None = None


class Outcome(NamedTuple):
    success: bool
    # The probability that the attack drives down: the true label's, or that of all but the target.
    confidence: float
    # How far the decision is from changing, in log odds. Without scores it is 1 or -1.
    margin: float


def as_label(stored: str | list[str] | tuple[str, ...]) -> Label:
    """A label as JSON gave it back."""
    return stored if isinstance(stored, str) else tuple(stored)


def label_text(label: str | list[str] | tuple[str, ...] | None) -> str:
    return label if isinstance(label, str) else ", ".join(label or ()) or NO_LABEL


def labels_in(label: Label | None) -> tuple[str, ...]:
    return (label,) if isinstance(label, str) else label or ()


def _softplus(value: float) -> float:
    return math.log1p(math.exp(value))


def _log_odds(probability: float) -> float:
    return math.log(probability + _FLOOR) - math.log(1 - probability + _FLOOR)


@dataclass(frozen=True)
class Task:
    kind: Kind = "single"
    classes: list[str] = field(default_factory=list)
    # The class of each of the victim's outputs that goes by another name.
    outputs: dict[str, str] = field(default_factory=dict)
    # The class of each label in the data; None marks unlabelled rows.
    labels: dict[str, str | None] = field(default_factory=dict)
    # Each class as the data writes it.
    spellings: dict[str, str | int | float] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)
    target: str | None = None
    has_scores: bool = True

    def read(self, answer: Answer) -> Answer:
        """The victim's answer in the names of the classes."""
        scores, chosen = answer
        if self.outputs:
            scores = self._by_class(scores)
        if len(scores) == 1 and len(self.classes) == 2 and self.thresholds and self.kind != "multi":
            # A threshold may be for the class that the victim did not name.
            scores = {name: scores.get(name, 1 - sum(scores.values())) for name in self.classes}
        if chosen:
            chosen = tuple(self.outputs.get(name, name) for name in chosen)
        return Answer(scores, chosen)

    def _by_class(self, scores: Mapping[str, float]) -> dict[str, float]:
        names = list(map(self.outputs.get, scores, scores, strict=True))
        renamed = dict(zip(names, scores.values(), strict=True))
        if len(renamed) < len(scores):  # several outputs are one class
            renamed = dict.fromkeys(names, 0.0)
            for name, score in zip(names, scores.values(), strict=True):
                renamed[name] = max(renamed[name], score) if self.kind == "multi" else min(1.0, renamed[name] + score)
        return renamed

    def label_of(self, written: Label | None) -> Label | None:
        """A row's label in the names of the classes: a tuple if, and only if, an input can have several."""
        if self.kind != "multi":
            return self.labels.get(label_text(written)) if written else None
        if written is None or (isinstance(written, str) and self.labels.get(written) is None):
            return None
        return tuple(sorted({self.labels.get(name) or name for name in labels_in(written)} - {NO_LABEL}))

    def decide(self, answer: Answer) -> Label | None:
        """What production does with an answer that was `read`. None if it names no class."""
        if answer.chosen is not None and not (self.thresholds and answer.scores):
            if any(name not in self.classes for name in answer.chosen) and not answer.scores:
                return None
            return tuple(sorted(set(answer.chosen))) if self.kind == "multi" else next(iter(answer.chosen), None)
        if self.kind == "multi":
            needed = self.thresholds.get
            fired = (name for name, score in answer.scores.items() if score >= needed(name, DEFAULT_THRESHOLD))
            return tuple(sorted(fired))
        standings = self.standings(answer) if self.thresholds else answer.scores
        return max(standings, key=standings.__getitem__)

    def past_threshold(self, answer: Answer, name: str) -> float:
        """Log odds by which a class fires or, if negative, falls short."""
        return _log_odds(answer.scores.get(name, 0.0)) - _log_odds(self.thresholds.get(name, DEFAULT_THRESHOLD))

    def standings(self, answer: Answer) -> dict[str, float]:
        """Under thresholds, the highest wins: a class that fires, or else the likeliest that has no threshold."""
        others = {name: score for name, score in answer.scores.items() if name not in self.thresholds} or {NO_LABEL: 1}
        best = math.log(max(others.values()) + _FLOOR) + _FLOOR
        standings = {name: math.log(score + _FLOOR) - best for name, score in others.items()}
        return {name: self.past_threshold(answer, name) for name in self.thresholds} | standings

    def confidence(self, answer: Answer, label: Label) -> float | None:
        """The victim's probability for a label, or for the weakest of several."""
        names = labels_in(label)
        return min(answer.scores.get(name, 0.0) for name in names) if answer.scores and names else None

    def is_right(self, decision: Label | None, label: Label) -> bool:
        """Whether there is something to lose: the label, or at least one of several."""
        if isinstance(label, tuple) and isinstance(decision, tuple) and label:
            return not set(label).isdisjoint(decision)
        return decision == label


class Goal:
    """Fooling the victim on one row, whose original it answered with `first`."""

    def __init__(self, task: Task, label: Label, first: Answer) -> None:
        self.task, self.label, self.target = task, label, task.target
        decision = task.decide(first)
        self._held = set(label) & set(decision or ()) if task.kind == "multi" else set()
        # Gaining a true label is no fault, and nor is keeping a false one that the original had.
        self._allowed = {*label, *(decision or ())} if task.kind == "multi" else set()

    def lost_and_gained(self, answer: Answer) -> tuple[list[str], list[str]]:
        """Where there are several labels: the true ones lost, and the false ones gained."""
        decision = set(self.task.decide(answer) or ())
        return sorted(self._held - decision), sorted(decision - self._allowed)

    def judge(self, answer: Answer) -> Outcome:
        """An answer that names no class fools nobody, and nor does a tie."""
        task = self.task
        if not answer.scores:
            fooled = self._is_fooled(answer)
            return Outcome(fooled, float(not fooled), -1.0 if fooled else 1.0)
        confidence, margin = self._of_several(answer) if task.kind == "multi" else self._of_one(answer)
        if answer.chosen is None and task.kind != "multi" and not task.thresholds:
            return Outcome(margin < 0, confidence, margin)
        fooled = self._is_fooled(answer)
        if answer.chosen is not None and not task.thresholds:
            # Its own boundary may lie elsewhere. The scores give the direction, and the decision gives the sign.
            margin = -_softplus(-margin) if fooled else _softplus(margin)
        return Outcome(fooled, confidence, margin)

    def _is_fooled(self, answer: Answer) -> bool:
        decision = self.task.decide(answer)
        if decision is None:
            return False
        if self.task.kind != "multi":
            return decision != self.label if self.target is None else decision == self.target
        lost, gained = self.lost_and_gained(answer)
        return bool(lost or gained) if self.target is None else self.target in gained

    def _of_one(self, answer: Answer) -> tuple[float, float]:
        scores, focus = answer.scores, str(self.label if self.target is None else self.target)
        # A victim that lists only its top labels leaves the rest of the probability unnamed.
        unnamed = max(0.0, 1 - sum(scores.values()))
        own = scores[focus] if focus in scores else min(unnamed, min(scores.values()) / 2)
        if self.task.thresholds:
            standings = self.task.standings(answer)
            lead = standings.pop(focus, math.log(_FLOOR)) - max(standings.values())
        else:
            rivals = dict(scores)
            rivals.pop(focus, None)
            lead = math.log(own + _FLOOR) - math.log(max(rivals.values(), default=min(unnamed, own / 2)) + _FLOOR)
        return (own, lead) if self.target is None else (1 - own, -lead)

    def _of_several(self, answer: Answer) -> tuple[float, float]:
        task = self.task
        unwanted = answer.scores.keys() - self._allowed if self.target is None else {self.target}
        gaps = [-task.past_threshold(answer, name) for name in unwanted]
        gaps += [task.past_threshold(answer, name) for name in self._held if self.target is None]
        margin = min(gaps, default=1.0)
        return 1 / (1 + math.exp(-margin)), margin
