"""Learning how copied segments change, from the pairs that a rule nearly derives."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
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
from tprnet.learning.conditions import TestTable, outcomes, tests_on
from tprnet.learning.evidence import DERIVED, Evidence, Slice, deletions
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


class Learned(NamedTuple):
    change: Change
    pieces: tuple[int, ...]  # the spans that make it
    applies: Bool[np.ndarray, "token"]


def with_changes(rule: Rule, evidence: Evidence, wanted: Bool[np.ndarray, "word"]) -> Rule:
    """`rule` with the changes that pay for themselves, by deriving `wanted` words and spoiling few others."""
    pieces = [replace(piece, changes=deletions(piece)) if isinstance(piece, Span) else piece for piece in rule.pieces]
    tokens = Tokens(Rule(tuple(pieces)), evidence, wanted)
    learned: list[Learned] = []
    written = tokens.source
    while tokens.nearly_derived > 1 and len(learned) < _MOST_CHANGES and (best := tokens.best_change(written)):
        learned.insert(0, best)  # it overrules those before it
        written = np.where(best.applies, tokens.results[best.change.operation], written)
    for (change, numbers, _), strength in zip(learned, tokens.strengths(learned) if learned else (), strict=True):
        for number, piece in enumerate(pieces):
            if number in numbers and isinstance(piece, Span):
                pieces[number] = replace(piece, changes=(*piece.changes, replace(change, strength=strength)))
    return Rule(tuple(pieces))


class Tokens:
    """Each copied segment of the words that a rule nearly derives: its source, and what the output has for it."""

    def __init__(self, rule: Rule, evidence: Evidence, wanted: Bool[np.ndarray, "word"]) -> None:
        self.rule, self.evidence, self.inventory = rule, evidence, evidence.symbols.inventory
        self.word, self.place, self.piece, self.observed = _alignment(rule, evidence)
        self.source = evidence.stem_symbols[self.word, self.place]
        self.to_mend = (self.source != self.observed) & wanted[self.word]
        self.nearly_derived = len(np.unique(self.word[self.to_mend]))
        # A word's mismatches share the bits that deriving it would save.
        mismatches = np.bincount(self.word, self.source != self.observed, len(wanted))
        self.worth = costs.EXCEPTION * np.where(mismatches > 0, wanted / np.maximum(mismatches, 1), 1)[self.word]

    def best_change(self, written: Int[np.ndarray, "token"]) -> Learned | None:
        """The operation, spans and condition that save most bits on what is `written` so far, if any do."""
        best, best_gain, right = None, 0.0, written == self.observed
        mended = {
            (operation, target): self.worth * (self.results[operation] == self.observed) * ~right * self._have(target)
            for operation, target in self.options
        }
        promising = sorted(mended, key=lambda option: option[0].bits - mended[option].sum())
        for operation, target in promising[:_MOST_OPERATIONS]:
            mends, spoils = mended[operation, target], self.worth * (self.results[operation] != self.observed) * right
            for number, domain in enumerate(self.domains):
                inside, price = (
                    np.isin(self.piece, domain) & self._have(target),
                    costs.CHANGE + operation.bits + number / 2,
                )
                if (mends * inside).sum() - price <= best_gain:
                    continue
                found = self.table.best(np.stack([mends, spoils], axis=1) * inside[:, None], _net_gain)
                if found.gain - price > best_gain:
                    shown = tuple(np.unique(self.piece[found.met & inside & (mends > 0)]).tolist())
                    change = Change(operation, (Test(("here",), target), *found.condition))
                    best = Learned(change, shown, found.met & inside & np.isin(self.piece, shown))
                    best_gain = found.gain - price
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
    def domains(self) -> list[tuple[int, ...]]:
        """The sets of spans that a change may belong to: all, the copies, the base, or one."""
        spans = {number: piece for number, piece in enumerate(self.rule.pieces) if isinstance(piece, Span)}
        copies, base = (tuple(n for n, span in spans.items() if span.reduplicant == kind) for kind in (True, False))
        return list(filter(None, dict.fromkeys([tuple(spans), copies, base, *((number,) for number in spans)])))

    @cached_property
    def table(self) -> TestTable:
        common = [self.evidence.symbols.symbols[symbol] for symbol, _ in Counter(self.source.tolist()).most_common()]
        tests = tests_on(_CONTEXT, self.inventory, common)
        return TestTable(tests, outcomes(self.evidence.reading, tests)[self.word, self.place + 1])

    def _have(self, name: str) -> Bool[np.ndarray, "token"]:
        return self.evidence.reading[name].cpu().numpy()[self.word, self.place + 1] > 0.5


def _net_gain(sums: Float[np.ndarray, "2 *option"], strictness: float) -> Float[np.ndarray, "*option"]:
    return sums[0] - strictness * sums[1]


def _alignment(rule: Rule, evidence: Evidence) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each copied segment of the nearly derived words: its word, its place, its piece, and what is written."""
    placed = list(map(evidence.place, rule.pieces))
    near = evidence.fit(placed, lenient=True) > DERIVED
    places, offset = np.arange(evidence.stem_symbols.shape[1]), np.zeros_like(evidence.words)
    columns = [np.zeros((4, 0), dtype=int)]
    for number, piece in enumerate(placed):
        if not isinstance(piece, Slice):
            offset = offset + len(piece)
            continue
        copied = (places >= piece.start[:, None]) & (places < piece.end[:, None]) & evidence.kept(piece.deletes)
        word, place = np.nonzero(copied & near[:, None])
        written = evidence.output_symbols[word, offset[word] + copied.cumsum(axis=1)[word, place] - 1]
        columns.append(np.stack([word, place, np.full_like(word, number), written]))
        offset = offset + copied.sum(axis=1)
    return tuple(np.concatenate(columns, axis=1))


def _operations(old: str, new: str, inventory: Inventory) -> Iterator[Operation]:
    """The ways to say that `old` became `new`: by its diacritics, its case or its features, or outright."""
    had, has = (dict.fromkeys(sounds.decompose(segment)[1]) for segment in (old, new))
    before, after = inventory.features_of(old), inventory.features_of(new)
    modify = Modify("".join(c for c in has if c not in had), "".join(sorted(c for c in had if c not in has)))
    shift = Shift(tuple(sorted(after - before)), tuple(sorted(before - after)))
    general: list[Operation] = [modify, Lowercase(), *[shift] * (len(before ^ after) <= _MOST_FEATURES)]
    yield from [operation for operation in general if operation.apply(old, inventory) == new][:1]
    yield Replace(old, new)
