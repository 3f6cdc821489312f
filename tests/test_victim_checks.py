"""The checks at the start of a run."""

import random

import pytest
from toy import FILMS, attack, each, positive

import semdom

MANY = [row | {"text": f"{row['text']} {number}"} for number in range(10) for row in FILMS]


def scores(p):
    return {"negative": 1 - p, "positive": p}


@pytest.mark.parametrize("reply", [scores, lambda p: "positive" if p > 0.5 else "negative"])
@pytest.mark.parametrize("rows", [FILMS[:1], MANY])
def test_the_checks_take_at_most_32_texts_and_count_them(reply, rows):
    asked = []

    def victim(texts):
        asked.extend(texts)
        return [reply(positive(text)) for text in texts]

    run = attack(victim, rows)
    checks = run.summary["checks"]
    assert len(asked) - sum(row["queries"] for row in run.rows()) == checks["texts"] <= 32
    assert not checks["noisy"] and not checks["singly"]


@pytest.mark.parametrize("reply", [scores, lambda p: "positive" if p > 0.5 else "negative"])
def test_a_victim_that_its_batch_sways_is_asked_singly(reply, tmp_path):
    def victim(texts):
        """Alone, nothing fools it. Padding drags the shorter texts of a batch down."""
        longest = max(map(len, texts))
        return [reply(0.9 if len(text) == longest and "bad" not in text.lower() else 0.1) for text in texts]

    for _ in ("first", "resumed"):
        run = attack(victim, FILMS[:6], tmp_path)
        assert run.summary["checks"]["singly"] and (run.metrics["attacked"], run.metrics["asr"]) == (6, 0)


def test_a_victim_that_takes_two_texts_for_a_pair_is_refused():
    def victim(texts):
        if len(texts) > 2:
            raise ValueError("a list of strings must be one text or one pair")
        return [{"label": "positive", "score": 0.9}, {"label": "negative", "score": 0.1}]

    with pytest.raises(semdom.SemdomError, match="two texts as one pair"):
        attack(victim)


def test_a_victim_that_only_large_batches_sway_is_refused():
    with pytest.raises(semdom.SemdomError, match="Lower --batch-size"):
        attack(lambda texts: [scores(positive(text) if len(texts) < 20 else 0.5) for text in texts], MANY)


def test_a_victim_that_fails_on_batches_is_asked_singly():
    def victim(texts):
        (text,) = texts
        return [scores(positive(text))]

    run = attack(victim)
    assert run.summary["checks"]["singly"] and run.metrics["asr"] == 0.5


def test_a_passing_failure_at_the_start_changes_nothing():
    failures = iter(range(6))

    def victim(texts):
        if next(failures, None) is not None:
            raise ConnectionError("warming up")
        return [scores(positive(text)) for text in texts]

    run = attack(victim)
    assert run.metrics["asr"] == 0.5 and not run.summary["checks"]["singly"] and run.summary["checks"]["texts"] <= 32


def test_noise_in_the_scores_is_noticed_and_is_no_finding():
    draw = random.Random(0)
    run = attack(each(lambda text: scores(0.6 + draw.uniform(-0.13, 0.13))), MANY[:6] + MANY[12:18])
    assert run.summary["checks"]["noisy"] and not run.summary["checks"]["singly"] and not run.successes()


def test_a_label_that_flips_at_random_is_no_finding():
    draw = random.Random(0)
    rows = [row for row in MANY if row["label"] == "positive"]
    run = attack(
        each(lambda text: "negative" if draw.random() < 0.05 else "positive"), rows, labels="negative,positive"
    )
    assert run.metrics["attacked"] > 50 and not run.successes()
