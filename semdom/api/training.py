"""Training a module on its planned data into a folder, from the start or from where it stopped."""

import logging
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.plugins.environments import ClusterEnvironment
from pytorch_lightning.strategies import DDPStrategy

from semdom.api.cluster import cluster_plugins
from semdom.callbacks.folder import TrainingFolder
from semdom.callbacks.probes import Probe
from semdom.callbacks.progress import StageProgressBar
from semdom.callbacks.saving import Saver, WholeFileIO
from semdom.datamodules.base import PlannedData
from semdom.datamodules.settings import SAVE_EVERY
from semdom.errors import SemdomError
from semdom.files import exclusive
from semdom.lightning_modules.base import PlannedModule
from semdom.models.kernels import cpu_has_bfloat16

_PLANNED = {"max_epochs": 1, "accumulate_grad_batches": 1, "use_distributed_sampler": False}
TRAINER_DEFAULTS = {**_PLANNED, "gradient_clip_val": 1.0, "log_every_n_steps": 1, "enable_model_summary": False}
# A rerun may find its data elsewhere, so the content is compared in place of the path.
_LOCATIONS = ("data.corpus", "data.train", "data.extra", "data.data_dir")
_NOISE = (
    ".*does not have many workers",
    ".*resuming from a checkpoint that ended",
    ".*LeafSpec",
    ".*functional.all_gather is deprecated",
    ".*`srun` command is available",
)


def _is_no_advert(record: logging.LogRecord) -> bool:
    return "Tip" not in record.getMessage()


def _fastest_precision(accelerator: Any) -> str:
    if accelerator != "cpu" and torch.cuda.is_available():
        supported = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        supported = cpu_has_bfloat16()
    return "bf16-mixed" if supported else "32-true"


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class Training:
    """`options` are the arguments of Lightning's Trainer. A rerun must have the same `record`, which names the task."""

    def __init__(
        self,
        module: PlannedModule,
        data: PlannedData,
        probe: Probe,
        options: dict[str, Any],
        record: dict[str, Any],
        save_every: int = SAVE_EVERY,
    ) -> None:
        for noise in _NOISE:
            warnings.filterwarnings("ignore", noise)
        logging.getLogger("pytorch_lightning.utilities.rank_zero").addFilter(_is_no_advert)
        if save_every < 1:
            raise SemdomError("--save_every must be positive.")
        self.module, self.data, self.record = module, data, record
        self.path = Path(options.get("default_root_dir") or f"runs/{record['task']}").expanduser()
        self.saver = Saver(save_every)
        self.trainer = self._new_trainer(TRAINER_DEFAULTS | options, probe)

    def _new_trainer(self, options: dict[str, Any], probe: pl.Callback) -> pl.Trainer:
        for name, value in _PLANNED.items():
            if options[name] != value:
                raise SemdomError(f"--trainer.{name} must stay {value}: the --data.* flags plan every step.")
        progress = [] if options.get("enable_progress_bar") is False else [StageProgressBar()]
        plugins = [*_listed(options.get("plugins")), WholeFileIO()]
        if not any(isinstance(plugin, ClusterEnvironment) for plugin in plugins):
            plugins += cluster_plugins(options.get("num_nodes", 1))
        options |= {
            "default_root_dir": self.path,
            "callbacks": [*_listed(options.get("callbacks")), probe, self.saver, *progress],
            "plugins": plugins,
            "precision": options.get("precision") or _fastest_precision(options.get("accelerator")),
            "logger": CSVLogger(self.path, name="logs") if options.get("logger") is None else options["logger"],
        }
        trainer = pl.Trainer(**options)
        if trainer.world_size > 1 and options.get("strategy", "auto") in ("auto", "ddp"):
            # L_sem gives the vocabulary head no gradient.
            options["strategy"] = DDPStrategy(find_unused_parameters=True)
            trainer = pl.Trainer(**options)
        return trainer

    def _record(self) -> dict[str, Any]:
        groups = {"model": self.module.settings, "data": self.data.settings}
        flags = {f"{group}.{key}": value for group in groups for key, value in vars(groups[group]).items()}
        kept = {flag: value for flag, value in flags.items() if flag not in _LOCATIONS}
        return kept | self.record | {"data": self.data.fingerprint} | self.module.origin()

    def run(self) -> TrainingFolder:
        trainer = self.trainer
        self.data.load(trainer.world_size)
        self.module.load(self.data)
        folder = self.saver.folder = TrainingFolder(self.path, self.module.export_name, self._record())
        with exclusive(self.path) if trainer.is_global_zero else nullcontext():
            folder.claim(self.module.model, write=trainer.is_global_zero)
            last = folder.last if folder.last.exists() else None
            try:
                trainer.fit(self.module, datamodule=self.data, ckpt_path=last, weights_only=True)
            except SystemExit as stop:  # Lightning's answer to Ctrl-C
                raise KeyboardInterrupt from stop
        return folder
