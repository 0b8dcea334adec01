"""Adding cases to a cell's gate, and dropping them."""

from collections.abc import Iterable, Iterator

import numpy as np
from jaxtyping import Float

from tprnet.grammar.rules import Rule
from tprnet.learning.gate.conditions import Reached, Tests, net_gain
from tprnet.learning.objective import Cell, Choice, Hypothesis
from tprnet.learning.recipes import CATEGORICAL, FEW, ITEM, VARIATION


def stem_tests(cell: Cell) -> tuple[Tests, Reached]:
    sample = cell.sample
    if "gate" not in sample.kept:
        tests = Tests.of_stems(sample.reading, sample.costs)
        sample.kept["gate"] = tests, tests.reached(np.arange(len(sample.stems)))
    tests, reached = sample.kept["gate"]
    return tests, reached[cell.stems]


def extensions(now: Hypothesis, cell: Cell, rules: Iterable[Rule]) -> Iterator[Hypothesis]:
    """Each promising rule with its best condition, put first or before the first case that has none; or put last."""
    cases, tally, own = now.gates[cell].cases, now.tally(cell), now.gates[cell].rules
    stakes = cell.weights * tally.row_bits

    def hope(rule: Rule) -> float:
        if rule in own:
            return stakes @ cell.outcome(rule, now.processes).exact - ITEM
        raw = cell.outcome(rule, ())
        saved = stakes @ raw.exact + bool(now.processes) * cell.weights @ np.maximum(tally.row_bits + raw.near, 0)
        return saved - ITEM - (rule not in now.paid) * cell.sample.costs.rule(rule)

    hopes = {rule: hope(rule) for rule in (*own, *rules) if [rule] != own}  # a condition chooses between rules
    ranked = (rule for rule in sorted(hopes, key=lambda rule: -hopes[rule])[: 2 * FEW] if hopes[rule] > 0)
    default, seen = next(at for at, case in enumerate(cases) if not case.when), set[bytes]()
    for rule in (rule for rule in ranked if len(seen) <= FEW):
        if (exact := cell.outcome(rule, now.processes).exact).tobytes() in seen:
            continue
        seen.add(exact.tobytes())
        if exact.sum() < 2 and rule not in now.paid:  # one pair is no pattern
            continue
        yield now.having(cell, *cases, Choice(rule))
        for at in dict.fromkeys([0, default]):
            weights = cell.weights * (tally.taken >= at)
            tests, reached = stem_tests(cell)
            found = tests.best(
                reached, np.array([weights * exact * tally.row_bits, weights * exact, weights * ~exact]), _gain
            )
            yield now.having(cell, *cases[:at], Choice(rule, found.condition), *cases[at:])


def coverings(now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
    """A few conditions in place of a minor rule's rate. None may pay alone, for the rate stays until the last."""
    cases, tally = now.gates[cell].cases, now.tally(cell)
    for at in (at for at, case in enumerate(cases[:FEW]) if at and not case.when and not cases[at - 1].when):
        rule, (tests, reached), found = cases[at].rule, stem_tests(cell), list[Choice]()
        stakes = cell.weights * (tally.taken == at) * (tally.row_bits + VARIATION)
        risks = cell.weights * ~cell.outcome(rule, now.processes).exact * VARIATION
        for number in range(FEW + 1):
            left = stakes * ~np.any([cell.met(each.when) for each in found], axis=0)
            if not left.any():  # the oldest is sought again, for it may have strained to take in the others' pairs
                yield now.having(cell, *found, *cases[:at], *cases[at + 1 :])
                del found[0]
                left = stakes * ~np.any([cell.met(each.when) for each in found], axis=0)
            if number == FEW or not (when := tests.best(reached, np.array([left, risks]), net_gain).condition):
                break
            found.append(Choice(rule, when))


def _gain(sums: Float[np.ndarray, "3 *option"], weight: float) -> Float[np.ndarray, "*option"]:
    """What a case saves on the pairs that it derives, less the bits that say which those are."""
    saved, right, wrong = np.maximum(sums, 0)
    wrong = weight * wrong
    share = (right + 0.5) / (right + wrong + 1)
    return saved + right * np.log2(share) + wrong * np.log2(1 - share) - VARIATION * (share < CATEGORICAL)


def _reductions(now: Hypothesis, cell: Cell) -> Iterator[Hypothesis]:
    """Without one case, or with one test or a whole condition less, or with two neighbours swapped."""
    cases = now.gates[cell].cases
    for at, case in enumerate(cases):
        before, after = cases[:at], cases[at + 1 :]
        yield from [now.having(cell, *before, *after)] * (len(cases) > 1)
        yield from [now.having(cell, *before, *after, Choice(case.rule))] * bool(case.when)
        yield from (now.having(cell, *before, *after[:1], case, *after[1:]) for _ in after[:1])
        for test in case.when:
            yield now.having(cell, *before, Choice(case.rule, tuple(t for t in case.when if t != test)), *after)


def tidied(now: Hypothesis, cell: Cell) -> Hypothesis:
    while (best := min(_reductions(now, cell), key=lambda each: each.bits, default=now)).bits < now.bits:
        now = best
    return now
