"""Our quality metrics and the audit against people's ratings."""

import random
from pathlib import Path

import numpy as np
from common import arguments, report
from scipy import stats
from semdom.judging.judges import Judges

from semdom.attacks.settings import DEFAULT_ENCODER
from semdom.data.presets import INFERENCE, SENTIMENT
from semdom.data.tables import read_table
from semdom.judging.quality import QualityScorer
from semdom.metrics.statistics import wilson_interval
from semdom.report.text import percent


def read(args, name):
    columns = read_table(Path(args.data_dir) / f"human_{name}.jsonl.gz").columns
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def spearman(first, second):
    """With Fisher's 95% interval."""
    rho = stats.spearmanr(first, second).statistic
    low, high = np.tanh(np.arctanh(rho) + np.array([-1, 1]) * 1.96 * np.sqrt(1.06 / (len(first) - 3)))
    return f"{rho:.2f} ({low:.2f} to {high:.2f})"


def quality(args):
    scorer, lines = QualityScorer(DEFAULT_ENCODER), []
    for dataset in ("mr", "snli"):
        rows = [row for row in read(args, "aeon") if row["dataset"] == dataset]
        scores = scorer.scores([(row["original"], row["adversarial"]) for row in rows])
        for ours, recorded, rated in (
            ("sem", "semeval", "consistency"),
            ("syn_aeon", "syneval", "fluency"),
            ("syn_perplexity", "syneval", "fluency"),
        ):
            values, theirs, people = (
                [score[ours] for score in scores],
                *([row[key] for row in rows] for key in (recorded, rated)),
            )
            lines.append(
                [
                    dataset,
                    len(rows),
                    ours,
                    spearman(values, theirs),
                    spearman(values, people),
                    spearman(theirs, people),
                ]
            )
    report(
        "human-quality",
        ["Data", "Rows", "Score", "Ours with AEON's", "Ours with people's", "AEON's with people's"],
        lines,
    )


def as_success(row):
    """A row of any of the files as an attack's success under the label that the original had."""
    label = row.get("original_label", row["label"])
    if "premise" in row:
        edited = [row["premise"], row["hypothesis"]]
        original = [row["original_premise"] or edited[0], row["original_hypothesis"] or edited[1]]
    elif row.get("original_pair"):
        original, edited = row["original_pair"], row["adversarial_pair"]
    else:
        original, edited = [row["original"] or row["text"]], [row.get("adversarial") or row["text"]]
    return {"original": original, "adversarial": edited, "label": label}


def audit(args):
    lines, aeon = [], read(args, "aeon")
    files = {
        SENTIMENT: ("mr", "advglue_sst2_dev", "cad_imdb", 15),
        INFERENCE: ("snli", "advglue_mnli_dev", "cad_snli", 50),
    }
    for classes, (dataset, kept, changed, count) in files.items():
        judges, rng = Judges(classes), random.Random(0)
        attacks = [row for row in aeon if row["dataset"] == dataset]
        groups = {
            (f"AEON, {dataset}", "kept"): [row for row in attacks if row["human_label"] == row["label"]],
            (f"AEON, {dataset}", "changed"): [row for row in attacks if row["human_label"] != row["label"]],
            (kept, "kept"): rng.sample(read(args, kept), 50),
            (changed, "changed"): rng.sample(read(args, changed), count),
        }
        for key, rows in groups.items():
            verdicts = judges.verdicts([as_success(row) for row in rows])
            passed = [
                sum(verdict[check] for verdict in verdicts)
                for check in ("label_kept", "meaning_kept", "natural", "sound")
            ]
            lines.append(
                [
                    *key,
                    len(rows),
                    *(percent(hits / len(rows), wilson_interval(hits, len(rows))) for hits in passed),
                ]
            )
    report(
        "human-audit",
        ["Examples", "People: label", "Rows", "Label kept", "Meaning kept", "Natural", "Sound"],
        lines,
    )


if __name__ == "__main__":
    args = arguments(__doc__, "quality", "audit")
    globals()[args.part](args)
