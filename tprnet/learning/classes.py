"""Lexical classes: which rule one cell of a stem takes, given the rule that another has taken."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np
from jaxtyping import Bool

from tprnet.grammar.rules import Grammar
from tprnet.learning.paradigms import Paradigms


class Classes:
    """This carries what no edit can, such as a copy of the whole stem."""

    def __init__(self, paradigms: Paradigms, grammar: Grammar, derived: Bool[np.ndarray, "row rule"]) -> None:
        self._rules: list[dict[int, set[int]]] = [defaultdict(set) for _ in grammar.tags]  # by tag, then by stem
        for tag, name in enumerate(grammar.tags):
            rows = np.flatnonzero(paradigms.tag_of == tag)
            own = derived[rows] & np.isin(range(len(grammar.rules)), [c.rule for c in grammar.cases if c.tags == name])
            commonest = (own * own.sum(axis=0)).argmax(axis=1)
            for stem, rule in np.stack([paradigms.stem_of[rows], commonest], axis=1)[own.any(axis=1)].tolist():
                self._rules[tag][stem].add(rule)
        self._followers = cache(self._count)

    def shares(self, stem: int, source: int, target: int) -> dict[int, float]:
        """The share that each rule has in the `target` cell, among other stems with this one's rule in `source`."""
        found: dict[int, float] = {}
        own = self._rules[target].get(stem, set())
        for taken in self._rules[source].get(stem, ()):
            counts = self._followers(source, target)[taken]
            others = counts.total() - len(own)
            for rule, count in counts.items():
                found[rule] = max(found.get(rule, 0), (count - (rule in own)) / (others + 1))
        return found

    def _count(self, source: int, target: int) -> dict[int, Counter[int]]:
        found: dict[int, Counter[int]] = defaultdict(Counter)
        for stem, rules in self._rules[source].items():
            for rule in rules:
                found[rule].update(self._rules[target].get(stem, ()))
        return found
