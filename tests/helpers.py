"""A victim whose every answer can be worked out by hand, and ways to run the commands."""

import csv
import math
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import torch

import semdom
from semdom.attacks.candidates import from_table
from semdom.attacks.greedy import Greedy
from semdom.attacks.ranking import by_deletion
from semdom.files import ASSETS

ROOT = Path(__file__).parent.parent
CORPUS = ASSETS / "sample_corpus.txt"
REVIEWS = ASSETS / "sample_reviews.csv"
WEIGHTS = {
    "good": 2,
    "great": 3,
    "funny": 1.5,
    "beautiful": 2,
    "excellent": 3,
    "bad": -3,
    "dull": -2,
    "awful": -3,
}
SWAPS = {
    "good": ["fine", "decent"],
    "great": ["enormous"],
    "bad": ["excellent"],
    "funny": ["amusing"],
    "film": ["movie"],
}
ROWS = [
    {"text": "A good film.", "label": "positive"},
    {"text": "The acting is great and the story is funny.", "label": "positive"},
    {"text": "A bad, dull film.", "label": "negative"},
    {"text": "A beautiful picture of the sea.", "label": "positive"},
    {"text": "It is awful.", "label": "positive"},
]
TAGGED = [{"text": "A good film.", "label": ["cinema", "praise"]}, {"text": "So dull.", "label": ["boredom"]}]
MANY = [f"a good film, number {number}" for number in range(701)]


def lexicon_victim(inputs):
    answers = []
    for text in inputs:
        words = re.findall(r"\w+", (text if isinstance(text, str) else " ".join(text)).lower())
        positive = 1 / (1 + math.exp(0.5 - sum(WEIGHTS.get(word, 0) for word in words)))
        answers.append({"negative": 1 - positive, "positive": positive})
    return answers


def tagger(praise):
    """A multi-label model, whose label "praise" fires on a pattern."""
    words = {"praise": praise, "cinema": "film|movie", "boredom": "dull"}
    return lambda texts: [{name: 0.9 if re.search(words[name], text) else 0.1 for name in words} for text in texts]


def top_label(answer):
    return max(answer, key=answer.get)


def table_recipe(tools):
    return Greedy(by_deletion, from_table(lambda word: SWAPS.get(word, [])))


def quick_attack(data=ROWS, out=None, victim=lexicon_victim, **settings):
    return semdom.attack(victim, data, out, **{"recipe": table_recipe, "progress": False, **settings})


def run_main(main, *arguments):
    """Call a command in this process; return what it exits with."""
    with mock.patch.object(sys, "argv", ["semdom", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stop:
            return stop.code
    return 0


def child_environment(**more):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT / "tests"), "PATH": path} | more


def script(name, *arguments, **environment):
    command = [sys.executable, str(ROOT / name), *map(str, arguments)]
    variables = child_environment(**environment)
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=240, check=False)


def training_flags(backbone, folder, *more):
    fixed = ["--data.cycles=3", "--data.batch_size=9", "--trainer.precision=32-true", "--trainer.accelerator=cpu"]
    return [f"--model.backbone={backbone}", f"--trainer.default_root_dir={folder}", *fixed, *more]


def checkpoint(folder):
    return torch.load(folder / "last.ckpt", weights_only=True)


def weights(folder):
    return checkpoint(folder)["state_dict"]


def logged(folder):
    with (folder / "logs/version_0/metrics.csv").open() as file:
        return list(csv.DictReader(file))


def many_rows_flags(folder):
    """attack.py on more rows than are in flight at once, with the victim of faults.py."""
    (folder / "data.txt").write_text("\n".join(MANY))
    models = ["--victim", f"{ROOT}/tests/faults.py:victim", "--recipe", f"{__file__}:table_recipe"]
    return [*models, "--data", folder / "data.txt", "--out", folder / "run"]
