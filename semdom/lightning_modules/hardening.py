"""Training a classifier on the edits that hurt it most."""

import math
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import torch
import transformers
from torch import Tensor

from semdom.datamodules.likely_typos import likely_typos
from semdom.lightning_modules.anchor import drift
from semdom.lightning_modules.classifier import ClassifierModule
from semdom.models.loading import load_pretrained
from semdom.models.typo_tokens import TypoTokens
from semdom.task import Fields
from semdom.victims.loading import load_victim
from semdom.victims.meeting import meet
from semdom.victims.presets import resolve_preset

# The peak rate at a hidden size of 384. It falls with the square of a larger one, to BERT's usual 5e-5 at 768.
_RATE, _WIDTH = 2e-4, 384
# A typo brings in rare tokens, each of which is met only a few times.
_EMBEDDINGS_FASTER = 10
# How far a text's word embeddings are pushed, as a share of their length.
_PUSH = 0.03
# The weight of keeping each word's states where the victim had them on the unedited text.
_ANCHOR = 3


def _push(vectors: Tensor, gradient: Tensor) -> Tensor:
    """For each row, the step of that length that raises its loss the most. Padding has no gradient."""
    read = vectors.detach() * gradient.ne(0).any(dim=-1, keepdim=True)
    length, slope = (each.norm(dim=(1, 2), keepdim=True) for each in (read, gradient))
    return _PUSH * length * gradient / slope.clamp(min=1e-12)


def _thirds(output: Any) -> list[Tensor]:
    """The states after each third of the layers."""
    states = output.get("hidden_states") or output.get("encoder_hidden_states")
    return [states[math.ceil((len(states) - 1) * part / 3)] for part in (1, 2, 3)] if states else []


class HardeningModule(ClassifierModule):
    """Of each row's edited copies, it trains on the one that it now gets most wrong, as it is and pushed further.

    Its states are held near those that the victim has on the unedited row, which keeps what the victim knew.
    """

    # It is written only after the last step, and the report's second attack is tied to its bytes.
    export_is_final = True

    def __init__(
        self, victim: str, learning_rate: float | None = None, labels: Sequence[str] = (), typo_tokens: int = 0
    ) -> None:
        source, self.preset_labels = resolve_preset(victim)
        super().__init__(backbone=source, learning_rate=learning_rate)
        self.given_labels, self.most_typo_tokens = list(labels), typo_tokens

    @property
    def peak_rate(self) -> float:
        if self.settings.learning_rate is None and not self.is_bilstm:
            return _RATE * min(1, _WIDTH / int(self.model.config.get_text_config().hidden_size)) ** 2
        return super().peak_rate

    def origin(self) -> dict[str, Any]:
        return super().origin() | {"labels": self.given_labels, "typo_tokens": self.most_typo_tokens}

    def load(self, data: Any) -> None:
        super().load(data)
        # In a list it is no submodule, and so stays out of checkpoints, the optimiser and DDP.
        self._frozen = [deepcopy(self.model).eval().requires_grad_(False)]
        self.tokens = TypoTokens(self.tokenizer)
        # The typos that the exported model reads as their words. Training need not spend itself on those.
        self.read_as = likely_typos(data.rows, data.editor, self.most_typo_tokens, self.tokens)

    def prepare_export(self) -> None:
        if self.read_as:
            self.tokens.add(self.model, self.read_as)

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

    def _encode(self, inputs: Sequence[Fields]) -> dict[str, Tensor]:
        return self.transfer_batch_to_device(self.data.encode(inputs), self.device, 0)

    @torch.no_grad()
    def _worst(self, copies: Sequence[Sequence[Fields]], targets: Tensor) -> list[Fields]:
        rivals = [(row, fields) for row, each in enumerate(copies) if len(each) > 1 for fields in each]
        rivals.sort(key=lambda rival: sum(map(len, rival[1])))
        losses: dict[tuple[int, Fields], float] = {}
        self.model.eval()
        for start in range(0, len(rivals), len(copies)):
            chunk = rivals[start : start + len(copies)]
            logits = self.logits(self._encode([fields for _, fields in chunk]))
            losses.update(zip(chunk, self.losses(logits, targets[[row for row, _ in chunk]]).tolist(), strict=True))
        self.model.train()
        # Autocast has kept its copies of the weights, which carry no gradient.
        torch.clear_autocast_cache()
        return [max(each, key=lambda fields: losses.get((row, fields), 0)) for row, each in enumerate(copies)]

    def _drift(self, batch: dict[str, Any], inputs: dict[str, Tensor], output: Any) -> Tensor | float:
        states = _thirds(output)
        if {each.shape[:2] for each in states} != {inputs["input_ids"].shape}:  # it shows no state for each token
            return 0.0
        originals = self._encode(batch["originals"])
        old_states = _thirds(self._frozen[0].to(self.device)(**originals, output_hidden_states=True))
        return self.share_of_mean(drift(originals, old_states, inputs, states).sum(), batch["total"])

    def training_step(self, batch: dict[str, Any], batch_idx: int) -> dict[str, Any]:
        inputs = self._encode(self._worst(batch["copies"], batch["labels"]))
        step = partial(super().training_step, batch | {"inputs": inputs | {"output_hidden_states": True}}, batch_idx)
        if self.is_bilstm:
            return step()
        embedding, embedded, outputs = self.model.get_input_embeddings(), list[Tensor](), list[Any]()
        with (
            embedding.register_forward_hook(lambda _, __, vectors: embedded.append(vectors)),
            self.model.register_forward_hook(lambda _, __, output: outputs.append(output)),
        ):
            plain = step()
        loss = plain["loss"]
        if embedded:  # or else the model looks its words up elsewhere
            pushes = map(_push, embedded, torch.autograd.grad(loss, embedded, retain_graph=True), strict=True)
            with embedding.register_forward_hook(lambda _, __, vectors: vectors + next(pushes)):
                loss = (loss + step()["loss"]) / 2
        return plain | {"loss": loss + _ANCHOR * self._drift(batch, inputs, outputs[0])}
