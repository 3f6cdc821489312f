"""Getting a victim and the data to agree on a task, before any long work."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from semdom.data.examples import Example, sample
from semdom.data.presets import INFERENCE
from semdom.errors import SemdomError, VictimUnavailable, first_line
from semdom.task import Answer, Fields, Task
from semdom.victims.base import Victim, output_name
from semdom.victims.checks import Checks, check_victim
from semdom.victims.labels import match_labels

_PROBE_ROWS = 64


class Meeting(NamedTuple):
    task: Task
    checks: Checks
    # Answers by row id, not yet `read`. They serve as those rows' first queries.
    answers: dict[int, Answer]


def ask_each(victim: Victim, inputs: Sequence[Fields]) -> list[Answer | str]:
    """An answer for each input, or the victim's error. Halving spares those batched with one that it chokes on."""
    try:
        return list(victim(inputs)) if inputs else []
    except VictimUnavailable:
        raise
    except Exception as error:
        half = len(inputs) // 2
        return [*ask_each(victim, inputs[:half]), *ask_each(victim, inputs[half:])] if half else [first_line(error)]


def meet(
    victim: Victim,
    rows: Sequence[Example],
    spellings: Mapping[str, Any],
    *,
    labels: Sequence[str] = (),
    threshold: Sequence[str] = (),
    target: str | None = None,
) -> Meeting:
    """`rows` are those to be attacked. `spellings` has every label of the data, also of rows outside the sample."""
    written = sorted(map(str, spellings.values() or {row.label for row in rows if row.label}))
    victim.expect([entry.rpartition("=")[2] for entry in labels] or written)
    probed = sample(rows, _PROBE_ROWS, seed=0)
    replies = ask_each(victim, [row.fields for row in probed])
    answered = [(row, reply) for row, reply in zip(probed, replies, strict=True) if isinstance(reply, Answer)]
    if not answered:
        raise SemdomError(f"The victim failed on every row tried: {replies[0]}")
    checks = check_victim(victim, [row.fields for row, _ in answered])
    data_labels = {str(row.label) for row in rows if row.label is not None}
    probes = [(row.label, answer.scores or dict.fromkeys(answer.chosen or (), 1.0)) for row, answer in answered]
    outputs, names = match_labels(data_labels, victim.labels, labels, probes)
    seen = {outputs.get(name, name) for _, scores in probes for name in scores}
    classes = sorted(filter(None, {*names.values(), *seen}))
    if target is not None and output_name(target) not in {*classes, *map(output_name, labels)}:
        raise SemdomError(f"--target {target!r} is not a label: {', '.join(classes)}.")
    task = Task(
        kind="inference" if len(rows[0].fields) == 2 and set(classes) == set(INFERENCE) else "single",
        classes=classes,
        outputs=outputs,
        labels=names,
        spellings={name: spellings.get(label, name) for label, name in names.items() if name},
        target=None if target is None else output_name(target),
        has_scores=all(answer.scores for _, answer in answered),
    )
    return Meeting(task, checks, {row.id: answer for row, answer in answered})
