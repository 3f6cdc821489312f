"""A victim's identity changes with its code and weights, and with nothing else."""

import functools
import subprocess
import sys

import pytest
import torch
import transformers
from helpers import ROOT, child_environment
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from toy import FILMS, attack, positive

import semdom
from semdom.user_code import load_object
from semdom.victims.loading import load_victim

TEXTS, LABELS = [row["text"] for row in FILMS], [row["label"] for row in FILMS]


def identity(source):
    return load_victim(source).identity()


def fitted(model, labels=LABELS):
    return make_pipeline(TfidfVectorizer(stop_words=["the"]), model).fit(TEXTS, labels)


def calling(model):
    return lambda texts: model.predict_proba(texts)


def test_another_lambda_is_not_resumed_though_it_answers_the_stored_texts_alike(tmp_path):
    attack(lambda texts: [{"positive": positive(text)} for text in texts], out=tmp_path)
    with pytest.raises(semdom.SemdomError, match="victim_identity"):
        attack(lambda texts: [{"positive": positive(text.replace("xyz", "good"))} for text in texts], out=tmp_path)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_a_lazy_import_counts_the_same_before_and_after_its_use(tmp_path):
    (tmp_path / "lazily_imported.py").write_text("def score(text):\n    return 0.9\n")
    code = "lazy from lazily_imported import score\ndef predict(texts):\n    return list(map(score, texts))\n"
    (tmp_path / "model.py").write_text(code)
    predict = load_object(f"{tmp_path}/model.py:predict")
    before = identity(predict)
    predict(["a text"])
    assert identity(predict) == before


@pytest.mark.parametrize("wrap", [lambda model: model, calling, lambda model: model.predict_proba])
@pytest.mark.parametrize("make", [LogisticRegression, lambda: RandomForestClassifier(2, random_state=0)])
def test_a_fitted_estimator_is_known_by_its_weights(wrap, make):
    model = fitted(make())
    before = identity(wrap(model))
    model.predict(TEXTS)
    assert (
        before
        == identity(wrap(model))
        == identity(wrap(fitted(make())))
        != identity(wrap(fitted(make(), LABELS[::-1])))
    )


def test_a_module_is_known_by_its_weights(tiny):
    pipeline = transformers.pipeline("text-classification", tiny["sentiment"], device="cpu")
    sources = [pipeline, (pipeline.model, pipeline.tokenizer), lambda texts: pipeline(texts)]
    before = list(map(identity, sources))
    pipeline(TEXTS)
    assert before == list(map(identity, sources))
    with torch.no_grad():
        pipeline.model.classifier.bias[0] += 1e-3
    assert set(before).isdisjoint(map(identity, sources))


def test_a_hub_model_is_known_by_its_revision(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    repository, seen = tmp_path / "models--someone--sentiment", set()
    for folder in ("refs", "snapshots"):
        (repository / folder).mkdir(parents=True)
    for commit in ("a" * 40, "b" * 40):
        (repository / "snapshots" / commit).symlink_to(tiny["sentiment"])
        (repository / "refs/main").write_text(commit)
        seen.add(identity("someone/sentiment"))
    assert len(seen) == 2


def test_use_does_not_change_it():
    calls, count, model = [], 0, None

    def closure(texts, cache={}):  # noqa: B006
        nonlocal count, model
        calls.append(texts)
        count, model, cache[count] = count + 1, model or fitted(LogisticRegression()), texts
        return model.predict_proba(texts)

    class Lazy:
        def __init__(self):
            self.model, self.asked = None, 0

        @functools.cached_property
        def spare(self):
            return fitted(LogisticRegression())

        def __call__(self, texts):
            self.model, self.asked = self.model or fitted(LogisticRegression()), self.asked + 1
            return self.model.predict_proba(texts) * self.spare.predict_proba(texts)

    for source in (closure, Lazy(), Lazy().__call__, functools.partial(closure, cache={})):
        before = identity(source)
        source(TEXTS)
        assert identity(source) == before


def everyday_identities():
    search = GridSearchCV(LogisticRegression(), {"alpha": [1, 2]}, cv=2)
    models = [fitted(search), fitted(RandomForestClassifier(2, random_state=0))]
    return [identity(source) for source in (*models, lambda texts: [text in {"a", "b", "c", "d"} for text in texts])]


def test_it_is_the_same_in_another_process():
    code = f"from test_victim_identity import *; assert everyday_identities() == {everyday_identities()}"
    subprocess.run([sys.executable, "-c", code], env=child_environment(PYTHONHASHSEED="7"), cwd=ROOT, check=True)
