"""Flags that several commands share."""

import argparse
import dataclasses
from collections.abc import Container
from typing import Any

from semdom.attacks.settings import AttackSettings, comma_list
from semdom.errors import SemdomError

VICTIM_HELP = "a Hub id, a folder, a victim checkpoint, a preset such as bert-mr, file.py:name, or a URL"


def rate(text: str) -> float:
    from semdom.api.gate import read_rate

    try:
        return read_rate(text)
    except SemdomError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_gate(parser: argparse.ArgumentParser, *, baseline: bool) -> None:
    group = parser.add_argument_group("as a gate in CI (exit 3 if it fails, 1 if too little was tested)")
    group.add_argument("--fail-above", type=rate, metavar="RATE", help="fail if more of the rows break, such as 20%%")
    if baseline:
        group.add_argument("--baseline", metavar="RUN", help="fail if clearly worse than this run of the old model")
    group.add_argument("--junit", metavar="FILE", help="write the checks as JUnit XML, with a case for each kind")
    add_marks(group)


def add_marks(parser: argparse._ActionsContainer) -> None:
    help = "findings to leave out as not bugs, saved from report.html (default: marks.json in the run folder)"
    parser.add_argument("--marks", metavar="FILE", help=help)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """How a victim's answers are read when a run is replayed."""
    own = "(default: the run's)"
    parser.add_argument("--labels", type=comma_list, default=[], help=f"the victim's outputs in order {own}")
    parser.add_argument("--threshold", type=comma_list, default=[], help=f"the score at which a label fires {own}")


def add_settings(parser: argparse._ActionsContainer, names: Container[str] | None = None) -> None:
    """An attack's settings: all, or those named."""
    for setting in dataclasses.fields(AttackSettings):
        if names is not None and setting.name not in names:
            continue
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
