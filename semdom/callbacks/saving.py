"""Checkpoints that a kill cannot damage, and the export at the end."""

import shutil
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.plugins import TorchCheckpointIO

from semdom.errors import SemdomError, first_line
from semdom.files import replacing
from semdom.preemption import Preempted

LAST = "last.ckpt"


class WholeFileIO(TorchCheckpointIO):
    """Writes beside the target and renames; Lightning's own goes through memory and the temporary folder."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        for stale in Path(path).parent.glob(f".{Path(path).name}.*.partial"):
            stale.unlink()
        try:
            with replacing(Path(path)) as partial:
                torch.save(checkpoint, partial)
        except RuntimeError as error:  # how torch reports a full disk
            raise SemdomError(f"Cannot write {path}; is the disk full? ({first_line(error)})") from error


class SaveLast(Checkpoint):
    def __init__(self, every_steps: int) -> None:
        self.every_steps, self.warned = every_steps, False

    def stop_after_step(self) -> None:
        self.warned = True

    def on_train_batch_end(self, trainer: pl.Trainer, module: Any, *unused: Any) -> None:
        step = trainer.global_step
        is_last = step in (len(module.data.steps), trainer.max_steps) or trainer.should_stop
        # The signal reaches the ranks at different moments, and they must stop at one step.
        warned = trainer.strategy.reduce_boolean_decision(self.warned, all=False)
        if warned or is_last or step % self.every_steps == 0:
            trainer.save_checkpoint(Path(trainer.default_root_dir) / LAST, weights_only=False)
        if warned and not is_last:
            raise Preempted


class Export(pl.Callback):
    """Writes the model as a Hugging Face folder."""

    def on_fit_end(self, trainer: pl.Trainer, module: Any) -> None:
        if not trainer.is_global_zero:
            return
        folder = Path(trainer.default_root_dir) / module.export_name
        partial = folder.with_name(f".{folder.name}.partial")
        module.model.save_pretrained(partial)
        module.tokenizer.save_pretrained(partial)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
        print(f"Wrote {folder.parent / LAST} and {folder}")
