"""What each subcommand of semdom does."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from semdom import api
from semdom.attacks.settings import AttackSettings
from semdom.cli.common import exit_if_above
from semdom.cli.flags import read_settings, read_victim
from semdom.downloads import Downloads
from semdom.errors import SemdomError
from semdom.experiments.candidates import top_candidates
from semdom.experiments.cells import Experiment
from semdom.experiments.grid import load_grid
from semdom.experiments.plots import plot_budgets, plot_cycles
from semdom.experiments.ratings import export_sheet, score_sheets
from semdom.experiments.tables import all_tables
from semdom.judging.replay import ERROR, FIXED, STILL_BREAKS
from semdom.report.exports import export_examples, export_textattack
from semdom.report.page import Shown, write_page
from semdom.report.spreadsheet import write_csv
from semdom.report.terminal import print_run, print_table
from semdom.report.text import percent
from semdom.user_code import is_reference, load_object
from semdom.victims.loading import describe_victim


def _named(paths: Sequence[Path]) -> dict[str, api.Run]:
    distinct = len({path.resolve().name for path in paths}) == len(paths)
    return {path.resolve().name if distinct else str(path): api.Run(path) for path in paths}


def audit(args: Namespace) -> None:
    judges = {name: value for name, value in vars(args).items() if name.endswith("_judge") and value}
    judges = {name: load_object(value) if is_reference(value) else value for name, value in judges.items()}
    run = api.audit(args.run, labels=args.labels, **judges)
    print_run(run.summary, run.rows())
    print_table(["Check", f"Passed, of {run.metrics['success']}"], run.summary["audit"]["passed"].items())
    print(f"Verdicts and report.html are in {run.path}")
    exit_if_above(run.metrics["sound_rate"], args.fail_above, run.summary["inconclusive"])


def quality(args: Namespace) -> None:
    run = api.quality(args.run, encoder=args.encoder, syn_model=args.syn_model)
    print_run(run.summary, (), examples=0)


def replay(args: Namespace) -> None:
    result = api.replay(args.run, read_victim(args.victim, args), labels=args.labels)
    lines = [
        [
            row["id"],
            row["verdict"],
            row["label"],
            row["prediction"],
            " | ".join(row["original"]),
            " | ".join(row["adversarial"]),
        ]
        for row in result["rows"]
    ]
    for verdict in (FIXED, STILL_BREAKS):
        if shown := [[line[0], line[-1][:300]] for line in lines if line[1] == verdict][:5]:
            print_table(["Row", verdict.capitalize()], shown)
    print_table(
        ["", ""],
        [*result["counts"].items(), ("share that still breaks", percent(result["rate"], result["interval"]))],
    )
    if args.out:
        write_csv(args.out, ["id", "verdict", "label", "prediction", "original", "adversarial"], lines)
    if lines:
        exit_if_above(result["rate"], args.fail_above, result["counts"][ERROR] > len(lines) / 2)


def transfer(args: Namespace) -> None:
    rows = []
    for victim in args.victim:
        result = api.replay(args.run, read_victim(victim, args), labels=args.labels)
        examples = result["counts"][STILL_BREAKS] + result["counts"][FIXED]
        rows.append([describe_victim(victim), examples, percent(result["rate"], result["interval"])])
    print_table(["Victim", "Examples", "Fooled (95% interval)"], rows)


def compare(args: Namespace) -> None:
    write_page(args.out, [Shown(name, run.folder, run.summary) for name, run in _named(args.runs).items()])
    print(f"Wrote {args.out}")


def export(args: Namespace) -> None:
    folder = api.Run(args.run).folder
    if not args.csv and not args.examples:
        raise SemdomError("Say what to export: --csv FILE, --examples FILE, or both.")
    if args.csv:
        export_textattack(folder, args.csv)
        print(f"Wrote {args.csv}")
    if args.examples:
        print(f"Wrote {export_examples(folder, args.examples)} examples to {args.examples}")


def candidates(args: Namespace) -> None:
    found = top_candidates(args.text, args.word, {source: source for source in args.checkpoint}, max(1, args.top))
    print_table(["Proposer", "Candidates"], ([name, ", ".join(words)] for name, words in found.items()))


def reproduce(args: Namespace) -> None:
    experiment = Experiment(load_grid(args.grid), args.out, args.data_dir, args.neighbours)
    experiment.run([cell for cell in experiment.cells if args.stage in (None, cell.stage)])
    if args.stage in (None, "report"):
        folder = args.out / "report"
        folder.mkdir(parents=True, exist_ok=True)
        for table in all_tables(experiment):
            table.write(folder)
        plot_budgets(experiment, folder / "figure1.png")
        plot_cycles(experiment, folder / "figure2.png")
        print(f"Tables and figures are in {folder}")
    left = [cell.name for cell in experiment.cells if not experiment.is_done(cell)]
    print(
        f"{len(experiment.cells) - len(left)} of {len(experiment.cells)} cells are finished.",
        *left[:10],
        sep="\n  to do: ",
    )


def fetch(args: Namespace) -> None:
    given = read_settings(args)
    is_attack = bool(args.victim or args.data or "recipe" in given)
    if not (args.configs or is_attack or args.audit):
        raise SemdomError("Say what to fetch: a config, a grid, or an attack's --victim and --data.")
    settings = AttackSettings(**given)
    downloads = Downloads(settings)
    for path in args.configs:
        downloads.config(path)
    if args.victim:
        downloads.victim(args.victim)
    if args.data:
        downloads.data(args.data, settings.split, settings.text_columns)
    if is_attack:
        downloads.recipe(settings.recipe)
    if args.audit:
        downloads.judges()
    print("Done. Jobs that share these caches can run with HF_HUB_OFFLINE=1.")


def sheet(args: Namespace) -> None:
    folders = {name: run.folder for name, run in _named(args.runs).items()}
    count = export_sheet(folders, args.out, max(1, args.n), args.seed, args.sound)
    print(f"Wrote {count} items to {args.out / 'sheet.csv'}. Keep key.json from the raters.")


def ratings(args: Namespace) -> None:
    table = score_sheets(args.key, args.sheets)
    print_table(table.header, table.rows)
    if args.out:
        table.write(args.out)
