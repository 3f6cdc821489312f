"""Write a run's rows for other tools."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.errors import SemdomError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path)
    parser.add_argument("--csv", type=Path, help="every row, in TextAttack's columns")
    parser.add_argument("--examples", type=Path, help="the successes under their true labels, as JSON Lines")


def run(args: Namespace) -> None:
    from semdom.api.run import Run
    from semdom.runs.exports import export_examples, export_textattack

    folder = Run(args.run).folder
    if not args.csv and not args.examples:
        raise SemdomError("Say what to export: --csv FILE, --examples FILE, or both.")
    if args.csv:
        export_textattack(folder, args.csv)
        print(f"Wrote {args.csv}")
    if args.examples:
        print(f"Wrote {export_examples(folder, args.examples)} examples to {args.examples}")
