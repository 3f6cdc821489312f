"""A small network that predicts, from a shortlist's evidence, what the slow guards would say of a swap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from semdom.errors import SemdomError
from semdom.files import ASSETS
from semdom.models.proposer import Slot
from semdom.models.shortlist import Shortlister

WEIGHTS = ASSETS / "ranker.pt"  # made by scripts/train_ranker.py


class Ranker(nn.Module):
    def __init__(self, features: int, dimensions: int, rank: int = 8, hidden: int = 64) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(features, affine=False)
        self.project = nn.Sequential(nn.Dropout(0.3), nn.Linear(dimensions, rank, bias=False))
        self.layers = nn.Sequential(
            nn.Linear(features + 3 * rank, hidden), nn.GELU(), nn.Dropout(0.1), nn.Linear(hidden, 2)
        )

    def forward(self, features: Tensor, old: Tensor, new: Tensor) -> tuple[Tensor, Tensor]:
        """The log odds that the meaning is kept, and the nats of log-probability lost."""
        old, new = self.project(old), self.project(new)
        meaning, drop = self.layers(torch.cat([self.standardise(features), old * new, old, new], dim=1)).unbind(dim=1)
        return meaning, 5 * drop


class Substitutes(NamedTuple):
    words: list[str]
    meaning: np.ndarray
    drop: np.ndarray
    old_vector: np.ndarray
    new_vectors: np.ndarray


class RankedSubstitutes:
    def __init__(self, shortlister: Shortlister) -> None:
        saved = torch.load(WEIGHTS, weights_only=True)
        if saved["sizes"]["dimensions"] != len(shortlister.centre):
            raise SemdomError("The recipe semdom needs all-MiniLM-L6-v2, or a copy of it, as --encoder.")
        self.shortlister, self.ranker = shortlister, Ranker(**saved["sizes"]).eval()
        self.ranker.load_state_dict(saved["weights"])

    @torch.inference_mode()
    def __call__(self, slots: Sequence[Slot]) -> list[Substitutes]:
        ranked = []
        for words, features, old, new in self.shortlister(slots):
            scores = self.ranker(features, old.expand_as(new), new) if words else torch.zeros(2, 0)
            ranked.append(Substitutes(words, scores[0].numpy(), scores[1].numpy(), old.numpy(), new.numpy()))
        return ranked
