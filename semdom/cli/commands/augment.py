"""Write a training file enlarged with edited copies of its rows, for a model of any kind."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.cli.flags import add_settings, read_settings
from semdom.datamodules.settings import COPIES, EDITING


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", required=True, help="the training rows: a file, a Hub data set or a named one")
    parser.add_argument("--out", type=Path, required=True, help="a .csv, .tsv or .jsonl file")
    parser.add_argument("--copies", type=int, default=COPIES, help="edited copies of a row (default: %(default)s)")
    add_settings(parser.add_argument_group("as in an attack"), EDITING)


def run(args: Namespace) -> None:
    from semdom.api.augment import augment

    print(f"Wrote {augment(args.data, args.out, copies=args.copies, **read_settings(args)):,} rows to {args.out}")
