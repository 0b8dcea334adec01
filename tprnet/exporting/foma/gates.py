"""The gate's choice as a decision tree over its conditions."""

from collections.abc import Iterator
from itertools import product

from tprnet.exporting.foma.notation import Unwritable
from tprnet.grammar.conditions import Condition
from tprnet.grammar.rules import Grammar

Branch = tuple[tuple[tuple[Condition, bool], ...], int]  # the conditions that a stem meets or fails, and its rule
_MOST_CONDITIONS, _MOST_BRANCHES = 10, 32


def branches(grammar: Grammar, tags: str | None) -> list[Branch]:
    """Which rule is likeliest, for each way of meeting the conditions."""
    cases, tendencies = grammar.gate_for(tags)
    if any(tendency.when for tendency in tendencies):
        raise Unwritable("the weighted choice among rules")
    conditions = list(dict.fromkeys(case.when for case in cases if case.when))

    def chosen(met: tuple[bool, ...]) -> int:
        shares = grammar.gated(lambda when: not when or met[conditions.index(when)], tags)
        return shares.index(max(shares))

    def grown(met: tuple[bool, ...]) -> Iterator[Branch]:
        rules = {chosen(met + rest) for rest in product((True, False), repeat=len(conditions) - len(met))}
        if len(rules) == 1:
            yield tuple(zip(conditions, met, strict=False)), rules.pop()
        else:
            yield from (branch for truth in (True, False) for branch in grown((*met, truth)))

    if len(conditions) <= _MOST_CONDITIONS and len(found := list(grown(()))) <= _MOST_BRANCHES:
        return found
    # With so many conditions, only an ordered list will do: each case must outweigh all that follow it.
    if all(case.reliability > 1 / 2 for case in cases) and cases and not cases[-1].when:
        return [
            ((*((c.when, False) for c in cases[:at]), (case.when, True)), case.rule) for at, case in enumerate(cases)
        ]
    raise Unwritable("the choice among rules by rates")
