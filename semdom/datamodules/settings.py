"""The settings of training data. This module imports nothing heavy, so that --help is instant."""

from dataclasses import dataclass, field
from typing import Any, Literal

from semdom.errors import SemdomError

SAVE_EVERY = 200
COPIES = 4
# The settings of an attack that harden and augment take too, and those that only harden's report needs.
EDITING = (
    *("text_columns", "label_column", "split", "data_dir", "seed"),
    *("edits", "language", "edit_columns", "protect", "protect_pattern"),
)
REPORTING = ("labels", "threshold", "budget")
Schedule = Literal["alternating", "joint", "mlm", "sem"]


@dataclass
class ProposerDataSettings:
    """The proposer's training data.

    Args:
        corpus: A file, a Hub data set, or mr, imdb, sst2, mnli or snli. Default: the bundled sample.
        text_columns: The column or two that hold text, where that is not obvious.
        split: The split of a Hub or named data set.
        data_dir: A folder with local copies of the named data sets.
        cycles: T, the number of parts that the data is split into.
        schedule: The paper's alternation, or an ablation: both losses at once, or one alone.
        batch_size: Examples in one step, over all devices together.
        max_sentences: Train on a sample of this many sentences.
        max_triples: Use at most this many of their triples.
        held_out: Sentences kept out of training for the probes, at most a tenth of the corpus.
        replace_share: The share of content words that a triple replaces.
        mask_share: The share of tokens that the MLM loss predicts.
        max_length: Longer sentences are cut to this many tokens.
        seed: Fixes the sample, the triples, the masks and the order.
    """

    corpus: str | None = None
    text_columns: list[str] | None = None
    split: str = "train"
    data_dir: str | None = None
    cycles: int = 32
    schedule: Schedule = "alternating"
    batch_size: int = 32
    max_sentences: int | None = None
    max_triples: int | None = None
    held_out: int = 128
    replace_share: float = 0.2
    mask_share: float = 0.15
    max_length: int = 128
    seed: int = 0

    def __post_init__(self) -> None:
        shares = (self.replace_share, self.mask_share)
        if min(self.cycles, self.batch_size, self.held_out) < 1 or not all(0 < share <= 1 for share in shares):
            raise SemdomError("--data.cycles, batch_size and held_out must be positive, and shares within (0, 1].")


@dataclass
class ClassifierDataSettings:
    """A victim's training data.

    Args:
        train: A file, a Hub data set, or mr, imdb, sst2, mnli or snli.
        extra: More labelled files to train on, such as exported adversarial examples.
        text_columns: The column or two that hold text, where that is not obvious.
        label_column: The column that holds the label, where that is not obvious.
        split: The split of a Hub or named data set.
        data_dir: A folder with local copies of the named data sets.
        max_rows: Train on a sample of this many rows of `train`.
        held_out: Rows of `train` kept out of training to report accuracy, at most a tenth.
        epochs: Passes over the data.
        batch_size: Rows in one step, over all devices together.
        max_length: Longer inputs are cut to this many tokens.
        seed: Fixes the sample and the order.
    """

    train: str
    extra: list[str] | None = None
    text_columns: list[str] | None = None
    label_column: str | None = None
    split: str = "train"
    data_dir: str | None = None
    max_rows: int | None = None
    held_out: int = 256
    epochs: int = 3
    batch_size: int = 32
    max_length: int = 512
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch_size, self.max_length) < 1 or self.held_out < 0:
            raise SemdomError("The epochs, the batch size and the length must be positive.")


def _option(help: str, default: Any, kind: type = int) -> Any:
    return field(default=default, metadata={"help": help, "type": kind})


@dataclass
class HardeningOptions:
    epochs: int = _option("passes over the data, each with fresh edits", 3)
    learning_rate: float | None = _option("AdamW's peak rate (default: by the model's width)", None, float)
    batch_size: int = _option("rows in one step, over all devices together", 32)
    max_length: int = _option("longer inputs are cut to this many tokens in training", 512)
    max_rows: int | None = _option("train on a sample of this many rows", None)
    held_out: int = _option("rows in the report; at most a tenth of --data", ClassifierDataSettings.held_out)
    devices: int = _option("train on this many GPUs or processes", 1)
    typo_tokens: int = _option("add up to this many typos to the vocabulary; 0 leaves it as it is", 30_000)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not value > 0 and (name, value) != ("typo_tokens", 0):
                raise SemdomError(f"--{name.replace('_', '-')} must be positive.")
