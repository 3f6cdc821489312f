import math
import subprocess
import sys

import numpy as np
import pytest
import sacrebleu
import torch
import transformers
from helpers import quick_attack
from scipy import stats

import semdom
from semdom.metrics import aeon
from semdom.metrics.attack import AttackSuccessRate, MeanQueries
from semdom.metrics.quality import Bleu, Chrf, Sem, Syn
from semdom.metrics.statistics import mcnemar_p, wilson_interval
from semdom.models.proposer import Proposer
from semdom.text.words import find_words


class BagOfWords:
    """Cosines that can be counted: shared words over the root of both lengths."""

    def embed(self, texts):
        vocabulary = sorted({word.text for text in texts for word in find_words(text)})
        counts = [np.array([[w.text for w in find_words(text)].count(word) for word in vocabulary]) for text in texts]
        return [vector / max(np.linalg.norm(vector), 1e-9) for vector in counts]

    def piece_spans(self, text):
        return [(word.start, word.end) for word in find_words(text)]


def test_errors_and_skips_are_in_no_rate():
    rows = [
        {"status": status, "queries": n} for status, n in [("success", 4), ("failed", 10), ("skipped", 1), ("error", 2)]
    ]
    assert (AttackSuccessRate()(rows), MeanQueries()(rows), MeanQueries(successes_only=True)(rows)) == (
        0.5,
        7,
        4,
    )


@pytest.mark.parametrize(("hits", "total"), [(0, 10), (7, 10), (180, 200)])
def test_the_interval_against_scipy(hits, total):
    assert wilson_interval(hits, total) == pytest.approx(
        tuple(stats.binomtest(hits, total).proportion_ci(method="wilson")), abs=1e-6
    )


def test_the_paired_test_counts_only_disagreements():
    assert mcnemar_p([True] * 25, [True] * 20 + [False] * 5) == pytest.approx(2 / 2**5)


def test_sem_by_hand():
    original, edited = "Same start. a b c d e f g h i j", "Same start. a b X Y e f g h i Z"
    assert aeon.edit_windows(original[12:], edited[12:], BagOfWords()) == [
        ("a b c d e", "a b X Y e"),
        ("h i j", "h i Z"),
    ]
    expected = 0.7 * 7 / 10 + 0.2 * (3 / 5 + 2 / 3) / 2 + 0.1 * 3 / 5
    assert float(Sem(BagOfWords())([original], [edited])) == pytest.approx(expected)


def test_syn_against_masking_one_token_at_a_time(tiny):
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny["bert"])
    tokenizer, chances = transformers.AutoTokenizer.from_pretrained(tiny["bert"]), []
    for sentence in ("A good film.", "Unputdownable!"):
        ids = tokenizer(sentence, return_tensors="pt").input_ids
        for position in range(1, ids.shape[1] - 1):
            masked = ids.index_fill(1, torch.tensor([position]), tokenizer.mask_token_id)
            chances.append(model(masked).logits[0, position].softmax(-1)[ids[0, position]].item())
    ours, texts = Proposer(tiny["bert"]).token_log_probs, (["x"], ["A good film. Unputdownable!"])
    assert float(Syn(ours)(*texts)) == pytest.approx(0.6 * min(chances) + 0.4 * np.mean(chances), rel=1e-2)
    assert float(Syn(ours, "perplexity")(*texts)) == pytest.approx(math.exp(np.log(chances).mean()), rel=1e-2)


def test_bleu_and_chrf_take_the_original_as_reference():
    original, edited = "a good and honest film", "a good and very honest movie"
    assert float(Bleu()([original], [edited])) == pytest.approx(
        sacrebleu.corpus_bleu([edited], [[original]]).score / 100
    )
    assert float(Chrf()([original], [edited])) == pytest.approx(
        sacrebleu.corpus_chrf([edited], [[original]]).score / 100
    )


def test_quality_is_added_to_a_finished_run(tiny):
    run = semdom.quality(quick_attack(), encoder=tiny["bert"], syn_model=tiny["roberta"])
    scores = [row["quality"]["sem"] for row in run.successes()]
    assert run.summary["quality"]["means"]["sem"] == pytest.approx(np.mean(scores)) and len(scores) == 3
    assert run.metrics["asr"] == 0.75 and "tensorflow" not in sys.modules


USE_CHECK = """
import sys, numpy as np, semdom, tensorflow as tf
from helpers import quick_attack

class Hashed(tf.Module):
    def __init__(self):
        self.table = tf.Variable(tf.eye(4096))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def __call__(self, texts):
        buckets = tf.strings.to_hash_bucket_fast(tf.strings.split(texts), 4096)
        return tf.reduce_sum(tf.gather(self.table, buckets), axis=1)

folder, proposer = sys.argv[1:]
tf.saved_model.save(Hashed(), folder)
texts = ["very good film", "this is a good film for all of us to see"]
run = quick_attack(texts, recipe="paper", checkpoint=proposer, encoder=folder)
assert [row["status"] for row in run.rows()] == ["failed", "success"]  # cosines of 2/3 and 10/11
run = semdom.quality(run, encoder=folder, syn_model="none")
assert 0.8 < run.summary["quality"]["means"]["similarity"] < 0.91
"""


def test_a_saved_model_serves_as_filter_and_metric(tiny, tmp_path):
    from importlib.util import find_spec

    if not find_spec("tensorflow_hub"):
        pytest.skip("needs the extra: pip install '.[use]'")
    command = [sys.executable, "-c", USE_CHECK, tmp_path, tiny["bert"]]
    result = subprocess.run(command, cwd=__file__.rpartition("/")[0], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
