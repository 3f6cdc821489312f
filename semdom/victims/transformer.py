"""A PyTorch classifier with its tokenizer as a victim."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import transformers

from semdom.errors import SemdomError
from semdom.models.batching import Batch, BatchedModel
from semdom.task import Answer, Fields
from semdom.victims.answers import parse_replies
from semdom.victims.base import RawVictim, as_pipeline_inputs
from semdom.victims.identity import digest
from semdom.victims.names import output_names
from semdom.victims.presets import resolve_preset


class TorchVictim(RawVictim):
    def __init__(self, runner: BatchedModel, labels: Sequence[str] | None = None) -> None:
        self.runner, self.is_on_gpu = runner, runner.device.type != "cpu"
        self._can_pad = runner.can_pad
        config = getattr(runner.model, "config", None)
        names: dict[int, str] = getattr(config, "id2label", None) or {}
        if labels or names:
            self.labels = output_names(labels or [names[index] for index in sorted(names)])
        self._problem = getattr(config, "problem_type", None)
        if self._problem == "regression":
            raise SemdomError(
                "The model's config says that it does regression, so it decides no class. Give a function that "
                "turns its score into a label or a probability."
            )
        self.multi_label = self._problem == "multi_label_classification"
        # A user's own module may end in a softmax.
        self.scale = "logits" if isinstance(config, transformers.PretrainedConfig) else None
        self._activation: str | None = None
        if self._problem == "single_label_classification":
            self._activate("softmax")

    def _activate(self, activation: str) -> None:
        self._activation, self.scale = activation, "probabilities"

    @property
    def unpadded(self) -> bool:  # type: ignore[override]
        return self._can_pad and not self.runner.can_pad

    @unpadded.setter
    def unpadded(self, value: bool) -> None:
        self.runner.can_pad = self._can_pad and not value

    def identity(self) -> str | None:
        runner = self.runner
        return digest(runner.content if runner.source else runner.model, runner.max_tokens, self._activation)

    def replies(self, inputs: Sequence[Fields]) -> Any:
        with self._evaluating():
            return np.array(self.runner.run(self.runner.tokenize(inputs), self._forward))

    def padded_answers(self, inputs: Sequence[Fields]) -> list[Answer] | None:
        if not self.runner.can_pad or self.by_own_call:
            return None
        with self._evaluating():
            scores = self.runner.run_together(self.runner.tokenize(inputs), self._forward)
        return parse_replies(scores, len(inputs), self.labels)

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        """A user's module goes back to the mode that it came in."""
        training = [module for module in self.runner.model.modules() if module.training]
        if training:
            self.runner.model.eval()
        try:
            yield
        finally:
            for module in training:
                module.training = True

    def _forward(self, batch: Batch, rows: list[int]) -> Any:
        output = self.runner.forward(batch)
        output = output["logits"] if isinstance(output, dict) else output[0] if isinstance(output, tuple) else output
        scores = getattr(output, "logits", output).cpu().double()  # in this order, as MPS has no float64
        if self._activation:
            scores = scores.sigmoid() if self._activation == "sigmoid" else scores.softmax(dim=-1)
        return scores.numpy()

    def visible_lengths(self, fields: Fields) -> list[int]:
        short = sum(len(field.encode()) for field in fields) + 8 < self.runner.max_tokens
        if short or self.by_own_call or not self.runner.tokenizer.is_fast:
            return super().visible_lengths(fields)
        tokens = self.runner.tokenize([fields], return_offsets_mapping=True)
        ends = dict(zip(tokens.sequence_ids(0), (end for _, end in tokens["offset_mapping"][0]), strict=True))
        return [ends.get(field, 0) for field in range(len(fields))]


class PipelineVictim(TorchVictim):
    """A text-classification pipeline. Its model is batched directly if that gives the pipeline's own answers."""

    def __init__(self, pipeline: Any) -> None:
        super().__init__(BatchedModel(pipeline.model, pipeline.tokenizer))
        self.pipeline, options = pipeline, dict(pipeline._preprocess_params)
        # Without truncation it would fail on a long text.
        self._truncation: dict[str, Any] = {} if "truncation" in options else {"truncation": True}
        if "max_length" not in options:
            self._truncation["max_length"] = self.runner.max_tokens
        self.runner.max_tokens = options.pop("max_length", None) or self.runner.max_tokens
        function = getattr(pipeline._postprocess_params.get("function_to_apply"), "value", None)
        if function != "none":
            self._activate(function or ("sigmoid" if self.multi_label or len(self.labels or ()) == 1 else "softmax"))
        else:
            self._activation, self.scale = None, "logits"
        self.multi_label = self._activation == "sigmoid" or (function == "none" and self.multi_label)
        usual = {"truncation": (True, "longest_first"), "padding": (False, True, "longest")}
        self.by_own_call = any(value not in usual.get(name, ()) for name, value in options.items())

    def identity(self) -> str | None:
        return digest(super().identity(), self.pipeline._preprocess_params)

    def replies(self, inputs: Sequence[Fields]) -> Any:
        return self._own_replies(inputs) if self.by_own_call else super().replies(inputs)

    def own_answers(self, inputs: Sequence[Fields]) -> list[Answer] | None:
        return None if self.by_own_call else parse_replies(self._own_replies(inputs), len(inputs), self.labels)

    def _own_replies(self, inputs: Sequence[Fields]) -> Any:
        with self._evaluating():
            return self.pipeline(as_pipeline_inputs(inputs), top_k=None, **self._truncation)


def load_transformer(source: str, device: torch.device | None) -> TorchVictim:
    name, labels = resolve_preset(source)
    kind = transformers.AutoModelForSequenceClassification
    return TorchVictim(BatchedModel.load(name, kind, device, exact=True), labels)
