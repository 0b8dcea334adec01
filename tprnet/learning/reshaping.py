"""A rule's neighbours: the same rule with a cut moved, an affix respelled, a span parted or a piece dropped."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int

from tprnet.forms.inventory import identity
from tprnet.grammar.changes import Change, Delete
from tprnet.grammar.conditions import Test
from tprnet.grammar.exceptions import distances
from tprnet.grammar.landmarks import END, START, Cut, Weights
from tprnet.grammar.rules import Affix, Piece, Rule, Span, is_base
from tprnet.learning.objective import Cell
from tprnet.learning.proposing.arranging import arrange
from tprnet.learning.recipes import EVIDENCE, FEW, ORDINARY
from tprnet.learning.sample import Rows, Sample, Strings, as_symbols, joined

_HOLES = Weights("first"), Weights("second")  # stand for the cuts that are being sought


@dataclass(frozen=True)
class Focus:
    """Some pairs, each with the bits that it costs if a rule does not help. This screens rules; it decides nothing."""

    sample: Sample
    stems: Rows
    outputs: Strings
    weights: Float[np.ndarray, "word"]
    stakes: Float[np.ndarray, "word"]

    @classmethod
    def on(
        cls,
        cell: Cell,
        stakes: Float[np.ndarray, "row"],
        outputs: Strings | None = None,
        rare: np.ndarray | None = None,
    ) -> "Focus":
        """A sample of the pairs with a stake. Up to half are of the `rare` kind, and weights make up for that."""
        weights, chosen = cell.weights.copy(), []
        for kind in (True,) if rare is None else (rare, ~rare):
            rows = np.flatnonzero((stakes > 0) & kind)
            chosen.append(rows[: EVIDENCE // (1 if rare is None else 2)])
            weights[rows] *= len(rows) / max(len(chosen[-1]), 1)
        rows = np.concatenate(chosen)
        outputs = cell.outputs if outputs is None else outputs
        return cls(cell.sample, cell.stems[rows], outputs[rows], weights[rows], stakes[rows])

    def __len__(self) -> int:
        return len(self.stems)

    def edits(self, pieces: Sequence[Piece]) -> Int[np.ndarray, "word"]:
        return distances(joined(self.sample.parts(pieces, self.stems, spelled=True)), self._letters)

    def gain(self, rule: Rule) -> float:
        """The bits that a rule saves, less its own."""
        if rule not in self._gains:
            saved = self._saved(rule.pieces, np.arange(len(self)), {})
            self._gains[rule] = round(saved.sum() - self.sample.costs.rule(rule), 6)
        return self._gains[rule]

    def arranged(self, rule: Rule) -> Rule:
        edits = self.edits(rule.pieces)
        near = edits <= edits.min() + 1
        return replace(rule, pieces=arrange(self.sample, self.stems[near], rule.pieces, self.outputs[near]))

    def polished(self, rule: Rule, without: Container[str] = ()) -> Rule:
        """Go from neighbour to best neighbour. A span is parted only if pairs are wrong and nothing else helps."""
        while True:
            for kind in (kind for kind in ("cut", "affix", "parting") if kind not in without):
                best = max(self.neighbours(rule, kind), key=self.gain, default=rule)
                if self._beats(best, rule) and self._beats(best := self.arranged(best), rule):
                    rule = best
                    break
            else:
                return rule

    def _beats(self, new: Rule, old: Rule) -> bool:
        """A dearer rule that only comes a little nearer to the outputs would hide the process that they need."""
        gain, price = self.gain(new) - self.gain(old), self.sample.costs.rule
        if gain <= 0 or price(new) <= price(old) or 2 * FEW * gain > self.weights @ self.stakes - self.gain(old):
            return gain > 0
        return bool(np.count_nonzero(self.edits(new.pieces)) < np.count_nonzero(self.edits(old.pieces)))

    def neighbours(self, rule: Rule, kind: str, most: int = FEW) -> Iterator[Rule]:
        """The `most` promising of one kind, for each place in the rule."""
        if kind == "affix":
            yield from (replace(rule, pieces=pieces) for pieces in self._respelled(rule.pieces, most) if pieces)
            yield from self.thawed(rule)
            yield from _with_span_repeated(rule) if self.edits(rule.pieces).all() else ()
            return
        if kind == "cut":
            shapes = [(shape, np.arange(len(self._gaps))[None]) for shape in _with_cut_opened(rule)]
            unit = Span(*_HOLES, reduplicant=True)  # in place of a copy, or of a fixed segment beside one
            for at, piece in enumerate(rule.pieces if self._units.size else ()):
                if piece.reduplicant and (isinstance(piece, Span) or len(piece.segments) == 1):
                    shapes.append((_with(rule, at, replace(unit, changes=getattr(piece, "changes", ()))), self._units))
        else:
            pairs = np.array(np.meshgrid(*[self._distinct[:ORDINARY]] * 2)).reshape(2, -1)
            shapes = [(shape, pairs) for shape in _with_span_parted(rule)] if self.edits(rule.pieces).any() else []
            shapes += (
                [(shape, self._units) for shape in _with_affix_parted(rule)] if shapes and self._units.size else []
            )
        for shape, options in shapes:
            for cuts in self._best_cuts(shape, _HOLES[: len(options)], options, most):
                yield with_cuts(shape, dict(zip(_HOLES, cuts, strict=False)))

    def thawed(self, rule: Rule) -> Iterator[Rule]:
        """An affix's outer segments may be copies that a process has changed. Give them to the spans beside them."""
        for side, step in (("start", 1), ("end", -1)):
            pieces = list(rule.pieces)
            for at, affix in enumerate(rule.pieces):
                span = pieces[at + step] if 0 <= at + step < len(pieces) else None
                if isinstance(affix, Affix) and isinstance(span, Span):
                    agreement = (self._gaps == self.sample.at(getattr(span, side))[self.stems] - step).sum(axis=1)
                    if 2 * agreement.max() > len(self):
                        pieces[at] = Affix(affix.segments[::step][:-1][::step])
                        pieces[at + step] = replace(span, **{side: self.sample.landmarks[agreement.argmax()]})
            if pieces != list(rule.pieces):
                yield self.arranged(Rule(tuple(p for p in pieces if not isinstance(p, Affix) or p.segments)))

    def unmarked(self, rule: Rule) -> Iterator[Rule]:
        """The rule deleting the marks that no output has, such as syllable breaks, which cuts would have to dodge."""
        if changes := self._lost_marks:
            pieces = (replace(p, changes=changes) if isinstance(p, Span) and not p.changes else p for p in rule.pieces)
            yield replace(rule, pieces=tuple(pieces))

    def _best_cuts(
        self, shape: Rule, holes: Sequence[Weights], options: Int[np.ndarray, "hole option"], most: int
    ) -> Iterator[list[Cut]]:
        """Landmarks often agree on a word, so each of its possible outputs is written once."""
        sizes = (len(self), *[self._gaps.max() + 1] * len(holes))
        codes = np.ravel_multi_index((np.arange(len(self)), *self._gaps[options]), sizes)
        saved = np.zeros(np.prod(sizes))
        saved[codes] = 1
        words, *gaps = np.unravel_index(used := np.flatnonzero(saved), sizes)
        saved[used] = self._saved(shape.pieces, words, dict(zip(holes, gaps, strict=True)))
        prices = self.sample.prices.copy()
        prices[[self.sample.numbers[cut] for cut in shape.cuts if cut in self.sample.numbers]] = 0
        merits = (saved[codes].sum(axis=1) - prices[options].sum(axis=0)).round(6)
        for option in np.argsort(-merits, kind="stable")[:most]:
            yield [self.sample.landmarks[mark] for mark in options[:, option]]

    def _saved(self, pieces: Sequence[Piece], words: Rows, moved: dict[Cut, Rows]) -> Float[np.ndarray, "word"]:
        """A span that vanishes by ending before it starts saves nothing: that hides a condition in a cut."""
        stems = self.stems[words]
        written = joined(self.sample.parts(pieces, stems, moved, spelled=True))
        bits = self.sample.code.edits(distances(written, self._letters[words]), np.strings.str_len(written))
        saved = self.weights[words] * np.maximum(self.stakes[words] - bits, 0)
        for span in (piece for piece in pieces if isinstance(piece, Span)):
            start, end = (moved[cut] if cut in moved else self.sample.at(cut)[stems] for cut in (span.start, span.end))
            saved *= start <= end
        return saved

    def _respelled(self, pieces: tuple[Piece, ...], most: int) -> Iterator[tuple[Piece, ...]]:
        """In place of each piece, and between each two: nothing, or what the outputs have there."""
        parts = [np.full(len(self), ""), *self.sample.parts(pieces, self.stems), np.full(len(self), "")]
        lengths, bases = (
            np.strings.str_len(self.outputs),
            [p for p in pieces if isinstance(p, Span) and not p.reduplicant],
        )
        for first, last in ((at, at + step) for at in range(len(pieces) + 1) for step in (0, 1)):
            if last > len(pieces) or (last > first and [pieces[first]] == bases):
                continue
            if last > first:
                yield pieces[:first] + pieces[last:]
            if any(isinstance(piece, Affix) for piece in (*pieces[:first][-1:], *pieces[last:][:1])):
                continue
            before, after = joined(parts[: first + 1]), joined(parts[last + 1 :])
            between = np.strings.slice(
                self.outputs, np.strings.str_len(before), np.maximum(lengths - np.strings.str_len(after), 0)
            )
            fits = joined([before, between, after]) == self.outputs
            counts = Counter(between[fits if fits.any() else ~fits].tolist())
            for string in [string for string, _ in counts.most_common(most) if string]:
                yield (*pieces[:first], Affix(self.sample.segments(string)), *pieces[last:])

    @cached_property
    def _lost_marks(self) -> tuple[Change, ...]:
        sample = self.sample
        given, kept = (set(sample.segments("".join(each))) for each in (sample.stems[self.stems], self.outputs))
        marks = sorted(given.intersection(sample.inventory.of_class("mark")))
        lost = [identity(mark) for mark in marks if mark not in kept]
        names = ["mark"] if lost and len(lost) == len(marks) else lost
        return tuple(Change(Delete(), (Test(("here",), name),)) for name in names)

    @cached_property
    def _letters(self) -> Strings:
        return self.sample.letters(as_symbols(self.outputs))

    @cached_property
    def _gaps(self) -> Int[np.ndarray, "landmark word"]:
        return self.sample.gaps[:, self.stems]

    @cached_property
    def _distinct(self) -> Int[np.ndarray, "landmark"]:
        """Of the landmarks that cut these stems alike, the cheapest."""
        return np.array(sorted({gaps.tobytes(): at for at, gaps in list(enumerate(self._gaps))[::-1]}.values()))

    @cached_property
    def _units(self) -> Int[np.ndarray, "2 option"]:
        """The landmarks on either side of each unit."""
        numbers = {
            mark: number
            for number, mark in enumerate(self.sample.landmarks)
            if not mark.margin and mark.short == "edge"
        }
        after = {(mark.unit, mark.index): number for mark, number in numbers.items() if mark.side == "after"}
        return (
            np.array(
                [
                    (n, after[m.unit, m.index])
                    for m, n in numbers.items()
                    if m.side == "before" and (m.unit, m.index) in after
                ],
                int,
            )
            .reshape(-1, 2)
            .T
        )

    @cached_property
    def _gains(self) -> dict[Rule, float]:
        return {}


def with_cuts(rule: Rule, cuts: dict[Cut, Cut]) -> Rule:
    def moved(span: Span) -> Span:
        return Span(cuts.get(span.start, span.start), cuts.get(span.end, span.end), span.reduplicant, span.changes)

    return Rule(tuple(moved(piece) if isinstance(piece, Span) else piece for piece in rule.pieces), rule.exempt)


def with_whole_base(rule: Rule) -> Rule:
    base = [at for at, piece in enumerate(rule.pieces) if is_base(piece)]
    for at, edge in zip(base[:1] + base[-1:], ({"start": START}, {"end": END}), strict=False):
        rule = _with(rule, at, replace(rule.pieces[at], **edge))  # type: ignore[arg-type]
    return rule


def _with(rule: Rule, at: int, *pieces: Piece) -> Rule:
    return Rule((*rule.pieces[:at], *pieces, *rule.pieces[at + 1 :]), rule.exempt)


def _with_cut_opened(rule: Rule) -> list[Rule]:
    """A hole for one end of one span; or for a cut wherever it is, as round an infix."""
    shapes = [
        with_cuts(rule, {cut: _HOLES[0]})
        for cut in rule.cuts
        if getattr(cut, "fewest_units", 0) or getattr(cut, "margin", 0)
    ]
    for at, span in enumerate(rule.pieces):
        for side in ("start", "end") if isinstance(span, Span) else ():
            shapes.append(_with(rule, at, replace(span, **{side: _HOLES[0]})))  # type: ignore[arg-type]
    return list(dict.fromkeys(shapes))


def _with_span_parted(rule: Rule) -> list[Rule]:
    """One span stops, and resumes elsewhere: further on to skip part of a cluster, or further back to say it again."""
    spans = [(at, piece) for at, piece in enumerate(rule.pieces) if isinstance(piece, Span)]
    return [
        _with(rule, at, replace(span, end=_HOLES[0]), replace(span, start=_HOLES[1]))
        for at, span in spans * (len(spans) <= FEW)
    ]


def _with_affix_parted(rule: Rule) -> Iterator[Rule]:
    """One segment of a short affix may be a copy, which descent took for the commonest of its values."""
    for at, affix in enumerate(rule.pieces):
        if isinstance(affix, Affix) and len(affix.segments) <= FEW:
            for place in range(len(affix.segments)):
                parts = (affix.segments[:place], affix.segments[place + 1 :])
                before, after = ([Affix(part)] if part else [] for part in parts)
                yield _with(rule, at, *before, Span(*_HOLES, reduplicant=True), *after)


def _with_span_repeated(rule: Rule) -> list[Rule]:
    """What the outputs have besides may be more copies. With long stems, one at a time comes no nearer."""
    spans = [(at, piece) for at, piece in enumerate(rule.pieces) if isinstance(piece, Span)]
    return [_with(rule, at, *[span] * times) for at, span in spans for times in range(2, FEW + 1)]
