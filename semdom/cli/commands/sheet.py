"""Export a blind, shuffled sheet of examples for people to rate."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="the folder for sheet.csv and key.json")
    parser.add_argument("--n", type=int, default=50, help="examples from each run (default: 50)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sound", action="store_true", help="only examples that passed the audit")


def run(args: Namespace) -> None:
    from semdom.api.run import named_runs
    from semdom.experiments.ratings import export_sheet

    folders = {name: run.folder for name, run in named_runs(args.runs).items()}
    count = export_sheet(folders, args.out, max(1, args.n), args.seed, args.sound)
    print(f"Wrote {count} items to {args.out / 'sheet.csv'}. Keep key.json from the raters.")
