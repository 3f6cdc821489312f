"""Progress and results in the terminal. Our own words are ASCII, so that they read the same in every one."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from semdom.report import overview
from semdom.report.advice import next_steps
from semdom.report.comparison import Comparison
from semdom.report.edits import edit_text, outcome_text, pieces
from semdom.report.examples import best_examples
from semdom.report.text import between, count, plain, rate_text, share
from semdom.runs.records import Result, Summary

_LISTED = 5
_DASH_IN_FIGURES = re.compile(r"(?<=\d)–(?=\d)|^–$")


def _text(text: object, style: str = "") -> Text:
    """Users' text must not steer the terminal, nor crash one that lacks its characters."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return Text(plain(text).encode(encoding, "backslashreplace").decode(encoding), style)


def say(text: str, style: str = "") -> None:
    """One line, which the terminal wraps. A leading line break gives an empty line first."""
    Console().print(Text("\n" * text.startswith("\n")) + _text(text.removeprefix("\n"), style), soft_wrap=True)


def show_progress(rows: Iterator[Result], total: int, done: int, title: str = "Attacking") -> Iterator[Result]:
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as progress:
        task = progress.add_task(title, total=total, completed=done)
        for row in rows:
            yield row
            progress.advance(task)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    console = Console()
    columns = (Column(_text(name), overflow="fold") for name in header)
    table = Table(*columns, show_header=any(header), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        cells = (_DASH_IN_FIGURES.sub("-", str(cell)) if console.options.ascii_only else cell for cell in row)
        table.add_row(*map(_text, cells))
    console.print("", table)


def _print_examples(heading: str, examples: Sequence[tuple[Mapping[str, Any], Mapping[str, Any]]]) -> None:
    if examples:
        say(f"\n{heading}", "bold")
    for row, attempt in examples[:_LISTED]:
        line = Text("  ") + _text(f"row {row['id']}, {outcome_text(row, attempt)}: ", "dim")
        for old, new in pieces(row["original"], attempt["edits"]):
            line += _text(old) if new is None else _text(edit_text(old, new), "bold magenta")
        Console().print(line, soft_wrap=True)


def _print_rows(heading: str, rows: Sequence[Mapping[str, Any]]) -> None:
    more = f", the first {_LISTED}" if len(rows) > _LISTED else ""
    _print_examples(f"{heading} ({count(len(rows))}{more})", [(row, row) for row in rows])


def print_run(summary: Summary, rows: Iterable[Result], examples: int = _LISTED, path: object = "RUN") -> None:
    say(f"\n{overview.title(summary)}", "bold")
    for sentence in filter(None, [" ".join(overview.sentences(summary)), overview.audit_sentence(summary)]):
        say(sentence)
    for note in summary["notes"]:
        say(note, "yellow")
    if summary["metrics"]["success"]:
        kinds = [
            [line.name, rate_text(line.rates) if line.was_tried else "nothing to try", rate_text(line.rates["random"])]
            for line in overview.kind_lines(summary)
        ]
        print_table(["Kind of edit", "Broken by a search", "Broken by one random edit"], kinds)
    if rules := summary.get("rules", [])[:_LISTED]:
        say("\nThe changes that break most rows", "bold")
    for rule in rules:
        say(f"  {rule['text']} breaks {rate_text(rule)}")
    _print_examples("Examples", best_examples(rows, examples))
    if quality := overview.quality(summary):
        print_table(["Quality of the findings", "Mean"], quality.items())
    say("\nWhat to do next", "bold")
    for step in next_steps(summary, str(path)):
        say(f"  {step.text}")
        if step.command:
            say(f"    {step.command}", "cyan")


def print_comparison(comparison: Comparison) -> None:
    say(f"\n{comparison.verdict}", "bold")
    for sentence in comparison.sentences:
        say(sentence)
    for note in comparison.notes:
        say(note, "yellow")
    _print_rows("Newly broken by an edit", comparison.newly_broken)
    _print_rows("Newly wrong without any edit", comparison.newly_wrong)
    _print_rows("Fixed", comparison.fixed)


def print_replay(replayed: Mapping[str, Any]) -> None:
    if replayed["judged"] and not replayed["inconclusive"]:
        rows = f"{share(replayed['rate'])} of {count(replayed['judged'])} ({between(replayed['interval'])})"
        say(f"The old findings still break {rows}.", "bold")
        say("They were made for the old model, so only a new attack shows how robust this one is.")
    for note in replayed["notes"]:
        say(note, "yellow")
    if len(replayed["by_kind"]) > 1:
        kinds = [[overview.kind_name(kind), rate_text(rate)] for kind, rate in replayed["by_kind"].items()]
        print_table(["Kind of edit", "Still breaks"], kinds)
    for verdict in replayed["counts"]:
        _print_rows(verdict.capitalize(), [row for row in replayed["rows"] if row["verdict"] == verdict])
