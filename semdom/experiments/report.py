"""A grid's tables and figures as files."""

from pathlib import Path

from filelock import FileLock

from semdom.data.spreadsheet import write_csv
from semdom.experiments.cells import Experiment
from semdom.experiments.plots import plot_budgets, plot_cycles
from semdom.experiments.tables import all_tables
from semdom.ownership import adopt, require_replaceable, writing
from semdom.report.tables import Table

_PURPOSE = "an experiment's table or figure"


def _files_of(table: Table, folder: Path) -> list[Path]:
    return [folder / f"{table.name}.{kind}" for kind in ("csv", "md", "tex")]


def write_table(table: Table, folder: Path) -> None:
    csv, markdown, latex = _files_of(table, folder)
    write_csv(csv, table.header, table.rows, _PURPOSE)
    for path, text in ((markdown, f"**{table.title}**\n\n{table.markdown()}"), (latex, table.latex())):
        with writing(path, _PURPOSE) as partial:
            partial.write_text(text, encoding="utf-8")


def write_report(experiment: Experiment) -> Path:
    folder = experiment.out / "report"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):  # each process that shares the grid ends here
        tables = all_tables(experiment)
        figures = {folder / "figure1.png": plot_budgets(experiment), folder / "figure2.png": plot_cycles(experiment)}
        paths = [path for table in tables for path in _files_of(table, folder)]
        from_release_0_1 = experiment.has_cells_of_release_0_1()
        for path in [*paths, *filter(figures.get, figures)]:
            if from_release_0_1:
                adopt(path, _PURPOSE)
            require_replaceable(path, _PURPOSE)
        for table in tables:
            write_table(table, folder)
        for path, figure in figures.items():
            if figure:
                with writing(path, _PURPOSE) as partial:
                    figure.savefig(partial, format="png", dpi=110)
    return folder
