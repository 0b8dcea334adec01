"""The reduplicant layer and the pivot layer. Each turns its cuts and affixes into stretches of output."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn.functional import pad

from tprnet.forms.inventory import Inventory
from tprnet.grammar.landmarks import END, START, Cut
from tprnet.grammar.rules import Affix, Piece, Span
from tprnet.layers.affix import AffixLayer
from tprnet.layers.change import ChangeLayer
from tprnet.layers.combination import Stretch, concatenate, span
from tprnet.layers.reading import Reading
from tprnet.layers.scanner import Scanner


class Source(NamedTuple):
    """What a span copies from: the stem after the span's changes, with deleted segments closed up."""

    fillers: Float[Tensor, "batch place filler"]
    gaps: Int[Tensor, "batch gap"] | None  # where each gap of the stem went, if anything was deleted

    @classmethod
    def closed_up(cls, fillers: Float[Tensor, "batch place filler"], kept: Bool[Tensor, "batch place"]) -> "Source":
        if kept.all():
            return cls(fillers, None)
        order = (~kept).long().argsort(dim=1, stable=True)
        return cls(fillers.take_along_dim(order[..., None], dim=1), pad(kept.cumsum(dim=1), (1, 0)))

    def moved(self, cut: Float[Tensor, "restart batch gap"]) -> Float[Tensor, "restart batch gap"]:
        return cut if self.gaps is None else torch.zeros_like(cut).scatter_add(2, self.gaps.expand_as(cut), cut)


class SpanLayer(nn.Module):
    """A span between two of its chain's cuts. `None` stands for the stem's own edge, which needs no scanner."""

    def __init__(self, start: int | None, end: int | None, changes: ChangeLayer | None) -> None:
        super().__init__()
        self.start, self.end, self.changes = start, end, changes

    def forward(self, stems: Reading, cuts: Float[Tensor, "restart cut batch gap"], hard: bool = False) -> Stretch:
        source = self.source(stems, hard)
        return span(source.fillers, *map(source.moved, self.ends(stems, cuts)))

    def source(self, stems: Reading, hard: bool = False) -> Source:
        return Source(stems.segments, None) if self.changes is None else Source.closed_up(*self.changes(stems, hard))

    def ends(
        self, stems: Reading, cuts: Float[Tensor, "restart cut batch gap"]
    ) -> tuple[Float[Tensor, "restart batch gap"], Float[Tensor, "restart batch gap"]]:
        first, last = stems["start"][:, :-1], stems["end"][:, 1:]
        start = first.expand(len(cuts), -1, -1) if self.start is None else cuts[:, self.start]
        return start, last.expand(len(cuts), -1, -1) if self.end is None else cuts[:, self.end]


class Chain(nn.Module):
    """Groups of spans and affixes, with a scanner for each distinct cut. Each group makes one stretch."""

    owns_stem_edges = False

    def __init__(
        self, groups: Sequence[Sequence[Piece]], inventory: Inventory, properties: Iterable[str] = (), restarts: int = 1
    ) -> None:
        super().__init__()
        self.groups = [tuple(group) for group in groups]
        cuts: dict[Cut, int] = {}
        self.pieces: list[list[SpanLayer | AffixLayer]] = [[] for _ in groups]
        for number, group in enumerate(groups):
            for piece in group:
                if isinstance(piece, Affix):
                    self.pieces[number].append(AffixLayer(piece, inventory, restarts))
                    continue
                from_edge = self.owns_stem_edges and number == 0 and piece.start == START
                to_edge = self.owns_stem_edges and number == len(groups) - 1 and piece.end == END
                start = None if from_edge else cuts.setdefault(piece.start, len(cuts))
                end = None if to_edge else cuts.setdefault(piece.end, len(cuts))
                changes = ChangeLayer(piece.changes, inventory) if piece.changes else None
                self.pieces[number].append(SpanLayer(start, end, changes))
        self.layers = nn.ModuleList(piece for group in self.pieces for piece in group)
        self.scanner = Scanner(list(cuts), properties, restarts)

    def forward(self, stems: Reading, hard: bool = False) -> list[Stretch]:
        size = (len(self.scanner.weights), len(stems.fillers))
        cuts = self.scanner(stems, hard)
        nothing = Stretch(stems.fillers.new_zeros(*size, 0, stems.fillers.shape[-1]), stems.fillers.new_ones(*size, 1))
        stretches = (
            [
                piece(stems.symbols, hard) if isinstance(piece, AffixLayer) else piece(stems, cuts, hard)
                for piece in group
            ]
            for group in self.pieces
        )
        return [reduce(concatenate, group, nothing) for group in stretches]

    def export(self, restart: int = 0) -> list[list[Piece]]:
        cuts = self.scanner.export(restart)

        def as_data(piece: Piece, layer: SpanLayer | AffixLayer) -> Piece:
            if isinstance(layer, AffixLayer):
                return layer.export(restart)
            assert isinstance(piece, Span)
            start, end = (
                START if layer.start is None else cuts[layer.start],
                END if layer.end is None else cuts[layer.end],
            )
            return replace(piece, start=start, end=end, changes=layer.changes.export() if layer.changes else ())

        return [list(map(as_data, *two)) for two in zip(self.groups, self.pieces, strict=True)]


class ReduplicantLayer(Chain):
    """Makes R. In the paper's rule that is `stem[start:site] + affix + stem[site:end]`.

    A rule with several insertion sites has a group, and so a stretch, for each.
    """


class PivotLayer(Chain):
    """Cuts the base where R goes in. In the paper's rule its stretches are `stem[:pivot]` and `stem[pivot:]`.

    A wider rule may trim the base, or put affixes round it.
    """

    owns_stem_edges = True
