"""The outputs that a cell of a paradigm might have, from the gate's rules and from analogy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from jaxtyping import Bool

from tprnet.datasets.dataset import Dataset
from tprnet.forms.encoding import decode
from tprnet.forms.segmenter import Segments
from tprnet.layers import Network, Reading
from tprnet.learning.analogy.paradigms import Paradigms, Proposal
from tprnet.learning.recipes import CATEGORICAL, FAINT

_SURE = (
    1 + CATEGORICAL
) / 2  # a cell is left to the gate if it gives this much to one rule there, and in each of the stem's others
_LEAST = FAINT**2  # the share from which a rule's output is a candidate


@dataclass
class Candidate:
    output: Segments  # empty for the chance that it is none of the others
    rules: dict[int, float] = field(default_factory=dict)  # the gate's share of each rule that writes it
    proposals: dict[int, Proposal] = field(default_factory=dict)  # the most confident from each source's tag

    @property
    def share(self) -> float:
        return sum(self.rules.values())


@dataclass
class Cell:
    stem: int
    tag: int
    attested: Sequence[Segments]
    candidates: list[Candidate]

    @property
    def usual(self) -> Candidate:
        """The gate's own choice."""
        return max(self.candidates, key=lambda each: max(each.rules.values(), default=0))


def doubtful_cells(
    paradigms: Paradigms, network: Network, data: Dataset, stems: Sequence[int], wanted: Bool[np.ndarray, "stem tag"]
) -> Iterator[Cell]:
    """Those of the cells `wanted` on which the stem's other cells might bear."""
    gated = _gated(paradigms, network, data, stems)
    for tag in paradigms.inflected:
        open_stems = {}
        for stem in (stem for stem in stems if wanted[stem, tag]):
            found, sources = gated[stem], paradigms.sources(stem, tag)[:-1]
            chances = [found[other][form].share if form in found[other] else 0 for other, form in sources]
            if sources and min(*chances, max((each.share for each in found[tag].values()), default=0)) < _SURE:
                open_stems[stem] = dict(found[tag])
        for stem, output, proposal in paradigms.proposals(list(open_stems), tag):
            best = open_stems[stem].setdefault(output, Candidate(output)).proposals
            if best.setdefault(proposal.source.tag, proposal).confidence < proposal.confidence:
                best[proposal.source.tag] = proposal
        for stem, candidates in open_stems.items():
            yield Cell(stem, tag, paradigms.cells[stem].get(tag, ()), [*candidates.values(), Candidate(())])


def _gated(
    paradigms: Paradigms, network: Network, data: Dataset, stems: Sequence[int]
) -> dict[int, dict[int, dict[Segments, Candidate]]]:
    """For each stem and tag, what the network writes by each rule that the gate gives a share."""
    found: dict[int, dict[int, dict[Segments, Candidate]]] = {stem: defaultdict(dict) for stem in stems}
    words, alphabet = data.stems[paradigms.first_rows[stems]], network.symbols.inventory.segments
    for batch in words.buckets(network.batch_roles):
        reading = Reading.of(words[batch], network.symbols)
        written = cache(lambda rule, reading=reading: decode(network.write(reading, rule), alphabet))
        for tag in paradigms.inflected:
            shares = network.gate(reading, [paradigms.tags[tag]] * len(batch)).cpu().numpy()
            for at, rule in np.argwhere(shares > _LEAST).tolist():
                if output := written(rule)[at]:
                    cell = found[stems[batch[at]]][tag]
                    cell.setdefault(output, Candidate(output)).rules[rule] = float(shares[at, rule])
    return found
