"""A progress bar that names the cycle and phase."""

from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.callbacks import TQDMProgressBar


class StageProgressBar(TQDMProgressBar):
    def on_train_batch_start(self, trainer: pl.Trainer, module: Any, *unused: Any) -> None:
        self.train_progress_bar.total = len(module.data.steps)  # Lightning leaves it out on resume
        self.train_progress_bar.set_description(module.data.stage_of(trainer.global_step), refresh=False)

    def get_metrics(self, trainer: pl.Trainer, module: pl.LightningModule) -> dict[str, Any]:
        return {}
