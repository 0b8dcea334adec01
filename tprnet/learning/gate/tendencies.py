"""Tendencies: weighted tests that tilt the gate's odds, where no condition decides between rules."""

from collections.abc import Iterator
from dataclasses import replace
from math import e, log2

import numpy as np
from jaxtyping import Bool, Float

from tprnet.grammar.conditions import Condition
from tprnet.learning.gate.cases import stem_tests
from tprnet.learning.objective import Cell, Gate, Hypothesis, Tilt
from tprnet.learning.recipes import FEW, HEDGE, SPREAD, TENDENCIES


def tilted(now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
    """The gate with one more tendency each time: the test along which the likelihood is steepest, for its bits."""
    gate, tally = now.gates[cell], now.tally(cell)
    if len(rules := gate.rules) < 2 or gate.tilts:
        return
    own = np.array([[case.rule == rule for case in gate.cases] for rule in rules])
    rows = np.flatnonzero(~now.left(cell))
    shares, counts = (own @ tally.shares)[:, rows], cell.weights[rows]
    taken = own[:, tally.taken[rows]]  # a pair speaks for the first rule that derives it
    tests, reached = stem_tests(cell)
    conditions: list[Condition] = [()]
    weights = np.zeros((1, len(rules)))
    while len(conditions) < TENDENCIES:
        met = np.array([cell.met(when)[rows] for when in conditions])
        chances = _chances(shares, weights, met)
        slopes, curves = counts * (taken - chances), counts * chances * (1 - chances)
        total = curves.sum(axis=1, keepdims=True)

        def gain(sums: Float[np.ndarray, "statistic *option"], weight: float, total: np.ndarray = total) -> np.ndarray:
            slope, curve = sums.reshape(2, len(total), -1)
            curve = curve * (1 - curve / (total + 1 / SPREAD**2))  # the rules' overall odds will make up for the rest
            return (log2(e) / 2 * slope**2 / (curve + 1 / SPREAD**2)).sum(axis=0).reshape(sums.shape[1:]) / weight**0.5

        found = tests.best(reached[rows], np.vstack([slopes, curves]), gain, depth=1, price=HEDGE, bounded=False)
        if found.gain <= 0 or found.condition in conditions:
            return
        conditions.append(found.condition)
        met = np.vstack([met, cell.met(found.condition)[rows]])
        weights = _fitted(shares, np.pad(weights, ((0, 1), (0, 0))), met, taken * counts)
        tilts = [Tilt(when, tuple(its.round(2).tolist())) for when, its in zip(conditions, weights, strict=True)]
        yield replace(now, gates={**now.gates, cell: Gate(gate.cases, (*tilts[1:], tilts[0]))})


def _chances(
    shares: Float[np.ndarray, "rule row"], weights: Float[np.ndarray, "cue rule"], met: Bool[np.ndarray, "cue row"]
) -> Float[np.ndarray, "rule row"]:
    odds = shares * np.exp(weights.T @ met)
    return odds / odds.sum(axis=0)


def _fitted(
    shares: Float[np.ndarray, "rule row"],
    weights: Float[np.ndarray, "cue rule"],
    met: Bool[np.ndarray, "cue row"],
    taken: Float[np.ndarray, "rule row"],
) -> Float[np.ndarray, "cue rule"]:
    """The likeliest weights under their prior, by half steps of Newton's method for all the rules at once."""
    counts, prior = taken.sum(axis=0), np.eye(len(met)) / SPREAD**2
    for _ in range(2 * FEW):
        chances = _chances(shares, weights, met)
        slopes = (taken - counts * chances) @ met.T - weights.T @ prior
        curves = (met * (counts * chances * (1 - chances))[:, None]) @ met.T + prior
        weights = weights + np.linalg.solve(curves, slopes[..., None])[..., 0].T / 2
    return weights
