"""Our quality metrics and the audit against people's ratings."""

import random
from argparse import Namespace
from collections.abc import Sequence

import numpy as np
from common import Row, arguments, proportion, public_rows, report
from reading import AGREEMENT, agreement
from scipy import stats
from tasks import imported

import semdom
from semdom.attacks.settings import DEFAULT_ENCODER
from semdom.data.presets import INFERENCE, SENTIMENT
from semdom.judging.quality import QualityScorer

# On AEON's scale of 1 to 5.
GOOD_RATING = 4
CAD_ROWS = 100


def spearman(first: Sequence[float], second: Sequence[float]) -> str:
    """With Fisher's 95% interval."""
    rho = stats.spearmanr(first, second).statistic
    low, high = np.tanh(np.arctanh(rho) + np.array([-1, 1]) * 1.96 * np.sqrt(1.06 / (len(first) - 3)))
    return f"{rho:.2f} ({low:.2f} to {high:.2f})"


def aeon(args: Namespace, dataset: str) -> list[Row]:
    return [row for row in public_rows(args.data_dir, "human_aeon") if row["dataset"] == dataset]


def quality(args: Namespace) -> None:
    scorer, lines = QualityScorer(DEFAULT_ENCODER), []
    for dataset in ("mr", "snli"):
        rows = aeon(args, dataset)
        scores = scorer.scores([(row["original"], row["adversarial"]) for row in rows])
        for name, recorded, rated in (
            ("sem", "semeval", "consistency"),
            ("syn_aeon", "syneval", "fluency"),
            ("syn_perplexity", "syneval", "fluency"),
        ):
            ours = [score[name] for score in scores]
            theirs, people = ([row[key] for row in rows] for key in (recorded, rated))
            correlations = spearman(ours, theirs), spearman(ours, people), spearman(theirs, people)
            lines.append([dataset, len(rows), name, *correlations])
    header = ["Data", "Rows", "Score", "Ours with AEON's", "Ours with people's", "AEON's with people's"]
    report("Quality scores against people", header, lines)


def as_success(row: Row) -> Row:
    """A row of any of the files as an attack's success under the label that the original had."""
    if "premise" in row:
        edited = [row["premise"], row["hypothesis"]]
        original = [row["original_premise"] or edited[0], row["original_hypothesis"] or edited[1]]
    elif row.get("original_pair"):
        original, edited = row["original_pair"], row["adversarial_pair"]
    else:
        original, edited = [row["original"] or row["text"]], [row.get("adversarial") or row["text"]]
    label = row.get("original_label", row["label"])
    return {"status": "success", "label": label, "original": original, "adversarial": edited, "queries": 1}


def verdicts(args: Namespace, name: str, rows: Sequence[Row]) -> list[bool | None]:
    successes: list[Row] = [as_success(row) | {"id": number} for number, row in enumerate(rows)]
    classes = INFERENCE if len(successes[0]["original"]) == 2 else SENTIMENT
    run = semdom.audit(imported(successes, args.work / "human" / name, name, classes), progress=False)
    return [row["audit"]["sound"] for row in run.rows()]


def audit(args: Namespace) -> None:
    judged = {}
    for dataset in ("mr", "snli"):
        rows = aeon(args, dataset)
        judged[dataset] = list(zip(rows, verdicts(args, f"aeon_{dataset}", rows), strict=True))
    judged["both"] = judged["mr"] + judged["snli"]
    lines = []
    for meaning, least in (("label kept, and rated well", GOOD_RATING), ("label kept", 0)):
        for dataset, pairs in judged.items():
            both = [
                (row["human_label"] == row["label"] and min(row["consistency"], row["fluency"]) >= least, sound)
                for row, sound in pairs
            ]
            lines.append([meaning, dataset, *agreement(both)])
    report("The audit against AEON's raters", ["Real means", "Data", *AGREEMENT], lines)


def _is_edited(row: Row) -> bool:
    """Some rows of AdvGLUE were written anew, or do not give their original."""
    success = as_success(row)
    return success["original"] != success["adversarial"]


def labels(args: Namespace) -> None:
    """The audit on files in which people kept every label, or changed every one."""
    lines = []
    for name in ("advglue_sst2_dev", "advglue_mnli_dev", "cad_imdb", "cad_snli"):
        rows, is_kept = list(filter(_is_edited, public_rows(args.data_dir, f"human_{name}"))), "advglue" in name
        found = verdicts(args, name, rows if is_kept else random.Random(0).sample(rows, CAD_ROWS))
        shares = (proportion(found.count(verdict), len(found)) for verdict in (True, False, None))
        lines.append([name, "kept" if is_kept else "changed", len(found), *shares])
    report("The audit against people's labels", ["Data", "Label", "Rows", "Passed", "Rejected", "Not judged"], lines)


if __name__ == "__main__":
    args = arguments(__doc__, "quality", "audit", "labels")
    globals()[args.part](args)
