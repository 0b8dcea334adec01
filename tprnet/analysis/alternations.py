"""A sound change in words, and as `A → B / C _ D`."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from tprnet.analysis import terms
from tprnet.forms import sounds
from tprnet.forms.classes import NATURAL_CLASSES
from tprnet.forms.display import some
from tprnet.forms.inventory import Inventory
from tprnet.grammar.changes import Become, Change, Delete, Lowercase, Modify, Replace, Shift
from tprnet.grammar.conditions import Test
from tprnet.grammar.processes import MORPHS, QUALITY, SEAMS, Agree, Insert, Process

Pairs = Sequence[tuple[str, str]]
_NOUNS = ("segment", "consonant", "vowel", "mark", *(name for name in NATURAL_CLASSES if name != "voiceless"))
_IN = {"base": "the base", "copy": "the copy", "affix": "an affix"}
_SYMBOLS = {"vowel": "V", "consonant": "C", "start": "#", "end": "#", "segment": "X", "affix": "+ affix"}
_AGREED = {"labial": "place", "voiced": "voicing", "front": "backness", "back": "backness", "round": "rounding"}
_AGREED |= {"high": "height", "long": "length", "tense": "tenseness", "nasal": "nasality", "anterior": "anteriority"}
_VERBS = (
    (sounds.LENGTH + "\u0304", "lengthen", "shorten"),
    (sounds.STRESS, "stress", "unstress"),
    ("\u0303", "nasalise", "denasalise"),
    (sounds.ASPIRATION, "aspirate", "deaspirate"),
    ("\u3099", "voice", "devoice"),
)


@dataclass(frozen=True)
class Alternation:
    """A change or a process, with what it does in the training pairs."""

    process: Change | Process
    text: str
    notation: str
    scope: str  # the part of a rule that a change is confined to
    example: str
    pairs: int  # that it applies in
    exceptions: tuple[str, ...] = field(repr=False)  # the pairs that would be right without it

    def __str__(self) -> str:
        text = ", ".join(filter(None, [self.scope, self.text]))
        return f"{text[0].upper()}{text[1:]}: {self.notation}" + f" ({self.example})" * bool(self.example) + "."


def in_words(process: Change | Process, inventory: Inventory, seen: Pairs = ()) -> str:
    """What it does, as a command. Where only one segment is `seen` to undergo it, that one is named."""
    operation, tests, spell = process.operation, list(process.when), inventory.segmenter.spell_part
    olds = list(dict.fromkeys(old for old, _ in seen))
    only = operation.old if isinstance(operation, Replace) else olds[0] if len(olds) == 1 else None
    target = _target(tests, inventory, only, isinstance(process, Change), isinstance(operation, Insert))
    adjacent = _take_adjacency(operation, tests)
    context = _context(tests, inventory)
    shown = f" ({some((f'{spell([a])} → {spell([b])}' for a, b in seen[:3]), len(seen))})" * (len(seen) > 1)
    if isinstance(operation, Insert):
        return f"insert {terms.quoted(spell([operation.segment]))}{target}{context}"
    if isinstance(operation, Delete):
        return f"delete {target}{f' ({some(olds[:5], len(olds), chr(32))})' * (len(olds) > 1)}{context}"
    if isinstance(operation, Lowercase):
        return f"write {target} in lower case{context}"
    if isinstance(operation, Agree):
        what = " and ".join(dict.fromkeys(_AGREED.get(name, name) for name in _agreed(operation)))
        donor = terms.site(operation.path).replace("nearest ", "")
        donor = donor.replace("the consonant", "a consonant right") if adjacent else donor
        return f"make {target} {f'agree in {what} with' if what else 'the same as'} {donor}{shown}{context}"
    if isinstance(operation, Replace | Become) or (len(seen) == 1 and isinstance(operation, Shift)):
        new = seen[0][1] if isinstance(operation, Shift) else operation.new
        return f"change {target} to {terms.quoted(spell([new]))}{context}"
    if isinstance(operation, Shift):
        return f"make {target} {_values(operation, True)}{shown}{context}"
    return _modification(operation, target, inventory) + context


def in_notation(process: Change | Process, inventory: Inventory, seen: Pairs = ()) -> str:
    """`+` is a seam, `#` the word's edge, and `…` what lies between two segments of a tier."""
    operation, places = process.operation, dict[tuple[str, ...], list[Test]]()
    for test in process.when:
        places.setdefault(test.path[1:], []).append(test)
    own, sides = places.pop((), []), {"previous": list[str](), "next": list[str]()}
    for side, seam in zip(sides.values(), SEAMS, strict=True):
        side += ["+"] * (Test(("here",), seam) in own)
    own, remarks = [test for test in own if test.has not in SEAMS or not test.truth], []
    if isinstance(operation, Insert) and own:
        sides["next"].append(_bundle(own))
    for steps, tests in sorted(places.items(), key=lambda item: (not item[0][0].endswith(" segment"), len(item[0]))):
        move, _, unit = steps[0].partition(" ")
        side = sides["next" if move == "next" else "previous"]
        if steps == (f"{move} segment",) and (across := Test(("here", *steps), SEAMS[move != "next"])) in tests:
            side += ["+"] * (not side)
            tests.remove(across)
        if not tests:
            continue
        if unit == "segment":
            side += ["X"] * (len(steps) > 1 and not set(side) - {"+"}) + [_bundle(tests)]
        elif (tests[0].has, tests[0].truth) in (("segment", False), ("start", True), ("end", True)):
            remarks.append(f"no [{unit}] {'after' if move == 'next' else 'before'}")
        else:
            side += ["…", *[_SYMBOLS.get(unit, unit), "…"] * (len(steps) - 1), _bundle([Test(("here",), unit), *tests])]
    old, new = _bundle(own) or "X", "∅"
    if isinstance(operation, Insert):
        old, new = "∅", operation.segment
    elif isinstance(operation, Replace):
        old, new = operation.old, operation.new
    elif isinstance(operation, Agree):
        new = f"[α{' α'.join(dict.fromkeys(_AGREED.get(n, n) for n in _agreed(operation))) or 'F'}]"
    elif not isinstance(operation, Delete):
        new = seen[0][1] if len(seen) == 1 else _result(operation, inventory)
    old = seen[0][0] if len({each for each, _ in seen}) == 1 and seen[0][0] else old
    context = " ".join([*sides["previous"][::-1], "_", *sides["next"]])
    return ", ".join([f"{old} → {new}" + f" / {context}" * (context != "_"), *remarks])


def _take_adjacency(operation: object, tests: list[Test]) -> bool:
    """Whether a test only asks that the donor of an agreement be the very next consonant. It is then taken out."""
    if not isinstance(operation, Agree) or operation.path[1:] not in (("next consonant",), ("previous consonant",)):
        return False
    test = Test(("here", operation.path[1].replace("consonant", "segment")), "consonant")
    found = test in tests
    tests[:] = [each for each in tests if each != test]
    return found


def _agreed(operation: Agree) -> tuple[str, ...]:
    if operation.features == QUALITY:
        return ("quality",)
    return operation.features[:1] if operation.features[:1] == ("labial",) else operation.features


def _bundle(tests: Sequence[Test]) -> str:
    names = list(dict.fromkeys(("" if test.truth else "−") + test.has.strip("/") for test in tests))
    if single := next((test.has[1:-1] for test in tests if test.truth and test.has[0] == "/"), None):
        return single
    kind = next((name for name in names if name in _SYMBOLS and name != "affix"), "")
    rest = [name for name in names if name not in (kind, "segment")]
    return _SYMBOLS.get(kind, "") + f"[{', '.join(rest)}]" * bool(rest)


def _result(operation: Modify | Shift | Become | Lowercase, inventory: Inventory) -> str:
    if isinstance(operation, Shift):
        return _values(operation, False)
    if isinstance(operation, Modify):
        removed = (
            ["−tone"] * (not operation.add)
            if operation.remove == inventory.tones
            else [f"−{_shown(c)}" for c in operation.remove]
        )
        return f"[{', '.join([*removed, *(f'+{_shown(char)}' for char in operation.add)])}]"
    return operation.new if isinstance(operation, Become) else "lower case"


def _values(operation: Shift, as_words: bool) -> str:
    signed = [*(f"+{name}" for name in operation.on), *(f"−{name}" for name in operation.off)]
    signed = [each for each in signed if each[1] != "◌"] or signed  # a diacritic goes with the feature that it spells
    signed = (
        ["+nasal"]
        if "+nasal" in signed and set(signed) <= {"+nasal", "+sonorant", "+voiced", "−continuant"}
        else signed
    )
    if as_words and len(signed) == 1:
        return {"−voiced": "voiceless"}.get(signed[0], signed[0].replace("+", "").replace("−", "non-"))
    return f"[{', '.join(signed)}]"


def _target(tests: list[Test], inventory: Inventory, only: str | None, in_stem: bool, inserts: bool) -> str:
    """A phrase for what is acted on. The tests that it expresses are taken from the list."""

    def take(path: tuple[str, ...], names: Sequence[str]) -> list[str]:
        found = [test for test in tests if test.path == path and test.truth and test.has in names]
        tests[:] = [test for test in tests if test not in found]
        return sorted((test.has for test in found), key=names.index)

    here = ("here",)
    nouns, morphs, seams = take(here, _NOUNS), take(here, MORPHS), take(here, SEAMS)
    named = [name[1:-1] for name in take(here, [t.has for t in tests if t.has[0] == "/"])]
    adjectives = take(
        here, ["voiceless", *(name for name in inventory.feature_names if name[0] != "◌" and name not in _NOUNS)]
    )
    only, noun = only or next(iter(named), None), " ".join([*adjectives, nouns[-1] if nouns else "segment"])
    if only and not inserts:  # the segment's own properties then go without saying
        tests[:] = [
            t
            for t in tests
            if t.path != here or not (t.has[0] == "/" or t.has in (*inventory.feature_names, *NATURAL_CLASSES))
        ]
    phrase = terms.quoted(inventory.segmenter.spell_part([only])) if only else f"every {noun}"
    whole = "stem" if in_stem else "word"
    for step, edge, adjective, ordinal in (("previous", "start", "initial", "first"), ("next", "end", "final", "last")):
        if not inserts and take(("here", f"{step} segment"), [edge]):
            phrase = f"{'a' if only else 'the'} {whole}-{adjective} {phrase.removeprefix('every ')}"
        elif not only and nouns and phrase.startswith("every") and take(("here", f"{step} {nouns[0]}"), [edge]):
            phrase = f"the {whole}'s {ordinal} {noun}"
    morph = _IN[morphs[0]] if morphs else "a morph"
    place = (
        f" at the {' and '.join(seam.split()[1] for seam in seams)} of {morph}"
        if seams
        else f" in {morph}" * bool(morphs)
    )
    if inserts:
        return (
            " at the end of the word"
            if take(here, ["end"])
            else f" before {phrase.replace('every', 'a', 1)}" * (phrase != "every segment" or bool(place and not seams))
            + place
        )
    return phrase + place


def _context(tests: list[Test], inventory: Inventory) -> str:
    """The neighbours as `after`, `before` or `between`, and any other tests as a condition."""
    sides = {}
    for word, path in (("after", ("here", "previous segment")), ("before", ("here", "next segment"))):
        own = [test for test in tests if test.path == path and test.truth]
        if [test.has for test in own] == [SEAMS[word == "after"]]:
            sides[word] = "a morph boundary"
            tests.remove(own.pop())
        if len(own) == 1 and (own[0].has[0] == "/" or own[0].has in (*_NOUNS, *MORPHS, *inventory.feature_names)):
            name = own[0].has
            sides[word] = _IN.get(name) or (terms.quoted(name[1:-1]) if name[0] == "/" else terms.one(terms.noun(name)))
            tests.remove(own[0])
    phrases = (
        ["between vowels"] if list(sides.values()) == ["a vowel"] * 2 else [" ".join(each) for each in sides.items()]
    )
    return "".join(
        [f" {' and '.join(phrases)}" * bool(phrases), f" if {terms.condition(tuple(tests), inventory)}" * bool(tests)]
    )


def _shown(char: str) -> str:
    return f"◌{char}" if unicodedata.combining(char) else char


def _modification(operation: Modify, target: str, inventory: Inventory) -> str:
    def verb(char: str, adding: bool) -> str:
        for chars, add, remove in _VERBS:
            if char in chars and char not in inventory.tones:
                return add if adding else remove
        return f"add {_shown(char)} to" if adding else f"remove {_shown(char)} from"

    if operation.remove == inventory.tones:
        return (
            f"put the tone {_shown(operation.add)} on {target}"
            if operation.add
            else f"remove the tone or accent from {target}"
        )
    verbs = [*(verb(char, False) for char in operation.remove), *(verb(char, True) for char in operation.add)]
    return f"{' and '.join(dict.fromkeys(verbs)) or 'keep'} {target}"
