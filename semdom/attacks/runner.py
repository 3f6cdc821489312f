"""Running a recipe over a data set into a run folder, as one rank of one or several."""

import dataclasses
import logging
from collections.abc import Callable, Container, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import semdom
from semdom.attacks.clock import Clock, slowest_rank
from semdom.attacks.engine import Engine
from semdom.attacks.inputs import read_examples, read_language, read_limits, rows_to_attack
from semdom.attacks.recipes import build_search, find_recipe
from semdom.attacks.resuming import identify, require_same_answers, require_same_run
from semdom.attacks.rows import RowAttack
from semdom.attacks.rules import RuleTester
from semdom.attacks.search import Search
from semdom.attacks.settings import DEFAULT_BUDGET, AttackSettings
from semdom.attacks.toolkit import Toolkit
from semdom.data.examples import Example
from semdom.data.presets import PRESETS
from semdom.errors import SemdomError, VictimUnavailable
from semdom.files import exclusive, require_same_settings
from semdom.runs.folder import RunFolder
from semdom.runs.records import Result, Summary
from semdom.task import Answer, Fields, Task
from semdom.text.language import ENGLISH
from semdom.victims.base import Victim
from semdom.victims.checks import MAX_TEXTS, Checks, restore_victim
from semdom.victims.loading import load_victim
from semdom.victims.meeting import ask_each, meet

_ROWS_IN_FLIGHT = {"cpu": 320, "cuda": 1024}
_ERRORS_IN_A_ROW = 50
# Rules get this many times fewer queries than the rows do.
_ROWS_TO_RULES = 10
_log = logging.getLogger("semdom")

Watcher = Callable[[Iterator[Result], int, int], Iterator[Result]]


class Shard(NamedTuple):
    rank: int = 0
    ranks: int = 1
    local_rank: int = 0

    def take_device(self) -> None:
        """Make this rank's GPU the current one, also for a victim that calls `.cuda()` itself."""
        if self.ranks > 1:
            import torch

            if torch.cuda.is_available():
                torch.cuda.set_device(self.local_rank % torch.cuda.device_count())


class Runner:
    def __init__(self, victim: Any, data: Any, out: str | Path, settings: AttackSettings, shard: Shard) -> None:
        preset = PRESETS.get(data) if isinstance(data, str) else None
        self.budget = settings.budget or (preset.budget if preset else DEFAULT_BUDGET)
        self.settings = dataclasses.replace(settings, budget=self.budget)
        self.victim_source, self.folder, self.shard = victim, RunFolder(out), shard
        shard.take_device()
        self.recipe = find_recipe(settings.recipe)
        self.examples = read_examples(data, settings)
        self.rows = rows_to_attack(self.examples.rows, settings)
        self.limits = read_limits(settings, self.examples.text_columns)
        self.language = read_language(settings.language, self.examples.rows)
        self.record = identify(self.settings, victim, data, self.rows)

    def run(self, watch: Watcher, conclude: Callable[[RunFolder, Summary], None]) -> None:
        """Attack this rank's unfinished rows. The rank that finishes last merges and calls `conclude`.

        Ranks share only files, so a slow one cannot time the others out, nor a dead one hang them.
        """
        folder, shard = self.folder, self.shard
        with exclusive(folder.path, f".lock-{shard.rank}" if shard.rank else ".lock"):
            with folder.mutex():
                saved = folder.saved_facts()
                stored = [(row["id"], row["status"]) for row in folder.stored_rows()]
            done = {number for number, status in stored if status != "error"}
            if saved:
                require_same_run(folder, saved, self.record)
            victim = load_victim(self.victim_source, batch_size=self.settings.batch_size)
            mine = self.rows[shard.rank :: shard.ranks]
            pending = [row for row in mine if row.id not in done]
            if pending and (cost := victim.cost(len(pending) * self.budget + self._rule_budget + MAX_TEXTS)):
                _log.warning("%s", cost)
            task, checks, known = self._resume(victim, saved) if saved else self._meet(victim)
            if len(pending) < len(mine):
                _log.warning("Reusing %d rows of %s, as the victim answers as before.", len(done), folder.path)
            if not pending and folder.summary_file.exists():
                return
            search, models = self._prepare(victim, task, checks, saved)
            attack = RowAttack(search, task, self.budget, self.limits, victim.visible_lengths, checks.noisy)
            finished = _unless_victim_is_down(self._attack(attack, victim, pending, known), dict(stored))
            with folder.at_work(shard.rank):
                if pending:  # rows that raised are tried again, also in a finished run
                    folder.summary_file.unlink(missing_ok=True)
                self._store(watch(finished, len(mine), len(mine) - len(pending)), models)
            with folder.mutex():
                is_whole = folder.is_idle() and len({row["id"] for row in folder.stored_rows()}) == len(self.rows)
                if is_whole and not folder.summary_file.exists():
                    folder.merge()
                    facts: Any = {**(folder.saved_facts() or {}), **slowest_rank(folder.path)}
                    conclude(folder, facts | self._rules(attack, victim))

    @property
    def _rule_budget(self) -> int:
        given = self.settings.rule_queries
        return self.budget * len(self.rows) // _ROWS_TO_RULES if given is None else given

    def _rules(self, attack: RowAttack, victim: Victim) -> Summary:
        if not attack.search.sources or self._rule_budget < 1:
            return {}

        def ask(inputs: Sequence[Fields]) -> list[Answer | str]:
            return [each if isinstance(each, str) else attack.task.read(each) for each in ask_each(victim, inputs)]

        tester = RuleTester(attack.search.sources, attack.task, self.limits, ask, attack.noisy)
        rules, queries = tester.rules(self.folder.rows(), self._rule_budget)
        return {"rules": rules, "rule_queries": queries}

    def _meet(self, victim: Victim) -> tuple[Task, Checks, dict[int, Answer]]:
        settings = self.settings
        options: dict[str, Any] = {"labels": settings.labels, "threshold": settings.threshold}
        options["all_rows"] = self.examples.rows
        return meet(victim, self.rows, self.examples.spellings, target=settings.target, **options)

    def _resume(self, victim: Victim, saved: Summary) -> tuple[Task, Checks, dict[int, Answer]]:
        task, checks = Task(**saved["task"]), Checks(**saved.get("checks", {}))
        require_same_settings(self.folder.path, saved["settings"], {"victim_identity": victim.identity()})
        restore_victim(victim, checks)
        require_same_answers(self.folder, victim, task, checks.noisy)
        return task, checks, {}

    def _prepare(
        self, victim: Victim, task: Task, checks: Checks, saved: Summary | None
    ) -> tuple[Search, dict[str, Any]]:
        """Build the search, and only then claim the folder. Returns it with the models that are timed."""
        labelled = [row._replace(label=task.label_of(row.label)) for row in self.examples.rows]
        tools = Toolkit(self.settings, task, self.language, labelled, self.folder.path)
        search = build_search(self.recipe, tools)
        if search.needs_scores and not task.has_scores:
            raise SemdomError(
                f"The recipe {self.record['recipe']} needs scores, and this victim gives only labels. "
                "Use --recipe semdom."
            )
        if search.needs_english and self.language.code != ENGLISH:
            raise SemdomError(
                f"The recipe {self.record['recipe']} knows only English, and the texts are in {self.language.name}. "
                "Use --recipe semdom."
            )
        held: dict[str, Any] = {"victim": victim, **tools.loaded}
        models = {role: model.runner for role, model in held.items() if hasattr(model, "runner")}
        if "victim" in models:
            models["victim"].width_step = search.width_step
        revisions = {role: {"source": model.source, "revision": model.revision} for role, model in models.items()}
        if saved:
            require_same_settings(self.folder.path, saved["models"], revisions)
            return search, models
        facts: Summary = {
            "settings": self.record | {"victim_identity": victim.identity()},
            "task": dataclasses.asdict(task),
            "checks": dataclasses.asdict(checks),
            "columns": self.examples.text_columns,
            "language": self.language.code,
            "kinds_not_tried": dict(search.kinds_not_tried),
            "versions": {"semdom": semdom.__version__} | {name: version(name) for name in ("torch", "transformers")},
            "models": revisions,
        }
        with self.folder.mutex():
            self.folder.write_facts(facts)
        return search, models

    def _attack(
        self, attack: RowAttack, victim: Victim, pending: list[Example], known: dict[int, Answer]
    ) -> Iterator[Result]:
        def ask(inputs: Sequence[Fields]) -> list[Answer]:
            return [attack.task.read(answer) for answer in victim(inputs)]

        jobs = (attack.start(row, attack.task.read(known[row.id]) if row.id in known else None) for row in pending)
        engine = Engine(ask, _ROWS_IN_FLIGHT["cuda" if victim.is_on_gpu else "cpu"])
        return map(attack.finish, engine.run(jobs))

    def _store(self, rows: Iterator[Result], models: dict[str, Any]) -> None:
        clock = Clock(self.folder.path, self.shard.rank, models)
        with self.folder.appender(self.shard.rank) as append:
            for row in rows:
                append(row)
                clock.save(every=2.0)
        clock.save()


def _unless_victim_is_down(rows: Iterator[Result], raised_before: Container[int]) -> Iterator[Result]:
    """Hold errors back until a row ends well. A long string of them is the victim's failure, not the rows'."""
    errors: list[Result] = []
    for row in rows:
        errors.append(row)
        if row["status"] != "error" or row["id"] in raised_before:
            yield from errors
            errors = []
        elif len(errors) >= _ERRORS_IN_A_ROW:
            raise VictimUnavailable(
                f"The victim failed on {len(errors)} rows in a row ({row['reason']}). "
                "Run the same command again to resume."
            )
    yield from errors
