"""Lexical classes: which rule one cell of a stem takes, given the rule that another has taken."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from tprnet.learning.analogy.paradigms import Paradigms


class Classes:
    """This carries what no analogy can, such as a copy of the whole stem."""

    def __init__(self, paradigms: Paradigms, deriving: Mapping[int, Sequence[int]]) -> None:
        self._rules: list[dict[int, set[int]]] = [defaultdict(set) for _ in paradigms.tags]  # by tag, then by stem
        tags, stems = paradigms.tag_of.tolist(), paradigms.stem_of.tolist()
        counts = Counter((tags[row], rule) for row, rules in deriving.items() for rule in rules)
        for row, rules in deriving.items():
            if rules:
                self._rules[tags[row]][stems[row]].add(max((counts[tags[row], rule], rule) for rule in rules)[1])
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
