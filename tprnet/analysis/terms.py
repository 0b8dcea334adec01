"""The names that linguists give to landmarks, stretches of a stem, conditions and changes."""

import unicodedata
from dataclasses import replace
from itertools import groupby

from tprnet.forms import sounds
from tprnet.forms.display import some
from tprnet.forms.inventory import Inventory, identity
from tprnet.grammar.changes import Change, Delete, Lowercase, Modify, Replace, Shift
from tprnet.grammar.conditions import Condition, Path, Test
from tprnet.grammar.landmarks import END, START, Cut, Landmark, Weights
from tprnet.grammar.prosody import MORA_COUNTS, REPEATED

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
_NOUNS = {
    "stressed": "stressed vowel",
    "heavy": "vowel of a heavy syllable",
    "root vowel": "vowel past the first boundary",
    "consonantal": "true consonant",
    "tone": "tone mark",
    "stress": "stress mark",
}
_PLAIN_NOUNS = ("segment", "vowel", "consonant", "mark", "mora", "coda", "boundary", "syllable break")
_NAMED_STRETCHES = {
    (START, END): "the whole stem",
    (START, Landmark("before")): "the onset",
    (START, Landmark("after", "start", margin=True)): "the first consonant",
    (Landmark("before", "end", margin=True), END): "the final consonant",
    (Landmark("after", index=-1), END): "the final coda",
    (Landmark("before", index=-1, margin=True), END): "the last syllable (from the consonant before the last vowel)",
}


def noun(unit: str) -> str:
    if unit.startswith("/"):
        return f"‘{unit[1:-1]}’"
    if unit.startswith("◌"):
        return f"segment with {unit}"
    return _NOUNS.get(unit, unit if unit in _PLAIN_NOUNS else f"{unit} segment")


def nth(index: int, unit: str) -> str:
    """
    >>> nth(1, "vowel"), nth(-1, "vowel"), nth(-2, "vowel")
    ('the first vowel', 'the last vowel', 'the second vowel from the end')
    """
    if index == -1:
        return f"the last {noun(unit)}"
    return f"the {_ORDINALS[abs(index) - 1]} {noun(unit)}" + " from the end" * (index < 0)


def anchor(mark: Landmark) -> str:
    """The segment that a landmark lies beside, with any proviso."""
    if mark.unit in ("start", "end"):
        return f"the {'first' if mark.unit == 'start' else 'final'} consonant (if the stem {mark.unit}s with one)"
    name = nth(mark.index, mark.unit)
    neighbour = "consonant" if mark.unit in ("vowel", "stressed", "root vowel", "heavy", "mora") else "segment"
    if mark.margin:
        name = f"{name} and the {neighbour} after it" if mark.side == "after" else f"the {neighbour} before {name}"
    edge, further = ("end", "follows") if mark.index > 0 else ("start", "precedes")
    if mark.short == "unless last":
        return f"{name} (or the {edge} of the stem, if no other {noun(mark.unit)} {further})"
    if mark.short == "nearest":
        return f"{name} (or the {'last' if mark.index > 0 else 'first'} one, if there are fewer)"
    return name


def absence(mark: Landmark) -> str:
    """
    >>> absence(Landmark("after", index=2))
    'has no second vowel, so the cut that needs one falls at its end'
    """
    lacked = noun(mark.unit) if mark.fewest_units == 1 else nth(mark.index, mark.unit).removeprefix("the ")
    return f"has no {lacked}, so the cut that needs one falls at its {'end' if mark.index > 0 else 'start'}"


def gap(cut: Cut) -> str:
    """
    >>> gap(Landmark("before")), gap(Landmark("after", index=-2))
    ('after the onset', 'after the second vowel from the end')
    """
    if isinstance(cut, Weights):
        return f"where the scanner ‘{cut.name}’ cuts"
    if cut in (START, END):
        return f"at the {cut.unit} of the stem"
    return "after the onset" if cut == Landmark("before") else f"{cut.side} {anchor(cut)}"


def stretch(start: Cut, end: Cut) -> str:
    """A name for the stem from one cut to another."""
    if isinstance(start, Weights) or isinstance(end, Weights):
        return f"the part that starts {gap(start)} and ends {gap(end)}"
    if (start, end) in _NAMED_STRETCHES:
        return _NAMED_STRETCHES[start, end]
    for edge, mark, which in ((start == START, end, "first"), (end == END, start, "last")):
        if edge and mark.unit == "segment" and mark.includes_unit and (mark.index > 0) == (which == "first"):
            return f"the {which} " + (
                "segment" if abs(mark.index) == 1 else f"{_NUMBERS[abs(mark.index) - 1]} segments"
            )
    if (start.side, start.unit, start.index, start.margin, end.side) == ("before", end.unit, end.index, False, "after"):
        return anchor(end)
    if start.margin and start.side == "before" and replace(start, margin=False) == end:
        return anchor(start)
    if end.margin and end.side == "after" and replace(end, margin=False) == start:
        return f"the {'consonant' if 'vowel' in end.unit else 'segment'} after {anchor(start)}"
    if (start.unit, end.unit, end.index - start.index) == ("segment", "segment", 1) and start.side == end.side:
        return anchor(end if end.side == "after" else start)
    since = f"{'from' if start.side == 'before' else 'after'} {anchor(start)}"
    until = f"{'up to' if end.side == 'after' else 'before'} {anchor(end)}"
    if start == START or end == END:
        return f"the stem {until}" if start == START else f"the stem {since}" + " on" * (start.side == "before")
    if start.side == "before":
        return f"the part {since} {'to just ' * (end.side == 'before')}{until}"
    return f"the part {since} and {until}"


def site(path: Path) -> str:
    """
    >>> site(("start", "next vowel", "next segment"))
    'the segment after the first vowel'
    """
    name = {"start": "the start", "end": "the end", "here": "it"}[path[0]]
    for number, (step, repeats) in enumerate(groupby(path[1:])):
        (move, _, unit), count = step.partition(" "), len(list(repeats))
        if number == 0 and (path[0], move) in (("start", "next"), ("end", "previous")):
            name = nth(count if move == "next" else -count, unit)
        else:
            which = f"{_ORDINALS[count - 1]} " if count > 1 else "" if unit == "segment" else "nearest "
            name = f"the {which}{noun(unit)} {'after' if move == 'next' else 'before'} {name}"
            name += " (going on from the end of the stem, as across the two copies)" * (move == "around")
    return name


def _test(test: Test, inventory: Inventory) -> str:
    path, has, truth = test.path, test.has, test.truth
    if has in MORA_COUNTS:
        whose = "the stem has" if path == ("end",) else f"up to {site(path)} there are"
        return f"{whose} {_amount(truth, MORA_COUNTS[has], 'mora')}"
    if has == REPEATED:
        kind = "vowel" if "vowel" in path[-1] else "consonant or vowel"
        return f"{site(path)} {'is the same as' if truth else 'differs from'} the next {kind}"
    move, _, unit = path[-1].partition(" ")
    edge = {"next": "end", "previous": "start", "around": "start"}.get(move)
    implied = has in (unit, "segment") or (unit, has) == ("consonantal", "consonant")
    if edge and (implied or has == edge):  # the step stops either at its unit or at the edge
        exists, count, straight = truth == (has != edge), len(path) - 1, len(set(path[1:])) == 1
        if straight and (path[0], move) in (("start", "next"), ("end", "previous")):
            if count == 1:
                article = "no " if not exists else "" if unit[0] == "/" else "an " if noun(unit)[0] in "aeiou" else "a "
                return f"the stem has {article}{noun(unit)}"
            if (unit, count, exists) == ("vowel", 2, False):
                return "the stem is a monosyllable"
            return f"the stem has {_amount(exists, count, unit)}"
        if straight and path[0] == "here" and count > 1 and move != "around":
            return f"{_amount(exists, count, unit)} {'follow' if move == 'next' else 'precede'} it"
        return f"there is {'a' if exists else 'no'} {site(path).removeprefix('the ').removeprefix('nearest ')}"
    return f"{site(path)} is {'' if truth else 'not '}{quality(has, inventory)}"


def _amount(reached: bool, count: int, unit: str) -> str:
    return f"{'at least' if reached else 'fewer than'} {_NUMBERS[count - 1]} {noun(unit)}s"


def quality(name: str, inventory: Inventory) -> str:
    """A property, with the segments that have it if it is a natural class."""
    if name.startswith("/"):
        return name[1:-1]
    if name in ("start", "end"):
        return f"the {name} of the stem"
    if name in _PLAIN_NOUNS or name in ("heavy", "stressed", "root vowel"):
        return {"heavy": "in a heavy syllable", "stressed": "stressed"}.get(name, f"a {noun(name)}")
    members = inventory.having(name)
    label = f"marked with {name}" if name.startswith("◌") else name
    return f"{label} ({some(members[:8], len(members), ' ')})" if members else label


def condition(tests: Condition, inventory: Inventory) -> str:
    return " and ".join(_test(test, inventory) for test in tests)


def change(each: Change, inventory: Inventory) -> str:
    """What a change does, as a command."""
    operation = each.operation
    implied = (*_PLAIN_NOUNS, *([identity(operation.old)] if isinstance(operation, Replace) else []))
    own = [test for test in each.when if test.path == ("here",) and test.truth and test.has in implied]
    target, context = (f"every {noun(own[-1].has) if own else 'segment'}", tuple(t for t in each.when if t not in own))
    for step, name in (("previous", "first"), ("next", "last")):
        unit = own[-1].has if own and own[-1].has in _PLAIN_NOUNS else "segment"
        for test in (Test(("here", f"{step} {u}"), "start" if name == "first" else "end") for u in (unit, "segment")):
            if test in context and target.startswith("every"):
                outermost = "segment" in test.path[1] and unit != "segment"
                target = (
                    f"the stem-{'initial' if name == 'first' else 'final'} {unit}"
                    if outermost
                    else f"the stem's {name} {unit}"
                )
                context = tuple(other for other in context if other != test)
    when = f" if {condition(context, inventory)}" if context else ""
    if isinstance(operation, Delete):
        return f"delete {target}{when}"
    if isinstance(operation, Lowercase):
        return f"write {target} in lower case{when}"
    if isinstance(operation, Replace):
        return f"change {operation.old} to {operation.new}{'' if target.startswith('every') else f' as {target}'}{when}"
    if isinstance(operation, Shift):
        signed = [*(f"+{name}" for name in operation.on), *(f"−{name}" for name in operation.off)]
        # A diacritic comes and goes with the feature that it spells.
        values = ", ".join([each for each in signed if each[1] != "◌"] or signed)
        sample = [s for s in inventory.segments if all(t.has in inventory.properties_of(s) for t in own)]
        changed = [f"{s} → {new}" for s in sample if (new := operation.apply(s, inventory)) != s]
        return f"make {target} [{values}] ({some(changed[:4], len(changed))}){when}"
    return _modification(operation, target) + when


def _modification(operation: Modify, target: str) -> str:
    def verb(char: str, adding: bool) -> str:
        for chars, add, remove in (
            (sounds.LENGTH + "\u0304", "lengthen", "shorten"),
            (sounds.STRESS, "stress", "unstress"),
            ("\u0303", "nasalise", "denasalise"),
            ("ʰʱ", "aspirate", "deaspirate"),
            ("\u3099", "voice", "devoice"),
        ):
            if char in chars:
                return add if adding else remove
        shown = f"◌{char}" if unicodedata.combining(char) else char
        return f"add {shown} to" if adding else f"remove {shown} from"

    verbs = [*(verb(char, False) for char in operation.remove), *(verb(char, True) for char in operation.add)]
    return f"{' and '.join(dict.fromkeys(verbs)) or 'keep'} {target}"
