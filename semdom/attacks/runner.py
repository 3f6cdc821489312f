"""Running a recipe over a data set into a run folder, as one rank of one or several."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import torch

import semdom
from semdom.attacks.clock import Clock, slowest_rank
from semdom.attacks.engine import Engine
from semdom.attacks.folder import FORMAT_VERSION, RunFolder
from semdom.attacks.inputs import first_answers, read_examples, read_limits
from semdom.attacks.recipes import find_recipe
from semdom.attacks.rows import Row, RowAttack
from semdom.attacks.settings import DEFAULT_BUDGET, AttackSettings
from semdom.attacks.toolkit import Toolkit
from semdom.datamodules.examples import fingerprint
from semdom.datamodules.presets import PRESETS
from semdom.errors import SemdomError, VictimUnavailable
from semdom.files import content_stamp, exclusive, require_same_settings, write_json
from semdom.text.tagging import penn_tag
from semdom.user_code import is_reference, referenced_file
from semdom.victims.base import Answer, Fields, output_name
from semdom.victims.labels import LabelMap, gives_scores, match_labels
from semdom.victims.loading import describe_victim, load_victim

_ROWS_IN_FLIGHT = {"cpu": 320, "cuda": 1024}
_ERRORS_IN_A_ROW = 50
_LOCATIONS = ("data", "data_dir")

Watcher = Callable[[Iterator[Row], int, int], Iterator[Row]]


class Shard(NamedTuple):
    rank: int = 0
    ranks: int = 1
    local_rank: int = 0

    def device(self) -> torch.device:
        if torch.cuda.is_available():
            return torch.device("cuda", self.local_rank % torch.cuda.device_count())
        return torch.device("cpu")


def _stamp(source: Any) -> str | None:
    """Tells a local model from the one that had its name before."""
    if not isinstance(source, str) or "://" in source:
        return None
    return content_stamp(referenced_file(source) if is_reference(source) else Path(source).expanduser())


class Runner:
    def __init__(self, victim: Any, data: Any, out: str | Path, settings: AttackSettings, shard: Shard) -> None:
        preset = PRESETS.get(data) if isinstance(data, str) else None
        budget = settings.budget or (preset.budget if preset else DEFAULT_BUDGET)
        self.settings = dataclasses.replace(settings, budget=budget)
        self.victim_source, self.folder, self.shard = victim, RunFolder(out), shard
        self.recipe = find_recipe(settings.recipe)
        self.rows, self.text_columns, self.spellings = read_examples(data, settings)
        self.limits = read_limits(settings, self.text_columns)
        self.record = vars(self.settings) | {
            "recipe": getattr(settings.recipe, "__name__", settings.recipe),
            "victim": describe_victim(victim),
            "data": str(data) if isinstance(data, str | Path) else f"python:{type(data).__name__}",
            "data_content": fingerprint(self.rows),
            "victim_content": _stamp(victim),
            "checkpoint_content": _stamp(settings.checkpoint),
        }

    def run(self, watch: Watcher, conclude: Callable[[RunFolder, dict[str, Any]], None]) -> None:
        """Attack this rank's unfinished rows. The rank that finishes last merges and calls `conclude`.

        Ranks share only files, so a slow one cannot time the others out, nor a dead one hang them.
        """
        folder, shard = self.folder, self.shard
        with exclusive(folder.path, f".lock-{shard.rank}" if shard.rank else ".lock"):
            with folder.mutex():
                saved, done = self._saved_state(), folder.finished_ids()
            mine = self.rows[shard.rank :: shard.ranks]
            if pending := [row for row in mine if row.id not in done]:
                self._attack(pending, saved, lambda rows: watch(rows, len(mine), len(mine) - len(pending)))
            with folder.mutex():
                if len(folder.finished_ids()) == len(self.rows) and (pending or not folder.summary_file.exists()):
                    folder.merge()
                    conclude(folder, folder.read(folder.settings_file) | slowest_rank(folder.path))

    def _saved_state(self) -> dict[str, Any] | None:
        folder = self.folder
        if not folder.settings_file.exists():
            if folder.results.exists() or folder.summary_file.exists():
                raise SemdomError(f"{folder.path} holds results but no settings.json. Use a new folder.")
            return None
        saved = folder.read(folder.settings_file)
        compared = {key: value for key, value in saved["settings"].items() if key not in _LOCATIONS}
        require_same_settings(folder.path, compared, self.record)
        return saved

    def _attack(self, pending: list[Any], saved: dict[str, Any] | None, watch: Any) -> None:
        device = self.shard.device()
        victim = load_victim(self.victim_source, device)
        tools = Toolkit(self.settings, device)
        search = self.recipe(tools)
        models = {
            role: model.runner for role, model in {"victim": victim, **tools.loaded}.items() if hasattr(model, "runner")
        }
        for role in models.keys() - {"proposer", "encoder"}:
            models[role].width_step = getattr(search, "width_step", 1)
        penn_tag("load")  # the lexicon is a model too
        clock = Clock(self.folder.path, self.shard.rank, models)
        known: dict[int, Answer] = {}
        if saved is None:
            saved, known = self._begin(victim, search, models)
        labels = LabelMap(**saved["labels"])

        def ask(inputs: Sequence[Fields]) -> list[Answer]:
            return [labels.rename(answer) for answer in victim(inputs)]

        target = None if self.settings.target is None else output_name(self.settings.target)
        attack = RowAttack(
            search, saved["settings"]["budget"], self.limits, victim.visible_lengths, target, saved["classes"]
        )
        jobs = (
            attack.start(
                row._replace(label=labels.data.get(row.label or "")),
                labels.rename(known[row.id]) if row.id in known else None,
            )
            for row in pending
        )
        finished = map(attack.finish, Engine(ask, _ROWS_IN_FLIGHT[device.type]).run(jobs))
        with self.folder.appender(self.shard.rank) as append:
            for row in watch(_unless_victim_is_down(finished)):
                append(row)
                clock.save(every=2.0)
        clock.save()

    def _begin(self, victim: Any, search: Any, models: dict[str, Any]) -> tuple[dict[str, Any], dict[int, Answer]]:
        """Check the labels on the victim's first answers, and only then claim the folder."""
        known = first_answers(victim, self.rows)
        scores = gives_scores(list(known.values()))
        if getattr(search, "needs_scores", False) and not scores:
            raise SemdomError(
                f"The recipe {self.record['recipe']} needs scores, and this victim gives only labels. "
                "Use --recipe semdom."
            )
        probes = [(row.label, known[row.id]) for row in self.rows if row.id in known]
        data_labels = {row.label for row in self.rows if row.label is not None}
        labels = match_labels(data_labels, victim.labels, self.settings.labels, probes)
        classes = {
            *labels.data.values(),
            *(name for answer in known.values() for name in labels.rename(answer)),
        }
        target = self.settings.target
        if target is not None and output_name(target) not in classes | set(map(output_name, self.settings.labels)):
            raise SemdomError(f"--target {target!r} is not a label: {', '.join(sorted(filter(None, classes)))}.")
        state = {
            "format_version": FORMAT_VERSION,
            "settings": self.record,
            "labels": labels._asdict(),
            "classes": sorted(filter(None, classes)),
            "spellings": {name: self.spellings.get(label, name) for label, name in labels.data.items() if name},
            "gives_scores": scores,
            "columns": self.text_columns,
            "versions": {"semdom": semdom.__version__} | {name: version(name) for name in ("torch", "transformers")},
            "models": {role: {"source": model.source, "revision": model.revision} for role, model in models.items()},
        }
        with self.folder.mutex():
            write_json(self.folder.settings_file, state)
        return state, known


def _unless_victim_is_down(rows: Iterator[Row]) -> Iterator[Row]:
    """Hold errors back until a row ends well. A long string of them is the victim's failure, not the rows'."""
    errors: list[Row] = []
    for row in rows:
        errors.append(row)
        if row["status"] != "error":
            yield from errors
            errors = []
        elif len(errors) >= _ERRORS_IN_A_ROW:
            raise VictimUnavailable(
                f"The victim failed on {len(errors)} rows in a row ({row['reason']}). "
                "Run the same command again to resume."
            )
    yield from errors
