"""Flags that several commands share."""

import argparse
import dataclasses
from typing import Any

from semdom.attacks.settings import AttackSettings, comma_list

VICTIM_HELP = "a Hub id, a folder, a victim checkpoint, a preset such as bert-mr, file.py:name, or a URL"


def rate(text: str) -> float:
    value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError("give a fraction such as 0.2, or a percentage such as 20%")
    return value


def add_marks(parser: argparse.ArgumentParser) -> None:
    help = "findings to leave out as not bugs, saved from report.html (default: marks.json in the run folder)"
    parser.add_argument("--marks", metavar="FILE", help=help)


def add_settings(parser: argparse.ArgumentParser) -> None:
    for setting in dataclasses.fields(AttackSettings):
        options = dict(setting.metadata)
        if options.pop("commas", False):
            options |= {"type": comma_list, "action": "extend"}
        if options.pop("repeat", False):
            options |= {"action": "append"}
        if setting.default not in (None, ()):
            options["help"] += f" (default: {setting.default})"
        parser.add_argument(f"--{setting.name.replace('_', '-')}", default=argparse.SUPPRESS, **options)


def read_settings(args: argparse.Namespace) -> dict[str, Any]:
    names = {setting.name for setting in dataclasses.fields(AttackSettings)}
    return {name: value for name, value in vars(args).items() if name in names}
