"""Rounding a trained restart: its blends to segments, and each scanner to the simplest landmark near it.

Gradient descent finds the pieces, the affixes and the cuts. Its scanners also carry small weights that
no pair constrains, and those would decide the cuts of long or unusual stems. Rounding removes them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Int

from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.grammar.changes import Change
from tprnet.grammar.landmarks import END, START, Cut, Landmark
from tprnet.grammar.rules import Affix, Piece, Rule, Span
from tprnet.learning import costs
from tprnet.learning.evidence import Evidence, Placed, Slice

DERIVED = 0.01  # the fit from which a word counts as derived, give or take changed segments
_NEAR = 0.6  # a landmark is near a scanner if it agrees this often, relative to the one that agrees most
_PAIR = 10.0  # the bits that one more derived pair is worth in rounding
_WORDS = 48  # derived words that a restart's pieces are read from

# A word's output with adjacent slices and affixes merged: the deletions of each slice, or an affix's symbols.
Shape = tuple[tuple[Change, ...] | tuple[int, ...], ...]


def shapes(
    pieces: Sequence[Placed], derived: Bool[np.ndarray, "word"]
) -> Iterator[tuple[Shape, np.ndarray, np.ndarray]]:
    """The common shapes of a restart's derivations, each with its words and their cuts (`cut word`)."""
    words = np.flatnonzero(derived)[:_WORDS]
    columns = [
        list(zip(p.start[words].tolist(), p.end[words].tolist(), strict=True))
        if isinstance(p, Slice)
        else tuple(p.tolist())
        for p in pieces
    ]
    found: dict[Shape, list[list[int]]] = defaultdict(list)
    for number, word in enumerate(words.tolist()):
        shape: list = []
        cuts: list[int] = []
        for piece, column in zip(pieces, columns, strict=True):
            after_affix = bool(shape) and _is_affix(shape[-1])
            if not isinstance(piece, Slice):
                if column:
                    shape.append(shape.pop() + column if after_affix else column)
            elif (ends := column[number])[0] < ends[1]:
                if shape and shape[-1] == piece.deletes and cuts[-1] == ends[0]:
                    cuts[-1] = ends[1]
                else:
                    shape.append(piece.deletes)
                    cuts += ends
        found[tuple(shape)].append([word, *cuts])
    for merged, rows in found.items():
        if 6 * len(rows) >= len(words):
            table = np.array(rows).T
            yield merged, table[0], table[1:]


def _is_affix(part: tuple) -> bool:
    return bool(part) and isinstance(part[0], int)


def round_shape(
    evidence: Evidence,
    shape: Shape,
    words: Int[np.ndarray, "word"],
    cuts: Int[np.ndarray, "cut word"],
    lenient: bool,
) -> list[Rule]:
    """Give each cut the landmark, among those near it, that derives the most pairs for the fewest bits.

    If pairs are left over, a plainer rule follows, for they may be better served by a rule of their own.
    """
    bits = np.array([landmark.bits for landmark in evidence.landmarks])
    agreement = (evidence.gaps[:, words] == cuts[:, None]).mean(axis=2)
    near = [np.flatnonzero(row >= _NEAR * row.max()) for row in agreement]
    chosen = [int(row.argmax()) for row in agreement]
    # Cuts that coincide, like the two sides of an infix, can only move together.
    together = [[c for c in range(len(cuts)) if (cuts[c] == row).all()] for row in cuts]
    moves = [[c] for c in range(len(cuts))] + [group for c, group in enumerate(together) if group[1:] and group[0] == c]

    def placed(gaps: list[np.ndarray]) -> list[Placed]:
        ends = iter(gaps)
        return [np.array(part) if _is_affix(part) else Slice(next(ends), next(ends), part) for part in shape]  # type: ignore[arg-type]

    def improve(worth: float) -> tuple[int, ...]:
        for _ in range(3):
            before = list(chosen)
            for move in (move for move in moves if len({chosen[c] for c in move}) == 1):
                options = np.union1d(near[move[0]], chosen[move[0]])
                gaps = [evidence.gaps[options if c in move else chosen[c]] for c in range(len(cuts))]
                shared = np.isin(options, [chosen[c] for c in range(len(cuts)) if c not in move])
                merit = worth * evidence.fit(placed(gaps), lenient).sum(axis=-1) - bits[options] * np.where(
                    shared, 0.6, 1
                )
                for c in move:
                    chosen[c] = int(options[merit.argmax()])
            if chosen == before:
                break
        return tuple(chosen)

    def as_rule(numbers: tuple[int, ...]) -> Rule:
        marks, segments = (
            (evidence.landmarks[number] for number in numbers),
            evidence.symbols.inventory.segments,
        )
        pieces: list[Piece] = [
            Affix(tuple(segments[symbol - FIRST_SEGMENT] for symbol in part))  # type: ignore[operator]
            if _is_affix(part)
            else Span(next(marks), next(marks), changes=part)  # type: ignore[arg-type]
            for part in shape
        ]
        return arrange(evidence, _without_idle_deletions(evidence, pieces))

    found = [improve(_PAIR)]
    if (derived := evidence.fit(placed([evidence.gaps[number] for number in chosen]), lenient).sum()) < len(
        evidence.rows
    ):
        found.append(improve(min(_PAIR, 12 / max(derived, 1))))
    return list(map(as_rule, dict.fromkeys(found)))


def _without_idle_deletions(evidence: Evidence, pieces: list[Piece]) -> list[Piece]:
    fit = _fit(evidence, pieces)
    for number, piece in enumerate(pieces):
        if isinstance(piece, Span) and piece.changes:
            plainer = [*pieces[:number], replace(piece, changes=()), *pieces[number + 1 :]]
            pieces = plainer if _fit(evidence, plainer) >= fit else pieces
    return pieces


def _fit(evidence: Evidence, pieces: Sequence[Piece]) -> float:
    return round(float(evidence.fit(list(map(evidence.place, pieces)), lenient=True).sum()), 6)


def arrange(evidence: Evidence, pieces: list[Piece]) -> Rule:
    """Say which spans are the base and which are copies, as a linguist would.

    Where spans overlap, either the earlier or the later one is the copy. The better reading leaves the base
    unchanged, has fewer pieces, and puts the copy on the side that its landmarks are counted from.
    """
    fits = evidence.fit(list(map(evidence.place, pieces)), lenient=True)
    words = fits >= min(DERIVED, fits.max())
    marks = [cut for piece in pieces if isinstance(piece, Span) for cut in (piece.start, piece.end)]
    from_start = any(isinstance(mark, Landmark) and mark.index > 0 and mark not in (START, END) for mark in marks)

    def preference(reading: list[Piece], copy_first: bool) -> tuple[bool, float, int, bool]:
        scores = evidence.piece_scores(list(map(evidence.place, reading)), lenient=True)
        base = [n for n, piece in enumerate(reading) if isinstance(piece, Span) and not piece.reduplicant]
        changed = -sum(scores[n][words].mean() - bool(reading[n].changes) for n in base)  # type: ignore[union-attr]
        return (
            bool(np.exp(sum(scores)).sum() < fits.sum() - 1e-6),
            round(3 * changed),
            len(reading),
            copy_first != from_start,
        )

    readings = [
        (_reading(evidence, pieces, words, first, split), first) for first in (False, True) for split in (True, False)
    ]
    spans = min(
        readings[::2] + readings[1::2],
        key=lambda each: (preference(*each)[0], _gaps_in_base(evidence, each[0], words), preference(*each)),
    )[0]
    return Rule(tuple(_with_role(spans, number) for number in range(len(spans))))


def _gaps_in_base(evidence: Evidence, reading: list[Piece], words: Bool[np.ndarray, "word"]) -> int:
    """About how many segments of a stem the base leaves out."""
    base = [evidence.place(piece) for piece in reading if isinstance(piece, Span) and not piece.reduplicant]
    covered = sum(np.maximum(part.end - part.start, 0) for part in base if isinstance(part, Slice))
    return round(float((evidence.stems.lengths - covered)[words].mean()) + 0.3)


def _reading(
    evidence: Evidence, pieces: list[Piece], words: Bool[np.ndarray, "word"], copy_first: bool, split: bool
) -> list[Piece]:
    """Walk from one end. What goes back over the base so far is a copy; with `split`, only as far as it does."""
    direction = -1 if copy_first else 1

    def passes(cut: Cut, other: Cut) -> bool:
        ahead = direction * (evidence.gaps[evidence.numbers[cut]] - evidence.gaps[evidence.numbers[other]])  # type: ignore[index]
        return bool((ahead[words] > 0).mean() >= 0.3)

    found: list[Piece] = []
    reached = END if copy_first else START
    for piece in pieces[::direction]:
        if isinstance(piece, Affix):
            found.append(piece)
            continue
        near, far = (piece.start, piece.end)[::direction]
        if not passes(reached, near):
            found.append(piece)
        elif split and passes(far, reached):
            found += [
                Span(*(near, reached)[::direction], True, piece.changes),
                Span(*(reached, far)[::direction], False, piece.changes),
            ]
        else:
            found.append(replace(piece, reduplicant=True))
            continue
        reached = far  # type: ignore[assignment]
    return found[::direction]


def _with_role(pieces: list[Piece], number: int) -> Piece:
    """An affix is part of the reduplicant if it lies beside a copy within the word, or stands for what a copy omits."""
    piece = pieces[number]
    if isinstance(piece, Span):
        return piece
    left, right = (
        pieces[number - 1] if number else None,
        pieces[number + 1] if number + 1 < len(pieces) else None,
    )
    after_copy = isinstance(left, Span) and left.reduplicant and right is not None
    before_copy = isinstance(right, Span) and right.reduplicant and (left is not None or right.start != START)
    alone = len(pieces) <= 3 and sum(isinstance(each, Affix) for each in pieces) == 1
    return replace(piece, reduplicant=after_copy or before_copy or (alone and not any(p.reduplicant for p in pieces)))


def merit(evidence: Evidence, rule: Rule, lenient: bool) -> float:
    """The bits that a rounded rule saves on the evidence."""
    return _PAIR * float(evidence.fit(list(map(evidence.place, rule.pieces)), lenient).sum()) - costs.rule_bits(rule)
