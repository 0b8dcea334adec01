"""Copying stretches of TPRs end to end: in expectation over the cuts, or at the best cuts."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import torch
from einops import einsum
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import pad

from tprnet.forms.encoding import END, START
from tprnet.layers.probability import exceeds
from tprnet.tpr import SymbolEmbedding


class Stretch(NamedTuple):
    """A string of uncertain length: the expected filler of each place, and the probability of each length."""

    fillers: Float[Tensor, "*batch place filler"]
    lengths: Float[Tensor, "*batch place+1"]

    @classmethod
    def exact(cls, fillers: Float[Tensor, "place filler"]) -> "Stretch":
        return cls(fillers, pad(fillers.new_ones(1), (len(fillers), 0)))


def shifts(offsets: Float[Tensor, "*batch offset"], count: int) -> Float[Tensor, "*batch offset+count-1 count"]:
    """The alignment that moves place `t` to `t + offset`: entry `[o, t]` is `P(offset = o - t)`."""
    return pad(offsets, (count - 1, count - 1)).unfold(-1, count, 1).flip(-1)


def span(
    source: Float[Tensor, "batch place filler"],
    start: Float[Tensor, "restart batch gap"],
    end: Float[Tensor, "restart batch gap"],
) -> Stretch:
    """`source[start:end]`, for independent cuts. It is empty if it ends at or before its start."""
    gaps = start.shape[-1]
    starts = shifts(start, gaps)[..., :gaps, :]  # [s, t]: place s of the source is place t of the span
    alignment = starts[..., :-1, :-1] * exceeds(end)[..., None]
    longer = einsum(starts[..., 1:], end, "restart batch gap length, restart batch gap -> restart batch length")
    return Stretch(alignment.mT @ source, torch.cat([empty_share(start, end)[..., None], longer], dim=-1))


def empty_share(start: Float[Tensor, "*batch gap"], end: Float[Tensor, "*batch gap"]) -> Float[Tensor, "*batch"]:
    return (start * end.cumsum(dim=-1)).sum(dim=-1)


def concatenate(first: Stretch, second: Stretch) -> Stretch:
    """Copy `second` to the offset where `first` ends."""
    moves = shifts(first.lengths, second.lengths.shape[-1])
    moved = moves[..., :-1, :-1] @ second.fillers
    fillers = pad(first.fillers, (0, 0, 0, second.fillers.shape[-2])) + moved
    return Stretch(fillers, (moves @ second.lengths[..., None])[..., 0])


def best_sources(starts: Int[Tensor, "batch piece"], lengths: Int[Tensor, "batch piece"]) -> Int[Tensor, "batch role"]:
    """With certain cuts an alignment has one source for each output role, so it can be a list of them.

    Piece `k` takes `lengths[k]` sources from `starts[k]` on. Roles past the last piece get source 0.
    """
    ends = lengths.cumsum(dim=1)
    roles = torch.arange(int(ends[:, -1].max()), device=starts.device)
    jumps = (starts - ends + lengths).diff(dim=1, prepend=torch.zeros_like(starts[:, :1]))
    offsets = starts.new_zeros(len(starts), len(roles) + 1).scatter_add_(1, ends - lengths, jumps)
    return (offsets[:, :-1].cumsum(dim=1) + roles) * (roles < ends[:, -1:])


class Combination(nn.Module):
    """The output: the start symbol, the base up to the pivot, R, the rest of the base, and the end symbol."""

    def forward(
        self, base: Sequence[Stretch], reduplicants: Sequence[Stretch], symbols: SymbolEmbedding
    ) -> Float[Tensor, "restart batch role filler"]:
        """`base` has one more stretch than `reduplicants`: there is a pivot between each two."""
        inner = [base[0], *(part for two in zip(reduplicants, base[1:], strict=True) for part in two)]
        start, end = (Stretch.exact(symbols.fillers[edge, None]) for edge in (START, END))
        return reduce(concatenate, [start, *inner, end]).fillers
