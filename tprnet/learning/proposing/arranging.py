"""Saying which of a rule's spans are the base and which are copies, as a linguist would."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from tprnet.grammar.landmarks import END, START, Cut, Landmark
from tprnet.grammar.rules import Affix, Piece, Rule, Span, is_base
from tprnet.learning.recipes import FEW
from tprnet.learning.sample import Rows, Sample, Strings, joined


def arrange(sample: Sample, stems: Rows, pieces: Sequence[Piece], outputs: Strings) -> tuple[Piece, ...]:
    """Where spans overlap, either the earlier or the later one is the copy.

    The better reading writes the same words, has the whole stem as its base, leaves the base unchanged,
    has fewer pieces, and puts the copy on the side that its landmarks are counted from.
    """
    pieces, written = _merged(pieces), joined(sample.parts(pieces, stems))
    from_start = any(isinstance(cut, Landmark) and cut.from_start and cut != START for cut in Rule((*pieces,)).cuts)

    def faults(reading: list[Piece], copy_first: bool) -> tuple[int, ...]:
        base = list(filter(is_base, reading))
        covered = sum(np.maximum(sample.at(span.end) - sample.at(span.start), 0)[stems] for span in base)
        left_out = np.abs(sample.at(END)[stems] - covered).sum()
        parts = sample.parts(skeleton(Rule((*reading,))).pieces, stems)
        edges = {0: np.strings.startswith(outputs, parts[0]), -1: np.strings.endswith(outputs, parts[-1])}
        changed = [1 - shown.mean() for at, shown in edges.items() if is_base(reading[at])]
        differs = (joined(sample.parts(reading, stems)) != written).any()
        return (
            differs,
            round(FEW * left_out / len(stems)),
            round(FEW * max(changed, default=0)),
            len(reading),
            left_out,
            copy_first != from_start,
        )

    ways = product((True, False), (False, True))
    readings = dict.fromkeys((tuple(_reading(sample, stems, pieces, first, split)), first) for split, first in ways)
    best = min(readings, key=lambda each: faults(list(each[0]), each[1]))[0]
    return tuple(_with_role(best, number) for number in range(len(best)))


def skeleton(rule: Rule) -> Rule:
    return Rule(tuple(replace(piece, changes=()) if isinstance(piece, Span) else piece for piece in rule.pieces))


def _merged(pieces: Sequence[Piece]) -> list[Piece]:
    """Neighbouring affixes are one, and so are spans that meet. A span from a cut to itself is nothing."""
    found: list[Piece] = []
    for piece in (piece for piece in pieces if isinstance(piece, Affix) or piece.start != piece.end):
        last = found[-1] if found else None
        if isinstance(last, Affix) and isinstance(piece, Affix):
            found[-1] = Affix(last.segments + piece.segments)
        elif (
            isinstance(last, Span)
            and isinstance(piece, Span)
            and (last.end, last.changes) == (piece.start, piece.changes)
        ):
            found[-1] = replace(last, end=piece.end)
        else:
            found.append(piece)
    return found or list(pieces)


def _reading(sample: Sample, stems: Rows, pieces: Sequence[Piece], copy_first: bool, split: bool) -> list[Piece]:
    """Walk from one end. What goes back over the base so far is a copy; with `split`, only as far as it does."""
    direction = -1 if copy_first else 1

    def passes(cut: Cut, other: Cut) -> bool:
        return bool(direction * (sample.at(cut) - sample.at(other))[stems].sum() > 0)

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
            found, reached = [*found, part(piece, near, far, False)], far
        elif split and passes(far, reached):
            found, reached = [*found, part(piece, near, reached, True), part(piece, reached, far, False)], far
        else:
            found.append(part(piece, near, far, True))
    return found[::direction]


def _with_role(pieces: Sequence[Piece], number: int) -> Piece:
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
