"""Flags, row files and tables that the benchmarks share."""

import argparse
import gzip
import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from semdom.files import replacing
from semdom.metrics.statistics import wilson_interval
from semdom.report.tables import Table
from semdom.report.text import percent

DISTILBERT = "distilbert/distilbert-base-uncased"
FINAL_ROWS = 200
Row = dict[str, Any]


def folder_flags(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data-dir", required=True, help="the data files that docs/sources.md lists")
    parser.add_argument("--work", type=Path, required=True, help="keeps rows, models and runs, so that a rerun resumes")
    parser.add_argument("--peer", help="the command that runs TextAttack, as peer_setup.sh prints it")
    return parser


def arguments(description: str | None, *parts: str) -> argparse.Namespace:
    parser = folder_flags(description)
    parser.add_argument("part", choices=parts)
    return parser.parse_args()


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def public_rows(data_dir: str | Path, name: str) -> list[Row]:
    return read_rows(Path(data_dir) / f"{name}.jsonl.gz")


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    with replacing(path) as partial:
        partial.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path


def drawn[T](rows: Sequence[T], count: int, draw: int) -> list[T]:
    """The benchmark's sample. Each draw is from the rows that the earlier ones left."""
    for _ in range(draw - 1):
        taken = set(random.Random(1).sample(range(len(rows)), FINAL_ROWS))
        rows = [row for at, row in enumerate(rows) if at not in taken]
    if len(rows) < FINAL_ROWS:
        raise SystemExit(f"There are too few rows for draw {draw}.")
    return random.Random(1).sample(rows, max(count, FINAL_ROWS))[:count]


def proportion(hits: int, total: int) -> str:
    """With its 95% interval."""
    return percent(hits / total if total else None, wilson_interval(hits, total))


def report(name: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    print(f"**{name}**\n\n{Table(name, name, header, rows).markdown()}", flush=True)
