"""What the gate knows about particular stems: their variants, and the class that their other cells reveal."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from tprnet.forms.dataset import Dataset
from tprnet.forms.segmenter import spell
from tprnet.grammar.rules import Affix, Entry, Grammar, Rule
from tprnet.layers import Network, Reading
from tprnet.learning.descent import descend
from tprnet.learning.halves import halves
from tprnet.learning.pool import derived_by

_MOST_STEMS = 600  # that the links between cells are trained on
_ALIKE = 3.0  # how much more freely links grow between rules that are alike
_PRIOR = 0.3  # the L2 penalty on a link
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


def class_entries(
    grammar: Grammar, data: Dataset, random: np.random.Generator, device: torch.device
) -> Iterator[Entry]:
    """The shares of each tag's rules for each stem, given the rules that the stem's other cells take.

    An option is a tag with one of its rules. A link from each option to each of another tag is added to the
    gate's log shares, and trained by gradient descent to predict each cell from the stem's others.
    """
    options = list(dict.fromkeys((case.tags, case.rule) for case in grammar.cases))
    if not data.corpus.tags or len(grammar.tags) in (1, len(options)):
        return
    tag_of = torch.tensor([grammar.tags.index(tags or "") for tags, _ in options])
    rule_of = torch.tensor([rule for _, rule in options])
    spellings, first_rows, stem_of = np.unique(np.array(list(map(spell, data.corpus.stems)), object), True, True)
    row_tags = torch.tensor([grammar.tags.index(tags) for tags in data.corpus.tags])
    derived = torch.from_numpy(derived_by(grammar, data, np.arange(len(data)), device))
    rows_of = np.split(np.argsort(stem_of, kind="stable"), np.cumsum(np.bincount(stem_of))[:-1])
    network = Network(grammar, data.inventory).to(device)

    def observe(stems: np.ndarray) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The gate's shares and the options taken, for each stem; and each of their rows' stem and options."""
        reading = Reading.of(data.stems[first_rows[stems]], network.symbols)
        gated = torch.stack([network.gate(reading, [tags] * len(stems)).cpu() for tags in grammar.tags], dim=1)
        prior = gated[:, tag_of, rule_of] + 1e-3
        rows = np.concatenate([rows_of[stem] for stem in stems])
        owner = torch.from_numpy(np.repeat(np.arange(len(stems)), [len(rows_of[stem]) for stem in stems]))
        right = derived[rows][:, rule_of] & (row_tags[rows, None] == tag_of)
        taken = torch.nn.functional.normalize(right * prior[owner], p=1, dim=1)
        return (
            prior,
            torch.zeros_like(prior).index_add(0, owner, taken).clamp(max=1),
            owner[right.any(1)],
            right[right.any(1)],
        )

    across = tag_of[:, None] != tag_of
    # Links that many pairs of options share are learned from all of them.
    fronts, backs = (
        _numbered(half) for half in zip(*(halves(grammar.rules[rule]) for _, rule in options), strict=True)
    )
    groupings = [
        torch.arange(len(options)),
        fronts,
        backs,
        _numbered(list(zip(tag_of.tolist(), fronts.tolist(), strict=True))),
        _numbered(list(zip(tag_of.tolist(), backs.tolist(), strict=True))),
    ]
    links = [torch.zeros(int(group.max()) + 1, int(group.max()) + 1, requires_grad=True) for group in groupings]
    alike = torch.stack(
        [_likeness(grammar.rules)[rule_of][:, rule_of], *((half[:, None] == half).float() for half in (fronts, backs))]
    )
    by_tags = torch.zeros(len(alike), len(grammar.tags), len(grammar.tags), requires_grad=True)
    overall = torch.zeros(len(alike), 1, 1, requires_grad=True)
    parameters = [*links, by_tags, overall]

    def shares(
        prior: Float[Tensor, "stem option"], taken: Float[Tensor, "stem option"]
    ) -> Float[Tensor, "stem option"]:
        weights = ((overall + by_tags[:, tag_of][:, :, tag_of]) * _ALIKE * alike).sum(dim=0)
        weights = weights + sum(link[group][:, group] for link, group in zip(links, groupings, strict=True))
        odds = prior * (taken @ (across * weights)).clamp(-30, 30).exp()
        return odds / (odds @ (~across).float())

    prior, taken, owner, right = observe(random.permutation(len(spellings))[:_MOST_STEMS])

    def loss(_: int) -> Tensor:
        penalty = _PRIOR * sum(parameter.square().sum() for parameter in parameters)
        return penalty - (shares(prior, taken)[owner] * right).sum(dim=1).log().sum()

    for _ in descend(parameters, loss, steps=80, rate=0.4):
        pass
    for stems in data.stems[first_rows].buckets(cells=10_000):
        prior, taken, _, _ = observe(stems)
        totals = prior @ (~across).float()
        found = shares(prior, taken) * totals.clamp(max=1)
        moved = torch.zeros(len(stems), len(grammar.tags)).index_add(
            1, tag_of, ((found - prior).abs() > _NOTABLE).float()
        )
        for stem, tag in moved.nonzero().tolist():
            listed = zip(rule_of[tag_of == tag].tolist(), found[stem, tag_of == tag].tolist(), strict=True)
            yield Entry(
                spellings[stems[stem]], grammar.tags[tag], tuple((r, round(s, 3)) for r, s in listed if s > 0.005)
            )


def _numbered(items: Sequence[Hashable]) -> Int[Tensor, "item"]:
    numbers: dict[Hashable, int] = {}
    return torch.tensor([numbers.setdefault(item, len(numbers)) for item in items])


def _likeness(rules: Sequence[Rule]) -> Float[Tensor, "rule rule"]:
    """The cosine between rules, as bags of cuts, changes and affix segments. Cells of one class tend to share them."""
    bags = [
        Counter(
            part
            for piece in rule.pieces
            for part in (
                piece.segments
                if isinstance(piece, Affix)
                else [(piece.start, piece.end, piece.reduplicant), *(c.operation for c in piece.changes)]
            )
        )
        for rule in rules
    ]
    parts = list(dict.fromkeys(part for bag in bags for part in bag))
    vectors = torch.nn.functional.normalize(torch.tensor([[float(bag[part]) for part in parts] for bag in bags]), dim=1)
    return vectors @ vectors.T
