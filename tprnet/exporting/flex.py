"""What to enter in FieldWorks: natural classes, and each affix's allomorphs with their environments."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tprnet.errors import printable
from tprnet.exporting.subject import LONG, Subject
from tprnet.forms.segmenter import Segments
from tprnet.grammar.landmarks import END, START, Cut, Landmark
from tprnet.grammar.prosody import Places
from tprnet.grammar.rules import Affix, Piece, Rule, Span, is_base

_CLASSES = {"consonant": "C", "vowel": "V"}
_LOOKAHEAD, _MOST_ALLOMORPHS = 3, 24
Trial = tuple[Segments, Places]


class Allomorph(NamedTuple):
    left: tuple[str, ...]  # the environment: a class or a mark for each segment, or # for the edge
    right: tuple[str, ...]
    form: tuple[str | int, ...]  # a segment, or the place of one to copy, counted from the gap


def flex(subject: Subject) -> str:
    grammar, inventory = subject.grammar, subject.inventory
    lines = ["Natural classes (Grammar > Natural Classes), as lists of phonemes"]
    lines += [f"  {name}: {' '.join(inventory.of_class(kind))}" for kind, name in _CLASSES.items()]  # type: ignore[arg-type]
    beyond: list[str] = []
    trials = [trial for trial in subject.trials if len(trial[0]) < LONG]
    trials = [trial for trial in trials if any("vowel" in place for place in trial[1])] or trials
    for number in sorted({case.rule for case in grammar.cases}):
        rule, name = grammar.rules[number], f"Rule {number + 1}"
        cells = ", ".join(dict.fromkeys(case.tags for case in grammar.cases if case.rule == number and case.tags))
        lines += ["", f"{name}{f' ({cells})' * bool(cells)}. {subject.words.get(rule, '')}"]
        takers = [t for t in trials if any(grammar.choose("", t[1], tags) == number for tags in subject.cells)]
        lines += _entries(subject, rule, takers or trials, name, beyond)
    changes = dict.fromkeys(change for case in grammar.cases for change in grammar.rules[case.rule].changes)
    beyond += [
        f"A sound change, which needs a phonological rule and the Hermit Crab parser. {subject.words.get(each, '')}"
        for each in (*changes, *grammar.processes)
    ]
    if any(len({case.rule for case in grammar.gate_for(tags)[0]}) > 1 for tags in subject.cells):
        beyond.append("The choice among the rules: give the stems inflection classes, or narrow the environments.")
        beyond += [
            f"  Rule {case.rule + 1} is taken if {subject.words.get(case.when, '')}."
            for case in grammar.cases
            if case.when
        ]
    listed = len(subject.exceptions) + len(grammar.lexicon)
    beyond += [f"Irregular and listed forms ({listed:,}): enter them as variants of their stems."] * bool(listed)
    lines += [
        "",
        "What these entries cannot express",
        *(f"  {line}" for line in beyond or ["Nothing: they give the whole analysis."]),
    ]
    return printable("\n".join([*lines, ""]))


def _entries(subject: Subject, rule: Rule, trials: Sequence[Trial], name: str, beyond: list[str]) -> Iterator[str]:
    """An entry for each stretch of added material. What has none goes to `beyond`."""
    ends = [START, *(cut for span in rule.pieces if is_base(span) for cut in (span.start, span.end)), END]
    if len(ends) == 2 or ends[::2] != ends[1::2] or not rule.is_rounded:
        beyond.append(f"{name} drops or moves part of the stem, which needs an affix process rule in Hermit Crab.")
        return
    gap: Cut = START
    for based, run in groupby(rule.pieces, is_base):
        pieces = list(run)
        if based:
            gap = pieces[-1].end  # type: ignore[union-attr]
            continue
        kind, shape = ("prefix", "{}-") if gap == START else ("suffix", "-{}") if gap == END else ("infix", "-{}-")
        spans = [piece for piece in pieces if isinstance(piece, Span)]
        if kind != "infix" and all((span.start, span.end) == (START, END) for span in spans):
            form = "".join("".join(piece.segments) if isinstance(piece, Affix) else "[...]" for piece in pieces)
            yield f"  Entry, of morph type {kind}: {shape.format(form)}"
            continue
        allomorphs, right = _allomorphs(subject, pieces, gap, trials)
        if len(allomorphs) > _MOST_ALLOMORPHS:
            beyond.append(
                f"{name}'s {kind} has too many shapes to list. It needs an affix process rule in Hermit Crab."
            )
            continue
        field = "infix position" if kind == "infix" else "environment"
        yield f"  Entry, of morph type {kind}. Allomorphs in order, each with its {field}:"
        written = [(shape.format(form), environment) for form, environment in map(_notation, allomorphs)]
        yield from (f"    {form:{max(len(f) for f, _ in written)}}  {environment}" for form, environment in written)
        if right < len(trials):
            beyond.append(
                f"{name} depends on more than C and V: its allomorphs give {right} of the {len(trials)} stems tried."
            )


def _allomorphs(
    subject: Subject, pieces: Sequence[Piece], cut: Cut, trials: Sequence[Trial]
) -> tuple[list[Allomorph], int]:
    """With the shortest environments that tell the shapes apart, the longest first; and how many trials they give."""
    from_start, cases = isinstance(cut, Landmark) and cut.from_start, []
    for stem, places in trials:
        gap, form = cut.locate(places), list[str | int]()
        for piece in pieces:
            form += (
                piece.segments
                if isinstance(piece, Affix)
                else range(piece.start.locate(places) - gap, piece.end.locate(places) - gap)
            )
        shape = ("#", *(_CLASSES.get(subject.inventory.class_of(each), each) for each in stem), "#")
        cases.append(Allomorph(shape[: gap + 1], shape[gap + 1 :], tuple(form)))

    def narrowed(case: Allomorph, more: int) -> Allomorph:
        copied, is_infix = [at for at in case.form if isinstance(at, int)], cut not in (START, END)
        left, right = -min([0, *copied]) + more * (not from_start), max([-1, *copied]) + 1 + more * from_start
        left, right = (
            (len(case.left), right)
            if is_infix and from_start
            else (left, len(case.right))
            if is_infix
            else (left, right)
        )
        return case._replace(left=case.left[::-1][:left][::-1], right=case.right[:right])

    def fits(each: Allomorph, case: Allomorph) -> bool:
        return case.left[::-1][: len(each.left)] == each.left[::-1] and case.right[: len(each.right)] == each.right

    def scored(more: int) -> tuple[list[Allomorph], int]:
        counts = Counter(narrowed(case, more) for case in cases)
        ordered = sorted(counts, key=lambda each: (-len(each.left + each.right), -counts[each]))
        ordered = [each for each in ordered if next(o for o in ordered if o[:2] == each[:2]) is each]
        return ordered, sum(next(each for each in ordered if fits(each, case)).form == case.form for case in cases)

    options = [scored(more) for more in range(_LOOKAHEAD + 1)]
    return max(options, key=lambda each: (len(each[0]) <= _MOST_ALLOMORPHS, each[1]))


def _notation(allomorph: Allomorph) -> tuple[str, str]:
    """Such as `[C^1][V^1]` and `/_[C^1][V^1]`."""
    counts, written = Counter[str](), {}
    for at, slot in enumerate((*allomorph.left, *allomorph.right), -len(allomorph.left)):
        counts[slot] += at in allomorph.form
        written[at] = (
            slot
            if slot not in _CLASSES.values()
            else f"[{slot}^{counts[slot]}]"
            if at in allomorph.form
            else f"[{slot}]"
        )
    left, right = ("".join(text for at, text in written.items() if (at < 0) == side) for side in (True, False))
    form = "".join(written[each] if isinstance(each, int) else each for each in allomorph.form)
    return form or "^0", f"/{left}_{right}" * bool(left or right)
