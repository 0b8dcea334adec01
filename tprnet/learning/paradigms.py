"""The cells of some stems, and the shares that the gate and the links between cells give to each option."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from tprnet.forms.dataset import Dataset
from tprnet.forms.segmenter import Segments, spell
from tprnet.grammar.rules import Entry
from tprnet.layers import Network, Reading
from tprnet.layers.gate import Gate
from tprnet.learning.cell_links import CellLinks
from tprnet.learning.pool import derived_by

_LEAST = 1e-3  # the share of an option that the gate rules out
_LISTED = 0.005  # the least share that an entry lists


class Observed(NamedTuple):
    stems: Int[np.ndarray, "stem"]
    gated: Float[Tensor, "stem option"]  # the gate's shares
    taken: Float[Tensor, "stem option"]  # the options that the stem's cells take
    rows: Int[np.ndarray, "row"]
    owner: Int[Tensor, "row"]  # each row's place among the stems
    right: Bool[Tensor, "row option"]  # the options that derive it

    def chances(self, shares: Float[Tensor, "stem option"]) -> Float[Tensor, "row"]:
        return (shares[self.owner] * self.right).sum(dim=1)


class Paradigms:
    def __init__(self, network: Network, links: CellLinks, data: Dataset) -> None:
        self.network, self.links, self.data, self.grammar = network, links, data, network.gate.grammar
        spellings = np.array(list(map(spell, data.corpus.stems)), object)
        self.spellings, self.first_rows, self.stem_of = np.unique(spellings, True, True)
        self.rows_of = np.split(np.argsort(self.stem_of, kind="stable"), np.cumsum(np.bincount(self.stem_of))[:-1])
        self.tag_of = torch.tensor(list(map(self.grammar.tags.index, data.corpus.tags or ())))
        derived = derived_by(self.grammar, data, np.arange(len(data)), network.symbols.fillers.device)
        self._derived = torch.from_numpy(derived)

    def right(self, rows: Int[np.ndarray, "row"]) -> Bool[Tensor, "row option"]:
        """The options that derive each row: those of its own tag whose rule does."""
        return self._derived[rows][:, self.links.rule_of] & (self.tag_of[rows, None] == self.links.tag_of)

    def observe(self, stems: Int[np.ndarray, "stem"], gate: Gate | None = None) -> Observed:
        reading, links = Reading.of(self.data.stems[self.first_rows[stems]], self.network.symbols), self.links
        by_tag = [(gate or self.network.gate)(reading, [tags] * len(stems)).cpu() for tags in self.grammar.tags]
        gated = torch.stack(by_tag, dim=1)[:, links.tag_of, links.rule_of] + _LEAST
        rows = np.concatenate([self.rows_of[stem] for stem in stems])
        owner = torch.from_numpy(np.repeat(np.arange(len(stems)), [len(self.rows_of[stem]) for stem in stems]))
        right = self.right(rows)
        taken = torch.zeros_like(gated).index_add(0, owner, torch.nn.functional.normalize(right * gated[owner], 1, 1))
        return Observed(stems, gated, taken.clamp(max=1), rows, owner, right)

    def batches(self) -> Iterator[Observed]:
        return map(self.observe, self.data.stems[self.first_rows].buckets(cells=10_000))

    def linked(self, seen: Observed) -> Float[Tensor, "stem option"]:
        """Each option's share, given the stem's other cells. The chance of an exception stays as the gate has it."""
        return self.links(seen.gated, seen.taken) * (seen.gated @ self.links.same_tag).clamp(max=1)

    def entry(self, stem: int, tag: int, shares: Float[Tensor, "option"], alternant: Segments = ()) -> Entry:
        options = self.links.tag_of == tag
        found = zip(self.links.rule_of[options].tolist(), shares[options].tolist(), strict=True)
        listed = tuple((rule, round(share, 3)) for rule, share in found if share > _LISTED)
        return Entry(self.spellings[stem], self.grammar.tags[tag], listed, alternant)
