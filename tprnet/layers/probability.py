"""Two operations on distributions that several layers share."""

import torch
from jaxtyping import Float
from torch import Tensor


def certain(scores: Tensor, dim: int) -> Tensor:
    """The distribution along `dim` that puts everything on the best score."""
    return torch.zeros_like(scores).scatter(dim, scores.argmax(dim=dim, keepdim=True), 1)


def exceeds(distribution: Float[Tensor, "*batch place+1"]) -> Float[Tensor, "*batch place"]:
    """For each place, the probability that a length or a gap lies past it."""
    return distribution.flip(-1).cumsum(dim=-1).flip(-1)[..., 1:]
