"""Training one of the wording model's networks with Lightning."""

from typing import Any, NamedTuple

import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from semdom.edits.wording.network import Head

_EPOCHS, _BATCH, _RATE = 4, 256, 2e-3


class Examples(NamedTuple):
    numbers: Tensor
    vectors: Tensor
    accepted: Tensor


class HeadModule(pl.LightningModule):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head = head

    def training_step(self, batch: Examples) -> Tensor:
        logits = self.head(batch.numbers, batch.vectors)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, batch.accepted)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(self.parameters(), _RATE, weight_decay=0.1, fused=True)
        steps = int(self.trainer.estimated_stepping_batches)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=steps, pct_start=0.1)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def fit(examples: Examples, rows: Tensor, pairs: list[tuple[int, int]]) -> Head:
    head = Head(examples.numbers.shape[1], pairs)
    head.mean, head.spread = examples.numbers[rows].mean(0), examples.numbers[rows].std(0) + 1e-2

    def batch(numbers: list[int]) -> Examples:
        return Examples(*(column[numbers] for column in examples))

    loader: DataLoader[int] = DataLoader(rows.tolist(), _BATCH, shuffle=True, collate_fn=batch)  # type: ignore[arg-type]
    quiet: Any = dict.fromkeys(("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False)
    pl.Trainer(max_epochs=_EPOCHS, accelerator="cpu", **quiet).fit(HeadModule(head), loader)
    return head.eval().requires_grad_(False)
