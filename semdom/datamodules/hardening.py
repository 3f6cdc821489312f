"""Labelled batches in which each row comes with freshly edited copies."""

import random
from collections.abc import Callable
from itertools import islice
from typing import Any

from semdom.data.examples import Example, Examples, sample
from semdom.datamodules.classifier import ClassifierData, labelled
from semdom.datamodules.editor import Editor
from semdom.errors import SemdomError
from semdom.task import Fields, labels_in

_COPIES = 4
# The share of rows that a pass leaves as they are.
_UNEDITED = 0.2


class HardeningData(ClassifierData):
    """The report's rows come from `test`, or else from the training data. No row with their text is trained on."""

    def __init__(self, editor_for: Callable[[Examples], Editor], test: Examples | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self.editor_for, self.test = editor_for, test

    def load(self, world_size: int) -> None:
        super().load(world_size)
        if self.test and len(self.test.text_columns) != len(self.examples.text_columns):
            raise SemdomError("--data and --test mix single texts with pairs.")
        self.editor = self.editor_for(self.examples)

    def split(self, rows: list[Example]) -> tuple[list[Example], list[Example]]:
        count, seed = self.settings.held_out, self.settings.seed
        if self.test:
            unseen = labelled(self.test.rows)
            held = sample(unseen, count, seed)
        else:
            unseen = held = sample(rows, min(count, len({row.fields for row in rows}) // 10), seed)
        texts = {row.fields for row in unseen}
        kept = [row for row in rows if row.fields not in texts]
        if not held or not kept:
            raise SemdomError(
                "Hardening needs labelled rows to train on and others to report on: ten different texts or more "
                "in --data, or a --test file of other texts."
            )
        return kept, held

    def _copies(self, row: Example, step: int) -> list[Fields]:
        # By step and not by device, so that neither their number nor a resumption changes an edit.
        seed = f"{self.settings.seed} {step} {row.id}"
        if random.Random(seed).random() < _UNEDITED:
            return [row.fields]
        return list(dict.fromkeys(islice(self.editor.variants(row, seed, self.module.read_as), _COPIES)))

    def batch(self, number: int, mine: slice) -> dict[str, Any]:
        rows = [self.rows[index] for index in self.steps[number]]
        labels = self.module.targets([labels_in(row.label) for row in rows[mine]])
        originals, copies = [row.fields for row in rows[mine]], [self._copies(row, number) for row in rows[mine]]
        return {"originals": originals, "copies": copies, "labels": labels, "total": len(rows)}
