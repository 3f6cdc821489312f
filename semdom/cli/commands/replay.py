"""Put a run's findings to a new version of the model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.cli import endpoint_flags, flags
from semdom.cli.common import gated


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path)
    parser.add_argument("--victim", required=True, help=flags.VICTIM_HELP)
    parser.add_argument("--out", type=Path, help="a CSV file for each finding's verdict")
    flags.add_reading(parser)
    flags.add_gate(parser, baseline=False)
    endpoint_flags.add_endpoint_flags(parser)


def run(args: Namespace) -> None:
    from semdom.api.gate import GateFailure
    from semdom.api.replay import replay
    from semdom.report.terminal import print_replay

    options = {name: getattr(args, name) for name in ("labels", "threshold", "out", "fail_above", "junit", "marks")}
    with gated(announce=args.fail_above is not None):
        try:
            print_replay(replay(args.run, endpoint_flags.read_victim(args.victim, args), **options))
        except GateFailure as failure:
            print_replay(failure.result)
            raise
