"""Putting a run's successes to another victim: a new version of the model, or a different one."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from semdom.attacks.folder import RunFolder
from semdom.attacks.goal import Goal
from semdom.attacks.inputs import ask_once
from semdom.datamodules.examples import Example
from semdom.errors import SemdomError
from semdom.metrics.attack import is_success
from semdom.metrics.statistics import wilson_interval
from semdom.victims.base import Victim, output_name
from semdom.victims.labels import match_labels, prediction

STILL_BREAKS, FIXED, ORIGINAL_WRONG, ERROR = "still breaks", "fixed", "original now wrong", "error"


def replay_run(folder: RunFolder, victim: Victim, given_labels: Sequence[str] = ()) -> dict[str, Any]:
    """`rate` is the share of examples that fool this victim, among those whose original it gets right."""
    summary, rows = folder.summary(), list(filter(is_success, folder.rows()))
    before, after = (
        ask_once(victim, [Example(row["id"], tuple(row[key]), row["label"]) for row in rows])
        for key in ("original", "adversarial")
    )
    probes = [(job.subject.label, job.result) for job in before.values() if not job.error]
    if rows and not probes:
        raise SemdomError(f"The victim failed on every row: {before[rows[0]['id']].error}")
    labels = match_labels({row["label"] for row in rows}, victim.labels, given_labels, probes) if rows else None
    target = summary["settings"].get("target")
    results = []
    for row in rows:
        assert labels
        old, new = before[row["id"]], after[row["id"]]
        result = {key: row[key] for key in ("id", "label", "original", "adversarial", "edits")}
        if old.error or new.error:
            results.append(result | {"verdict": ERROR, "prediction": None})
            continue
        label, answer = labels.data[row["label"]] or row["label"], labels.rename(new.result)
        fooled = Goal(label, target and output_name(target)).judge(answer).success
        right = prediction(labels.rename(old.result)) == label
        verdict = ORIGINAL_WRONG if not right else STILL_BREAKS if fooled else FIXED
        results.append(result | {"verdict": verdict, "prediction": prediction(answer)})
    counts = Counter(result["verdict"] for result in results)
    judged = counts[STILL_BREAKS] + counts[FIXED]
    return {
        "counts": {verdict: counts[verdict] for verdict in (STILL_BREAKS, FIXED, ORIGINAL_WRONG, ERROR)},
        "rate": counts[STILL_BREAKS] / judged if judged else None,
        "interval": wilson_interval(counts[STILL_BREAKS], judged),
        "rows": results,
    }
