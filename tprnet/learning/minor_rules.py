"""Minor rules: those that a few exceptions share, too few to pay for a condition. Tendencies may yet predict them."""

from collections.abc import Iterator, Sequence

import numpy as np
from jaxtyping import Bool

from tprnet.forms.encoding import Words
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments
from tprnet.grammar.conditions import Test
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Rule
from tprnet.learning.gating import Choice, Selection

FEWEST_PAIRS = 2
_MOST_RULES = 12


def minor_cases(
    selection: Selection,
    cases: Sequence[Choice],
    rules: Sequence[Rule],
    stems: Words,
    inventory: Inventory,
) -> Iterator[Choice]:
    """Cases to follow `cases`. Each asks only that a stem have the segments which its rule replaces."""
    table, left = selection.table, selection.tally(cases).taken == len(cases)
    for _ in range(_MOST_RULES):
        support = (selection.weights * left) @ selection.derived
        rule = int(np.lexsort((selection.bits, -support))[0])
        if support[rule].round() < FEWEST_PAIRS:
            return
        rows = np.flatnonzero(selection.derived[:, rule]).tolist()
        shared = np.asarray(table.results[rows].all(axis=0))
        takers = [stems.segments(row, inventory.segments) for row in rows]
        columns = _naming_replaced(rules[rule], takers, table.tests, shared, inventory)
        met = np.asarray(table.results[:, columns].all(axis=1))
        yield Choice(rule, tuple(table.tests[at] for at in columns), met)
        left[rows] = False


def _naming_replaced(
    rule: Rule, stems: Sequence[Segments], tests: Sequence[Test], shared: Bool[np.ndarray, "test"], inventory: Inventory
) -> list[int]:
    """For each segment that the rule drops from all the stems, the first of their `shared` tests that names it."""
    places = [annotate(stem, inventory) for stem in stems]
    kept = [{each.origin for each in rule.write(*both, inventory)} for both in zip(stems, places, strict=True)]
    found: dict[tuple[int, ...], int] = {}
    for at in np.flatnonzero(shared).tolist():
        if tests[at].has.startswith("/"):
            reached = tuple(tests[at].reach(each) - 1 for each in places)
            if not any(index in origins for index, origins in zip(reached, kept, strict=True)):
                found.setdefault(reached, at)
    return list(found.values())
