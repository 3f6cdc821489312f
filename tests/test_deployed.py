"""The decision that production makes: thresholds, several labels, and scikit-learn's own `predict`."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC, LinearSVC
from toy import FILMS, THINGS, attack, each, positive, relabelled

import semdom
from semdom.data.examples import Example
from semdom.task import Answer, Goal, Task
from semdom.victims.loading import load_victim
from semdom.victims.meeting import meet

SPAM = relabelled(("ham", "spam"))
TAGGED = [
    {
        "text": row["text"],
        "label": ["praise" if "good" in row["text"] else "blame", *["cinema"] * ("film" in row["text"])],
    }
    for row in FILMS
]


def spam_filter(text):
    return {"ham": 1 - positive(text), "spam": positive(text)}


def tagger(text):
    return {
        "praise": positive(text),
        "blame": 0.9 if "bad" in text else 0.1,
        "cinema": 0.95 if "film" in text else 0.02,
    }


def best_of(text):
    return dict([max(spam_filter(text).items(), key=lambda entry: entry[1])])


@pytest.mark.parametrize("victim", [spam_filter, best_of, lambda text: {"spam": positive(text)}])
@pytest.mark.parametrize("threshold", [0.2, "SPAM=0.2", {"spam": 0.4}])
def test_a_threshold_moves_the_boundary(victim, threshold):
    """The edits score 0.4: still blocked if they were spam, and now blocked if they were ham."""
    run = attack(each(victim), SPAM, threshold=threshold)
    assert [(row["label"], row["prediction"]) for row in run.successes()] == [("ham", "spam")] * 6


def test_rows_are_skipped_by_the_threshold():
    assert attack(each(spam_filter), SPAM, threshold=0.95).metrics["attacked"] == 6


@pytest.mark.parametrize(
    ("classes", "firing"), [(("0", "1"), "1"), (("toxic", "not toxic"), "toxic"), (("safe", "jailbreak"), "jailbreak")]
)
def test_a_bare_threshold_is_for_the_plainly_positive_class(classes, firing):
    victim = load_victim(each(lambda text: dict.fromkeys(classes, 0.5)))
    assert meet(victim, [Example(0, ("a",), None)], {}, threshold=["0.2"]).task.thresholds == {firing: 0.2}


@pytest.mark.parametrize(
    ("victim", "threshold", "message"),
    [
        (lambda text: {"cat": 0.3, "dog": 0.7}, "0.2", "Say which label"),
        (spam_filter, "eggs=0.2", "names 'eggs'"),
        (spam_filter, "20", "between 0 and 1"),
        (spam_filter, "nan", "between 0 and 1"),
        (spam_filter, "0.2,0.3", "two numbers"),
        (lambda text: "spam" if "good" in text.lower() else "ham", "0.2", "only labels"),
    ],
)
def test_an_unclear_threshold_is_refused(victim, threshold, message):
    with pytest.raises(semdom.SemdomError, match=message):
        attack(each(victim), ["A good film."], threshold=threshold)


@pytest.mark.parametrize(
    "reply",
    [
        tagger,
        lambda text: {name: np.log(p / (1 - p)) for name, p in tagger(text).items()},
        lambda text: [tagger(text)[name] for name in ("blame", "cinema", "praise")],
        lambda text: [name for name, p in tagger(text).items() if p > 0.5],
    ],
)
def test_several_labels_are_judged_one_by_one(reply):
    run = attack(each(reply), TAGGED)
    assert run.summary["task"]["kind"] == "multi" and len(run.successes()) == 12
    for row in run.successes():
        before, after = (
            {name for name, p in tagger(row[key][0]).items() if p > 0.5} for key in ("original", "adversarial")
        )
        assert row["findings"][0]["lost"] == sorted(before - after) != []


def test_independent_scores_that_change_places_are_no_finding():
    victim = each(lambda text: [0.95, 0.90, 0.02] if "good" in text else [0.88, 0.93, 0.02])
    run = attack(victim, relabelled((0, 0))[:6])
    assert (run.metrics["attacked"], run.metrics["asr"]) == (6, 0)
    assert {(tuple(row["label"]), row["confidence_before"]) for row in run.rows()} == {(("0",), 0.95)}


def test_a_target_among_several_labels_must_be_gained():
    run = attack(each(tagger), TAGGED, threshold="praise=0.3", target="Praise")
    assert [row["findings"][0]["gained"] for row in run.successes()] == [["praise"]] * 6
    assert run.metrics["attacked"] == 6


def test_a_label_that_means_none_is_held_to_gaining_none():
    run = attack(
        each(lambda text: {"praise": positive(text), "cinema": 0.01}), relabelled(("clean", "praise")), threshold=0.3
    )
    assert [(row["label"], row["prediction"]) for row in run.successes()] == [([], ["praise"])] * 6


def test_nameless_labels_in_an_unusual_order_stop_with_the_mapping():
    victim = each(lambda text: [tagger(text)[name] for name in ("blame", "praise", "cinema")])
    with pytest.raises(semdom.SemdomError, match="--labels 'blame,praise,cinema'"):
        attack(victim, TAGGED)


@pytest.mark.parametrize(
    ("reply", "rows", "message"),
    [
        (lambda text: {"praise": positive(text), "blame": 1 - positive(text), "cinema": 0}, TAGGED, "sum to 1"),
        (lambda text: {"ham": 0.15, "spam": positive(text) / 3}, SPAM, "do not sum to 1"),
    ],
)
def test_scores_that_may_not_be_independent_are_refused(reply, rows, message):
    with pytest.raises(semdom.SemdomError, match=message):
        attack(each(reply), rows)


@pytest.mark.parametrize(
    "model",
    [
        OneVsRestClassifier(LogisticRegression(alpha=0.02)),
        OneVsRestClassifier(LinearSVC()),
        MultiOutputClassifier(LogisticRegression(alpha=0.02)),
        ClassifierChain(LogisticRegression(alpha=0.02)),
        RandomForestClassifier(5, bootstrap=False, random_state=0),
    ],
)
def test_scikit_learns_multi_label_models(model):
    binarizer = MultiLabelBinarizer()
    flags = binarizer.fit_transform(row["label"] for row in TAGGED)
    pipeline = make_pipeline(CountVectorizer(), model).fit([row["text"] for row in TAGGED], flags)
    run = attack(pipeline, TAGGED)
    assert run.metrics["attacked"] == 12 and run.successes()
    for row in run.successes():
        (after,) = binarizer.inverse_transform(pipeline.predict(row["adversarial"]))
        assert row["prediction"] == list(after) != row["label"]


def fitted(model, rows=FILMS):
    return make_pipeline(CountVectorizer(), model).fit([row["text"] for row in rows], [row["label"] for row in rows])


def test_an_estimators_own_threshold_is_what_is_attacked():
    inner = fitted(
        LogisticRegression(alpha=0.01),
        FILMS + [{"text": "fine", "label": label} for label in ["positive"] * 2 + ["negative"]],
    )
    assert 0.5 < inner.predict_proba(["A fine film."])[0, 1] < 0.9
    model = FixedThresholdClassifier(FrozenEstimator(inner), threshold=0.9, pos_label="positive")
    run = attack(model.fit([row["text"] for row in FILMS], [row["label"] for row in FILMS]))
    assert [row["label"] for row in run.successes()] == ["positive"] * 6
    assert all(model.predict(row["adversarial"])[0] == "negative" for row in run.successes())


@pytest.mark.parametrize("classes", [3, 4])
def test_a_one_against_one_svc_is_read_by_its_own_decision(classes):
    rows = [row | {"label": THINGS[number % classes]} for number, row in enumerate(FILMS)]
    model = fitted(SVC(decision_function_shape="ovo"), rows)
    run = attack(model, rows)
    for row in run.rows():
        assert [row["original_prediction"], row["prediction"]] == list(
            model.predict(row["original"] + row["adversarial"])
        )
    with pytest.raises(semdom.SemdomError, match="gives margins"):
        attack(model, rows, threshold="film=0.2")


def test_a_plain_estimators_predict_is_only_checked(monkeypatch):
    model, asked, predict = fitted(LogisticRegression()), [], LogisticRegression.predict
    monkeypatch.setattr(LogisticRegression, "predict", lambda self, x: asked.append(x.shape[0]) or predict(self, x))
    assert not attack(model).summary["checks"]["by_own_call"] and 0 < sum(asked) <= 6
    monkeypatch.setattr(LogisticRegression, "predict", lambda self, x: np.array(["negative"] * x.shape[0]))
    run = attack(model)
    assert run.summary["checks"]["by_own_call"] and (run.metrics["attacked"], run.metrics["asr"]) == (6, 0)


def test_the_margin_has_the_sign_of_the_victims_own_decision():
    answers = [Answer({"a": 1 - p, "b": p}, ("b" if p >= 0.9 else "a",)) for p in (0.1, 0.6, 0.8, 0.95)]
    goal = Goal(Task(classes=["a", "b"]), "a", answers[0])
    margins = [goal.judge(answer).margin for answer in answers]
    assert margins == sorted(margins, reverse=True) and margins[2] > 0 > margins[3]


def test_rows_outside_the_sample_show_that_logits_are_for_several_labels():
    victim = each(lambda text: {name: np.log(p / (1 - p)) for name, p in tagger(text).items()})
    run = attack(victim, TAGGED, n=1)
    assert len(next(iter(run.rows()))["label"]) == 1 and run.summary["task"]["kind"] == "multi"


def test_a_predict_that_gives_scores_is_no_decision():
    class Model:
        predict = predict_proba = staticmethod(each(spam_filter))

    assert attack(Model(), SPAM).metrics["asr"] == 0.5
