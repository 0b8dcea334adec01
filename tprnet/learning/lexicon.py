"""What the gate knows about particular stems: their variants, and what their other cells reveal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Bool

from tprnet.forms.dataset import Dataset
from tprnet.forms.segmenter import spell
from tprnet.grammar.rules import Entry, Grammar
from tprnet.layers import Network
from tprnet.layers.gate import Gate
from tprnet.learning.alternants import alternant_entries
from tprnet.learning.cell_links import CellLinks, train_links
from tprnet.learning.paradigms import Paradigms
from tprnet.learning.pool import derived_by

_MOST_STEMS = 600  # that the links between cells are trained on
_PRIOR = 1.0  # the L2 penalty on a link
_NOTABLE = 0.1  # a class that moves no probability by this much is not listed


def variant_entries(
    grammar: Grammar, data: Dataset, variants: Sequence[dict[int, float]], device: torch.device
) -> Iterator[Entry]:
    """For each stem with several outputs, the share of each rule that derives one of them."""
    rows = np.array([row for shares in variants for row in shares], dtype=int)
    derived = dict(zip(rows.tolist(), derived_by(grammar, data, rows, device), strict=True))
    for shares in variants:
        by_rule: Counter[int] = Counter()
        for row, share in shares.items():
            by_rule.update({int(derived[row].argmax()): share} if derived[row].any() else {})
        if by_rule:
            yield Entry(
                spell(data.corpus.stems[row]),
                data.corpus.tags_at(row),
                tuple((r, min(round(s, 6), 1.0)) for r, s in sorted(by_rule.items())),
            )


def paradigm_entries(
    grammar: Grammar,
    data: Dataset,
    predicted: Bool[np.ndarray, "row"],
    random: np.random.Generator,
    device: torch.device,
) -> list[Entry]:
    """The shares of each tag's rules for each stem, and any alternant, given the stem's other cells."""
    has_classes = len({(case.tags, case.rule) for case in grammar.cases}) > len(grammar.tags)
    if len(grammar.tags) < 2 or not grammar.has_pattern or (predicted.all() and not has_classes):
        return []
    paradigms = Paradigms(Network(grammar, data.inventory).to(device), CellLinks(grammar), data)
    if has_classes:
        _link_cells(paradigms, random)
    entries, chances, usage = [], np.zeros(len(data)), torch.zeros(len(paradigms.links.tag_of))
    cells = torch.eye(len(grammar.tags))[paradigms.links.tag_of]
    for seen in paradigms.batches():
        found = paradigms.linked(seen)
        moved = ((found - seen.gated).abs() > _NOTABLE).float() @ cells
        entries += [paradigms.entry(seen.stems[at], tag, found[at]) for at, tag in moved.nonzero().tolist()]
        chances[seen.rows] = seen.chances(seen.gated).numpy()
        usage += seen.gated.sum(dim=0) / len(paradigms.spellings)
    entries += alternant_entries(paradigms, chances, usage, random)
    return _harmless(replace(grammar, lexicon=tuple(entries)), paradigms, predicted)


def _link_cells(paradigms: Paradigms, random: np.random.Generator) -> None:
    """Train the links to predict each cell from the stem's others.

    The tendencies are left out: they were fitted to these same cells, and would seem to need no help.
    """
    links, device = paradigms.links, paradigms.network.symbols.fillers.device
    gate = Gate(replace(paradigms.grammar, tendencies=())).to(device)
    seen = paradigms.observe(random.permutation(len(paradigms.spellings))[:_MOST_STEMS], gate)
    derived = seen.right.any(dim=1)
    train_links(links, lambda: seen.chances(links(seen.gated, seen.taken))[derived], _PRIOR)


def _harmless(grammar: Grammar, paradigms: Paradigms, predicted: Bool[np.ndarray, "row"]) -> list[Entry]:
    """The grammar's entries, less those that write nothing, or spoil a pair that is `predicted` without them."""
    data, spellings = paradigms.data, paradigms.spellings[paradigms.stem_of]
    corpus, segments = data.corpus, data.inventory.segments
    row_of = {spelling: row for row, spelling in enumerate(spellings)}
    right = {(spellings[row], corpus.tags_at(row)): row for row in np.flatnonzero(predicted).tolist()}

    def is_harmless(key: tuple[str, str | None]) -> bool:
        output = grammar.apply(data.stems.segments(row_of[key[0]], segments), data.inventory, key[1])
        return output == data.outputs.segments(right[key], segments) if key in right else bool(output)

    return [entry for key, entry in grammar.entries.items() if is_harmless(key)]
