"""An attack's settings. This module imports nothing heavy, so that --help is instant."""

import re
from dataclasses import dataclass, field
from typing import Any

from semdom.errors import SemdomError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_BUDGET = 75
MAX_CHARACTERS = 50_000


def _setting(help: str, default: Any = None, **flag: Any) -> Any:
    return field(default=default, metadata={"help": help, **flag})


@dataclass(frozen=True)
class AttackSettings:
    recipe: Any = _setting("semdom, paper, pwws, textfooler, bae, bert-attack, or file.py:name", "semdom")
    checkpoint: str | None = _setting("the proposer: a .ckpt, an exported folder or a masked language model's id")
    budget: int | None = _setting("the most queries for one row (default: 75; 300 for imdb)", type=int)
    n: int | None = _setting("attack a seeded sample of this many rows (default: every row)", type=int)
    seed: int = _setting("fixes the sample", 0, type=int)
    text_columns: tuple[str, ...] = _setting("the text column, or two with a comma between", (), commas=True)
    label_column: str | None = _setting("the label column, or 'none' to attack the victim's own predictions")
    split: str | None = _setting("the split of a Hub or named data set")
    data_dir: str | None = _setting("a folder with local copies of the named data sets")
    labels: tuple[str, ...] = _setting("the victim's outputs in order, or OUTPUT=LABEL pairs", (), commas=True)
    target: str | None = _setting("succeed only when the victim answers with this label")
    edit_columns: tuple[str, ...] = _setting(
        "which of a pair's columns may change (default: the last)", (), commas=True
    )
    protect: tuple[str, ...] = _setting("words or phrases that never change, with commas between", (), commas=True)
    protect_pattern: tuple[str, ...] = _setting("a regular expression whose matches never change", (), repeat=True)
    max_edits: int | None = _setting("the most words changed in one row", type=int)
    encoder: str = _setting("the sentence encoder: a Hub id, a folder, or 'use'", DEFAULT_ENCODER)
    meaning_guard: str = _setting("for semdom: the inference model", "cross-encoder/nli-deberta-v3-small")
    fluency_guard: str = _setting("for semdom: the causal language model", "HuggingFaceTB/SmolLM2-135M")
    min_similarity: float = _setting("the cosine that paper, textfooler and bae require", 0.8, type=float)
    neighbours: str | None = _setting("for textfooler: counter-fitted vectors or a neighbour table")

    def __post_init__(self) -> None:
        for name in ("text_columns", "labels", "edit_columns", "protect", "protect_pattern"):
            value = getattr(self, name) or ()
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(map(str, value)))
        for name in (
            "checkpoint",
            "data_dir",
            "neighbours",
            "encoder",
            "meaning_guard",
            "fluency_guard",
            "target",
        ):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, str(getattr(self, name)))
        for name in ("budget", "n", "max_edits"):
            value = getattr(self, name)
            if value is not None and (not isinstance(value, int) or value < 1):
                raise SemdomError(f"--{name.replace('_', '-')} must be a whole number of at least 1.")
        if not -1 <= self.min_similarity <= 1:
            raise SemdomError("--min-similarity is a cosine, from -1 to 1.")
        self.protected_patterns()

    def protected_patterns(self) -> list[re.Pattern[str]]:
        phrases = [r"\s+".join(map(re.escape, phrase.split())) for phrase in self.protect if phrase.strip()]
        patterns = [re.compile(rf"(?<!\w){phrase}(?!\w)", re.IGNORECASE) for phrase in phrases]
        try:
            return patterns + [re.compile(pattern) for pattern in self.protect_pattern]
        except re.error as error:
            raise SemdomError(f"--protect-pattern {error.pattern!r} is not a regular expression: {error}") from error
