import csv
import json
import shutil
from itertools import product
from unittest import mock

import pytest
import torch
import transformers
from helpers import checkpoint, run_main, script, weights

import semdom
from semdom.api.editing import editor_for
from semdom.attacks.settings import AttackSettings
from semdom.callbacks.saving import Saver
from semdom.cli import main, train
from semdom.data.examples import load_examples
from semdom.datamodules.hardening import HardeningData
from semdom.lightning_modules.anchor import drift
from semdom.lightning_modules.hardening import HardeningModule

pytestmark = pytest.mark.filterwarnings("ignore")

VERDICTS = {"beautiful": "positive", "excellent": "positive", "terrible": "negative", "boring": "negative"}
THINGS = ["film", "story", "acting", "music", "script", "ending", "picture", "cast", "plot", "camera"]
ROWS = [
    {"text": form.format(thing, verdict), "label": VERDICTS[verdict]}
    for form, thing, verdict in product(["The {} is {}.", "I found the {} {}.", "This {} was {}."], THINGS, VERDICTS)
]
QUICK = {"epochs": 1, "budget": 6, "edits": "typos,surface", "progress": False}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("data") / "train.jsonl", ROWS)


@pytest.fixture(scope="module")
def victim(tiny, data, tmp_path_factory):
    """It knows whole words only, as its other tokens are single letters that it never met."""
    folder = tmp_path_factory.mktemp("victim")
    flags = [f"--model.backbone={tiny['bert-no-dropout']}", "--model.learning_rate=3e-3", "--data.batch_size=8"]
    flags += ["--data.epochs=8", f"--data.train={data}", f"--trainer.default_root_dir={folder}"]
    assert run_main(train.main, "--task=classifier", *flags) == 0
    return folder / "victim"


def test_hardening_mends_typos_on_rows_that_it_never_saw(victim, data, tmp_path, capsys):
    test = write_rows(tmp_path / "test.jsonl", ROWS[::3])
    flags = ["--epochs", 40, "--learning-rate", 5e-3, "--edits", "typos", "--test", test, "--typo-tokens", 0]
    assert run_main(main.main, "harden", "--victim", victim, "--data", data, "--out", tmp_path, *flags) == 0
    before, after = (semdom.Run(tmp_path / name).metrics for name in ("before", "after"))
    assert before["clean_accuracy"] == after["clean_accuracy"] == 1
    assert after["asr"] < before["asr"] - 0.2
    assert "Accuracy under attack" in capsys.readouterr().out and (tmp_path / "report.html").exists()
    assert transformers.pipeline("text-classification", str(tmp_path / "victim"))("boring")[0]["label"] == "negative"


@pytest.mark.parametrize("test", [None, ROWS[::7]])
def test_no_copy_of_a_reported_row_is_trained_on(test):
    data = HardeningData(mock.Mock(), test and load_examples(test), train=ROWS * 3, held_out=10)
    data.load(1)
    unseen = {(row["text"],) for row in test} if test else {row.fields for row in data.held_rows}
    assert len(data.held_rows) == 10 and unseen >= {row.fields for row in data.held_rows}
    assert {row.fields for row in data.rows} == {(row["text"],) for row in ROWS} - unseen


def test_edits_are_fresh_of_every_kind_and_keep_to_the_limits():
    examples = load_examples([{"premise": "Leave this alone.", "hypothesis": "I can't buy a big Acme ticket."}])

    def variants(seed, **settings):
        drawn = editor_for(AttackSettings(protect="acme", **settings), examples).variants(examples.rows[0], seed)
        return [next(drawn) for _ in range(300)]

    first = variants("1")
    assert first == variants("1") != variants("2") and examples.rows[0].fields not in first
    assert all(premise == "Leave this alone." and "Acme" in hypothesis for premise, hypothesis in first)
    for kind in ("typos", "surface", "framing", "wording"):
        assert set(first) & set(variants("1", edits=kind)), kind


def test_a_stopped_hardening_ends_with_the_same_weights_and_refuses_other_edits(victim, data, tmp_path):
    settings = QUICK | {"epochs": 2}
    with (
        mock.patch.object(Saver, "on_train_batch_start", lambda saver, *_: saver._stop_after_step(15)),
        pytest.raises(semdom.preemption.Preempted),
    ):
        semdom.harden(victim, data, tmp_path / "stopped", **settings)
    assert checkpoint(tmp_path / "stopped")["global_step"] == 1
    for name in ("stopped", "stopped", "whole"):
        semdom.harden(victim, data, tmp_path / name, **settings)
    torch.testing.assert_close(weights(tmp_path / "stopped"), weights(tmp_path / "whole"), atol=0, rtol=0)
    with pytest.raises(semdom.SemdomError, match="protect was"):
        semdom.harden(victim, data, tmp_path / "whole", protect="film", **settings)


def test_the_hardened_model_reads_a_likely_typo_as_its_word(victim, data, tmp_path):
    hardened = semdom.harden(victim, data, tmp_path, protect="beautiful", **QUICK)
    classify = transformers.pipeline("text-classification", str(hardened.victim))
    assert classify("The fillm is terible.") == classify("The film is terrible.")
    assert classify("The film is beautifull.") != classify("The film is beautiful.")
    texts, old = [row["text"] for row in ROWS], transformers.AutoTokenizer.from_pretrained(victim)
    assert classify.tokenizer(texts)["input_ids"] == old(texts)["input_ids"]


def test_a_hardening_from_before_typo_tokens_keeps_its_model(victim, data, tmp_path):
    with mock.patch.object(HardeningModule, "origin", lambda _: {}):
        semdom.harden(victim, data, tmp_path, typo_tokens=0, **QUICK)
    before = (tmp_path / "victim/model.safetensors").read_bytes()
    assert (semdom.harden(victim, data, tmp_path, **QUICK).victim / "model.safetensors").read_bytes() == before


def test_drift_sets_a_typos_pieces_against_its_word_and_ignores_what_was_added():
    old = {"input_ids": torch.tensor([[1, 5, 2, 0]]), "attention_mask": torch.tensor([[1, 1, 1, 0]])}
    new = {"input_ids": torch.tensor([[9, 1, 6, 7, 2]]), "attention_mask": torch.ones(1, 5).long()}

    def between(before, after):
        return drift(old, [torch.tensor(before)[None, :, None]], new, [torch.tensor(after)[None, :, None]]).item()

    assert between([1, 2, 2, 50], [70, 1, 0, 4, 2]) == 0
    assert between([1, 2, 2, 50], [70, 1, 6, 4, 2]) == pytest.approx(3**2 / (1 + 2**2 + 2**2))


def test_two_devices_harden_as_one_does(victim, data, tmp_path):
    flags = ["harden", "--victim", victim, "--data", data, "--epochs", 1, "--budget", 6, "--edits", "typos"]
    two = script("semdom/cli/main.py", *flags, "--out", tmp_path / "two", "--devices", 2)
    assert two.returncode == 0 and two.stdout.count("The hardened model is") == 1, two.stderr
    assert run_main(main.main, *flags, "--out", tmp_path / "one") == 0
    start = transformers.AutoModelForSequenceClassification.from_pretrained(victim).state_dict()
    moves = [
        torch.cat([(weights(tmp_path / name)[f"model.{key}"] - start[key]).flatten() for key in start])
        for name in ("one", "two")
    ]
    assert torch.cosine_similarity(*moves, dim=0) > 0.95  # bfloat16 rounds by the batch


@pytest.mark.parametrize("shape", ["numbered data", "unnamed outputs", "one logit", "several labels", "decoder"])
def test_the_victim_keeps_its_own_shape_of_answer(victim, tmp_path, shape):
    kind, folder = transformers.AutoModelForSequenceClassification, shutil.copytree(victim, tmp_path / "old")
    model, rows, settings = kind.from_pretrained(victim), ROWS, {}
    if shape in ("numbered data", "one logit", "decoder"):
        rows = [row | {"label": int(row["label"] == "positive")} for row in ROWS]
    if shape == "unnamed outputs":
        model.config.id2label, settings = {0: "LABEL_0", 1: "LABEL_1"}, {"labels": "negative,positive"}
    elif shape == "one logit":
        head = model.classifier.weight.data
        model = kind.from_pretrained(victim, num_labels=1, ignore_mismatched_sizes=True)
        model.classifier.weight.data = head[1:] - head[:1]
    elif shape == "several labels":
        model.config.problem_type = "multi_label_classification"
        rows = [row | {"label": [row["label"]] * ("cast" not in row["text"])} for row in ROWS]
    elif shape == "decoder":
        config = transformers.GPT2Config(vocab_size=model.config.vocab_size, n_embd=16, n_layer=2, n_head=2)
        model, settings = kind.from_config(config), {"labels": "0,1"}
    model.save_pretrained(folder)
    hardened = semdom.harden(folder, rows, tmp_path / "out", **QUICK, **settings)
    assert kind.from_pretrained(hardened.victim).config.id2label == model.config.id2label
    if shape != "decoder":
        (log,) = (tmp_path / "out/logs").glob("*/metrics.csv")
        assert float(next(csv.DictReader(log.open()))["held_out_accuracy"]) > 0.7


def test_a_bilstm_is_hardened_from_its_checkpoint(data, tmp_path):
    flags = ["--model.backbone=bilstm", f"--data.train={data}", f"--trainer.default_root_dir={tmp_path}"]
    assert run_main(train.main, "--task=classifier", "--data.batch_size=8", *flags) == 0
    assert semdom.harden(tmp_path / "last.ckpt", data, tmp_path / "out", **QUICK).comparison.clean.after == 1


@pytest.mark.parametrize("name", ["victim/notes.txt", "report.html", "held_out.jsonl", "after/report.html"])
def test_a_users_file_stops_a_hardening_before_it_trains(victim, data, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(semdom.SemdomError, match=name.split("/")[0]):
        semdom.harden(victim, data, tmp_path, **QUICK)
    assert (tmp_path / name).read_text() == "mine" and not (tmp_path / "last.ckpt").exists()


def test_a_model_that_cannot_be_trained_is_sent_to_augment(data, tmp_path):
    assert "semdom augment" in run_main(main.main, "harden", "--victim", "m.py:m", "--data", data, "--out", tmp_path)


def test_an_augmented_file_keeps_every_row_and_its_label_as_written(tmp_path):
    rows = [row | {"label": row["label"].title()} for row in ROWS[:8]]
    data, out = write_rows(tmp_path / "train.jsonl", rows), tmp_path / "more.jsonl"
    for _ in range(2):
        assert run_main(main.main, "augment", "--data", data, "--out", out, "--copies", 3, "--protect", "the") == 0
    written = list(map(json.loads, out.read_text().splitlines()))
    for number, row in enumerate(rows):
        original, *copies = (line for line in written if line["source_row"] == number)
        assert original == row | {"source_row": number} and 1 <= len(copies) <= 3
        assert all(copy["label"] == row["label"] and "The" in copy["text"] != row["text"] for copy in copies)
    assert len(load_examples(out).rows) == len(written)
    for source, target in ((data, data), (out, out), (out, data)):
        assert run_main(main.main, "augment", "--data", source, "--out", target).startswith("error")
    assert len(data.read_text().splitlines()) == 8
