"""A victim whose every answer can be worked out by hand, and ways to run the commands."""

import math
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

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


def lexicon_victim(inputs):
    answers = []
    for text in inputs:
        words = re.findall(r"\w+", (text if isinstance(text, str) else " ".join(text)).lower())
        positive = 1 / (1 + math.exp(0.5 - sum(WEIGHTS.get(word, 0) for word in words)))
        answers.append({"negative": 1 - positive, "positive": positive})
    return answers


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


def script(name, *arguments, **environment):
    variables = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT / "tests")} | environment
    command = [sys.executable, str(ROOT / name), *map(str, arguments)]
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=240, check=False)
