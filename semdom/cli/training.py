"""The LightningCLI behind semdom-train."""

import argparse
import logging
import os
import sys
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.cli import LightningArgumentParser, LightningCLI
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.strategies import DDPStrategy

from semdom.callbacks.probes import CycleProbe, EpochProbe
from semdom.callbacks.progress import StageProgressBar
from semdom.callbacks.saving import LAST, Export, SaveLast, WholeFileIO
from semdom.datamodules.classifier import ClassifierData
from semdom.datamodules.proposer import ProposerData
from semdom.errors import SemdomError
from semdom.files import exclusive, read_json, read_yaml, require_same_settings, write_json
from semdom.lightning_modules.classifier import ClassifierModule
from semdom.lightning_modules.proposer import ProposerModule
from semdom.models.checkpoints import read_checkpoint
from semdom.models.kernels import cpu_has_bfloat16
from semdom.preemption import on_warning

_TASKS: dict[str, Any] = {
    "proposer": (ProposerModule, ProposerData, CycleProbe),
    "classifier": (ClassifierModule, ClassifierData, EpochProbe),
}
_PLANNED = {"max_epochs": 1, "accumulate_grad_batches": 1, "use_distributed_sampler": False}
_LOCATIONS = ("data.corpus", "data.train", "data.extra", "data.data_dir")


def _chosen_task() -> str:
    """The task decides which flags exist, so it is read before LightningCLI parses them."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--task")
    parser.add_argument("--config", "-c", action="append", default=[], type=Path)
    args, _ = parser.parse_known_args()
    task = "proposer"
    for path in args.config:
        task = read_yaml(path).get("task", task)
    task = args.task or task
    if task not in _TASKS:
        raise SemdomError(f"--task is {' or '.join(_TASKS)}, not {task!r}.")
    return task


def _fastest_precision(accelerator: Any) -> str:
    if accelerator != "cpu" and torch.cuda.is_available():
        supported = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        supported = cpu_has_bfloat16()
    return "bf16-mixed" if supported else "32-true"


class TrainingCLI(LightningCLI):
    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument("--task", choices=list(_TASKS), default="proposer", help="What to train.")
        parser.add_argument("--save_every", type=int, default=200, help="Steps between checkpoints.")

    def instantiate_trainer(self, **overrides: Any) -> Any:
        config = self.config.trainer
        for name, value in _PLANNED.items():
            if config[name] != value:
                raise SemdomError(f"--trainer.{name} must stay {value}: the --data.* flags plan every step.")
        if self.config.save_every < 1:
            raise SemdomError("--save_every must be positive.")
        root = config.default_root_dir or f"runs/{self.config.task}"
        self.saver = SaveLast(self.config.save_every)
        callbacks = [_TASKS[self.config.task][2](), self.saver, Export()]
        callbacks += [] if config.enable_progress_bar is False else [StageProgressBar()]
        init = self.config_init.trainer
        init.callbacks = [*(init.callbacks or []), *callbacks]
        overrides = {"default_root_dir": root, "plugins": [*(init.plugins or []), WholeFileIO()]}
        # oneDNN has no bfloat16 LSTM backward pass on most CPUs, and the model is too small to gain.
        if config.precision is None and "bilstm" not in self.config.model.backbone:
            overrides["precision"] = _fastest_precision(config.accelerator)
        if config.logger is None:
            overrides["logger"] = CSVLogger(root, name="logs")
        trainer = super().instantiate_trainer(**overrides)
        if trainer.world_size > 1 and config.strategy in ("auto", "ddp"):
            # L_sem gives the vocabulary head no gradient.
            trainer = super().instantiate_trainer(**overrides, strategy=DDPStrategy(find_unused_parameters=True))
        return trainer

    def fit_from(self, checkpoint: Path | None) -> None:
        # Finding a handler in place, Lightning leaves out its own, which saves in mid-step.
        with on_warning(self.saver.stop_after_step):
            try:
                self.trainer.fit(self.model, datamodule=self.datamodule, ckpt_path=checkpoint, weights_only=True)
            except SystemExit as stop:  # Lightning's answer to Ctrl-C and, with the code 0, to SIGTERM
                raise KeyboardInterrupt from stop


def train() -> None:
    for noise in (
        ".*does not have many workers",
        ".*resuming from a checkpoint that ended",
        ".*LeafSpec",
        ".*functional.all_gather is deprecated",
        ".*`srun` command is available",
    ):
        warnings.filterwarnings("ignore", noise)
    logging.getLogger("pytorch_lightning.utilities.rank_zero").addFilter(
        lambda record: "Tip" not in record.getMessage()
    )
    module_class, data_class, _ = _TASKS[_chosen_task()]
    cli = TrainingCLI(
        module_class,
        data_class,
        run=False,
        save_config_callback=None,
        seed_everything_default=False,
        auto_configure_optimizers=False,
        trainer_defaults={
            **_PLANNED,
            "gradient_clip_val": 1.0,
            "log_every_n_steps": 1,
            "enable_model_summary": False,
        },
        parser_kwargs={"prog": Path(sys.argv[0]).name, "description": "Train the proposer, or a victim."},
    )
    trainer, folder = cli.trainer, Path(cli.trainer.default_root_dir)
    cli.datamodule.load(trainer.world_size)
    # A rerun may find its data elsewhere, so the content is compared in place of the path.
    settings = {f"{group}.{key}": value for group in ("model", "data") for key, value in cli.config[group].items()}
    settings = {key: value for key, value in settings.items() if key not in _LOCATIONS}
    settings |= {"task": cli.config.task, "data": cli.datamodule.fingerprint}
    # The trainer learns its rank only in fit().
    first = all(os.environ.get(name, "0") == "0" for name in ("LOCAL_RANK", "NODE_RANK", "RANK", "SLURM_PROCID"))
    with exclusive(folder) if first else nullcontext():
        last, saved = folder / LAST, folder / "settings.json"
        if last.exists():
            read_checkpoint(last)
            require_same_settings(folder, read_json(saved), settings)
        elif first:
            write_json(saved, settings)
        cli.model.load(cli.datamodule)
        cli.fit_from(last if last.exists() else None)
