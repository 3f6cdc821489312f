"""Flags that several commands share."""

import argparse
import dataclasses
from typing import Any

from semdom.attacks.settings import AttackSettings

VICTIM_HELP = "a Hub id, a folder, a victim checkpoint, a preset such as bert-mr, file.py:name, or a URL"
_ENDPOINT_FLAGS: dict[str, dict[str, Any]] = {
    "shape": {"choices": ["plain", "huggingface"], "help": "the request's form (default: plain)"},
    "input_key": {"help": "the request's key for the texts (default: inputs)"},
    "batch_size": {"type": int, "help": "texts in one request (default: 32)"},
    "concurrency": {"type": int, "help": "requests open at once (default: 4)"},
    "timeout": {"type": float, "help": "seconds to wait for an answer (default: 30)"},
    "rate": {"type": float, "help": "the most requests a second"},
    "retries": {"type": int, "help": "further tries when the server is busy or silent (default: 4)"},
}


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def rate(text: str) -> float:
    value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError("give a fraction such as 0.2, or a percentage such as 20%")
    return value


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


def add_endpoint_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("when the victim is a URL (its bearer token is read from SEMDOM_TOKEN)")
    for name, options in _ENDPOINT_FLAGS.items():
        group.add_argument(f"--http-{name.replace('_', '-')}", **options)


def read_victim(source: str, args: argparse.Namespace) -> Any:
    from semdom.victims.endpoint import Endpoint
    from semdom.victims.loading import is_url

    options = {name: getattr(args, f"http_{name}") for name in _ENDPOINT_FLAGS}
    return (
        Endpoint(source, **{name: value for name, value in options.items() if value is not None})
        if is_url(source)
        else source
    )
