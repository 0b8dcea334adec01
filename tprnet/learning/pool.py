"""Candidate rules, and which training pairs the network derives with each."""

from collections.abc import Iterator

import numpy as np
import torch
from jaxtyping import Bool, Int

from tprnet.forms.dataset import Dataset
from tprnet.forms.encoding import Words
from tprnet.grammar.rules import Grammar, Rule
from tprnet.layers import Network, Reading
from tprnet.learning import costs

_AT_ONCE = 100  # rules in one network


def same_words(written: Int[np.ndarray, "word role"], outputs: Words) -> Bool[np.ndarray, "word"]:
    wanted = outputs.padded()
    width = min(written.shape[1], wanted.shape[1])
    return (written[:, :width] == wanted[:, :width]).all(axis=1)  # both have an end symbol


def derived_by(grammar: Grammar, data: Dataset, rows: np.ndarray, device: torch.device) -> Bool[np.ndarray, "row rule"]:
    """Whether each of a grammar's rules, whatever the gate says, derives each of some pairs."""
    network = Network(grammar, data.inventory).to(device)
    found = np.zeros((len(rows), len(grammar.rules)), dtype=bool)
    for batch in data.stems[rows].buckets(network.batch_roles):
        stems, outputs = Reading.of(data.stems[rows[batch]], network.symbols), data.outputs[rows[batch]]
        for number in range(len(grammar.rules)):
            found[batch, number] = same_words(network.write(stems, number), outputs)
    return found


class Pool:
    """Of candidates that derive the same pairs, selection sees only the shortest; the rest may be its rivals."""

    def __init__(self, data: Dataset, rows: np.ndarray, device: torch.device) -> None:
        self.data, self.rows, self.device = data, rows, device
        self.derives: dict[Rule, Bool[np.ndarray, "row"]] = {}
        self.rules: list[Rule] = []
        self._numbers: dict[bytes, int] = {}

    def add(self, rules: list[Rule]) -> None:
        new = [rule for rule in dict.fromkeys(rules) if rule not in self.derives]
        for rule, derived in zip(new, self._derived(new), strict=True):
            self.derives[rule] = derived
            number = self._numbers.setdefault(derived.tobytes(), len(self.rules))
            if number == len(self.rules):
                self.rules.append(rule)
            self.rules[number] = min(self.rules[number], rule, key=lambda each: (costs.rule_bits(each), repr(each)))

    def _derived(self, rules: list[Rule]) -> Iterator[Bool[np.ndarray, "row"]]:
        for first in range(0, len(rules), _AT_ONCE):
            yield from derived_by(Grammar(tuple(rules[first : first + _AT_ONCE])), self.data, self.rows, self.device).T

    @property
    def derived(self) -> Bool[np.ndarray, "row rule"]:
        return np.array([self.derives[rule] for rule in self.rules], dtype=bool).reshape(-1, len(self.rows)).T

    @property
    def bits(self) -> np.ndarray:
        return np.array([costs.rule_bits(rule) for rule in self.rules])
