"""Teaching a classifier to see an edited text as it saw the original."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
import transformers
from torch import Tensor

from semdom.data.examples import sample
from semdom.lightning_modules.classifier import ClassifierModule
from semdom.models.heads import mean_pool
from semdom.models.loading import load_pretrained
from semdom.victims.loading import load_victim
from semdom.victims.meeting import meet
from semdom.victims.presets import resolve_preset

# The weights of the true label's loss and of the hidden states', against that of the victim's own scores.
_LABEL_WEIGHT, _STATES_WEIGHT = 0.5, 4.0
# The peak rate at a hidden size of 384. It falls with the square of a larger one, to BERT's usual 5e-5 at 768.
_RATE, _WIDTH = 2e-4, 384
# A typo brings in rare tokens, each of which is met only a few times.
_EMBEDDINGS_FASTER = 10
_SPREAD_ROWS = 32


class HardeningModule(ClassifierModule):
    """A frozen copy of the victim reads each original. The model reads an edited copy, and learns to match it."""

    def __init__(self, victim: str, learning_rate: float | None = None, labels: Sequence[str] = ()) -> None:
        source, self.preset_labels = resolve_preset(victim)
        super().__init__(backbone=source, learning_rate=learning_rate)
        self.given_labels = list(labels)

    @property
    def peak_rate(self) -> float:
        if self.settings.learning_rate is None and not self.is_bilstm:
            return _RATE * min(1, _WIDTH / int(self.model.config.get_text_config().hidden_size)) ** 2
        return super().peak_rate

    def origin(self) -> dict[str, Any]:
        return super().origin() | {"labels": self.given_labels}

    def load(self, data: Any) -> None:
        super().load(data)
        # In a list, so that neither checkpoints nor DDP take it for a part of the model.
        self.frozen = [deepcopy(self.model).eval().requires_grad_(False)]

    def open_backbone(self, data: Any) -> tuple[Any, Any]:
        model, tokenizer = load_pretrained(self.settings.backbone, transformers.AutoModelForSequenceClassification)
        if self.preset_labels:
            model.config.id2label = dict(enumerate(self.preset_labels))
            model.config.label2id = {name: index for index, name in model.config.id2label.items()}
        return model, tokenizer

    def match_outputs(self, data: Any) -> dict[str, int]:
        """As an attack would match them."""
        victim = load_victim((self.model, self.tokenizer))
        task = meet(victim, data.rows + data.held_rows, data.examples.spellings, labels=self.given_labels).task
        outputs = list(victim.labels or ())
        if len(outputs) == 1:  # its class is the second of two
            outputs = list(victim([data.rows[0].fields])[0].scores)
        index = {task.outputs.get(name, name): number for number, name in enumerate(outputs)}
        return {label: index[name] for label, name in task.labels.items() if name in index}

    def parameter_groups(self) -> list[dict[str, Any]]:
        matrices, vectors = super().parameter_groups()
        if self.is_bilstm:
            return [matrices, vectors]
        embeddings = self.model.get_input_embeddings().weight
        matrices["params"] = [weight for weight in matrices["params"] if weight is not embeddings]
        faster = {"params": [embeddings], "lr": _EMBEDDINGS_FASTER * self.peak_rate, "weight_decay": 0.0}
        return [matrices, vectors, faster]

    @torch.no_grad()
    def on_train_start(self) -> None:
        """Measure how far rows lie apart in each layer, which is the unit of that layer's loss."""
        inputs = self.data.encode([row.fields for row in sample(self.data.rows, _SPREAD_ROWS, seed=0)])
        _, states = self._read(self.frozen[0].to(self.device), self.transfer_batch_to_device(inputs, self.device, 0))
        self.spreads = [float(layer.var(dim=0, correction=0).mean()) for layer in states]

    def _read(self, model: Any, inputs: dict[str, Tensor]) -> tuple[Tensor, list[Tensor]]:
        """The logits, and a vector for each row from each layer but the first, where a typo is not yet read."""
        output, mask = self.run_model(model, inputs, output_hidden_states=True), inputs["attention_mask"]
        layers = [states.float() for states in getattr(output, "hidden_states", None) or ()]
        vectors = [mean_pool(states, mask) for states in layers[2:] if states.shape[:2] == mask.shape]
        return self.logits_of(output), [*vectors, *(states[:, 0] for states in layers[-1:])]

    def training_step(self, batch: dict[str, Any], batch_idx: int) -> dict[str, Any]:
        with torch.no_grad():
            wanted_logits, wanted_states = self._read(self.frozen[0], batch["inputs"])
        logits, states = self._read(self.model, batch["edited"])
        wanted = wanted_logits.sigmoid() if self.is_multi_label else wanted_logits.softmax(dim=1)
        losses = {
            "label_loss": _LABEL_WEIGHT * self.losses(logits, batch["labels"]),
            "score_loss": self.losses(logits, wanted),
        }
        # A decoder's first token may be the same in every row.
        layers = [each for each in zip(states, wanted_states, self.spreads, strict=True) if each[2] > 1e-8]
        if layers:
            gaps = [(new - old).square().mean(dim=1) / spread for new, old, spread in layers]
            losses["state_loss"] = _STATES_WEIGHT * torch.stack(gaps).mean(dim=0)
        means = {name: self.share_of_mean(loss.sum(), batch["total"]) for name, loss in losses.items()}
        return {"loss": sum(means.values()), "parts": {name: loss.detach() for name, loss in means.items()}}
