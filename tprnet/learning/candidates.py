"""The outputs that a cell of a paradigm might have, from the gate's rules and from analogy, with the cues for each."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from jaxtyping import Bool

from tprnet.forms.dataset import Dataset
from tprnet.forms.encoding import decode
from tprnet.forms.segmenter import Segments
from tprnet.layers import Network, Reading
from tprnet.learning.edits import shared_start
from tprnet.learning.paradigms import STEM, Paradigms, Proposal, Source

OWN_CUES, SOURCE_CUES = 6, 6
_SURE = 0.9  # a cell is left to the gate if it gives this much to one rule there, and in each of the stem's others
_LEAST = 1e-3  # the share from which a rule's output is a candidate
_FLOOR = 0.03  # the confidence below which edits hardly differ
_NONE = 5.0  # the one cue for the chance that no candidate is right; so large that its weight is nearly free
_FRONT, _BACK = 5, 4  # the most segments that count as a shared start, and as a shared end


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
        written = [decode(network.write(reading, rule), alphabet) for rule in range(len(network.rules))]
        for tag in paradigms.inflected:
            shares = network.gate(reading, [paradigms.tags[tag]] * len(batch)).cpu().numpy()
            for at, rule in np.argwhere(shares > _LEAST).tolist():
                if output := written[rule][at]:
                    cell = found[stems[batch[at]]][tag]
                    cell.setdefault(output, Candidate(output)).rules[rule] = float(shares[at, rule])
    return found


@lru_cache(maxsize=1 << 14)
def _trigrams(form: Segments) -> frozenset[Segments]:
    return frozenset(zip(("", *form), form, (*form[1:], ""), strict=False))


class Cues:
    """What speaks for a candidate: by itself, and from each cell that it might be built on."""

    def __init__(self, paradigms: Paradigms) -> None:
        self.paradigms = paradigms
        self._witness: dict[tuple[Segments, int | None], int | None] = {}  # the stem that has a trigram, if only one
        for stem, cells in enumerate(paradigms.cells):
            for tag, forms in cells.items():
                for key in ((gram, where) for form in forms for gram in _trigrams(form) for where in (tag, None)):
                    if self._witness.setdefault(key, stem) != stem:
                        self._witness[key] = None

    def of(self, cell: Cell) -> Iterator[tuple[list[float], dict[int, list[float]]]]:
        sources, stem = self.paradigms.sources(cell.stem, cell.tag), _trigrams(self.paradigms.stems[cell.stem])
        familiar = frozenset[Segments]().union(*(_trigrams(source.form) for source in sources))
        marks = [(_trigrams(source.form) - stem, stem - _trigrams(source.form)) for source in sources]
        for candidate in cell.candidates[:-1]:
            grams, confidences = _trigrams(candidate.output), {t: p.confidence for t, p in candidate.proposals.items()}
            logs = {tag: math.log1p(confidence / _FLOOR) for tag, confidence in confidences.items()}
            by_source: dict[int, list[float]] = {}
            for source, (added, lost) in zip(sources, marks, strict=True):
                cues = [
                    logs.get(source.tag, 0) / 3,
                    confidences.get(source.tag, 0),
                    *_likeness(source, candidate.output),
                ]
                cues += [len(added & grams) / 3, len(lost - grams) / 3]
                by_source[source.tag] = list(map(max, cues, by_source[source.tag])) if source.tag in by_source else cues
            new = grams - familiar
            unheard = [sum(self._witness.get((g, t), cell.stem) == cell.stem for g in new) for t in (cell.tag, None)]
            yield [logs.pop(STEM, 0), max(logs.values(), default=0), len(new) / 2, *unheard, 0], by_source
        yield [0.0] * (OWN_CUES - 1) + [_NONE], {}


def _likeness(source: Source, output: Segments) -> tuple[float, float]:
    """How much of their start, and of their end, two forms share."""
    if source.form == output:
        return 1, 1
    front = shared_start(source.form[:_FRONT], output)
    return front / _FRONT, shared_start(source.form[: -_BACK - 1 : -1], output[::-1]) / _BACK
