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
from semdom.errors import SemdomError
from semdom.models.batching import collate, tokenize


class ClassifierData(PlannedData):
    """A victim's training data.

    Args:
        train: A file, a Hub data set, or mr, imdb, sst2, mnli or snli.
        extra: More labelled files to train on, such as exported adversarial examples.
        text_columns: The column or two that hold text, where that is not obvious.
        label_column: The column that holds the label, where that is not obvious.
        split: The split of a Hub or named data set.
        data_dir: A folder with local copies of the named data sets.
        max_rows: Train on a sample of this many rows of `train`.
        held_out: Rows of `train` kept out of training to report accuracy, at most a tenth.
        epochs: Passes over the data.
        batch_size: Rows in one step, over all devices together.
        max_length: Longer inputs are cut to this many tokens.
        seed: Fixes the sample and the order.
    """

    def __init__(
        self,
        train: str,
        extra: list[str] | None = None,
        text_columns: list[str] | None = None,
        label_column: str | None = None,
        split: str = "train",
        data_dir: str | None = None,
        max_rows: int | None = None,
        held_out: int = 256,
        epochs: int = 3,
        batch_size: int = 32,
        max_length: int = 512,
        seed: int = 0,
    ) -> None:
        super().__init__()
        if min(epochs, batch_size) < 1:
            raise SemdomError("--data.epochs and --data.batch_size must be positive.")
        self.save_hyperparameters(logger=False)

    def load(self, world_size: int) -> None:
        settings = self.settings
        rows = load_examples(
            settings.train,
            text_columns=settings.text_columns or (),
            label_column=settings.label_column,
            split=settings.split,
            data_dir=settings.data_dir,
        ).rows
        signed = {row.label for row in rows} - {None} == {UNLABELLED, "1"}
        rows = [row for row in rows if row.label is not None and (signed or row.label != UNLABELLED)]
        self.held_rows = sample(rows, min(settings.held_out, len(rows) // 10), settings.seed)
        held = {row.id for row in self.held_rows}
        self.rows = sample([row for row in rows if row.id not in held], settings.max_rows, settings.seed)
        for source in settings.extra or ():
            self.rows += [row for row in load_examples(source).rows if row.label is not None]
        names = sorted({str(row.label) for row in self.rows + self.held_rows}, key=lambda name: (len(name), name))
        if len(names) < 2:
            raise SemdomError(f"{settings.train} needs a label column with at least two different labels.")
        if len({len(row.fields) for row in self.rows}) > 1:
            raise SemdomError("--data.train and --data.extra mix single texts with pairs.")
        self.labels = list(PRESETS[settings.train].labels) if settings.train in PRESETS else names
        self.fingerprint = fingerprint(self.rows)
        rng = np.random.default_rng(settings.seed)
        lengths = [sum(map(len, row.fields)) for row in self.rows]
        self.epoch_steps = math.ceil(len(lengths) / settings.batch_size)
        for _ in range(settings.epochs):
            self.steps += group_by_length(rng.permutation(len(lengths)), lengths, self.epoch_steps, rng)
        self.require_shareable(self.steps, world_size)

    def labelled_batch(self, rows: Sequence[Example], mine: slice = slice(None)) -> dict[str, Any]:
        assert self.trainer
        module: Any = self.trainer.lightning_module
        limit = min(self.settings.max_length, module.max_tokens)
        tokens = tokenize(module.tokenizer, [row.fields for row in rows[mine]], limit)
        inputs = collate(tokens, range(len(rows[mine])), module.tokenizer.pad_token_id)
        labels = torch.tensor([module.label_index[row.label] for row in rows[mine]])
        return {"inputs": inputs, "labels": labels, "total": len(rows)}

    def batch(self, number: int, mine: slice) -> dict[str, Any]:
        return self.labelled_batch([self.rows[index] for index in self.steps[number]], mine)

    def stage_of(self, number: int) -> str:
        return f"epoch {number // self.epoch_steps + 1}/{self.settings.epochs}"
