"""Growing a grammar: train a rule on the pairs still unexplained, and keep it if it pays."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, cycle

import numpy as np
from jaxtyping import Bool, Float

from tprnet.forms.dataset import Dataset
from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.forms.sounds import mark_kind
from tprnet.grammar.changes import Change, Delete
from tprnet.grammar.conditions import Test
from tprnet.grammar.landmarks import Landmark
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import UNCHANGED, Case, Grammar, Rule
from tprnet.layers import Reading
from tprnet.learning import templates
from tprnet.learning.changes import with_changes
from tprnet.learning.conditions import TestTable, outcomes, tests_on
from tprnet.learning.descent import Progress
from tprnet.learning.evidence import Evidence, sample
from tprnet.learning.gating import Choice, Selection, fit_reliabilities, landmark_paths
from tprnet.learning.pool import Pool
from tprnet.learning.proposals import propose
from tprnet.learning.recipes import Recipe
from tprnet.learning.restarts import Stage
from tprnet.tpr import SymbolEmbedding

_EVIDENCE = 160  # pairs that one round rounds its rules on
_CHANGED = 3  # rules of each round that changes are sought for
_MOST_ROUNDS = 24


@dataclass
class Growth:
    """The search for a grammar of some training `rows`, each with a weight and perhaps tags."""

    data: Dataset
    rows: np.ndarray
    weights: Float[np.ndarray, "row"]
    symbols: SymbolEmbedding
    recipe: Recipe
    random: np.random.Generator
    progress: Progress
    curve: list[float] = field(default_factory=list)  # of the first round

    def __post_init__(self) -> None:
        self.pool = Pool(self.data, self.rows, self.symbols.fillers.device)
        self.units = templates.units(self.data.inventory)
        tags = self.data.corpus.tags
        groups: dict[str | None, list[int]] = {}
        for number, row in enumerate(self.rows.tolist()):
            groups.setdefault(tags[row] if tags else None, []).append(number)
        self.groups = {name: np.array(members) for name, members in sorted(groups.items(), key=lambda g: -len(g[1]))}
        self.cases: dict[str | None, list[Choice]] = {}
        self._tables: dict[str | None, TestTable] = {}

    def grammar(self) -> Grammar:
        """Cases are listed tag by tag. A tag with none has no pattern."""
        if not self.recipe.growth or self.recipe.loss == "blended":
            for tags, members in self.groups.items():
                self._train(members, members, Stage(detailed=not self.recipe.rounding))
                self.cases[tags] = self._single_rule(members)
        else:
            for tags in self.groups:
                self._grow(tags)
            for tags in list(self.groups)[:-1]:  # later tags may have found better rules
                self.cases[tags] = self._select(tags)[0]
        used = list(dict.fromkeys(case.rule for cases in self.cases.values() for case in cases))
        used.sort(key=lambda rule: -self.pool.derives[self.pool.rules[rule]].sum())
        found = []
        for tags, cases in self.cases.items():
            shares = self._reliabilities(self.groups[tags], cases)
            found += [Case(used.index(c.rule), c.condition, tags, share) for c, share in zip(cases, shares, strict=True)]
            found += [Case(0, (), tags, 0.0)] * (not cases)
        return Grammar(tuple(self.pool.rules[rule] for rule in used) or (UNCHANGED,), tuple(found))

    def evidence(self, members: np.ndarray) -> Evidence:
        return Evidence(self.data, sample(self.data, self.rows[members], _EVIDENCE, self.random), self.symbols, self.units)

    def _grow(self, tags: str | None) -> None:
        """Rounds go on until every stage has been tried on what is left, in vain."""
        members = self.groups[tags]
        self.cases[tags], shortest = self._select(tags)
        stages = list(self._stages(members))
        # At first each stage sees all the pairs, lest a rule for each vowel hide one rule with a change.
        whole = stages if len(self.groups) == 1 else []
        later = [replace(stage, focused=True) for stage in stages if not stage.detailed]
        failures = 0
        for number, stage in zip(range(_MOST_ROUNDS), chain(whole, cycle(later)), strict=False):
            used = [case.rule for case in self.cases[tags]]
            derived = self.pool.derived[members][:, used]
            left = members[~derived.any(axis=1)]
            again = number < len(whole) and derived.mean(axis=0).max(initial=0) < 0.85
            if not again and len(left) < (2 if used else 1):
                break
            self._train(members if again else left, members, stage)
            cases, length = self._select(tags)
            failures = 0 if length < shortest - 1e-6 else failures + (not again or not used)
            if length < shortest - 1e-6 or not used:
                self.cases[tags], shortest = cases, length
            if failures >= (len(later) if used else len(stages)):
                break

    def _stages(self, members: np.ndarray) -> Iterator[Stage]:
        yield Stage()
        yield Stage(spans=3)
        yield Stage(spans=2, lenient=True)
        present = self.data.stems[self.rows[members[:500]]].padded()
        kinds: dict[str, list[int]] = {}
        for mark in self.data.inventory.of_class("mark"):
            for kind in (mark_kind(mark), "mark"):
                kinds.setdefault(kind, []).append(self.data.inventory.numbers[mark])
        for kind, marks in kinds.items():
            if np.isin(present, marks).any(axis=1).mean() >= 0.2 and (kind != "mark" or len(kinds) > 2):
                deletes = (Change(Delete(), (Test(("here",), "mark"), Test(("here",), kind))[: 1 + (kind != "mark")]),)
                yield Stage(spans=2, deletes=deletes, lenient=True)
                yield Stage(spans=3, deletes=deletes)
        yield Stage(detailed=True)

    def _train(self, wanted: np.ndarray, members: np.ndarray, stage: Stage) -> None:
        """Add to the pool what one round finds for the `wanted` members."""
        if self.recipe.loss == "blended":  # its minibatches are drawn from all the pairs
            evidence = Evidence(self.data, self.rows[wanted], self.symbols, self.units)
        else:
            evidence = self.evidence(wanted)
        rules, curve = propose(evidence, stage, self.recipe, self.random, self.progress)
        self.curve = self.curve or curve
        self.pool.add(rules)
        rounded = [r for r in rules if all(isinstance(span.start, Landmark) and isinstance(span.end, Landmark) for span in r.spans)]
        if not (self.recipe.growth and rounded) or self.pool.derives[rounded[0]][wanted].all():
            return
        if len(wanted) < len(members):  # a change must also leave the other pairs alone
            others = self.evidence(np.setdiff1d(members, wanted)).rows
            evidence = Evidence(self.data, np.concatenate([evidence.rows, others]), self.symbols, self.units)
        is_wanted = np.isin(evidence.rows, self.rows[wanted])
        self.pool.add([with_changes(rule, evidence, is_wanted) for rule in rounded[:_CHANGED]])

    def _select(self, tags: str | None) -> tuple[list[Choice], float]:
        members = self.groups[tags]
        derived = self.pool.derived[members]
        paid = {case.rule for other, cases in self.cases.items() if other != tags for case in cases}
        cases = self._single_rule(members)
        if not self.pool.rules or (cases and derived[:, cases[0].rule].all() and not paid):
            return cases, self._selection(members, TestTable([], derived[:, :0]), paid).length(cases)
        if tags not in self._tables:
            self._tables[tags] = TestTable(self._tests, self._outcomes[members])
        selection = self._selection(members, self._tables[tags], paid)
        cases = selection.grow() or cases
        return cases, selection.length(cases)

    def _selection(self, members: np.ndarray, table: TestTable, paid: set[int]) -> Selection:
        return Selection(self.pool.derived[members], self.pool.bits, self.weights[members], table, paid)

    def _single_rule(self, members: np.ndarray) -> list[Choice]:
        """The best rule alone. From very few pairs no rule pays, but one that keeps most of the stem is taken."""
        counts = self.pool.derived[members].sum(axis=0)
        if not len(counts):
            return []
        rule = int(np.lexsort((self.pool.bits, -counts))[0])
        if self.recipe.growth and self.recipe.loss == "marginal":
            if 3 * counts[rule] < len(members):
                return []
            row = self.rows[members[self.pool.derived[members, rule].argmax()]]
            stem = self.data.stems.segments(row, self.data.inventory.segments)
            written = self.pool.rules[rule].write(stem, annotate(stem, self.data.inventory), self.data.inventory)
            if counts[rule] < 3 and 2 * len({each.origin for each in written} - {None}) <= len(stem):
                return []
        return [Choice(rule, (), np.ones(len(members), dtype=bool))]

    def _reliabilities(self, members: np.ndarray, cases: list[Choice]) -> list[float]:
        if not cases:
            return []
        selection = self._selection(members, TestTable([], np.zeros((len(members), 0), dtype=bool)), set())
        hits, misses, _ = selection.tally(cases)
        right = np.pad(selection.derived[:, [case.rule for case in cases]], ((0, 0), (0, 1)))
        met = np.stack([case.met for case in cases], axis=1)
        return fit_reliabilities(met, right, selection.weights, (hits + 0.5) / (hits + misses + 1))

    @cached_property
    def _tests(self) -> list[Test]:
        inventory = self.data.inventory
        counts = Counter(dict(enumerate(np.bincount(self.data.stems.symbols)[FIRST_SEGMENT:].tolist())))
        return tests_on(landmark_paths(inventory), inventory, [inventory.segments[at] for at, _ in counts.most_common()])

    @cached_property
    def _outcomes(self) -> Bool[np.ndarray, "row test"]:
        found = np.zeros((len(self.rows), len(self._tests)), dtype=bool)
        stems = self.data.stems[self.rows]
        for batch in stems.buckets(cells=10_000):
            found[batch] = outcomes(Reading.of(stems[batch], self.symbols), self._tests)[:, 0]
        return found
