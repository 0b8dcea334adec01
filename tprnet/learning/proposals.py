"""One round of training, and the rules that its restarts propose."""

from typing import NamedTuple

import numpy as np

from tprnet.grammar.rules import Rule
from tprnet.learning.descent import Progress
from tprnet.learning.evidence import DERIVED, Evidence
from tprnet.learning.recipes import Recipe
from tprnet.learning.restarts import Restarts
from tprnet.learning.rounding import drafts, merit, round_draft
from tprnet.learning.stages import Stage

_FIRST_CHECK, _CHECK_EVERY = 8, 4  # steps
_SETTLING = 36  # from this step, training stops if no restart has changed for two checks
_AGREEING = 2  # restarts that must derive every pair before training stops; three times as many on few pairs
_FEW_PAIRS, _MANY_PAIRS = 20, 120
_UNROUNDED_GAIN = 0.1  # the share of pairs by which raw weights must beat every rounded rule to be proposed


class Round(NamedTuple):
    rules: list[Rule]  # the best first
    unrounded: list[Rule]  # the best restart as it is, if rounding loses much or is not wanted
    curve: list[float]  # the loss of the best restart at each step


def propose(evidence: Evidence, stage: Stage, recipe: Recipe, random: np.random.Generator, progress: Progress) -> Round:
    """Train until enough restarts derive the pairs, or until their cuts stop changing."""
    restarts, size = Restarts(evidence, stage, recipe, random), len(evidence.rows)
    rounding = recipe.rounding and recipe.loss == "marginal"
    # On many pairs few rules fit them all, so the first restarts that do are enough, and are sought early.
    ample = size >= _MANY_PAIRS
    first_check = _CHECK_EVERY if ample else _FIRST_CHECK
    rounded: dict[object, Rule] = {}
    derived: dict[Rule, int] = {}
    complete: set[int] = set()
    history: list[list[float]] = []
    for step in restarts.train(progress):
        if step < recipe.steps and (not rounding or step < first_check or step % _CHECK_EVERY):
            continue
        placed = restarts.placed()
        fits = np.array([evidence.fit(pieces, stage.lenient, strict=False) for pieces in placed])
        totals = fits.sum(axis=1)
        history.append(totals.tolist())
        settled = step == recipe.steps or (step >= _SETTLING and history[-1] == history[-3])
        promising = totals >= (1e-3 if settled else max(0.5 * size, 0.7 * totals.max()))
        if step < min(_FIRST_CHECK, recipe.steps):
            promising = totals > size - 0.5
        for restart in np.flatnonzero(promising & rounding).tolist():
            if ample and len(complete) >= 2 * _AGREEING:
                break
            for draft in drafts(evidence, placed[restart], fits[restart] > DERIVED):
                if draft.key not in rounded:
                    rules = round_draft(evidence, draft, stage.lenient)
                    derived |= {rule: evidence.derives(rule.pieces, stage.lenient).sum() for rule in rules}
                    rounded[draft.key] = rules[0]
                if derived[rounded[draft.key]] == size:
                    complete.add(restart)
        if settled or len(complete) >= _AGREEING * (3 if size < _FEW_PAIRS else 1):
            break
    # By pairs derived, and only then by loss: a near miss that derives nothing can have the best likelihood.
    best = int(np.lexsort((restarts.losses[-1].cpu().numpy(), -totals.round(3)))[0])
    rounding_loses = not stage.lenient and totals[best] > max(derived.values(), default=0) + _UNROUNDED_GAIN * size
    return Round(
        sorted(derived, key=lambda rule: (-round(merit(evidence, rule, stage.lenient), 6), repr(rule))),
        [restarts.export(best)] if not rounding or rounding_loses else [],
        [round(float(loss[best]), 4) for loss in restarts.losses],
    )
