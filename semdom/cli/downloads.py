"""Filling the caches for machines without a network, by loading each thing once as a job would."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import transformers

from semdom.attacks.recipes import find_recipe
from semdom.attacks.settings import AttackSettings
from semdom.attacks.toolkit import BERT, Toolkit
from semdom.data.columns import NO_COLUMN
from semdom.data.examples import load_examples
from semdom.edits.wording.model import wording_model
from semdom.errors import SemdomError
from semdom.experiments.grid import Grid, load_grid
from semdom.files import read_yaml
from semdom.judging.quality import QualityScorer
from semdom.lightning_modules.classifier import BILSTM
from semdom.models.loading import load_pretrained
from semdom.text.wordnet import load_wordnet
from semdom.urls import is_url
from semdom.victims.loading import load_victim


class Downloads:
    def __init__(self, settings: AttackSettings) -> None:
        self.settings, self.done = settings, set[str]()
        load_wordnet()

    def _is_new(self, name: str) -> bool:
        if name in self.done:
            return False
        print(f"Fetching {name}", flush=True)
        self.done.add(name)
        return True

    def _model(self, source: str) -> None:
        if source != BILSTM and self._is_new(source):
            load_pretrained(source, transformers.AutoModel, new_head=True)

    def victim(self, source: str) -> None:
        if not is_url(source) and self._is_new(source):
            load_victim(source, torch.device("cpu"))

    def data(self, source: str, split: str | None, columns: Iterable[str] = (), folder: str | None = None) -> None:
        if not Path(source).is_file() and self._is_new(f"{source} ({split or 'rows to attack'})"):
            folder = folder or self.settings.data_dir
            load_examples(source, text_columns=list(columns), label_column=NO_COLUMN, split=split, data_dir=folder)

    def recipe(self, recipe: str, **changes: Any) -> None:
        if self._is_new(f"the models of {recipe}"):
            find_recipe(recipe)(Toolkit(replace(self.settings, **changes)))

    def judges(self) -> None:
        if self._is_new("the audit's model"):
            wording_model()

    def config(self, path: Path) -> None:
        content = read_yaml(path)
        if "datasets" in content:
            return self._grid(load_grid(path))
        flags = dict(content)
        for group in ("model", "data"):
            flags |= {f"{group}.{key}": value for key, value in (content.get(group) or {}).items()}
        if not any(key.startswith(("model.", "data.")) for key in flags):
            raise SemdomError(f"{path} is neither a config of train.py nor a grid.")
        return self._training(flags)

    def _training(self, flags: Mapping[str, Any]) -> None:
        self._model(flags.get("model.backbone", BERT))
        if source := flags.get("data.corpus") or flags.get("data.train"):
            columns = flags.get("data.text_columns") or ()
            self.data(source, flags.get("data.split", "train"), columns, flags.get("data.data_dir"))

    def _grid(self, grid: Grid) -> None:
        for proposer in grid.proposers.values():
            flags = {"model.backbone": proposer} if isinstance(proposer, str) else proposer
            self._training({"model.backbone": grid.untrained_proposer} | flags)
        for name, dataset in grid.datasets.items():
            self.data(dataset.data or name, None)
            for victim in dataset.victims.values():
                if isinstance(victim, str):
                    self.victim(victim)
                else:
                    self._training({"data.train": name} | victim)
            if dataset.audit:
                self.judges()
        for recipe in [*grid.recipes, *(["paper"] if grid.studies() else [])]:
            self.recipe(recipe, checkpoint=grid.untrained_proposer, encoder=grid.encoder or self.settings.encoder)
        parts: list[Any] = [*grid.datasets.values(), *grid.studies().values()]
        if any(part.quality for part in parts) and self._is_new("the quality metrics' models"):
            QualityScorer(grid.encoder, grid.syn_model)
