"""Saying which of a rule's spans are the base and which are copies, as a linguist would."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from tprnet.grammar.landmarks import END, START, Cut, Landmark
from tprnet.grammar.rules import Affix, Piece, Rule, Span, is_base
from tprnet.learning.evidence import DERIVED, Evidence

_OFTEN = 0.3  # the share of words in which two spans must overlap
_SELDOM = 0.25
_RARELY = 0.1


def arrange(evidence: Evidence, pieces: list[Piece]) -> Rule:
    """Where spans overlap, either the earlier or the later one is the copy.

    The better reading derives the same words, has the whole stem as its base, leaves the base unchanged,
    has fewer pieces, and puts the copy on the side that its landmarks are counted from.
    """
    fits = evidence.fit_of(pieces, lenient=True)
    words = fits >= min(DERIVED, fits.max())
    from_start = any(isinstance(cut, Landmark) and cut.from_start and cut != START for cut in Rule((*pieces,)).cuts)

    def faults(reading: list[Piece], copy_first: bool) -> tuple[int, ...]:
        scores = evidence.piece_scores(list(map(evidence.place, reading)), lenient=True)
        base = {n: piece for n, piece in enumerate(reading) if isinstance(piece, Span) and not piece.reduplicant}
        covered = sum(np.maximum(evidence.at(span.end) - evidence.at(span.start), 0) for span in base.values())
        left_out = (evidence.stems.lengths - covered)[words].mean()
        changed = sum(bool(span.changes) - scores[n][words].mean() for n, span in base.items())
        loses_words = np.exp(sum(scores)).sum() < fits.sum() - 1e-6
        return loses_words, round(left_out + 0.3), round(3 * changed), len(reading), copy_first != from_start

    ways = [(split, copy_first) for split in (True, False) for copy_first in (False, True)]
    readings = [(_reading(evidence, pieces, words, first, split), first) for split, first in ways]
    return with_affix_roles(min(readings, key=lambda each: faults(*each))[0])


def with_affix_roles(pieces: list[Piece]) -> Rule:
    return Rule(tuple(_with_role(pieces, number) for number in range(len(pieces))))


def without_idle_spans(evidence: Evidence, rule: Rule) -> Rule:
    """A copy that is empty in most of a rule's words hides a condition in its cuts. The gate should state it."""
    words = evidence.derives(rule.pieces, lenient=True)
    pieces = [
        piece
        for piece in rule.pieces
        if not (isinstance(piece, Span) and piece.reduplicant and words.any())
        or evidence.inside(piece)[words].any(axis=1).mean() > _SELDOM
    ]
    return arrange(evidence, pieces) if 0 < len(pieces) < len(rule.pieces) else rule


def without_idle_trims(evidence: Evidence, rule: Rule) -> Rule:
    """A cut counted from the far edge, which trims hardly any of a rule's words, would truncate every long stem."""
    words, pieces = evidence.derives(rule.pieces, lenient=True), list(rule.pieces)

    def idle(cut: Cut, edge: Landmark) -> bool:
        trimmed = (evidence.at(cut) != evidence.at(edge))[words].sum()
        far = isinstance(cut, Landmark) and cut.from_start != edge.from_start
        return bool(far and trimmed < max(2, _RARELY * words.sum()) and 2 * trimmed < words.sum())

    base = {number: piece for number, piece in enumerate(pieces) if is_base(piece)}
    for number, span in base.items():
        start = START if number == min(base) and idle(span.start, START) else span.start
        end = END if number == max(base) and idle(span.end, END) else span.end
        pieces[number] = replace(span, start=start, end=end)
    return Rule(tuple(pieces))


def _reading(
    evidence: Evidence, pieces: list[Piece], words: Bool[np.ndarray, "word"], copy_first: bool, split: bool
) -> list[Piece]:
    """Walk from one end. What goes back over the base so far is a copy; with `split`, only as far as it does."""
    direction = -1 if copy_first else 1

    def passes(cut: Cut, other: Cut) -> bool:
        return bool((direction * (evidence.at(cut) - evidence.at(other)) > 0)[words].mean() >= _OFTEN)

    def part(span: Span, near: Cut, far: Cut, reduplicant: bool) -> Span:
        start, end = (far, near) if copy_first else (near, far)
        return Span(start, end, reduplicant, span.changes)

    found: list[Piece] = []
    reached: Cut = END if copy_first else START
    for piece in pieces[::direction]:
        if isinstance(piece, Affix):
            found.append(piece)
            continue
        near, far = (piece.end, piece.start) if copy_first else (piece.start, piece.end)
        if not passes(reached, near):
            found, reached = [*found, piece], far
        elif split and passes(far, reached):
            found, reached = [*found, part(piece, near, reached, True), part(piece, reached, far, False)], far
        else:
            found.append(part(piece, near, far, True))
    return found[::direction]


def _with_role(pieces: list[Piece], number: int) -> Piece:
    """An affix is in the reduplicant if it lies beside a copy within the word, or stands for what a copy omits.

    A rule's only affix is its reduplicant too if nothing is copied, as in the paper's rule.
    """
    piece = pieces[number]
    if isinstance(piece, Span):
        return piece
    left = pieces[number - 1] if number else None
    right = pieces[number + 1] if number + 1 < len(pieces) else None
    after_copy = isinstance(left, Span) and left.reduplicant and right is not None
    before_copy = isinstance(right, Span) and right.reduplicant and (left is not None or right.start != START)
    alone = sum(isinstance(each, Affix) or each.reduplicant for each in pieces) == 1
    return replace(piece, reduplicant=after_copy or before_copy or alone)
