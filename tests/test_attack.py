import json
import re

import pytest
from helpers import REVIEWS, ROWS, lexicon_victim, quick_attack, top_label

import semdom
from semdom.attacks.candidates import from_table
from semdom.attacks.greedy import Greedy
from semdom.attacks.neighbours import load_neighbours
from semdom.attacks.ranking import by_deletion
from semdom.attacks.rows import BUDGET_SPENT, NO_CANDIDATES, NOTHING_TO_EDIT
from semdom.models.proposer import Proposer
from semdom.text.edits import Edit, apply_edits
from semdom.text.words import Slot

THIRTY_WORDS = " ".join(["the good film tells a funny story about great people"] * 3)
AWKWARD = "A good [SEP] film [MASK] <br /> https://a.example/good me@good.example 😀 isn’t it?"


class Counting:
    def __init__(self):
        self.batches = []

    def __call__(self, texts):
        self.batches.append(texts)
        return lexicon_victim(texts)

    @property
    def texts(self):
        return [text for batch in self.batches for text in batch]


def test_a_run_worked_out_by_hand(tmp_path):
    run = quick_attack(out=tmp_path)
    rows = list(run.rows())
    assert [row["status"] for row in rows] == ["success", "success", "success", "failed", "skipped"]
    assert [row["queries"] for row in rows] == [5, 7, 5, 4, 1]
    assert rows[2]["adversarial"] == ["An excellent, dull film."]
    assert rows[0]["edits"] == [{"field": 0, "start": 2, "end": 6, "old": "good", "new": "fine"}]
    assert rows[3]["reason"] == NO_CANDIDATES
    metrics = run.metrics
    assert (metrics["asr"], metrics["mean_queries"], metrics["clean_accuracy"]) == (0.75, 5.25, 0.8)
    assert metrics["asr_interval"] == pytest.approx([0.3006, 0.9544], abs=1e-4)
    assert metrics["pp"] == pytest.approx((1 / 3 + 2 / 9 + 2 / 4) / 3)
    assert "0.75" in (tmp_path / "logs/version_0/metrics.csv").read_text()
    assert run.summary["format_version"] == 2 and "unaudited" in run.summary["notes"][-1]


@pytest.mark.parametrize("budget", [1, 2, 5, 40])
def test_the_budget_is_a_hard_cap(every_recipe, budget):
    victim = Counting()
    run = semdom.attack(victim, [THIRTY_WORDS], budget=budget, **every_recipe)
    (row,) = run.rows()
    assert len(victim.texts) - run.summary["checks"]["texts"] == row["queries"] <= budget
    assert row["status"] == "success" or row["reason"] == (BUDGET_SPENT if row["queries"] == budget else NO_CANDIDATES)


def test_every_success_replays_and_is_its_edits(every_recipe):
    victim = Counting()
    data = [*ROWS, {"text": AWKWARD, "label": "positive"}, *({"text": text} for text in ("Meh", "", "!!!"))]
    run = semdom.attack(victim, data, **every_recipe)
    rows = list(run.rows())
    assert sum(row["queries"] for row in rows) + run.summary["checks"]["texts"] == len(victim.texts)
    assert run.successes() and all(row["reason"] for row in rows) and rows[-1]["reason"] == NOTHING_TO_EDIT
    for row in run.successes():
        (text,), edits = row["original"], [Edit(**edit) for edit in row["edits"]]
        assert [apply_edits(text, edits)] == row["adversarial"]
        assert all(text[edit.start : edit.end] == edit.old for edit in edits)
        assert top_label(lexicon_victim(row["adversarial"])[0]) == row["prediction"] != row["label"]
    fenced = AWKWARD[AWKWARD.index("[MASK]") : AWKWARD.index("😀")]
    assert all(fenced in text and "[SEP]" in text for text in victim.texts if "😀" in text)


def test_a_row_does_not_depend_on_its_neighbours(every_recipe, tiny):
    texts = [row["text"] for row in ROWS] + [THIRTY_WORDS]
    together = list(semdom.attack(tiny["sentiment"], texts, budget=25, **every_recipe).rows())
    for number in (1, 5):
        (alone,) = semdom.attack(tiny["sentiment"], [texts[number]], budget=25, **every_recipe).rows()
        assert alone | {"id": number} == together[number]


def test_batches_span_rows_and_are_not_padded(tiny, offline):
    victim, texts = Counting(), [f"a good film for {number} people" for number in range(200)]
    quick_attack(texts, victim=victim)
    assert len(victim.batches) < 30
    profile = semdom.attack(tiny["sentiment"], REVIEWS, recipe="paper", n=8, **offline).summary["profile"]
    assert profile["victim"]["tokens"] > 0 == profile["victim"]["padding"]


def test_a_row_that_raises_spares_those_batched_with_it():
    def victim(texts):
        if any("7" in text for text in texts):
            raise ValueError("bad seven")
        return lexicon_victim(texts)

    run = quick_attack([f"a good film {number}" for number in range(10)], victim=victim)
    assert [row["status"] for row in run.rows()] == ["success"] * 7 + ["error"] + ["success"] * 2
    assert (run.metrics["asr"], run.metrics["error"], run.summary["reasons"]) == (
        1,
        1,
        {"ValueError: bad seven": 1},
    )


def test_a_search_cannot_claim_a_false_success():
    def search(case):
        yield from ()
        return (semdom.attacks.case.Swap(case.sites[-1], "movie"),)

    assert quick_attack(ROWS[:1], recipe=lambda tools: search).metrics["success"] == 0


@pytest.mark.parametrize(("columns", "fields"), [((), {1}), ("Premise", {0}), (["premise", "hypothesis"], {0, 1})])
def test_which_field_of_a_pair_changes(columns, fields):
    pairs = [
        {"premise": "a good film", "hypothesis": "a funny film"},
        {"premise": "a good film", "hypothesis": "a film"},
        {"premise": "a film", "hypothesis": "a good film"},
    ]
    run = quick_attack(pairs, edit_columns=columns)
    assert {edit["field"] for row in run.successes() for edit in row["edits"]} == fields


@pytest.mark.parametrize(
    ("limits", "broken"),
    [
        ({"max_edits": 1}, [0]),
        ({"protect": ["GOOD", "is  funny"]}, [2]),
        ({"protect_pattern": r"g\w+"}, [2]),
        ({"protect": "a"}, [0, 1]),
    ],
)
def test_limits_on_edits(limits, broken):
    assert [row["id"] for row in quick_attack(**limits).successes()] == broken


def test_a_targeted_attack_goes_past_other_labels():
    def victim(texts):
        return [
            {"a": 0.1, "b": 0.1, "c": 0.1} | {"b" if "fine" in t else "c" if "decent" in t else "a": 0.8} for t in texts
        ]

    data = [{"text": "good film", "label": "a"}, {"text": "decent film", "label": "c"}]
    first, second = quick_attack(data, victim=victim, target="C").rows()
    assert (first["adversarial"], first["prediction"], second["status"]) == (["decent film"], "c", "skipped")
    with pytest.raises(semdom.SemdomError, match="not a label"):
        quick_attack(data, victim=victim, target="d")


def test_no_query_is_spent_on_words_that_the_victim_cuts_off(tiny):
    def recipe(tools):
        return Greedy(by_deletion, from_table(lambda word: []))

    text = " ".join(["good film and great story ."] * 180)
    (row,) = quick_attack([text], victim=tiny["sentiment"], recipe=recipe, budget=5000).rows()
    assert row["queries"] == 1 + 126 // 6 * 4


def test_text_past_the_limit_is_refused_before_the_victim_loads():
    with pytest.raises(semdom.SemdomError, match="the limit is 50,000"):
        quick_attack(["word " * 20_000], victim="./no-such-model")


def test_nothing_to_edit_is_not_called_robustness():
    run = quick_attack(["12 345", "!!!"])
    assert run.summary["inconclusive"] and "nothing to edit" in run.summary["notes"][1]


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_candidates_are_whole_words_and_bounded(tiny, family):
    proposer = Proposer(tiny[family])
    slots = [
        Slot("The soup was ", "cold", "."),
        Slot("An ", "unputdownable", " [MASK] <mask>."),
        Slot("? " * 600, "end", ""),
    ]
    for words in (
        *proposer.fill_mask([(slot, 8) for slot in slots]),
        *proposer.rewrite_word([(slot, 8) for slot in slots]),
    ):
        assert len(words) == 8 and all(re.fullmatch("[a-z]+", word) for word in words)
    assert proposer.masked(proposer.encode(slots)[1]).ids.count(proposer.runner.tokenizer.mask_token_id) == 1


def test_neighbours_from_the_published_vector_format(tmp_path):
    (tmp_path / "vectors.txt").write_text("good 1 0\nnice 0.8 0.6\nfine 2 0.2\nbad -1 0\n")
    lookup = load_neighbours(str(tmp_path / "vectors.txt"))
    assert (lookup("good"), lookup("bad"), lookup("other")) == (["fine", "nice"], [], ())


def test_the_papers_recipe_on_real_models():
    import transformers

    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    run = semdom.attack(
        name, REVIEWS, recipe="paper", n=8, checkpoint="distilbert/distilbert-base-uncased", progress=False
    )
    rows = run.successes()
    answers = transformers.pipeline("text-classification", name, device="cpu")([row["adversarial"][0] for row in rows])
    assert len(rows) >= 3
    for row, answer in zip(rows, answers, strict=True):
        assert answer["label"].lower() == row["prediction"] != row["label"]
        assert 1 - answer["score"] == pytest.approx(row["confidence_after"], abs=1e-4)
    assert re.fullmatch(
        "[0-9a-f]{40}", json.loads((run.path / "summary.json").read_text())["models"]["victim"]["revision"]
    )
