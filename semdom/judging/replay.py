"""Putting a run's findings to another victim: a new version of the model, or a different one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from semdom.data.examples import Example
from semdom.metrics.statistics import rate_of
from semdom.runs.folder import RunFolder
from semdom.runs.marks import Marks, unmarked_rows
from semdom.runs.records import Rate, Result, is_attacked, is_success
from semdom.task import Answer, Fields, Goal, Label, Task, as_label
from semdom.victims.base import Victim
from semdom.victims.checks import confirmations
from semdom.victims.meeting import ask_each, meet

STILL_BREAKS, FIXED, ORIGINAL_WRONG, ERROR = "still breaks", "fixed", "original now wrong", "error"
# Rows of other classes, asked only to tell a mended victim from one that is stuck.
_CONTROLS = 16


class _Asker:
    """Keeps the victim's first answer to each input; None where it failed, or named no class."""

    def __init__(self, victim: Victim, task: Task) -> None:
        self.victim, self.task = victim, task
        self.answers: dict[Fields, Answer | None] = {}

    def fresh(self, inputs: Sequence[Fields]) -> list[Answer | None]:
        read = (None if isinstance(reply, str) else self.task.read(reply) for reply in ask_each(self.victim, inputs))
        return [answer if answer and self.task.decide(answer) is not None else None for answer in read]

    def ask(self, inputs: Iterable[Sequence[str]]) -> None:
        new = [fields for fields in dict.fromkeys(map(tuple, inputs)) if fields not in self.answers]
        self.answers.update(zip(new, self.fresh(new), strict=True))

    def decisions(self) -> set[Label | None]:
        return {self.task.decide(answer) for answer in self.answers.values() if answer}


def replay_run(
    folder: RunFolder, victim: Victim, marks: Marks, labels: Sequence[str] = (), threshold: Sequence[str] = ()
) -> dict[str, Any]:
    """A row still breaks if any of its findings does. `rate` is among the rows whose original the victim gets right."""
    summary = folder.summary()
    attacked = list(filter(is_attacked, unmarked_rows(folder, marks)))
    broken = list(filter(is_success, attacked))
    if not broken:
        return _summary([], constant=False)
    classes = summary["task"]["classes"]
    in_data = [name for name in classes if name in summary["task"]["labels"].values()]
    task, checks, _ = meet(
        victim,
        [Example(row["id"], tuple(row["original"]), _stored_label(row)) for row in attacked],
        # A victim that gives only labels needs a second class to be known.
        {name: name for name in (in_data if len(in_data) > 1 else classes)},
        labels=labels or summary["settings"].get("labels", ()),
        threshold=threshold or summary["settings"].get("threshold", ()),
        target=summary["task"]["target"],
    )
    asker = _Asker(victim, task)
    asker.ask(row["original"] for row in broken)
    asker.ask(finding["adversarial"] for row in broken for finding in row["findings"])
    rows = [_replayed(row, asker) for row in broken]
    for _ in range(confirmations(checks.noisy, task.has_scores)):
        _confirm(rows, asker)
    return _summary(list(map(_led_by_worst, rows)), _is_constant(attacked, asker))


def _stored_label(row: Result | dict[str, Any]) -> Label:
    return as_label(row["label"] if row["label"] is not None else "")


def _judged(row: Result | dict[str, Any], after: Answer | None, asker: _Asker) -> dict[str, Any]:
    task, before = asker.task, asker.answers[tuple(row["original"])]
    label = task.label_of(_stored_label(row))
    if before is None or after is None or label is None:
        return {"verdict": ERROR, "prediction": None}
    if not task.is_right(task.decide(before), label):
        return {"verdict": ORIGINAL_WRONG, "prediction": task.decide(after)}
    fooled = Goal(task, label, before).judge(after).success
    return {"verdict": STILL_BREAKS if fooled else FIXED, "prediction": task.decide(after)}


def _replayed(row: Result, asker: _Asker) -> dict[str, Any]:
    findings = [
        {"kind": finding["kind"], "adversarial": finding["adversarial"], "edits": finding["edits"]}
        | _judged(row, asker.answers[tuple(finding["adversarial"])], asker)
        for finding in row["findings"]
    ]
    return {"id": row["id"], "label": row["label"], "original": row["original"], "findings": findings}


def _confirm(rows: Sequence[dict[str, Any]], asker: _Asker) -> None:
    breaks = [(row, finding) for row in rows for finding in row["findings"] if finding["verdict"] == STILL_BREAKS]
    answers = asker.fresh([tuple(finding["adversarial"]) for _, finding in breaks])
    for (row, finding), answer in zip(breaks, answers, strict=True):
        finding.update(_judged(row, answer, asker))


def _led_by_worst(row: dict[str, Any]) -> dict[str, Any]:
    """A row is fixed only when all its findings are."""
    order = (STILL_BREAKS, ORIGINAL_WRONG, ERROR, FIXED)
    return row | min(row["findings"], key=lambda finding: order.index(finding["verdict"]))


def _is_constant(attacked: Sequence[Result], asker: _Asker) -> bool:
    """Where all the findings are of one class, a victim stuck on that class would seem to have fixed them."""
    if len(decisions := asker.decisions()) != 1:
        return False
    controls = [row for row in attacked if asker.task.label_of(_stored_label(row)) not in decisions][:_CONTROLS]
    if not controls:
        return len({repr(answer) for answer in asker.answers.values() if answer}) == 1
    asker.ask(row["original"] for row in controls)
    return len(asker.decisions()) == 1


def _still_breaking(judged: Iterable[dict[str, Any]]) -> Rate:
    counts = Counter(each["verdict"] for each in judged)
    return rate_of(counts[STILL_BREAKS], counts[STILL_BREAKS] + counts[FIXED])


def _summary(rows: list[dict[str, Any]], constant: bool) -> dict[str, Any]:
    counts, whole = Counter(row["verdict"] for row in rows), _still_breaking(rows)
    findings = [finding for row in rows for finding in row["findings"]]
    notes = []
    if constant:
        notes.append("The model's answer never changed, whatever the text. Check that it works: this is not a fix.")
    if not rows:
        notes.append("The run has no findings to replay. Attack the new model instead.")
    elif 2 * whole["rows"] <= len(rows):
        notes.append(
            f"Only {whole['rows']} of {len(rows)} rows could be replayed: the model gets {counts[ORIGINAL_WRONG]} "
            f"wrong before any edit, and gave no usable answer on {counts[ERROR]}."
        )
    return {
        "counts": {verdict: counts[verdict] for verdict in (STILL_BREAKS, FIXED, ORIGINAL_WRONG, ERROR)},
        "judged": whole["rows"],
        "rate": whole["rate"],
        "interval": whole["interval"],
        "by_kind": {
            kind: _still_breaking(finding for finding in findings if finding["kind"] == kind)
            for kind in sorted({finding["kind"] for finding in findings})
        },
        "notes": notes,
        "inconclusive": bool(notes),
        "rows": rows,
    }
