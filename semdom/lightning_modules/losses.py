"""The semantic loss, as a function of embeddings."""

import torch
from torch import Tensor
from torch.nn import functional


def semantic_loss(original: Tensor, similar: Tensor, opposite: Tensor, temperature: float) -> Tensor:
    """Equation 1, averaged over the batch. Each argument is (N, dimensions), and f is the cosine.

    L_i = -log( exp(f(h_i, h_i+) / t) / sum_j [exp(f(h_i, h_j+) / t) + exp(f(h_i, h_j-) / t)] )
    """
    # Cosines of near-copies differ in the third decimal, which bfloat16 would lose.
    with torch.autocast(original.device.type, enabled=False):
        others = functional.normalize(torch.cat([similar, opposite]).float(), dim=-1)
        cosines = functional.normalize(original.float(), dim=-1) @ others.T
        return functional.cross_entropy(cosines / temperature, torch.arange(len(original), device=original.device))
