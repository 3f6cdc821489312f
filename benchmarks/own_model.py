"""The guide's scikit-learn model on news topics, and hardening on MR."""

import csv
import dataclasses
import json
import os
import random
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

from common import arguments, rate, report, train

import semdom
from semdom.attacks.case import Swap
from semdom.attacks.recipes import semdom as default_recipe
from semdom.datamodules.examples import load_examples
from semdom.metrics.statistics import wilson_interval
from semdom.report.comparison import paired_test
from semdom.report.exports import export_examples
from semdom.report.text import number, percent

GUIDE = Path(__file__).resolve().parent.parent / "docs/guide.md"


def random_swaps(tools):
    """The control for a label-only victim: the same candidates and guard, but sets of swaps drawn at random."""
    ours = default_recipe(tools)

    def search(case):
        options = yield from ours.pool(case, case.sites)
        rng, by_site = random.Random(case.fields[0]), {}
        for option in options:
            by_site.setdefault(option.swap.site, []).append(option.swap.new)
        for _ in range(ours.max_checks if by_site else 0):
            for _ in range(case.ledger.budget):
                sites = rng.sample(list(by_site), min(len(by_site), rng.randint(1, 4)))
                swaps = tuple(sorted(Swap(site, rng.choice(by_site[site])) for site in sites))
                if (yield from case.attempt([swaps]))[0].success:
                    break
            else:
                return None
            chances = []
            for _, part in groupby(swaps, lambda swap: case.sentence(swap.site)):
                meaning, drop = yield from ours.guard.passage(case, tuple(part))
                chances.append(0 if drop is None else meaning * ours.guard.natural(drop))
            if min(chances) >= ours.acceptable:
                return swaps
        return None

    return search


def news(args):
    rows = load_examples(Path(args.data_dir) / "ag_news_1000.jsonl.gz").rows
    random.Random(0).shuffle(rows)
    os.chdir(args.work)
    for name, part in (("train.csv", rows[100:]), ("test.csv", rows[:100])):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *((*row.fields, row.label) for row in part)])
    for code in re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL):
        Path(code.split()[1]).write_text(code)
    victims = {
        "local": "model.py:pipeline",
        "http": "http://127.0.0.1:8765",
        "labels": "model.py:labels_only",
    }
    with subprocess.Popen([sys.executable, "serve.py"], stderr=subprocess.DEVNULL) as server:
        try:
            runs = {name: semdom.attack(victim, "test.csv", f"news-{name}") for name, victim in victims.items()}
        finally:
            server.terminate()
    runs["labels, random swaps"] = control = semdom.attack(
        victims["labels"], "test.csv", "news-random", recipe=random_swaps
    )
    gain = {"labels": paired_test(control.folder, runs["labels"].folder).text}
    lines = [
        [name, run.metrics["attacked"], rate(run), number(run.metrics["mean_queries"]), gain.get(name, "–")]
        for name, run in runs.items()
    ]
    report("news", ["Victim", "Attacked", "ASR", "Queries", "Gain over random swaps"], lines)


def hardening(args):
    before, data = args.grid / "victims/mr-bilstm/victim", {"data_dir": args.data_dir, "progress": False}
    lessons = semdom.attack(
        before, "mr", args.work / "harden-lessons", split="train", n=LESSON_ROWS, recipe=unguarded, **data
    )
    export_examples(lessons.folder, args.work / "hardened.jsonl")
    # The control trains as long, on the same rows without their edits.
    clean = [json.dumps({"text": row["original"][0], "label": row["label"]}) + "\n" for row in lessons.successes()]
    (args.work / "control.jsonl").write_text("".join(clean))
    victims = {"before": before}
    for name in ("control", "hardened"):
        flags = [
            f"--model.backbone={before}",
            "--data.train=mr",
            f"--data.data_dir={args.data_dir}",
            "--data.epochs=1",
        ]
        flags += [f"--data.extra+={args.work / name}.jsonl"] * REPEATS
        victims[name] = train(args.work / f"harden-{name}", "--task=classifier", *flags) / "victim"
    runs = {
        name: semdom.attack(victim, "mr", args.work / f"harden-test-{name}", n=150, **data)
        for name, victim in victims.items()
    }
    lines = []
    for name, run in runs.items():
        everything = semdom.attack(
            victims[name], "mr", args.work / f"harden-clean-{name}", recipe="pwws", budget=1, **data
        ).metrics
        accuracy = percent(everything["clean_accuracy"], wilson_interval(everything["attacked"], everything["rows"]))
        change = paired_test(runs["control"].folder, run.folder).text if name == "hardened" else "–"
        lines.append([name, len(clean) * (name != "before"), accuracy, run.metrics["attacked"], rate(run), change])
    report(
        "hardening",
        ["Victim", "Extra rows", "Clean accuracy", "Attacked", "ASR", "Against the control"],
        lines,
    )


LESSON_ROWS, REPEATS = 1000, 3


def unguarded(tools):
    """Without the slow guard, as training needs many examples more than it needs each to be sound."""
    return dataclasses.replace(default_recipe(tools), guard=None)


if __name__ == "__main__":
    args = arguments(__doc__, "news", "hardening")
    globals()[args.part](args)
