"""Rebuild semdom/assets/wording from corpus/ and public data.

python -m scripts.wording.train --data-dir DATA --work WORK
"""

import argparse
import gzip
import json
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from safetensors.torch import save_file
from torch import Tensor
from torchmetrics.functional.classification import binary_auroc

from scripts.wording.corpus import Labelled, herel_edits, model_labelled, people_labelled
from scripts.wording.evidence import Evidence, gather
from scripts.wording.inputs import BASE, read_inputs, reader
from scripts.wording.module import Examples, fit
from semdom.edits.wording.features import table_features
from semdom.edits.wording.model import CARD, FEATURES, WEIGHTS, base_signature
from semdom.edits.wording.proposed import LEAST_NATURALNESS
from semdom.edits.wording.table import TABLE, Entry, key_of
from semdom.files import content_stamp

# Which of the vectors that features.py gives are the old and the new form of one thing.
PAIRS = {"table": [], "proposer": [(0, 1)], "check": [(0, 4), (1, 5), (2, 6), (3, 7), (8, 9)]}
# SWORDS' substitutes are mostly far-fetched and teach little, so a sample is enough.
_FROM_EACH_PUBLIC_SET = 2500
_LEAST_KEPT = 0.08
CREDIT = {
    "corpus/": "Model-written and model-labelled. The rows are training rows "
    "of SST-2 (Socher et al. 2013), banking77 (Casanueva et al. 2020), TweetEval (Barbieri et al. 2020), GoEmotions "
    "(Demszky et al. 2020), SNLI (Bowman et al. 2015) and MNLI (Williams et al. 2018), and model-written texts.",
    "SWORDS (dev)": "Lee et al. 2021, crowd workers, CC BY 3.0 US",
    "CoInCo (train)": "Kremer et al. 2014, crowd workers, CC BY 3.0 US",
    "ProLex": "Zhang et al. 2024, Apache-2.0",
    "Ratings of attacks": "Herel et al. 2023, 4 or 5 raters an attack, MIT",
    "wordfreq": "Speer 2022; its data is CC BY-SA 4.0",
}


def is_held_out(edit: Labelled) -> bool:
    """A tenth of the texts, with all their edits."""
    return zlib.crc32(edit.text.encode()) % 10 == 0


def by_people(data_dir: Path) -> list[Labelled]:
    sets = [list(people_labelled(data_dir, name)) for name in ("human_swords_dev", "human_prolex")]
    samples = [sorted(random.Random(0).sample(each, min(len(each), _FROM_EACH_PUBLIC_SET))) for each in sets]
    return [*samples[0], *samples[1], *herel_edits(data_dir)]


def pair_of(edit: Labelled) -> tuple[str, str]:
    return key_of(edit.old), key_of(edit.new)


def entry(fields: Counter[str]) -> Entry:
    return Entry(*(fields[name] for name in Entry._fields))


def known_features(edits: Sequence[Labelled], evidence: Evidence, voters: Sequence[Labelled]) -> Tensor:
    """The table's features. An edit never sees the verdicts on its own text, as a user's edit will not."""
    votes: dict[tuple[str, str], list[Labelled]] = defaultdict(list)
    for voter in voters:
        votes[pair_of(voter)].append(voter)

    def features(edit: Labelled) -> list[float]:
        others = [voter.accepted for voter in votes.get(pair_of(edit), ()) if voter.text != edit.text]
        known = entry(evidence.get(pair_of(edit), Counter()))
        return table_features(known._replace(accepted=int(sum(others)), rejected=int(len(others) - sum(others))))

    return torch.tensor(list(map(features, edits)))


def write_table(evidence: Evidence, verdicts: Sequence[Labelled], head: torch.nn.Module) -> int:
    for edit in verdicts:
        if edit.accepted or pair_of(edit) in evidence:
            evidence.setdefault(pair_of(edit), Counter())["accepted" if edit.accepted else "rejected"] += 1
    entries = {pair: entry(fields) for pair, fields in sorted(evidence.items())}
    chances = head(torch.tensor(list(map(table_features, entries.values()))), torch.empty(0)).sigmoid().tolist()
    table: dict[str, dict[str, Any]] = defaultdict(dict)
    for chance, ((old, new), each) in sorted(zip(chances, entries.items(), strict=True), key=lambda row: -row[0]):
        if chance >= _LEAST_KEPT:
            table[old][new] = [round(chance, 2), *(int(value) if value % 1 == 0 else value for value in each[1:])]
    TABLE.write_bytes(gzip.compress(json.dumps(table, separators=(",", ":")).encode(), mtime=0))
    return sum(map(len, table.values()))


def measured(chances: Tensor, accepted: Tensor) -> dict[str, Any]:
    passed, good = chances >= LEAST_NATURALNESS, accepted > 0.5
    shares = {
        "auc": binary_auroc(chances, good.long()),
        "precision": good[passed].float().mean(),
        "recall": passed[good].float().mean(),
    }
    return {"edits": len(good), "accepted": int(good.sum())} | {
        name: round(float(value.nan_to_num()), 3) for name, value in shares.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="the files that docs/benchmarks.md lists")
    parser.add_argument("--work", type=Path, required=True, help="keeps what the frozen model read, about 1.5 GB")
    args = parser.parse_args()
    pl.seed_everything(0, verbose=False)
    verdicts, people = list(model_labelled(args.data_dir, "verdicts")), by_people(args.data_dir)
    edits, evidence = verdicts + people, gather(args.data_dir)
    chunks = [*read_inputs(verdicts, args.work), *read_inputs(people, args.work)]
    read = {name: torch.cat([chunk.pop(name) for chunk in chunks]) for name in ("proposer", "check", "vectors")}
    known = known_features(edits, evidence, [edit for edit in verdicts if not is_held_out(edit)])
    accepted, held = torch.tensor([float(edit.accepted) for edit in edits]), torch.tensor(list(map(is_held_out, edits)))
    inputs = {
        "table": Examples(known, read["vectors"][:, :0], accepted),
        "proposer": Examples(torch.cat([known, read["proposer"]], 1), read["vectors"][:, 8:], accepted),
        "check": Examples(torch.cat([known, read["check"]], 1), read["vectors"], accepted),
    }
    is_ours = torch.arange(len(edits)) < len(verdicts)
    heads, metrics = {}, {}
    for name, examples in inputs.items():
        heads[name] = fit(examples, (~held).nonzero()[:, 0], PAIRS[name])
        groups = {"model-labelled": held & is_ours, "labelled by people": held & ~is_ours}
        metrics[name] = {
            group: measured(heads[name](examples.numbers[rows], examples.vectors[rows]).sigmoid(), accepted[rows])
            for group, rows in groups.items()
        }
        print(name, metrics[name], flush=True)
    pairs = write_table(evidence, verdicts, heads.pop("table"))
    save_file({name: value.half() for name, value in torch.nn.ModuleDict(heads).state_dict().items()}, WEIGHTS)
    WEIGHTS.chmod(0o644)
    card = {
        "base": {"id": BASE, "revision": reader().runner.revision, "signature": base_signature(reader())},
        "files": {path.name: content_stamp(path) for path in (WEIGHTS, TABLE)},
        "data": {"substitutes": pairs, "model-labelled edits": len(verdicts), "edits labelled by people": len(people)},
        "credit": CREDIT,
        "metrics on held-out texts": {"threshold": LEAST_NATURALNESS} | metrics,
        "networks": {name: head.sizes for name, head in heads.items()},
        "features": FEATURES,
    }
    CARD.write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
