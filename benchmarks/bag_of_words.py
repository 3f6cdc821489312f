"""Which remedy makes a bag-of-words model harder to break: character n-grams, or `semdom augment`."""

import argparse
import random
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union

import semdom
from semdom.api.run import Run
from semdom.report.tables import Table
from semdom.report.text import percent

EDITS = "typos,surface,framing"
ROWS = 500


def train(rows: pd.DataFrame, characters: bool) -> Pipeline:
    features = [TfidfVectorizer(sublinear_tf=True)]
    if characters:
        features.append(TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 4), min_df=3))
    return make_pipeline(make_union(*features), LogisticRegression(alpha=0.05, max_iter=300)).fit(rows.text, rows.label)


def table_row(name: str, run: Run, baseline: Run) -> list[Any]:
    metrics, typos = run.metrics, run.metrics["by_kind"]["typos"]["random"]
    change = "–" if run is baseline else semdom.compare(baseline, run)[0].under_attack.points
    broken = percent(metrics["asr"], metrics["asr_interval"])
    return [name, percent(metrics["clean_accuracy"]), broken, percent(typos["rate"], typos["interval"]), change]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="has banking77_{train,test}.jsonl.gz")
    parser.add_argument("--work", type=Path, required=True, help="for the runs; finished ones are kept")
    args = parser.parse_args()
    original, augmented = args.data_dir / "banking77_train.jsonl.gz", args.work / "augmented.jsonl"
    test = pd.read_json(args.data_dir / "banking77_test.jsonl.gz", lines=True).to_dict("records")
    sample = random.Random(1).sample(test, ROWS)
    runs = {}
    for name, training, characters in (
        ("Words", original, False),
        ("Words and character n-grams", original, True),
        ("Words, after augment", augmented, False),
    ):
        out = args.work / f"{training.name.partition('.')[0]}-{'characters' if characters else 'words'}"
        if not training.exists():
            semdom.augment(original, augmented, edits=EDITS)
        if not (out / "summary.json").exists():
            model = train(pd.read_json(training, lines=True), characters)
            semdom.attack(model, sample, out, edits=EDITS, rule_queries=0, progress=False)
        runs[name] = Run(out)
    header = ["Features", "Accuracy", "Broken by a search", "By one random typo", "Accuracy under attack, points"]
    print(Table("bag", "", header, [table_row(name, run, runs["Words"]) for name, run in runs.items()]).markdown())


if __name__ == "__main__":
    main()
