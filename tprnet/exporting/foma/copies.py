"""A rule as a transducer. A stretch is read in place once, and wherever else it stands it is guessed and checked."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from tprnet.exporting.foma.conditions import cut_at
from tprnet.exporting.foma.notation import Script, in_a_row, symbol, union
from tprnet.exporting.foma.processes import changed, noting_targets
from tprnet.exporting.foma.properties import Properties
from tprnet.exporting.subject import LONG
from tprnet.forms.segmenter import Segments
from tprnet.grammar.landmarks import END, START, Cut
from tprnet.grammar.prosody import Places
from tprnet.grammar.rules import Affix, Rule

# Each copy that could be made takes a state. Past either limit, flag diacritics remember the copy instead.
_MOST_COPIES, _LONGEST_COPY = 60_000, 5


class Stretch(NamedTuple):
    """The part of a stem between two neighbouring cuts."""

    longest: int
    forms: int  # roughly how many it can have

    @property
    def is_bounded(self) -> bool:
        return 2 * self.longest < LONG


class Copier:
    """Writes one rule. The stems that take it, among the `trials`, show which orders its cuts come in."""

    def __init__(self, script: Script, rule: Rule, name: str, trials: Sequence[tuple[Segments, Places]]) -> None:
        self.script, self.rule, self.name = script, rule, name
        self.cuts = [cut for cut in rule.cuts if cut not in (START, END)]
        gaps = [[cut.locate(places) for cut in self.cuts] for _, places in trials]
        usual = sorted(range(len(self.cuts)), key=lambda at: sum(each[at] for each in gaps))
        self.cuts, sizes = (
            [self.cuts[at] for at in usual],
            Counter[str](map(script.inventory.class_of, script.inventory.segments)),
        )
        shapes: dict[tuple[int, ...], list[set[tuple[str, ...]]]] = (
            {} if trials else {tuple(range(len(usual))): [set() for _ in range(len(usual) + 1)]}
        )
        for (stem, _), found in zip(trials, gaps, strict=True):
            own = sorted((found[old], new) for new, old in enumerate(usual))
            stretches = shapes.setdefault(tuple(at for _, at in own), [set() for _ in range(len(own) + 1)])
            for seen, (start, end) in zip(stretches, pairwise([0, *(gap for gap, _ in own), len(stem)]), strict=True):
                seen.add(tuple(map(script.inventory.class_of, stem[start:end])))
        self.orders = {
            order: [
                Stretch(max(map(len, seen), default=0), sum(prod(sizes[kind] for kind in shape) for shape in seen))
                for seen in own
            ]
            for order, own in sorted(shapes.items())
        }

    @property
    def longest_copy(self) -> int | None:
        """The most segments that it must remember; None if that grows with the stem."""
        guessed = [
            own[stretch] for order, own in self.orders.items() for _, stretch, placed in self._plan(order) if not placed
        ]
        return max((each.longest for each in guessed), default=0) if all(each.is_bounded for each in guessed) else None

    def define(self, domain: str, remark: str, pieces: Sequence[str]) -> str:
        """`domain` has the stems that take the rule. `pieces` are notes for its segments to bear, or none."""
        script, rule, properties = self.script, self.rule, Properties(self.script)
        script.heading(remark)
        marks = [f'"<cut {number}>"' for number in range(1, len(self.cuts) + 1)]
        cut = [
            script.define(f"{self.name} cut {at + 1}", cut_at(each, marks[at], properties))
            for at, each in enumerate(self.cuts)
        ]
        notes = {change: f"change {number}" for number, change in enumerate(rule.changes, 1)}
        steps = [noting_targets(name, change.when, properties) for change, name in notes.items()]
        if cut:
            each_mark = union(marks)
            agreed = " & ".join(
                f"{name}/{union(m for m in marks if m != own)}" if len(cut) > 1 else name
                for name, own in zip(cut, marks, strict=True)
            )
            steps.append(f"[X | 0:{each_mark}]* .o. [{agreed}]")
        if properties.steps:
            steps.append(f"[[Note - {union(map(script.note, notes.values()))}] -> 0]" if notes else "Unnote")
        stems = script.define(f"{self.name} stems", "\n    .o. ".join([domain, *properties.steps, *steps]))
        seam = '"<seam>"' if notes or pieces else ""
        copies = [self._written(stems, order, marks, seam, list(notes.values())) for order in self.orders]
        finish = [self._finished(at, notes, pieces) for at in range(len(rule.pieces))] if seam else []
        last = [f" {seam}:0\n        ".join(finish)] if finish else []
        return script.define(self.name, "\n    .o. ".join([union(copies, "\n    | "), *(f"[{each}]" for each in last)]))

    def _plan(self, order: tuple[int, ...]) -> Iterator[tuple[int, int, bool]]:
        """Each piece's stretches, and whether each is read in place: at the first chance that skips no long one."""
        places: dict[Cut, int] = {
            START: 0,
            END: len(order) + 1,
            **{self.cuts[at]: place for place, at in enumerate(order, 1)},
        }
        items = [
            (n, at)
            for n, p in enumerate(self.rule.pieces)
            if not isinstance(p, Affix)
            for at in range(places[p.start], places[p.end])
        ]
        reached, stretches = 0, self.orders[order]
        for index, (piece, at) in enumerate(items):
            placed = at >= reached and all(
                stretches[later].is_bounded for _, later in items[index:] if reached <= later < at
            )
            reached = at + 1 if placed else reached
            yield piece, at, placed

    def _written(self, stems: str, order: tuple[int, ...], marks: list[str], seam: str, notes: list[str]) -> str:
        stretches, plan = self.orders[order], list(self._plan(order))
        guessed = sorted({at for _, at, placed in plan if not placed})
        finite = self.longest_copy is not None
        forms, length = prod(stretches[at].forms or 1 for at in guessed), sum(stretches[at].longest for at in guessed)
        by_flags = finite and (forms > _MOST_COPIES or length > _LONGEST_COPY)
        memory = {at: self._memory(order, at, notes) for at in guessed} if by_flags else {}
        brackets = {at: (f'"<copy {at + 1}"', f'"copy {at + 1}>"') for at in guessed if not by_flags}
        terms, reached = list[str](), 0

        def read(at: int, kept: bool) -> str:
            # Cuts at one gap come in their usual order, so another order means that something lies between.
            some = "X+" if 0 < at < len(order) and order[at - 1] > order[at] else "X*"
            body = (
                f"[{some} .o. {memory[at]}]"
                if at in memory
                else f"0:{brackets[at][0]} {some} 0:{brackets[at][1]}"
                if at in brackets
                else some
            )
            body = body if kept else f'0:"<drop" {body} 0:"drop>"' if at in brackets else f"[{body} .o. [X:0]*]"
            return in_a_row(body, f"{marks[order[at]]}:0" if at < len(order) else "")

        for number, piece in enumerate(self.rule.pieces):
            terms += [f"0:{seam}"] * bool(seam and number)
            terms += [f"0:[{in_a_row(*map(symbol, piece.segments))}]"] if isinstance(piece, Affix) else []
            for _, at, placed in (item for item in plan if item[0] == number):
                if placed:
                    terms += [read(each, each == at) for each in range(reached, at + 1)]
                    reached = at + 1
                elif by_flags:
                    terms.append(f"[[0:X]* .o. {memory[at]}]")
                else:
                    any_ = f"X^<{stretches[at].longest + 1}" if finite else "X*"
                    terms.append(f"0:[{brackets[at][0]} {any_} {brackets[at][1]}]")
        terms += [read(each, False) for each in range(reached, len(stretches))]
        written = f"[{stems} .o. [{in_a_row(*terms)}]]"
        for left, right in brackets.values():
            written = f"_eq({written}, {left}, {right})"
        if not brackets:
            return written
        dropped = '["<drop" [? - "drop>"]* "drop>" -> 0] .o. ' * ("<drop" in written)
        return f"[{written}\n        .o. {dropped}[{union(each for two in brackets.values() for each in two)} -> 0]]"

    def _memory(self, order: tuple[int, ...], at: int, notes: list[str]) -> str:
        """A stretch, with a flag for each symbol, so that two readings of it must be the same."""
        script, name = self.script, f"{self.name} {' '.join(map(str, order))} copy {at + 1}"
        script.uses_flags, key, body = True, "".join(name.split()), "0"
        symbols = [*map(symbol, script.inventory.segments), *map(script.note, notes)]
        for slot in range((1 + len(notes)) * self.orders[order][at].longest, -1, -1):
            each = union(f'{s} "@U.{key}s{slot}.{number}@"' for number, s in enumerate(symbols, 1))
            body = script.define(f"{name} from {slot}", f'"@U.{key}s{slot}.end@"' + f" | {each} {body}" * (body != "0"))
        return body

    def _finished(self, number: int, notes: Mapping, pieces: Sequence[str]) -> str:
        piece = self.rule.pieces[number]
        own = changed(piece.changes, notes, self.script) if notes and not isinstance(piece, Affix) else "Segment*"
        return f"[{own} .o. [0:{self.script.note(pieces[number])} Segment]*]" if pieces else own
