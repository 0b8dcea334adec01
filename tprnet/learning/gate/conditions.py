"""Searching for the conjunction of tests that saves the most bits."""

from collections.abc import Callable, Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int

from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.grammar.conditions import Condition, Path, Test
from tprnet.grammar.processes import MORPHS, SEAMS
from tprnet.grammar.prosody import MORA_COUNTS, PROSODY
from tprnet.layers import Reading
from tprnet.layers.scanner import packed
from tprnet.learning import catalogues
from tprnet.learning.costs import Costs, two_way
from tprnet.learning.recipes import FEW, ITEM, LENIENCE
from tprnet.learning.sample import Rows

# The bits that a set of rows saves, from the sums of their statistics and the weight that mistakes have.
Gain = Callable[[Float[np.ndarray, "statistic *option"], float], Float[np.ndarray, "*option"]]
Reached = Int[
    np.ndarray, "row code"
]  # the symbol and the kind of position at the end of each path, then each way's result


class Found(NamedTuple):
    gain: float
    condition: Condition


class Tests:
    """Every test that a condition may have, at the places of some words.

    A test is a path and a property. What a place has follows from its symbol, or from a few kinds of position. So
    the sums over all the tests take a count of the symbols and the kinds that each path reaches, and a small product.
    """

    def __init__(
        self, words: Reading, costs: Costs, paths: Iterable[Path], ways: Iterable[Path], names: Iterable[str]
    ) -> None:
        """Each of `paths` is asked about every name, and each of `ways` only about whether it reaches a segment."""
        self.words, self.paths, self.names = words, list(paths), list(dict.fromkeys(names))
        self.ways = [path for path in ways if path not in self.paths]
        placed = [name in (*PROSODY, *MORPHS, *SEAMS) for name in self.names]
        flags = (
            torch.stack([words.has(name) for name in compress(self.names, placed)], dim=-1).flatten(0, 1).cpu().numpy()
        )
        _, firsts, kinds = np.unique(packed(flags), return_index=True, return_inverse=True)
        own = torch.stack([words.symbols.having(name) for name in self.names], dim=-1).cpu().numpy() & ~np.array(placed)
        self.has = np.pad(own, ((0, len(firsts)), (0, 0)))  # for each symbol, and then for each kind of position
        self.has[len(own) :, placed] = flags[firsts]
        self.types = np.stack([words.numbers.cpu().numpy(), len(own) + kinds.reshape(len(words), -1)], axis=-1)
        self._ends = torch.stack([words.follow(path) for path in (*self.paths, *self.ways)], dim=-1).cpu().numpy()
        self._table = torch.from_numpy(self.has).float()
        self.path_of = np.concatenate(
            [np.arange(len(self.paths)).repeat(len(self.names)), len(self.paths) + np.arange(len(self.ways))]
        )
        self.path_bits = np.array([costs.path(path) for path in (*self.paths, *self.ways)], np.float32)[self.path_of]
        self._away = np.array([path != ("here",) for path in (*self.paths, *self.ways)])[self.path_of]
        asked = [
            *np.tile(list(map(costs.property, self.names)), len(self.paths)),
            *[costs.property("segment")] * len(self.ways),
        ]
        self.bits = np.add(asked, [[two_way(True)], [two_way(False)]]).astype(np.float32)

    @classmethod
    def of_stems(cls, stems: Reading, costs: Costs) -> "Tests":
        inventory = costs.inventory
        details = [*catalogues.classes(inventory), *catalogues.identities(inventory)]
        names = [*catalogues.SHAPES, *catalogues.PROSODIC, *details]
        paths, ways = [*catalogues.gate_paths(inventory), ("end",)], (("start", f"next {name}") for name in details)
        tests = cls(stems, costs, paths, ways, [*names, *MORA_COUNTS])
        # Moras are asked of the whole stem, and nothing else is.
        misplaced = np.not_equal.outer(
            [path == ("end",) for path in paths], [name in MORA_COUNTS for name in tests.names]
        )
        tests.bits[:, np.flatnonzero(misplaced)] = np.inf
        return tests

    @classmethod
    def of_contexts(cls, words: Reading, costs: Costs) -> "Tests":
        in_stem, classes = words.pieces is None, catalogues.classes(costs.inventory)
        names = [*catalogues.SHAPES, *(() if in_stem else (*MORPHS, *SEAMS)), *catalogues.PROSODIC, *classes]
        ways = (("here", f"{move} {name}") for name in classes for move in ("next", "previous"))
        return cls(
            words, costs, catalogues.context_paths(in_stem), ways, [*names, *catalogues.identities(costs.inventory)]
        )

    def reached(self, words: Rows, places: Rows | None = None) -> Reached:
        """Where each path leads to, from some `places` of some words."""
        size = len(self.paths)
        ends = self._ends[words, 0 if places is None else places] + (words * self.types.shape[1])[:, None]
        codes = self.types.reshape(-1, 2)[ends[:, :size]] + len(self.has) * np.arange(size)[:, None]
        return np.hstack(
            [codes.reshape(len(words), 2 * size), self.types[..., 0].ravel()[ends[:, size:]] >= FIRST_SEGMENT]
        )

    def sums(
        self, reached: Reached, statistics: Float[np.ndarray, "statistic row"]
    ) -> Float[np.ndarray, "statistic truth test"]:
        width, size = 2 * len(self.paths), len(self.paths) * len(self.has)
        counts = np.array(
            [
                np.bincount(reached[each != 0, :width].ravel(), each[each != 0].repeat(width), size)
                for each in statistics
            ],
            np.float32,
        )
        own = torch.from_numpy(statistics).float()
        table = torch.from_numpy(counts).view(len(counts), len(self.paths), -1) @ self._table
        sums = torch.cat([table.flatten(1), own @ torch.from_numpy(reached[:, width:]).float()], dim=1)
        return torch.stack([sums, own.sum(dim=1, keepdim=True) - sums], dim=1).numpy()

    def test(self, option: int) -> Test:
        negated, at = divmod(option, len(self.path_of))
        if (path := self.path_of[at]) < len(self.paths):
            return Test(self.paths[path], self.names[at % len(self.names)], not negated)
        return Test(self.ways[path - len(self.paths)], "segment", not negated)

    def met(self, reached: Reached, option: int) -> Bool[np.ndarray, "row"]:
        negated, at = divmod(option, len(self.path_of))
        if (path := self.path_of[at]) < len(self.paths):
            return (
                self.has[reached[:, 2 * path : 2 * path + 2] % len(self.has), at % len(self.names)].any(axis=1)
                != negated
            )
        return reached[:, len(self.paths) + path] != negated

    def best(
        self,
        reached: Reached,
        statistics: Float[np.ndarray, "statistic row"],
        gain: Gain,
        depth: int = FEW,
        price: float = 1,
        bounded: bool = True,
    ) -> Found:
        """Beam search for the condition whose rows have the most `gain`, less `price` times its own bits.

        The beam also keeps conditions that do well when mistakes count for less, as a further test may mend them.
        If it is `bounded`, a gain is never more than the first sum.
        """
        best = Found(float(gain(statistics.sum(axis=1), 1)), ())
        beam: list[tuple[tuple[int, ...], Rows, float]] = [((), np.flatnonzero(statistics.any(axis=0)), 0)]
        for _ in range(depth):
            sums = np.stack([self.sums(reached[rows], statistics[:, rows]) for _, rows, _ in beam], axis=1)
            paid = [
                np.isin(self.path_of, self.path_of[np.array(chosen, int) % len(self.path_of)]) for chosen, *_ in beam
            ]
            bits = np.stack(
                [
                    spent + price * (self.bits + (self.path_bits + ITEM * own[self._away].any() * self._away) * ~own)
                    for (*_, spent), own in zip(beam, paid, strict=True)
                ]
            )
            size = np.abs(sums).sum(axis=0)
            # A test is of use if it has rows on both sides, and could beat the best if it made no mistakes.
            useful = np.flatnonzero(
                (np.minimum(size, size[:, ::-1]) > 1e-3) & (not bounded or sums[0] - bits > best.gain)
            )
            sums, bits = sums.reshape(len(sums), -1)[:, useful], bits.ravel()[useful]
            gains, hopes, faint = ((gain(sums, weight) - bits).round(3) for weight in LENIENCE)
            grown: dict[bytes, tuple[tuple[int, ...], Rows, float]] = {}
            for scores in (gains, hopes, gains, faint.copy()) if len(useful) else ():
                at = int(scores.argmax())
                parent, option = divmod(int(useful[at]), self.bits.size)
                chosen, rows = (*beam[parent][0], option), beam[parent][1]
                if gains[at] > best.gain + 1e-3:
                    best = Found(float(gains[at]), ordered(map(self.test, chosen)))
                if faint[at] > best.gain:
                    rows = rows[self.met(reached[rows], option)]
                    grown.setdefault(rows.tobytes(), (chosen, rows, float(bits[at])))
                scores[(sums == sums[:, at, None]).all(axis=0)] = -np.inf
            if not (beam := list(grown.values())):
                break
        return best


def net_gain(sums: Float[np.ndarray, "2 *option"], weight: float) -> Float[np.ndarray, "*option"]:
    return sums[0] - weight * sums[1]


def ordered(tests: Iterable[Test]) -> Condition:
    return tuple(sorted(set(tests), key=lambda test: (len(test.path), test.path, not test.truth, test.has)))
