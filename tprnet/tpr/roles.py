"""Role vectors, and binding fillers to them."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from tprnet.errors import InputError


def bind(
    fillers: Float[Tensor, "*batch role filler"], roles: Float[Tensor, "role width"]
) -> Float[Tensor, "*batch filler width"]:
    """The TPR `X = Σᵢ xᵢ ⊗ rᵢ`. It is exact if each filler is a symbol's, and blended otherwise."""
    return fillers.mT @ roles


def unbind(
    tpr: Float[Tensor, "*batch filler width"], duals: Float[Tensor, "role width"]
) -> Float[Tensor, "*batch role filler"]:
    """The filler of each role, `xᵢ = X uᵢ`."""
    return duals @ tpr.mT


class Roles(nn.Module):
    """One-hot roles, as many as a batch needs; or the given linearly independent `vectors`, one a row.

    >>> roles = Roles.random(4)
    >>> fillers = torch.rand(3, 5)
    >>> torch.allclose(roles.unbind(roles.bind(fillers))[:3], fillers, atol=1e-5)
    True
    """

    vectors: Tensor | None
    duals: Tensor | None

    def __init__(self, vectors: Float[Tensor, "role width"] | None = None) -> None:
        super().__init__()
        duals = None
        if vectors is not None:
            if vectors.ndim != 2 or not vectors.isfinite().all() or torch.linalg.matrix_rank(vectors) < len(vectors):
                raise InputError("Role vectors must be the linearly independent rows of a matrix.")
            duals = torch.linalg.pinv(vectors.double()).mT.to(vectors.dtype)
        self.register_buffer("vectors", vectors)
        self.register_buffer("duals", duals)

    @classmethod
    def random(cls, count: int, seed: int = 0) -> "Roles":
        """Distributed roles that are well conditioned but not orthogonal."""
        generator = torch.Generator().manual_seed(seed)
        rotation = torch.linalg.qr(torch.randn(count, count, generator=generator)).Q
        return cls(rotation + 0.2 * torch.randn(count, count, generator=generator) / count**0.5)

    def bind(self, fillers: Float[Tensor, "*batch role filler"]) -> Float[Tensor, "*batch filler width"]:
        if self.vectors is None:
            return fillers.mT  # binding to the identity matrix
        count = len(self.vectors)
        if fillers.shape[-2] > count and fillers[..., count:, 0].max() > 0.5:
            raise InputError(f"A word needs more than the {count} roles given. Give more, or use one-hot roles.")
        return bind(fillers[..., :count, :], self.vectors[: fillers.shape[-2]])

    def unbind(self, tpr: Float[Tensor, "*batch filler width"]) -> Float[Tensor, "*batch role filler"]:
        return tpr.mT if self.duals is None else unbind(tpr, self.duals)
