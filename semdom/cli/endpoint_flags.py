"""The flags of a victim behind HTTP."""

import argparse
from typing import Any

from semdom.errors import SemdomError
from semdom.urls import is_url

_ENDPOINT_FLAGS: dict[str, dict[str, Any]] = {
    "shape": {
        "choices": ["plain", "huggingface", "tei", "vllm", "moderation", "openai"],
        "help": "the form of requests and answers (default: plain)",
    },
    "model": {"metavar": "NAME", "help": "the model, for the shapes openai, vllm and moderation"},
    "input_key": {"metavar": "KEY", "help": "the request's key for the texts (default: the shape's own)"},
    "batch_size": {"type": int, "metavar": "N", "help": "texts in one request (default: 32)"},
    "concurrency": {"type": int, "metavar": "N", "help": "requests open at once (default: 4)"},
    "timeout": {"type": float, "metavar": "SECONDS", "help": "for a whole request (default: 30; 120 for openai)"},
    "rate": {"type": float, "metavar": "N", "help": "the most requests a second"},
    "retries": {"type": int, "metavar": "N", "help": "further tries when the server is busy or silent (default: 4)"},
    "startup": {
        "type": float,
        "metavar": "SECONDS",
        "help": "how long to wait for a server that is starting (default: 600, or 0 with --http-retries)",
    },
    "max_tokens": {"type": int, "metavar": "N", "help": "a chat model's longest answer (default: room for any class)"},
}


def add_endpoint_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("when the victim is a URL (its bearer token is read from SEMDOM_TOKEN)")
    for name, options in _ENDPOINT_FLAGS.items():
        group.add_argument(f"--http-{name.replace('_', '-')}", **options)
    group.add_argument("--prompt", metavar="FILE", help="what to ask a chat model, with {text} where each text goes")


def read_victim(source: str, args: argparse.Namespace) -> Any:
    if not is_url(source):
        if args.prompt and source == getattr(args, "victim", None):
            raise SemdomError("--prompt needs a chat server's URL as the victim, such as http://localhost:8080/v1.")
        return source
    from semdom.victims.http.endpoint import Endpoint

    options = {name: getattr(args, f"http_{name}") for name in _ENDPOINT_FLAGS} | {"prompt": args.prompt}
    return Endpoint(source, **{name: value for name, value in options.items() if value is not None})
