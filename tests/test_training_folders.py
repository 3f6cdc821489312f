"""A training replaces only what that same training wrote."""

import json
import shutil

import pytest
import torch
import transformers
from helpers import REVIEWS, checkpoint, run_main

from semdom.cli.train import main

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def train(tiny, tmp_path):
    def run(*more, backbone=tiny["sentiment"], folder=tmp_path / "out"):
        given = [f"--model.backbone={backbone}", f"--data.train={REVIEWS}", f"--trainer.default_root_dir={folder}"]
        return run_main(main, "--task=classifier", "--data.batch_size=8", "--data.epochs=2", *given, *more)

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("victim/notes.txt", "mine"),
        ("settings.json", '{"editor.tabSize": 4}'),
        ("settings.json", "[1, 2]"),
        ("settings.json", "// not even JSON"),
        ("last.ckpt", "mine"),
    ],
)
def test_a_users_file_in_the_folder_is_named_and_kept(train, tmp_path, name, content):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text(content)
    error = train()
    assert name.split("/")[0] in error and "\n" not in error
    assert contents(tmp_path / "out") == {path: content.encode()}


def test_a_backbone_in_the_folder_is_not_replaced_by_its_own_successor(train, tmp_path):
    assert train() == 0
    for _ in range(2):
        before = contents(tmp_path / "out")
        assert train(backbone=tmp_path / "out/victim").startswith("error")
        assert contents(tmp_path / "out") == before
        (tmp_path / "out/last.ckpt").unlink(missing_ok=True)  # as one does to save space


def test_a_changed_backbone_is_not_answered_with_the_old_model(train, tiny, tmp_path):
    backbone = shutil.copytree(tiny["sentiment"], tmp_path / "backbone")
    assert train(backbone=backbone) == 0
    model = transformers.AutoModelForSequenceClassification.from_pretrained(tiny["sentiment"])
    model.classifier.bias.data += 1
    model.save_pretrained(backbone)
    assert "backbone_content was" in train(backbone=backbone)


def test_another_trainings_checkpoint_is_not_resumed(train, tmp_path):
    assert train("--trainer.max_steps=1") == train("--data.seed=1", folder=tmp_path / "other") == 0
    shutil.copy(tmp_path / "other/last.ckpt", tmp_path / "out")
    assert "from another training" in train()


def test_a_folder_of_release_0_1_resumes_but_keeps_a_model_put_there_since(train, tiny, tmp_path):
    folder = tmp_path / "out"
    assert train("--trainer.max_steps=1") == 0
    for receipt in folder.glob(".*.semdom"):
        receipt.unlink()
    torch.save({key: value for key, value in checkpoint(folder).items() if key != "semdom_run"}, folder / "last.ckpt")
    settings = json.loads((folder / "settings.json").read_text())
    del settings["backbone_content"]
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "victim").rename(tmp_path / "ours")
    shutil.copytree(tiny["sentiment"], folder / "victim")
    assert "did not write it" in train()
    shutil.rmtree(folder / "victim")
    (tmp_path / "ours").rename(folder / "victim")
    assert train() == train() == 0
    assert checkpoint(folder)["global_step"] > 1
