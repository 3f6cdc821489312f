"""The LightningCLI behind semdom-train."""

from pytorch_lightning import Trainer
from pytorch_lightning.cli import LightningArgumentParser, LightningCLI

from semdom.api.training import TRAINER_DEFAULTS, Training
from semdom.callbacks.probes import CycleProbe, EpochProbe
from semdom.cli.training_flags import add_task_flags, parser_options
from semdom.datamodules.classifier import ClassifierData
from semdom.datamodules.proposer import ProposerData
from semdom.lightning_modules.classifier import ClassifierModule
from semdom.lightning_modules.proposer import ProposerModule

_TASKS = {
    "proposer": (ProposerModule, ProposerData, CycleProbe),
    "classifier": (ClassifierModule, ClassifierData, EpochProbe),
}


class TrainingCLI(LightningCLI):
    def __init__(self, task: str) -> None:
        self.task = task
        super().__init__(
            run=False,
            seed_everything_default=False,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
            parser_kwargs=parser_options(),
        )

    def add_core_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument("--help-all", action="help", help="Show this help message and exit.")
        add_task_flags(parser, self.task)
        parser.add_lightning_class_args(Trainer, "trainer")
        parser.set_defaults({f"trainer.{name}": value for name, value in TRAINER_DEFAULTS.items()})

    def instantiate_classes(self) -> None:
        config = self.parser.instantiate(self.config)
        groups = (dict(vars(config[group])) for group in ("model", "data", "trainer"))
        model, data, trainer = ({key: group[key] for key in group if not key.startswith("__")} for group in groups)
        module_class, data_class, probe_class = _TASKS[self.task]
        parts = module_class(**model), data_class(**data), probe_class()
        self.training = Training(*parts, trainer, {"task": self.task}, config.save_every)


def train(task: str) -> None:
    training = TrainingCLI(task).training
    folder = training.run()
    if training.trainer.is_global_zero:
        print(f"Wrote {folder.last} and {folder.export}")
