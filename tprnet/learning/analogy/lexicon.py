"""What the gate knows about particular stems: their variants, and what their other cells reveal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool

from tprnet.datasets.dataset import Dataset
from tprnet.forms import limits
from tprnet.forms.segmenter import Segments
from tprnet.grammar.rules import Entry, Grammar, Rule
from tprnet.layers import Network
from tprnet.learning.analogy.candidates import Candidate, Cell, doubtful_cells
from tprnet.learning.analogy.cell_cues import CellCues
from tprnet.learning.analogy.cell_links import CellLinks
from tprnet.learning.analogy.classes import Classes
from tprnet.learning.analogy.paradigms import Paradigms
from tprnet.learning.checking import deriving
from tprnet.learning.proposing.descent import Progress
from tprnet.learning.recipes import FAINT, FEW, SAMPLE

_AT_ONCE = FEW * SAMPLE  # cells; the links are trained on the first so many that are attested
_NOTABLE = FEW * FAINT  # a cell is listed if some probability moves by this much, and an edit if it has this much
_LISTED = FAINT / FEW  # the least share that is listed for one of the gate's rules
_confidence = attrgetter("confidence")


class _Listing(NamedTuple):
    stem: Segments
    tag: int
    base: Segments
    shares: dict[Rule, float]  # the likeliest first


def variant_entries(grammar: Grammar, data: Dataset, device: torch.device) -> Iterator[Entry]:
    """For each stem with several outputs, the share of each rule that derives one of them."""
    if not (rows := [row for shares in data.variants for row in shares]):
        return
    derived, entries = deriving(Network(grammar, data.inventory).to(device), data, np.array(rows)), []
    for shares in data.variants:
        by_rule: Counter[int] = Counter()
        for row, share in shares.items():
            by_rule.update(dict.fromkeys(derived[row][:1], share))
        listed = tuple((rule, min(round(share, 6), 1.0)) for rule, share in sorted(by_rule.items()))
        entries += [
            Entry(data.inventory.segmenter.key(data.corpus.stems[row]), data.corpus.tags_at(row), listed)
        ] * bool(listed)
    yield from sorted(entries, key=lambda entry: (entry.stem, entry.tags or ""))


def with_analogies(
    grammar: Grammar,
    data: Dataset,
    predicted: Bool[np.ndarray, "row"],
    random: np.random.Generator,
    device: torch.device,
    progress: Progress,
) -> Grammar:
    """`grammar` with an entry for each cell that the stem's other cells bear on, and any rules that those need."""
    has_classes = len({(case.tags, case.rule) for case in grammar.cases}) > len(grammar.tags)
    if len(grammar.tags) < 2 or not grammar.has_pattern or (predicted.all() and not has_classes):
        return grammar
    paradigms = Paradigms(data, grammar.tags, random)
    found = (
        _listing(grammar, paradigms, *each) for each in _weighed(grammar, paradigms, data, predicted, device, progress)
    )
    listings = list(filter(None, found))
    needed = Counter(rule for listing in listings for rule in listing.shares)
    rules = tuple(dict.fromkeys([*grammar.rules, *dict(needed.most_common())]))[: limits.RULES]
    numbers = {rule: number for number, rule in enumerate(rules)}
    entries = (
        Entry(
            data.inventory.spell(stem),
            grammar.tags[tag],
            tuple((numbers[rule], round(share, 3)) for rule, share in shares.items()),
            () if base == stem else base,
        )
        for stem, tag, base, shares in listings
        if shares.keys() <= numbers.keys()
    )
    return replace(grammar, rules=rules, lexicon=tuple(sorted(entries, key=lambda entry: (entry.stem, entry.tags))))


def _weighed(
    grammar: Grammar,
    paradigms: Paradigms,
    data: Dataset,
    predicted: Bool[np.ndarray, "row"],
    device: torch.device,
    progress: Progress,
) -> Iterator[tuple[Cell, list[float]]]:
    """The cells that are unattested or mispredicted, each with the probabilities of its candidates."""
    network, links = Network(grammar, data.inventory).to(device), CellLinks(paradigms.parts)
    cues = CellCues(paradigms, Classes(paradigms, deriving(network, data, np.arange(len(data)))))
    attested, wanted = paradigms.attested, np.ones_like(paradigms.attested)
    wanted[paradigms.stem_of[predicted], paradigms.tag_of[predicted]] = False

    sample = range(np.searchsorted(attested.sum(axis=1).cumsum(), _AT_ONCE, side="right") or 1)
    if not (cells := list(doubtful_cells(paradigms, network, data, sample, attested))):
        return
    links.fit(cells, cues.table(cells), progress)
    step = -(-_AT_ONCE // len(grammar.tags))
    for first in range(0, len(attested), step):
        progress.step()
        stems = range(first, min(first + step, len(attested)))
        if cells := list(doubtful_cells(paradigms, network, data, stems, wanted)):
            chances = links(cues.table(cells)).exp().split([len(cell.candidates) for cell in cells])
            yield from zip(cells, map(torch.Tensor.tolist, chances), strict=True)


def _listing(grammar: Grammar, paradigms: Paradigms, cell: Cell, chances: Sequence[float]) -> _Listing | None:
    """The likeliest output, and the others that start from the same form. None if the gate does as well."""
    ranked = sorted(zip(chances, cell.candidates[:-1], strict=False), key=lambda each: -each[0])
    if len(cell.attested) > 1 or not ranked or ranked[0][0] < _LISTED:
        return None
    stem, best = paradigms.stems[cell.stem], ranked[0][1]
    if best is cell.usual and all(abs(chance - candidate.share) < _NOTABLE for chance, candidate in ranked):
        return None
    base = stem if best.rules else max(best.proposals.values(), key=_confidence).source.form

    def writer(candidate: Candidate, chance: float) -> Rule | None:
        if base == stem and candidate.rules:
            return grammar.rules[max(candidate.rules, key=candidate.rules.__getitem__)]
        proposals = [each for each in candidate.proposals.values() if each.source.form == base]
        notable = candidate is best or chance >= _NOTABLE
        return max(proposals, key=_confidence).analogy.rule if proposals and notable else None

    shares = {rule: chance for chance, candidate in ranked if chance >= _LISTED and (rule := writer(candidate, chance))}
    return _Listing(stem, cell.tag, base, shares)
