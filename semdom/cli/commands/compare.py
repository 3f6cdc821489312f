"""Say whether later runs are better or worse than the first, and show them side by side."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.cli import flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, help="the baseline, then the runs to set against it")
    parser.add_argument("--out", type=Path, help="an HTML page to write")
    flags.add_marks(parser)


def run(args: Namespace) -> None:
    from semdom.api.compare import compare
    from semdom.report.terminal import print_comparison, say

    for comparison in compare(*args.runs, out=args.out, marks=args.marks):
        print_comparison(comparison)
    if args.out:
        say(f"Wrote {args.out}")
