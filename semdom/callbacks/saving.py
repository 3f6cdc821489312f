"""Checkpoints that a kill cannot damage, and the export at the end."""

import signal
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.plugins import TorchCheckpointIO

from semdom.callbacks.folder import RUN_KEY, TrainingFolder
from semdom.errors import SemdomError, first_line
from semdom.files import replacing
from semdom.preemption import Preempted, on_warning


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


class Saver(Checkpoint):
    """Saves every so many steps, and before stopping on a signal. At the end it exports a Hugging Face folder."""

    folder: TrainingFolder

    def __init__(self, every_steps: int) -> None:
        self.every_steps, self.signal = every_steps, 0
        self._handlers = ExitStack()

    def _stop_after_step(self, number: int) -> None:
        self.signal = number

    def on_train_start(self, trainer: pl.Trainer, module: Any) -> None:
        # By now Lightning has set its own handlers, which save in mid-step or not at all.
        self._handlers.enter_context(on_warning(self._stop_after_step))

    def on_train_end(self, trainer: pl.Trainer, module: Any) -> None:
        self._handlers.close()

    def on_exception(self, trainer: pl.Trainer, module: Any, exception: BaseException) -> None:
        self._handlers.close()

    def on_train_batch_end(self, trainer: pl.Trainer, module: Any, *unused: Any) -> None:
        step = trainer.global_step
        is_last = step in (len(module.data.steps), trainer.max_steps) or trainer.should_stop
        # The signal reaches the ranks at different moments, and they must stop at one step.
        warned = trainer.strategy.reduce_boolean_decision(bool(self.signal), all=False)
        if warned or is_last or step % self.every_steps == 0:
            trainer.save_checkpoint(self.folder.last, weights_only=False)
        if warned:
            raise Preempted(self.signal or signal.SIGTERM)

    def on_save_checkpoint(self, trainer: pl.Trainer, module: Any, checkpoint: dict[str, Any]) -> None:
        checkpoint[RUN_KEY] = self.folder.run_id

    def on_fit_end(self, trainer: pl.Trainer, module: Any) -> None:
        if trainer.is_global_zero and not (module.export_is_final and self.folder.export.exists()):
            module.prepare_export()
            self.folder.write_model(module.model, module.tokenizer)
