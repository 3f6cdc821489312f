"""The human study: a blind, shuffled sheet for raters, and their ratings as scores and agreement."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from semdom.data.examples import fingerprint, label_name
from semdom.data.spreadsheet import write_csv
from semdom.data.tables import read_table
from semdom.errors import SemdomError
from semdom.files import read_json, write_json
from semdom.metrics.statistics import mean_interval
from semdom.report.tables import Table
from semdom.runs.folder import RunFolder
from semdom.runs.records import is_sound, is_success

_SCALES = ("meaning", "naturalness")


def export_sheet(
    runs: Mapping[str, RunFolder], folder: Path, count: int, seed: int = 0, sound_only: bool = False
) -> int:
    """Write sheet.csv for the raters, and key.json, which they must not see."""
    if (folder / "sheet.csv").exists() or (folder / "key.json").exists():
        raise SemdomError(f"{folder} already holds a sheet, which may have ratings. Use a new folder.")
    rng, items = random.Random(seed), []
    for name, run in runs.items():
        rows = list(filter(is_sound if sound_only else is_success, run.rows()))
        items += [(name, row) for row in rng.sample(rows, min(count, len(rows)))]
    if not items:
        raise SemdomError("These runs have no such examples to rate.")
    rng.shuffle(items)
    # The codes tie a sheet to its key, and no spreadsheet takes them for numbers.
    stamp = fingerprint(row["adversarial"] for _, row in items)[:4]
    coded = {f"x{stamp}_{number}": item for number, item in enumerate(items, start=1)}
    lines = (
        [code, " | ".join(row["original"]), " | ".join(row["adversarial"]), "", "", ""]
        for code, (_, row) in coded.items()
    )
    write_csv(folder / "sheet.csv", ["item", "original", "edited", *_SCALES, "label"], lines, "a rating sheet")
    write_json(
        folder / "key.json",
        {code: {"run": name, "id": row["id"], "label": row["label"]} for code, (name, row) in coded.items()},
    )
    return len(items)


def krippendorff_alpha(items: Sequence[Sequence[float]]) -> float | None:
    """Agreement on an interval scale, from each item's ratings. For yes-or-no ratings it is the nominal alpha."""
    rated = [np.array(values, dtype=float) for values in items if len(values) > 1]
    if not rated or not np.concatenate(rated).var():
        return None
    everything = np.concatenate(rated)
    within = sum(len(values) * values.var(ddof=1) for values in rated) / len(everything)
    return float(1 - within / everything.var(ddof=1))


def _read_sheet(path: Path, key: Mapping[str, Any], ratings: dict[str, dict[str, list[float]]]) -> None:
    columns = read_table(path, expected=["item", *_SCALES]).columns
    if missing := [name for name in ("item", *_SCALES) if name not in columns]:
        raise SemdomError(f"{path} has no column {missing[0]!r}.")
    codes = [str(code).strip() for code in columns["item"]]
    if len(set(codes)) < len(codes) or not set(codes) <= key.keys():
        raise SemdomError(f"{path} repeats an item, or has one that is not in this key.")
    for question in (*_SCALES, "label"):
        for code, cell in zip(codes, columns.get(question, ()), strict=False):
            answer = "" if cell is None else label_name(cell)
            if answer and question != "label" and answer not in ("1", "2", "3", "4", "5"):
                raise SemdomError(f"{path}, item {code}: {question} is {cell!r}, not a whole number from 1 to 5.")
            if answer:
                ratings[question][code].append(float(answer == key[code]["label"] if question == "label" else answer))


def score_sheets(key_path: Path, sheets: Sequence[Path]) -> Table:
    """One sheet a rater. Intervals are over items, each averaged over its raters."""
    key = read_json(key_path)
    ratings: dict[str, dict[str, list[float]]] = {question: defaultdict(list) for question in (*_SCALES, "label")}
    for sheet in sheets:
        _read_sheet(sheet, key, ratings)
    rows = []
    for run in sorted({entry["run"] for entry in key.values()}):
        cells = []
        for answers in ratings.values():
            means = [float(np.mean(values)) for code, values in answers.items() if key[code]["run"] == run]
            interval = mean_interval(means)
            cells.append(
                f"{np.mean(means):.2f} ({interval[0]:.2f}–{interval[1]:.2f}), {len(means)} items" if interval else "–"
            )
        rows.append([run, *cells])
    alphas = [krippendorff_alpha(list(answers.values())) for answers in ratings.values()]
    rows.append(["Krippendorff's alpha", *("–" if alpha is None else f"{alpha:.2f}" for alpha in alphas)])
    return Table("ratings", "Ratings", ["Run", "Meaning (1–5)", "Naturalness (1–5)", "Label kept"], rows)
