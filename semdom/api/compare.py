"""semdom.compare"""

from pathlib import Path

from semdom.api.run import Run, named_runs
from semdom.errors import SemdomError
from semdom.report.comparison import Comparison, Side
from semdom.runs.marks import read_marks


def compare(
    baseline: Run | str | Path, *runs: Run | str | Path, out: str | Path | None = None, marks: str | Path | None = None
) -> list[Comparison]:
    """Set each of `runs` against `baseline`, row by row. `out` is an HTML page to write."""
    named = named_runs([Run(run).path for run in (baseline, *runs)])
    if len(named) <= len(runs):
        raise SemdomError("A run was given twice. Compare different runs.")
    marked = read_marks(marks, *(run.folder for run in named.values()))
    first, *others = (Side.of(name, run.folder, marked) for name, run in named.items())
    comparisons = [Comparison(first, other) for other in others]
    if out:
        from semdom.report.page import write_comparison

        write_comparison(Path(out), first, comparisons, marked)
    return comparisons
