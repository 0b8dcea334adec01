"""Training one rule from many random starts at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from tprnet.forms.encoding import FIRST_SEGMENT, Words
from tprnet.layers import AffixLayer, Reading, RuleLayer
from tprnet.learning.proposing import templates
from tprnet.learning.proposing.descent import descend
from tprnet.learning.proposing.losses import MarginalLoss, blended_loss, floored
from tprnet.learning.recipes import FEW, FLOOR, ORDINARY, Recipe
from tprnet.tpr import SymbolEmbedding


class Chain(NamedTuple):
    """What one round of training may use."""

    name: str
    spans: int = 0  # of a wide chain; 0 for the paper's
    lenient: bool = False  # a span may change, skip or put in a segment


CHAINS = (Chain("paper's chain"), Chain("lenient chain", 2, lenient=True), Chain("wide chain", 3))


class Restarts:
    """A rule's layers, with a leading axis of restarts, and their training on some pairs.

    If they are `focused`, every other restart attends to the pairs that grow by one same number of segments.
    """

    def __init__(
        self,
        stems: Words,
        outputs: Words,
        symbols: SymbolEmbedding,
        chain: Chain,
        recipe: Recipe,
        random: np.random.Generator,
        focused: bool = False,
    ) -> None:
        self.stems, self.outputs, self.symbols, self.chain = stems, outputs, symbols, chain
        self.recipe, self.random, self.focused = recipe, random, focused
        inventory, device, room = symbols.inventory, symbols.fillers.device, affix_room(stems, outputs)
        self.count, self.size = recipe.restarts, recipe.batch_size
        if recipe.loss == "marginal":  # very long words get fewer restarts and smaller minibatches, to bound the time
            longer = max(1, int(outputs.lengths.max()) // (2 * ORDINARY))
            self.count, self.size = (min(n, max(FEW, n // longer**2)) for n in (self.count, self.size))
        template = (
            templates.wide_chain(inventory, room, chain.spans)
            if chain.spans
            else templates.paper_chain(inventory, room)
        )
        self.rule = RuleLayer(template, inventory, templates.readable(inventory, not recipe.rounds), self.count)
        templates.randomise(self.rule, inventory, random, recipe)
        self.rule.to(device)
        self.costs = torch.from_numpy(templates.weight_costs(self.rule.pivot.scanner, inventory)).float().to(device)
        self.losses: list[Float[Tensor, "restart"]] = []  # before each step, with the penalties
        self._batches: dict[int, tuple[MarginalLoss, Tensor]] = {}

    def train(self) -> Iterator[int]:
        """Yields the number of steps taken, after each. Adagrad's sums start where the penalty alone would put them."""
        recipe = self.recipe
        return descend(list(self.rule.parameters()), self._loss, recipe.steps, recipe.rate, recipe.scanner_penalty**2)

    def _loss(self, step: int) -> Tensor:
        recipe, size = self.recipe, min(self.size, len(self.stems))
        if recipe.loss == "blended":
            rows = self.random.choice(len(self.stems), size, replace=False)
            outputs = torch.from_numpy(self.outputs[rows].padded()).to(self.costs.device)
            warmth = max(0, 1 - step / (recipe.warm_up * recipe.steps)) if recipe.warm_up else 0
            blends = self.rule(Reading.of(self.stems[rows], self.symbols))
            loss = blended_loss(blends, outputs, self.symbols, warmth, recipe).mean(dim=1)
        else:
            marginal, focus = self._batch(step)
            loss = floored(marginal.log_likelihood(), FLOOR * min(1, (2 * step / Recipe.steps) ** 3), focus)
        if recipe.scanner_penalty:
            weights = torch.cat([scanner.weights for scanner in self.rule.scanners], dim=1)
            loss = loss + recipe.scanner_penalty / size * (weights.abs() @ self.costs).sum(dim=1)
        if recipe.affix_penalty:
            for affix in (piece for piece, _ in self.rule.pieces if isinstance(piece, AffixLayer)):
                loss = loss + recipe.affix_penalty * affix(self.symbols).fillers[..., 0].sum(dim=(1, 2))
        self.losses.append(loss.detach())
        return loss.sum()

    def _batch(self, step: int) -> tuple[MarginalLoss, Float[Tensor, "restart batch"]]:
        """The marginal loss takes two fixed minibatches in turn, so that their matches can be kept."""
        count = min(2, max(1, round(len(self.stems) / self.size)))
        if (number := step % count) not in self._batches:
            rows = np.arange(len(self.stems))[: 2 * self.size][number::count]
            focus = np.ones((self.count, len(rows)))
            if self.focused:
                growth = self.outputs.lengths - self.stems.lengths
                focus[1::2] = 1 / len(rows) ** 2 + (growth[rows] == np.resize(growth, self.count // 2)[:, None])
            marginal = MarginalLoss(self.rule, self.stems[rows], self.outputs[rows], self.symbols, self.chain.lenient)
            self._batches[number] = (
                marginal,
                torch.from_numpy(focus / focus.sum(axis=1, keepdims=True)).to(self.costs.device),
            )
        return self._batches[number]


def affix_room(stems: Words, outputs: Words) -> int:
    """Room for what most outputs hold besides runs of three segments of their stems, and for one more."""
    given, written = stems[: Recipe.batch_size].padded(), outputs[: Recipe.batch_size].padded()
    same = np.pad(
        (given[:, :, None] == written[:, None]) & (given >= FIRST_SEGMENT)[..., None], ((0, 0), (1, 1), (1, 1))
    )
    threes = np.pad((same[:, :-2, :-2] & same[:, 1:-1, 1:-1] & same[:, 2:, 2:]).any(axis=1), ((0, 0), (1, 1)))
    copied = (threes[:, :-2] | threes[:, 1:-1] | threes[:, 2:]).sum(axis=1)
    return int(np.quantile(outputs.lengths[: len(copied)] - copied, 1 - 1 / (2 * FEW), method="higher")) + 1
