"""What the gate knows about particular stems: their variants, and the class that their other cells reveal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from tprnet.forms.dataset import Dataset
from tprnet.forms.segmenter import spell
from tprnet.grammar.rules import Entry, Grammar
from tprnet.layers import Network, Reading
from tprnet.learning.cell_links import CellLinks
from tprnet.learning.descent import descend
from tprnet.learning.pool import derived_by

_MOST_STEMS = 600  # that the links between cells are trained on
_LEAST = 1e-3  # the share of an option that the gate rules out
_PRIOR = 1.0  # the L2 penalty on a link
_NOTABLE = 0.1  # a class that moves no probability by this much is not listed


class Observed(NamedTuple):
    gated: Float[Tensor, "stem option"]  # the gate's shares
    taken: Float[Tensor, "stem option"]  # the options that the stem's cells take
    owner: Int[Tensor, "row"]  # the stem of each derived row
    right: Bool[Tensor, "row option"]  # the options that derive it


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


def class_entries(
    grammar: Grammar, data: Dataset, random: np.random.Generator, device: torch.device
) -> Iterator[Entry]:
    """The shares of each tag's rules for each stem, given the rules that the stem's other cells take.

    The links between cells are trained by gradient descent, to predict each cell from the stem's others.
    """
    if not data.corpus.tags or len(grammar.tags) in (1, len({(case.tags, case.rule) for case in grammar.cases})):
        return
    links, network = CellLinks(grammar), Network(grammar, data.inventory).to(device)
    spellings, first_rows, stem_of = np.unique(np.array(list(map(spell, data.corpus.stems)), object), True, True)
    rows_of = np.split(np.argsort(stem_of, kind="stable"), np.cumsum(np.bincount(stem_of))[:-1])
    row_tags = torch.tensor(list(map(grammar.tags.index, data.corpus.tags)))
    derived = torch.from_numpy(derived_by(grammar, data, np.arange(len(data)), device))

    def observe(stems: np.ndarray) -> Observed:
        reading = Reading.of(data.stems[first_rows[stems]], network.symbols)
        by_tag = torch.stack([network.gate(reading, [tags] * len(stems)).cpu() for tags in grammar.tags], dim=1)
        gated = by_tag[:, links.tag_of, links.rule_of] + _LEAST
        rows = np.concatenate([rows_of[stem] for stem in stems])
        owner = torch.from_numpy(np.repeat(np.arange(len(stems)), [len(rows_of[stem]) for stem in stems]))
        right = derived[rows][:, links.rule_of] & (row_tags[rows, None] == links.tag_of)
        taken = torch.zeros_like(gated).index_add(0, owner, torch.nn.functional.normalize(right * gated[owner], 1, 1))
        return Observed(gated, taken.clamp(max=1), owner[right.any(dim=1)], right[right.any(dim=1)])

    seen = observe(random.permutation(len(spellings))[:_MOST_STEMS])

    def loss(_: int) -> Tensor:
        likelihood = (links(seen.gated, seen.taken)[seen.owner] * seen.right).sum(dim=1)
        return _PRIOR * sum(parameter.square().sum() for parameter in links.parameters()) - likelihood.log().sum()

    for _ in descend(list(links.parameters()), loss, steps=80, rate=0.3):
        pass
    for stems in data.stems[first_rows].buckets(cells=10_000):
        gated, taken, _, _ = observe(stems)
        found = links(gated, taken) * (gated @ links.same_tag).clamp(max=1)
        moved = ((found - gated).abs() > _NOTABLE).float() @ torch.eye(len(grammar.tags))[links.tag_of]
        for stem, tag in moved.nonzero().tolist():
            options = links.tag_of == tag
            shares = zip(links.rule_of[options].tolist(), found[stem, options].tolist(), strict=True)
            listed = tuple((rule, round(share, 3)) for rule, share in shares if share > 0.005)
            yield Entry(spellings[stems[stem]], grammar.tags[tag], listed)
