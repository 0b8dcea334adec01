"""Analogies: rules that turn one cell of a paradigm into another, read off the forms of stems that have both."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from tprnet.forms.segmenter import Segments
from tprnet.grammar.landmarks import END, RAMPS, START, Cut, Landmark
from tprnet.grammar.rules import Affix, Piece, Rule, Span
from tprnet.learning.recipes import FEW, ORDINARY

Item = str | int  # a fixed segment, or the index in the source of one to copy
_REACH = RAMPS - 1  # segments from either edge, as far as a scanner counts


class Analogy(NamedTuple):
    """A rule whose landmarks count segments, for a form that is long enough and has the segments that it drops."""

    rule: Rule
    shortest: int
    needs: tuple[tuple[int, str], ...]  # by index
    parts: tuple[Segments | tuple[int | None, int | None], ...]  # the rule's pieces, as affixes and slices

    def apply(self, form: Segments) -> Segments | None:
        if len(form) < self.shortest or any(form[at] != segment for at, segment in self.needs):
            return None
        return tuple(
            chain.from_iterable(part if isinstance(part[0], str) else form[part[0] : part[1]] for part in self.parts)
        )


@lru_cache(maxsize=1 << 14)
def _analogy(
    needs: tuple[tuple[int, str], ...], first: int, last: int, front: tuple[Item, ...], back: tuple[Item, ...]
) -> Analogy:
    """Replace the `first` segments by `front`, and the `last` by `back`."""
    body = Span(_gap(first, START), _gap(-last, END))
    rule = Rule((*_pieces(front, first, START), body, *_pieces(back, last, END)), exempt=True)
    copied = (item + 1 if item >= 0 else -item for item in front + back if isinstance(item, int))
    parts = (p.segments if isinstance(p, Affix) else (_index(p.start), _index(p.end)) for p in rule.pieces)
    return Analogy(rule, max([first + last + 1, *copied]), needs, tuple(parts))


def _index(cut: Cut) -> int | None:
    return None if cut == END else cut.index * (cut != START)  # type: ignore[union-attr]


def _gap(index: int, edge: Landmark) -> Landmark:
    return Landmark("after" if index > 0 else "before", "segment", index) if index else edge


def _pieces(items: Sequence[Item], replaced: int, edge: Landmark) -> Iterator[Piece]:
    """A segment that stays, or that was written already, is a reduplicant."""

    def run(at: int) -> tuple[int, bool] | None:
        item = items[at]
        return None if isinstance(item, str) else (item - at, not -replaced <= item < replaced or item in items[:at])

    for copied, group in groupby(range(len(items)), run):
        places = list(group)
        if copied is None:
            yield Affix(tuple(str(items[at]) for at in places))
        else:
            shift, again = copied
            yield Span(_gap(places[0] + shift, edge), _gap(places[-1] + shift + 1, edge), again)


def find_analogies(
    pairs: Sequence[tuple[Segments, Segments]],
) -> tuple[list[Analogy], Bool[np.ndarray, "pair analogy"]]:
    """For each pair, the analogy that derives it and the most others; and which pairs each of those derives."""
    by_growth: dict[int, list[int]] = defaultdict(list)
    for number, (source, target) in enumerate(pairs):
        by_growth[len(target) - len(source)].append(number)
    readings = sorted(dict.fromkeys(_readings(pairs)), key=lambda each: len(each[3] + each[4]))
    found, derives = [_analogy(*each) for each in readings], np.zeros((len(pairs), len(readings)), dtype=bool)
    for column, (_, first, last, front, back) in enumerate(readings):
        rows = by_growth[len(front + back) - first - last]
        derives[rows, column] = [found[column].apply(pairs[row][0]) == pairs[row][1] for row in rows]
    worth = derives.sum(axis=0)
    kept = sorted({int((row * worth).argmax()) for row in derives if row.any()})
    return [found[column] for column in kept], derives[:, kept]


def _readings(pairs: Sequence[tuple[Segments, Segments]]) -> Iterator[tuple]:
    """An analogy for each alignment. An added segment is fixed or copied, as in most alignments of that shape."""
    aligned = []
    for source, target in pairs:
        for length, first, start in _shared_runs(source, target):
            last = len(source) - first - length
            near_start, near_end = (min(len(source), count + FEW - 1, _REACH) for count in (first, last))
            front = _options(source, target[:start], range(near_start), ("front", first))
            back = _options(source, target[start + length :], range(-1, -near_end - 1, -1), ("back", last))
            aligned.append((source, first, last, front, back))
    votes = Counter(option for *_, front, back in aligned for place in (*front, *back) for option in place)
    for source, first, last, *sides in aligned:
        ahead, behind = (tuple(max(place, key=votes.__getitem__)[0] for place in side) for side in sides)
        dropped = (at for at in (*range(first), *range(-last, 0)) if at not in ahead + behind)
        yield tuple((at, source[at]) for at in dropped), first, last, ahead, behind


def _options(source: Segments, added: Segments, near: range, shape: tuple[str, int]) -> list[list[tuple[Item, tuple]]]:
    """For each added segment, the items that would write it, each with the place that it is a vote for."""
    writers: list[list[Item]] = [[segment, *(at for at in near if source[at] == segment)] for segment in added]
    return [[(item, (shape, len(added), place)) for item in items] for place, items in enumerate(writers)]


def _shared_runs(source: Segments, target: Segments) -> list[tuple[int, int, int]]:
    """The longest runs that two forms share and an analogy can keep: each one's length and two starts."""
    runs = []
    for first, segment in enumerate(source[: _REACH + 1]):
        for start, other in enumerate(target[: ORDINARY // 2]):
            if segment == other and not (first and start and source[first - 1] == target[start - 1]):
                length = _shared_start(source[first:], target[start:])
                if len(source) - first - length <= _REACH and len(target) - start - length < ORDINARY // 2:
                    runs.append((length, first, start))
    runs.sort(reverse=True)
    return [run for run in runs[: FEW - 1] if 2 * run[0] + 1 >= runs[0][0]]


def _shared_start(one: Segments, other: Segments) -> int:
    """How many segments two forms begin with alike."""
    for count, (first, second) in enumerate(zip(one, other, strict=False)):
        if first != second:
            return count
    return min(len(one), len(other))
