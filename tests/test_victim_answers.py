"""Whatever shape a victim's answers have, its own decision is what is attacked."""

import math
import random
import time

import numpy as np
import pandas as pd
import pytest
import torch
from toy import FILMS, attack, each, positive, relabelled

import semdom
from semdom.data.examples import Example
from semdom.victims.loading import load_victim
from semdom.victims.meeting import meet

NAMES = ("negative", "positive")


def logit(p):
    return math.log(p / (1 - p))


# Each turns the probability of "positive" into one reply. Those with names fit data in words too.
NAMELESS = {
    "probabilities": lambda p: [1 - p, p],
    "rounded": lambda p: [round(1 - p, 2), round(p, 2)],
    "rounding error": lambda p: [1 - p + 3e-4, p],
    "logits": lambda p: [0.0, logit(p)],
    "log-probabilities": lambda p: [math.log(1 - p), math.log(p)],
    "logits that sum to 1": lambda p: [0.5 - logit(p), 0.5 + logit(p)],
    "one probability": lambda p: p,
    "one probability in a row": lambda p: [p],
    "one logit": lambda p: [logit(p)],
    "one-logit pipeline": lambda p: {"label": "LABEL_0", "score": p},
    "number": lambda p: int(p > 0.5),
    "float": lambda p: float(p > 0.5),
    "truth value": lambda p: p > 0.5,
}
NAMED = {
    "mapping": lambda p: {"NEGATIVE": 1 - p, "Positive": p},
    "one name": lambda p: {"positive": p},
    "the other name": lambda p: {"negative": 1 - p},
    "one entry": lambda p: [{"label": "positive", "score": p}],
    "entries": lambda p: [{"label": "positive", "score": p}, {"label": "negative", "score": 1 - p}],
    "best entry": lambda p: {"label": NAMES[p > 0.5], "score": max(p, 1 - p)},
    "best name": lambda p: {NAMES[p > 0.5]: max(p, 1 - p)},
    "best pair": lambda p: (NAMES[p > 0.5], max(p, 1 - p)),
    "word": lambda p: NAMES[p > 0.5],
    "sentence case": lambda p: f" {NAMES[p > 0.5].title()}.",
}
CONTAINERS = [list, tuple, iter, np.array, pd.Series, torch.tensor]


def _function(reply):
    return reply


def _callable(reply):
    return type("Wrapper", (), {"__call__": lambda self, texts: reply(texts)})()


def _predictor(reply):
    return type("Model", (), {"predict": lambda self, texts: reply(texts)})()


def _estimator(reply):
    return type("Model", (), {"predict_proba": lambda self, texts: reply(texts)})()


@pytest.mark.parametrize("kind", [_function, _callable, _predictor, _estimator])
@pytest.mark.parametrize("shape", [*NAMELESS, *NAMED])
def test_findings_change_the_victims_own_decision_and_the_rate_is_right(kind, shape):
    draw = random.Random(f"{kind.__name__} {shape}")
    levels = {0.9: draw.uniform(0.65, 0.99), 0.4: draw.uniform(0.3, 0.45), 0.1: draw.uniform(0.01, 0.25)}
    spell = (NAMELESS | NAMED)[shape]
    is_numeric = shape in NAMELESS and "pipeline" not in shape
    container = draw.choice(CONTAINERS if is_numeric else CONTAINERS[:3])
    names = (0, 1) if shape in NAMELESS else NAMES
    rows = draw.sample(relabelled(names), len(FILMS))

    run = attack(kind(lambda texts: container([spell(levels[positive(text)]) for text in texts])), rows)

    assert (run.metrics["attacked"], run.metrics["asr"]) == (12, 0.5)
    for row in run.successes():
        assert positive(row["original"][0]) > 0.5 > positive(row["adversarial"][0])


def test_a_data_frame_names_its_scores():
    run = attack(lambda texts: pd.DataFrame([NAMED["mapping"](positive(text)) for text in texts]))
    assert run.metrics["asr"] == 0.5


@pytest.mark.parametrize("shape", ["one name", "one entry"])
@pytest.mark.parametrize("rows", [FILMS[:1], [FILMS[0]["text"]]])
def test_one_score_is_understood_from_one_row(shape, rows):
    (row,) = attack(each(lambda text: NAMED[shape](positive(text))), rows).successes()
    assert (row["original_prediction"], row["prediction"]) == ("positive", "not positive")


def test_a_low_score_of_the_best_of_many_labels_is_no_flip():
    victim = each(lambda text: {"label": NAMES["bad" not in text.lower()], "score": max(0.4, positive(text))})
    assert attack(victim, FILMS[:6]).metrics["asr"] == 0


def test_the_kind_of_score_is_settled_once_and_kept_for_resuming(tmp_path):
    def victim(texts):
        return [[-2.0, 2.0] if "good" in text else [0.7, 0.3] for text in texts]

    run = attack(victim, relabelled((0, 1)), tmp_path)
    assert run.summary["checks"]["scale"] == "logits"
    assert run.successes()[0]["confidence_after"] == pytest.approx(1 / (1 + math.exp(0.4)))
    assert attack(victim, relabelled((0, 1)), tmp_path).metrics == run.metrics


def test_probabilities_that_stray_by_rounding_are_not_taken_for_logits():
    run = attack(each(lambda text: [-1e-7, 1.0000001] if "good" in text else [0.6, 0.4]), relabelled((0, 1)))
    assert {row["confidence_before"] for row in run.rows()} == {1.0, 0.6}


def test_a_score_that_breaks_the_settled_kind_is_an_error():
    run = attack(each(lambda text: [3.0, -2.0] if "fine" in text else [0.2, 0.8]), relabelled((0, 1))[:1])
    assert "gave probabilities at the start" in next(iter(run.rows()))["reason"]


@pytest.mark.parametrize("excuse", ["Sentiment: positive", "", None, "I cannot help with that.", "unsure"])
def test_an_answer_that_is_no_class_is_no_finding(excuse):
    run = attack(each(lambda text: {0.9: "positive", 0.1: "negative"}.get(positive(text), excuse)))
    assert (run.metrics["attacked"], run.metrics["asr"]) == (12, 0)
    assert all(row["off_list"] for row in run.rows())


def test_a_refusal_among_the_first_answers_is_no_class():
    victim = each(lambda text: "Sorry, no" if "film" in text else NAMES[positive(text) > 0.5])
    run = attack(victim, [row["text"] for row in FILMS])
    assert run.summary["task"]["classes"] == list(NAMES) and run.metrics["attacked"] == 10


def test_with_one_known_class_the_others_are_asked_for():
    victim = each(lambda text: "negative" if "fine" in text else "positive")
    with pytest.raises(semdom.SemdomError, match="List every class with --labels"):
        attack(victim, FILMS[:6])
    assert attack(victim, FILMS[:6], labels=NAMES).metrics["asr"] == 1


def test_a_secret_in_a_functions_error_is_not_stored(tmp_path):
    def victim(texts):
        if any("fine" in text for text in texts):
            raise OSError(
                "401 Client Error for url: https://user:hunter2hunter2@example.com/v1?key=sk-0123456789abcdef"
            )
        return [NAMED["mapping"](positive(text)) for text in texts]

    assert attack(victim, out=tmp_path).metrics["error"] == 6
    written = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert "401 Client Error" in written and "hunter2" not in written and "sk-0123" not in written


def test_reading_many_answers_costs_little_more_than_naming_their_scores():
    scores, names = np.random.default_rng(0).dirichlet(np.ones(77), 7500), [str(place) for place in range(77)]
    victim, inputs = load_victim(lambda texts: scores[: len(texts)]), [("a text",)] * len(scores)
    meet(victim, [Example(0, inputs[0], None)], {})
    started = time.process_time()
    named = [dict(zip(names, row, strict=True)) for row in scores.tolist()]
    middle = time.process_time()
    answers = victim(inputs)
    assert time.process_time() - middle < 5 * (middle - started) and answers[0].scores == named[0]
