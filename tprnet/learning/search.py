"""The one search: take a move whenever it lowers the objective, trying the earlier moves first."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np

from tprnet.grammar.rules import Rule
from tprnet.learning.gate.cases import tidied
from tprnet.learning.moves import Moves
from tprnet.learning.objective import Cell, Choice, Gate, Hypothesis
from tprnet.learning.recipes import CATEGORICAL, EVIDENCE, FEW, VARIATION

Move = Callable[[Hypothesis], Iterable[Hypothesis]]
CellMove = Callable[[Hypothesis, Cell], Iterable[Hypothesis]]
_bits = attrgetter("bits")


def rather(first: Move, second: Move) -> Move:
    """The `first` move, unless the `second` gains twice as much. Gains shrink, so the second is seldom tried again."""
    last = math.inf

    def move(now: Hypothesis) -> Iterator[Hypothesis]:
        nonlocal last
        best = min([now, *first(now)], key=_bits)
        if last >= 2 * (now.bits - best.bits):
            other = min([now, *second(now)], key=_bits)
            last = now.bits - other.bits
            best = other if last > 2 * (now.bits - best.bits) else best
        yield best

    return move


class Search:
    def __init__(self, moves: Moves) -> None:
        self.moves = moves

    def start(self, now: Hypothesis) -> Hypothesis:
        """The best single rule for each cell."""

        def best(own: Hypothesis, cell: Cell) -> Hypothesis:
            return min(self.moves.first_rule(own, cell), key=_bits, default=own)

        return self._by_cell(now, best)

    def grow(self, start: Hypothesis) -> Hypothesis:
        """Greed may split what one rule and some processes would say, so it then tries to merge the rules."""
        moves = self.moves
        best = split = self._grown(start)
        failures = 0
        for cell in best.gates if "merge" not in moves.without else ():
            targets = list(moves.merge_targets(best, cell)) if failures < FEW else []
            merged = min([best, *(self._merged(best, cell, target) for target in targets)], key=_bits)
            best, failures = merged, (failures + bool(targets)) * (merged is best)
        best = best if best is split else self._grown(best)
        best = self.improved(best, self._allowed(moves.revise_process, moves.drop_process)).without_idle_cases()
        if "exemption" not in moves.without and (excused := moves.excuses(best)) is not best:
            best = min(best, self.improved(excused, [moves.drop_process]), key=_bits)
        best = self.improved(best, [self.in_each_cell(moves.replace_rate)])
        return self.improved(best, [self.in_each_cell(moves.add_tendencies)])

    def _grown(self, now: Hypothesis) -> Hypothesis:
        moves = self.moves
        additions = rather(self.once_in_each_cell(moves.add_case, moves.propose_rule), moves.add_process)
        reshaping = self.in_each_cell(moves.reshape_rule)
        return self.improved(now, [reshaping, additions, *self._allowed(moves.drop_process)])

    def _merged(self, best: Hypothesis, cell: Cell, target: Rule) -> Hypothesis:
        """Give each rule's pairs in turn to `target`, with the processes that they need. A step may cost bits."""
        moves, now, failures, passed = self.moves, best, 0, []
        for rule in (rule for rule in best.commonest(cell) if rule != target and failures < 2):
            cases = (case._replace(rule=target) if case.rule == rule else case for case in now.gates[cell].cases)
            trial = now.having(cell, *dict.fromkeys(cases))
            trial = self._mended(trial, now.exceptions if len(now.gates[cell].cases) > 1 else 0, now.bits)
            trial = self.improved(
                trial, [lambda each: [tidied(each, cell), each.having(cell, Choice(target))], moves.drop_process]
            )
            moved = (
                best.tally(cell).taken[:, None] == np.flatnonzero([c.rule == rule for c in best.gates[cell].cases])
            ).sum()
            if (
                trial.exceptions - now.exceptions <= (1 - CATEGORICAL) * moved
                and trial.bits < now.bits + FEW * FEW * VARIATION
            ):
                now = trial
                passed.append(now)
            else:
                failures += 1
        if len(passed) > 1:
            passed.append(self.improved(now, self._allowed(moves.revise_process, moves.drop_process)))
        best = min([best, *passed], key=_bits)
        is_small = len(best.gates) == 1 and (len(cell) < EVIDENCE or len(best.rules) == 1)
        if is_small and len(best.rules) + len(best.processes) > 2:  # or start afresh
            best = min(best, self._mended(Hypothesis({cell: Gate((Choice(target),))}), 0, best.bits), key=_bits)
        return best

    def _mended(self, now: Hypothesis, exceptions: int, goal: float) -> Hypothesis:
        """Add processes until few enough exceptions are left, while a few more like the last would reach the `goal`."""
        while now.exceptions > exceptions:
            self.moves.proposer.progress.step()
            last, now = now, min([now, *self.moves.add_process(now)], key=_bits)
            if now is last or FEW * (last.bits - now.bits) <= now.bits - goal:
                break
        return now

    def improved(self, now: Hypothesis, moves: Sequence[Move]) -> Hypothesis:
        while True:
            for move in moves:
                self.moves.proposer.progress.step()
                if (best := min(move(now), key=_bits, default=now)).bits < now.bits:
                    now = best
                    break
            else:
                return now

    def in_each_cell(self, *moves: CellMove) -> Move:
        """One move that is a search of its own in each cell, so that time grows with the cells and no faster."""
        allowed, settled = self._allowed(*moves), set[object]()

        def searched(own: Hypothesis, cell: Cell) -> Hypothesis:
            if own.gates[cell].cases and (cell, own.gates[cell], own.processes) not in settled:
                own = self.improved(own, [partial(move, cell=cell) for move in allowed])
                settled.add((cell, own.gates[cell], own.processes))
            return own

        def move(now: Hypothesis) -> Iterator[Hypothesis]:
            yield self._by_cell(now, searched)

        return move

    def once_in_each_cell(self, *moves: CellMove) -> Move:
        """In each cell, the best step of the first of these moves that helps."""
        allowed, found = self._allowed(*moves), dict[object, Mapping[Cell, Gate]]()

        def stepped(own: Hypothesis, cell: Cell) -> Hypothesis:
            state = cell, own.gates[cell], own.processes
            if not own.gates[cell].cases:
                return own
            self.moves.proposer.progress.step()
            if state not in found:
                steps = (min([own, *move(own, cell)], key=_bits) for move in allowed)
                found[state] = next((step for step in steps if step is not own), own).gates
            return replace(own, gates=found[state])

        return lambda now: [self._by_cell(now, stepped)]

    def _by_cell(self, now: Hypothesis, step: Callable[[Hypothesis, Cell], Hypothesis]) -> Hypothesis:
        gates, paid = dict(now.gates), Counter(rule for gate in now.gates.values() for rule in gate.rules)
        for cell, gate in now.gates.items():
            for rule in gate.rules:
                paid[rule] -= 1
                if not paid[rule]:
                    del paid[rule]
            gates[cell] = step(Hypothesis({cell: gate}, now.processes, paid), cell).gates[cell]
            paid.update(gates[cell].rules)
        return replace(now, gates=gates)

    def _allowed(self, *moves: Callable) -> list[Callable]:
        return [move for move in moves if move.__name__.replace("_", " ") not in self.moves.without]
