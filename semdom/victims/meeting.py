"""Getting a victim and the data to agree on a task, before any long work."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from semdom.data.examples import Example
from semdom.data.names import UNLABELLED
from semdom.data.presets import INFERENCE
from semdom.errors import SemdomError, VictimUnavailable, first_line
from semdom.task import Answer, Fields, Kind, Task, labels_in
from semdom.victims.base import Victim
from semdom.victims.checks import Checks, Examination
from semdom.victims.evidence import Evidence
from semdom.victims.labels import Outputs, are_numbers, could_be_class, match_labels
from semdom.victims.names import class_named, output_name
from semdom.victims.scores import Reading, settle_reading
from semdom.victims.thresholds import split_thresholds, thresholds_by_class

_PROBE_ROWS = 64
_ROWS_OF_EACH_LABEL = 4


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
    all_rows: Sequence[Example] = (),
) -> Meeting:
    """`rows` are those to be attacked. `spellings` and `all_rows` tell of the data outside that sample too."""
    thresholds = split_thresholds(threshold)
    needed = dict.fromkeys(label for row in rows for label in labels_in(row.label))
    data_labels = list(dict.fromkeys([*spellings, *needed]))
    expected = _expected_classes(data_labels, spellings, labels)
    victim.expect(expected)

    examination = Examination(victim)
    probed = _first_answers(victim, rows, examination)
    first, strangers = [answer for _, answer in probed], list(examination.alone.values())
    several = any(isinstance(row.label, tuple) and len(row.label) != 1 for row in all_rows or rows)
    reading = settle_reading(
        first,
        victim.labels,
        strangers=strangers,
        scale=victim.scale,
        multi_label=victim.multi_label or several,
        classes=len(expected),
        has_threshold=bool(thresholds),
    )
    probed = [(row, reading.read(answer)) for row, answer in probed]
    answers = list(map(reading.read, first + strangers))

    outputs = _outputs(victim, reading, answers, [*data_labels, *map(output_name, expected)])
    evidence = Evidence([(labels_in(row.label), _best_output(answer)) for row, answer in probed])
    renames, names, classes = match_labels(data_labels, needed, outputs, labels, evidence)
    if outputs.free_text:
        reading = reading._replace(names=[*renames, *classes])
        probed = [(row, reading.read(answer)) for row, answer in probed]
    task = Task(
        kind=_kind(reading, classes, rows[0].fields),
        classes=classes,
        outputs=renames,
        labels=names,
        spellings={name: spellings.get(label, name) for label, name in reversed(names.items()) if name},
        has_scores=reading.scale != "labels",
    )
    task = _with_goal(task, reading, thresholds, target)
    _refuse_what_is_unclear(victim, task, outputs, probed, several)
    return Meeting(task, examination.conclude(reading, expected), {row.id: answer for row, answer in probed})


def _expected_classes(data_labels: list[str], spellings: Mapping[str, Any], given: Sequence[str]) -> list[str]:
    """What a victim that must be told its classes should answer with."""
    if given and not any("=" in entry for entry in given):
        return list(dict.fromkeys(given))
    pairs = [entry.partition("=") for entry in given]
    renamed = {output_name(new or old) for old, _, new in pairs}
    if "0" in data_labels or "1" not in data_labels:
        renamed.add(UNLABELLED)
    written = sorted(str(spellings.get(label, label)) for label in data_labels if label not in renamed)
    return list(dict.fromkeys([*(old for old, _, _ in pairs), *written]))


def _probe_rows(rows: Sequence[Example]) -> list[Example]:
    """A seeded sample, in which a rare label has rows enough to show which output is its own."""
    order = list(range(len(rows)))
    Random(0).shuffle(order)
    if len({row.label for row in rows}) * _ROWS_OF_EACH_LABEL <= _PROBE_ROWS:
        met: Counter[Any] = Counter()
        is_spare = {}
        for index in order:
            met[rows[index].label] += 1
            is_spare[index] = met[rows[index].label] > _ROWS_OF_EACH_LABEL
        order.sort(key=is_spare.__getitem__)
    return [rows[index] for index in sorted(order[:_PROBE_ROWS])]


def _first_answers(victim: Victim, rows: Sequence[Example], examination: Examination) -> list[tuple[Example, Answer]]:
    """The checks come first, as they decide how the victim is asked."""
    probed = _probe_rows(rows)
    inputs = [row.fields for row in probed]
    with victim.scores_unread():
        examination.run(inputs)
        replies = ask_each(victim, inputs)
        answered = [(row, reply) for row, reply in zip(probed, replies, strict=True) if isinstance(reply, Answer)]
        if not answered:
            raise SemdomError(f"The victim failed on every row tried: {replies[0]}")
        examination.compare({row.fields: answer for row, answer in answered})
    return answered


def _best_output(answer: Answer) -> str:
    if answer.chosen and (not answer.scores or (len(answer.chosen) == 1 and answer.chosen[0] in answer.scores)):
        return answer.chosen[0]
    return max(answer.scores, key=answer.scores.__getitem__, default="")


def _outputs(victim: Victim, reading: Reading, answers: Sequence[Answer], listed: Sequence[str]) -> Outputs:
    if reading.lone_score:
        _, against, own = reading.lone_score
        others = sorted({name for answer in answers for name in answer.scores} - {against, own})
        made_up = against if against == f"not {own}" else None
        return Outputs([against, own, *others], ordered=True, complete=True, made_up=made_up)
    named = {name for answer in answers for name in answer.scores or answer.chosen or ()}
    if victim.labels and not (named.isdisjoint(victim.labels) and reading.scale != "labels"):
        return Outputs(victim.labels, ordered=True, complete=True, multi_label=reading.multi_label)
    free_text = reading.scale == "labels"
    scored = [answer.scores for answer in answers if answer.scores]
    seen = {name for scores in scored for name in scores}
    if free_text:
        seen = {name for answer in answers for name in answer.chosen or () if could_be_class(name, listed)}
    numbered = bool(seen) and are_numbers(seen)
    complete = not free_text and all(len(scores) == len(seen) > 1 for scores in scored)
    names = sorted(seen, key=int) if numbered else sorted(seen)
    ordered = numbered and (complete or all(name.isdecimal() for name in names))
    return Outputs(names, ordered, complete, free_text, multi_label=reading.multi_label)


def _kind(reading: Reading, classes: list[str], fields: Fields) -> Kind:
    if reading.multi_label:
        return "multi"
    return "inference" if len(fields) == 2 and len(classes) > 1 and set(classes) <= set(INFERENCE) else "single"


def _with_goal(task: Task, reading: Reading, thresholds: dict[str, float], target: str | None) -> Task:
    lone_class = class_named(task, reading.lone_score[-1]) if reading.lone_score else None
    name = None if target is None else class_named(task, target)
    if target is not None and name is None:
        raise SemdomError(f"--target {target!r} is not a label: {', '.join(task.classes)}.")
    return replace(task, thresholds=thresholds_by_class(thresholds, task, lone_class), target=name)


def _refuse_what_is_unclear(
    victim: Victim, task: Task, outputs: Outputs, probed: Sequence[tuple[Example, Answer]], several: bool
) -> None:
    if outputs.free_text and len(task.classes) < 2 and task.kind != "multi":
        known = f"only the class {task.classes[0]!r} is" if task.classes else "no class is"
        raise SemdomError(
            f"The victim gives only labels, and {known} known, so another class cannot be told from a refusal. "
            "List every class with --labels."
        )
    if task.thresholds and not (task.has_scores and victim.takes_thresholds):
        gives = "margins" if task.has_scores else "only labels"
        raise SemdomError(f"--threshold needs probabilities, and this victim gives {gives}. Leave it out.")
    scored = [(row, task.read(answer)) for row, answer in probed if answer.scores]
    decided = {name for _, answer in scored for name in answer.chosen or ()}
    if decided and decided.isdisjoint(task.classes):
        raise SemdomError(
            f"The victim decides {min(decided)!r}, but its scores are for {', '.join(task.classes)}. "
            "Name them in order with --labels."
        )
    if any(name not in answer.scores for _, answer in scored for name in task.thresholds):
        raise SemdomError("--threshold needs its label's score for every text. Make the victim return all its scores.")
    if task.kind == "multi" and scored and not task.thresholds and not victim.multi_label:
        _refuse_scores_that_do_not_fire(task, scored, several)


def _refuse_scores_that_do_not_fire(task: Task, scored: Sequence[tuple[Example, Answer]], several: bool) -> None:
    """The victim has not said that it is multi-label, so its scores must behave so."""
    remedy = "If each label fires on its own, say at what score, as in --threshold 0.5."
    if several:
        sums = [sum(answer.scores.values()) for _, answer in scored]
        if len(task.classes) > 1 and len(set(map(str, scored))) > 1 and all(abs(total - 1) < 1e-3 for total in sums):
            raise SemdomError(f"Some rows have several labels or none, but the victim's scores sum to 1. {remedy}")
        return
    fired = best = everything = 0
    for row, answer in scored:
        labels, decision = labels_in(task.label_of(row.label)), task.decide(answer) or ()
        fired += any(label in decision for label in labels)
        best += _best_output(answer) in labels
        everything += len(decision) == len(task.classes) > 2
    if best - fired >= max(2, 0.3 * len(scored)) or everything >= max(2, 0.7 * len(scored)):
        raise SemdomError(
            f"The victim's scores do not sum to 1, nor do they mark the rows' labels by passing 0.5. {remedy} "
            "If the highest score wins, divide the scores by their sum."
        )
