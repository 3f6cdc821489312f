"""One row's way through an attack, from its first query to its line of results.jsonl."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from semdom.attacks.case import Case, Found
from semdom.attacks.engine import Job, Ledger, Query, Step
from semdom.attacks.search import Search
from semdom.data.examples import Example
from semdom.runs.records import ALREADY_WRONG, LABEL_IS_TARGET, Attempt, Finding, Result, Status, StoredLabel
from semdom.task import Answer, Fields, Goal, Label, Task
from semdom.text.changes import Changes, edits_of
from semdom.text.document import Document, Limits
from semdom.text.words import find_words

NOTHING_TO_EDIT = "no word could be edited"
NO_CANDIDATES = "no candidates were left"
BUDGET_SPENT = "the budget was spent"
ORIGINAL_VARIES = "the victim is right on the original only by chance"
NO_CLASS = "the victim's answer to the original names no class"


def _stored(label: Label | None) -> StoredLabel | None:
    return list(label) if isinstance(label, tuple) else label


@dataclass
class _Progress:
    example: Example
    label: Label | None
    status: Status = "failed"
    reason: str = BUDGET_SPENT  # stands if the engine has to end the search
    case: Case | None = None


@dataclass
class RowAttack:
    search: Search
    task: Task
    budget: int
    limits: Limits
    visible_lengths: Callable[[Fields], list[int]]
    noisy: bool = False

    def start(self, example: Example, first: Answer | None = None) -> Job:
        """`first` is the victim's answer to the original, if that was already asked; it counts as a query."""
        progress = _Progress(example, self.task.label_of(example.label))
        ledger = Ledger(self.budget, {example.fields: first} if first else {})
        return Job(self._attack(progress, ledger), ledger, progress)

    def _attack(self, progress: _Progress, ledger: Ledger) -> Step[None]:
        task, fields = self.task, progress.example.fields
        (first,) = yield Query([fields])
        if (decision := task.decide(first)) is None:
            progress.status, progress.reason = "skipped", NO_CLASS
            return
        progress.label = label = decision if progress.label is None else progress.label
        has_target = task.target in (*label, *decision) if task.kind == "multi" else task.target == label
        if not task.is_right(decision, label) or has_target:
            progress.status = "skipped"
            progress.reason = LABEL_IS_TARGET if task.is_right(decision, label) else ALREADY_WRONG
            return
        document = Document(fields, self.limits, label, self.visible_lengths(fields))
        progress.case = case = Case(document, Goal(task, label, first), ledger, self.noisy)
        if not self.search.can_edit(case):
            progress.reason = NOTHING_TO_EDIT
            return
        if changes := (yield from self.search(case)):
            yield from case.report(tuple(changes))
        if case.original_holds is False:
            progress.status, progress.reason = "skipped", ORIGINAL_VARIES
        elif ledger.left:
            progress.reason = case.stopped_because or NO_CANDIDATES

    def _attempt(self, case: Case, changes: Changes) -> Attempt:
        answer = case.ledger.answers[case.document.render(changes)]
        edits: list[Any] = [edit._asdict() for edit in edits_of(changes)]
        confidence = self.task.confidence(answer, case.goal.label)
        return {"edits": edits, "prediction": _stored(self.task.decide(answer)), "confidence": confidence}

    def _finding(self, case: Case, kind: str, found: Found) -> Finding:
        edited = case.document.render(found.changes)
        finding: Finding = {
            "kind": kind,
            "adversarial": list(edited),
            **self._attempt(case, found.changes),
            "naturalness": found.naturalness and round(found.naturalness, 4),
            "queries": found.queries,
        }
        if self.task.kind == "multi":
            finding["lost"], finding["gained"] = case.goal.lost_and_gained(case.ledger.answers[edited])
        return finding

    def finish(self, job: Job) -> Result:
        progress, task = job.subject, self.task
        example, case, answers = progress.example, progress.case, list(job.ledger.answers.values())
        first = answers[0] if answers else None
        prediction = _stored(task.decide(first)) if first else None
        confidence = task.confidence(first, progress.label) if first and progress.label is not None else None
        row: Result = {
            "id": example.id,
            "status": "error" if job.error else progress.status,
            "reason": job.error or progress.reason,
            "label": _stored(progress.label),
            "labelled": task.label_of(example.label) is not None,
            "prediction": prediction,
            "original_prediction": prediction,
            "original": list(example.fields),
            "adversarial": list(example.fields),
            "edits": [],
            "findings": [],
            "closest": None,
            "kinds": dict(case.efforts) if case else {},
            "queries": job.ledger.spent,
            "attempts": len(case.tried) if case else 0,
            "off_list": sum(not answer.scores and task.decide(answer) is None for answer in answers),
            "words": sum(map(len, case.words if case else map(find_words, example.fields))),
            "confidence_before": confidence,
            "confidence_after": confidence,
            "answers_varied": any(answer != first for answer in answers),
        }
        if case and not job.error:
            self._add_findings(row, case)
        return row

    def _add_findings(self, row: Result, case: Case) -> None:
        ranked = sorted(case.findings.items(), key=lambda entry: -(entry[1].naturalness or 0))
        row["findings"] = [self._finding(case, kind, found) for kind, found in ranked]
        if ranked:
            best = row["findings"][0]
            row["status"], row["reason"] = "success", "the prediction changed"
            row["adversarial"], row["edits"] = best["adversarial"], best["edits"]
            row["prediction"], row["confidence_after"] = best["prediction"], best["confidence"]
        elif held := [changes for changes, outcome in case.tried.items() if not outcome.success]:
            row["closest"] = self._attempt(case, min(held, key=lambda changes: case.tried[changes].margin))
