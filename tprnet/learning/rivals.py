"""The grammars within a few bits of the best that differ from it on some other stem."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from tprnet.grammar.conditions import holds
from tprnet.grammar.landmarks import END, START
from tprnet.grammar.probes import probe_stems
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Rival, Rule, is_base
from tprnet.learning.gate.cases import stem_tests
from tprnet.learning.gate.conditions import ordered
from tprnet.learning.objective import Cell, Choice, Hypothesis
from tprnet.learning.recipes import CATEGORICAL, EVIDENCE, FEW, SLACK
from tprnet.learning.reshaping import Focus


def find_rivals(best: Hypothesis) -> Iterator[Rival]:
    """One rule or one test is another. It does for each pair what the chosen one does, so only its bits differ."""
    grammar, sample, costs = best.grammar(), best.sample, best.sample.costs
    inventory, first_case, seen = sample.inventory, 0, set[Rule]()

    @cache
    def probes() -> list:
        stems = list(map(sample.segments, sample.stems[:: len(sample.stems) // EVIDENCE + 1].tolist()))
        return [(stem, annotate(stem, inventory)) for stem in probe_stems(stems, inventory, EVIDENCE // 2)]

    for cell, gate in best.gates.items():
        for rule in (
            rule
            for rule in gate.rules[: 2 * FEW]
            if rule not in seen and not rule.exempt and len(seen) < EVIDENCE // FEW
        ):
            seen.add(rule)
            if others := _other_rules(best, cell, rule):
                number = grammar.rules.index(rule)
                taken = [(stem, places) for stem, places in probes() if grammar.choose("", places, cell.tags) == number]
                distinct: dict[tuple[str, ...], Rule] = {}
                for other in (rule, *others):
                    if len(distinct) <= FEW + 1:
                        distinct.setdefault(
                            tuple("".join(w.segment for w in other.write(*each, inventory)) for each in taken), other
                        )
                for other in list(distinct.values())[1:]:
                    yield Rival(number, other, round(2 ** min(0, costs.rule(rule) - costs.rule(other)), 3))
        for at, case in enumerate(gate.cases):
            if case.when and best.tally(cell).reliabilities[at] >= CATEGORICAL and first_case < EVIDENCE // FEW:
                whens: dict[tuple[bool, ...], Choice] = {}
                for choice in (case, *_other_conditions(best, cell, at)):
                    whens.setdefault(tuple(holds(choice.when, places) for _, places in probes()), choice)
                for choice in list(whens.values())[1:3]:
                    odds = round(2 ** min(0, costs.condition(case.when) - costs.condition(choice.when)), 3)
                    yield Rival(grammar.rules.index(case.rule), case.rule, odds, first_case + at, choice.when)
        first_case += len(gate.cases) or 1


def _other_rules(best: Hypothesis, cell: Cell, rule: Rule) -> list[Rule]:
    """Proposals, and the rule with one landmark moved. The base keeps the stem's own edges."""
    costs, own = cell.sample.costs, cell.outcome(rule, best.processes).exact
    if not own.any():
        return []
    focus = Focus.on(cell, cell.spelled * own, cell.raw(rule))

    def edges(each: Rule) -> list[bool]:
        return [
            any(is_base(piece) and edge in (piece.start, piece.end) for piece in each.pieces) for edge in (START, END)
        ]

    found = dict.fromkeys([*focus.neighbours(rule, "cut", FEW * FEW), *cell.pool])
    near = (other for other in found if other != rule and costs.rule(other) <= costs.rule(rule) + SLACK)
    alike = (
        other
        for other in near
        if edges(other) == edges(rule) and (other.exempt, other.changes) == (rule.exempt, rule.changes)
    )
    return sorted((other for other in alike if (cell.raw(other) == cell.raw(rule))[own].all()), key=costs.rule)


def _other_conditions(best: Hypothesis, cell: Cell, at: int) -> list[Choice]:
    case, costs = best.gates[cell].cases[at], cell.sample.costs
    tests, reached = stem_tests(cell)
    found = []
    for test in case.when:
        rest = tuple(other for other in case.when if other != test)
        rows, met = cell.met(rest) & (best.tally(cell).taken >= at), cell.met(case.when)
        inside, outside = tests.sums(reached, np.array([rows & met, rows & ~met], dtype=float)).reshape(2, -1)
        same = (inside == (rows & met).sum()) & (outside == 0) & np.isfinite(tests.bits.ravel())
        found += [ordered([*rest, tests.test(option)]) for option in np.flatnonzero(same).tolist()]
    near = (when for when in found if costs.condition(when) <= costs.condition(case.when) + SLACK)
    return [case._replace(when=when) for when in sorted(near, key=costs.condition)[: FEW * FEW]]
