"""The bits of a grammar: one for each halving of the choices made in writing it down."""

from collections.abc import Collection, Iterable
from dataclasses import astuple, replace
from functools import cache
from itertools import pairwise
from math import comb, e, fsum, inf, log2

from tprnet.forms.inventory import Inventory
from tprnet.forms.sounds import ASPIRATION
from tprnet.grammar.changes import Become, Change, Delete, Lowercase, Modify, Replace, Shift
from tprnet.grammar.conditions import Condition, Path
from tprnet.grammar.landmarks import END, START, Cut, Landmark, Weights
from tprnet.grammar.processes import MORPHS, SEAMS, Agree, Insert, Process
from tprnet.grammar.prosody import MORA_COUNTS
from tprnet.grammar.rules import Grammar, Rule, Span
from tprnet.learning import catalogues
from tprnet.learning.recipes import CATEGORICAL, FEW, HEDGE, ITEM, SPREAD, USUAL, VARIATION

_OPERATIONS = (Delete, Modify, Agree, Shift, Insert, Lowercase, Become, Replace)
_STEPS = ("segment", "vowel", "consonant")


def ranked(rank: int) -> float:
    """The bits of the choice at some place, from 0, in a list of any length: 1/2, 1/6, 1/12 and so on sum to 1."""
    return log2((rank + 1) * (rank + 2))


def two_way(usual: bool) -> float:
    return -log2(USUAL if usual else 1 - USUAL)


def target(when: Condition) -> Condition:
    """The tests that say which class of segment is acted on."""
    return tuple(test for test in when if test.path == ("here",) and test.has in ("vowel", "consonant", "mark"))


def context(when: Condition) -> Condition:
    return tuple(test for test in when if test not in target(when))


def _rank(item: object, listed: tuple) -> float:
    return ranked(listed.index(item) if item in listed else len(listed))


class Costs:
    """The prices in one language."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory, self.units = inventory, catalogues.units(inventory)
        self.segment = log2(len(inventory) + 1)
        self._class = log2(len(catalogues.classes(inventory)) + 1)
        self.rule, self.cut, self.path = cache(self._rule), cache(self._cut), cache(self._path)
        self.condition, self.operation = cache(self._condition), cache(self._operation)

    def grammar(self, grammar: Grammar) -> float:
        """Without its lexicon, which would memorise."""
        cases = [case for case in grammar.cases if case.reliability]
        last = {case.tags: case for case in cases}
        rules = {grammar.rules[case.rule] for case in cases}
        return fsum(
            [
                self.parts(rules, grammar.processes),
                *(self.case(case.when, case.reliability, case is last[case.tags]) for case in cases),
                *(self.tendency(each.when, (weight for _, weight in each.weights)) for each in grammar.tendencies),
            ]
        )

    def parts(self, rules: Collection[Rule], processes: Iterable[Process], paid: Iterable[Change] = ()) -> float:
        """Some rules and processes. A change, a context, or a rule that is also there exempt, is spelled out once."""
        changes = {change for rule in rules for change in rule.changes}.difference(paid)
        spelled_out = {replace(rule, exempt=False) if rule.exempt else rule for rule in rules}
        every: list[Change | Process] = [*changes, *processes]
        own = (ITEM + self.operation(each.operation) + self.condition(target(each.when)) for each in every)
        return fsum([*map(self.rule, spelled_out), *own, *map(self.condition, {context(each.when) for each in every})])

    def case(self, when: Condition, reliability: float, is_last: bool) -> float:
        return ITEM + self.condition(when) + VARIATION * ((reliability < CATEGORICAL or not when) and not is_last)

    def tendency(self, when: Condition, weights: Iterable[float]) -> float:
        return HEDGE * self.condition(when) + fsum(weight**2 for weight in weights) * log2(e) / (2 * SPREAD**2)

    def property(self, name: str) -> float:
        """A natural class is cheaper than a single segment, so that a condition extends to new members."""
        if name in (*catalogues.SHAPES, "segment", *MORPHS, *SEAMS):
            return ranked(0) + log2(len(catalogues.SHAPES))
        if name in (*catalogues.PROSODIC, *MORA_COUNTS):
            return ranked(1) + log2(len(catalogues.PROSODIC))
        return ranked(3) + self.segment if name[0] == "/" else ranked(1) + self._class

    def _condition(self, condition: Condition) -> float:
        paths = dict.fromkeys(test.path for test in condition)
        further = ITEM * max(len(paths.keys() - {("here",)}) - 1, 0)
        return fsum(
            [further, *map(self.path, paths), *(self.property(test.has) + two_way(test.truth) for test in condition)]
        )

    def _path(self, path: Path) -> float:
        """A bit for where it starts, and one for each step; a step names its unit, unless it goes on along a tier."""
        bits = 1.0
        for before, step in pairwise(path):
            move, _, unit = step.partition(" ")
            named = _rank(unit, _STEPS) + (unit not in (*_STEPS, *self.units)) * self._class + (move == "around")
            bits += 1 + (step != before or unit == "segment") * named
        return bits

    def _rule(self, rule: Rule) -> float:
        """Two bits for each piece's kind. A bit names an edge, a cut that recurs, or a span that has a change.

        A second cut beside the same unit takes two.
        """
        ends = [cut for span in rule.spans for cut in (span.start, span.end)]
        units: dict[object, list[float]] = {}
        for cut in (cut for cut in rule.cuts if cut not in (START, END)):
            units.setdefault((cut.unit, cut.index) if isinstance(cut, Landmark) else cut, []).append(self.cut(cut))
        # To trim the base by counting from its other edge would cut every long stem short.
        base = [span for span in rule.spans if not span.reduplicant] or [Span()]
        outer = ((base[0].start, False), (base[-1].end, True))
        truncations = sum(isinstance(cut, Landmark) and cut.from_start == far for cut, far in outer)
        counts = [cut.index if isinstance(cut, Landmark) and cut.fewest_units else 0 for cut in ends]
        if any(start < 0 < end for start, end in zip(counts[::2], counts[1::2], strict=True)):
            return (
                inf  # a span from a place counted from the end, to one counted from the start, is only in short stems
            )
        # Short stems do not show which edge a cut is counted from, but long ones do. It is usually its neighbours'.
        turns = sum(a != b for a, b in pairwise(cut.from_start for cut in ends if isinstance(cut, Landmark)))
        return fsum(
            [
                2 * len(rule.pieces) + len(ends) + turns * (two_way(False) - two_way(True)) / 2,
                *(max(own) + 2 * (len(own) - 1) for own in units.values()),
                FEW * VARIATION * truncations,
                *(len(affix.segments) * self.segment + 1 for affix in rule.affixes),
                *(len(span.changes) for span in rule.spans),
            ]
        )

    def _cut(self, cut: Cut) -> float:
        if isinstance(cut, Weights):
            return ITEM * len(cut.weights)
        if cut in (START, END):
            return 0.0
        is_onset = cut == Landmark("before", "vowel")
        fields = two_way(cut.includes_unit or is_onset or not cut.fewest_units) + two_way(
            not cut.margin or not cut.fewest_units
        )
        unit = _rank(cut.unit if cut.fewest_units else "segment", self.units)
        return unit + ranked(abs(cut.index) - 1) + fields + _rank(cut.short, ("edge", "nearest", "unless last"))

    def _operation(self, operation: object) -> float:
        bits = _rank(type(operation), _OPERATIONS)
        if isinstance(operation, Modify):  # a kind of mark, such as all the tones, counts as one
            return bits + 2 * (
                len(operation.add) + (operation.remove in (self.inventory.tones, ASPIRATION) or len(operation.remove))
            )
        if isinstance(operation, Shift):
            count = len(operation.on + operation.off)
            return bits + log2(comb(len(self.inventory.feature_names) + count, count))
        if isinstance(operation, Agree):
            features = min(_rank(operation.features, each) for each in catalogues.AGREEMENTS.values())
            return bits + features + min(_rank(operation.path, each) for each in catalogues.DONORS.values())
        if isinstance(operation, Replace) and len(set(map(self.inventory.class_of, astuple(operation)))) > 1:
            old, new = map(self.inventory.features_of, astuple(operation))
            bits += 2 * len(old ^ new)  # only a consonant and a vowel that are alike are apt to alternate
        return bits + self.segment * len(astuple(operation))  # type: ignore[call-overload]
