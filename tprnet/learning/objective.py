"""The one number: `bits(grammar) + Σ -log₂ P(output | stem)`, where P is what `log_prob` reports.

What each rule writes for each pair is kept, so a move is scored on arrays.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int

from tprnet.datasets.dataset import Dataset
from tprnet.grammar.conditions import Condition
from tprnet.grammar.exceptions import distances
from tprnet.grammar.processes import Process
from tprnet.grammar.rules import UNCHANGED, Affix, Case, Grammar, Rule, Tendency
from tprnet.layers import Reading
from tprnet.learning.recipes import STRAY
from tprnet.learning.sample import Rows, Sample, Strings, as_symbols, drawn, joined, unframed

Processes = tuple[Process, ...]


class Choice(NamedTuple):
    rule: Rule
    when: Condition = ()


class Tilt(NamedTuple):
    when: Condition
    weights: tuple[float, ...]  # for each of the gate's rules


class Gate(NamedTuple):
    cases: tuple[Choice, ...] = ()
    tilts: tuple[Tilt, ...] = ()

    @property
    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(case.rule for case in self.cases))


class Outcome(NamedTuple):
    """How near one rule comes to each output."""

    edits: Int[np.ndarray, "row"]
    exact: Bool[np.ndarray, "row"]
    near: Float[np.ndarray, "row"]  # the log₂ probability of the output as edits of the rule's


class Tally(NamedTuple):
    taken: Int[np.ndarray, "row"]  # the first case that a pair meets and that derives it; past the last, if none does
    reliabilities: Float[np.ndarray, "case"]
    shares: Float[np.ndarray, "case row"]
    row_bits: Float[np.ndarray, "row"]
    bits: float  # of the gate and the pairs


class Cell:
    """The sampled pairs that have the same tags, and the rules that have been proposed for them."""

    def __init__(self, sample: Sample, rows: Rows, weights: Float[np.ndarray, "row"]) -> None:
        self.sample, self.rows, self.tags = sample, rows, sample.data.corpus.tags_at(int(rows[0]))
        self.stems, self.outputs = sample.stems_of(rows), unframed(sample.data.outputs[rows].padded())
        self.weights = weights
        self.letters = sample.letters(as_symbols(self.outputs))
        self.spelled = sample.code.spelled(self.letters)
        self.pool: dict[Rule, None] = {}
        self.done: set[tuple] = set()  # what has been tried, and need not be again
        self.seeds: list[Rule] = []  # the best rule of each kind of chain
        self.better: dict[Rule, Rule] = {}  # what each rule was last reshaped into
        self.raw, self.words = cache(self._raw), cache(self._words)
        self.outcome, self.tally = cache(self._outcome), cache(self._tally)

    def __len__(self) -> int:
        return len(self.rows)

    def is_new(self, *attempt: object) -> bool:
        """True the first time that it is asked."""
        before = len(self.done)
        self.done.add(attempt)
        return len(self.done) > before

    def met(self, when: Condition) -> Bool[np.ndarray, "row"]:
        return self.sample.met(when)[self.stems]

    def _raw(self, rule: Rule) -> Strings:
        return joined(self.sample.parts(rule.pieces, self.stems))

    def _words(self, rule: Rule, processes: Processes) -> Reading:
        if not processes or rule.exempt:
            return self.sample.layout(rule, self.stems).words
        return self.sample.after(processes[-1], self.words(rule, processes[:-1]))

    def _outcome(self, rule: Rule, processes: Processes = ()) -> Outcome:
        if processes and (rule.exempt or self.words(rule, processes) is self.words(rule, processes[:-1])):
            return self.outcome(rule, processes[:-1])
        if processes:
            written = self.sample.letters(self.words(rule, processes).numbers.cpu().numpy())
        else:
            written = joined(self.sample.parts(rule.pieces, self.stems, spelled=True))
        edits = distances(written, self.letters)
        bits = self.sample.code.edits(edits, np.strings.str_len(written))
        return Outcome(edits, edits == 0, np.where(edits > 0, -bits, -np.inf))

    def _tally(self, gate: Gate, processes: Processes) -> Tally:
        cases, costs = gate.cases, self.sample.costs
        if not cases:
            return Tally(
                np.zeros(len(self), int),
                np.zeros(0),
                np.zeros((0, len(self))),
                self.spelled,
                self.weights @ self.spelled,
            )
        outcomes = [self.outcome(case.rule, processes) for case in cases]
        met, exact = np.array([self.met(case.when) for case in cases]), np.array([each.exact for each in outcomes])
        takes = met & exact
        taken, numbers = np.where(takes.any(axis=0), takes.argmax(axis=0), len(cases)), np.arange(len(cases))[:, None]
        hits, reached = (taken == numbers) @ self.weights, (met & (taken >= numbers)) @ self.weights
        reliabilities = ((hits + 0.5) / (reached + 1)).round(6)  # the Krichevsky-Trofimov estimate
        passes = 1 - met * reliabilities[:, None]
        left = passes.cumprod(axis=0)
        shares, left = left / passes - left, left[-1]
        if gate.tilts:
            rules = [gate.rules.index(case.rule) for case in cases]
            shares = shares * np.exp(sum(np.outer(tilt.weights, self.met(tilt.when)) for tilt in gate.tilts))[rules]
            shares *= (1 - left) / shares.sum(axis=0)
        near = np.array([each.near for each in outcomes])
        best = np.maximum(near.max(axis=0), -self.spelled)  # taken out of the sum, lest a long word's underflow
        exceptional = (shares * np.exp2(near - best)).sum(axis=0) / np.where(left < 1, 1 - left, 1) + np.exp2(
            -self.spelled - best
        )
        with np.errstate(divide="ignore"):
            row_bits = -np.logaddexp2(np.log2((shares * exact).sum(axis=0)), np.log2(left * exceptional) + best)
        prices = [
            costs.case(c.when, r, at + 1 == len(cases))
            for at, (c, r) in enumerate(zip(cases, reliabilities.tolist(), strict=True))
        ]
        bits = self.weights @ row_bits + math.fsum([*prices, *(costs.tendency(*tilt) for tilt in gate.tilts)])
        plain = [not case.when for case in cases]
        is_sound = plain[-1] and plain == sorted(plain)  # conditions come first, and some case serves any stem
        return Tally(taken, reliabilities, shares, row_bits, bits if is_sound else np.inf)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A grammar for some cells. The rules that are `paid` for belong to other cells."""

    gates: Mapping[Cell, Gate]
    processes: Processes = ()
    paid: Collection[Rule] = field(default=(), repr=False)

    @cached_property
    def bits(self) -> float:
        rules = [rule for rule in self.rules if rule not in self.paid]
        changes = (change for rule in self.paid for change in rule.changes) if any(r.changes for r in rules) else ()
        parts = self.sample.costs.parts(rules, self.processes, changes)
        return round(parts + math.fsum(self.tally(cell).bits for cell in self.gates), 6)

    @property
    def sample(self) -> Sample:
        return next(iter(self.gates)).sample

    @property
    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(case.rule for gate in self.gates.values() for case in gate.cases))

    def tally(self, cell: Cell) -> Tally:
        return cell.tally(self.gates[cell], self.processes)

    def left(self, cell: Cell) -> Bool[np.ndarray, "row"]:
        """The pairs that are exceptions."""
        return self.tally(cell).taken == len(self.gates[cell].cases)

    @property
    def exceptions(self) -> int:
        return sum(int(self.left(cell).sum()) for cell, gate in self.gates.items() if gate.cases)

    def commonest(self, cell: Cell) -> list[Rule]:
        """A cell's rules, from the one that takes most pairs."""
        gate, hits = self.gates[cell], np.bincount(self.tally(cell).taken, minlength=len(self.gates[cell].cases))
        return sorted(
            gate.rules, key=lambda rule: -sum(n for case, n in zip(gate.cases, hits, strict=False) if case.rule == rule)
        )

    def without_idle_cases(self) -> "Hypothesis":
        """A case that derives no pair, or a few stray ones, can bring exceptions nearer. It is no part of a grammar."""
        gates = {}
        for cell, gate in self.gates.items():
            hits, least = np.bincount(self.tally(cell).taken), STRAY * len(cell) * (cell.tags is None)
            cases = [c for c, n in zip(gate.cases, hits, strict=False) if n > least * (not c.when)] or gate.cases[-1:]
            gates[cell] = Gate(
                (*cases[:-1], Choice(cases[-1].rule)) if cases and all(case.when for case in cases) else tuple(cases)
            )
        return replace(self, gates=gates)

    def having(self, cell: Cell, *cases: Choice) -> "Hypothesis":
        return replace(self, gates={**self.gates, cell: Gate(cases)})

    def swapping(self, rules: Mapping[Rule, Rule]) -> "Hypothesis":
        gates = {
            cell: Gate(tuple(dict.fromkeys(case._replace(rule=rules.get(case.rule, case.rule)) for case in gate.cases)))
            for cell, gate in self.gates.items()
        }
        return replace(self, gates=gates)

    def moved(self, data: Dataset, groups: Sequence[Rows]) -> "Hypothesis":
        """The same grammar and the same pools, for other rows of the data or another segmentation of them."""
        if data is self.sample.data and sum(map(len, groups)) == sum(map(len, self.gates)):
            return self
        fresh = blank(data, groups, self.sample.device)

        def split(rule: Rule) -> Rule:
            if data is self.sample.data:
                return rule
            pieces = tuple(
                replace(p, segments=data.inventory.split("".join(p.segments))) if isinstance(p, Affix) else p
                for p in rule.pieces
            )
            fresh.sample.admit(segment for affix in Rule(pieces).affixes for segment in affix.segments)
            return replace(rule, pieces=pieces)

        gates = {}
        for cell, (old, gate) in zip(fresh.gates, self.gates.items(), strict=True):
            cell.pool, cell.done = (
                dict.fromkeys(map(split, old.pool)),
                {each for each in old.done if each[0] == "trained"},
            )
            cell.seeds = list(map(split, old.seeds))
            gates[cell] = gate._replace(cases=tuple(case._replace(rule=split(case.rule)) for case in gate.cases))
        return Hypothesis(gates, self.processes)

    def grammar(self) -> Grammar:
        """The rules are numbered from the one with most pairs. A tag with no pattern has a case that takes nothing."""
        pairs = dict.fromkeys(self.rules, 0.0)
        for cell, gate in self.gates.items():
            for case, hits in zip(gate.cases, np.bincount(self.tally(cell).taken, cell.weights), strict=False):
                pairs[case.rule] += hits
        numbers = {rule: number for number, rule in enumerate(sorted(pairs, key=lambda rule: -pairs[rule]))}
        cases, tendencies = [], []
        for cell, gate in self.gates.items():
            shares = zip(gate.cases, self.tally(cell).reliabilities.tolist(), strict=True)
            cases += [Case(numbers[c.rule], c.when, cell.tags, share) for c, share in shares] or [
                Case(0, (), cell.tags, 0.0)
            ]
            for when, weights in gate.tilts:
                named = sorted(
                    (numbers[rule], weight) for rule, weight in zip(gate.rules, weights, strict=True) if weight
                )
                tendencies.append(Tendency(tuple(named), when, cell.tags))
        return Grammar(tuple(numbers) or (UNCHANGED,), tuple(cases), (), tuple(tendencies), self.processes)


def blank(data: Dataset, groups: Sequence[Rows], device: torch.device) -> Hypothesis:
    """No rules yet, for some rows of each tag. A stem's variants are weighted by their counts."""
    sample, corpus = Sample(data, np.concatenate(groups), device), data.corpus
    shares: dict[tuple, float] = {
        (*corpus[row], corpus.tags_at(row)): len(own) * share for own in data.variants for row, share in own.items()
    }
    weights = (
        [shares.get((*corpus[row], corpus.tags_at(row)), 1.0) if shares else 1.0 for row in rows.tolist()]
        for rows in groups
    )
    return Hypothesis({Cell(sample, rows, np.array(its)): Gate() for rows, its in zip(groups, weights, strict=True)})


def refitted(grammar: Grammar, data: Dataset, device: torch.device) -> Hypothesis:
    """A given grammar's rules, conditions and processes, with its rates fitted to some data."""
    now, gates = blank(data, drawn(data, len(data), 0), device), {}
    now.sample.admit(grammar.segments)
    for cell in now.gates:
        tags = grammar.known_tags(cell.tags) if grammar.tags else None
        cases = [case for case in grammar.cases if case.tags in (None, tags) and case.reliability]
        choices = [Choice(grammar.rules[case.rule], case.when) for case in cases]
        gate = Gate((*choices, *[Choice(grammar.rules[0])] * (bool(cases) and all(case.when for case in cases))))
        tilts = (
            ({grammar.rules[n]: w for n, w in each.weights}, each.when)
            for each in grammar.tendencies
            if each.tags in (None, tags)
        )
        gates[cell] = gate._replace(
            tilts=tuple(Tilt(when, tuple(own.get(rule, 0.0) for rule in gate.rules)) for own, when in tilts)
        )
    return Hypothesis(gates, grammar.processes)
