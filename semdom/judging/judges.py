"""Three judges that took no part in the search decide whether a success is sound."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from semdom.datamodules.presets import INFERENCE
from semdom.errors import SemdomError
from semdom.judging.label_judge import PromptedJudge
from semdom.models.entailment import Entailment
from semdom.models.fluency import Fluency
from semdom.victims.labels import prediction

LABEL_JUDGE = "google/flan-t5-base"
MEANING_JUDGE = "facebook/bart-large-mnli"
FLUENCY_JUDGE = "openai-community/gpt2"
MIN_ENTAILMENT = 0.5
MAX_LOG_PROB_DROP = 8.0
_LONG_TEXT_WORDS = 60


def changed_passages(original: Sequence[str], edited: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each edited field before and after, or each edited sentence of a long field."""
    for before, after in zip(original, edited, strict=True):
        old, new = (re.split(r"(?<=[.!?])\s+", text) for text in (before, after))
        by_sentence = len(before.split()) > _LONG_TEXT_WORDS and len(old) == len(new)
        pairs = zip(old, new, strict=True) if by_sentence else [(before, after)]
        yield from (pair for pair in pairs if pair[0] != pair[1])


class Judges:
    """Each judge is a model's id or folder, or a function of a list:

    `label`: inputs (lists of fields) to label names. `meaning`: (original, edited) pairs to the
    probability that the first entails the second. `fluency`: texts to log-probabilities.
    """

    def __init__(self, classes: Sequence[str], label: Any = None, meaning: Any = None, fluency: Any = None) -> None:
        if not callable(label) and any(name.lstrip("-").isdigit() for name in classes):
            raise SemdomError("The label judge needs labels with names. Give them in order with --labels.")
        meaning, fluency = meaning or MEANING_JUDGE, fluency or FLUENCY_JUDGE
        inference = None if callable(meaning) else Entailment(meaning, exact=True)
        self.meaning: Callable[..., Any] = meaning
        self.label: Callable[..., Any] = label
        if inference:
            self.meaning = lambda pairs: [answer["entailment"] for answer in inference.infer(pairs)]
        if set(classes) <= set(INFERENCE) and not callable(label):
            label = label or (meaning if inference else MEANING_JUDGE)
            model = inference if inference and label == meaning else Entailment(label, exact=True)
            self.label = lambda inputs: [prediction(answer) for answer in model.infer(inputs)]
        elif not callable(label):
            label = label or LABEL_JUDGE
            self.label = PromptedJudge(label, classes)
        self.fluency: Callable[..., Any] = fluency if callable(fluency) else Fluency(fluency, exact=True).log_prob
        chosen = {"label": label, "meaning": meaning, "fluency": fluency}
        self.names = {role: str(getattr(judge, "__name__", judge)) for role, judge in chosen.items()}

    def verdicts(self, rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        passages = [list(changed_passages(row["original"], row["adversarial"])) for row in rows]
        pairs = list(dict.fromkeys(pair for changed in passages for pair in changed))
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        entailment = dict(zip(pairs, self.meaning(pairs) if pairs else [], strict=True))
        log_prob = dict(zip(texts, self.fluency(texts) if texts else [], strict=True))
        verdicts = []
        for row, changed, label in zip(rows, passages, self.label([row["adversarial"] for row in rows]), strict=True):
            entailed = min((float(entailment[pair]) for pair in changed), default=1.0)
            drop = max((float(log_prob[old] - log_prob[new]) for old, new in changed), default=0.0)
            checks = {
                "label_kept": label == row["label"],
                "meaning_kept": entailed > MIN_ENTAILMENT,
                "natural": drop <= MAX_LOG_PROB_DROP,
            }
            verdicts.append(checks | {"sound": all(checks.values()), "entailment": entailed, "log_prob_drop": drop})
        return verdicts
