"""Progress, the summary table and a few examples in the terminal."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table
from rich.text import Text

from semdom.report.text import headline
from semdom.runs.segments import segments

_CONTEXT = 70
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _plain(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL.sub(" ", text).encode(errors="replace").decode()


def show_progress(rows: Iterator[dict[str, Any]], total: int, done: int) -> Iterator[dict[str, Any]]:
    console = Console(stderr=True)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as progress:
        task = progress.add_task("Attacking", total=total, completed=done)
        for row in rows:
            yield row
            progress.advance(task)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(*(Column(Text(_plain(name))) for name in header), show_header=any(header))
    for row in rows:
        table.add_row(*(Text(_plain(str(cell))) for cell in row))
    Console().print(table)


def _example(row: Mapping[str, Any]) -> Text:
    line = Text(_plain(f"{row['label']} → {row['prediction']}: "), style="none")
    line.stylize("bold")
    for field in range(len(row["original"])):
        line.append(" | " if field else "")
        for old, new in segments(row, field):
            if new is None:
                line.append(_plain(old if len(old) < 2 * _CONTEXT else f"{old[:_CONTEXT]} … {old[-_CONTEXT:]}"))
            else:
                line.append(f"[{old} → ", "red").append(f"{new}]", "bold green")
    return line


def print_run(summary: Mapping[str, Any], rows: Iterable[Mapping[str, Any]], examples: int = 5) -> None:
    console = Console()
    shown = (row for row in rows if row["status"] == "success" and row.get("audit", {}).get("sound", True))
    for row in islice(shown, examples):
        console.print(_example(row))
    print_table(["", ""], headline(summary).items())
    for note in summary["notes"]:
        console.print(Text(_plain(note), style="yellow"), soft_wrap=True)
