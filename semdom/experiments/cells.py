"""A grid as cells: units of work that are each done once, in any process, when those they need are done."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from semdom.api.attack import attack
from semdom.api.audit import audit
from semdom.api.quality import score_quality
from semdom.api.replay import replay
from semdom.attacks.resuming import require_todays_recipe
from semdom.data.examples import fingerprint, load_examples, sample
from semdom.data.presets import PRESETS, local_file
from semdom.errors import SemdomError
from semdom.experiments.candidates import top_candidates
from semdom.experiments.grid import Grid, ModelSpec, Study
from semdom.files import content_stamp, read_json, require_same_settings, write_json
from semdom.judging.quality import NO_SYN, QualityScorer
from semdom.preemption import run_child
from semdom.runs.folder import RunFolder
from semdom.task import Answer
from semdom.urls import is_url
from semdom.user_code import is_reference, referenced_file
from semdom.victims.loading import load_victim
from semdom.victims.meeting import ask_each, meet

STAGES = ("train", "attack", "measure")
_BASELINES_WITH_PROPOSER = ("bae", "bert-attack")
_BASELINES_WITHOUT = ("pwws", "textfooler")
_ACCURACY_ROWS = 1000
_scorer = lru_cache(maxsize=1)(QualityScorer)


def source_stamp(source: str) -> str | None:
    if is_url(source):
        return None
    return content_stamp(referenced_file(source) if is_reference(source) else Path(source).expanduser())


@dataclass
class Cell:
    name: str
    stage: str
    spec: dict[str, Any]
    work: Callable[[], Any]
    needs: list[str] = field(default_factory=list)
    # The names of what it reads. Those that are local files are hashed.
    inputs: list[Any] = field(default_factory=list)
    # A finished victim that it attacks, which may change behind its name.
    outside_victim: str | None = None


class Experiment:
    def __init__(self, grid: Grid, out: Path, data_dir: str | None = None, neighbours: str | None = None) -> None:
        self.grid, self.out, self.data_dir, self.neighbours = grid, out, data_dir, neighbours
        self._stamp = cache(source_stamp)
        found: dict[str, Cell] = {}
        for cell in self._cells():
            found.setdefault(cell.name, cell)  # tables share runs
        self.cells = sorted(found.values(), key=lambda cell: STAGES.index(cell.stage))

    def main_run(self, dataset: str, victim: str, recipe: str) -> str:
        return "runs/" + re.sub(r"[^\w.-]+", "_", f"{dataset}-{victim}-{recipe}")

    def study_run(self, study: Study, proposer: str) -> str:
        return f"runs/{study.dataset}-{study.victim}-{study.rows or 'all'}-with-{proposer}"

    def _marker(self, name: str) -> Path:
        return self.out / "cells" / f"{name}.json"

    def result(self, name: str) -> Any:
        return read_json(self._marker(name))["result"] if self._marker(name).exists() else None

    def has_cells_of_release_0_1(self) -> bool:
        return any("sources" not in read_json(marker) for marker in (self.out / "cells").rglob("*.json"))

    def _sources(self, cell: Cell) -> dict[str, str]:
        """Hashes of the files that a cell reads, and of how the cells that it needs were made."""
        stamps = {f"the content of {name}": self._stamp(name) for name in cell.inputs if isinstance(name, str)}
        for name in cell.needs:
            if self._marker(name).exists():
                marker = read_json(self._marker(name))
                stamps[f"the making of {name}"] = fingerprint([marker["spec"], marker.get("sources")])
        return {name: stamp for name, stamp in stamps.items() if stamp}

    def is_done(self, cell: Cell) -> bool:
        if not self._marker(cell.name).exists():
            return False
        marker = read_json(self._marker(cell.name))
        # Release 0.1 left out the default encoder.
        saved = {"encoder": None} | marker["spec"] | marker.get("sources", {})
        require_same_settings(self.out / cell.name, saved, cell.spec | self._sources(cell))
        if "recipe" in cell.spec and (folder := RunFolder(self.out / cell.name)).summary_file.exists():
            require_todays_recipe(folder, folder.summary())
        return True

    def run(self, cells: list[Cell]) -> None:
        """Do every cell that is ready and that no other process has taken."""
        finished = {cell.outside_victim: cell for cell in cells if self.is_done(cell)}
        for victim, cell in finished.items():
            if victim:
                with suppress(Timeout), self._lock(cell):
                    cell.work()  # a finished attack only asks its victim again, and refuses other answers
        while any(self._try(cell) for cell in cells):
            pass

    def _lock(self, cell: Cell) -> BaseFileLock:
        return FileLock(self._marker(cell.name).with_suffix(".lock"), timeout=0)

    def _try(self, cell: Cell) -> bool:
        if self.is_done(cell) or not all(self._marker(name).exists() for name in cell.needs):
            return False
        marker, lock = self._marker(cell.name), self._lock(cell)
        marker.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            return False
        try:
            if not marker.exists():
                print(f"== {cell.name}", flush=True)
                write_json(marker, {"spec": cell.spec, "sources": self._sources(cell), "result": cell.work()})
        finally:
            lock.release()
        return True

    def _data_file(self, source: Any, split: str | None = None) -> Any:
        """The local copy of a named data set, if there is one."""
        if self.data_dir and isinstance(source, str) and source in PRESETS:
            with suppress(SemdomError):
                return str(local_file(source, split or PRESETS[source].attack_split, self.data_dir))
        return source

    def _model(self, name: str, spec: ModelSpec, export: str) -> tuple[str, list[str]]:
        """Where a model is, and the cell that makes it."""
        return (spec, []) if isinstance(spec, str) else (str(self.out / name / export), [name])

    def _victim(self, dataset: str, family: str) -> tuple[str, list[str]]:
        return self._model(f"victims/{dataset}-{family}", self.grid.datasets[dataset].victims[family], "victim")

    def _proposer(self, name: str) -> tuple[str, list[str]]:
        return self._model(f"proposers/{name}", self.grid.proposers[name], "proposer")

    def _cells(self) -> Iterator[Cell]:
        grid = self.grid
        for dataset, spec in grid.datasets.items():
            for family, flags in spec.victims.items():
                if isinstance(flags, dict):
                    flags = {"task": "classifier", "data.train": dataset} | flags
                    yield self._training(f"victims/{dataset}-{family}", flags)
                yield from self._victim_cells(dataset, family)
        for name, flags in grid.proposers.items():
            if isinstance(flags, dict):
                yield self._training(f"proposers/{name}", {"model.backbone": grid.untrained_proposer} | flags)
        for study in grid.studies().values():
            for proposer in study.proposers.values():
                name = self.study_run(study, proposer)
                yield self._attack(name, study.dataset, study.victim, "paper", proposer, study.rows)
                if study.quality:
                    yield self._quality(name, study.syn)
        if grid.candidates:
            models = {row: self._proposer(name) for row, name in grid.candidates["proposers"].items()}
            work = partial(
                top_candidates,
                grid.candidates["text"],
                grid.candidates["word"],
                {row: path for row, (path, _) in models.items()},
            )
            specs = {row: grid.proposers[name] for row, name in grid.candidates["proposers"].items()}
            needs = [name for _, made_by in models.values() for name in made_by]
            yield Cell("candidates", "measure", grid.candidates | {"models": specs}, work, needs, list(specs.values()))

    def _victim_cells(self, dataset: str, family: str) -> Iterator[Cell]:
        spec, (victim, needs) = self.grid.datasets[dataset], self._victim(dataset, family)
        data = spec.data or dataset
        settings = {"victim": spec.victims[family], "data": data, "seed": self.grid.seed}
        accuracy, inputs = partial(self._accuracy, victim, data), [spec.victims[family], self._data_file(data)]
        yield Cell(f"accuracy/{dataset}-{family}", "attack", settings, accuracy, needs, inputs)
        for recipe in self.grid.recipes:
            name = self.main_run(dataset, family, recipe)
            proposer = (
                None
                if recipe in _BASELINES_WITHOUT
                else "untrained"
                if recipe in _BASELINES_WITH_PROPOSER
                else spec.proposer
            )
            yield self._attack(name, dataset, family, recipe, proposer, spec.rows)
            if spec.quality:
                yield self._quality(name)
            if spec.audit:
                # After the quality cell, as both rewrite the run's rows.
                after = [name, f"quality/{name}"] if spec.quality else [name]
                yield Cell(f"audit/{name}", "measure", {}, partial(_audit, self.out / name), after)
            for other in spec.victims if family == self.grid.transfer_from else ():
                if other != family:
                    target, made_by = self._victim(dataset, other)
                    work = partial(_transfer, self.out / name, target)
                    given = spec.victims[other]
                    yield Cell(
                        f"transfer/{name}-to-{other}", "measure", {"victim": given}, work, [name, *made_by], [given]
                    )

    def _training(self, name: str, flags: dict[str, Any]) -> Cell:
        flags = {"data.seed": self.grid.seed} | flags
        placed = flags | {"trainer.default_root_dir": str(self.out / name), "data.data_dir": self.data_dir}
        arguments = [
            f"--{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in placed.items()
        ]

        def work() -> None:
            if run_child([sys.executable, "-m", "semdom.cli.train", *arguments]):
                raise SemdomError(f"Training {name} failed; its message is above.")

        data = self._data_file(flags.get("data.corpus") or flags.get("data.train"), flags.get("data.split", "train"))
        inputs = [data, *flags.get("data.extra", ()), flags.get("model.backbone"), flags.get("model.glove")]
        return Cell(name, "train", {"flags": flags}, work, inputs=inputs)

    def _attack(
        self, name: str, dataset: str, family: str, recipe: str, proposer: str | None, rows: int | None
    ) -> Cell:
        spec, (victim, needs) = self.grid.datasets[dataset], self._victim(dataset, family)
        checkpoint, made_by = self._proposer(proposer) if proposer else (None, [])
        settings: dict[str, Any] = {
            "recipe": recipe,
            "n": rows,
            "budget": spec.budget,
            "seed": self.grid.seed,
        }
        settings |= {"encoder": self.grid.encoder} if self.grid.encoder else {}
        data, neighbours = spec.data or dataset, self.neighbours if recipe == "textfooler" else None

        def work() -> None:
            located: dict[str, Any] = {"checkpoint": checkpoint, "data_dir": self.data_dir, "neighbours": neighbours}
            attack(victim, data, self.out / name, progress=False, **located, **settings)

        models = {
            "victim": spec.victims[family],
            "proposer": self.grid.proposers.get(proposer or ""),
            "encoder": self.grid.encoder,
        }
        inputs = [*models.values(), self._data_file(data), recipe, neighbours]
        outside_victim = None if needs else victim
        return Cell(name, "attack", settings | models | {"data": data}, work, needs + made_by, inputs, outside_victim)

    def _quality(self, name: str, syn: bool = True) -> Cell:
        models = (self.grid.encoder, self.grid.syn_model if syn else NO_SYN)
        return Cell(
            f"quality/{name}",
            "measure",
            {"models": models},
            lambda: score_quality(RunFolder(self.out / name), _scorer(*models)),
            [name],
            list(models),
        )

    def _accuracy(self, source: str, data: str) -> dict[str, int]:
        victim = load_victim(source)
        rows = sample(load_examples(data, data_dir=self.data_dir).rows, _ACCURACY_ROWS, self.grid.seed)
        task = meet(victim, rows, {}).task
        replies = zip(rows, ask_each(victim, [row.fields for row in rows]), strict=True)
        right = [
            task.decide(task.read(reply)) == task.label_of(row.label)
            for row, reply in replies
            if row.label and isinstance(reply, Answer)
        ]
        return {"right": sum(right), "rows": len(right)}


def _audit(run: Path) -> None:
    audit(run)


def _transfer(run: Path, victim: str) -> dict[str, Any]:
    return {key: value for key, value in replay(run, victim).items() if key != "rows"}
