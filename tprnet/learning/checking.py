"""Checking a grammar on all the pairs, with the network."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Bool

from tprnet.datasets.dataset import Dataset
from tprnet.grammar.rules import Grammar
from tprnet.layers import Network, Reading
from tprnet.learning.objective import Cell, Gate, Hypothesis
from tprnet.learning.sample import Rows, unframed


def predicted(grammar: Grammar, data: Dataset, device: torch.device) -> Bool[np.ndarray, "row"]:
    network, tags = Network(grammar, data.inventory).to(device), data.corpus.tags
    right = np.zeros(len(data), dtype=bool)
    for rows in data.stems.buckets(network.batch_roles):
        stems = Reading.of(data.stems[rows], network.symbols)
        chosen = network.choose(stems, [tags[row] for row in rows] if tags else None, ())
        right[rows] = unframed(network.write(stems, chosen)) == unframed(data.outputs[rows].padded())
    return right


def deriving(network: Network, data: Dataset, rows: Rows) -> dict[int, list[int]]:
    """For each of some pairs, the rules of its tag's cases that derive it, whatever their conditions."""
    found: dict[int, list[int]] = {row: [] for row in rows.tolist()}
    by_tags: dict[str | None, list[int]] = {}
    for row in found:
        by_tags.setdefault(data.corpus.tags_at(row), []).append(row)
    by_rule: dict[int, list[int]] = {}
    for rule, tags in dict.fromkeys((case.rule, case.tags) for case in network.gate.grammar.cases if case.reliability):
        by_rule.setdefault(rule, []).extend(by_tags.get(tags, ()))
    for rule, own in ((rule, np.array(own, dtype=int)) for rule, own in sorted(by_rule.items())):
        for batch in (own[inner] for inner in data.stems[own].buckets(network.batch_roles)):
            written = network.write(Reading.of(data.stems[batch], network.symbols), rule)
            for row in batch[unframed(written) == unframed(data.outputs[batch].padded())].tolist():
                found[row].append(rule)
    return found


def with_patterns_only(now: Hypothesis) -> Hypothesis:
    """A cell has no pattern unless its rules save bits. With under three pairs, they must keep most of a stem."""

    def has_pattern(cell: Cell) -> bool:
        tally, cases = now.tally(cell), now.gates[cell].cases
        derived = np.flatnonzero(~now.left(cell))
        if len(derived) > 2 or not len(derived):
            return bool(len(derived)) and tally.bits < cell.weights @ cell.spelled
        stem = cell.stems[derived[:1]]
        origins = cell.sample.layout(cases[tally.taken[derived[0]]].rule, stem).origins
        return 2 * len(set(origins[origins >= 0])) > len(cell.sample.stems[stem[0]]) and 3 * len(derived) >= len(cell)

    gates = {cell: gate if has_pattern(cell) else Gate() for cell, gate in now.gates.items()}
    return replace(now, gates=gates, processes=now.processes if any(gate.cases for gate in gates.values()) else ())
