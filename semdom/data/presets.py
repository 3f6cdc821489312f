"""The paper's five data sets."""

from dataclasses import dataclass
from pathlib import Path

from semdom.errors import SemdomError

SENTIMENT = ("negative", "positive")
INFERENCE = ("entailment", "neutral", "contradiction")


@dataclass(frozen=True)
class Preset:
    hub: str
    labels: tuple[str, ...]
    attack_split: str
    budget: int = 75


PRESETS = {
    "mr": Preset("cornell-movie-review-data/rotten_tomatoes", SENTIMENT, "test"),
    "imdb": Preset("stanfordnlp/imdb", SENTIMENT, "test", budget=300),
    "sst2": Preset("stanfordnlp/sst2", SENTIMENT, "validation"),
    "mnli": Preset("nyu-mll/glue:mnli", INFERENCE, "validation_matched"),
    "snli": Preset("stanfordnlp/snli", INFERENCE, "test"),
}


def local_file(name: str, split: str, folder: str) -> Path:
    """The file NAME_SPLIT*.* in a folder. Held-out rows may be called test, validation or dev."""
    splits = [split] if split == "train" else [split, "dev", "validation", "test"]
    for candidate in splits:
        found = sorted(Path(folder).expanduser().glob(f"{name}_{candidate}*.*"))
        if len(found) > 1:
            raise SemdomError(f"{folder} has several files for {name} {candidate}: {found[0].name}, {found[1].name}.")
        if found:
            return found[0]
    raise SemdomError(f"{folder} has no file named {name}_{split}*, such as {name}_{split}.jsonl.")
