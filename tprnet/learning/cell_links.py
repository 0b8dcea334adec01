"""How much each cell of a paradigm says about each other one: a log-linear model over a cell's candidates."""

from collections.abc import Sequence

import numpy as np
import torch
from einops import einsum
from jaxtyping import Float
from torch import Tensor, nn

from tprnet.learning.candidates import Cell
from tprnet.learning.cell_cues import OWN_CUES, SOURCE_CUES, Table
from tprnet.learning.descent import descend

_TRUST = 0.6  # the power that the gate's shares are raised to: it was fitted to these same cells
_FLOOR = 0.05  # added to each share, so that analogy can overrule the gate
_PRIOR = 0.6  # the L2 penalty on a weight


class CellLinks(nn.Module):
    """A source's cues weigh by a sum: for any two tags, for these two, and for each part (such as `PL`) they share."""

    def __init__(self, parts: Float[np.ndarray, "tag part"]) -> None:
        super().__init__()
        self.parts = torch.from_numpy(np.pad(parts, ((0, 1), (0, 0))))  # the last tag is the bare stem's
        self.own = nn.Parameter(torch.zeros(OWN_CUES))
        self.by_any = nn.Parameter(torch.zeros(SOURCE_CUES))
        self.by_tags = nn.Parameter(torch.zeros(len(self.parts), len(self.parts), SOURCE_CUES))
        self.by_parts = nn.Parameter(torch.zeros(parts.shape[1], SOURCE_CUES))

    def forward(self, table: Table) -> Float[Tensor, "candidate"]:
        """Each candidate's log probability within its cell."""
        shared = einsum(self.by_parts, self.parts, self.parts, "part cue, one part, other part -> one other cue")
        pair = table.tags[0] * len(self.parts) + table.tags[1] % len(self.parts)
        weights = (self.by_any + self.by_tags + shared).flatten(0, 1).index_select(0, pair)
        scores = _TRUST * (table.gated + _FLOOR).log() + table.own_cues @ self.own
        scores = scores.index_add(0, table.candidate, (weights * table.source_cues).sum(dim=1)).double()
        cells = scores.new_zeros(int(table.cell[-1]) + 1)
        scores = scores - cells.scatter_reduce(0, table.cell, scores.detach(), "amax", include_self=False)[table.cell]
        return scores - cells.index_add(0, table.cell, scores.exp()).log()[table.cell]

    def fit(self, cells: Sequence[Cell], table: Table) -> None:
        """Train the weights to predict each attested cell from the stem's others."""
        counts = []
        for cell in cells:
            right = [float(candidate.output in cell.attested) for candidate in cell.candidates[:-1]]
            counts += [*right, len(cell.attested) - sum(right)]
        seen = torch.tensor(counts, dtype=torch.float64)

        def loss(_: int) -> Tensor:
            return _PRIOR * sum(each.square().sum() for each in self.parameters()) - seen @ self(table)

        for _ in descend(list(self.parameters()), loss, steps=100, rate=0.5):
            pass
