"""The search with made-up candidates and guards, and the default recipe with its real ones."""

import pytest
from helpers import REVIEWS, lexicon_victim, quick_attack, top_label

import semdom
from semdom.attacks.best_first import BestFirst
from semdom.attacks.case import Swap
from semdom.attacks.constraints import rule
from semdom.attacks.guard import Guard
from semdom.attacks.pool import Option


def pool_of(table):
    def pool(case, sites):
        yield from ()
        return [
            Option(Swap(site, new), meaning, 0.5, 0.0, 0.3)
            for site in sites
            for new, meaning in table.get(site.word.text, ())
        ]

    return pool


class Models:
    """Says that `bad` changes the meaning and that `swell` is unnatural."""

    def infer(self, pairs):
        return [{"entailment": 0.01 if "bad" in new else 0.999} for _, new in pairs]

    def log_prob(self, texts):
        return [-30.0 if "swell" in text else -10.0 for text in texts]


def search(text, table, victim=lexicon_victim, budget=75, **options):
    (row,) = quick_attack(
        [text], victim=victim, budget=budget, recipe=lambda tools: BestFirst(pool_of(table), **options)
    ).rows()
    return row


def test_the_likeliest_sound_swap_is_tried_first_with_no_deletion_pass():
    row = search("one good film", {"good": [("bad", 0.4), ("fine", 0.9)], "film": [("movie", 0.5)]})
    assert (row["adversarial"], row["queries"]) == (["one fine film"], 2)


def test_a_success_that_fails_the_guard_is_passed_over():
    guard, unsound = Guard(Models(), Models()), [("bad", 0.95), ("swell", 0.9)]
    assert search("one good film", {"good": [*unsound, ("fine", 0.6)]}, guard=guard)["adversarial"] == ["one fine film"]
    assert search("one good film", {"good": unsound}, guard=guard)["status"] == "failed"


def test_swaps_add_up_and_needless_ones_are_pruned():
    table = {"funny": [("odd", 0.99)], "good": [("fine", 0.9)], "beautiful": [("bad", 0.5)]}
    assert search("funny , good", table)["adversarial"] == ["odd , fine"]
    assert len(search("funny , beautiful", table, prune=False)["edits"]) == 2
    assert search("funny , beautiful", table)["adversarial"] == ["funny , bad"]


def test_the_wider_pool_is_searched_only_when_the_first_runs_out():
    wider = pool_of({"good": [("decent", 0.9)]})
    for first, expected in (({"film": [("movie", 0.9)]}, "decent"), ({"good": [("fine", 0.5)]}, "fine")):
        assert search("one good film", first, wider_pool=wider)["adversarial"] == [f"one {expected} film"]


def test_refused_swaps_do_not_use_up_the_searchs_patience():
    table = {"good": [(f"long{'g' * count}", 0.9) for count in range(40)] + [("ok", 0.8)]}
    row = search("one good film", table, constraints=[rule(lambda case, swaps, swap: len(swap.new) < 3)])
    assert (row["adversarial"], row["queries"]) == (["one ok film"], 2)


def test_labels_alone_are_enough():
    row = search(
        "funny , good",
        {"funny": [("odd", 0.9)], "good": [("fine", 0.9)]},
        lambda texts: list(map(top_label, lexicon_victim(texts))),
    )
    assert row["adversarial"] == ["odd , fine"]


def test_halving_finds_the_verdict_at_the_end_of_900_words():
    text = (
        " ".join(f"Then scene {number} shows another long walk through the town." for number in range(90))
        + " It is good."
    )
    row = search(text, {"good": [("fine", 0.5)], "walk": [("stroll", 0.99)]}, budget=300)
    assert row["adversarial"][0].endswith("town. It is fine.") and len(row["edits"]) == 1 and row["queries"] < 60


def test_the_default_recipe_leaves_names_numbers_and_negations_alone(default_recipe):
    asked = []

    def victim(texts):
        asked.extend(texts)
        return [{"sports": 0.9, "business": 0.1}] * len(texts)

    semdom.attack(
        victim,
        ["The two big teams never beat Bill Baker in 2004 without help."],
        recipe=default_recipe,
        progress=False,
    )
    assert len(asked) > 10
    assert all(word in text for text in asked for word in ("two", "never", "Bill Baker", "2004", "without"))


def test_the_default_recipe_breaks_a_real_model_without_antonyms(default_recipe):
    from semdom.text.relations import relatives

    victim = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    edits = [
        edit
        for row in semdom.attack(victim, REVIEWS, n=16, recipe=default_recipe, progress=False).successes()
        for edit in row["edits"]
    ]
    assert edits and not any(edit["new"].lower() in relatives(edit["old"].lower()).antonyms for edit in edits)


def test_the_default_recipe_names_a_wrong_encoder(offline):
    with pytest.raises(semdom.SemdomError, match="all-MiniLM-L6-v2"):
        quick_attack(recipe="semdom", **offline)
