"""Matching a victim's outputs with the data's labels."""

import re
from types import SimpleNamespace

import pytest
from toy import FILMS, attack, each, positive, relabelled

import semdom
from semdom.data.examples import Example
from semdom.victims.loading import load_victim
from semdom.victims.meeting import meet

SO_SO = [{"text": f"A plain {thing}.", "label": "neutral"} for thing in ("film", "book", "play")]


def three_way(text):
    return {0.1: [0.8, 0.1, 0.1], 0.4: [0.1, 0.8, 0.1], 0.9: [0.1, 0.1, 0.8]}[positive(text)]


class Named:
    classes_ = ("negative", "neutral", "positive")

    def predict_proba(self, texts):
        return list(map(three_way, texts))


def attack_as_told(victim, rows):
    """The run stops, and the flag that it shows is the right one."""
    with pytest.raises(semdom.SemdomError, match="100% right with --labels") as stop:
        attack(victim, rows)
    return attack(victim, rows, labels=re.search("--labels '(.*?)'", str(stop.value))[1])


@pytest.mark.parametrize("victim", [Named(), each(three_way)])
@pytest.mark.parametrize("rows", [FILMS, FILMS[:3] + FILMS[6:] * 40, FILMS[4:8]])
def test_two_numbered_classes_against_three_outputs(victim, rows):
    assert attack_as_told(victim, relabelled((0, 1), rows)).metrics["clean_accuracy"] == 1


@pytest.mark.parametrize("victim", [Named(), each(three_way), each(lambda text: three_way(text).index(0.8))])
@pytest.mark.parametrize("first", [-1, 1])
def test_classes_that_do_not_count_from_zero(victim, first):
    rows = relabelled((first, first + 2)) + [row | {"label": first + 1} for row in SO_SO]
    metrics = attack(victim, rows).metrics
    assert (metrics["attacked"], metrics["unlabelled"]) == (15, 0)


@pytest.mark.parametrize(
    ("data", "answers"),
    [
        (("UK", "U.S."), ("UK", "U.S.")),
        (("negative.", "positive."), ("negative", "positive")),
        (("card_lost", "card_arrival"), ("Card lost", "card-arrival")),
        (("C#", "C++"), ("C#", "C++")),
        (("LABEL_0", "LABEL_1"), (0, 1)),
        ((False, True), (0, 1)),
        ((-1, 1), (-1, 1)),
        ((-1, 1), (0, 1)),
    ],
)
@pytest.mark.parametrize("scored", [False, True])
def test_spellings_of_one_class_are_matched(data, answers, scored):
    def answer(text):
        p = positive(text)
        return {answers[0]: 1 - p, answers[1]: p} if scored else answers[p > 0.5]

    metrics = attack(each(answer), relabelled(data)).metrics
    assert (metrics["attacked"], metrics["unlabelled"], metrics["asr"]) == (12, 0, 0.5)


def test_a_spelling_first_met_during_the_attack_is_its_class():
    victim = each(lambda text: {0.9: "card_arrival", 0.1: "card_lost", 0.4: "Card Lost"}[positive(text)])
    assert attack(victim, relabelled(("card_lost", "card_arrival"))).metrics["asr"] == 0.5


@pytest.mark.parametrize("reply", [lambda name: name, lambda name: {"label": name, "score": 0.8}])
def test_one_class_under_another_name_is_not_skipped(reply):
    victim = each(lambda text: reply("positive" if positive(text) > 0.5 else "negative"))
    rows = relabelled(("negative", "pos"))
    assert attack_as_told(victim, rows).metrics["attacked"] == 12
    with pytest.raises(semdom.SemdomError, match="positive=pos"):  # though it has not shown every class
        attack(victim, rows + SO_SO)


def test_outputs_that_differ_only_in_case_are_not_merged():
    with pytest.raises(semdom.SemdomError, match="'US' and 'us' are one name"):
        attack(each(lambda text: {"US": 0.3, "us": 0.3, "them": 0.4}), ["A good film."])


def test_a_weak_victim_of_many_classes_is_not_taken_for_one_in_another_order():
    def answer(text):
        number = int(text.split()[-1]) if text.split()[-1].isdigit() else 0
        best = number if number % 3 == 0 else (number + 3) % 60
        return [0.41 if place == best else 0.01 for place in range(60)]

    rows = [Example(number, (f"text {number}",), str(number)) for number in range(60)]
    assert meet(load_victim(each(answer)), rows, {}).task.outputs == {}


@pytest.mark.parametrize(
    ("classes", "kind"),
    [(("entailment", "neutral", "contradiction"), "inference"), (("favour", "neutral", "against"), "single")],
)
def test_a_pair_task_is_inference_only_by_all_its_classes(classes, kind):
    victim = load_victim(each(lambda pair: dict(zip(classes, (0.2, 0.7, 0.1), strict=True))))
    assert meet(victim, [Example(0, ("one", "two"), "neutral")], {}).task.kind == kind


def test_a_mapping_is_shown_only_if_the_rows_support_it():
    names = [f"class {first}{second}" for first in "abcdefghij" for second in "abcdefghij"]
    rows = [Example(number, (name,), name) for number, name in enumerate(names)]

    def stop(order):
        victim = load_victim(each(lambda text: [9.0 * (name == text) for name in order]))
        with pytest.raises(semdom.SemdomError) as error:
            meet(victim, rows, {})
        return str(error.value)

    assert f"--labels '{','.join(names)}'" in stop(names)
    assert "name the outputs with --labels" in stop(names[::-1])


def test_a_wrapper_may_answer_in_other_names_than_its_models():
    class Wrapper:
        model = SimpleNamespace(config=SimpleNamespace(id2label={0: "LABEL_0", 1: "LABEL_1"}))

        def __call__(self, texts):
            return [{"negative": 1 - positive(text), "positive": positive(text)} for text in texts]

    assert attack(Wrapper()).metrics["asr"] == 0.5


@pytest.mark.parametrize("labels", ["negative,positive", "positive,negative"])
def test_listed_classes_do_not_turn_one_named_score_round(labels):
    assert attack(each(lambda text: {"positive": positive(text)}), labels=labels).metrics["attacked"] == 12


def test_decisions_in_words_over_nameless_scores():
    class Model:
        predict_proba = staticmethod(each(lambda text: [1 - positive(text), positive(text)]))
        predict = staticmethod(each(lambda text: "positive" if positive(text) > 0.3 else "negative"))

    assert {row["label"] for row in attack_as_told(Model(), FILMS).successes()} == {"negative"}
    with pytest.raises(semdom.SemdomError, match="decides 'negative', but its scores are for 0, 1"):
        attack(Model(), relabelled((0, 1)))
