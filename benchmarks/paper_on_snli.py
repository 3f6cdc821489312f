"""The recipe `paper` on pairs: what limits it against the small grid's SNLI victim, and that grid's rows for pairs."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from common import DISTILBERT, arguments, proportion, public_rows, report, write_rows

import semdom
from semdom.attacks.case import Case, Site
from semdom.attacks.constraints import Similar
from semdom.attacks.engine import Step
from semdom.attacks.greedy import Greedy
from semdom.attacks.greedy_recipes import paper
from semdom.attacks.toolkit import Toolkit
from semdom.data.examples import load_examples, sample
from semdom.experiments.cells import Experiment
from semdom.experiments.grid import Grid, load_grid
from semdom.experiments.report import write_report
from semdom.report.comparison import paired_test
from semdom.report.text import number, percent
from semdom.text.edits import article_before

SMALL_GRID = Path(__file__).parent.parent / "configs/grids/small.yaml"
ROWS = 100


class Variant(NamedTuple):
    joins_pairs: bool = False
    # None leaves the filter out.
    cosine: float | None = 0.8
    any_part_of_speech: bool = False
    stop_words: bool = False
    premise: bool = False


# Each group's first variant is the one that its others are compared with.
GROUPS = {
    "Hypothesis": {
        "None": Variant(),
        "The filter reads the pair": Variant(joins_pairs=True),
        "Cosine 0.7": Variant(cosine=0.7),
        "No similarity filter": Variant(cosine=None),
        "Any part of speech": Variant(any_part_of_speech=True),
        "Stop words may change": Variant(stop_words=True),
        "The premise may change": Variant(premise=True),
    },
    "Pair": {
        "None": Variant(joins_pairs=True),
        "Any part of speech": Variant(joins_pairs=True, any_part_of_speech=True),
        "Stop words may change": Variant(joins_pairs=True, stop_words=True),
        "The premise may change": Variant(joins_pairs=True, premise=True),
    },
}


class WithStopWords(Greedy):
    def __call__(self, case: Case) -> Step[None]:
        case.sites = [
            Site(field, at, word, article_before(case.fields[field], case.words[field], at))
            for field in case.document.limits.fields
            for at, word in enumerate(case.words[field])
            if word.is_plain and case.document.is_free(field, word.start, word.end)
        ]
        return super().__call__(case)


def recipe_of(variant: Variant) -> Callable[[Toolkit], Greedy]:
    def varied(tools: Toolkit) -> Greedy:
        stock = paper(tools)
        part_of_speech, similar = stock.constraints
        assert isinstance(similar, Similar)
        filters = [] if variant.any_part_of_speech else [part_of_speech]
        if variant.cosine is not None:
            filters.append(replace(similar, threshold=variant.cosine, joins_pairs=variant.joins_pairs))
        return (WithStopWords if variant.stop_words else Greedy)(stock.ranking, stock.candidates, filters)

    return varied


def _experiment(args: Namespace, dataset: str) -> Experiment:
    """The small grid's cells for one data set."""
    small = load_grid(SMALL_GRID)
    spec = small.datasets[dataset]
    proposers = {name: small.proposers[name] for name in ("untrained", spec.proposer)}
    grid = Grid(small.untrained_proposer, small.recipes, {dataset: spec}, proposers, small.seed)
    neighbours = Path(args.data_dir) / "counterfitted_neighbours_top8.jsonl.gz"
    return Experiment(grid, args.work / dataset, args.data_dir, str(neighbours))


def _rows_outside_the_grid(args: Namespace, grid: Grid) -> Path:
    rows, taken = load_examples("snli", data_dir=args.data_dir).rows, grid.datasets["snli"].rows or 0
    # A larger sample extends a smaller one.
    ids = {row.id for row in sample(rows, taken + ROWS, grid.seed)} - {row.id for row in sample(rows, taken, grid.seed)}
    public = public_rows(args.data_dir, "snli_dev")
    return write_rows(args.work / "causes" / "rows.jsonl", [public[at] for at in sorted(ids)])


def causes(args: Namespace) -> None:
    experiment = _experiment(args, "snli")
    experiment.run([cell for cell in experiment.cells if cell.name == "victims/snli-bilstm"])
    victim, rows = str(experiment.out / "victims/snli-bilstm/victim"), _rows_outside_the_grid(args, experiment.grid)
    runs, lines = {}, []
    for group, variants in GROUPS.items():
        for name, variant in variants.items():
            if variant not in runs:
                runs[variant] = semdom.attack(
                    victim,
                    rows,
                    rows.parent / "-".join(map(str, variant)),
                    recipe=recipe_of(variant),
                    checkpoint=DISTILBERT,
                    edit_columns="premise,hypothesis" if variant.premise else "hypothesis",
                    progress=False,
                )
            run, base = runs[variant], runs[variants["None"]]
            metrics, gain = run.metrics, "–" if run is base else paired_test(base.folder, run.folder).text
            effort = number(metrics["mean_queries"]), percent(metrics["pp"])
            lines.append([group, name, proportion(metrics["success"], metrics["attacked"]), gain, *effort])
    report("What limits the recipe on SNLI", ["The filter reads", "Change", "ASR", "Gain", "Queries", "PP"], lines)


def grid_rows(args: Namespace) -> None:
    experiment = _experiment(args, args.part)
    experiment.run(experiment.cells)
    folder = write_report(experiment)
    print(*((folder / f"table{table}.md").read_text() for table in (2, 3)), sep="\n")


if __name__ == "__main__":
    args = arguments(__doc__, "causes", "snli", "mnli")
    (causes if args.part == "causes" else grid_rows)(args)
