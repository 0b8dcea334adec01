"""Tendencies: weighted tests that tilt the gate's odds, where no condition decides between rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from tprnet.forms.inventory import CLASSES, Inventory
from tprnet.grammar.conditions import Condition, Test
from tprnet.grammar.rules import HEAVIEST, Rule
from tprnet.learning.conditions import TestTable
from tprnet.learning.descent import descend

_MOST = 100  # tendencies for one tag
_SCALE, _TYPICAL_BITS = 0.58, 6.0  # the prior's width for a test of so many bits; it halves with four more
_AFFINITY = 3.0  # how much wider it is where a test names what the rule's own affix has
_OUTERMOST, _SHAPE, _IDENTITY = 1.5, 1.5, 1.25  # or looks at the edge segment, asks for C or V, or names a segment
_STRING = 1.2  # its width for a stem's first, or last, two or three segments
_BIAS = 3.0  # and for a rule's overall odds
_FAINT = 0.015  # the least spread of log odds over the stems for which a test is kept
_INWARD = {"start": "next segment", "end": "previous segment"}


class Tilt(NamedTuple):
    when: Condition
    weights: Float[np.ndarray, "rule"]


class Cues(NamedTuple):
    """The conditions that may become tendencies, and the width of the prior on each one's weights."""

    conditions: list[Condition]
    met: Bool[np.ndarray, "row cue"]
    widths: Float[np.ndarray, "cue rule"]

    @classmethod
    def of(cls, table: TestTable, edges: Sequence[str], rules: Sequence[Rule], inventory: Inventory) -> "Cues":
        """Every single test, and the strings that stems have at the `edges` where the rules differ."""
        bits = (table.bits + table.path_bits)[: len(table.tests)]
        own = _SCALE * 2 ** ((_TYPICAL_BITS - bits) / 4) * [_salience(test, edges) for test in table.tests]
        widths = own[:, None] * np.where(_akin(table.tests, rules, inventory), _AFFINITY, 1)
        strings = [columns for edge in edges for columns in _strings(table, edge)]
        return cls(
            [(test,) for test in table.tests] + [tuple(table.tests[at] for at in columns) for columns in strings],
            np.column_stack([table.results, *(table.results[:, columns].all(axis=1) for columns in strings)]),
            np.pad(widths, ((0, len(strings)), (0, 0)), constant_values=_STRING),
        )


def _salience(test: Test, edges: Sequence[str]) -> float:
    outermost = any(test.path == (edge, _INWARD[edge]) for edge in edges)
    shape = test.has in ("vowel", "consonant", "start", "end")
    return _OUTERMOST**outermost * _SHAPE**shape * _IDENTITY ** test.has.startswith("/")


def _strings(table: TestTable, edge: str) -> Iterator[list[int]]:
    """For each string that two stems have at an edge, the tests that spell it."""
    for length in (2, 3):
        paths = [(edge, *[_INWARD[edge]] * depth) for depth in range(1, length + 1)]
        columns = np.flatnonzero([test.path in paths and test.has.startswith("/") for test in table.tests])
        spelled = Counter(tuple(columns[row].tolist()) for row in table.results[:, columns])
        yield from (list(tests) for tests, count in spelled.items() if count > 1 and len(tests) > 1)


def _akin(tests: Sequence[Test], rules: Sequence[Rule], inventory: Inventory) -> Bool[np.ndarray, "test rule"]:
    """Whether a test names a property that sets a rule's affixes apart: affixes seek or shun their like."""
    held = [
        {
            name
            for affix in rule.affixes
            for segment in affix.segments
            for name in inventory.properties_of(segment) - set(CLASSES)
        }
        for rule in rules
    ]
    own = [names - set.intersection(*held) for names in held]
    named = [test.path[-1].partition(" ")[2] if test.has == "segment" else test.has for test in tests]
    return np.array([[name in names for names in own] for name in named], dtype=bool).reshape(len(tests), len(rules))


class Tendencies:
    """A log-linear model on top of the cases' `shares`, trained on the rows that some rule gets `right`."""

    def __init__(
        self,
        cues: Cues,
        shares: Float[np.ndarray, "row rule"],
        right: Bool[np.ndarray, "row rule"],
        weights: Float[np.ndarray, "row"],
    ) -> None:
        # A pair speaks for the likeliest rule that derives it, lest a rare rule take over a common one's pairs.
        rows, taken = (right & (shares > 0)).any(axis=1), (right * shares).argmax(axis=1)
        # Of the cues that split the stems alike, the one with the widest prior stands for all.
        met, order = cues.met[rows], np.argsort(-cues.widths.max(axis=1), kind="stable")
        distinct = order[np.unique(np.packbits(met[:, order] != met[:1, order], axis=0), True, axis=1)[1]]
        self._conditions, self._means = [cues.conditions[at] for at in distinct], met[:, distinct].mean(axis=0)
        centred = np.pad(cues.met[:, distinct] - self._means, ((0, 0), (0, 1)), constant_values=1)
        widths = np.pad(cues.widths[distinct], ((0, 1), (0, 0)), constant_values=_BIAS)
        self._weights = _train(centred[rows], widths, shares[rows], taken[rows], weights[rows])
        self.favoured = (shares * np.exp(centred @ self._weights)).argmax(axis=1)  # each row's likeliest rule
        self.hits = np.bincount(taken[rows & (taken == self.favoured)], minlength=right.shape[1])  # of each rule

    def among(self, rules: Bool[np.ndarray, "rule"]) -> list[Tilt]:
        """The tilts that most move the odds between some of the rules: the strongest first, and the bias last."""
        weights, bias = self._weights[:-1, rules], self._weights[-1, rules]
        effects = np.ptp(weights, axis=1) * np.sqrt(self._means * (1 - self._means))
        kept = np.argsort(-effects, kind="stable")[: min(_MOST, (effects > _FAINT).sum())]
        found = [(self._conditions[at], weights[at]) for at in kept] + [((), bias - self._means[kept] @ weights[kept])]
        return [Tilt(when, its.clip(-HEAVIEST, HEAVIEST).round(2)) for when, its in found]


def _train(
    values: Float[np.ndarray, "row cue"],
    widths: Float[np.ndarray, "cue rule"],
    shares: Float[np.ndarray, "row rule"],
    taken: Int[np.ndarray, "row"],
    weights: Float[np.ndarray, "row"],
) -> Float[np.ndarray, "cue rule"]:
    features, scale, log_shares, counts = (
        torch.from_numpy(each).float() for each in (values, widths, np.log(shares + 1e-9), weights)
    )
    scaled, targets = torch.zeros_like(scale, requires_grad=True), torch.from_numpy(taken)[:, None]

    def loss(_: int) -> Tensor:
        scores = (log_shares + features @ (scaled * scale)).log_softmax(dim=1)
        # An L1 penalty, rounded at zero so that cues which say much the same share the weight.
        return (scaled.square() + 0.01).sqrt().sum() - counts @ scores.gather(1, targets)[:, 0]

    for _ in descend([scaled], loss, steps=100, rate=0.2, accumulator=1.0):
        pass
    return (scaled * scale).detach().double().numpy()
