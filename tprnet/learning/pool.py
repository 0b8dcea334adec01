"""Candidate rules, and which training pairs the network derives with each."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from jaxtyping import Bool, Int

from tprnet.datasets.dataset import Dataset
from tprnet.grammar.rules import Grammar, Rule
from tprnet.layers import Network, Reading
from tprnet.learning import halves

_AT_ONCE = 100  # rules in one network
_SHARING = 0.5


def same_words(written: Int[np.ndarray, "word role"], wanted: Int[np.ndarray, "word role"]) -> Bool[np.ndarray, "word"]:
    width = min(written.shape[1], wanted.shape[1])
    return (written[:, :width] == wanted[:, :width]).all(axis=1)  # both have an end symbol


def derived_by(grammar: Grammar, data: Dataset, rows: np.ndarray, device: torch.device) -> Bool[np.ndarray, "row rule"]:
    """Whether each of a grammar's rules, whatever the gate says, derives each of some pairs."""
    network = Network(grammar, data.inventory).to(device)
    found = np.zeros((len(rows), len(grammar.rules)), dtype=bool)
    for batch in data.stems[rows].buckets(network.batch_roles):
        symbols, outputs = data.stems[rows[batch]].padded(), data.outputs[rows[batch]].padded()
        stem_of = np.arange(len(batch))
        if data.corpus.tags:  # a stem is written once for all its cells
            symbols, stem_of = np.unique(symbols, axis=0, return_inverse=True)
        stems = Reading(network.symbols(symbols), network.symbols)
        for number in range(len(grammar.rules)):
            found[batch, number] = same_words(network.write(stems, number)[stem_of.ravel()], outputs)
    return found


class Pool:
    """Of candidates that derive the same pairs, selection sees only the shortest; the rest may be its rivals."""

    def __init__(self, data: Dataset, rows: np.ndarray, device: torch.device) -> None:
        self.data, self.rows, self.device = data, rows, device
        self.derives: dict[Rule, Bool[np.ndarray, "row"]] = {}
        self.rules: list[Rule] = []
        self.skeletons: dict[Rule, Rule] = {}  # of the rules whose changes the whole grammar shares and has paid for
        self._checked: dict[Rule, Bool[np.ndarray, "row"]] = {}
        self._numbers: dict[bytes, int] = {}
        self._matrix: Bool[np.ndarray, "row rule"] | None = None

    def afresh(self, skeletons: dict[Rule, Rule]) -> "Pool":
        """An empty pool for the same pairs, which will check no rule that this one has."""
        pool = Pool(self.data, self.rows, self.device)
        pool.skeletons, pool._checked = skeletons, self._checked
        return pool

    def add(self, rules: list[Rule]) -> None:
        new = [rule for rule in dict.fromkeys(rules) if rule not in self.derives]
        unchecked = [rule for rule in new if rule not in self._checked]
        self._checked.update(zip(unchecked, self._derived(unchecked), strict=True))
        for rule in new:
            self.derives[rule] = derived = self._checked[rule]
            number = self._numbers.setdefault(derived.tobytes(), len(self.rules))
            if number == len(self.rules):
                self.rules.append(rule)
                self._matrix = None
            else:
                self.rules[number] = min(self.rules[number], rule, key=lambda each: (self.prices([each]), repr(each)))

    def prices(self, rules: Sequence[Rule], paid: Sequence[Rule] = ()) -> list[float]:
        """The bits that each rule adds to a grammar that has those `paid`. Doing without shared changes costs more."""
        found = halves.prices(*([self.skeletons.get(rule, rule) for rule in each] for each in (rules, paid)))
        return [bits - _SHARING * (rule in self.skeletons) for rule, bits in zip(rules, found, strict=True)]

    def _derived(self, rules: list[Rule]) -> Iterator[Bool[np.ndarray, "row"]]:
        for first in range(0, len(rules), _AT_ONCE):
            yield from derived_by(Grammar(tuple(rules[first : first + _AT_ONCE])), self.data, self.rows, self.device).T

    @property
    def derived(self) -> Bool[np.ndarray, "row rule"]:
        if self._matrix is None:
            self._matrix = np.array([self.derives[rule] for rule in self.rules], bool).reshape(-1, len(self.rows)).T
        return self._matrix
