"""A spam filter that blocks at 0.2, and a tagger of emotions: does every finding change what production decides?

Each finding is put to the scikit-learn model itself, with none of semdom's reading or judging.
"""

import argparse
import gzip
import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from tabulate import tabulate

import semdom

ROWS, THRESHOLD = 200, 0.2
# Whether the deployed decision on a text is a fault: from the true label, the original and the edited text.
IsFault = Callable[[Any, str, str], bool]


def read(folder: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def linear(rows: list[dict[str, Any]], classifier: Any, targets: Any) -> Any:
    return make_pipeline(TfidfVectorizer(sublinear_tf=True), classifier).fit([row["text"] for row in rows], targets)


def spam_filter(rows: list[dict[str, Any]]) -> tuple[Any, IsFault, dict[str, Any]]:
    model = linear(rows, LogisticRegression(alpha=0.05, max_iter=1000), [row["label"] for row in rows])

    def decide(text: str) -> str:
        return "spam" if model.predict_proba([text])[0, list(model.classes_).index("spam")] >= THRESHOLD else "ham"

    return model, lambda label, before, after: decide(before) == label != decide(after), {"threshold": THRESHOLD}


def tagger(rows: list[dict[str, Any]]) -> tuple[Any, IsFault, dict[str, Any]]:
    binarizer = MultiLabelBinarizer()
    flags = binarizer.fit_transform(row["label"] for row in rows)
    model = linear(rows, OneVsRestClassifier(LogisticRegression(alpha=0.05, max_iter=1000)), flags)

    def is_fault(label: list[str], before: str, after: str) -> bool:
        old, new = map(set, binarizer.inverse_transform(model.predict([before, after])))
        return bool((old - new) & set(label) or new - old - set(label))

    # The sample lacks some of the labels, so the outputs cannot be named from it.
    return model, is_fault, {"labels": list(binarizer.classes_)}


def measure(name: str, build: Callable[[list[dict[str, Any]]], Any], folder: Path, work: Path) -> dict[str, Any]:
    model, is_fault, settings = build(read(folder, f"{name}_train"))
    test = read(folder, f"{name}_test")
    rows = random.Random(1).sample(test, ROWS)
    run = semdom.attack(model, rows, work / name, edits="typos,surface,framing", progress=False, **settings)
    verdicts = [
        is_fault(rows[row["id"]]["label"], row["original"][0], finding["adversarial"][0])
        for row in run.successes()
        for finding in row["findings"]
    ]
    low, high = run.metrics["asr_interval"] or (0, 1)
    return {
        "Data": name,
        "Rows attacked": run.metrics["attacked"],
        "ASR (95% interval)": f"{run.metrics['asr']:.1%} ({low:.1%} to {high:.1%})",
        "Findings": len(verdicts),
        "Hold outside semdom": sum(verdicts),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="with sms_spam_train.jsonl.gz and so on")
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()
    builders = {"sms_spam": spam_filter, "goemotions": tagger}
    table = [measure(name, build, args.data_dir, args.work) for name, build in builders.items()]
    print(tabulate(table, headers="keys", tablefmt="github"))


if __name__ == "__main__":
    main()
