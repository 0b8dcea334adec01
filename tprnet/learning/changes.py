"""Learning how copied segments change, from the pairs that a rule nearly derives."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from tprnet.forms import sounds
from tprnet.forms.encoding import EMPTY, FIRST_SEGMENT
from tprnet.forms.inventory import Inventory, identity
from tprnet.grammar.changes import Change, Lowercase, Modify, Operation, Replace, Shift
from tprnet.grammar.conditions import Test
from tprnet.grammar.rules import Rule, Span
from tprnet.learning import costs
from tprnet.learning.conditions import Gain, TestTable, outcomes, tests_on
from tprnet.learning.evidence import Evidence, deletions
from tprnet.learning.gating import fit_reliabilities

_CONTEXT = [
    ("here", *steps)
    for steps in (
        *((), ("next segment",), ("previous segment",), ("next vowel",), ("previous vowel",)),
        *(("next segment",) * 2, ("previous segment",) * 2, ("next consonant",), ("previous consonant",)),
        # Spreading passes through vowels, glides and glottals, and is stopped by the next true consonant.
        *(("next consonantal",), ("previous consonantal",), ("around consonantal",), ("around segment",)),
    )
]
_MOST_OPERATIONS = 8
_MOST_CHANGES = 12
_MOST_FEATURES = 3  # that one change may switch; nasal substitution takes three


class Domain(NamedTuple):
    """Where a change may act. With no `site` to name it by, it acts only in the pieces where it mends a segment."""

    tokens: Bool[np.ndarray, "token"]
    bits: float
    site: Hashable = None


class Learned(NamedTuple):
    change: Change
    domain: Domain
    shown: tuple[int, ...]  # the pieces in which it mends a segment
    applies: Bool[np.ndarray, "token"]


def with_changes(rule: Rule, evidence: Evidence, wanted: Bool[np.ndarray, "word"]) -> Rule:
    """`rule` with the changes that pay for themselves, by deriving `wanted` words and spoiling few others."""
    rule = skeleton(rule)
    spans = {number: piece for number, piece in enumerate(rule.pieces) if isinstance(piece, Span)}
    copies, base = (tuple(n for n, span in spans.items() if span.reduplicant == kind) for kind in (True, False))
    domains = filter(None, dict.fromkeys([tuple(spans), copies, base, *((number,) for number in spans)]))
    tokens = Tokens(evidence, alignment(rule, evidence), wanted, costs.EXCEPTION)
    learned = tokens.learn([Domain(np.isin(tokens.piece, each), n / 2) for n, each in enumerate(domains)], _net_gain)
    return changed(rule, [(each.change, each.shown) for each in learned])


def skeleton(rule: Rule) -> Rule:
    """A rule with no changes but its deletions."""
    return Rule(tuple(replace(p, changes=deletions(p)) if isinstance(p, Span) else p for p in rule.pieces))


def changed(rule: Rule, changes: Sequence[tuple[Change, Container[int]]]) -> Rule:
    """`rule` with each change added to the pieces that are numbered beside it."""
    return Rule(
        tuple(
            replace(piece, changes=(*piece.changes, *(change for change, numbers in changes if number in numbers)))
            if isinstance(piece, Span)
            else piece
            for number, piece in enumerate(rule.pieces)
        )
    )


class Tokens:
    """Each copied segment of some nearly derived words: its source, and what the output has for it."""

    def __init__(
        self,
        evidence: Evidence,
        aligned: Int[np.ndarray, "4 token"],
        wanted: Bool[np.ndarray, "word"],
        bits: Float[np.ndarray, "word"] | float,
        surcharge: float = 0.0,
    ) -> None:
        self.evidence, self.inventory, self.surcharge = evidence, evidence.symbols.inventory, surcharge
        self.word, self.place, self.piece, self.observed = aligned
        self.source = evidence.stem_symbols[self.word, self.place]
        self.to_mend = (self.source != self.observed) & wanted[self.word]
        # A word's mismatches share the bits that deriving it would save.
        mismatches = np.bincount(self.word, self.source != self.observed, len(wanted))
        self.worth = (bits * np.where(mismatches > 0, wanted / np.maximum(mismatches, 1), 1))[self.word]
        self._having: dict[str, Bool[np.ndarray, "token"]] = {}

    def learn(self, domains: Sequence[Domain], gain: Gain) -> list[Learned]:
        """The changes that pay, each overruling those after it. A new one goes first or last."""
        learned: list[Learned] = []
        written, several = self.source, len(np.unique(self.word[self.to_mend])) > 1
        untouched = np.ones(len(written), dtype=bool)
        while several and len(learned) < _MOST_CHANGES:
            reaches = [np.ones_like(untouched), untouched][: 1 + bool(learned)]
            if (found := self._best_change(written, domains, gain, reaches)) is None:
                break
            best, goes_last = found
            learned.insert(len(learned) * goes_last, best)
            written = np.where(best.applies & reaches[goes_last], self.results[best.change.operation], written)
            untouched &= ~best.applies
        strengths = self.strengths(learned) if learned else ()
        return [e._replace(change=replace(e.change, strength=s)) for e, s in zip(learned, strengths, strict=True)]

    def _best_change(
        self,
        written: Int[np.ndarray, "token"],
        domains: Sequence[Domain],
        gain: Gain,
        reaches: Sequence[Bool[np.ndarray, "token"]],
    ) -> tuple[Learned, int] | None:
        """The change that saves most bits on what is `written` so far, if any does, and which of `reaches` it has."""
        best, best_gain, right = None, 0.0, written == self.observed
        mended = {
            (operation, target): self.worth * (self.results[operation] == self.observed) * ~right * self._have(target)
            for operation, target in self.options
        }
        promising = sorted(mended, key=lambda option: option[0].bits - mended[option].sum())
        for operation, target in promising[:_MOST_OPERATIONS]:
            mends, spoils = mended[operation, target], self.worth * (self.results[operation] != self.observed) * right
            for (number, reach), domain in product(enumerate(reaches), domains):
                inside, price = domain.tokens & self._have(target), costs.CHANGE + operation.bits + domain.bits
                reached = inside & reach
                if (mends * reached).sum() - price <= best_gain or (number and not spoils[inside & ~reach].any()):
                    continue
                found = self.table.best(np.stack([mends, spoils], axis=1) * reached[:, None], gain)
                if found.gain - price > best_gain:
                    shown = tuple(np.unique(self.piece[found.met & reached & (mends > 0)]).tolist())
                    change = Change(operation, (Test(("here",), target), *found.condition))
                    acts = inside if domain.site else inside & np.isin(self.piece, shown)
                    best, best_gain = (Learned(change, domain, shown, found.met & acts), number), found.gain - price
        return best

    def strengths(self, learned: list[Learned]) -> list[float]:
        results = [self.results[each.change.operation] for each in learned]
        met = np.stack([each.applies for each in learned], axis=1) & (np.stack(results) != self.source).T
        right = (np.stack([*results, self.source]) == self.observed).T
        return [max(s, 0.51) for s in fit_reliabilities(met, right, np.ones(len(met)), np.full(len(learned), 0.9))]

    @cached_property
    def options(self) -> list[tuple[Operation, str]]:
        """The commonest operations that the mismatches suggest, each with the property of what it acts on."""
        pairs = Counter(zip(self.source[self.to_mend].tolist(), self.observed[self.to_mend].tolist(), strict=True))
        found: Counter[tuple[Operation, str]] = Counter()
        for symbols, count in pairs.items():
            old, new = (self.evidence.symbols.symbols[symbol] for symbol in symbols)
            for operation in _operations(old, new, self.inventory):
                found[operation, identity(old) if isinstance(operation, Replace) else self.inventory.class_of(old)] += (
                    count
                )
        return [option for option, _ in found.most_common(3 * _MOST_OPERATIONS)]

    @cached_property
    def results(self) -> dict[Operation, Int[np.ndarray, "token"]]:
        """What each operation writes; EMPTY for a segment that the data lack."""
        inventory, found = self.inventory, {}
        for operation, _ in self.options:
            symbols = [inventory.numbers.get(operation.apply(old, inventory), EMPTY) for old in inventory.segments]
            found[operation] = np.array(symbols)[self.source - FIRST_SEGMENT]
        return found

    @cached_property
    def table(self) -> TestTable:
        common = [self.evidence.symbols.symbols[symbol] for symbol, _ in Counter(self.source.tolist()).most_common()]
        tests = tests_on(_CONTEXT, self.inventory, common)
        results = outcomes(self.evidence.reading, tests)[self.word, self.place + 1]
        return TestTable(tests, results, surcharge=self.surcharge)

    def _have(self, name: str) -> Bool[np.ndarray, "token"]:
        if name not in self._having:
            self._having[name] = self.evidence.reading[name].cpu().numpy()[self.word, self.place + 1] > 0.5
        return self._having[name]


def _net_gain(sums: Float[np.ndarray, "2 *option"], strictness: float) -> Float[np.ndarray, "*option"]:
    return sums[0] - strictness * sums[1]


def alignment(rule: Rule, evidence: Evidence) -> Int[np.ndarray, "4 token"]:
    """For each copied segment of the nearly derived words: its word, its place, its piece, and what is written."""
    near = evidence.derives(rule.pieces, lenient=True)
    offset, columns = np.zeros_like(evidence.words), [np.zeros((4, 0), dtype=int)]
    for number, piece in enumerate(rule.pieces):
        if not isinstance(piece, Span):
            offset = offset + len(piece.segments)
            continue
        copied = evidence.inside(piece) & evidence.kept(deletions(piece))
        word, place = np.nonzero(copied & near[:, None])
        written = evidence.output_symbols[word, offset[word] + copied.cumsum(axis=1)[word, place] - 1]
        columns.append(np.stack([word, place, np.full_like(word, number), written]))
        offset = offset + copied.sum(axis=1)
    return np.concatenate(columns, axis=1)


def _operations(old: str, new: str, inventory: Inventory) -> Iterator[Operation]:
    """The ways to say that `old` became `new`: by its diacritics, its case or its features, or outright."""
    had, has = (dict.fromkeys(sounds.decompose(segment)[1]) for segment in (old, new))
    before, after = inventory.features_of(old), inventory.features_of(new)
    modify = Modify("".join(c for c in has if c not in had), "".join(sorted(c for c in had if c not in has)))
    shift = Shift(tuple(sorted(after - before)), tuple(sorted(before - after)))
    general: list[Operation] = [modify, Lowercase(), *[shift] * (len(before ^ after) <= _MOST_FEATURES)]
    yield from [operation for operation in general if operation.apply(old, inventory) == new][:1]
    yield Replace(old, new)
