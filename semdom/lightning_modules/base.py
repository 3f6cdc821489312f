"""What the proposer and the victim classifiers share in training."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pytorch_lightning as pl
import torch

from semdom.files import content_stamp
from semdom.models.checkpoints import describe_model
from semdom.models.loading import revision


class PlannedModule(pl.LightningModule):
    """A Hugging Face model trained on a data module's planned steps, so that it resumes exactly."""

    export_name: ClassVar[str]
    # Whether a rerun leaves an export as it is.
    export_is_final: ClassVar[bool] = False
    settings_class: ClassVar[Any]
    model: Any
    tokenizer: Any

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__()
        self.settings = self.settings_class(*arguments, **settings)
        self.save_hyperparameters(asdict(self.settings))

    @property
    def peak_rate(self) -> float:
        return float(self.settings.learning_rate)

    def origin(self) -> dict[str, str | None]:
        """What tells the loaded backbone from another of the same name."""
        source = self.settings.backbone
        return {"backbone_content": content_stamp(Path(source).expanduser()) or revision(source)}

    @property
    def data(self) -> Any:
        return self.trainer.datamodule  # type: ignore[attr-defined]

    def load(self, data: Any) -> None:
        """Set `model` and `tokenizer`, once the data has been read."""
        raise NotImplementedError

    def setup(self, stage: str) -> None:
        if not hasattr(self, "model"):
            self.load(self.data)
        self.model.train()

    def on_train_start(self) -> None:
        # With dropout a CPU has no fused attention, and PyTorch's stand-in converts everything to float32 and back.
        if self.device.type == "cpu" and self.model.config._attn_implementation == "sdpa":
            self.model.set_attn_implementation("eager")

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        # Dropout then needs no generator state from the checkpoint.
        seeds = np.random.SeedSequence([self.data.settings.seed, self.global_step, self.global_rank])
        torch.manual_seed(int(seeds.generate_state(1)[0]))

    def share_of_mean(self, loss_sum: torch.Tensor, total: int) -> torch.Tensor:
        """Scale this device's sum so that DDP's average of gradients is that of the mean over all devices."""
        return loss_sum * self.trainer.world_size / total

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [
            {"params": [weight for weight in self.parameters() if weight.ndim > 1]},
            {"params": [weight for weight in self.parameters() if weight.ndim <= 1], "weight_decay": 0.0},
        ]

    def configure_optimizers(self) -> Any:
        settings, total, groups = self.settings, len(self.data.steps), self.parameter_groups()
        fused = self.device.type in ("cpu", "cuda") and self.trainer.precision != "16-mixed"
        optimizer = torch.optim.AdamW(groups, self.peak_rate, weight_decay=settings.weight_decay, fused=fused)
        warmup = max(1, round(settings.warmup_share * total))
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / warmup, (total - step) / max(1, total - warmup))
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: Any = None, gradient_clip_algorithm: Any = None
    ) -> None:
        # Lightning refuses to clip for a fused optimiser, though only float16's loss scaling stands in the way.
        if gradient_clip_val:
            by_value = gradient_clip_algorithm == "value"
            clip = torch.nn.utils.clip_grad_value_ if by_value else torch.nn.utils.clip_grad_norm_
            clip(self.parameters(), gradient_clip_val)

    def prepare_export(self) -> None:
        """Last changes to the model and the tokenizer, which no checkpoint has."""

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["semdom"] = describe_model(self.model, self.tokenizer)
