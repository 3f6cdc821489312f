"""A run's identity: making sure that a folder's rows came from this victim and this recipe."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from semdom.attacks.recipes import FIRST_REVISION, recipe_revision
from semdom.attacks.settings import AttackSettings
from semdom.data.examples import Example, fingerprint
from semdom.errors import SemdomError
from semdom.files import content_stamp, require_same_settings
from semdom.runs.folder import RunFolder
from semdom.runs.records import Attempt, Result, Summary
from semdom.secrecy import without_secrets
from semdom.task import Answer, Fields, Task, as_label
from semdom.text.edits import Edit, apply_to_fields
from semdom.user_code import is_reference, referenced_file
from semdom.victims.base import Victim
from semdom.victims.checks import MAX_TEXTS
from semdom.victims.loading import describe_victim
from semdom.victims.meeting import ask_each

# The content is compared instead, as a rerun may find its files elsewhere.
_LOCATIONS = ("data", "data_dir")
# Other hardware and other batches round differently.
_TOLERANCE = 1e-3
_ROWS_SEARCHED = 2000
# Of a noisy victim's answers, this share may differ by more than `_NOISE`.
_NOISY_SHARE, _NOISE = 0.4, 0.25


def _stamp(source: Any) -> str | None:
    """Tells a local file or model from the one that had its name before."""
    if not isinstance(source, str) or "://" in source:
        return None
    return content_stamp(referenced_file(source) if is_reference(source) else Path(source).expanduser())


def identify(settings: AttackSettings, victim: Any, data: Any, rows: Sequence[Example]) -> dict[str, Any]:
    """The settings of a run, with hashes of what they name."""
    files = [settings.recipe, settings.neighbours, settings.encoder, settings.language, *settings.edits]
    return settings.public() | {
        "revision": recipe_revision(settings.recipe, on_pairs=any(len(row.fields) > 1 for row in rows)),
        "victim": describe_victim(victim),
        "data": without_secrets(str(data)) if isinstance(data, str | Path) else f"python:{type(data).__name__}",
        "data_content": fingerprint(rows),
        "victim_content": _stamp(victim),
        "checkpoint_content": _stamp(settings.checkpoint),
        "recipe_content": list(filter(None, map(_stamp, files))),
    }


def require_todays_recipe(folder: RunFolder, saved: Summary) -> None:
    recipe = saved["settings"]["recipe"]
    if saved["settings"].get("revision", FIRST_REVISION) != recipe_revision(recipe, len(saved["columns"]) > 1):
        raise SemdomError(
            f"{folder.path} was made by another version of the recipe {recipe}, whose rows would not "
            "compare with today's. It still opens as it is; attack into a new folder."
        )


def require_same_run(folder: RunFolder, saved: Summary, wanted: Mapping[str, Any]) -> None:
    settings = saved["settings"]
    require_todays_recipe(folder, saved)
    require_same_settings(folder.path, {key: settings[key] for key in settings if key not in _LOCATIONS}, wanted)


def _probes(rows: list[Result]) -> Iterator[tuple[Result, Fields, Attempt]]:
    """Mostly edited texts near the boundary, where two versions of a model differ first."""
    found = [(row, finding) for row in rows for finding in row["findings"][:1]]
    held = [(row, row["closest"]) for row in rows if row["closest"]]
    originals = [
        (row, Attempt(edits=[], prediction=row["original_prediction"], confidence=row["confidence_before"]))
        for row in rows
    ]
    for group in zip_longest(found, held, originals):
        for row, attempt in filter(None, group):
            yield row, apply_to_fields(row["original"], [Edit(**edit) for edit in attempt["edits"]]), attempt


def _agrees(task: Task, row: Result, stored: Attempt, answer: Answer, tolerance: float) -> bool:
    confidence = task.confidence(answer, as_label(row["label"] or ""))
    if confidence is not None and stored["confidence"] is not None:
        if abs(confidence - stored["confidence"]) > tolerance:
            return False
        if tolerance > _TOLERANCE:
            return True
    return task.decide(answer) == (None if stored["prediction"] is None else as_label(stored["prediction"]))


def require_same_answers(folder: RunFolder, victim: Victim, task: Task, noisy: bool) -> None:
    rows = [row for row in islice(folder.stored_rows(), _ROWS_SEARCHED) if row["status"] != "error"]
    probes = list(islice(_probes(rows), MAX_TEXTS))
    replies = ask_each(victim, [fields for _, fields, _ in probes])
    answered = [(probe, reply) for probe, reply in zip(probes, replies, strict=True) if isinstance(reply, Answer)]
    if probes and not answered:
        raise SemdomError(f"The victim failed on every row tried: {replies[0]}")
    changed = [
        row["id"]
        for (row, _, stored), answer in answered
        if not _agrees(task, row, stored, task.read(answer), _NOISE if noisy else _TOLERANCE)
    ]
    if len(changed) > (_NOISY_SHARE * len(answered) if noisy else 0):
        raise SemdomError(
            f"The victim has changed since {folder.path} was started: it answers {len(changed)} of {len(answered)} "
            f"stored texts differently, first in row {changed[0]}. Use a new folder."
        )
