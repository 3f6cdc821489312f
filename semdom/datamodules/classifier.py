"""Labelled batches for training a victim."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from semdom.data.examples import UNLABELLED, Example, fingerprint, load_examples, sample
from semdom.data.presets import PRESETS
from semdom.datamodules.base import PlannedData
from semdom.datamodules.plan import group_by_length
from semdom.datamodules.settings import ClassifierDataSettings
from semdom.errors import SemdomError
from semdom.models.batching import collate, tokenize
from semdom.task import Fields, Label, labels_in


def labelled(rows: Sequence[Example]) -> list[Example]:
    """-1 marks a row without a label, unless the classes are -1 and 1."""
    signed = {row.label for row in rows} - {None} == {UNLABELLED, "1"}
    return [row for row in rows if row.label is not None and (signed or row.label != UNLABELLED)]


def _classes(rows: Sequence[Example]) -> list[str]:
    return sorted({name for row in rows for name in labels_in(row.label)}, key=lambda name: (len(name), name))


def _extra_rows(source: str, classes: Sequence[str], is_ordered: bool) -> list[Example]:
    """More rows, in the names of `classes`. They may add a class, unless a named data set fixes them."""
    rows = [row for row in load_examples(source).rows if row.label is not None]
    rows = [row for row in rows if row.label != UNLABELLED or UNLABELLED in classes]
    if not rows:
        raise SemdomError(f"{source} has no labelled rows.")
    if is_ordered:
        by_number: dict[Label | None, str] = {str(number): name for number, name in enumerate(classes)}
        rows = [row._replace(label=by_number.get(row.label, row.label)) for row in rows]
    new = [name for name in _classes(rows) if name not in classes]
    if new and (is_ordered or all(map(str.isdigit, new)) != all(map(str.isdigit, classes))):
        raise SemdomError(
            f"{source} has the label {new[0]!r}, but the classes of --data.train are {', '.join(classes[:20])}. "
            "Write its labels the same way."
        )
    return rows


class ClassifierData(PlannedData):
    """A victim's training data."""

    settings_class = ClassifierDataSettings

    def load(self, world_size: int) -> None:
        settings = self.settings
        self.examples = load_examples(
            settings.train,
            text_columns=settings.text_columns or (),
            label_column=settings.label_column,
            split=settings.split,
            data_dir=settings.data_dir,
        )
        rows = labelled(self.examples.rows)
        kept, self.held_rows = self.split(rows)
        self.rows = sample(kept, settings.max_rows, settings.seed)
        preset = PRESETS.get(settings.train) if isinstance(settings.train, str) else None
        in_order = preset.labels if preset else ()
        for source in settings.extra or ():
            self.rows += _extra_rows(source, in_order or _classes(rows), is_ordered=bool(in_order))
        self.labels = list(in_order) or _classes(self.rows + self.held_rows)
        self.is_multi_label = any(isinstance(row.label, tuple) for row in self.rows + self.held_rows)
        if len(self.labels) < 2:
            raise SemdomError("The training data needs a label column with at least two different labels.")
        if len({len(row.fields) for row in self.rows}) > 1:
            raise SemdomError("--data.train and --data.extra mix single texts with pairs.")
        self.fingerprint = fingerprint(self.rows)
        rng = np.random.default_rng(settings.seed)
        lengths = [sum(map(len, row.fields)) for row in self.rows]
        self.epoch_steps = math.ceil(len(lengths) / settings.batch_size)
        self.steps = [
            step
            for _ in range(settings.epochs)
            for step in group_by_length(rng.permutation(len(lengths)), lengths, self.epoch_steps, rng)
        ]
        self.require_shareable(self.steps, world_size)

    def split(self, rows: list[Example]) -> tuple[list[Example], list[Example]]:
        """The rows to train on, and those held out."""
        held = sample(rows, min(self.settings.held_out, len(rows) // 10), self.settings.seed)
        ids = {row.id for row in held}
        return [row for row in rows if row.id not in ids], held

    def encode(self, inputs: Sequence[Fields]) -> dict[str, torch.Tensor]:
        tokens = tokenize(self.tokenizer, inputs, min(self.settings.max_length, self.module.max_tokens))
        return collate(tokens, range(len(inputs)), self.module.pad_id)

    def labelled_batch(self, rows: Sequence[Example], mine: slice = slice(None)) -> dict[str, Any]:
        labels = self.module.targets([labels_in(row.label) for row in rows[mine]])
        return {"inputs": self.encode([row.fields for row in rows[mine]]), "labels": labels, "total": len(rows)}

    def batch(self, number: int, mine: slice) -> dict[str, Any]:
        return self.labelled_batch([self.rows[index] for index in self.steps[number]], mine)

    def stage_of(self, number: int) -> str:
        return f"epoch {number // self.epoch_steps + 1}/{self.settings.epochs}"
