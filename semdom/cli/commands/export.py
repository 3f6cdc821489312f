"""Write a run's rows for other tools."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.errors import SemdomError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path)
    parser.add_argument("--csv", type=Path, help="every row, in TextAttack's columns")
    parser.add_argument("--examples", type=Path, help="every finding under its true label, as JSON Lines")
    parser.add_argument("--marks", help="leave out the findings marked as not bugs; by default RUN/marks.json")


def run(args: Namespace) -> None:
    from semdom.runs.exports import export_examples, export_textattack, require_examples_file
    from semdom.runs.folder import RunFolder
    from semdom.runs.marks import read_marks

    if not args.csv and not args.examples:
        raise SemdomError("Say what to export: --csv FILE, --examples FILE, or both.")
    folder = RunFolder(args.run)
    marks = read_marks(args.marks, folder)
    if args.examples:
        require_examples_file(args.examples)
    if args.csv:
        export_textattack(folder, args.csv, marks)
        print(f"Wrote {args.csv}")
    if args.examples:
        print(f"Wrote {export_examples(folder, args.examples, marks)} examples to {args.examples}")
