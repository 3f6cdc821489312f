"""Adding Sem, Syn, similarity, BLEU and chrF to a run."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from semdom.attacks.settings import DEFAULT_ENCODER
from semdom.metrics.aeon import Pair
from semdom.metrics.quality import Bleu, Chrf, QualityMetric, Sem, SentenceSimilarity, Syn
from semdom.metrics.statistics import mean_interval
from semdom.models.encoder import load_encoder
from semdom.models.proposer import Proposer
from semdom.runs.folder import RunFolder
from semdom.runs.records import Result, Summary, is_success

SYN_MODEL = "FacebookAI/roberta-base"
_CHUNK = 512
NO_SYN = "none"  # Syn takes a pass for every token, which is most of the time


def edited_pair(row: Result) -> Pair:
    """The fields that changed, before and after."""
    changed = [pair for pair in zip(row["original"], row["adversarial"], strict=True) if pair[0] != pair[1]]
    return " ".join(old for old, _ in changed), " ".join(new for _, new in changed)


def _both_syns(source: str) -> dict[str, QualityMetric]:
    remembered = lru_cache(maxsize=1)(Proposer(source).token_log_probs)  # the two forms need the same passes

    def log_probs(texts: Sequence[str]) -> Any:
        return remembered(tuple(texts))

    return {"syn_aeon": Syn(log_probs, "aeon"), "syn_perplexity": Syn(log_probs, "perplexity")}


class QualityScorer:
    def __init__(self, encoder: str | None = None, syn_model: str | None = None) -> None:
        self.models = {"encoder": encoder or DEFAULT_ENCODER, "syn_model": syn_model or SYN_MODEL}
        embedder = load_encoder(self.models["encoder"])
        self.metrics: dict[str, QualityMetric] = {
            "sem": Sem(embedder),
            **({} if syn_model == NO_SYN else _both_syns(self.models["syn_model"])),
            "similarity": SentenceSimilarity(embedder),
            "bleu": Bleu(),
            "chrf": Chrf(),
        }

    def scores(self, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        columns = [metric.score(pairs) for metric in self.metrics.values()]
        return [dict(zip(self.metrics, values, strict=True)) for values in zip(*columns, strict=True)]


def add_quality(folder: RunFolder, scorer: QualityScorer) -> Summary:
    """Score the rows in place. Returns the facts to publish."""
    summary, successes = folder.summary(), filter(is_success, folder.rows())
    scores: dict[int, Any] = {}
    while chunk := list(islice(successes, _CHUNK)):
        scores.update(zip((row["id"] for row in chunk), scorer.scores(list(map(edited_pair, chunk))), strict=True))
    folder.rewrite(lambda row: {**row, "quality": scores[row["id"]]} if row["id"] in scores else row)
    columns = {name: [row[name] for row in scores.values()] for name in scorer.metrics if scores}
    means = {name: sum(values) / len(values) for name, values in columns.items()}
    intervals = {name: mean_interval(values) for name, values in columns.items()}
    return {**summary, "quality": scorer.models | {"means": means, "intervals": intervals}}
