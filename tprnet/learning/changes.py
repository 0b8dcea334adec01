"""Learning how copied segments change, from the pairs that a rule nearly derives."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from tprnet.forms import sounds
from tprnet.forms.encoding import FIRST_SEGMENT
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


def with_changes(rule: Rule, evidence: Evidence, wanted: Bool[np.ndarray, "word"]) -> Rule:
    """`rule` with the changes that pay for themselves, by deriving `wanted` words and spoiling few others."""
    inventory = evidence.symbols.inventory
    rule = Rule(
        tuple(replace(each, changes=deletions(each)) if isinstance(each, Span) else each for each in rule.pieces)
    )
    word, place, piece, observed = _alignment(rule, evidence)
    source = evidence.stem_symbols[word, place]
    mismatches = np.bincount(word, source != observed, len(wanted))
    if (wanted & (mismatches > 0)).sum() < 2:
        return rule
    worth = costs.EXCEPTION * np.where(mismatches > 0, wanted / np.maximum(mismatches, 1), 1)[word]

    def name(symbol: int) -> str:
        return inventory.segments[symbol - FIRST_SEGMENT]

    seen = Counter(
        zip(
            source[(source != observed) & wanted[word]].tolist(),
            observed[(source != observed) & wanted[word]].tolist(),
            strict=True,
        )
    )
    options: Counter[tuple[Operation, str]] = Counter()
    for (old, new), count in seen.items():
        options.update(
            {(op, inventory.class_of(name(old))): count for op in _operations(name(old), name(new), inventory)}
        )
    tried = [option for option, _ in options.most_common(3 * _MOST_OPERATIONS)]
    results = {
        operation: np.array(
            [0] * FIRST_SEGMENT + [inventory.numbers.get(operation.apply(s, inventory), 0) for s in inventory.segments]
        )[source]
        for operation, _ in tried
    }
    kinds = np.array([""] * FIRST_SEGMENT + [inventory.class_of(segment) for segment in inventory.segments])[source]
    tests = tests_on(_CONTEXT, inventory, [name(symbol) for symbol, _ in Counter(source.tolist()).most_common()])
    table = TestTable(tests, outcomes(evidence.reading, tests)[word, place + 1])
    spans = [number for number, each in enumerate(rule.pieces) if isinstance(each, Span)]
    copies = [number for number in spans if rule.pieces[number].reduplicant]
    domains = list(
        dict.fromkeys(filter(None, map(tuple, [spans, copies, sorted({*spans} - {*copies}), *([n] for n in spans)])))
    )

    written = source.copy()
    learned: list[tuple[Change, tuple[int, ...], np.ndarray]] = []
    while len(learned) < _MOST_CHANGES:
        best, best_gain = None, 0.0
        mended = {
            option: worth * (results[option[0]] == observed) * (written != observed) * (kinds == option[1])
            for option in tried
        }
        for operation, kind in sorted(tried, key=lambda option: option[0].bits - mended[option].sum())[
            :_MOST_OPERATIONS
        ]:
            spoiled = worth * (results[operation] != observed) * (written == observed)
            for number, domain in enumerate(domains):
                inside = np.isin(piece, domain) & (kinds == kind)
                if isinstance(operation, Replace):
                    inside &= source == inventory.numbers[operation.old]
                price = costs.CHANGE + operation.bits + 0.5 * number
                if (mended[operation, kind] * inside).sum() - price <= best_gain:
                    continue
                found = table.best(np.stack([mended[operation, kind], spoiled], axis=1) * inside[:, None], _net_gain)
                if found.gain - price > best_gain:
                    target = identity(operation.old) if isinstance(operation, Replace) else kind
                    change = Change(operation, (Test(("here",), target), *found.condition))
                    shown = tuple(np.unique(piece[found.met & inside & (mended[operation, kind] > 0)]).tolist())
                    best, best_gain = ((change, shown, found.met & inside & np.isin(piece, shown)), found.gain - price)
        if best is None:
            break
        learned.insert(0, best)
        written = np.where(best[2], results[best[0].operation], written)
    if not learned:
        return rule

    met = np.stack([applies & (results[change.operation] != source) for change, _, applies in learned], axis=1)
    right = np.stack([*(results[change.operation] == observed for change, _, _ in learned), source == observed], axis=1)
    strengths = fit_reliabilities(met, right, np.ones(len(met)), np.full(len(learned), 0.9))
    changed = [
        (replace(change, strength=max(s, 0.51)), domain)
        for (change, domain, _), s in zip(learned, strengths, strict=True)
    ]
    return Rule(
        tuple(
            replace(each, changes=(*each.changes, *(c for c, domain in changed if number in domain)))
            if isinstance(each, Span)
            else each
            for number, each in enumerate(rule.pieces)
        )
    )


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
