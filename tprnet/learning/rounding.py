"""Rounding a trained restart: its blends to segments, and each scanner to the simplest landmark near it.

Gradient descent finds the pieces, the affixes and the cuts. Its scanners also carry small weights that
no pair constrains, and those would decide the cuts of long or unusual stems. Rounding removes them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.grammar.changes import Change
from tprnet.grammar.rules import Affix, Piece, Rule, Span
from tprnet.learning import costs
from tprnet.learning.arranging import arrange
from tprnet.learning.evidence import Evidence, Placed, Slice

_NEAR = 0.6  # a landmark is near a scanner if it agrees this often, relative to the one that agrees most
_PAIR = 10.0  # the bits that one more derived pair is worth
_ALL_PAIRS = 12.0  # the bits that all of them are worth, to the plainer rounding
_SHARED = 0.6  # the share of its bits that a landmark costs if another cut has it too
_WORDS = 48  # derived words that a restart's pieces are read from


class Part(NamedTuple):
    """An affix's symbols; or, with none, a stretch of the stem and its deletions."""

    symbols: tuple[int, ...] = ()
    deletes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Draft:
    """What a restart does to some words, once empty pieces are dropped and adjacent ones are merged."""

    parts: tuple[Part, ...]
    cuts: Int[np.ndarray, "cut word"]  # two for each stretch
    agreement: np.ndarray  # how often each landmark gives each cut: `cut landmark`

    @property
    def key(self) -> tuple[tuple[Part, ...], bytes]:
        """Drafts with one key round to the same rules."""
        return self.parts, self.agreement.argmax(axis=1).tobytes()

    def placed(self, gaps: Iterator[np.ndarray]) -> list[Placed]:
        """The parts, with each of `gaps` in turn for the cuts."""
        return [np.array(p.symbols) if p.symbols else Slice(next(gaps), next(gaps), p.deletes) for p in self.parts]


def drafts(evidence: Evidence, pieces: Sequence[Placed], derived: Bool[np.ndarray, "word"]) -> Iterator[Draft]:
    """A draft for each sequence of parts that is common among a restart's derivations."""
    words = np.flatnonzero(derived)[:_WORDS]
    parts = [Part(deletes=p.deletes) if isinstance(p, Slice) else Part(tuple(p.tolist())) for p in pieces]
    # Words that the pieces cut alike are merged once.
    ends = [gaps[words] for piece in pieces if isinstance(piece, Slice) for gaps in (piece.start, piece.end)]
    alike: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for word, *gaps in np.stack([words, *ends], axis=1).tolist():
        alike[tuple(gaps)].append(word)
    found: dict[tuple[Part, ...], list[list[int]]] = defaultdict(list)
    for shared, members in alike.items():
        merged: list[Part] = []
        cuts: list[int] = []
        remaining = iter(shared)
        for part, piece in zip(parts, pieces, strict=True):
            if part.symbols:
                merged.append(Part(merged.pop().symbols + part.symbols) if merged and merged[-1].symbols else part)
            elif isinstance(piece, Slice) and (start := next(remaining)) < (end := next(remaining)):
                if merged[-1:] == [part] and cuts[-1] == start:
                    cuts[-1] = end
                else:
                    merged.append(part)
                    cuts += (start, end)
        found[tuple(merged)] += ([word, *cuts] for word in members)
    for sequence, rows in found.items():
        if sequence and 6 * len(rows) >= len(words):
            table = np.array(rows).T
            yield Draft(sequence, table[1:], (evidence.gaps[:, table[0]] == table[1:, None]).mean(axis=2))


def round_draft(evidence: Evidence, draft: Draft, lenient: bool) -> list[Rule]:
    """Give each cut the landmark, among those near it, that derives the most pairs for the fewest bits.

    If pairs are left over, a plainer rule follows, for they may be better served by a rule of their own.
    """
    chosen = _improved(evidence, draft, draft.agreement.argmax(axis=1).tolist(), _PAIR, lenient)
    rules = [_as_rule(evidence, draft, chosen)]
    if (derived := evidence.fit_of(rules[0].pieces, lenient).sum()) < len(evidence.rows):
        plainer = _improved(evidence, draft, chosen, min(_PAIR, _ALL_PAIRS / max(derived, 1)), lenient)
        rules += [_as_rule(evidence, draft, plainer)] if plainer != chosen else []
    return rules


def merit(evidence: Evidence, rule: Rule, lenient: bool) -> float:
    """The bits that a rounded rule saves on the evidence."""
    return _PAIR * float(evidence.fit_of(rule.pieces, lenient).sum()) - costs.rule_bits(rule)


def _improved(evidence: Evidence, draft: Draft, start: list[int], worth: float, lenient: bool) -> list[int]:
    """Coordinate ascent on the landmarks' numbers. Cuts that coincide, as round an infix, may also move together."""
    chosen, numbers = list(start), range(len(start))
    bits = np.array([landmark.bits for landmark in evidence.landmarks])
    from_start = np.array([landmark.from_start for landmark in evidence.landmarks])
    together = [tuple(cut for cut in numbers if (draft.cuts[cut] == row).all()) for row in draft.cuts]
    moves = dict.fromkeys([*((cut,) for cut in numbers), *together])
    for _ in range(3):
        before = list(chosen)
        for move in (move for move in moves if len({chosen[cut] for cut in move}) == 1):
            agreement = draft.agreement[move[0]]
            options = np.union1d(np.flatnonzero(agreement >= _NEAR * agreement.max()), chosen[move[0]])
            tried = [options if cut in move else chosen[cut] for cut in numbers]
            placed = draft.placed(evidence.gaps[each] for each in tried)
            shared = np.isin(options, [chosen[cut] for cut in numbers if cut not in move])
            turns = costs.turn_bits(from_start[np.array(np.broadcast_arrays(*tried))])
            prices = bits[options] * np.where(shared, _SHARED, 1) + turns
            merits = worth * evidence.fit(placed, lenient).sum(axis=-1) - prices
            for cut in move:
                chosen[cut] = int(options[merits.argmax()])
        if chosen == before:
            break
    return chosen


def _as_rule(evidence: Evidence, draft: Draft, chosen: list[int]) -> Rule:
    marks, segments = (evidence.landmarks[number] for number in chosen), evidence.symbols.inventory.segments
    pieces: list[Piece] = [
        Affix(tuple(segments[symbol - FIRST_SEGMENT] for symbol in part.symbols))
        if part.symbols
        else Span(next(marks), next(marks), changes=part.deletes)
        for part in draft.parts
    ]
    for number, piece in enumerate(pieces):  # drop deletions that do nothing
        if isinstance(piece, Span) and piece.changes:
            plainer = [*pieces[:number], replace(piece, changes=()), *pieces[number + 1 :]]
            if evidence.fit_of(plainer, lenient=True).sum() >= evidence.fit_of(pieces, lenient=True).sum() - 1e-6:
                pieces = plainer
    return arrange(evidence, pieces)
