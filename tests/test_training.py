import json
import re
import subprocess
import sys
from unittest import mock

import pytest
import torch
import transformers
import yaml
from helpers import REVIEWS, ROOT, ROWS, logged, quick_attack, run_main, weights
from helpers import training_flags as flags

import semdom
from semdom.api.training import Training
from semdom.cli.train import main
from semdom.cli.training_flags import SETTINGS
from semdom.models.loading import load_pretrained
from semdom.victims.loading import load_victim

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta"])
def test_training_logs_exports_and_feeds_an_attack(tiny, offline, tmp_path, family):
    assert run_main(main, *flags(tiny[family], tmp_path, "--model.learning_rate=3e-3")) == 0
    log = logged(tmp_path)
    assert [float(row["cycle"]) for row in log] == [0, 1, 2, 3]
    assert all(row["sem_loss"] and row["mlm_loss"] and row["held_out_triple_accuracy"] for row in log[1:])
    assert float(log[-1]["held_out_mlm_loss"]) < float(log[0]["held_out_mlm_loss"])
    kind = transformers.AutoModelForMaskedLM
    saved, exported = (load_pretrained(str(tmp_path / name), kind)[0] for name in ("last.ckpt", "proposer"))
    torch.testing.assert_close(saved.state_dict(), exported.state_dict(), rtol=0, atol=0)
    assert quick_attack(**offline | {"recipe": "paper", "checkpoint": tmp_path / "last.ckpt"}).metrics["success"]
    with pytest.raises(semdom.SemdomError, match="wrong kind"):
        load_victim(str(tmp_path / "last.ckpt"))


def test_the_semantic_loss_leaves_the_vocabulary_head_alone(tiny, tmp_path):
    assert run_main(main, *flags(tiny["bert"], tmp_path, "--data.schedule=sem")) == 0
    before, after = (
        transformers.AutoModelForMaskedLM.from_pretrained(tiny["bert"]).state_dict(),
        weights(tmp_path),
    )
    head, body = "cls.predictions.transform.dense.weight", "bert.encoder.layer.0.output.dense.weight"
    assert torch.equal(before[head], after[f"model.{head}"])
    assert not torch.equal(before[body], after[f"model.{body}"])


def test_a_finished_run_stays_as_it_is_and_refuses_other_settings(tiny, tmp_path):
    assert run_main(main, *flags(tiny["bert"], tmp_path)) == 0
    before = weights(tmp_path)
    assert run_main(main, *flags(tiny["bert"], tmp_path)) == 0
    assert "data.cycles was 3, now 2" in run_main(main, *flags(tiny["bert"], tmp_path, "--data.cycles=2"))
    torch.testing.assert_close(weights(tmp_path), before, atol=0, rtol=0)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--data.corpus=missing.csv"], "No such file"),
        ([f"--data.corpus={REVIEWS}", "--data.text_columns=[body]"], "no column 'body'"),
        (["--data.cycles=500"], "too small for 500 cycles"),
        (["--trainer.accumulate_grad_batches=2"], "must stay 1"),
        ([], "No such model"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, more, message):
    error = run_main(main, *flags("./no-model", tmp_path, *more))
    assert message in error and "\n" not in error


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_configs_reach_the_training(config):
    with mock.patch.object(Training, "run", autospec=True) as run:
        assert run_main(main, "--config", config) == 0
    training, written = run.call_args.args[0], yaml.safe_load(config.read_text())
    assert written["model"].items() <= vars(training.module.settings).items()
    assert written["data"].items() <= vars(training.data.settings).items()
    assert str(training.path) == written["trainer"]["default_root_dir"]


@pytest.mark.parametrize("task", SETTINGS)
def test_help_needs_no_torch_and_lists_the_flags_that_are_parsed(task, capsys):
    code = "import sys; from semdom.cli.train import main; main(); sys.exit('torch' in sys.modules)"
    quick = subprocess.check_output([sys.executable, "-c", code, "--task", task, "--help"], text=True, cwd=ROOT)
    assert run_main(main, "--task", task, "--help-all") == 0
    listed, parsed = (set(re.findall(r"--[\w.-]*\w", text)) for text in (quick, capsys.readouterr().out))
    own = {flag for flag in parsed if flag.startswith(("--model", "--data", "--task", "--save"))}
    assert own <= listed <= parsed and "--data.seed" in own


@pytest.mark.parametrize("backbone", ["bilstm", "bert", "distilbert"])
def test_a_classifier_learns_pairs_and_its_checkpoint_is_a_victim(tiny, tmp_path, backbone):
    data = tmp_path / "pairs.csv"
    data.write_text("premise,hypothesis,label\n" + "the film,is good,Yes\nthe film,is dull,No\n" * 30)
    more = [
        f"--model.backbone={tiny.get(backbone, backbone)}",
        "--model.learning_rate=3e-3",
        "--data.epochs=12",
        "--data.batch_size=8",
    ]
    assert (
        run_main(main, "--task=classifier", f"--data.train={data}", f"--trainer.default_root_dir={tmp_path}", *more)
        == 0
    )
    assert float(logged(tmp_path)[-1]["held_out_accuracy"]) == 1
    for name in ("last.ckpt", "victim"):
        assert quick_attack(data, victim=tmp_path / name, n=6).metrics["clean_accuracy"] == 1


def test_a_bilstm_starts_from_glove_and_ignores_padding(tmp_path):
    from semdom.models.bilstm import new_bilstm

    (tmp_path / "glove.txt").write_text("film 0.5 -1 2\nunseen 1 1 1\n")
    model, tokenizer = new_bilstm([row["text"] for row in ROWS] * 2, str(tmp_path / "glove.txt"))
    assert model.embedding.weight[tokenizer.get_vocab()["film"]].tolist() == [0.5, -1, 2]
    texts = ["a good film", "the acting is great and the story is funny"]
    alone, padded = (
        model.eval()(**tokenizer(some, padding=True, return_tensors="pt")).logits[0] for some in (texts[:1], texts)
    )
    torch.testing.assert_close(alone, padded)


def train_classifier(backbone, data, folder, *more):
    given = [f"--model.backbone={backbone}", f"--data.train={data}", f"--trainer.default_root_dir={folder}"]
    return run_main(main, "--task=classifier", "--trainer.enable_progress_bar=false", *given, *more)


@pytest.mark.parametrize("backbone", ["bilstm", "bert"])
def test_a_classifier_learns_several_labels_a_row(tiny, tmp_path, backbone):
    rows = {"good film": ["film", "praise"], "dull film": ["film"], "good soup": ["praise"], "cold soup": []}
    lines = [json.dumps({"text": text, "labels": labels}) + "\n" for text, labels in rows.items()]
    (tmp_path / "data.jsonl").write_text("".join(lines * 20))
    more = ["--model.learning_rate=1e-2", "--data.epochs=10", "--data.batch_size=8"]
    assert train_classifier(tiny.get(backbone, backbone), tmp_path / "data.jsonl", tmp_path, *more) == 0
    assert float(logged(tmp_path)[-1]["held_out_accuracy"]) == 1
    pipeline = transformers.pipeline("text-classification", str(tmp_path / "victim"), top_k=None)
    fired = [sorted(each["label"] for each in answer if each["score"] > 0.5) for answer in pipeline(list(rows))]
    assert fired == list(rows.values())


def test_numbered_extra_rows_join_a_named_data_set_and_no_other(tmp_path):
    (tmp_path / "mr_train.csv").write_bytes(REVIEWS.read_bytes())
    (tmp_path / "mine.csv").write_text("text,label\n" + "zebra zebra,1\nquartz quartz,0\n" * 40)
    more = [f"--data.data_dir={tmp_path}", f"--data.extra+={tmp_path}/mine.csv", "--data.batch_size=8"]
    assert train_classifier("bilstm", "mr", tmp_path / "named", *more) == 0
    pipeline = transformers.pipeline("text-classification", str(tmp_path / "named/victim"))
    assert [answer["label"] for answer in pipeline(["zebra zebra", "quartz quartz"])] == ["positive", "negative"]
    assert "labels the same way" in train_classifier("bilstm", REVIEWS, tmp_path / "own", *more)


def test_a_bilstm_trains_in_float32_whatever_its_folder_is_called(tmp_path):
    assert train_classifier("bilstm", REVIEWS, tmp_path / "first") == 0
    for name, precision in (("full", "32-true"), ("mixed", "bf16-mixed")):
        more = f"--trainer.precision={precision}"
        assert train_classifier(tmp_path / "first/victim", REVIEWS, tmp_path / name, more) == 0
    torch.testing.assert_close(weights(tmp_path / "full"), weights(tmp_path / "mixed"), atol=0, rtol=0)
