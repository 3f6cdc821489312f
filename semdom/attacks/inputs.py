"""Reading the rows to attack, and what may change in them."""

from collections.abc import Sequence
from typing import Any

from semdom.attacks.settings import MAX_CHARACTERS, AttackSettings
from semdom.data.columns import normal_name
from semdom.data.examples import Example, Examples, load_examples, sample
from semdom.errors import SemdomError
from semdom.text.document import Limits
from semdom.text.language import ENGLISH, Language, load_language, normal_code
from semdom.text.word_lists import UNKNOWN, likely_language

_LANGUAGE_ROWS = 200


def read_examples(data: Any, settings: AttackSettings) -> Examples:
    return load_examples(
        data,
        text_columns=settings.text_columns,
        label_column=settings.label_column,
        split=settings.split,
        data_dir=settings.data_dir,
    )


def rows_to_attack(rows: Sequence[Example], settings: AttackSettings) -> list[Example]:
    chosen = sample(rows, settings.n, settings.seed)
    for row in chosen:
        if (length := sum(map(len, row.fields))) > MAX_CHARACTERS:
            raise SemdomError(f"Data row {row.id + 1} has {length:,} characters; the limit is {MAX_CHARACTERS:,}.")
    return chosen


def read_limits(settings: AttackSettings, text_columns: list[str]) -> Limits:
    editable = [normal_name(name) for name in settings.edit_columns] or text_columns[-1:]
    if unknown := [name for name in editable if name not in text_columns]:
        raise SemdomError(f"--edit-columns names {unknown[0]!r}, but the texts are in {', '.join(text_columns)}.")
    fields = [index for index, name in enumerate(text_columns) if name in editable]
    return Limits(fields, settings.protected_patterns(), settings.max_edits)


def read_language(given: str | None, rows: Sequence[Example], default: str = ENGLISH) -> Language:
    """The language that was set, which the texts must not plainly contradict, or else the texts' own."""
    language = load_language(normal_code(given or default))
    likely = likely_language((row.fields[-1] for row in sample(rows, _LANGUAGE_ROWS, seed=0)), language.code)
    if given and likely not in (language.code, UNKNOWN):
        raise SemdomError(
            f"The texts are in {load_language(likely).name}, not {language.name}, so the edits would not suit them. "
            f"Pass --language {likely}, or leave it out."
        )
    return language if given else load_language(likely)
