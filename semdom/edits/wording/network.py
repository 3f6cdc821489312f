"""The small network that the proposer and the check each put on top of the frozen model."""

import torch
from torch import Tensor, nn


class Head(nn.Module):
    """Log odds that a reader accepts an edit. Its vectors are the old phrase's and the new one's, in `pairs`."""

    mean: Tensor
    spread: Tensor

    def __init__(self, numbers: int, pairs: list[tuple[int, int]], width: int = 768, rank: int = 48, hidden: int = 192):
        super().__init__()
        self.sizes = {"numbers": numbers, "pairs": pairs, "width": width, "rank": rank, "hidden": hidden}
        self.old, self.new = ([pair[side] for pair in pairs] for side in (0, 1))
        self.register_buffer("mean", torch.zeros(numbers))
        self.register_buffer("spread", torch.ones(numbers))
        self.projections = nn.Parameter(torch.randn(len(pairs), 3, width, rank) / width**0.5 / 2)
        self.dropout = nn.Dropout(0.3)
        self.of_numbers = nn.Linear(numbers, hidden)
        self.of_vectors = nn.Linear(len(pairs) * 4 * rank, hidden, bias=False) if pairs else None
        self.layers = nn.Sequential(nn.GELU(), nn.Dropout(0.1), nn.Linear(hidden, 64), nn.GELU(), nn.Linear(64, 1))

    def forward(self, numbers: Tensor, vectors: Tensor) -> Tensor:
        hidden = self.of_numbers((numbers - self.mean) / self.spread)
        if self.of_vectors is not None:
            vectors = nn.functional.layer_norm(vectors.float(), vectors.shape[-1:])
            old, new = vectors[:, self.old], vectors[:, self.new]
            parts = torch.einsum("epkw,pkwr->kepr", torch.stack([old, new, old - new], dim=2), self.projections)
            joined = torch.cat([parts[0], parts[1], parts[0] * parts[1], parts[2].abs()], dim=-1)
            hidden = hidden + self.of_vectors(self.dropout(joined.flatten(1)))
        return self.layers(hidden)[:, 0]
