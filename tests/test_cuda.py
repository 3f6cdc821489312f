import pytest
import torch
from helpers import REVIEWS, run_main

import semdom
from semdom.cli.train import main
from semdom.victims.loading import load_victim

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def test_a_victim_answers_on_the_gpu_as_on_the_cpu(tiny):
    inputs = [("a good film",), ("the story is long and dull",), ("the story is long and very dull",)]
    on_cpu, on_gpu = (load_victim(tiny["sentiment"], torch.device(name))(inputs) for name in ("cpu", "cuda"))
    assert on_gpu == [pytest.approx(answer, abs=1e-4) for answer in on_cpu]


def test_training_and_attacking_on_the_gpu(tiny, offline, tmp_path):
    flags = [
        f"--model.backbone={tiny['bert']}",
        "--data.cycles=2",
        "--trainer.accelerator=gpu",
        "--trainer.devices=1",
    ]
    assert run_main(main, *flags, f"--trainer.default_root_dir={tmp_path}") == 0
    run = semdom.attack(tiny["sentiment"], REVIEWS, recipe="paper", **offline | {"checkpoint": tmp_path / "last.ckpt"})
    assert run.metrics["error"] == 0 < run.metrics["attacked"]
