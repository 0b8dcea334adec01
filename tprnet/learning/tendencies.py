"""Tendencies: weighted tests that tilt the gate's odds, where no condition decides between rules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from tprnet.forms.inventory import Inventory
from tprnet.grammar.conditions import Condition, Test
from tprnet.grammar.rules import HEAVIEST, Rule
from tprnet.learning.conditions import TestTable
from tprnet.learning.descent import descend

_MOST = 60  # tendencies for one tag
_SCALE, _TYPICAL_BITS = 0.55, 6.0  # the prior's width for a test of so many bits; it halves with four more
_AFFINITY = 2.0  # how much wider it is where a test names what the rule's own affix has
_BIAS = 3.0  # and its width for a rule's overall odds
_FOLDS = 5
_HARMFUL = 3.0  # the log likelihood that tendencies may lose in cross-validation, whose folds are noisy
_FAINT = 0.02  # the least spread of log odds over the stems for which a test is kept


class Tilt(NamedTuple):
    when: Condition
    met: Bool[np.ndarray, "row"]
    weights: Float[np.ndarray, "rule"]


def affinities(tests: Sequence[Test], rules: Sequence[Rule], inventory: Inventory) -> Bool[np.ndarray, "test rule"]:
    """Whether a test names a property that sets a rule's affix consonants apart: affixes seek or shun their like."""
    held = [
        {
            name
            for affix in rule.affixes
            for segment in affix.segments
            if inventory.class_of(segment) == "consonant"
            for name in inventory.properties_of(segment) - {"consonant", "segment"}
        }
        for rule in rules
    ]
    own = [names - set.intersection(*held) for names in held]
    named = [test.path[-1].partition(" ")[2] if test.has == "segment" else test.has for test in tests]
    return np.array([[name in names for names in own] for name in named], dtype=bool).reshape(len(tests), len(rules))


def fit_tendencies(
    table: TestTable,
    akin: Bool[np.ndarray, "test rule"],
    shares: Float[np.ndarray, "row rule"],
    right: Bool[np.ndarray, "row rule"],
    weights: Float[np.ndarray, "row"],
) -> list[Tilt]:
    """Train a log-linear model on top of the cases' `shares`. The strongest test comes first, and the bias last.

    There are none if they do clearly worse than the cases alone on pairs that they were not trained on.
    """
    rows = (right & (shares > 0)).any(axis=1)
    results, bits = table.results[rows], (table.bits + table.path_bits)[: len(table.tests)]
    widths = _SCALE * 2 ** ((_TYPICAL_BITS - bits[:, None]) / 4) * np.where(akin, _AFFINITY, 1)
    # Of the tests that split the stems alike, the one with the widest prior stands for all.
    order = np.argsort(-widths.max(axis=1), kind="stable")
    tests = order[np.unique(np.packbits(results[:, order] != results[:1, order], axis=0), True, axis=1)[1]]
    model = _Model(results, widths, shares[rows], right[rows], weights[rows])

    seen = torch.arange(len(results)) % _FOLDS != torch.arange(_FOLDS + 1)[:, None]  # the last has every row
    trained, tilts = model.train(tests, seen)
    held_out = tilts[~seen.T]
    without, with_them = model.log_likelihood(torch.stack([0 * held_out, held_out], dim=1)).sum(dim=1).tolist()
    effects = np.abs(trained[:-1, -1]).max(axis=1) * results[:, tests].std(axis=0)
    tests = tests[np.argsort(-effects, kind="stable")[: min(_MOST, (effects > _FAINT).sum())]]
    if with_them < without - _HARMFUL or not len(tests):
        return []
    found = model.train(tests, seen[-1:])[0][:, 0]
    found[-1] -= results[:, tests].mean(axis=0) @ found[:-1]
    found = found.clip(-HEAVIEST, HEAVIEST).round(2)
    tested = [Tilt((table.tests[at],), table.results[:, at], row) for at, row in zip(tests, found, strict=False)]
    return [*tested, Tilt((), np.ones(len(rows), dtype=bool), found[-1])]


class _Model:
    def __init__(
        self,
        results: Bool[np.ndarray, "row test"],
        widths: Float[np.ndarray, "test rule"],
        shares: Float[np.ndarray, "row rule"],
        right: Bool[np.ndarray, "row rule"],
        weights: Float[np.ndarray, "row"],
    ) -> None:
        self.centred, self.widths = results - results.mean(axis=0), widths
        self.log_shares = torch.from_numpy(np.log(shares + 1e-9)).float()[:, None]
        self.right, self.weights = torch.from_numpy(right)[:, None], torch.from_numpy(weights).float()

    def log_likelihood(self, tilts: Float[Tensor, "row fit rule"]) -> Float[Tensor, "fit row"]:
        scores = (self.log_shares + tilts).log_softmax(dim=-1)
        return scores.where(self.right, -100).logsumexp(dim=-1).T * self.weights

    def train(
        self, tests: Int[np.ndarray, "test"], seen: Bool[Tensor, "fit row"]
    ) -> tuple[Float[np.ndarray, "test+1 fit rule"], Float[Tensor, "row fit rule"]]:
        """Several fits at once, each on the rows that it has `seen`: their weights, and their tilts on every row."""
        features = torch.from_numpy(np.pad(self.centred[:, tests], ((0, 0), (0, 1)), constant_values=1)).float()
        widths = torch.from_numpy(np.pad(self.widths[tests], ((0, 1), (0, 0)), constant_values=_BIAS)).float()[:, None]
        scaled = torch.zeros(len(widths), len(seen), widths.shape[-1], requires_grad=True)

        def tilts() -> Float[Tensor, "row fit rule"]:
            return torch.tensordot(features, scaled * widths, dims=1)

        def loss(_: int) -> Tensor:
            # An L1 penalty, rounded at zero so that tests which say much the same share the weight.
            return (scaled.square() + 0.01).sqrt().sum() - (self.log_likelihood(tilts()) * seen).sum()

        for _ in descend([scaled], loss, steps=120, rate=0.2, accumulator=1.0):
            pass
        return (scaled * widths).detach().double().numpy(), tilts().detach()
