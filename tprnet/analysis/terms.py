"""The names that linguists give to landmarks, stretches of a stem, and conditions."""

from dataclasses import replace
from itertools import groupby

from tprnet.forms.classes import NATURAL_CLASSES
from tprnet.forms.inventory import Inventory
from tprnet.forms.letters import HALF_SPACE
from tprnet.grammar.conditions import Condition, Path, Test
from tprnet.grammar.landmarks import END, START, Cut, Landmark, Weights
from tprnet.grammar.prosody import MORA_COUNTS, REPEATED
from tprnet.grammar.syllables import ACUTE, AFTER_ONSET, KINDS, STRETCHES, TROUGH

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
_NOUNS = {
    "stressed": "stressed vowel",
    "heavy": "vowel of a heavy syllable",
    "root vowel": "vowel past the first boundary",
    "consonantal": "true consonant",
    "tone": "tone mark",
    "stress": "stress mark",
    ACUTE: "accented vowel",
    TROUGH: "sonority trough (the least sonorous consonant of a cluster)",
    AFTER_ONSET: AFTER_ONSET,
    "base": "segment of the base",
    "simple syllable": "syllable (with clusters divided before their last consonant)",
    "sonority syllable": "syllable (with clusters such as tr as onsets)",
    "onset syllable": "syllable with an onset",
    "foot": "foot of two moras",
    "vocalic foot": "foot of two vowel moras",
    **{name: name for name in ("syllable", *KINDS[:3], *NATURAL_CLASSES) if name != "voiceless"},
}
_QUALITIES = {
    "heavy": "in a heavy syllable",
    "stressed": "stressed",
    ACUTE: "accented",
    "base": "in the base",
    "copy": "in the copy",
    "affix": "in an affix",
    "morph start": "at the start of a morph",
    "morph end": "at the end of a morph",
    **{name: f"in a {name}" for name in KINDS[:3]},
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


def one(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def quoted(text: str) -> str:
    """A segment or an affix, so that it is not taken for an English word."""
    if text in (" ", HALF_SPACE):
        return "a space" if text == " " else "a half-space"
    return text if text.isalpha() and text not in ("a", "an", "in", "on", "the") else f"‘{text}’"


def nth(index: int, unit: str) -> str:
    """
    >>> nth(1, "vowel"), nth(-1, "vowel"), nth(-2, "vowel")
    ('the first vowel', 'the last vowel', 'the second vowel from the end')
    """
    if index == -1:
        return f"the last {noun(unit)}"
    if index == -2 and unit in STRETCHES:
        return f"the penultimate {noun(unit)}"
    if index == 1 and unit == "stressed syllable":
        return "the stressed syllable"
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
        if (
            edge
            and mark.unit in STRETCHES[:3] + STRETCHES[-2:]
            and mark.includes_unit
            and (mark.index > 0) == (which == "first")
        ):
            several = noun(mark.unit).replace("syllable", "syllables", 1)
            return anchor(mark) if abs(mark.index) == 1 else f"the {which} {_NUMBERS[abs(mark.index) - 1]} {several}"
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
        kind = next((each for each in ("vowel", "consonant") if path[-1].endswith(f" {each}")), "consonant or vowel")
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
        if path[0] == "here" and count == 1 and move != "around":
            return f"{one(noun(unit)) if exists else 'no ' + noun(unit)} {'follows' if move == 'next' else 'precedes'}"
        return f"there is {'a' if exists else 'no'} {site(path).removeprefix('the ').removeprefix('nearest ')}"
    return f"{site(path)} is {'' if truth else 'not '}{quality(has, inventory, truth)}"


def _amount(reached: bool, count: int, unit: str) -> str:
    return f"{'at least' if reached else 'fewer than'} {_NUMBERS[count - 1]} {noun(unit)}s"


def quality(name: str, inventory: Inventory, with_members: bool = True) -> str:
    """A property, with the segments that have it if it is a natural class."""
    if name.startswith("/"):
        return quoted(inventory.segmenter.spell_part([name[1:-1]]))
    if name in ("start", "end"):
        return f"the {name} of the word"
    if name in _QUALITIES or name in (*_PLAIN_NOUNS, "root vowel"):
        return _QUALITIES.get(name) or one(noun(name))
    members = [inventory.segmenter.spell_part([segment]) for segment in inventory.having(name)]
    if len(members) == 1:
        return quoted(members[0])
    label = (
        f"marked with {name}"
        if name.startswith("◌")
        else one(name)
        if name in _NOUNS and name in NATURAL_CLASSES
        else name
    )
    return f"{label} ({' '.join(members)})" if members and with_members and len(members) <= 8 else label


def condition(tests: Condition, inventory: Inventory) -> str:
    """A subject that two tests share is named once."""
    phrases = (_test(test, inventory).partition(" is ") for test in tests)
    grouped = groupby(phrases, lambda phrase: phrase[0] + phrase[1])
    return " and ".join(subject + " and ".join(phrase[2] for phrase in own) for subject, own in grouped)
