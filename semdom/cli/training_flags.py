"""semdom-train's own flags. This module imports nothing heavy, so that --help is instant."""

import argparse
import sys
from pathlib import Path
from typing import Any

import jsonargparse

from semdom.datamodules.settings import SAVE_EVERY, ClassifierDataSettings, ProposerDataSettings
from semdom.errors import SemdomError
from semdom.files import read_yaml
from semdom.lightning_modules.settings import ClassifierSettings, ProposerSettings

SETTINGS = {
    "proposer": (ProposerSettings, ProposerDataSettings),
    "classifier": (ClassifierSettings, ClassifierDataSettings),
}
_TRAINER_HELP = (
    "Every argument of Lightning's Trainer is a flag too, such as --trainer.default_root_dir (the run's folder), "
    "--trainer.devices, --trainer.num_nodes, --trainer.precision and --trainer.logger. --help-all lists them."
)


def parser_options() -> dict[str, Any]:
    return {"prog": Path(sys.argv[0]).name, "description": "Train the proposer, or a victim. --task picks the flags."}


def add_task_flags(parser: Any, task: str) -> None:
    parser.add_argument("--task", choices=list(SETTINGS), default="proposer", help="What to train.")
    parser.add_argument("--save_every", type=int, default=SAVE_EVERY, help="Steps between checkpoints.")
    for group, settings in zip(("model", "data"), SETTINGS[task], strict=True):
        parser.add_class_arguments(settings, group, instantiate=False, sub_configs=True)


def first_look() -> argparse.Namespace:
    """The task decides which flags exist, so it is read before they are parsed."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--task")
    parser.add_argument("--config", "-c", action="append", default=[], type=Path)
    parser.add_argument("--help", "-h", action="store_true")
    args, _ = parser.parse_known_args()
    task = "proposer"
    for path in args.config:
        task = read_yaml(path).get("task", task)
    args.task = args.task or task
    if args.task not in SETTINGS:
        raise SemdomError(f"--task is {' or '.join(SETTINGS)}, not {args.task!r}.")
    return args


def print_help(task: str) -> None:
    """Without the Trainer's own flags, which would take PyTorch's import to list."""
    parser = jsonargparse.ArgumentParser(**parser_options(), epilog=_TRAINER_HELP)
    parser.add_argument("-c", "--config", action="config", help="A YAML file of any of these flags.")
    add_task_flags(parser, task)
    parser.print_help()
