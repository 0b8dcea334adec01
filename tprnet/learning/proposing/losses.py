"""The two losses on one network. Each gives one number for each restart."""

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import pad

from tprnet.forms.encoding import EMPTY, Words
from tprnet.layers import Reading, RuleLayer
from tprnet.layers.chain import SpanLayer
from tprnet.layers.lattice import Lattice, Matches
from tprnet.layers.semirings import IMPOSSIBLE
from tprnet.learning.proposing.matches import edit_scores, near_matches
from tprnet.learning.recipes import RECIPES, Recipe
from tprnet.tpr import Decoder, SymbolEmbedding


def blended_loss(
    blends: Float[Tensor, "*restart batch blend_role filler"],
    outputs: Int[Tensor, "batch role"],
    symbols: SymbolEmbedding,
    warmth: float = 0.0,
    recipe: Recipe = RECIPES["paper"],
) -> Float[Tensor, "*restart batch"]:
    """The paper's: decode the expected output TPR, and sum the cross-entropy over each word's roles.

    The `recipe`'s warm-up applies in full at a `warmth` of 1, and not at all at 0.
    """
    blends = pad(blends, (0, 0, 0, max(0, outputs.shape[1] - blends.shape[-2])))
    roles = torch.arange(blends.shape[-2]).to(blends)
    wanted = roles[: outputs.shape[1]]
    if warmth * recipe.blur:
        blends = (-0.5 * ((wanted[:, None] - roles) / (warmth * recipe.blur)).square()).softmax(dim=1) @ blends
    blends, targets = blends[..., : len(wanted), :], outputs.expand(*blends.shape[:-2], -1)[..., None]
    if warmth and recipe.by_identity:
        log_probs = (symbols.shares(blends).gather(-1, targets).clamp(min=0) + torch.finfo(torch.float32).eps).log()
    else:
        log_probs = Decoder(symbols).log_probs(blends).gather(-1, targets)
    return -(log_probs[..., 0] * (outputs != EMPTY) * (1 - warmth * (1 - recipe.decay)) ** wanted).sum(dim=-1)


class MarginalLoss:
    """`-log Σ P(cuts) · P(output | cuts)` on one minibatch, whose matches are listed once."""

    def __init__(
        self, rule: RuleLayer, stems: Words, outputs: Words, symbols: SymbolEmbedding, lenient: bool = False
    ) -> None:
        self.rule, self.lattice = rule, Lattice(reading := Reading.of(stems, symbols), outputs)
        found = near_matches(self.lattice, stems, edit_scores(symbols.inventory, lenient))
        first, last = (
            reading.has("start")[:, :-1].flatten()[found.start],
            reading.has("end")[:, 1:].flatten()[found.end],
        )
        self.matches = {}
        for span in (piece for piece, _ in rule.pieces if isinstance(piece, SpanLayer)):
            possible = (first | (span.start is not None)) & (last | (span.end is not None))
            self.matches[span] = Matches(*(column[possible] for column in found))

    def log_likelihood(self) -> Float[Tensor, "restart batch"]:
        return self.lattice.log_likelihood(self.rule, self.matches)


def floored(
    log_likelihood: Float[Tensor, "restart batch"], floor: float, focus: Float[Tensor, "restart batch"]
) -> Float[Tensor, "restart"]:
    """The mean negative log likelihood, with a floor of `floor` times each restart's mean under each pair."""
    level = (log_likelihood.detach() + (floor * focus).log()).logsumexp(dim=1, keepdim=True)
    return -(torch.logaddexp(log_likelihood, level.clamp(min=IMPOSSIBLE)) * focus).sum(dim=1)
