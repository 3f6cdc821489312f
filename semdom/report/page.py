"""report.html: one file that opens offline, for one run or several side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from semdom.files import ASSETS
from semdom.ownership import writing
from semdom.report.comparison import paired_test
from semdom.report.figures import breakdowns
from semdom.report.text import headline
from semdom.runs.folder import RunFolder
from semdom.runs.records import Result, is_success
from semdom.runs.segments import segments

COLOURS = ("#1f6feb", "#d1600a", "#1a7f37", "#8250df", "#bf3989", "#57606a")


class Shown(NamedTuple):
    name: str
    folder: RunFolder
    summary: Mapping[str, Any]


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )


def _example(row: Result) -> dict[str, Any]:
    audit = row.get("audit")
    return {
        **{key: row[key] for key in ("id", "status", "reason", "label", "prediction", "queries")},
        "confidence": [row["confidence_before"], row["confidence_after"]],
        "verdict": audit and audit["reason"],
        "fields": [list(segments(row, field)) for field in range(len(row["original"]))],
    }


def _examples(runs: Sequence[Shown]) -> Iterator[dict[str, Any]]:
    return (_example(row) | {"run": run.name} for run in runs for row in run.folder.rows())


def _step_points(curve: Sequence[tuple[int, float]], budget: int, widest: int) -> str:
    """An SVG polyline in a box of 100 by 100."""
    points, level = [(0.0, 0.0)], 0.0
    for queries, rate in [*curve, (budget, curve[-1][1] if curve else 0.0)]:
        points += [(queries / widest, level), (queries / widest, rate)]
        level = rate
    return " ".join(f"{100 * x:.2f},{100 - 100 * y:.2f}" for x, y in points)


def write_page(path: Path, runs: Sequence[Shown], purpose: str = "a comparison") -> None:
    widest = max(1, *(run.summary["settings"]["budget"] for run in runs))
    views = []
    for number, run in enumerate(runs):
        view: dict[str, Any] = breakdowns(run.folder.rows()) | {
            "name": run.name,
            "summary": run.summary,
            "headline": headline(run.summary),
        }
        view["points"] = _step_points(view["curve"], run.summary["settings"]["budget"], widest)
        if len(runs) > 1:
            versus = paired_test(runs[0].folder, run.folder).text if number else "–"
            view["headline"][f"Success rate against {runs[0].name}"] = versus
        views.append(view | {"colour": COLOURS[number % len(COLOURS)]})
    figures = list(dict.fromkeys(name for view in views for name in view["headline"]))
    stream = (
        _templates()
        .get_template("report.html")
        .stream(runs=views, figures=figures, widest=widest, examples=_examples(runs))
    )
    with writing(path, purpose) as partial:
        stream.dump(str(partial), encoding="utf-8", errors="replace")


def notebook_html(summary: Mapping[str, Any], rows: Iterable[Result]) -> str:
    examples = list(map(_example, islice(filter(is_success, rows), 10)))
    return (
        _templates()
        .get_template("notebook.html")
        .render(headline=headline(summary), notes=summary["notes"], examples=examples)
    )
