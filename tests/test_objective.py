import itertools
import math

import numpy as np
import pytest
import torch
import transformers

from semdom.datamodules.masking import IGNORED, mask_tokens
from semdom.datamodules.plan import plan_cycles
from semdom.lightning_modules.losses import semantic_loss
from semdom.lightning_modules.unpadding import tight_parts
from semdom.models.batching import collate
from semdom.models.heads import logits_at

LENGTHS = np.random.default_rng(0).integers(5, 200, 1000).tolist()


def test_equation_1_against_plain_arithmetic():
    original, similar, opposite = np.random.default_rng(0).normal(size=(3, 5, 7)).tolist()

    def weight(a, b):
        return math.exp(sum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b) / 0.05)

    losses = [
        -math.log(weight(h, similar[i]) / sum(weight(h, similar[j]) + weight(h, opposite[j]) for j in range(5)))
        for i, h in enumerate(original)
    ]
    ours = semantic_loss(*map(torch.tensor, (original, similar, opposite)), temperature=0.05)
    assert float(ours) == pytest.approx(sum(losses) / 5, rel=1e-5)


def test_each_cycle_runs_the_semantic_loss_and_then_mlm():
    steps = plan_cycles(LENGTHS[:301], LENGTHS, 4, 16, "alternating", 0)
    phases = [key for key, _ in itertools.groupby((step.cycle, step.phase) for step in steps)]
    assert phases == [(cycle, phase) for cycle in range(4) for phase in ("sem", "mlm")]


@pytest.mark.parametrize(
    ("schedule", "triples", "sentences", "phases"),
    [
        ("alternating", 301, 1000, {"sem", "mlm"}),
        ("joint", 301, 1000, {"joint"}),
        ("mlm", 0, 1000, {"mlm"}),
        ("sem", 301, 0, {"sem"}),
    ],
)
def test_each_example_is_used_once(schedule, triples, sentences, phases):
    steps = plan_cycles(LENGTHS[:301], LENGTHS, 4, 16, schedule, 0)
    assert sorted(index for step in steps for index in step.triples) == list(range(triples))
    assert sorted(index for step in steps for index in step.sentences) == list(range(sentences))
    assert {step.phase for step in steps} == phases


def test_batches_are_grouped_by_length():
    batches = [[LENGTHS[index] for index in step.sentences] for step in plan_cycles([], LENGTHS, 2, 16, "mlm", 0)]
    assert sum(max(batch) * len(batch) for batch in batches) < 1.1 * sum(LENGTHS)


def test_a_batch_cut_for_a_cpu_keeps_every_token_and_little_padding():
    ids = [[row + 1] * length for row, length in enumerate(LENGTHS[:96])]
    parts = list(tight_parts(collate({"input_ids": ids}, range(len(ids)), 0)))
    kept = {
        int(row): tokens[mask == 1].tolist()
        for rows, part in parts
        for row, tokens, mask in zip(rows, part["input_ids"], part["attention_mask"], strict=True)
    }
    assert kept == dict(enumerate(ids))
    assert sum(part["input_ids"].numel() for _, part in parts) < 1.2 * sum(LENGTHS[:96])


def test_masking_follows_bert():
    ids = list(range(10, 2012))
    inputs, labels = mask_tokens(ids, 0.15, 4, 5000, np.random.default_rng(0))
    chosen = [index for index, label in enumerate(labels) if label != IGNORED]
    assert len(chosen) == 300 and 0 not in chosen and 2001 not in chosen
    assert all(labels[index] == ids[index] for index in chosen)
    assert 210 < inputs.count(4) < 270
    assert all(inputs[index] == ids[index] for index in range(len(ids)) if index not in chosen)


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta"])
def test_the_head_on_masked_positions_equals_the_full_head(tiny, family):
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny[family])
    batch = {"input_ids": torch.arange(10, 34).view(3, 8)}
    positions = batch["input_ids"] % 5 == 0
    torch.testing.assert_close(logits_at(model, batch, positions), model(**batch).logits[positions])
