"""Growing a grammar: train a rule on the pairs still unexplained, and keep it if it pays."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle, islice

import numpy as np
from jaxtyping import Bool, Float

from tprnet.datasets.dataset import Dataset
from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.grammar.conditions import Test
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import UNCHANGED, Case, Grammar, Rule, Tendency
from tprnet.layers import Reading
from tprnet.learning import costs, templates
from tprnet.learning.changes import with_changes
from tprnet.learning.conditions import TestTable, outcomes, tests_on
from tprnet.learning.descent import Progress
from tprnet.learning.evidence import Evidence, sample
from tprnet.learning.gating import Choice, Selection, landmark_paths
from tprnet.learning.pool import Pool
from tprnet.learning.proposals import propose
from tprnet.learning.recipes import Recipe
from tprnet.learning.settling import Settled, settle
from tprnet.learning.sharing import sharing
from tprnet.learning.skips import with_skip
from tprnet.learning.stages import EXACT, LAST_RESORTS, LENIENT, Stage, changing_stages
from tprnet.tpr import SymbolEmbedding

_EVIDENCE = 120  # pairs that one round rounds its rules on
_CHANGED = 3  # rules of each round that changes are sought for
_PATCHED = 3  # changes in a grammar's only rule
_MOST_ROUNDS = 16
_WORN_OUT, _HARD = 2, 0.4  # a round that so many tags did without is still tried if this share of the pairs is left
_CELL_RESTARTS = 0.625  # the share of the restarts that a cell of a paradigm gives to its leftover pairs
_MOST_LEFT = 500  # unexplained pairs that new pairings of halves are tried on
_HARDLY_ANY = 0.01  # the share of unexplained pairs up to which the data count as free of noise
_MOST_SHARED = 2000  # pairs that shared changes are learned from


@dataclass
class Growth:
    """The search for a grammar of some training `rows`, each with a weight and perhaps tags."""

    data: Dataset
    rows: np.ndarray
    weights: Float[np.ndarray, "row"]
    varies: Bool[np.ndarray, "row"]  # whether its stem has another output
    symbols: SymbolEmbedding
    recipe: Recipe
    random: np.random.Generator
    progress: Progress
    curve: list[float] = field(default_factory=list)  # of the first round

    def __post_init__(self) -> None:
        self.pool = Pool(self.data, self.rows, self.symbols.fillers.device)
        self.units = templates.units(self.data.inventory)
        groups: dict[str | None, list[int]] = {}
        for number, row in enumerate(self.rows.tolist()):
            groups.setdefault(self.data.corpus.tags_at(row), []).append(number)
        self.groups = {name: np.array(members) for name, members in sorted(groups.items(), key=lambda g: -len(g[1]))}
        self.cases: dict[str | None, list[Choice]] = {}
        self._tables: dict[str | None, TestTable] = {}
        self._length = np.inf  # of the cases being grown
        self._failed: dict[Stage, set[str | None]] = defaultdict(set)  # the tags since each kind of round last paid
        self._tried: set[tuple[str | None, Stage, bytes]] = set()  # each round, with its pairs
        self._unrounded: list[Rule] = []  # kept back until rounded rules have had their turn

    def grow(self) -> "Growth":
        """Find the rules, and a first choice of cases for each tag."""
        if not self.recipe.grows:
            for tags, members in self.groups.items():
                self._train(members, members, Stage(detailed=not self.recipe.rounding))
                self.pool.add(self._unrounded)
                self.cases[tags] = self._single_rule(members)
        else:
            for tags in self.groups:
                self._grow(tags)
            self._share()
        return self

    def grammar(self, rough: bool = False) -> Grammar:
        """Cases are listed tag by tag. A tag with none has no pattern. A `rough` gate is left unsettled."""
        rough |= not self.recipe.grows
        settled = {tags: Settled(self.cases[tags]) if rough else self._settle(tags) for tags in self.groups}
        used = list(dict.fromkeys(case.rule for cases in self.cases.values() for case in cases))
        used.sort(key=lambda rule: -self.pool.derives[self.pool.rules[rule]].sum())
        found, tendencies = [], []
        for tags, (cases, tilts) in settled.items():
            shares = self._selection(tags).reliabilities(cases) if cases else []
            found += [
                Case(used.index(c.rule), c.condition, tags, share) for c, share in zip(cases, shares, strict=True)
            ]
            found += [Case(0, (), tags, 0.0)] * (not cases)
            for tilt in tilts:
                weights = zip(map(used.index, settled[tags].rules), tilt.weights.tolist(), strict=True)
                tendencies.append(Tendency(tuple(sorted(each for each in weights if each[1])), tilt.when, tags))
        rules = tuple(self.pool.rules[rule] for rule in used) or (UNCHANGED,)
        return Grammar(rules, tuple(found), tendencies=tuple(each for each in tendencies if each.weights))

    def evidence(self, members: np.ndarray, most: int = _EVIDENCE) -> Evidence:
        return Evidence(self.data, sample(self.data, self.rows[members], most, self.random), self.symbols, self.units)

    def _grow(self, tags: str | None) -> None:
        """Exact copying is tried first, on what is left each time. Then segments may change."""
        members = self.groups[tags]
        self.cases[tags], selection = self._select(tags)
        self._length = selection.length(self.cases[tags])
        changing = list(changing_stages(self.data.stems[self.rows[members[:500]]], self.data.inventory))
        self._rounds(tags, EXACT, patience=2)
        # These see all the pairs, lest a rule for each vowel hide one rule with a change.
        for stage in [*changing, *LAST_RESORTS]:
            derived = self._derived(tags)
            if derived.mean(axis=0).max(initial=0) < 0.85 and not (
                stage in LAST_RESORTS and derived.any(axis=1).mean() > 0.6
            ):
                self._try(tags, members, stage)
        self._unpatch(tags)
        if self.cases[tags] and len(left := self._left(tags)) > 1:
            self._add_changes([self.pool.rules[case.rule] for case in self.cases[tags]], left, members)
            self._reselect(tags)
            self._rounds(tags, [*changing, *EXACT[::-1]], patience=len(changing) + 1)
        if self._unrounded and (not self.cases[tags] or len(self._left(tags)) > 0.1 * len(members)):
            self.pool.add(self._unrounded)
            self._reselect(tags)
        self._unrounded.clear()

    def _unpatch(self, tags: str | None) -> None:
        """Many changes may be patching two rules into one. Start afresh from the widest rule that has none."""
        if not self._is_patched(self.cases[tags]):
            return
        members = self.groups[tags]
        exact = self.pool.derived[members] & [not rule.changes for rule in self.pool.rules]
        widest = int(exact.sum(axis=0).argmax())
        if 1 < len(left := members[~exact[:, widest]]) < 0.7 * len(members):
            self._try(tags, left, replace(LENIENT, focused=True))
            selection = self._selection(tags, searching=True)
            self.cases[tags] = min(self.cases[tags], selection.grow_from(widest), key=selection.length)
            self._length = selection.length(self.cases[tags])

    def _is_patched(self, cases: list[Choice]) -> bool:
        return len(cases) == 1 and len(self.pool.rules[cases[0].rule].changes) >= _PATCHED

    def _share(self) -> None:
        """Choose the cases afresh, from rules that share their changes and their halves."""
        used = Counter(self.pool.rules[case.rule] for cases in self.cases.values() for case in cases)
        left, before = self._all_left(), (self.pool, self.cases)
        if not any(rule.is_rounded for rule in used) or (len(used) == 1 and not len(left)):
            return
        evidence = self.evidence(np.arange(len(self.rows)), _MOST_SHARED)
        missed = self.evidence(left, _MOST_LEFT) if len(left) else None
        exact = {self.pool.rules[c.rule] for tags, own in self.cases.items() if not len(self._left(tags)) for c in own}
        commonest = [rule for rule, _ in used.most_common()]
        self.pool, self.cases = sharing(self.pool, commonest, exact, evidence, missed), {}
        for tags in self.groups:
            self.cases[tags] = self._select(tags)[0]
        # Sharing smooths over noise. Where there is hardly any, it must lose no pair.
        if len(left) <= _HARDLY_ANY * len(self.rows) and len(self._all_left()) > len(left):
            self.pool, self.cases = before

    def _settle(self, tags: str | None) -> Settled:
        cases, selection = self._select(tags)
        settled = Settled(cases)
        if len(cases) > 1:
            members, inventory = self.groups[tags], self.data.inventory
            stems = self.data.stems[self.rows[members]]
            settled = settle(selection, cases, self.pool.rules, stems, self.varies[members], inventory)
        self.cases[tags] = settled.cases
        return settled

    def _rounds(self, tags: str | None, stages: Sequence[Stage], patience: int) -> None:
        """Train on the pairs that are left, until `patience` rounds in a row bring nothing."""
        failures, members = 0, self.groups[tags]
        for stage in islice(cycle(stages), _MOST_ROUNDS):
            left = self._left(tags)
            if failures >= patience or len(left) < (2 if self.cases[tags] else 1):
                return
            failures = 0 if self._try(tags, left, replace(stage, focused=len(left) < len(members))) else failures + 1

    def _try(self, tags: str | None, wanted: np.ndarray, stage: Stage) -> bool:
        """Train one round, and say whether it helped. One that keeps failing for other tags is kept for hard cases."""
        members, before = self.groups[tags], self._length
        splintered = not stage.focused and sum(bool(case.condition) for case in self.cases[tags]) > 1
        hard = splintered or len(self._left(tags)) >= _HARD * len(members)
        if len(self._failed[stage] - {tags}) >= _WORN_OUT and not hard:
            return False
        # A second try is seldom of use once most pairs are derived, or in a paradigm, whose cells share rules.
        attempt = tags, stage, wanted.tobytes()
        if attempt in self._tried and (len(self.groups) > 1 or not hard):
            return False
        self._tried.add(attempt)
        self._train(wanted, members, stage)
        helped = self._reselect(tags)
        self._failed[stage] = set() if self._length < before - costs.EXCEPTION else self._failed[stage] | {tags}
        return helped

    def _derived(self, tags: str | None) -> Bool[np.ndarray, "row case"]:
        return self.pool.derived[self.groups[tags]][:, [case.rule for case in self.cases[tags]]]

    def _left(self, tags: str | None) -> np.ndarray:
        return self.groups[tags][~self._derived(tags).any(axis=1)]

    def _all_left(self) -> np.ndarray:
        return np.concatenate([self._left(tags) for tags in self.groups])

    def _reselect(self, tags: str | None) -> bool:
        """Choose the cases again from the pool, and say whether they got shorter."""
        cases, selection = self._select(tags)
        length = selection.length(cases)
        if better := length < self._length - 1e-6 or (bool(cases) and not self.cases[tags]):
            self.cases[tags], self._length = cases, length
        return better

    def _train(self, wanted: np.ndarray, members: np.ndarray, stage: Stage) -> None:
        """Add to the pool what one round finds for the `wanted` members."""
        if self.recipe.loss == "blended":  # its minibatches are drawn from all the pairs
            evidence = Evidence(self.data, self.rows[wanted], self.symbols, self.units)
        else:
            evidence = self.evidence(wanted)
        recipe = self.recipe
        if len(self.groups) > 1 and stage.focused:  # other cells will search for the halves of these rules too
            recipe = replace(recipe, restarts=math.ceil(_CELL_RESTARTS * recipe.restarts))
        rules, unrounded, curve = propose(evidence, stage, recipe, self.random, self.progress)
        self.curve = self.curve or curve
        self._unrounded += unrounded
        if rules and recipe.grows:
            rules = list(dict.fromkeys([with_skip(evidence, rules[0], stage.lenient), *rules]))
        self.pool.add(rules)
        if stage.lenient:
            self._add_changes(rules[:_CHANGED], wanted, members)

    def _add_changes(self, rules: list[Rule], wanted: np.ndarray, members: np.ndarray) -> None:
        """Add versions of `rules` whose changes derive `wanted` members, and leave the others alone."""
        rows = [self.evidence(part).rows for part in (wanted, np.setdiff1d(members, wanted)) if len(part)]
        evidence = Evidence(self.data, np.concatenate(rows), self.symbols, self.units)
        is_wanted = np.isin(evidence.rows, self.rows[wanted])
        rules = [rule for rule in rules if rule.is_rounded]
        rules += [with_skip(evidence, rule, lenient=True) for rule in rules]
        self.pool.add([with_changes(rule, evidence, is_wanted) for rule in dict.fromkeys(rules)])

    def _select(self, tags: str | None) -> tuple[list[Choice], Selection]:
        """The best cases that the pool allows, and the selection that measures them."""
        members = self.groups[tags]
        cases, alone = self._single_rule(members), not self._paid(tags)
        complete = bool(cases) and self.pool.derived[members, cases[0].rule].all()
        if not self.pool.rules or (complete and alone and not self._is_patched(cases)):
            return cases, self._selection(tags)
        selection = self._selection(tags, searching=True)
        return selection.grow(self.cases.get(tags, ())) or cases, selection

    def _paid(self, tags: str | None) -> list[Rule]:
        return [self.pool.rules[case.rule] for other, cases in self.cases.items() if other != tags for case in cases]

    def _selection(self, tags: str | None, searching: bool = False) -> Selection:
        """Only a search for conditions needs the tests' results."""
        members, bits = self.groups[tags], np.array(self.pool.prices(self.pool.rules, self._paid(tags)))
        if searching and tags not in self._tables:
            self._tables[tags] = TestTable(self._tests, self._outcomes[members])
        table = self._tables[tags] if searching else TestTable([], np.zeros((len(members), 0), dtype=bool))
        return Selection(self.pool.derived[members], bits, self.weights[members], table, len(self.groups) > 1)

    def _single_rule(self, members: np.ndarray) -> list[Choice]:
        """The best rule alone. From very few pairs no rule pays, but one that keeps most of the stem is taken."""
        counts = self.pool.derived[members].sum(axis=0)
        if not len(counts):
            return []
        rule = int(np.lexsort((self.pool.prices(self.pool.rules), -counts))[0])
        if self.recipe.grows:
            if 3 * counts[rule] < len(members):
                return []
            row = self.rows[members[self.pool.derived[members, rule].argmax()]]
            stem = self.data.stems.segments(row, self.data.inventory.segments)
            written = self.pool.rules[rule].write(stem, annotate(stem, self.data.inventory), self.data.inventory)
            if counts[rule] < 3 and 2 * len({each.origin for each in written} - {None}) <= len(stem):
                return []
        return [Choice(rule, (), np.ones(len(members), dtype=bool))]

    @cached_property
    def _tests(self) -> list[Test]:
        inventory = self.data.inventory
        counts = Counter(dict(enumerate(np.bincount(self.data.stems.symbols)[FIRST_SEGMENT:].tolist())))
        return tests_on(
            landmark_paths(inventory), inventory, [inventory.segments[at] for at, _ in counts.most_common()]
        )

    @cached_property
    def _outcomes(self) -> Bool[np.ndarray, "row test"]:
        found = np.zeros((len(self.rows), len(self._tests)), dtype=bool)
        stems = self.data.stems[self.rows]
        for batch in stems.buckets(cells=10_000):
            found[batch] = outcomes(Reading.of(stems[batch], self.symbols), self._tests)[:, 0]
        return found
