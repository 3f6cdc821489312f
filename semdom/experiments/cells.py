"""A grid as cells: units of work that are each done once, in any process, when those they need are done."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from semdom.api.attack import attack
from semdom.api.audit import audit
from semdom.api.quality import score_quality
from semdom.api.replay import replay
from semdom.data.examples import load_examples, sample
from semdom.errors import SemdomError
from semdom.experiments.candidates import top_candidates
from semdom.experiments.grid import Grid, ModelSpec, Study
from semdom.files import read_json, require_same_settings, write_json
from semdom.judging.quality import NO_SYN, QualityScorer
from semdom.preemption import run_child
from semdom.runs.folder import RunFolder
from semdom.task import Answer
from semdom.victims.loading import load_victim
from semdom.victims.meeting import ask_each, meet

STAGES = ("train", "attack", "measure")
_BASELINES_WITH_PROPOSER = ("bae", "bert-attack")
_BASELINES_WITHOUT = ("pwws", "textfooler")
_ACCURACY_ROWS = 1000
_scorer = lru_cache(maxsize=1)(QualityScorer)


@dataclass
class Cell:
    name: str
    stage: str
    spec: dict[str, Any]
    work: Callable[[], Any]
    needs: list[str] = field(default_factory=list)


class Experiment:
    def __init__(self, grid: Grid, out: Path, data_dir: str | None = None, neighbours: str | None = None) -> None:
        self.grid, self.out, self.data_dir, self.neighbours = grid, out, data_dir, neighbours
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

    def is_done(self, cell: Cell) -> bool:
        if not self._marker(cell.name).exists():
            return False
        require_same_settings(self.out / cell.name, read_json(self._marker(cell.name))["spec"], cell.spec)
        return True

    def run(self, cells: list[Cell]) -> None:
        """Do every cell that is ready and that no other process has taken."""
        while any(self._try(cell) for cell in cells):
            pass

    def _try(self, cell: Cell) -> bool:
        if self.is_done(cell) or not all(self._marker(name).exists() for name in cell.needs):
            return False
        marker = self._marker(cell.name)
        marker.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(marker.with_suffix(".lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            return False
        try:
            if not marker.exists():
                print(f"== {cell.name}", flush=True)
                write_json(marker, {"spec": cell.spec, "result": cell.work()})
        finally:
            lock.release()
        return True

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
            yield Cell(
                "candidates",
                "measure",
                grid.candidates,
                work,
                [name for _, needs in models.values() for name in needs],
            )

    def _victim_cells(self, dataset: str, family: str) -> Iterator[Cell]:
        spec, (victim, needs) = self.grid.datasets[dataset], self._victim(dataset, family)
        accuracy = partial(self._accuracy, victim, spec.data or dataset)
        yield Cell(f"accuracy/{dataset}-{family}", "attack", {"victim": spec.victims[family]}, accuracy, needs)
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
                    yield Cell(f"transfer/{name}-to-{other}", "measure", {}, work, [name, *made_by])

    def _training(self, name: str, flags: dict[str, Any]) -> Cell:
        flags = {"data.seed": self.grid.seed} | flags
        placed = flags | {"trainer.default_root_dir": str(self.out / name), "data.data_dir": self.data_dir}
        arguments = [
            f"--{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in placed.items()
        ]

        def work() -> None:
            if run_child([sys.executable, "-m", "semdom.cli.train", *arguments]):
                raise SemdomError(f"Training {name} failed; its message is above.")

        return Cell(name, "train", {"flags": flags}, work)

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

        def work() -> None:
            neighbours = self.neighbours if recipe == "textfooler" else None
            located: dict[str, Any] = {"checkpoint": checkpoint, "data_dir": self.data_dir, "neighbours": neighbours}
            attack(victim, spec.data or dataset, self.out / name, progress=False, **located, **settings)

        models = {"victim": spec.victims[family], "proposer": self.grid.proposers.get(proposer or "")}
        return Cell(name, "attack", settings | models, work, needs + made_by)

    def _quality(self, name: str, syn: bool = True) -> Cell:
        models = (self.grid.encoder, self.grid.syn_model if syn else NO_SYN)
        return Cell(
            f"quality/{name}",
            "measure",
            {"models": models},
            lambda: score_quality(RunFolder(self.out / name), _scorer(*models)),
            [name],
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
