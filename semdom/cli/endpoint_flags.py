"""The flags of a victim behind HTTP."""

import argparse
from typing import Any

from semdom.urls import is_url

_ENDPOINT_FLAGS: dict[str, dict[str, Any]] = {
    "shape": {"choices": ["plain", "huggingface"], "help": "the request's form (default: plain)"},
    "input_key": {"help": "the request's key for the texts (default: inputs)"},
    "batch_size": {"type": int, "help": "texts in one request (default: 32)"},
    "concurrency": {"type": int, "help": "requests open at once (default: 4)"},
    "timeout": {"type": float, "help": "seconds to wait for an answer (default: 30)"},
    "rate": {"type": float, "help": "the most requests a second"},
    "retries": {"type": int, "help": "further tries when the server is busy or silent (default: 4)"},
}


def add_endpoint_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("when the victim is a URL (its bearer token is read from SEMDOM_TOKEN)")
    for name, options in _ENDPOINT_FLAGS.items():
        group.add_argument(f"--http-{name.replace('_', '-')}", **options)


def read_victim(source: str, args: argparse.Namespace) -> Any:
    from semdom.victims.endpoint import Endpoint

    options = {name: getattr(args, f"http_{name}") for name in _ENDPOINT_FLAGS}
    return (
        Endpoint(source, **{name: value for name, value in options.items() if value is not None})
        if is_url(source)
        else source
    )
