"""The pages: report.html, a comparison, and a notebook's view. Each is one file that opens offline."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from semdom.files import ASSETS
from semdom.ownership import writing
from semdom.report import overview, text
from semdom.report.advice import next_steps
from semdom.report.comparison import Comparison, Side
from semdom.report.edits import outcome_text, pieces
from semdom.report.examples import Browser, best_examples
from semdom.report.figures import breakdowns, first_break_curve
from semdom.runs.folder import REPORT, RunFolder
from semdom.runs.marks import Marks, read_marks
from semdom.runs.records import Result, Summary

COMPARISON = "a comparison"


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(ASSETS / "report")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.globals.update(overview=overview, pieces=pieces, outcome_text=outcome_text, best_examples=best_examples)
    templates.filters.update(share=text.share, between=text.between, counted=text.count, rate_text=text.rate_text)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def _curves(runs: Sequence[Side]) -> dict[str, Any]:
    """SVG polylines in a box of 100 by 100, and the number of queries at its right edge."""
    curves = [first_break_curve(run.rows) for run in runs]
    ends = [
        run.summary["settings"].get("budget") or max((queries for queries, _ in curve), default=1)
        for run, curve in zip(runs, curves, strict=True)
    ]
    widest, lines = max(1, *ends), []
    for curve, end in zip(curves, ends, strict=True):
        points, level = [(0.0, 0.0)], 0.0
        for queries, rate in [*curve, (end, curve[-1][1] if curve else 0.0)]:
            points += [(queries / widest, level), (queries / widest, rate)]
            level = rate
        lines.append(" ".join(f"{100 * x:.2f},{100 - 100 * y:.2f}" for x, y in points))
    return {"lines": lines, "widest": widest}


def _write(path: Path, purpose: str, template: str, runs: Sequence[Side], marks: Marks, **values: Any) -> None:
    page = _templates().get_template(template)
    content = page.render(runs=runs, browser=Browser(runs, marks), curves=_curves(runs), **values)
    with writing(path, purpose) as partial:
        partial.write_text(content, encoding="utf-8", errors="replace")


def write_report(folder: RunFolder, summary: Summary) -> None:
    run = Side(folder.path.resolve().name, summary, list(folder.rows()))
    values = {"summary": summary, "steps": next_steps(summary, str(folder.path)), **breakdowns(run.rows)}
    _write(folder.report, REPORT, "run.html", [run], read_marks(None, folder), **values)


def write_comparison(path: Path, baseline: Side, comparisons: Sequence[Comparison], marks: Marks) -> None:
    runs = [baseline, *(comparison.run for comparison in comparisons)]
    _write(path, COMPARISON, "comparison.html", runs, marks, comparisons=comparisons)


def notebook_html(summary: Summary, rows: Iterable[Result]) -> str:
    return _templates().get_template("notebook.html").render(summary=summary, rows=rows)
