"""The marginal likelihood: the probability of an output, summed over all cuts and affixes.

A node is an offset in an output. Each piece of a rule carries probability from node to node, along the
spans of its source that match the output there. Those matches are few and do not depend on the scanners,
so they are listed once.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.functional import pad

from tprnet.forms.encoding import FIRST_SEGMENT, Words
from tprnet.layers.affix import AffixLayer
from tprnet.layers.chain import SpanLayer
from tprnet.layers.combination import empty_share
from tprnet.layers.reading import Reading
from tprnet.layers.rule import RuleLayer
from tprnet.layers.semirings import IMPOSSIBLE, Logs, Probabilities
from tprnet.tpr import Decoder

_UNDERFLOW = math.log(torch.finfo(torch.float64).tiny)
_NEGLIGIBLE = 1e-7  # a cut this unlikely is not followed when a trained rule scores pairs


class Matches(NamedTuple):
    """Each says: the stem from gap `start` to gap `end` writes the output from node `source` to node `target`."""

    start: Int[Tensor, "match"]  # gaps are numbered through the batch
    end: Int[Tensor, "match"]
    source: Int[Tensor, "match"]
    target: Int[Tensor, "match"]
    score: Float[Tensor, "match 1"]  # the log probability of that stretch of output


@dataclass
class Lattice:
    """The nodes of a batch of outputs."""

    stems: Reading
    outputs: Words
    sharpness: float = Decoder.sharpness
    _ahead: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        device = self.stems.roles.device
        self.written = torch.from_numpy(self.outputs.padded()).to(device)[:, 1:]  # the symbol after each offset
        self.lengths = torch.from_numpy(self.outputs.lengths).to(device)
        self.last = (self.lengths + 1).cumsum(dim=0) - 1
        self.first = self.last - self.lengths
        self.offsets = torch.arange(self.written.shape[1], device=device)
        self.word, self.offset = (self.offsets <= self.lengths[:, None]).nonzero().unbind(1)
        self.decoder = Decoder(self.stems.symbols, self.sharpness)
        self.confusion = self.decoder.log_probs(self.stems.symbols.fillers).exp()
        # Plain probabilities are faster, but a long output that is spelled at random would underflow.
        self.sums = Logs if len(self.offsets) * math.log(len(self.confusion)) > -_UNDERFLOW / 2 else Probabilities

    def matches(
        self,
        scores: Float[Tensor, "batch place symbol"],
        starts: Bool[Tensor, "batch gap"],
        ends: Bool[Tensor, "batch gap"],
        kept: Bool[Tensor, "batch place"] | None = None,
    ) -> Matches:
        """The spans between allowed gaps whose log probability of writing some stretch of output is not negligible.

        `scores` are the log probabilities of each symbol for each place of the source. Places not `kept` write nothing.
        """
        places, least = scores.shape[1], 3 * math.log(_NEGLIGIBLE) if self.sharpness > Decoder.sharpness else IMPOSSIBLE
        kept = self.stems.gaps[:, 1:] if kept is None else kept & self.stems.gaps[:, 1:]
        cells = scores.take_along_dim(self.written[:, None], dim=2)
        cells = cells.masked_fill((self.offsets >= self.lengths[:, None])[:, None], -torch.inf).where(
            kept[..., None], 0
        )
        can_open = (starts[:, :-1] & self.stems.gaps[:, 1:])[..., None] & (self.offsets <= self.lengths[:, None])[
            :, None
        ]
        word, start, offset = ((cells > least) & can_open).nonzero()[..., None].unbind(1)
        before = pad(kept.cumsum(dim=1), (1, 0))
        end = start + 1 + self.stems.roles[:places]
        inside = end <= self.stems.lengths[word]
        end = end.clamp(max=places)
        shift = offset - before[word, start]
        totals = cells[word, end - 1, (shift + before[word, end - 1]).clamp(max=len(self.offsets) - 1)].cumsum(dim=1)
        row, length = (inside & ends[word, end] & (totals > least)).nonzero().unbind(1)
        word, start, end = word[row, 0], start[row, 0], end[row, length]
        first_gap, first_node = word * (places + 1), self.first[word]
        target = first_node + shift[row, 0] + before[word, end]
        return Matches(
            first_gap + start, first_gap + end, first_node + offset[row, 0], target, totals[row, length, None].double()
        )

    def log_likelihood(
        self, rule: RuleLayer, matches: Mapping[SpanLayer, Matches] | None = None
    ) -> Float[Tensor, "restart batch"]:
        """`log Σ P(cuts, affix) · P(output | the exact TPR for them)`. Without each span's `matches`, all are found."""
        cuts, sums = rule.cuts(self.stems).double(), self.sums
        reached = sums.of(cuts.new_zeros(len(self.word), len(cuts)).index_fill_(0, self.first, 1))
        for piece, first_cut in rule.pieces:
            if isinstance(piece, AffixLayer):
                reached = self._across_affix(reached, piece)
                continue
            start, end = (cut.double() for cut in piece.ends(self.stems, cuts[:, first_cut:]))
            found = self._all_matches(piece, start, end) if matches is None else matches[piece]
            carried = sums.times(reached.index_select(0, found.source), sums.of_log(found.score))
            for cut, gaps, scanned in ((start, found.start, piece.start), (end, found.end, piece.end)):
                if scanned is not None or matches is None:
                    carried = sums.times(
                        carried, sums.of(cut.permute(1, 2, 0).reshape(-1, len(cuts))).index_select(0, gaps)
                    )
            empty = sums.of(empty_share(start, end).T).index_select(0, self.word)
            reached = sums.add_at(sums.times(reached, empty), found.target, carried)
        return sums.log(reached.index_select(0, self.last).T)

    def _all_matches(
        self, piece: SpanLayer, start: Float[Tensor, "restart batch gap"], end: Float[Tensor, "restart batch gap"]
    ) -> Matches:
        fillers, kept = (self.stems.segments, None) if piece.changes is None else piece.changes(self.stems)
        starts, ends = (cut.amax(dim=0) > _NEGLIGIBLE for cut in (start, end))
        return self.matches(self.decoder.log_probs(fillers), starts, ends, kept=kept)

    def _across_affix(self, reached: Float[Tensor, "node restart"], affix: AffixLayer) -> Float[Tensor, "node restart"]:
        blends, lengths = affix.distributions()
        room, segments = blends.shape[1:]
        if room not in self._ahead:
            places = torch.arange(room, device=reached.device)
            offsets = self.offset[:, None] + places
            fits = offsets < self.lengths[self.word, None]
            symbols = self.written[self.word[:, None], offsets.clamp(max=len(self.offsets) - 1)]
            targets = torch.arange(len(self.word), device=reached.device)[:, None] + places + 1
            self._ahead[room] = (
                (places * len(self.confusion) + symbols).flatten(),
                targets.where(fits, len(self.word)).flatten(),
            )
        rows, targets = self._ahead[room]
        spelled = (blends @ self.confusion[FIRST_SEGMENT : FIRST_SEGMENT + segments]).double().clamp(min=1e-30).log()
        spelled = spelled.flatten(1).T.contiguous().index_select(0, rows).view(len(reached), room, len(blends))
        sums, lengths = self.sums, self.sums.of(lengths.double())
        carried = sums.times(sums.times(sums.of_log(spelled.cumsum(dim=1)), lengths.T[1:]), reached[:, None])
        # An affix that runs past its output goes to a spare node, which is dropped.
        return sums.add_at(pad(sums.times(reached, lengths[:, 0]), (0, 0, 0, 1)), targets, carried.flatten(0, 1))[:-1]
