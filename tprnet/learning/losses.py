"""The two losses on one network. Each gives one number for each restart."""

from collections.abc import Mapping

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import pad

from tprnet.forms.encoding import EMPTY, Words
from tprnet.grammar.changes import Change
from tprnet.layers import Reading, RuleLayer
from tprnet.layers.chain import SpanLayer
from tprnet.layers.lattice import Lattice
from tprnet.learning.evidence import kept_places, match_scores
from tprnet.tpr import Decoder

_LEAST_MATCH = np.log(0.02)  # a span that writes the output less surely than this is dropped
_NEAR_EDGE = 12  # in a longer word than twice this whose segments repeat a lot, only these gaps are tried
_MOST_MATCHES = 60_000


def blended_loss(rule: RuleLayer, stems: Reading, outputs: Int[Tensor, "batch role"]) -> Float[Tensor, "restart"]:
    """The paper's: decode the expected output TPR, and sum the cross-entropy over each word's positions."""
    fillers = rule(stems)
    fillers = pad(fillers, (0, 0, 0, outputs.shape[1] - fillers.shape[2]))
    log_probs = Decoder(stems.symbols).log_probs(fillers).take_along_dim(outputs[None, ..., None], dim=-1)[..., 0]
    return -(log_probs * (outputs != EMPTY)).sum(dim=2).mean(dim=1)


class MarginalLoss:
    """`-log Σ P(cuts) · P(output | cuts)` on one minibatch, whose matches are listed once.

    With `deletes`, each span either makes those deletions or does not, by the logits passed to `likelihood`.
    """

    def __init__(
        self, rule: RuleLayer, stems: Reading, outputs: Words, lenient: bool = False, deletes: tuple[Change, ...] = ()
    ) -> None:
        self.rule, self.lattice = rule, Lattice(stems, outputs)
        scores = match_scores(stems.symbols, lenient)[Decoder(stems.symbols).best(stems.segments)]
        variants = [None, kept_places(stems, deletes)] if deletes else [None]
        pairings = (scores.take_along_dim(self.lattice.written[:, None], dim=2) > -1).sum(dim=(1, 2))
        inland = (stems.roles[:-1] > _NEAR_EDGE) & (stems.roles[:-1] < stems.lengths[:, None] - _NEAR_EDGE)
        crowded = pairings * stems.lengths > _MOST_MATCHES
        anywhere = stems.gaps & ~(inland & crowded[:, None])
        first, last = stems["start"][:, :-1] > 0.5, stems["end"][:, 1:] > 0.5
        self.spans = [piece for piece, _ in rule.pieces if isinstance(piece, SpanLayer)]
        found = {
            (from_edge, to_edge): [
                self.lattice.matches(
                    scores, first if from_edge else anywhere, last if to_edge else anywhere, _LEAST_MATCH, kept
                )
                for kept in variants
            ]
            for from_edge, to_edge in {(span.start is None, span.end is None) for span in self.spans}
        }
        self.matches = {span: found[span.start is None, span.end is None] for span in self.spans}

    def likelihood(self, deleting: Float[Tensor, "span restart"] | None = None) -> Float[Tensor, "restart batch"]:
        shares = [[None]] * len(self.spans) if deleting is None else torch.stack([-deleting, deleting], dim=1).sigmoid()
        listed: Mapping = {
            span: list(zip(self.matches[span], share, strict=True))
            for span, share in zip(self.spans, shares, strict=True)
        }
        return self.lattice.likelihood(self.rule, listed)


def floored(
    likelihood: Float[Tensor, "restart batch"], floor: float, focus: Float[Tensor, "restart batch"]
) -> Float[Tensor, "restart"]:
    """The mean negative log likelihood, with a floor of `floor` times each restart's mean under each pair.

    A pair far below the floor stops pulling, so a typo or another allomorph does not bend the rule.
    """
    level = floor * (likelihood.detach() * focus).sum(dim=1, keepdim=True)
    return -((likelihood + level + 1e-300).log() * focus).sum(dim=1)
