"""Choosing rules from the candidates, and the cases of the gate, by description length."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor
from torch.nn.functional import logsigmoid

from tprnet.forms.inventory import Inventory, identity
from tprnet.grammar.conditions import Condition, Path
from tprnet.layers.gate import as_logits, first_taker
from tprnet.learning import costs
from tprnet.learning.conditions import TestTable
from tprnet.learning.descent import descend

_RULES_TRIED = 5  # for each new case
_MOST_CASES = 60


def landmark_paths(inventory: Inventory) -> list[Path]:
    """The places in a stem that the gate looks at."""
    paths: list[Path] = [("end",)]
    for edge, on, back in (("start", "next", "previous"), ("end", "previous", "next")):
        segment, vowel = f"{on} segment", f"{on} vowel"
        steps = [[segment] * n for n in (1, 2, 3)] + [[vowel] * n for n in (1, 2, 3, 4)]
        steps += [[vowel, segment], [vowel, segment, segment], [vowel, vowel, segment], [vowel, f"{back} segment"]]
        for mark in map(identity, inventory.of_class("mark")[:4]):
            steps += [[f"{on} {mark}", *[segment] * n] for n in (0, 1, 2)]
        paths += [(edge, *each) for each in steps]
    if "boundary" in inventory.feature_names:
        paths += [("start", *["next root vowel"] * n) for n in (1, 2, 3)]
    if "stress" in inventory.feature_names:
        paths += [("start", "next stressed", *step) for step in ((), ("next segment",), ("previous segment",))]
    return paths


class Choice(NamedTuple):
    rule: int
    condition: Condition
    met: Bool[np.ndarray, "row"]


@dataclass
class Selection:
    """Builds an ordered list of cases for some pairs. A pair takes the first case that it meets and that derives it."""

    derived: Bool[np.ndarray, "row rule"]
    bits: Float[np.ndarray, "rule"]
    weights: Float[np.ndarray, "row"]
    table: TestTable
    paid: Collection[int] = ()  # rules that other tags already use

    def tally(self, cases: Sequence[Choice]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weight that each case derives and that it passes on, and each row's case (-1 for an exception)."""
        taken, hits, misses = np.full(len(self.weights), -1), [], []
        for number, (rule, _, met) in enumerate(cases):
            reached = met & (taken < 0)
            taken[reached & self.derived[:, rule]] = number
            hits.append(self.weights @ (taken == number))
            misses.append(self.weights @ reached - hits[-1])
        return np.array(hits), np.array(misses), taken

    def length(self, cases: Sequence[Choice]) -> float:
        hits, misses, taken = self.tally(cases)
        rules = sum(self._price(rule, ()) for rule in {case.rule for case in cases})
        conditions = sum(costs.CASE + costs.condition_bits(case.condition) for case in cases)
        return rules + conditions + costs.outcome_bits(hits, misses).sum() + costs.EXCEPTION * (self.weights @ (taken < 0))

    def grow(self) -> list[Choice]:
        """Add the best case, at the front or at the back, and drop idle ones, for as long as that saves bits."""
        cases: list[Choice] = []
        while len(cases) < _MOST_CASES:
            options = [self._pruned(option) for option in sorted(self._extensions(cases), key=self.length)[:3]]
            best = min(options, key=self.length, default=cases)
            if self.length(best) > self.length(cases) - 1e-6:
                break
            cases = best
        return cases

    def _price(self, rule: int, cases: Sequence[Choice]) -> float:
        return 0.0 if any(case.rule == rule for case in cases) else 3.0 if rule in self.paid else float(self.bits[rule])

    def _extensions(self, cases: list[Choice]) -> list[list[Choice]]:
        hits, misses, taken = self.tally(cases)
        row_bits = np.where(taken < 0, costs.EXCEPTION, 0.0)
        for number, (case, share) in enumerate(zip(cases, (hits + 0.5) / (hits + misses + 1), strict=True)):
            passed = case.met & ((taken < 0) | (taken > number))
            row_bits -= np.log2(share) * (taken == number) + np.log2(1 - share) * passed
        prices = np.array([self._price(rule, cases) for rule in range(len(self.bits))])
        everything, found = np.ones(len(taken), dtype=bool), []
        for open_rows, in_front in ((everything, True), (taken < 0, False))[: 2 if cases else 1]:
            weights = self.weights * open_rows
            hopes = (weights * np.where(in_front, row_bits, costs.EXCEPTION)) @ self.derived - prices - costs.CASE
            hopes[self.weights @ self.derived < 1.5] = -np.inf  # one pair is no pattern
            used = {case.rule for case in cases} if in_front else set()
            for rule in sorted({*np.argsort(-hopes, kind="stable")[:_RULES_TRIED].tolist(), *used}):
                if hopes[rule] <= 0:
                    continue
                right = weights * self.derived[:, rule]
                saved = right * np.where(in_front, row_bits, costs.EXCEPTION)
                best = self.table.best(np.stack([saved, right, weights - right], axis=1), _gain)
                for case in (Choice(rule, best.condition, best.met), Choice(rule, (), everything)):
                    found.append([case, *cases] if in_front else [*cases, case])
        return found

    def _pruned(self, cases: list[Choice]) -> list[Choice]:
        """Drop cases, and conditions, that no longer pay."""
        while True:
            simpler = [cases[:at] + cases[at + 1 :] for at in range(len(cases))]
            for at, case in enumerate(cases):
                if case.condition:
                    simpler.append([*cases[:at], *cases[at + 1 :], Choice(case.rule, (), np.ones_like(case.met))])
            best = min(simpler, key=self.length, default=cases)
            if self.length(best) >= self.length(cases):
                return cases
            cases = best


def _gain(sums: Float[np.ndarray, "3 *option"], strictness: float) -> Float[np.ndarray, "*option"]:
    saved, hits, misses = np.maximum(sums, 0)
    return saved - costs.outcome_bits(hits, strictness * misses)


def fit_reliabilities(
    met: Bool[np.ndarray, "row case"],
    right: Bool[np.ndarray, "row case+1"],
    weights: Float[np.ndarray, "row"],
    start: Float[np.ndarray, "case"],
) -> list[float]:
    """Train the logits of ordered cases by gradient descent. The last column of `right` is for taking no case."""
    patterns, inverse = np.unique(np.concatenate([met, right], axis=1), axis=0, return_inverse=True)
    counts = torch.from_numpy(np.bincount(inverse.ravel(), weights))
    meets, derives = torch.from_numpy(patterns).split([met.shape[1], right.shape[1]], dim=1)
    logits = as_logits(start.tolist()).double().requires_grad_()

    def loss(_: int) -> Tensor:
        shares = first_taker(meets, logits)
        found = (shares * derives[:, :-1]).sum(dim=1) + (1 - shares.sum(dim=1)) * (derives[:, -1] + 2**-costs.EXCEPTION)
        return -(counts @ found.log()) - 0.5 * (logsigmoid(logits) + logsigmoid(-logits)).sum()

    for _ in descend([logits], loss, steps=30 if len(logits) > 1 else 3, rate=0.5, accumulator=1.0):
        pass
    return [min(max(round(value, 4), 1e-4), 1 - 1e-4) for value in logits.sigmoid().tolist()]
