"""A natural language inference model, which tells whether one text follows from another."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from semdom.data.examples import label_name
from semdom.errors import SemdomError
from semdom.models.batching import Batch, BatchedModel


class Entailment:
    def __init__(self, source: str, device: torch.device | None = None, *, exact: bool = False) -> None:
        self.runner = BatchedModel.load(source, transformers.AutoModelForSequenceClassification, device, exact=exact)
        names = self.runner.model.config.id2label
        self.labels = [label_name(names[index]) for index in sorted(names)]
        if "entailment" not in self.labels:
            raise SemdomError(f"{source} is not an inference model: its labels are {', '.join(self.labels)}.")
        if self.runner.model.config.model_type == "deberta-v2":
            _trim_relative_positions(self.runner.model.base_model.encoder)

    def infer(self, pairs: Sequence[tuple[str, ...]]) -> list[dict[str, float]]:
        def forward(batch: Batch, rows: list[int]) -> Any:
            return self.runner.model(**batch).logits.cpu().double().softmax(dim=-1).tolist()

        tokens = self.runner.tokenize(pairs, split_special_tokens=True)
        return [dict(zip(self.labels, row, strict=True)) for row in self.runner.run(tokens, forward)]


def _trim_relative_positions(encoder: Any) -> None:
    """DeBERTa scores all 512 relative positions in every layer. Give it only those that a batch can reach."""
    if not encoder.relative_attention:
        return
    table = encoder.get_rel_embedding().detach()
    middle = len(table) // 2

    def trim(module: Any, inputs: tuple[torch.Tensor, ...]) -> None:
        reach = min(inputs[0].shape[1], middle)
        encoder.get_rel_embedding = lambda: table[middle - reach : middle + reach]
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = reach

    encoder.register_forward_pre_hook(trim)
