"""Run a grid of experiments and write the paper's tables and figures."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("grid", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--data-dir", help="a folder with local copies of the named data sets")
    parser.add_argument("--neighbours", help="for textfooler: counter-fitted vectors or a neighbour table")
    parser.add_argument("--stage", choices=["train", "attack", "measure", "report"], help="do only this stage")


def run(args: Namespace) -> None:
    from semdom.experiments.cells import Experiment
    from semdom.experiments.grid import load_grid
    from semdom.experiments.report import write_report

    experiment = Experiment(load_grid(args.grid), args.out, args.data_dir, args.neighbours)
    experiment.run([cell for cell in experiment.cells if args.stage in (None, cell.stage)])
    if args.stage in (None, "report"):
        print(f"Tables and figures are in {write_report(experiment)}")
    left = [cell.name for cell in experiment.cells if not experiment.is_done(cell)]
    print(
        f"{len(experiment.cells) - len(left)} of {len(experiment.cells)} cells are finished.",
        *left[:10],
        sep="\n  to do: ",
    )
