"""The proposer: a masked language model trained on L_sem and L_mlm."""

from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from semdom.datamodules.masking import IGNORED
from semdom.lightning_modules.base import PlannedModule
from semdom.lightning_modules.losses import semantic_loss
from semdom.lightning_modules.settings import ProposerSettings
from semdom.lightning_modules.unpadding import tight_parts
from semdom.models.batching import Batch
from semdom.models.heads import logits_at, mean_pool
from semdom.models.loading import load_pretrained


class ProposerModule(PlannedModule):
    """The semantics- and domain-aware language model."""

    export_name = "proposer"
    settings_class = ProposerSettings

    def load(self, data: Any) -> None:
        self.model, self.tokenizer = load_pretrained(self.settings.backbone, transformers.AutoModelForMaskedLM)

    def _embed(self, inputs: Batch) -> Tensor:
        states = self.model.base_model(**inputs).last_hidden_state
        return states[:, 0] if self.settings.pooling == "cls" else mean_pool(states, inputs["attention_mask"])

    def embed_triples(self, batch: dict[str, Any]) -> Tensor:
        """(triples, 3, dimensions). The vocabulary head is not run, so L_sem leaves it alone."""
        rows, parts = zip(*tight_parts(batch["inputs"]), strict=True)
        pooled = torch.cat(list(map(self._embed, parts)))[torch.cat(rows).argsort()]
        return pooled.float().unflatten(0, (-1, 3))

    def mlm_loss_sum(self, batch: dict[str, Any]) -> Tensor:
        losses = []
        for rows, inputs in tight_parts(batch["inputs"]):
            labels = batch["labels"][rows, : inputs["input_ids"].shape[1]]
            logits = logits_at(self.model, inputs, labels != IGNORED)
            losses.append(functional.cross_entropy(logits.float(), labels[labels != IGNORED], reduction="sum"))
        return torch.stack(losses).sum()

    def _semantic_loss(self, batch: dict[str, Any]) -> Tensor:
        embeddings = self.embed_triples(batch)
        if self.trainer.world_size > 1:
            # Every triple must meet the negatives of all devices, whose parts may differ in size.
            placed = embeddings.new_zeros(batch["total"], *embeddings.shape[1:])
            placed[batch["rows"]] = embeddings
            embeddings = self.trainer.strategy.all_gather(placed, sync_grads=True).sum(dim=0)
        original, similar, opposite = embeddings.unbind(dim=1)
        return semantic_loss(original, similar, opposite, self.settings.temperature)

    def training_step(self, batch: dict[str, Any], batch_idx: int) -> dict[str, Any]:
        losses = {}
        if "sem" in batch:
            losses["sem_loss"] = self._semantic_loss(batch["sem"])
        if "mlm" in batch:
            losses["mlm_loss"] = self.share_of_mean(self.mlm_loss_sum(batch["mlm"]), batch["mlm"]["total"])
        return {"loss": sum(losses.values()), "parts": {name: loss.detach() for name, loss in losses.items()}}
