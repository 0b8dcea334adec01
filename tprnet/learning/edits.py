"""Edits: simple rules that turn one cell of a paradigm into another, read off the forms that both cells have."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from tprnet.forms.segmenter import Segments
from tprnet.grammar.landmarks import END, RAMPS, START, Landmark
from tprnet.grammar.rules import Affix, Piece, Rule, Span

Item = str | int  # a fixed segment, or the index in the source of one to copy
_REACH = RAMPS - 1  # segments from either edge, as far as a scanner counts
_LONGEST = 15  # segments added at either edge
_COPIED = 3  # of the segments that stay, those nearest the edge may be copied
_ALIGNMENTS = 3  # tried for each pair


class Edit(NamedTuple):
    """Replace the `first` segments by `front`, and the `last` by `back`, in a form that has what it `needs`."""

    needs: tuple[tuple[int, str], ...]  # the segments that are dropped and not copied, by index
    first: int
    last: int
    front: tuple[Item, ...]
    back: tuple[Item, ...]

    def apply(self, form: Segments) -> Segments | None:
        if len(form) <= self.first + self.last or any(form[at] != segment for at, segment in self.needs):
            return None
        try:
            front, back = ([i if isinstance(i, str) else form[i] for i in items] for items in (self.front, self.back))
        except IndexError:
            return None
        return (*front, *form[self.first : len(form) - self.last], *back)

    @property
    def rule(self) -> Rule:
        """The rule that writes the same wherever the edit applies."""
        body = Span(_gap(self.first, START), _gap(-self.last, END))
        return Rule((*_pieces(self.front, self.first, START), body, *_pieces(self.back, self.last, END)))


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


def find_edits(pairs: Sequence[tuple[Segments, Segments]]) -> tuple[list[Edit], Bool[np.ndarray, "pair edit"]]:
    """For each pair, the edit that derives it and the most others; and which pairs each of those derives."""
    by_growth: dict[int, list[int]] = defaultdict(list)
    for number, (source, target) in enumerate(pairs):
        by_growth[len(target) - len(source)].append(number)
    edits = list(dict.fromkeys(_readings(pairs)))
    derives = np.zeros((len(pairs), len(edits)), dtype=bool)
    for column, edit in enumerate(edits):
        rows = by_growth[len(edit.front) + len(edit.back) - edit.first - edit.last]
        derives[rows, column] = [edit.apply(pairs[row][0]) == pairs[row][1] for row in rows]
    worth = derives.sum(axis=0) - 0.01 * np.array([len(edit.front) + len(edit.back) for edit in edits])
    kept = sorted({int((row * worth).argmax()) for row in derives if row.any()})
    return [edits[column] for column in kept], derives[:, kept]


def _readings(pairs: Sequence[tuple[Segments, Segments]]) -> Iterator[Edit]:
    """An edit for each alignment. An added segment is fixed or copied, as it is in most alignments of that shape."""
    aligned = []
    for source, target in pairs:
        for length, first, start in _shared_runs(source, target):
            last = len(source) - first - length
            near_start, near_end = (min(len(source), count + _COPIED, _REACH) for count in (first, last))
            front = _options(source, target[:start], range(near_start), ("front", first))
            back = _options(source, target[start + length :], range(-1, -near_end - 1, -1), ("back", last))
            aligned.append((source, first, last, front, back))
    votes = Counter(option for *_, front, back in aligned for place in (*front, *back) for option in place)
    for source, first, last, *sides in aligned:
        ahead, behind = (tuple(max(place, key=votes.__getitem__)[0] for place in side) for side in sides)
        dropped = (at for at in (*range(first), *range(-last, 0)) if at not in ahead + behind)
        yield Edit(tuple((at, source[at]) for at in dropped), first, last, ahead, behind)


def _options(source: Segments, added: Segments, near: range, shape: tuple[str, int]) -> list[list[tuple[Item, tuple]]]:
    """For each added segment, the items that would write it, each with the place that it is a vote for."""
    writers: list[list[Item]] = [[segment, *(at for at in near if source[at] == segment)] for segment in added]
    return [[(item, (shape, len(added), place)) for item in items] for place, items in enumerate(writers)]


def _shared_runs(source: Segments, target: Segments) -> list[tuple[int, int, int]]:
    """The longest runs that two forms share and an edit can keep: each one's length, and its start in either form."""
    runs = []
    for first, segment in enumerate(source[: _REACH + 1]):
        for start, other in enumerate(target[: _LONGEST + 1]):
            if segment == other and not (first and start and source[first - 1] == target[start - 1]):
                length = _shared_start(source[first:], target[start:])
                if len(source) - first - length <= _REACH and len(target) - start - length <= _LONGEST:
                    runs.append((length, first, start))
    runs.sort(reverse=True)
    return [run for run in runs[:_ALIGNMENTS] if 2 * run[0] + 1 >= runs[0][0]]


def _shared_start(one: Segments, other: Segments) -> int:
    """How many segments two forms begin with alike."""
    for count, (first, second) in enumerate(zip(one, other, strict=False)):
        if first != second:
            return count
    return min(len(one), len(other))
