"""The --model.* flags. This module imports nothing heavy, so that --help is instant."""

from dataclasses import dataclass
from typing import Literal


@dataclass
class ProposerSettings:
    """The semantics- and domain-aware language model.

    Args:
        backbone: A masked language model's Hub id, folder or checkpoint.
        learning_rate: AdamW's peak rate; it rises linearly, then falls linearly to zero.
        weight_decay: AdamW's decay of weight matrices.
        warmup_share: The share of steps over which the rate rises.
        temperature: The temperature of equation 1.
        pooling: How token states become a sentence embedding.
    """

    backbone: str = "google-bert/bert-base-uncased"
    learning_rate: float = 5e-5
    weight_decay: float = 0.01
    warmup_share: float = 0.06
    temperature: float = 0.05
    pooling: Literal["mean", "cls"] = "mean"


@dataclass
class ClassifierSettings:
    """A victim, trained from a pretrained encoder, from nothing, or on from a trained classifier.

    Args:
        backbone: bilstm, or the Hub id, folder or checkpoint of an encoder or a classifier.
        glove: GloVe vectors in their text format, to start a BiLSTM's embeddings from.
        learning_rate: AdamW's peak rate. Default: 2e-3 for a BiLSTM, else 5e-5.
        weight_decay: AdamW's decay of weight matrices.
        warmup_share: The share of steps over which the rate rises; it then falls linearly to zero.
    """

    backbone: str = "google-bert/bert-base-uncased"
    glove: str | None = None
    learning_rate: float | None = None
    weight_decay: float = 0.01
    warmup_share: float = 0.06
