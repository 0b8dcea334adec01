"""How the rule and the stem alternant that one cell of a paradigm takes bear on the stem's other cells."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import torch
from einops import einsum
from jaxtyping import Float, Int
from torch import Tensor, nn

from tprnet.grammar.rules import Affix, Grammar, Rule
from tprnet.learning.descent import descend
from tprnet.learning.halves import halves

_ALIKE = 2.0  # how much more freely links grow between rules that are alike
_TRUST = 0.85  # the power that the gate's shares are raised to: its conditions were chosen on these same pairs


class CellLinks(nn.Module):
    """An option is a tag with one of its rules. A link from each option taken adds to the log odds of the others.

    Links are sums of weights that many pairs of options share: by their rules' halves, and by how alike their
    rules are, for each two tags and for each part (such as `PL`) that both tags have.
    """

    def __init__(self, grammar: Grammar) -> None:
        super().__init__()
        options = list(dict.fromkeys((case.tags or "", case.rule) for case in grammar.cases))
        tags, rules = [tag for tag, _ in options], [grammar.rules[rule] for _, rule in options]
        self.tag_of = torch.tensor(list(map(grammar.tags.index, tags)))
        self.rule_of = torch.tensor([rule for _, rule in options])
        self.same_tag = (self.tag_of[:, None] == self.tag_of).float()

        fronts, backs = zip(*map(halves, rules), strict=True)
        kinds = [options, fronts, backs, list(zip(tags, fronts, strict=True)), list(zip(tags, backs, strict=True))]
        self.groupings = list(map(_numbered, kinds))
        self.links = nn.ParameterList(torch.zeros(*[int(group.max()) + 1] * 2) for group in self.groupings)

        copying = _numbered([any(span.reduplicant for span in rule.spans) for rule in rules])
        same = [(group[:, None] == group).float() for group in (*self.groupings[1:3], copying)]
        self.alike = torch.stack([*same, *(_cosines(list(map(_bag, each))) for each in (fronts, backs))])
        parts = sorted({part for tag in grammar.tags for part in tag.split(";")})
        self.parts = torch.tensor([[1.0, *(part in tag.split(";") for part in parts)] for tag in grammar.tags])
        self.by_tags = nn.Parameter(torch.zeros(len(self.alike), len(grammar.tags), len(grammar.tags)))
        self.by_parts = nn.Parameter(torch.zeros(len(self.alike), len(parts) + 1))

    def forward(
        self, gated: Float[Tensor, "stem option"], taken: Float[Tensor, "stem option"]
    ) -> Float[Tensor, "stem option"]:
        """The share of each option within its tag, given the gate's shares and the options that other cells take."""
        shared = _shared(self.by_parts, self.parts)
        weights = ((self.by_tags + shared)[:, self.tag_of][:, :, self.tag_of] * _ALIKE * self.alike).sum(dim=0)
        weights = weights + sum(link[group][:, group] for link, group in zip(self.links, self.groupings, strict=True))
        odds = gated**_TRUST * (taken @ ((1 - self.same_tag) * weights)).clamp(-30, 30).exp()
        return odds / (odds @ self.same_tag)


class AlternantLinks(nn.Module):
    """Each cell that only an alternant derives, or only its stem, adds to its log odds in the other cells."""

    def __init__(self, parts: Float[Tensor, "tag part"]) -> None:
        super().__init__()
        self.parts = parts
        self.by_tags = nn.Parameter(torch.zeros(2, len(parts), len(parts)))
        self.by_parts = nn.Parameter(torch.zeros(2, parts.shape[1]))
        self.bias = nn.Parameter(torch.zeros(parts.shape[1]))

    def forward(self, shown: Float[Tensor, "2 alternant tag"]) -> Float[Tensor, "alternant tag"]:
        """Each alternant's odds against its stem."""
        weights = (self.by_tags + _ALIKE * _shared(self.by_parts, self.parts)) * (1 - torch.eye(len(self.parts)))
        return ((shown @ weights).sum(dim=0) + _ALIKE * self.parts @ self.bias).clamp(-30, 30).exp()


def train_links(links: nn.Module, likelihoods: Callable[[], Float[Tensor, "row"]], prior: float) -> None:
    """Raise the cells' `likelihoods`, under an L2 penalty of `prior` on each link."""

    def loss(_: int) -> Tensor:
        return prior * sum(each.square().sum() for each in links.parameters()) - likelihoods().log().sum()

    for _ in descend(list(links.parameters()), loss, steps=80, rate=0.3):
        pass


def _shared(weights: Float[Tensor, "kind part"], parts: Float[Tensor, "tag part"]) -> Float[Tensor, "kind tag tag"]:
    """For each two tags, the sum of the weights of the parts that both have."""
    return einsum(weights, parts, parts, "kind part, one part, other part -> kind one other")


def _numbered(items: Sequence[Hashable]) -> Int[Tensor, "item"]:
    numbers: dict[Hashable, int] = {}
    return torch.tensor([numbers.setdefault(item, len(numbers)) for item in items])


def _bag(rule: Rule) -> Counter[Hashable]:
    """A rule's affix segments, spans and changes, in no order."""
    bag: Counter[Hashable] = Counter(change.operation for change in rule.changes)
    for piece in rule.pieces:
        bag.update(piece.segments if isinstance(piece, Affix) else [(piece.start, piece.end, piece.reduplicant)])
    return bag


def _cosines(bags: Sequence[Counter[Hashable]]) -> Float[Tensor, "bag bag"]:
    items = list(dict.fromkeys(item for bag in bags for item in bag))
    vectors = nn.functional.normalize(torch.tensor([[float(bag[item]) for item in items] for bag in bags]), dim=1)
    return vectors @ vectors.T
