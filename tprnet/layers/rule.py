"""One rule as a network: the reduplicant layer, the pivot layer and their combination."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple, TypeVar

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import pad

from tprnet.forms.encoding import EMPTY, END, FIRST_SEGMENT, START
from tprnet.forms.inventory import Inventory
from tprnet.grammar.landmarks import properties_read
from tprnet.grammar.rules import Piece, Rule
from tprnet.layers.affix import AffixLayer
from tprnet.layers.chain import PivotLayer, ReduplicantLayer, Source, SpanLayer
from tprnet.layers.combination import Combination, best_sources
from tprnet.layers.reading import Reading, piece_code
from tprnet.layers.scanner import best_gaps, distributions
from tprnet.tpr import Decoder, SymbolEmbedding

Item = TypeVar("Item")


class Trace(NamedTuple):
    """The output at the best cuts, and where it came from."""

    output: Reading
    cuts: Int[Tensor, "batch piece 2"]  # each piece's gaps in the stem; 0 and its length, for an affix
    lengths: Int[Tensor, "batch piece"]  # of each piece in the output


class RuleLayer(nn.Module):
    """`properties` are what the scanners may read, besides what the rule's own cuts need."""

    def __init__(self, rule: Rule, inventory: Inventory, properties: Iterable[str] = (), restarts: int = 1) -> None:
        super().__init__()
        groups: list[list[Piece]] = [[]] if rule.pieces[0].reduplicant else []
        groups += [list(run) for _, run in groupby(rule.pieces, lambda piece: piece.reduplicant)]
        groups += [[]] if rule.pieces[-1].reduplicant else []
        read = set(properties).union(*map(properties_read, rule.cuts))
        self.pivot = PivotLayer(groups[::2], inventory, read, restarts)
        self.reduplicant = ReduplicantLayer(groups[1::2], inventory, read, restarts)
        self.combination = Combination()
        self.exempt, self.codes = rule.exempt, [piece_code(*each) for each in enumerate(rule.morphs)]
        self.scanners = (self.pivot.scanner, self.reduplicant.scanner)
        # The pieces in output order, each with the place of its layer's cuts among all the rule's.
        first_cuts = (0, len(self.pivot.scanner.cuts))
        self.pieces: list[tuple[SpanLayer | AffixLayer, int]] = [
            (piece, first_cuts[number % 2])
            for number, group in enumerate(_interleaved(self.pivot.pieces, self.reduplicant.pieces))
            for piece in group
        ]

    def forward(self, stems: Reading, hard: bool = False) -> Float[Tensor, "restart batch role filler"]:
        """The expected fillers of the output O; with `hard`, those at the best cuts."""
        return self.combination(self.pivot(stems, hard), self.reduplicant(stems, hard), stems.symbols)

    def cuts(self, stems: Reading) -> Float[Tensor, "restart cut batch gap"]:
        """The pivot layer's cuts, then the reduplicant layer's."""
        return distributions(self.scanners, stems, hard=False)

    def best_cuts(self, stems: Reading) -> Int[Tensor, "restart batch piece 2"]:
        """Where each piece starts and ends, in the stem or in its affix."""
        best = best_gaps(self.scanners, stems).permute(2, 1, 0)
        zero = best.new_zeros(best.shape[1:])
        ends = []
        for piece, first in self.pieces:
            if isinstance(piece, AffixLayer):
                ends += [zero, zero + piece.length_logits.argmax(dim=-1, keepdim=True)]
            else:
                ends.append(zero if piece.start is None else best[first + piece.start])
                ends.append(zero + stems.lengths if piece.end is None else best[first + piece.end])
        return torch.stack(ends, dim=-1).unflatten(-1, (-1, 2))

    def trace(self, stems: Reading) -> Trace:
        """What `forward` gives with `hard`, for the first restart, in time linear in the stems' length.

        An exact TPR is moved about as its symbols, each of which stands for its filler.
        """
        cuts, symbols, exact = self.best_cuts(stems)[0], stems.symbols, stems.is_exact
        words = torch.arange(len(cuts), device=cuts.device)[:, None]

        def held(numbers: Int[Tensor, "*place"]) -> Tensor:
            return numbers[..., None] if exact else symbols(numbers)

        # Every filler that the output can take is a row of `sources`: ε, ⋊ and ⋉ first, then the stems.
        edges = torch.arange(FIRST_SEGMENT, device=cuts.device)
        sources = [held(edges), (held(stems.numbers) if exact else stems.fillers).flatten(0, 1)]
        ranges = [edges[START : START + 2].expand(len(cuts), 2)]
        for (piece, _), ends in zip(self.pieces, cuts.unbind(1), strict=True):
            taken = sum(map(len, sources))
            if isinstance(piece, AffixLayer):
                sources.append(held(piece.best()))
                ranges.append(taken + ends)
            elif piece.changes is None:
                ranges.append(FIRST_SEGMENT + words * len(stems.roles) + 1 + ends)
            else:
                if exact:
                    changed = piece.changes.written(stems)
                    fillers, gaps = Source.closed_up(held(changed), (changed != EMPTY) | ~stems.gaps[:, 1:])
                else:
                    fillers, gaps = piece.source(stems, hard=True)
                sources.append(fillers.flatten(0, 1))
                ranges.append(taken + words * fillers.shape[1] + (ends if gaps is None else gaps.gather(1, ends)))
        starts, stops = torch.stack([*ranges, ranges[0] + END - START], dim=1).unbind(-1)
        lengths = (stops - starts).clamp(min=0)
        moved = nn.functional.embedding(best_sources(starts, lengths), torch.cat(sources))
        return Trace(
            Reading.exact(moved[..., 0], symbols) if exact else Reading(moved, symbols), cuts, lengths[:, 1:-1]
        )

    def word(self, trace: Trace, symbols: SymbolEmbedding) -> Reading:
        """A trace's output, decoded, with the piece that each role comes from."""
        numbers = trace.output.numbers if trace.output.is_exact else Decoder(symbols).best(trace.output.fillers)
        starts = pad(trace.lengths.cumsum(dim=1), (1, 0)) + 1
        steps = torch.tensor([0, *self.codes, 0], device=starts.device).diff().expand_as(starts)
        return Reading.exact(numbers, symbols, torch.zeros_like(numbers).scatter_add_(1, starts, steps).cumsum(dim=1))

    def export(self, restart: int = 0) -> Rule:
        groups = _interleaved(self.pivot.export(restart), self.reduplicant.export(restart))
        return Rule(tuple(chain.from_iterable(groups)), self.exempt)


def _interleaved(base: Sequence[Item], reduplicants: Sequence[Item]) -> Iterator[Item]:
    yield base[0]
    for two in zip(reduplicants, base[1:], strict=True):
        yield from two
