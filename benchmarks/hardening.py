"""Hardening against a control that is trained as long on the unedited rows. It resumes from its --work folder."""

import argparse
import json
import random
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

from common import FINAL_ROWS, drawn, public_rows

import semdom
from semdom.api.editing import chosen_settings
from semdom.api.harden import Hardening
from semdom.api.training import Training
from semdom.callbacks.probes import EpochProbe
from semdom.data.examples import load_examples
from semdom.data.writing import write_examples
from semdom.datamodules.classifier import ClassifierData
from semdom.datamodules.settings import EDITING, HardeningOptions
from semdom.files import read_json, write_json
from semdom.lightning_modules.classifier import ClassifierModule
from semdom.metrics.statistics import paired_interval, wilson_interval
from semdom.report.tables import Table
from semdom.task import Fields
from semdom.victims.loading import load_victim

ACCURACIES = ("accuracy", "misspelt")
MEASURES = (*ACCURACIES, "typos", "wording", "deepwordbug", "textfooler")
# Whether each row was right, or was broken. None marks a row that the model got wrong before any edit.
Outcomes = list[bool | None]


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.work = args, args.work / args.name
        self.train_file, test_file = (str(args.data_dir / f"{args.name}_{part}.jsonl.gz") for part in ("train", "test"))
        self.test = load_examples(test_file)
        self.rows = self.work / "rows.jsonl"
        write_examples(self.rows, drawn(self.test.rows, FINAL_ROWS, args.draw), self.test.text_columns)
        options = HardeningOptions(epochs=args.epochs, max_length=96)
        settings = chosen_settings({}, EDITING)
        self.job = Hardening(args.victim, self.train_file, test_file, self.work / "hardened", options, settings, False)

    def train(self, model: str) -> None:
        if (self.work / model / "victim").exists():
            return
        data = self.job.new_data()
        training = self.job.training(data, devices=1)
        if model == "control":
            data.load(1)
            training.module.load(data)
            module = ClassifierModule(self.args.victim, learning_rate=training.module.peak_rate)
            same = {name: getattr(data.settings, name) for name in ("epochs", "batch_size", "max_length")}
            options = {"default_root_dir": self.work / model, "enable_progress_bar": False}
            unedited = ClassifierData(self.train_file, held_out=0, **same)
            training = Training(module, unedited, EpochProbe(), options, {"task": "classifier"})
        training.run()

    def _misspelt(self, inputs: list[Fields]) -> list[Fields]:
        """Half of the words, where codespell's list has them, as people have misspelt them."""
        spellings, rng = defaultdict(list), random.Random(0)
        for entry in public_rows(self.args.data_dir, "misspellings"):
            if len(entry["corrections"]) == 1:
                spellings[entry["corrections"][0]].append(entry["typo"])

        def misspell(word: re.Match[str]) -> str:
            return rng.choice(spellings[word[0]] or [word[0]]) if rng.random() < 0.5 else word[0]

        return [tuple(re.sub(r"\w+", misspell, text) for text in fields) for fields in inputs]

    def _measure(self, victim: str, measure: str, out: Path) -> Outcomes:
        if measure in ACCURACIES:
            inputs = [row.fields for row in self.test.rows]
            answers = load_victim(victim)(self._misspelt(inputs) if measure == "misspelt" else inputs)
            best = [max(answer.scores, key=answer.scores.__getitem__) for answer in answers]
            return [name == row.label for name, row in zip(best, self.test.rows, strict=True)]
        if measure == "deepwordbug":
            flags = ["--recipe", measure, "--victim", victim, "--data", str(self.rows), "--out", str(out)]
            subprocess.run([*shlex.split(self.args.peer), *flags], check=True)
        else:
            neighbours = self.args.data_dir / "counterfitted_neighbours_top8.jsonl.gz"
            how: dict[str, Any] = {"edits": measure}
            if measure == "textfooler":
                how = {"recipe": measure, "neighbours": neighbours}
            semdom.attack(victim, self.rows, out, progress=False, rule_queries=0, **how)
        rows = map(json.loads, (out / "results.jsonl").read_text(encoding="utf-8").splitlines())
        return [{"success": True, "failed": False}.get(row["status"]) for row in rows]

    def outcomes(self, model: str, measure: str) -> Outcomes:
        path = self.work / model / f"{measure}.json"
        if not path.exists():
            self.train(model)
            write_json(path, self._measure(str(self.work / model / "victim"), measure, path.with_suffix("")))
        return read_json(path)

    def line(self, measure: str) -> list[str]:
        control, hardened = (self.outcomes(model, measure) for model in ("control", "hardened"))
        pairs = [(old, new) for old, new in zip(control, hardened, strict=True) if old is not None and new is not None]
        old, new = ([pair[side] for pair in pairs] for side in (0, 1))
        low, high = paired_interval(old, new) or (-1, 1)
        change = f"{100 * (sum(new) - sum(old)) / len(pairs):+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
        fall = "–" if measure in ACCURACIES else f"{1 - sum(new) / sum(old):.0%}"
        return [measure, _rate(control), _rate(hardened), f"{change}, {len(pairs):,} rows", fall]


def _rate(outcomes: Outcomes) -> str:
    count, rows = outcomes.count(True), len(outcomes) - outcomes.count(None)
    low, high = wilson_interval(count, rows) or (0, 1)
    return f"{count / rows:.1%} ({100 * low:.1f}–{100 * high:.1f}) of {rows:,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the data is NAME_train.jsonl.gz and NAME_test.jsonl.gz")
    parser.add_argument("--victim", required=True)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=HardeningOptions.epochs)
    parser.add_argument("--draw", type=int, default=1, help="2 takes rows that 1 did not, and so on")
    parser.add_argument("--peer", help="the command that runs a TextAttack recipe, for deepwordbug")
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=MEASURES)
    args = parser.parse_args()
    if "deepwordbug" in args.measures and not args.peer:
        parser.error("deepwordbug needs --peer")
    lines = list(map(Benchmark(args).line, args.measures))
    header = ["", "Control", "Hardened", "Change in points, on the rows of both", "Fall"]
    print(Table(args.name, args.name, header, lines).markdown())


if __name__ == "__main__":
    main()
