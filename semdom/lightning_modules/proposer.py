"""The proposer: a masked language model trained on L_sem and L_mlm."""

from typing import Any

import transformers
from torch import Tensor
from torch.nn import functional

from semdom.datamodules.masking import IGNORED
from semdom.lightning_modules.base import PlannedModule
from semdom.lightning_modules.losses import semantic_loss
from semdom.lightning_modules.settings import ProposerSettings
from semdom.models.heads import logits_at, mean_pool
from semdom.models.loading import load_pretrained


class ProposerModule(PlannedModule):
    """The semantics- and domain-aware language model."""

    export_name = "proposer"
    settings_class = ProposerSettings

    def load(self, data: Any) -> None:
        self.model, self.tokenizer = load_pretrained(self.settings.backbone, transformers.AutoModelForMaskedLM)

    def embed_triples(self, batch: dict[str, Any]) -> Tensor:
        """(triples, 3, dimensions). The vocabulary head is not run, so L_sem leaves it alone."""
        states = self.model.base_model(**batch["inputs"]).last_hidden_state
        mask = batch["inputs"]["attention_mask"]
        pooled = states[:, 0] if self.settings.pooling == "cls" else mean_pool(states, mask)
        return pooled.float().unflatten(0, (-1, 3))

    def mlm_loss_sum(self, batch: dict[str, Any]) -> Tensor:
        masked = batch["labels"] != IGNORED
        logits = logits_at(self.model, batch["inputs"], masked)
        return functional.cross_entropy(logits.float(), batch["labels"][masked], reduction="sum")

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
