"""Read filled-in sheets into scores and agreement."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sheets", nargs="+", type=Path, help="one file for each rater")
    parser.add_argument("--key", type=Path, required=True)
    parser.add_argument("--out", type=Path, help="a folder for the table as Markdown, LaTeX and CSV")


def run(args: Namespace) -> None:
    from semdom.experiments.ratings import score_sheets
    from semdom.experiments.report import write_table
    from semdom.report.terminal import print_table

    table = score_sheets(args.key, args.sheets)
    print_table(table.header, table.rows)
    if args.out:
        write_table(table, args.out)
