"""How often the gate fails a model that was only retrained, and one that edits break 10 points more often."""

import argparse
import random
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import Pipeline, make_pipeline

import semdom
from semdom.api.run import Run
from semdom.metrics.statistics import wilson_interval
from semdom.report.tables import Table
from semdom.report.text import between

ATTACK: dict[str, Any] = {"edits": "typos,surface,framing", "rule_queries": 0, "progress": False}
FIRST_SEED, RETRAININGS, WORSE_MODELS = 100, 20, 5
# An L1 penalty makes the model lean on fewer words. On validation rows 6, 9 and 15 points more broke.
L1_PENALTIES = (2e-5, 6e-5, 1.2e-4)


def train(rows: pd.DataFrame, seed: int, l1: float = 0.0) -> Pipeline:
    penalty = {"penalty": "l1", "alpha": l1} if l1 else {"alpha": 2e-5}
    classifier = SGDClassifier(loss="log_loss", max_iter=5, tol=None, random_state=seed, **penalty)
    return make_pipeline(TfidfVectorizer(), classifier).fit(rows.text, rows.label)


def unseen_rows(path: Path) -> list[dict[str, Any]]:
    """The gate's tolerance was chosen on the first 500 rows of this shuffle, with seeds 0 to 20."""
    rows = pd.read_json(path, lines=True).to_dict("records")
    random.Random(0).shuffle(rows)
    return rows[500:1000]


def gated(model: Pipeline, test: list[dict[str, Any]], out: Path, baseline: Run) -> tuple[Run, bool]:
    try:
        return semdom.attack(model, test, out, baseline=baseline, **ATTACK), False
    except semdom.GateFailure as failure:
        return failure.result, True


def table_row(name: str, outcomes: list[tuple[Run, bool]], baseline: Run) -> list[str]:
    def changes(metric: Callable[[Any], float]) -> str:
        points = [100 * (metric(run.metrics) - metric(baseline.metrics)) for run, _ in outcomes]
        return f"{fmean(points):+.1f} ({min(points):+.1f} to {max(points):+.1f})"

    failed = sum(has_failed for _, has_failed in outcomes)
    interval = between(wilson_interval(failed, len(outcomes)))
    return [
        name,
        *(changes(itemgetter(key)) for key in ("clean_accuracy", "asr")),
        f"{failed} of {len(outcomes)} ({interval})",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="has mr_{train,test}.jsonl.gz")
    parser.add_argument("--work", type=Path, required=True, help="for the runs; the same command resumes")
    args = parser.parse_args()
    rows = pd.read_json(args.data_dir / "mr_train.jsonl.gz", lines=True)
    test = unseen_rows(args.data_dir / "mr_test.jsonl.gz")
    baseline = semdom.attack(train(rows, FIRST_SEED), test, args.work / "baseline", **ATTACK)
    print(f"Baseline: accuracy {baseline.metrics['clean_accuracy']:.1%}, rows broken {baseline.metrics['asr']:.1%}")
    lines = []
    worse = [(f"An L1 penalty of {l1:g}", WORSE_MODELS, l1) for l1 in L1_PENALTIES]
    for name, models, l1 in [("Another seed", RETRAININGS, 0), *worse]:
        seeds = range(FIRST_SEED + 1, FIRST_SEED + 1 + models)
        outcomes = [gated(train(rows, seed, l1), test, args.work / f"{l1}-{seed}", baseline) for seed in seeds]
        lines.append(table_row(name, outcomes, baseline))
    print(
        Table("gate", "", ["New model", "Accuracy, points", "Rows broken, points", "Failed the gate"], lines).markdown()
    )


if __name__ == "__main__":
    main()
