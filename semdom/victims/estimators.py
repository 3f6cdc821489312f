"""scikit-learn's classifiers as victims, and SetFit's, which are called the same way."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from semdom.errors import SemdomError
from semdom.task import Answer, Fields
from semdom.victims.answers import Row, parse_replies
from semdom.victims.base import DEFAULT_BATCH_SIZE, RawVictim, as_texts
from semdom.victims.identity import digest, is_instance
from semdom.victims.names import output_name, output_names

# Their `predict` is the best of their scores, so it need not be called too.
_PLAIN = {
    *"""BernoulliNB CalibratedClassifierCV ComplementNB DecisionTreeClassifier ExtraTreesClassifier
    GradientBoostingClassifier HistGradientBoostingClassifier LinearSVC LogisticRegression LogisticRegressionCV
    MLPClassifier MultinomialNB RandomForestClassifier RidgeClassifier""".split()
}


def _is_pipeline(model: Any) -> bool:
    return is_instance(model, "sklearn.pipeline", "Pipeline") and type(model).__module__ == "sklearn.pipeline"


def _final(model: Any) -> Any:
    """The estimator that decides, inside pipelines and searches."""
    if _is_pipeline(model):
        return _final(model.steps[-1][1])
    is_search = type(model).__module__.startswith("sklearn.") and hasattr(model, "best_estimator_")
    return _final(model.best_estimator_) if is_search else model


def _has_several_labels(estimator: Any) -> bool:
    classes = getattr(estimator, "classes_", None)
    if isinstance(classes, list) and classes and isinstance(classes[0], np.ndarray):
        if not all({*own.tolist()} <= {0, 1} for own in classes):
            raise SemdomError(
                "The victim predicts several targets that are not 0 or 1. Give a function for one of them."
            )
        return True
    target = getattr(getattr(estimator, "_label_binarizer", None), "y_type_", "")
    return bool(getattr(estimator, "multilabel_", False)) or target.startswith("multilabel")


class EstimatorVictim(RawVictim):
    """`predict` decides, and `predict_proba` or `decision_function` guides the search."""

    batch_size: int | None = DEFAULT_BATCH_SIZE

    def __init__(self, model: Any) -> None:
        self.model, self._final = model, _final(model)
        self.multi_label = _has_several_labels(self._final)
        self.takes_thresholds = hasattr(model, "predict_proba")
        self.scale = None if self.takes_thresholds else "logits"
        classes = getattr(model, "classes_", None)
        self.labels = None if classes is None or self.multi_label else output_names(list(classes))
        kind = type(self._final)
        self._is_plain = kind.__module__.startswith("sklearn.") and kind.__name__ in _PLAIN and not self.multi_label

    def identity(self) -> str | None:
        return digest(self.model)

    def replies(self, inputs: Sequence[Fields]) -> Any:
        model, features = self.model, as_texts(inputs)
        if (self._is_plain and not self.by_own_call) or not hasattr(model, "predict"):
            return self._scores(model, features)
        if _is_pipeline(model) and len(model) > 1:  # the texts are turned into features once, for both calls
            model, features = model[-1], model[:-1].transform(features)
        answers = parse_replies(self._scores(model, features), len(inputs), self.labels)
        decisions = parse_replies(model.predict(features), len(inputs), None)
        return [self._with_decision(answer, decision) for answer, decision in zip(answers, decisions, strict=True)]

    def own_answers(self, inputs: Sequence[Fields]) -> list[Answer] | None:
        if not self._is_plain or self.by_own_call:
            return None
        return [Answer({}, (output_name(label),)) for label in self.model.predict(as_texts(inputs)).tolist()]

    def _scores(self, model: Any, features: Any) -> Any:
        if self.takes_thresholds:
            scores = model.predict_proba(features)
            is_per_label = self.multi_label and isinstance(scores, list) and np.ndim(scores[0]) == 2
            return _column_each(scores, self._final.classes_) if is_per_label else scores
        margins = np.asarray(model.decision_function(features), dtype=float)
        if margins.ndim == 1:
            return np.stack([-margins, margins], axis=1)
        is_pairwise = getattr(self._final, "decision_function_shape", None) == "ovo"
        return _margin_each(margins, len(self.labels or ())) if is_pairwise else margins

    def _with_decision(self, answer: Answer, decision: Answer) -> Answer:
        """A decision is a label, a number that stands for one, or a 0 or 1 for each label."""
        names, flags = list(answer.scores), list(decision.scores.values())
        if not all(flag.is_integer() for flag in flags):  # this `predict` gives scores, not a decision
            return answer
        if len(flags) == len(names) > 1:
            self.multi_label = True
            return Row(answer.scores, tuple(name for name, flag in zip(names, flags, strict=True) if flag))
        chosen = tuple(map(output_name, flags)) if decision.chosen is None else decision.chosen
        if len(chosen) == 1 and chosen[0] not in names and chosen[0].isdecimal() and int(chosen[0]) < len(names) > 1:
            chosen = (names[int(chosen[0])],)
        return type(answer)(answer.scores, chosen)


class SetFitVictim(EstimatorVictim):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.multi_label = model.multi_target_strategy is not None
        self._final = model.model_head
        classes = [] if self.multi_label else list(getattr(model.model_head, "classes_", ()))
        # The head's own classes give the order of the scores; the model's labels name the numbered ones.
        names = [model.labels[name] if model.labels and not isinstance(name, str) else name for name in classes]
        self.labels = output_names(names or model.labels or ()) or None
        self.is_on_gpu = model.device.type != "cpu"

    def replies(self, inputs: Sequence[Fields]) -> Any:
        return self.model.predict_proba(as_texts(inputs), as_numpy=True, show_progress_bar=False)


def _column_each(scores: list[np.ndarray], classes: list[np.ndarray]) -> np.ndarray:
    """From a matrix for each label to the probability of each. A label never seen in training has no such column."""
    return np.stack([part[:, own == 1].sum(axis=1) for part, own in zip(scores, classes, strict=True)], axis=1)


def _margin_each(margins: np.ndarray, classes: int) -> np.ndarray:
    """From a margin for each pair of classes to each class's sum of them."""
    sums = np.zeros((len(margins), classes))
    for margin, (first, second) in zip(margins.T, combinations(range(classes), 2), strict=True):
        sums[:, first] += margin
        sums[:, second] -= margin
    return sums
