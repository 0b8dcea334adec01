"""One round of training, and the rules that its restarts propose."""

from typing import NamedTuple

import numpy as np

from tprnet.grammar.rules import Rule
from tprnet.learning.descent import Progress
from tprnet.learning.evidence import Evidence
from tprnet.learning.recipes import Recipe
from tprnet.learning.restarts import Restarts, Stage
from tprnet.learning.rounding import DERIVED, merit, round_shape, shapes

_FIRST_CHECK, _CHECK_EVERY = 8, 4
_AGREEING = 2  # restarts that must derive every pair before training stops
_UNROUNDED_GAIN = 0.1  # the share of pairs by which raw weights must beat every rounded rule to be proposed


class Round(NamedTuple):
    rules: list[Rule]  # the best first
    unrounded: list[Rule]  # the best restart as it is, if rounding loses much or is not wanted
    curve: list[float]  # the loss of the best restart at each step


def propose(evidence: Evidence, stage: Stage, recipe: Recipe, random: np.random.Generator, progress: Progress) -> Round:
    """Train until enough restarts derive the pairs, or until their cuts stop changing."""
    restarts = Restarts(evidence, stage, recipe, random)
    rounding = recipe.rounding and recipe.loss == "marginal"
    rounded: dict[tuple, Rule] = {}
    merits: dict[Rule, float] = {}
    complete, earlier = set(), None
    for step in restarts.train(progress):
        if step < recipe.steps and (not rounding or step < _FIRST_CHECK or step % _CHECK_EVERY):
            continue
        placed = restarts.placed()
        fits = np.array([evidence.fit(pieces, stage.lenient, strict=False) for pieces in placed])
        totals = fits.sum(axis=1)
        settled = step == recipe.steps or (step >= 36 and step % 8 == 4 and np.array_equal(totals, earlier))  # type: ignore[arg-type]
        earlier = totals if step % 8 == 4 else earlier
        promising = totals >= (1e-3 if settled else max(0.5 * len(evidence.rows), 0.7 * totals.max()))
        for restart in np.flatnonzero(promising & rounding):
            for shape, words, cuts in shapes(placed[restart], fits[restart] > DERIVED):
                key = shape, (evidence.gaps[:, words] == cuts[:, None]).sum(axis=2).argmax(axis=1).tobytes()
                if key not in rounded:
                    found = round_shape(evidence, shape, words, cuts, stage.lenient)
                    merits |= {rule: merit(evidence, rule, stage.lenient) for rule in found}
                    rounded[key] = found[0]
                if _derived(evidence, rounded[key], stage) == len(evidence.rows):
                    complete.add(restart)
        if settled or len(complete) >= (_AGREEING if len(evidence.rows) >= 20 else 3 * _AGREEING):
            break
    best = int(np.lexsort((restarts.losses[-1].cpu().numpy(), -totals.round(3)))[0])
    rules = sorted(merits, key=lambda rule: (-round(merits[rule], 6), repr(rule)))
    lost = totals[best] - max((_derived(evidence, rule, stage) for rule in rules), default=0)
    wanted = not rounding or (not stage.lenient and lost > _UNROUNDED_GAIN * len(evidence.rows))
    return Round(
        rules,
        [restarts.export(best)] if wanted else [],
        [round(float(loss[best]), 4) for loss in restarts.losses],
    )


def _derived(evidence: Evidence, rule: Rule, stage: Stage) -> int:
    return int((evidence.fit(list(map(evidence.place, rule.pieces)), stage.lenient) > DERIVED).sum())
