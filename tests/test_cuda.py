import pytest
import torch
import transformers
from helpers import REVIEWS, run_main

import semdom
from semdom.cli.train import main
from semdom.victims.checks import check_victim
from semdom.victims.loading import load_victim

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def test_a_victim_answers_on_the_gpu_as_on_the_cpu(tiny):
    inputs = [("a good film",), ("the story is long and dull",), ("the story is long and very dull",)]
    on_cpu, on_gpu = (load_victim(tiny["sentiment"], torch.device(name))(inputs) for name in ("cpu", "cuda"))
    assert [answer.scores for answer in on_gpu] == [pytest.approx(answer.scores, abs=1e-4) for answer in on_cpu]


def test_a_victim_that_padding_changes_is_not_padded_on_the_gpu(tiny):
    class Unmasked(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.bag = torch.nn.EmbeddingBag(2000, 2)

        def forward(self, input_ids, attention_mask):
            return self.bag(input_ids)

    victim = load_victim((Unmasked().cuda(), transformers.AutoTokenizer.from_pretrained(tiny["bert"])))
    inputs = [("the story is long and dull",), ("the story is long and very dull",)]
    assert victim.is_on_gpu and check_victim(victim, inputs).unpadded
    assert victim(inputs)[0].scores == pytest.approx(victim(inputs[:1])[0].scores, abs=1e-5)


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


def test_hardening_on_the_gpu(tiny, tmp_path):
    hardened = semdom.harden(tiny["sentiment"], REVIEWS, tmp_path, epochs=1, budget=6, edits="typos", progress=False)
    kind = transformers.AutoModelForSequenceClassification
    old, new = (kind.from_pretrained(each).get_input_embeddings() for each in (tiny["sentiment"], hardened.victim))
    assert new.num_embeddings > old.num_embeddings and new.weight.isfinite().all()
    assert not torch.equal(new.weight[: old.num_embeddings], old.weight)
