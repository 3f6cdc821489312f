"""Getting the data and the victim to agree before any long work."""

from collections.abc import Sequence
from typing import Any

from semdom.attacks.case import Limits
from semdom.attacks.engine import Engine, Job, Ledger, Query, Step
from semdom.attacks.settings import MAX_CHARACTERS, AttackSettings
from semdom.datamodules.columns import normal_name
from semdom.datamodules.examples import Example, Examples, load_examples, sample
from semdom.errors import SemdomError
from semdom.victims.base import Answer, Victim

_PROBE_ROWS = 64


def read_examples(data: Any, settings: AttackSettings) -> Examples:
    examples = load_examples(
        data,
        text_columns=settings.text_columns,
        label_column=settings.label_column,
        split=settings.split,
        data_dir=settings.data_dir,
    )
    rows = sample(examples.rows, settings.n, settings.seed)
    for row in rows:
        if (length := sum(map(len, row.fields))) > MAX_CHARACTERS:
            raise SemdomError(f"Data row {row.id + 1} has {length:,} characters; the limit is {MAX_CHARACTERS:,}.")
    return examples._replace(rows=rows)


def read_limits(settings: AttackSettings, text_columns: list[str]) -> Limits:
    editable = [normal_name(name) for name in settings.edit_columns] or text_columns[-1:]
    if unknown := [name for name in editable if name not in text_columns]:
        raise SemdomError(f"--edit-columns names {unknown[0]!r}, but the texts are in {', '.join(text_columns)}.")
    fields = [index for index, name in enumerate(text_columns) if name in editable]
    return Limits(fields, settings.protected_patterns(), settings.max_edits)


def ask_once(victim: Victim, rows: Sequence[Example]) -> dict[int, Job]:
    """Put each row to the victim. A job holds the answer as its result, or the victim's error."""

    def ask(row: Example) -> Step[Answer]:
        return (yield Query([row.fields]))[0]

    jobs = Engine(victim, _PROBE_ROWS).run(Job(ask(row), Ledger(1), row) for row in rows)
    return {job.subject.id: job for job in jobs}


def first_answers(victim: Victim, rows: Sequence[Example]) -> dict[int, Answer]:
    """Answers for some rows, to learn the victim's labels. They serve as those rows' first queries."""
    jobs = ask_once(victim, sample(rows, _PROBE_ROWS, seed=0))
    answers = {number: job.result for number, job in jobs.items() if not job.error}
    if not answers:
        raise SemdomError(f"The victim failed on every row tried: {next(iter(jobs.values())).error}")
    return answers
