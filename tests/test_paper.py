"""The paper's similarity filter on pairs, and the grid of its ablation."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, quick_attack

from semdom.attacks.candidates import from_table
from semdom.attacks.recipes import find_recipe
from semdom.datamodules.plan import plan_cycles
from semdom.datamodules.settings import ProposerDataSettings
from semdom.experiments.cells import Experiment
from semdom.experiments.grid import load_grid

PREMISE = "Two old men sit in the dark hall and watch the screen while it rains on the town."
HYPOTHESIS = "The good film."


class WordCounts:
    """An encoder whose cosines can be worked out by hand: 2/3 for one swap in three words."""

    def __init__(self):
        self.read, self.places = [], {}

    def embed(self, texts):
        self.read += texts
        vectors = np.zeros((len(texts), 256))
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.lower().split():
                vector[self.places.setdefault(word, len(self.places))] += 1
        return list(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def attack_with(name, **row):
    """Whether the recipe's filters let "good" become "bad", and the texts that its encoder read."""
    encoder = WordCounts()

    def recipe(tools):
        tools.loaded.update(encoder=encoder, proposer=object())
        return replace(find_recipe(name)(tools), candidates=from_table(lambda word: ["bad"] * (word == "good")))

    run = quick_attack([row | {"label": "positive"}], recipe=recipe, language="en", edit_columns=list(row))
    return run.metrics["success"] == 1, encoder.read


def test_the_papers_filter_compares_the_whole_pair():
    read = [f"{PREMISE} {HYPOTHESIS}", f"{PREMISE} The bad film."]
    assert attack_with("paper", premise=PREMISE, hypothesis=HYPOTHESIS) == (True, read)
    assert attack_with("paper", text=HYPOTHESIS) == (False, [HYPOTHESIS, "The bad film."])


@pytest.mark.parametrize("name", ["bae", "bert-attack"])
def test_a_baselines_filter_compares_only_the_edited_text(name):
    assert attack_with(name, premise=PREMISE, hypothesis=HYPOTHESIS)[1] == [HYPOTHESIS, "The bad film."]


def test_a_long_text_does_not_crowd_the_swap_out_of_the_filters_view():
    long = "It starts " + "and so on " * 40 + "until it ends."
    _, (original, _) = attack_with("paper", premise=long, hypothesis=HYPOTHESIS)
    assert original.split() == f"{long} {HYPOTHESIS}".split()[-60:]
    _, (original, _) = attack_with("paper", premise=HYPOTHESIS, hypothesis=long)
    assert original.split() == f"{HYPOTHESIS} {long}".split()[:60]
    _, (original, _) = attack_with("paper", premise=PREMISE, hypothesis=f"{long} {HYPOTHESIS}")
    assert [original] == attack_with("paper", text=f"{long} {HYPOTHESIS}")[1][:1]


def test_the_ablations_arms_see_each_example_once(tmp_path):
    cells = Experiment(load_grid(ROOT / "configs/grids/ablation.yaml"), tmp_path).cells
    assert Counter(cell.name.split("/")[0] for cell in cells) == {
        "proposers": 4,
        "accuracy": 1,
        "runs": 5,
        "quality": 4,
    }
    for flags in (cell.spec["flags"] for cell in cells if cell.stage == "train"):
        data = ProposerDataSettings(**{key[5:]: value for key, value in flags.items() if key.startswith("data.")})
        lengths = range(data.max_triples), range(data.max_sentences)
        steps = plan_cycles(*lengths, data.cycles, data.batch_size, data.schedule, data.seed)
        assert sorted(at for step in steps for at in step.sentences) == list(range(20480))
        triples = sorted(at for step in steps for at in step.triples)
        assert triples == ([] if data.schedule == "mlm" else list(range(10240)))
