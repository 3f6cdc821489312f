"""Putting a run's successes to another victim: a new version of the model, or a different one."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from semdom.data.examples import Example
from semdom.metrics.statistics import wilson_interval
from semdom.runs.folder import RunFolder
from semdom.runs.records import is_success
from semdom.task import Goal, Task, as_label
from semdom.victims.base import Victim
from semdom.victims.meeting import ask_each, meet

STILL_BREAKS, FIXED, ORIGINAL_WRONG, ERROR = "still breaks", "fixed", "original now wrong", "error"


def replay_run(folder: RunFolder, victim: Victim, given_labels: Sequence[str] = ()) -> dict[str, Any]:
    """`rate` is the share of examples that fool this victim, among those whose original it gets right."""
    summary, rows = folder.summary(), list(filter(is_success, folder.rows()))
    examples = [Example(row["id"], tuple(row["original"]), as_label(row["label"] or "")) for row in rows]
    target = summary["settings"].get("target")
    task = meet(victim, examples, {}, labels=given_labels, target=target).task if rows else Task()
    before, after = (ask_each(victim, [tuple(row[key]) for row in rows]) for key in ("original", "adversarial"))
    results = []
    for row, example, old, new in zip(rows, examples, before, after, strict=True):
        result = {key: row[key] for key in ("id", "label", "original", "adversarial", "edits")}
        if isinstance(old, str) or isinstance(new, str):
            results.append(result | {"verdict": ERROR, "prediction": None})
            continue
        label, old, new = task.label_of(example.label) or "", task.read(old), task.read(new)
        fooled, right = Goal(task, label, old).judge(new).success, task.is_right(task.decide(old), label)
        verdict = ORIGINAL_WRONG if not right else STILL_BREAKS if fooled else FIXED
        results.append(result | {"verdict": verdict, "prediction": task.decide(new)})
    counts = Counter(result["verdict"] for result in results)
    judged = counts[STILL_BREAKS] + counts[FIXED]
    return {
        "counts": {verdict: counts[verdict] for verdict in (STILL_BREAKS, FIXED, ORIGINAL_WRONG, ERROR)},
        "rate": counts[STILL_BREAKS] / judged if judged else None,
        "interval": wilson_interval(counts[STILL_BREAKS], judged),
        "rows": results,
    }
