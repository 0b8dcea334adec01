"""The bidirectional scanner: from a stem to a distribution over its gaps, with two scalars of state."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from einops import rearrange
from jaxtyping import Bool, Float, Int, Shaped
from torch import Tensor, nn
from torch.nn.functional import pad

from tprnet.grammar.landmarks import COUNTS, DOUBLES, RAMP_SLOTS, RAMPS, WINDOW, Cut, Weights, properties_read
from tprnet.layers.probability import certain
from tprnet.layers.reading import Reading

_CACHED_SCORES = 1 << 17


class Scan(NamedTuple):
    scores: Float[Tensor, "batch gap scanner"]  # -inf past the end
    counts: Float[Tensor, "batch gap direction scanner"]  # the two scalars: forward, then backward


def scan(stems: Reading, properties: tuple[str, ...], weights: Float[Tensor, "scanner weight"]) -> Scan:
    """Score each gap: linearly in the four fillers round it, plus a piecewise-linear function of each count.

    The forward count is `fₜ = fₜ₋₁ + sigmoid(w · xₜ)`, and the backward count is its mirror image.
    """
    size = len(properties)
    window, counted, doubles, ramps = weights.mT.split([4 * size, 2 * size, 2, 4 * RAMPS])
    table, windows = stems.windows(properties)
    counted = rearrange(counted, "(direction property) scanner -> property (direction scanner)", direction=2)
    steps = (table[:, :-1] @ counted).sigmoid() * stems["segment"][:, :-1, None]
    if "long" in stems.symbols.columns:
        steps = steps * (1 + stems["long"][:, :-1, None] * doubles.flatten())
    forward, passed = steps.cumsum(dim=1).chunk(2, dim=-1)
    counts = torch.stack([forward, passed[:, -1:] - passed], dim=2)

    inner, outer = rearrange(
        ramps, "(edge direction ramp) scanner -> edge ramp (direction scanner)", edge=2, ramp=RAMPS
    )
    scores = windows @ window + _piecewise(inner, counts.flatten(2)).view_as(counts).sum(dim=2)
    totals = torch.cat([forward[:, -1:], passed[:, -1:]], dim=-1)
    at_edges = torch.stack([stems["end"][:, 1:], stems["start"][:, :-1]], dim=-1)
    scores = scores + at_edges @ _piecewise(outer, totals).view(len(totals), 2, -1)
    return Scan(scores.masked_fill(~stems.gaps[..., None], -torch.inf), counts)


def _piecewise(
    slopes: Float[Tensor, "ramp scanner"], counts: Float[Tensor, "*batch scanner"]
) -> Float[Tensor, "*batch scanner"]:
    """`Σₖ slopeₖ · clamp(count - k, 0, 1)`, by looking up the ramp that each count is on."""
    flat = counts.flatten(0, -2).clamp(0, RAMPS)
    ramp = flat.detach().long().clamp(0, RAMPS - 1)
    starts = torch.arange(RAMPS, device=slopes.device)[:, None]
    intercepts = pad(slopes[:-1].cumsum(dim=0), (0, 0, 1, 0)) - starts * slopes
    return torch.addcmul(intercepts.gather(0, ramp), slopes.gather(0, ramp), flat).view_as(counts)


class Scanner(nn.Module):
    """One scanner for each of `cuts`, in each restart. It reads the cuts' properties, and any others given."""

    def __init__(self, cuts: Sequence[Cut], properties: Iterable[str] = (), restarts: int = 1) -> None:
        super().__init__()
        self.cuts = tuple(cuts)
        self.properties = tuple(sorted({"segment", *properties}.union(*map(properties_read, cuts))))
        self.names = (
            *(f"{slot}:{name}" for slot in WINDOW + COUNTS for name in self.properties),
            *DOUBLES,
            *(f"{slot}:{ramp}" for slot in RAMP_SLOTS for ramp in range(RAMPS)),
        )
        self.columns = {name: column for column, name in enumerate(self.names)}
        self.weights = nn.Parameter(self._table().repeat(restarts, 1, 1))  # restart cut weight

    def forward(self, stems: Reading, hard: bool = False) -> Float[Tensor, "restart cut batch gap"]:
        """The probability of each gap; with `hard`, all of it is on the best."""
        return distributions([self], stems, hard)

    def scan(self, stems: Reading) -> Scan:
        return scan(stems, self.properties, self.weights.flatten(0, 1))

    def export(self, restart: int = 0) -> list[Cut]:
        """The cuts as data: as they were given if their weights have not moved, and else as raw weights."""
        found: list[Cut] = []
        for number, (now, given) in enumerate(zip(self.weights[restart].tolist(), self._table().tolist(), strict=True)):
            cut = self.cuts[number]
            if now != given:
                name = cut.name if isinstance(cut, Weights) else f"cut {number + 1}"
                cut = Weights(name, tuple(pair for pair in zip(self.names, now, strict=True) if pair[1]))
            found.append(cut)
        return found

    def _table(self) -> Float[Tensor, "cut weight"]:
        table = np.zeros((len(self.cuts), len(self.names)), np.float32)
        for row, cut in zip(table, self.cuts, strict=True):
            for name, weight in cut.weights:
                row[self.columns[name]] = weight
        return torch.from_numpy(table)


def gap_scores(scanners: Sequence[Scanner], stems: Reading) -> Float[Tensor, "batch gap restart cut"]:
    """The scores of several scanners that read the same properties, in one pass."""
    weights = torch.cat([scanner.weights for scanner in scanners], dim=1)
    return scan(stems, scanners[0].properties, weights.flatten(0, 1)).scores.unflatten(2, weights.shape[:2])


def best_gaps(scanners: Sequence[Scanner], stems: Reading) -> Int[Tensor, "batch restart cut"]:
    """Stems that look alike to the scanners are scanned once, and a few at a time, to stay in the processor's cache."""
    if not stems.is_exact or len(stems) == 1:
        return gap_scores(scanners, stems).max(dim=1).indices
    looks = torch.cat([stems.has(name) for name in (*scanners[0].properties, "long")], dim=1)
    _, firsts, alike = np.unique(packed(looks.cpu().numpy()), return_index=True, return_inverse=True)
    scores = len(firsts) * len(stems.roles) * sum(scanner.weights[..., 0].numel() for scanner in scanners)
    groups = np.array_split(firsts, min(len(firsts), 1 if looks.is_cuda else 1 + scores // _CACHED_SCORES))
    return torch.cat([gap_scores(scanners, stems.rows(group)).max(dim=1).indices for group in groups])[alike]


def packed(table: Bool[np.ndarray, "row column"]) -> Shaped[np.ndarray, "row"]:
    """One value for each row, equal where the rows are."""
    bits = np.packbits(table, axis=1)
    size = max(8, bits.shape[1])
    return np.pad(bits, ((0, 0), (0, size - bits.shape[1]))).view(np.int64 if size == 8 else f"V{size}")[:, 0]


def distributions(scanners: Sequence[Scanner], stems: Reading, hard: bool) -> Float[Tensor, "restart cut batch gap"]:
    scores = gap_scores(scanners, stems)
    gaps = certain(scores, dim=1) if hard else scores.softmax(1)
    return rearrange(gaps, "batch gap restart cut -> restart cut batch gap")
