"""How much each cell of a paradigm says about each other one: a log-linear model over a cell's candidates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from tprnet.learning.analogy.candidates import Cell
from tprnet.learning.analogy.cell_cues import OWN_CUES, SOURCE_CUES, Table
from tprnet.learning.proposing.descent import Progress, descend
from tprnet.learning.recipes import FAINT, SPREAD, TRUST, Recipe


class CellLinks(nn.Module):
    """A source's cues weigh by a sum: for any two tags, for these two, and for each part (such as `PL`) they share."""

    def __init__(self, parts: Float[np.ndarray, "tag part"]) -> None:
        super().__init__()
        self.parts = torch.from_numpy(np.pad(parts, ((0, 1), (0, 0))))  # the last tag is the bare stem's
        self._last: tuple[Table | None, Any] = None, None
        self.own = nn.Parameter(torch.zeros(OWN_CUES))
        self.by_any = nn.Parameter(torch.zeros(SOURCE_CUES))
        self.pairs = torch.zeros(
            0, dtype=torch.long
        )  # the pairs of tags that training has; the last weights are for any other
        self.by_tags = nn.Parameter(torch.zeros(1, SOURCE_CUES))
        self.by_parts = nn.Parameter(torch.zeros(parts.shape[1], SOURCE_CUES))

    def forward(self, table: Table) -> Float[Tensor, "candidate"]:
        """Each candidate's log probability within its cell."""
        which, rows, shared = self._links(table)
        weights = (self.by_any + self.by_tags[rows] + shared @ self.by_parts).index_select(0, which)
        scores = TRUST * (table.gated + 2 * FAINT).log() + table.own_cues @ self.own
        scores = scores.index_add(0, table.candidate, (weights * table.source_cues).sum(dim=1)).double()
        cells = scores.new_zeros(int(table.cell[-1]) + 1)
        scores = scores - cells.scatter_reduce(0, table.cell, scores.detach(), "amax", include_self=False)[table.cell]
        return scores - cells.index_add(0, table.cell, scores.exp()).log()[table.cell]

    def _pairs(self, table: Table) -> Int[Tensor, "link"]:
        return table.tags[0] * len(self.parts) + table.tags[1] % len(self.parts)

    def _links(self, table: Table) -> tuple[Int[Tensor, "link"], Int[Tensor, "pair"], Float[Tensor, "pair part"]]:
        """Each link's pair of tags; and for each pair, its row of `by_tags` and the parts that its tags share."""
        if self._last[0] is not table:
            pairs, which = self._pairs(table).unique(return_inverse=True)
            rows = torch.searchsorted(self.pairs, pairs).where(torch.isin(pairs, self.pairs), len(self.pairs))
            self._last = (
                table,
                (which, rows, self.parts[pairs // len(self.parts)] * self.parts[pairs % len(self.parts)]),
            )
        return self._last[1]

    def fit(self, cells: Sequence[Cell], table: Table, progress: Progress) -> None:
        """Train the weights to predict each attested cell from the stem's others."""
        self.pairs, counts = self._pairs(table).unique(), []
        self.by_tags = nn.Parameter(torch.zeros(len(self.pairs) + 1, SOURCE_CUES))
        for cell in cells:
            right = [float(candidate.output in cell.attested) for candidate in cell.candidates[:-1]]
            counts += [*right, len(cell.attested) - sum(right)]
        seen = torch.tensor(counts, dtype=torch.float64)

        def loss(_: int) -> Tensor:
            return sum(each.square().sum() for each in self.parameters()) * SPREAD - seen @ self(table)

        for _ in descend(list(self.parameters()), loss, Recipe.steps, SPREAD, FAINT**2):
            progress.step()
