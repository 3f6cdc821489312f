"""Fine-tune a Hugging Face or semdom classifier on edited texts, and compare it with what it was."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from semdom.cli.flags import add_settings, read_settings
from semdom.datamodules.settings import EDITING, REPORTING, HardeningOptions


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--victim", required=True, help="a Hub id, a folder, a victim checkpoint or a preset")
    parser.add_argument("--data", required=True, help="the training rows: a file, a Hub data set or a named one")
    parser.add_argument("--out", type=Path, required=True, help="gets victim/ and report.html; the command resumes it")
    parser.add_argument("--test", help="the rows to report on (default: some of --data, which are held out)")
    for option in fields(HardeningOptions):
        help = option.metadata["help"] + ("" if option.default is None else " (default: %(default)s)")
        flag = f"--{option.name.replace('_', '-')}"
        parser.add_argument(flag, type=option.metadata["type"], default=option.default, help=help)
    add_settings(parser.add_argument_group("as in an attack"), [*EDITING, *REPORTING])


def run(args: Namespace) -> None:
    from semdom.api.harden import harden
    from semdom.report.terminal import print_comparison

    options = read_settings(args) | {option.name: getattr(args, option.name) for option in fields(HardeningOptions)}
    if hardened := harden(args.victim, args.data, args.out, test=args.test, **options):
        print_comparison(hardened.comparison)
        print(f"The hardened model is {hardened.victim}, and the report is {hardened.report}")
