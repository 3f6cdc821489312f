"""A PyTorch classifier with its tokenizer as a victim."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from semdom.models.batching import Batch, BatchedModel
from semdom.task import Answer, Fields
from semdom.victims.base import Victim, output_name, read_answers
from semdom.victims.presets import resolve_preset


class TorchVictim(Victim):
    def __init__(self, runner: BatchedModel, labels: Sequence[str] | None = None) -> None:
        self.runner, self.is_on_gpu = runner, runner.device.type != "cpu"
        names: dict[int, str] = getattr(getattr(runner.model, "config", None), "id2label", None) or {}
        if labels or names:
            self.labels = [output_name(name) for name in labels or [names[index] for index in sorted(names)]]

    def __call__(self, inputs: Sequence[Fields]) -> list[Answer]:
        model = self.runner.model
        # A user's module goes back to the mode that it came in.
        training = [module for module in model.modules() if module.training]
        if training:
            model.eval()
        try:
            logits = self.runner.run(self.runner.tokenize(inputs), self._forward)
        finally:
            for module in training:
                module.training = True
        return read_answers(logits, len(inputs), self.labels)

    def _forward(self, batch: Batch, rows: list[int]) -> Any:
        output = self.runner.forward(batch)
        return getattr(output, "logits", output).double().tolist()

    def visible_lengths(self, fields: Fields) -> list[int]:
        short = sum(len(field.encode()) for field in fields) + 8 < self.runner.max_tokens
        if short or not self.runner.tokenizer.is_fast:
            return super().visible_lengths(fields)
        tokens = self.runner.tokenize([fields], return_offsets_mapping=True)
        ends = dict(zip(tokens.sequence_ids(0), (end for _, end in tokens["offset_mapping"][0]), strict=True))
        return [ends.get(field, 0) for field in range(len(fields))]


def load_transformer(source: str, device: torch.device | None) -> TorchVictim:
    name, labels = resolve_preset(source)
    kind = transformers.AutoModelForSequenceClassification
    return TorchVictim(BatchedModel.load(name, kind, device, exact=True), labels)
