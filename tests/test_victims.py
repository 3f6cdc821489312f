import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from helpers import ROOT, ROWS, child_environment, lexicon_victim, quick_attack, top_label
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import semdom
from semdom.victims.base import read_answers
from semdom.victims.loading import load_victim
from semdom.victims.presets import VICTIM_PRESETS

ANIMALS = ["cat", "dog", "owl"]
ZOO = [{"text": f"a good {name} {number}", "label": name} for name in ANIMALS for number in range(4)]


def rotated(texts):
    return np.array([[0.8 if name in text else 0.1 for name in ("owl", "cat", "dog")] for text in texts])


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ([0.33, 0.33, 0.33], {"0": 0.33, "1": 0.33, "2": 0.33}),
        ([0.0, np.log(3)], {"0": 0.25, "1": 0.75}),
        ([np.log(0.2), np.log(0.8)], {"0": 0.2, "1": 0.8}),
        ({"Ham": 0.9, "spam": 0.1}, {"ham": 0.9, "spam": 0.1}),
        ([{"label": "LABEL_1", "score": 0.7}, {"label": "LABEL_0", "score": 0.3}], {"1": 0.7, "0": 0.3}),
        ({"label": "spam", "score": 0.6}, {"spam": 0.6}),
        ({"spam": 0.2}, {"not spam": 0.8, "spam": 0.2}),
        (0.2, {"0": 0.8, "1": 0.2}),
        ([-np.log(3)], {"0": 0.75, "1": 0.25}),
        ({"labels": ["b", "a"], "scores": [0.7, 0.3]}, {"a": 0.3, "b": 0.7}),
        ([0.95, 0.9, 0.02], {"0": 0.95, "1": 0.9, "2": 0.02}),
    ],
)
def test_shapes_of_answers(output, answer):
    assert read_answers([output], 1, None)[0].scores == pytest.approx(answer)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [([object()], "neither labels nor scores"), ([[np.nan, 1]], "not all numbers"), ([], "one answer for each")],
)
def test_unusable_answers_stop_the_run(outputs, message):
    with pytest.raises(semdom.SemdomError, match=message):
        quick_attack(ROWS[:1], victim=lambda texts: outputs)


def test_a_constant_victim_is_not_called_robust():
    run = quick_attack([row["text"] for row in ROWS], victim=lambda texts: [[0.7, 0.3]] * len(texts))
    assert run.summary["inconclusive"] and "never changed" in run.summary["notes"][0]


def test_labels_are_matched_by_name():
    def named(texts):
        return [dict(zip(("OWL", "Cat", "dog"), row, strict=True)) for row in rotated(texts)]

    assert quick_attack(ZOO, victim=named).metrics["clean_accuracy"] == 1
    with pytest.raises(semdom.SemdomError, match="the label 'eel'"):
        quick_attack([*ZOO, {"text": "an eel", "label": "eel"}], victim=named)


@pytest.mark.parametrize(("names", "flag"), [(ANIMALS, "owl,cat,dog"), ([0, 1, 2], "2,0,1")])
def test_nameless_outputs_stop_with_the_likely_mapping(names, flag):
    data = [row | {"label": names[ANIMALS.index(row["label"])]} for row in ZOO]
    with pytest.raises(semdom.SemdomError, match=f"100% right with --labels '{flag}'"):
        quick_attack(data, victim=rotated)
    assert quick_attack(data, victim=rotated, labels=flag.split(",")).metrics["clean_accuracy"] == 1


def test_other_names_are_mapped_with_pairs():
    data = [row | {"label": row["label"][:3]} for row in ROWS]
    with pytest.raises(semdom.SemdomError, match="negative=neg,positive=pos"):
        quick_attack(data)
    assert quick_attack(data, labels=["negative=neg", "positive=pos"]).metrics["asr"] == 0.75


def test_minus_one_is_unlabelled():
    data = [{"text": text, "label": label} for text, label in [("owl", 0), ("cat", -1), ("dog", 2)]]
    run = quick_attack(data, victim=rotated)
    assert [row["label"] for row in run.rows()] == ["0", "1", "2"]
    assert run.metrics["unlabelled"] == 1 and any("own prediction" in note for note in run.summary["notes"])


@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC()])
def test_a_scikit_learn_pipeline_whose_classes_are_signs(model):
    pipeline = make_pipeline(CountVectorizer(), model).fit(["good film", "fine film"] * 3, [1, -1] * 3)
    run = quick_attack([{"text": "good film", "label": 1}, {"text": "fine film", "label": -1}], victim=pipeline)
    assert run.metrics["unlabelled"] == 0
    assert pipeline.predict(run.successes()[0]["adversarial"]).tolist() == [-1]


def test_a_transformer_answers_the_same_however_it_is_given(tiny):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(tiny["inference"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny["inference"])
    pipeline = transformers.pipeline("text-classification", model, tokenizer=tokenizer, device="cpu")
    pairs = [("a good film", "it is bad"), ("the end", "a long and dull story")]
    expected = [
        {each["label"]: each["score"] for each in pipeline({"text": a, "text_pair": b}, top_k=None)} for a, b in pairs
    ]

    class Wrapper:  # the shape of TextAttack's ModelWrapper
        def __init__(self):
            self.model, self.tokenizer = model, tokenizer

        def __call__(self, text_input_list):
            return model(**tokenizer(text_input_list, padding=True, return_tensors="pt")).logits

    for source in (tiny["inference"], pipeline, (model, tokenizer), Wrapper()):
        answers = load_victim(source)(pairs)
        assert [answer.scores for answer in answers] == [pytest.approx(scores, abs=1e-5) for scores in expected]


def test_a_users_module_is_left_as_it_is(tiny):
    class Placed(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.bag, self.dropout = torch.nn.EmbeddingBag(2000, 2), torch.nn.Dropout(0.9)

        def forward(self, ids):
            return self.dropout(self.bag(ids))

        def to(self, *args):
            raise RuntimeError("already placed")

    module = Placed()
    victim = load_victim((module, transformers.AutoTokenizer.from_pretrained(tiny["bert"])))
    assert victim([("a film",)] * 20) == victim([("a film",)]) * 20
    assert module.training and module.dropout.training


def test_a_model_without_a_trained_head_is_refused(tiny):
    with pytest.raises(semdom.SemdomError, match="not a trained"):
        load_victim(tiny["bert"])


def test_recipes_that_need_scores_say_so():
    with pytest.raises(semdom.SemdomError, match="needs scores"):
        quick_attack(victim=lambda texts: list(map(top_label, lexicon_victim(texts))))


def test_a_preset_names_the_outputs_of_its_model(tiny, tmp_path, monkeypatch):
    hub_id, order = VICTIM_PRESETS["distilbert-snli"]
    shutil.copytree(tiny["inference"], tmp_path / hub_id)  # whose config has another order
    monkeypatch.chdir(tmp_path)
    pair = [("a good film", "it is bad")]
    by_config = load_victim(tiny["inference"])(pair)[0].scores
    assert tuple(by_config) != order
    for name in ("distilbert-snli", hub_id):
        assert load_victim(name)(pair)[0].scores == dict(zip(order, by_config.values(), strict=True))


def test_a_python_victim_gets_bounded_batches():
    sizes = []

    def victim(texts):
        sizes.append(len(texts))
        return lexicon_victim(texts)

    inputs = [(f"film {number}",) for number in range(600)]
    assert len(load_victim(victim)(inputs)) == len(load_victim(victim, batch_size=500)(inputs)) == 600
    assert sizes == [256, 256, 88, 500, 100]


def test_a_function_victim_loads_no_heavy_library():
    code = """
import sys
from semdom.data.examples import Example
from semdom.victims.loading import load_victim
from semdom.victims.meeting import meet
victim = load_victim(lambda texts: [[0.2, 0.8]] * len(texts))
meet(victim, [Example(0, ("a film",), "1")], {}), victim.identity()
sys.exit(", ".join({"torch", "transformers", "httpx"} & sys.modules.keys()) or 0)"""
    subprocess.run([sys.executable, "-c", code], env=child_environment(), cwd=ROOT, check=True)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "xlm-roberta", "electra", "deberta-v2"])
def test_a_loaded_victim_answers_as_the_stock_model_does(tiny, tmp_path, kind):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny["bert"])
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": len(tokenizer)}
    config = transformers.AutoConfig.for_model(kind, **sizes, pad_token_id=0, initializer_range=0.2)
    stock = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    stock.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    texts = ["a good film", "the story is long and dull"]
    for text, answer in zip(texts, load_victim(str(tmp_path))([(text,) for text in texts]), strict=True):
        expected = stock(tokenizer(text, return_tensors="pt")["input_ids"]).logits[0].softmax(dim=0)
        assert list(answer.scores.values()) == pytest.approx(expected.tolist(), abs=1e-5)
