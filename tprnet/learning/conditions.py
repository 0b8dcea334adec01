"""Searching for the conjunction of tests that saves the most bits."""

import copy
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float

from tprnet.forms.inventory import Inventory, identity
from tprnet.grammar.conditions import Condition, Path, Test
from tprnet.grammar.prosody import MORA_COUNTS, REPEATED
from tprnet.layers import Reading
from tprnet.learning import costs

_DEPTH = 4
_BEAM = 3
_MOST_IDENTITIES = 100
_BROAD = ("vowel", "consonant", "mark", "start", "end", "coda", "heavy", "stressed", "long", REPEATED)

# The bits that a set of rows saves, from the sums of their statistics and the weight that mistakes have.
# It is never more than the first sum.
Gain = Callable[[Float[np.ndarray, "statistic *option"], float], Float[np.ndarray, "*option"]]


class Found(NamedTuple):
    gain: float
    condition: Condition
    met: Bool[np.ndarray, "row"]


def tests_on(paths: Iterable[Path], inventory: Inventory, common: Sequence[str]) -> list[Test]:
    """Every property at every path, cheapest first. `common` has the segments, most frequent first.

    The paths `start` and `end` stand for the whole stem: what it has anywhere, and how many moras.
    """
    details = [*inventory.feature_names, *map(identity, common[:_MOST_IDENTITIES])]
    names = dict.fromkeys((*_BROAD, *details))
    whole: dict[Path, list[Test]] = {
        ("start",): [Test(("start", f"next {name}"), "segment") for name in details],
        ("end",): [Test(("end",), name) for name in MORA_COUNTS],
    }
    tests = [test for path in paths for test in whole.get(path, [Test(path, name) for name in names])]
    return sorted(tests, key=lambda test: costs.path_bits(test.path) + costs.property_bits(test.has))


def outcomes(stems: Reading, tests: Sequence[Test]) -> Bool[np.ndarray, "batch here test"]:
    """Each test's result; for each role if the tests begin `here`."""
    names, paths = (list(dict.fromkeys(column)) for column in zip(*((t.has, t.path) for t in tests), strict=True))
    table = torch.stack([stems[name] > 0.5 for name in names], dim=-1)
    places = torch.stack(torch.broadcast_tensors(*map(stems.follow, paths)), dim=-1)
    found = table[torch.arange(len(table), device=table.device)[:, None, None], places].flatten(2).cpu().numpy()
    name_at, path_at = ({item: at for at, item in enumerate(items)} for items in (names, paths))
    return found[..., [path_at[test.path] * len(names) + name_at[test.has] for test in tests]]


@dataclass
class TestTable:
    """The results of many tests, and of their negations, on some rows."""

    __test__ = False

    tests: list[Test]
    results: Bool[np.ndarray, "row test"]
    far: frozenset[Path] = frozenset()
    surcharge: float = 0.0  # bits on each test

    def __post_init__(self) -> None:
        varied = np.flatnonzero(self.results.any(axis=0) & ~self.results.all(axis=0)).tolist()
        # A class needs two members. One that these rows show on a single segment is left to that segment.
        columns = {at: (self.tests[at].path, np.packbits(self.results[:, at]).tobytes()) for at in varied}
        single = {columns[at] for at in varied if self.tests[at].has.startswith("/")}
        varied = [
            at
            for at in varied
            if self.tests[at].has.startswith("/")
            or self.tests[at].has in (*_BROAD, "segment")
            or columns[at] not in single
        ]
        self.tests, self.results = [self.tests[at] for at in varied], self.results[:, varied]
        self.values = torch.from_numpy(self.results).float()
        paths = {path: number for number, path in enumerate(dict.fromkeys(test.path for test in self.tests))}
        self.paths = np.array([paths[test.path] for test in self.tests] * 2, dtype=int)
        self.path_bits = np.array([costs.path_bits(test.path) for test in self.tests] * 2)
        bits = self.surcharge + np.array([costs.property_bits(test.has) for test in self.tests])
        self.bits = np.concatenate([bits, bits + costs.NEGATION])

    def wary_of(self, edges: Container[str]) -> "TestTable":
        """The same table, with a surcharge on the places that are counted from some `edges`."""
        far = [test.path[0] in edges and len(test.path) > 1 and test.has != "segment" for test in self.tests]
        wary = copy.copy(self)
        wary.far = frozenset(test.path for test in compress(self.tests, far))
        wary.path_bits = self.path_bits + costs.FAR_EDGE * np.array(far * 2)
        return wary

    def best(self, statistics: Float[np.ndarray, "row statistic"], gain: Gain) -> Found:
        """Beam search for the condition whose rows have the most `gain`, less its own bits.

        The beam also keeps conditions that do well when mistakes count for less, as a further test may mend them.
        """
        everything = np.ones(len(statistics), dtype=bool)
        best = Found(float(gain(statistics.sum(axis=0), 1.0)), (), everything)
        beam: list[tuple[tuple[int, ...], np.ndarray, float]] = [((), everything, 0.0)]
        count, columns = len(self.tests), statistics.T.astype(np.float32)
        for _ in range(_DEPTH if count else 0):
            weighted, values = columns[:, None] * np.array([met for _, met, _ in beam]), self.values
            if 2 * len(rows := np.flatnonzero(weighted.any(axis=(0, 1)))) < len(values):  # worth a copy
                weighted, values = weighted[..., rows], values.index_select(0, torch.from_numpy(rows))
            sums = (torch.from_numpy(np.ascontiguousarray(weighted)) @ values).numpy()
            totals = weighted.sum(axis=2, keepdims=True)
            sums = np.concatenate([sums, totals - sums], axis=2)
            bits = np.stack(
                [
                    spent
                    + self.bits
                    + (self.path_bits + costs.FURTHER_PATH * bool(chosen))
                    * (self.paths != self.paths[list(chosen), None]).all(axis=0)
                    for chosen, _, spent in beam
                ]
            )
            hopeful = sums[0] - bits > best.gain
            if not hopeful.any():
                break
            sums = sums.reshape(len(sums), -1).compress(hopeful.ravel(), axis=1)
            totals = totals[..., 0].repeat(hopeful.sum(axis=1), axis=1)
            idle = np.abs(sums - totals).max(axis=0) < 1e-3
            price = np.where(idle, np.inf, bits[hopeful])
            gains, hopes = np.full((2, *bits.shape), -np.inf)
            gains[hopeful], hopes[hopeful] = gain(sums, 1.0) - price, gain(sums, 0.15) - price
            grown: dict[bytes, tuple[tuple[int, ...], np.ndarray, float]] = {}
            for scores in (gains.round(3), hopes.round(3)):
                for _ in range(_BEAM):
                    place = scores.argmax()
                    parent, test = divmod(int(place), 2 * count)
                    if hopes[parent, test] > best.gain:
                        chosen, met = (
                            (*beam[parent][0], test),
                            beam[parent][1] & (self.results[:, test % count] == (test < count)),
                        )
                        grown.setdefault(met.tobytes(), (chosen, met, bits[parent, test]))
                        if gains[parent, test] > best.gain + 1e-3:
                            best = Found(float(gains[parent, test]), self._condition(chosen), met)
                    scores[parent, test] = -np.inf
            if not (beam := list(grown.values())):
                break
        return best

    def _condition(self, chosen: tuple[int, ...]) -> Condition:
        count = len(self.tests)
        tests = (Test(self.tests[at % count].path, self.tests[at % count].has, at < count) for at in chosen)
        return tuple(sorted(tests, key=lambda test: (len(test.path), test.path, not test.truth, test.has)))
