"""What to do next about a run."""

import shlex
from typing import NamedTuple

from semdom.runs.records import Summary
from semdom.user_code import is_reference


class Step(NamedTuple):
    text: str
    command: str | None = None


def next_steps(summary: Summary, run_path: str) -> list[Step]:
    if summary["inconclusive"] and not summary["metrics"]["success"]:
        return [Step("Put right what the notes say, then attack again into a new folder.")]
    gate = Step("In CI, fail any later version that is worse, by adding this flag.", f"--baseline {_word(run_path)}")
    if not summary["metrics"]["success"]:
        return [Step("Try more rows or a larger --budget, to be surer."), gate]
    # Another tool's log cannot be a baseline.
    return [*_remedies(summary), *([] if "imported" in summary["metrics"]["by_kind"] else [gate])]


def _word(text: str) -> str:
    """As one word of a command, also if it starts like a flag."""
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


def _remedies(summary: Summary) -> list[Step]:
    victim = str(summary["settings"].get("victim", ""))
    if "victim" in summary.get("models", {}):  # only Hugging Face models are listed
        source = "MODEL" if victim.startswith("python:") or is_reference(victim) else _word(victim)
        command = f"semdom harden --victim {source} --data TRAIN --out DIR"
        return [Step("Fine-tune the model on such edits of its training rows.", command)]
    # benchmarks/bag_of_words.py measures both.
    return [
        Step("Retrain the model on edited copies of its training rows.", "semdom augment --data TRAIN --out FILE"),
        Step(
            "If it is a bag of words, such as TF-IDF, adding character n-grams to its features helps about as much.",
            'TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4))',
        ),
    ]
