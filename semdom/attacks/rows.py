"""One row's way through an attack, from its first query to its line of results.jsonl."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from semdom.attacks.case import Case, Limits, Search
from semdom.attacks.engine import Job, Ledger, Query, Step
from semdom.attacks.goal import Goal
from semdom.datamodules.examples import Example
from semdom.text.words import find_words
from semdom.victims.base import Answer, Fields
from semdom.victims.labels import prediction

Row = dict[str, Any]
NOTHING_TO_EDIT = "no word could be edited"
NO_CANDIDATES = "no candidates were left"
BUDGET_SPENT = "the budget was spent"


@dataclass
class RowAttack:
    search: Search
    budget: int
    limits: Limits
    visible_lengths: Callable[[Fields], list[int]]
    target: str | None = None
    classes: Sequence[str] = ()

    def start(self, example: Example, first: Answer | None = None) -> Job:
        """`first` is the victim's answer to the original, if that was already asked; it counts as a query."""
        row: Row = {
            "id": example.id,
            "status": "failed",
            "reason": BUDGET_SPENT,  # stands if the engine has to end the search
            "label": example.label,
            "labelled": example.label is not None,
            "prediction": None,
            "original_prediction": None,
            "original": list(example.fields),
            "adversarial": list(example.fields),
            "edits": [],
            "queries": 0,
            "words": sum(len(find_words(field)) for field in example.fields),
            "confidence_before": None,
            "confidence_after": None,
        }
        ledger = Ledger(self.budget, {example.fields: first} if first else {})
        return Job(self._attack(example, ledger, row), ledger, row)

    def _attack(self, example: Example, ledger: Ledger, row: Row) -> Step[None]:
        (first,) = yield Query([example.fields])
        predicted = prediction(first)
        label = predicted if example.label is None else example.label
        confidence = first.get(label, 0.0)
        row.update(label=label, prediction=predicted, original_prediction=predicted)
        row.update(confidence_before=confidence, confidence_after=confidence)
        if predicted != label or label == self.target:
            reason = "the victim is already wrong" if predicted != label else "the label is the target"
            return row.update(status="skipped", reason=reason)
        goal, visible = Goal(label, self.target), self.visible_lengths(example.fields)
        case = Case(example.fields, goal, ledger, self.limits, visible, self.classes)
        if not case.sites:
            return row.update(reason=NOTHING_TO_EDIT)
        swaps = yield from self.search(case)
        # Whatever a search claims, a success is a text that the victim really got wrong.
        if not swaps or not case.allows(swaps) or not (yield from case.attempt([swaps]))[0].success:
            return row.update(reason=NO_CANDIDATES if ledger.left else BUDGET_SPENT)
        answer = ledger.answers[case.render(swaps)]
        row.update(prediction=prediction(answer), confidence_after=answer.get(label, 0.0))
        row.update(adversarial=list(case.render(swaps)), edits=[edit._asdict() for edit in case.edits(swaps)])
        return row.update(status="success", reason="the prediction changed")

    @staticmethod
    def finish(job: Job) -> Row:
        answers = list(job.ledger.answers.values())
        row = job.subject | {
            "queries": len(answers),
            "answers_varied": any(each != answers[0] for each in answers),
        }
        return row | {"status": "error", "reason": job.error} if job.error else row
