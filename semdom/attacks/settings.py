"""An attack's settings. This module imports nothing heavy, so that --help is instant."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import PurePath
from typing import Any

from semdom.errors import SemdomError
from semdom.urls import public_url

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_BUDGET = 75
MAX_CHARACTERS = 50_000
_COUNTS = ("budget", "n", "max_edits", "batch_size")
# They change how fast rows come, or what follows them, so a folder can be resumed with others.
_NOT_RECORDED = ("batch_size", "rule_queries")


def _setting(help: str, default: Any = None, **flag: Any) -> Any:
    return field(default=default, metadata={"help": help, **flag})


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def as_entries(value: Any, commas: bool = True) -> tuple[Any, ...]:
    """A list setting from Python, however it was given: as the flag's text, a list, a dict or one value."""
    if isinstance(value, Mapping):
        return tuple(f"{key}={entry}" for key, entry in value.items())
    if isinstance(value, str):
        return tuple(comma_list(value)) if commas else (value,)
    entries = [value] if isinstance(value, int | float) or callable(value) else () if value is None else value
    return tuple(entry if callable(entry) else str(entry) for entry in entries)


@dataclass(frozen=True)
class AttackSettings:
    recipe: Any = _setting("semdom, paper, pwws, textfooler, bae, bert-attack, or file.py:name", "semdom")
    edits: tuple[Any, ...] = _setting(
        "the kinds of edit: typos, surface, framing, wording, or file.py:name (default: all that the language has)",
        (),
        commas=True,
    )
    language: str | None = _setting("the texts' language, as a code such as de (default: told from the texts)")
    budget: int | None = _setting("the most queries for one row (default: 75; 300 for imdb)", type=int)
    n: int | None = _setting("attack a seeded sample of this many rows (default: every row)", type=int)
    seed: int = _setting("fixes the sample", 0, type=int)
    text_columns: tuple[str, ...] = _setting("the text column, or two with a comma between", (), commas=True)
    label_column: str | None = _setting(
        "the label column; a,b,c for a 0/1 column each; NAME:one or NAME:several for how many labels a cell holds; "
        "or 'none' to attack the victim's own predictions"
    )
    split: str | None = _setting("the split of a Hub or named data set")
    data_dir: str | None = _setting("a folder with local copies of the named data sets")
    labels: tuple[str, ...] = _setting("the victim's outputs in order, or OUTPUT=LABEL pairs", (), commas=True)
    threshold: tuple[str, ...] = _setting("the score at which a label fires: 0.2, or LABEL=0.2 pairs", (), commas=True)
    target: str | None = _setting("succeed only when the victim answers with this label")
    edit_columns: tuple[str, ...] = _setting(
        "which of a pair's columns may change (default: the last)", (), commas=True
    )
    protect: tuple[str, ...] = _setting("words or phrases that never change, with commas between", (), commas=True)
    protect_pattern: tuple[str, ...] = _setting("a regular expression whose matches never change", (), repeat=True)
    max_edits: int | None = _setting("the most edits in one finding", type=int)
    batch_size: int | None = _setting("the most texts in one call of a Python victim (default: 256)", type=int)
    rule_queries: int | None = _setting(
        "the most queries for trying findings on other rows, 0 for none (default: a tenth of the rows' budgets)",
        type=int,
    )
    rewriter: str | None = _setting("the URL of an OpenAI-compatible chat server, which is sent the texts to reword")
    rewriter_model: str | None = _setting("the model that the rewriter is asked for")
    rewordings: str | None = _setting("a file of rewordings to reuse; the rewriter adds to it")
    checkpoint: str | None = _setting("the proposer: a .ckpt, an exported folder or a masked language model's id")
    encoder: str = _setting("the greedy recipes' sentence encoder: a Hub id, a folder, or 'use'", DEFAULT_ENCODER)
    min_similarity: float = _setting("the cosine that paper, textfooler and bae require", 0.8, type=float)
    neighbours: str | None = _setting("for textfooler: counter-fitted vectors or a neighbour table")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if setting.default == ():
                value = as_entries(value, commas="commas" in setting.metadata)
            elif isinstance(value, PurePath) or (setting.name == "target" and value is not None):
                value = str(value)
            object.__setattr__(self, setting.name, value)
            if setting.name in _COUNTS and value is not None and (not isinstance(value, int) or value < 1):
                raise SemdomError(f"--{setting.name.replace('_', '-')} must be a whole number of at least 1.")
        if not -1 <= self.min_similarity <= 1:
            raise SemdomError("--min-similarity is a cosine, from -1 to 1.")
        if (
            self.recipe != "semdom"
            and isinstance(self.recipe, str)
            and (self.edits or self.rewriter or self.rewordings)
        ):
            raise SemdomError("--edits, --rewriter and --rewordings belong to the default recipe. Leave out --recipe.")
        self.protected_patterns()

    def public(self) -> dict[str, Any]:
        """The settings as a run stores them, with no secret."""
        return {name: value for name, value in vars(self).items() if name not in _NOT_RECORDED} | {
            "recipe": getattr(self.recipe, "__name__", str(self.recipe)),
            "edits": [getattr(kind, "__name__", kind) for kind in self.edits],
            "rewriter": self.rewriter and public_url(self.rewriter),
        }

    def protected_patterns(self) -> list[re.Pattern[str]]:
        phrases = [r"\s+".join(map(re.escape, phrase.split())) for phrase in self.protect if phrase.strip()]
        patterns = [re.compile(rf"(?<!\w){phrase}(?!\w)", re.IGNORECASE) for phrase in phrases]
        try:
            return patterns + [re.compile(pattern) for pattern in self.protect_pattern]
        except re.error as error:
            raise SemdomError(f"--protect-pattern {error.pattern!r} is not a regular expression: {error}") from error
