"""Sums and products of probabilities: as they are, or as logs, which are slower and cannot underflow."""

import torch
from jaxtyping import Float, Int
from torch import Tensor

IMPOSSIBLE = -1e6  # a log probability that sums without becoming NaN, and passes on no gradient
_TINY = torch.finfo(torch.float64).tiny ** 0.9  # its reciprocal, in a gradient, is still finite


def _log(probabilities: Tensor) -> Tensor:
    return probabilities.clamp(min=_TINY).log().masked_fill(probabilities < _TINY, IMPOSSIBLE)


class Probabilities:
    of_log, log, times = staticmethod(torch.exp), staticmethod(_log), staticmethod(torch.mul)

    @staticmethod
    def of(probabilities: Tensor) -> Tensor:
        return probabilities

    @staticmethod
    def add_at(
        totals: Float[Tensor, "node restart"], nodes: Int[Tensor, "arc"], values: Float[Tensor, "arc restart"]
    ) -> Float[Tensor, "node restart"]:
        return totals.index_add(0, nodes, values)


class Logs:
    of, times = staticmethod(_log), staticmethod(torch.add)

    @staticmethod
    def of_log(logs: Tensor) -> Tensor:
        return logs

    @staticmethod
    def log(logs: Tensor) -> Tensor:
        return logs.masked_fill(logs < IMPOSSIBLE / 2, IMPOSSIBLE)

    @staticmethod
    def add_at(
        totals: Float[Tensor, "node restart"], nodes: Int[Tensor, "arc"], values: Float[Tensor, "arc restart"]
    ) -> Float[Tensor, "node restart"]:
        most = totals.detach().scatter_reduce(0, nodes[:, None].expand_as(values), values.detach(), "amax")
        return (totals - most).exp().index_add(0, nodes, (values - most[nodes]).exp()).log() + most
