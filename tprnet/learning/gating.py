"""Choosing rules from the candidates, and the cases of the gate, by description length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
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
_MOST_RETRIED = 8
_AMONG_EXCEPTIONS, _CLEAR = 0.4, 0.05  # a rule needs this share of the exceptions' number, or of the derived pairs
_MINOR = 0.15  # the share of pairs from which a rule is kept though nothing predicts it
_CLASS = 3  # or their number, where a stem's other cells may predict it
_FAMILIAR = 7.5  # bits
_BROAD = 12.0  # bits for a condition that every stem meets
_FUSSY = 6  # a strictness that admits only conditions with few counterexamples


def landmark_paths(inventory: Inventory) -> list[Path]:
    """The places in a stem that the gate looks at."""
    paths: list[Path] = [("start",), ("end",)]
    for edge, on, back in (("start", "next", "previous"), ("end", "previous", "next")):
        segment, vowel = f"{on} segment", f"{on} vowel"
        steps = [[segment] * n for n in (1, 2, 3)] + [[vowel] * n for n in (1, 2, 3, 4)]
        steps += [[vowel, segment], [vowel, segment, segment], [vowel, vowel, segment], [vowel, f"{back} segment"]]
        steps.append([vowel, f"{on} consonant"])
        for mark in map(identity, inventory.of_class("mark")[:4]):
            steps += [[f"{on} {mark}", *[segment] * n] for n in (0, 1, 2)]
        paths += [(edge, *each) for each in steps]
    if "boundary" in inventory.feature_names:
        paths += [("start", *["next root vowel"] * n) for n in (1, 2, 3)]
    if "stress" in inventory.feature_names:
        paths += [("start", "next stressed", *step) for step in ((), ("next segment",), ("previous segment",))]
    return paths


@dataclass(frozen=True, eq=False)
class Choice:
    rule: int
    condition: Condition
    met: Bool[np.ndarray, "row"]

    @cached_property
    def bits(self) -> float:
        """A condition that most stems meet costs more, so that the usual rule is left to come last."""
        return costs.CASE + costs.condition_bits(self.condition) + bool(self.condition) * _BROAD * self.met.mean()


class Tally(NamedTuple):
    hits: Float[np.ndarray, "case"]  # the weight that each case derives
    misses: Float[np.ndarray, "case"]  # and that it passes on
    taken: Int[np.ndarray, "row"]  # each row's case; past the last, for an exception
    likeliest: Int[np.ndarray, "row"]  # the case that the gate would pick
    listed: Bool[np.ndarray, "row"]  # derived, but not by that case's rule

    @property
    def reliabilities(self) -> Float[np.ndarray, "case"]:
        return (self.hits + 0.5) / (self.hits + self.misses + 1)


@dataclass
class Selection:
    """Builds an ordered list of cases for some pairs. A pair takes the first case that it meets and that derives it."""

    derived: Bool[np.ndarray, "row rule"]
    bits: Float[np.ndarray, "rule"]
    weights: Float[np.ndarray, "row"]
    table: TestTable
    has_classes: bool = False  # whether other cells will tell which of several rules a stem takes
    variable: bool = False  # whether tendencies will follow, so that the cases need not predict every pair

    def __post_init__(self) -> None:
        self._lengths: dict[tuple[Choice, ...], float] = {}
        self._found: dict[tuple[int, int, float], Choice] = {}
        self._listing = 0.0 if self.variable else costs.LISTING
        self._always = [Choice(rule, (), np.ones(len(self.weights), dtype=bool)) for rule in range(len(self.bits))]

    def tally(self, cases: Sequence[Choice]) -> Tally:
        met, derived = np.array([case.met for case in cases]), self.derived.T[[case.rule for case in cases]]
        taken = np.vstack([met & derived, np.ones_like(met[0])]).argmax(axis=0)
        numbers = np.arange(len(cases))[:, None]
        hits, misses = (taken == numbers) @ self.weights, (met & (taken > numbers)) @ self.weights
        takes = met * ((hits + 0.5) / (hits + misses + 1))[:, None]
        likeliest = (takes * (1 - takes).cumprod(axis=0) / (1 - takes)).argmax(axis=0)
        listed = (taken < len(cases)) & ~derived[likeliest, np.arange(len(taken))]
        return Tally(hits, misses, taken, likeliest, listed)

    def length(self, cases: Sequence[Choice]) -> float:
        """Some case must serve any stem."""
        if not cases:
            return costs.EXCEPTION * self.weights.sum()
        plain = [not case.condition for case in cases]
        if not any(plain):
            return np.inf
        if (key := tuple(cases)) not in self._lengths:
            hits, misses, _, _, listed = self.tally(cases)
            model = self.bits[sorted({case.rule for case in cases})].sum() + sum(case.bits for case in cases)
            unsure = self.variable | (3 * misses >= hits)
            model += costs.UNSURE * (~np.array(plain) & unsure).sum()
            model += costs.FAR_EDGE * sum(len(self.table.far & {test.path for test in c.condition}) for c in cases)
            data = costs.outcome_bits(hits, misses).sum() + costs.EXCEPTION * (self.weights.sum() - hits.sum())
            self._lengths[key] = round(model + data + self._listing * (self.weights @ listed), 6)
        return self._lengths[key]

    def reliabilities(self, cases: Sequence[Choice]) -> list[float]:
        right = np.pad(self.derived[:, [case.rule for case in cases]], ((0, 0), (0, 1)))
        met = np.stack([case.met for case in cases], axis=1)
        return fit_reliabilities(met, right, self.weights, self.tally(cases).reliabilities)

    def without_strays(
        self,
        cases: list[Choice],
        varies: Bool[np.ndarray, "row"],
        favoured: Int[np.ndarray, "row"] | tuple[()] = (),
        spared: Int[np.ndarray, "some"] | tuple[()] = (),
    ) -> list[Choice]:
        """A rare rule that nothing predicts is no rule: its pairs are exceptions.

        `varies` marks free variants. `favoured` are the rules that tendencies pick. Those `spared` stay.
        """
        if len(cases) < 2:
            return cases
        hits, _, taken, likeliest, _ = self.tally(cases)
        varying = np.bincount(taken[varies], minlength=len(cases) + 1)[:-1] >= 2
        by_rule = np.array([hits[[other.rule == case.rule for other in cases]].sum() for case in cases])
        # Among many typos, a few will look alike and meet some condition by chance.
        stands_out = by_rule >= min(_AMONG_EXCEPTIONS * (self.weights.sum() - hits.sum()), _CLEAR * hits.sum())
        rules = [case.rule for case in cases]
        picked = (np.isin(range(len(cases)), likeliest) | np.isin(rules, favoured)) & stands_out
        enough = min(_MINOR * hits.sum(), hits.max(), _CLASS if self.has_classes else np.inf)
        kept = list(compress(cases, picked | np.isin(rules, spared) | varying | (hits >= enough)))
        return [*kept[:-1], self._always[kept[-1].rule]] if all(case.condition for case in kept) else kept

    def grow(self, start: Sequence[Choice] = (), thorough: bool = False) -> list[Choice]:
        """Extend `start`, or the best single rule. A `thorough` search also begins afresh, and retries each case."""
        defaults = sorted(([case] for case in self._always), key=self.length)
        cases = self._extended(min(list(start) or defaults[0], defaults[0], key=self.length))
        if thorough and len(cases) > 1:
            # The cases matter less where tendencies will follow, and least where a lexicon will too.
            starts, retried = defaults[: 2 - self.variable], 0 if self.variable and self.has_classes else _MOST_RETRIED
            fresh = (self._extended(default, strictness) for default in starts for strictness in (1, _FUSSY))
            cases = min(cases, *map(self._extended, fresh), key=self.length)
            for case in cases[:retried]:
                rest = [other for other in cases if other is not case]
                if rest and len(rest) < len(cases) and self.length(rest) < np.inf:
                    cases = min(cases, self._extended(rest), key=self.length)
        return cases if self.length(cases) < self.length([]) else []

    def grow_from(self, rule: int) -> list[Choice]:
        """Extend one rule, though another may do better alone."""
        return self._extended([self._always[rule]])

    def _extended(self, cases: list[Choice], strictness: float = 1) -> list[Choice]:
        """Add the best case, and drop idle ones, for as long as that saves bits."""
        while len(cases) < _MOST_CASES:
            options = map(self._pruned, sorted(self._extensions(cases, strictness), key=self.length)[:3])
            best = min(options, key=self.length, default=cases)
            if self.length(best) >= self.length(cases):
                break
            cases = best
        return cases

    def _extensions(self, cases: list[Choice], strictness: float) -> Iterator[list[Choice]]:
        """Each promising rule with its best condition, put first, or before the first or last case that has none."""
        tally = self.tally(cases)
        taken = tally.taken
        row_bits = costs.EXCEPTION * (taken == len(cases)) + self._listing * tally.listed
        for number, (case, share) in enumerate(zip(cases, tally.reliabilities, strict=True)):
            row_bits = (
                row_bits - np.log2(share) * (taken == number) - np.log2(1 - share) * (case.met & (taken > number))
            )
        prices = costs.CASE + self.bits * ~np.isin(np.arange(len(self.bits)), [case.rule for case in cases])
        # One pair is no pattern, unless the rule is made of parts that other tags have paid for.
        supported = (self.weights @ self.derived > 1.5) | (self.bits <= _FAMILIAR)
        defaults = [at for at, case in enumerate(cases) if not case.condition]

        def gain(sums: Float[np.ndarray, "3 *option"], share: float) -> Float[np.ndarray, "*option"]:
            saved, right, wrong = np.maximum(sums, 0)
            return saved - costs.outcome_bits(right, share * wrong) - (strictness - 1) * share * wrong

        for at in dict.fromkeys([0, defaults[0], defaults[-1]]):
            weights = self.weights * (taken >= at)
            hopes = np.where(supported, (weights * row_bits) @ self.derived - prices, 0)
            for rule in np.argsort(-hopes, kind="stable")[: min(_RULES_TRIED, (hopes > 0).sum())].tolist():
                right = weights * self.derived[:, rule]
                statistics = np.stack([right * row_bits, right, weights - right], axis=1)
                if (asked := (hash(statistics.tobytes()), rule, strictness)) not in self._found:
                    best = self.table.best(statistics, gain)
                    self._found[asked] = Choice(rule, best.condition, best.met)
                yield [*cases[:at], self._found[asked], *cases[at:]]
                if strictness == 1:
                    yield [*cases, self._always[rule]]

    def _pruned(self, cases: list[Choice]) -> list[Choice]:
        """Drop cases, and conditions, that no longer pay."""
        while True:
            simpler = [cases[:at] + cases[at + 1 :] for at in range(len(cases)) if len(cases) > 1]
            simpler += [[*rest, self._always[c.rule]] for rest, c in zip(simpler, cases, strict=False) if c.condition]
            best = min(simpler, key=self.length, default=cases)
            if self.length(best) >= self.length(cases):
                return cases
            cases = best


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
