"""The moves of the search. Each offers grammars near the present one, and the objective says which to take."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, islice

import numpy as np

from tprnet.grammar.changes import Change
from tprnet.grammar.processes import Insert, Process
from tprnet.grammar.rules import Rule, Span
from tprnet.learning.gate.cases import coverings, extensions, tidied
from tprnet.learning.gate.tendencies import tilted
from tprnet.learning.objective import Cell, Choice, Gate, Hypothesis
from tprnet.learning.proposing.arranging import skeleton
from tprnet.learning.proposing.proposer import Proposer
from tprnet.learning.proposing.restarts import CHAINS, Chain
from tprnet.learning.recipes import CATEGORICAL, EVIDENCE, FEW
from tprnet.learning.reshaping import Focus, with_whole_base
from tprnet.learning.residuals import Hope, Option, Residuals

_RESHAPINGS = ("cut", "affix", "parting")
_KINDS = ("vowel", "consonant", "mark")


@dataclass(frozen=True)
class Moves:
    """A move that takes a cell edits only that cell's gate and rules."""

    proposer: Proposer
    failures: Counter[Chain] = field(default_factory=Counter)  # in a row, on the pairs that are left

    @property
    def without(self) -> tuple[str, ...]:
        return self.proposer.recipe.without + _RESHAPINGS[1:] * (not self.proposer.recipe.grows)

    def first_rule(self, now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
        """One rule for all the pairs: another cell's, or from each kind of chain in turn, until one derives most."""
        recipe, focus = self.proposer.recipe, Focus.on(cell, cell.spelled)
        known = [*cell.pool, *islice(now.paid, FEW * recipe.grows)]
        chains = [chain for chain in CHAINS if chain.name not in recipe.without][: None if recipe.grows else 1]
        for chain in [None] * bool(known) + chains:
            if chain and not cell.is_new("trained", chain):
                continue
            proposed = self.proposer.propose(focus, chain) if chain else known
            rules = self._pooled(cell, focus, proposed)
            cell.seeds += [focus.arranged(max(proposed, key=focus.gain))] if chain and proposed and recipe.grows else []
            yield from (now.having(cell, Choice(rule)) for rule in rules)
            if any(cell.outcome(rule, ()).exact.mean() > 1 / 2 for rule in rules):
                return

    def reshape_rule(self, now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
        """Move a cut, respell an affix or part a span, for the pairs that a rule serves or might serve."""
        gate = now.gates[cell]
        outcomes = {rule: cell.outcome(rule, now.processes) for rule in gate.rules}
        for rule, own in outcomes.items():
            rest = [cell.spelled, *(np.where(o.exact, 0, -o.near) for other, o in outcomes.items() if other != rule)]
            mine = [at for at, case in enumerate(gate.cases) if case.rule == rule]
            served = np.isin(now.tally(cell).taken, mine)
            open_ = now.left(cell) & np.any([cell.met(gate.cases[at].when) for at in mine], axis=0)
            stakes = np.where(served, np.maximum(np.min(rest, axis=0), 1), open_ * np.min(rest, axis=0))
            if stakes.any() and cell.is_new(rule, served.tobytes(), open_.tobytes()):
                focus = Focus.on(cell, stakes, np.where(own.exact, cell.raw(rule), cell.outputs), open_)
                cell.better[rule] = focus.polished(rule, self.without)
            if cell.better.get(rule, rule) != rule:
                yield now.swapping({rule: cell.better[rule]})

    def add_case(self, now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
        """A rule from the pool, under its best condition or none."""
        if "variant" not in self.without:
            self._vary(now, cell)
        if now.left(cell).any() or len(now.gates[cell].cases) > 1:
            found = sorted(
                extensions(now, cell, [*cell.pool, *islice(now.paid, FEW * FEW)]), key=lambda each: each.bits
            )
            yield from (tidied(each, cell) for each in found[:2])

    def replace_rate(self, now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
        return coverings(now, cell)

    def _vary(self, now: Hypothesis, cell: Cell) -> None:
        """Put in the pool the rules' neighbours that suit the pairs that are left; at first, also with a change."""
        left = now.left(cell)
        if left.sum() > 1:
            focus = Focus.on(cell, now.tally(cell).row_bits * left)
            for rule in (rule for rule in now.commonest(cell)[:FEW] if cell.is_new(rule, bool(now.processes))):
                found = [
                    other for kind in _RESHAPINGS if kind not in self.without for other in focus.neighbours(rule, kind)
                ]
                found += [_without(rule, each) for each in rule.changes]
                near = sorted(found, key=focus.gain)[-FEW:] if now.processes else []  # a process may do the rest
                exact = [other for other in found if np.count_nonzero(focus.edits(other.pieces) == 0) > 1]
                cell.pool |= dict.fromkeys(map(focus.arranged, (*exact, *near)))
                if "change" not in self.without and len(now.gates[cell].cases) == 1:
                    cell.pool |= dict.fromkeys(_with_changes(now, cell, [rule]))

    def propose_rule(self, now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
        """Add a rule that descent finds for the pairs that are left, with the best change drawn from its edits."""
        left = now.left(cell)
        for chain in (chain for chain in CHAINS[:0:-1] if chain.name not in self.without and left.sum() > 1):
            if self.failures[chain] < FEW and cell.is_new("trained", chain, "on what is left"):
                self.failures[chain] += 1
                focus = Focus.on(cell, now.tally(cell).row_bits * left)
                proposed = self.proposer.propose(focus, chain, focused=True)
                self._pooled(cell, focus, proposed)
                if chain.lenient and "change" not in self.without:
                    best = map(focus.arranged, sorted(proposed, key=focus.gain)[-2:])
                    cell.pool |= dict.fromkeys(_with_changes(now, cell, best))
                if found := [each for each in self.add_case(now, cell) if each.bits < now.bits]:
                    self.failures[chain] = 0
                    yield from found
                    return

    def add_tendencies(self, now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
        return tilted(now, cell)

    def add_process(self, now: Hypothesis) -> Iterator[Hypothesis]:
        """One that mends the pairs that are left: after the other processes, before them, or at the stem stage."""
        last = len(now.processes)
        for stages in ([last], sorted({0, last - 1} - {-1, last})) if now.exceptions > 1 else ():
            hopes: list[Hope] = []
            for residuals in (Residuals(now, stage) for stage in stages):
                hopes += (
                    each
                    for each in residuals.processes({} if "process" in self.without else residuals.options)
                    if each[0] > 0
                )
                if not hopes and "process" not in self.without:
                    hopes += residuals.processes(residuals.options, 1)
                hopes += (
                    residuals.changes(residuals.options) if not residuals.stage and "change" not in self.without else ()
                )
            found = [each for hope, each in sorted(hopes, key=lambda each: -each[0])[:FEW] if hope > 0]
            found += [
                _reordered(each, last, at)
                for each in found[:1]
                if stages == [last] and len(each.processes) > last
                for at in range(last)[-FEW:]
            ]
            if found and stages == [last]:  # the operation that is wanted may be there already, too narrowly
                new = {process.operation for process in found[0].processes if process not in now.processes}
                alike = [at for at, process in enumerate(now.processes) if process.operation in new]
                found += (each for at in alike[-2:] for each in _sought_afresh(now, (at,)))
            if found := [each for each in found if _is_productive(now, each)]:
                yield from found
                return

    def revise_process(self, now: Hypothesis) -> Iterator[Hypothesis]:
        """Seek a process's condition afresh, also in place of the others that do the same."""
        for operation in dict.fromkeys(process.operation for process in now.processes):
            places = [at for at, process in enumerate(now.processes) if process.operation == operation]
            for dropped in [(at,) for at in places] if len(places) == 1 else list(combinations(places, 2))[: FEW - 1]:
                yield from _sought_afresh(now, dropped)

    def drop_process(self, now: Hypothesis) -> Iterator[Hypothesis]:
        """Drop a process or a change, or widen it by dropping a test."""
        for at, process in enumerate(now.processes):
            for wider in ([], *([each] for each in _widened(process))):
                yield replace(now, processes=(*now.processes[:at], *wider, *now.processes[at + 1 :]))
        for change in dict.fromkeys(change for rule in now.rules for change in rule.changes):
            for other in (None, *_widened(change)):
                yield now.swapping({rule: _without(rule, change, other) for rule in now.rules})

    def excuses(self, now: Hypothesis) -> Hypothesis:
        """Let some stems be exempt from the processes, at a rate, where that derives pairs which are left."""
        for cell, gate in now.gates.items():
            for rule in (replace(rule, exempt=True) for rule in gate.rules[:FEW] if now.processes):
                if (cell.outcome(rule, ()).exact & now.left(cell)).sum() > 1:
                    now = now.having(cell, *now.gates[cell].cases, Choice(rule))
        return now

    def merge_targets(self, now: Hypothesis, cell: Cell) -> list[Rule]:
        """Rules that might do for all a cell's pairs, given processes.

        The first is the elsewhere case, which has the most varied stems. Others copy what an affix has frozen.
        """
        gate, tally, rules = now.gates[cell], now.tally(cell), now.commonest(cell)
        if not rules or (
            len(rules) + len(now.processes) == 1 and now.left(cell).sum() < max(2, (1 - CATEGORICAL) * len(cell))
        ):
            return []
        exact = np.array([cell.outcome(case.rule, now.processes).exact for case in gate.cases])
        if (exact.any(axis=0) & ~exact[tally.shares.argmax(axis=0), range(len(cell))]).sum() > FEW * FEW:
            return []  # the lexicon chooses among these rules, so no process can

        def variety(rule: Rule) -> tuple[bool, int]:
            stems = cell.sample.stems[cell.stems[cell.outcome(rule, now.processes).exact]].tolist()
            return rule == with_whole_base(rule), len({stem[0] for stem in stems}) + len({stem[-1] for stem in stems})

        focus, (first, *others) = Focus.on(cell, cell.spelled), sorted(rules, key=variety, reverse=True)
        thawed, seeds = list(focus.thawed(skeleton(rules[0]))), cell.seeds[1:2] + cell.seeds
        found = [*map(with_whole_base, [first, *seeds]), *thawed, *map(with_whole_base, others[:1])]
        found = found if len(cell) < EVIDENCE else [found[0], *thawed[:1]]
        finite = (rule for rule in dict.fromkeys(found) if math.isfinite(cell.sample.costs.rule(rule)))
        return [rule for rule in finite if [rule] != rules][:FEW]

    def _pooled(self, cell: Cell, focus: Focus, rules: Iterable[Rule]) -> list[Rule]:
        """Put proposals in the pool, and return the best few, polished."""
        if not self.proposer.recipe.rounds:
            return list(rules)
        rules = [each for rule in rules for each in (rule, *focus.unmarked(rule))]
        ranked = sorted(dict.fromkeys(map(focus.arranged, rules)), key=lambda rule: (-focus.gain(rule), repr(rule)))
        best = list(dict.fromkeys(focus.polished(rule, self.without) for rule in ranked[:2]))
        cell.pool |= dict.fromkeys([*best, *ranked])
        return [*best, *ranked[:FEW]]


def _with_changes(now: Hypothesis, cell: Cell, rules: Iterable[Rule]) -> Iterator[Rule]:
    """Each rule with the changes that would bring it nearer to the pairs that are left."""
    rest = Cell(cell.sample, cell.rows[now.left(cell)], cell.weights[now.left(cell)])
    for alone in (Hypothesis({rest: Gate((Choice(rule),))}, now.processes) for rule in rules):
        if alone.exceptions > 1:
            residuals = Residuals(alone, 0)
            yield from (each.rules[0] for hope, each in residuals.changes(residuals.options) if hope > 0)


def _sought_afresh(now: Hypothesis, places: tuple[int, ...]) -> Iterator[Hypothesis]:
    """One process in place of some that have one operation."""
    process = now.processes[places[-1]]
    rest = replace(now, processes=tuple(each for at, each in enumerate(now.processes) if at not in places))
    kind = next((test.has for test in process.when if test.path == ("here",) and test.has in _KINDS), "segment")
    option = Option(process.operation, "" if isinstance(process.operation, Insert) else kind)
    if rest.exceptions:
        residuals = Residuals(rest, places[-1] + 1 - len(places), now)
        effects = {option: residuals.effect(option)}
        yield from (each for caution in (1, FEW) for _, each in residuals.processes(effects, caution))


def _is_productive(before: Hypothesis, after: Hypothesis) -> bool:
    """A process that pays only by bringing a few exceptions nearer to the rules has found chance in them."""
    mended = sum(
        c.weights * (before.left(c) != after.left(c)) @ (before.tally(c).row_bits - after.tally(c).row_bits)
        for c in before.gates
    )
    parts = before.sample.costs.parts
    price, gain = parts(after.rules, after.processes) - parts(before.rules, before.processes), before.bits - after.bits
    return gain > 0 and (mended > price or 2 * FEW * gain > before.bits)


def _reordered(now: Hypothesis, old: int, new: int) -> Hypothesis:
    processes = list(now.processes)
    processes.insert(new, processes.pop(old))
    return replace(now, processes=tuple(processes))


def _widened(process: Process | Change) -> list:
    """The class of segment that it acts on is no condition to drop."""
    tests = (t for t in process.when if t.path != ("here",) or t.has not in _KINDS)
    return [replace(process, when=tuple(other for other in process.when if other != test)) for test in tests]


def _without(rule: Rule, change: Change, other: Change | None = None) -> Rule:
    def changed(span: Span) -> Span:
        return replace(span, changes=tuple(filter(None, (other if each == change else each for each in span.changes))))

    return replace(rule, pieces=tuple(changed(piece) if isinstance(piece, Span) else piece for piece in rule.pieces))
