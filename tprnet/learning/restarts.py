"""Training one rule from many random starts at once."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from tprnet.grammar.rules import Rule, Span
from tprnet.layers import AffixLayer, Reading, RuleLayer
from tprnet.learning import templates
from tprnet.learning.descent import Progress, descend
from tprnet.learning.evidence import Evidence, Placed, Slice, best_pieces
from tprnet.learning.losses import MarginalLoss, blended_loss, floored
from tprnet.learning.recipes import Recipe
from tprnet.learning.stages import Stage

_BATCH_CELLS = 40_000  # stem segments times output segments, in a minibatch of the marginal loss
_BATCHES = 2
_RESTART_CELLS = 400_000
_FLOOR = 0.3  # the floor that training rises to, as a share of the mean likelihood


class Restarts:
    """A rule's layers, with a leading axis of restarts, and their training on `evidence`."""

    def __init__(self, evidence: Evidence, stage: Stage, recipe: Recipe, random: np.random.Generator) -> None:
        self.evidence, self.stage, self.recipe, self.random = evidence, stage, recipe, random
        self.inventory, self.device = evidence.symbols.inventory, evidence.symbols.fillers.device
        room = evidence.affix_room()
        if recipe.loss == "marginal":  # very long words and affixes get fewer restarts, to bound the time
            work = evidence.output_symbols.shape[1] * (evidence.stem_symbols.shape[1] + room)
            self.recipe = recipe = replace(recipe, restarts=min(recipe.restarts, max(4, _RESTART_CELLS // work)))
        chain = (
            templates.wide_chain(self.inventory, room, stage.spans)
            if stage.spans
            else templates.paper_chain(self.inventory, room)
        )
        self.rule = RuleLayer(
            chain, self.inventory, templates.readable(self.inventory, stage.detailed), recipe.restarts
        )
        templates.randomise(self.rule, self.inventory, random)
        self.rule.to(self.device)
        self.deleting = None
        if stage.deletes:
            self.deleting = torch.zeros(len(chain.spans), recipe.restarts, device=self.device, requires_grad=True)
        self.costs = (
            torch.from_numpy(templates.weight_costs(self.rule.pivot.scanner, self.inventory)).float().to(self.device)
        )
        self.losses: list[Float[Tensor, "restart"]] = []  # before each step, with the penalties
        self._batches: dict[int, tuple[MarginalLoss, Tensor]] = {}

    def train(self, progress: Progress) -> Iterator[int]:
        """Yields the number of steps taken, after each."""
        parameters = [*self.rule.parameters(), *([] if self.deleting is None else [self.deleting])]
        accumulator = 0.01 if self.recipe.loss == "marginal" else 0.0
        for step in descend(parameters, self._loss, self.recipe.steps, self.recipe.rate, accumulator):
            progress.step()
            yield step

    def placed(self) -> list[list[Placed]]:
        """Each restart's pieces at its best cuts, on all the evidence."""
        found = best_pieces(self.rule, self.evidence.reading)
        for pieces, flags in zip(found, [] if self.deleting is None else (self.deleting > 0).T.tolist(), strict=False):
            spans = [(number, piece) for number, piece in enumerate(pieces) if isinstance(piece, Slice)]
            for number, span in compress(spans, flags):
                pieces[number] = replace(span, deletes=self.stage.deletes)
        return found

    def export(self, restart: int) -> Rule:
        """One restart's rule, unrounded."""
        pieces = list(self.rule.export(restart).pieces)
        for number, (piece, placed) in enumerate(zip(pieces, self.placed()[restart], strict=True)):
            if isinstance(piece, Span) and isinstance(placed, Slice):
                pieces[number] = replace(piece, changes=placed.deletes)
        return Rule(tuple(pieces))

    def _loss(self, step: int) -> Tensor:
        recipe, evidence = self.recipe, self.evidence
        size = min(recipe.batch_size, len(evidence.rows))
        if recipe.loss == "blended":
            rows = self.random.choice(len(evidence.rows), size, replace=False)
            outputs = torch.from_numpy(evidence.outputs[rows].padded()).to(self.device)
            loss = blended_loss(self.rule, Reading.of(evidence.stems[rows], evidence.symbols), outputs)
        else:
            marginal, focus = self._batch(step)
            loss = floored(marginal.likelihood(self.deleting), _FLOOR * min(1, (step / 30) ** 3), focus)
        if recipe.scanner_penalty:
            weights = torch.cat([scanner.weights for scanner in self.rule.scanners], dim=1)
            loss = loss + recipe.scanner_penalty / size * (weights.abs() @ self.costs).sum(dim=1)
        if recipe.affix_penalty:
            for affix in (piece for piece, _ in self.rule.pieces if isinstance(piece, AffixLayer)):
                loss = loss + recipe.affix_penalty * affix(evidence.symbols).fillers[..., 0].sum(dim=(1, 2))
        self.losses.append(loss.detach())
        return loss.sum()

    def _batch(self, step: int) -> tuple[MarginalLoss, Float[Tensor, "restart batch"]]:
        """The marginal loss cycles through a few fixed minibatches, so that their matches can be kept."""
        evidence, stage = self.evidence, self.stage
        cells = evidence.stem_symbols.shape[1] * evidence.output_symbols.shape[1]
        size = min(self.recipe.batch_size, max(3, _BATCH_CELLS // cells))
        number = step % min(_BATCHES, max(1, round(len(evidence.rows) / size)))
        if number not in self._batches:
            rows = slice(number * size, (number + 1) * size if len(evidence.rows) >= 1.5 * size else None)
            stems, outputs = evidence.stems[rows], evidence.outputs[rows]
            focus = np.ones((self.recipe.restarts, len(stems)))
            if stage.focused:
                growth = evidence.outputs.lengths - evidence.stems.lengths
                focus[1::2] = 0.02 + (growth[rows] == np.resize(growth, len(focus) // 2)[:, None])
            marginal = MarginalLoss(
                self.rule, Reading.of(stems, evidence.symbols), outputs, stage.lenient, stage.deletes
            )
            self._batches[number] = (
                marginal,
                torch.from_numpy(focus / focus.sum(axis=1, keepdims=True)).to(self.device),
            )
        return self._batches[number]
