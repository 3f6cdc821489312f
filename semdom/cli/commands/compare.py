"""Show several runs side by side in one page."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="the HTML file")


def run(args: Namespace) -> None:
    from semdom.api.run import named_runs
    from semdom.report.page import Shown, write_page

    write_page(args.out, [Shown(name, run.folder, run.summary) for name, run in named_runs(args.runs).items()])
    print(f"Wrote {args.out}")
