"""How close and how natural edited texts are, averaged over (original, edited) pairs."""

from collections.abc import Sequence
from typing import Any, Literal

import sacrebleu
import torch
from torchmetrics import MeanMetric

from semdom.metrics import aeon
from semdom.metrics.aeon import Pair
from semdom.models.encoder import Encoder


class QualityMetric(MeanMetric):
    higher_is_better: Any = True

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        raise NotImplementedError

    def update(self, originals: Sequence[str], edited: Sequence[str]) -> None:  # type: ignore[override]
        super().update(torch.tensor(self.score(list(zip(originals, edited, strict=True)))))


class SentenceSimilarity(QualityMetric):
    def __init__(self, encoder: Encoder, **options: Any) -> None:
        super().__init__(**options)
        self.encoder = encoder

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        return aeon.cosines(pairs, self.encoder)


class Sem(SentenceSimilarity):
    def score(self, pairs: Sequence[Pair]) -> list[float]:
        return aeon.sem_scores(pairs, self.encoder)


class Syn(QualityMetric):
    def __init__(self, model: aeon.TokenLogProbs, form: Literal["aeon", "perplexity"] = "aeon", **options: Any) -> None:
        super().__init__(**options)
        self.model, self.form = model, {"aeon": aeon.syn_aeon, "perplexity": aeon.syn_perplexity}[form]

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        return list(map(self.form, aeon.piece_log_probs([edited for _, edited in pairs], self.model)))


class Bleu(QualityMetric):
    """Sentence BLEU against the original, from 0 to 1."""

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        return [sacrebleu.sentence_bleu(edited, [original]).score / 100 for original, edited in pairs]


class Chrf(QualityMetric):
    """Sentence chrF against the original, from 0 to 1."""

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        return [sacrebleu.sentence_chrf(edited, [original]).score / 100 for original, edited in pairs]
