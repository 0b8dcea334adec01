"""The properties that depend on a segment's neighbours, as rules that note them. They follow `grammar.prosody`."""

from collections.abc import Callable, Iterable
from itertools import product
from operator import eq, lt

from tprnet.exporting.foma.notation import Context, Script, Unwritable, union
from tprnet.forms.classes import manner, sonority
from tprnet.grammar.processes import MORPHS, SEAMS
from tprnet.grammar.prosody import MORA_COUNTS, PROSODY, REPEATED
from tprnet.grammar.syllables import ACUTE, AFTER_ONSET, DIVISIONS, FEET, KINDS, TROUGH, onsets_of


class Properties:
    """The classes for one step of a derivation. `steps` are the rules that must run first, to put their notes in.

    `pieces` are the notes that say where a word's segments came from, each with its kind of morph.
    """

    def __init__(self, script: Script, pieces: Iterable[tuple[str, str]] = ()) -> None:
        self.script, self.pieces, self.steps = script, list(pieces), list[str]()
        self._classes: dict[str, str] = {}

    def __getitem__(self, name: str) -> str:
        """Any one segment that has a property."""
        script = self.script
        if name in MORPHS and self.pieces:
            return script.once(
                f"in {name}", lambda: union(script.noted(piece) for piece, its in self.pieces if its == name)
            )
        if name not in PROSODY and not (name in SEAMS and self.pieces):
            return script.having(name)
        if name == "mora":
            return script.define("mora", f"{self['vowel']} | {self['coda']}", key=name)
        return self._noted(name, lambda: self._contexts(name))

    def lacking(self, name: str) -> str:
        return f"[X - {self[name]}]"

    def moras(self, count: int, backward: bool = False) -> str:
        """The shortest stretches from an edge that have so many moras."""
        if count < 1:
            return ""
        skip, long = f"{self.lacking('mora')}*", self["long"]
        steps = (
            (skip, f"[{self['mora']} {sign} {long}]", self.moras(count - n, backward))
            for n, sign in ((1, "-"), (2, "&"))
        )
        return union(" ".join(filter(None, step[:: -1 if backward else 1])) for step in steps)

    def _noted(self, name: str, contexts: Callable[[], Iterable[Context]]) -> str:
        if name not in self._classes:
            found = list(contexts())
            rule = self.script.define(f"note {name}", self.script.noting(name, found), key=("noting", name))
            self.steps.append(rule)
            self._classes[name] = self.script.define(f"is {name}", self.script.noted(name), key=("noted", name))
        return self._classes[name]

    def _contexts(self, name: str) -> Iterable[Context]:
        script, inventory, vowel, consonant = self.script, self.script.inventory, self["vowel"], self["consonant"]
        no_vowel_next = f"({self.lacking('vowel')} X*)"
        if name in SEAMS:
            own = [script.noted(piece) for piece, _ in self.pieces]
            return [(f"(X* [X - {p}])", f"{p} X*") if name == SEAMS[0] else ("X*", f"{p} ([X - {p}] X*)") for p in own]
        if name in MORA_COUNTS:
            raise Unwritable("a count of moras inside the stem")
        if name == REPEATED:
            kinds = ((script.among([each]), inventory.class_of(each)) for each in script.segments)
            return [
                ("X*", union(f"{own} {self.lacking(kind)}* {own}" for own, kind in kinds if kind != "mark") + " X*")
            ]
        if name == TROUGH:
            ranks = {
                each: sonority(inventory.properties_of(each))
                for each in script.segments
                if inventory.class_of(each) == "consonant"
            }
            falls = (
                " ".join(script.among(s for s in ranks if stands(ranks[s], rank)) for stands in (eq, lt))
                for rank in sorted(set(ranks.values()))
            )
            return [("X*", f"[[{consonant} X*] - [{union(falls)} X*]]")]
        simple = {
            "coda": lambda: [(f"X* {vowel}", f"{consonant} {no_vowel_next}")],
            "heavy": lambda: [("X*", f"[{vowel} & {self['long']}] X*"), ("X*", f"{vowel} {consonant} {no_vowel_next}")],
            "stressed": lambda: [
                ("X*", f"[{vowel} & {self['stress']}] X*"),
                (f"X* [{self['stress']} - {vowel}] {self.lacking('vowel')}*", f"{vowel} X*"),
            ],
            "root vowel": lambda: [(f"X* {self['boundary']} X*", f"{vowel} X*")],
            AFTER_ONSET: lambda: [(f"X* {consonant}", f"{vowel} X*")],
        }
        return simple[name]() if name in simple else self._syllabic(name)

    def _syllabic(self, name: str) -> Iterable[Context]:
        stretch, _, side = name.rpartition(" ") if name not in KINDS else (name, "", "")
        if stretch in DIVISIONS and side == "start":
            return self._syllable_starts(stretch)
        start, vowel, consonant = (
            self[f"{stretch if stretch in DIVISIONS else 'syllable'} start"],
            self["vowel"],
            self["consonant"],
        )
        inner, after = f"[X - {start}]", f"({start} X*)"
        if stretch in DIVISIONS:
            return [(f"X* {start} X*", f"X {after}"), ("X*", f"{start} {after}")]
        long, second = f"[{vowel} & {self['long']}]", vowel if stretch == FEET[1] else f"[{vowel} | {consonant}]"
        heavy = f"[X* [{long} | {vowel} X* {second}] X*]"
        if stretch in FEET and side == "start":
            return [("X*", f"[[{start} X*] & {heavy}]")]
        if stretch in FEET:
            end = self["syllable end"]
            return [(heavy, f"{end} X*"), (f"X* {vowel} X*", f"[{end} & {second}] X*"), ("X*", f"[{end} & {long}] X*")]
        if side == "end":
            return [("X*", f"[{self[stretch]} & {self['syllable end']}] X*")]
        if not side:
            first = self[f"{stretch} start"]
            return [("X*", f"{first} X*"), (f"X* {first} {inner}*", f"{inner} X*")]
        stressed = f"[{vowel} & [{self['stressed']} | {self[ACUTE]}]]" if stretch == KINDS[2] else ""
        shapes = (
            heavy,
            f"[X* {vowel} X* {consonant} X*]",
            f"[X* {stressed} X*]",
            f"[{self.lacking('vowel')}* {consonant} {vowel} X*]",
        )
        return [("X*", f"[[{start} {inner}*] & {shapes[KINDS.index(stretch)]}] {after}")]

    def _syllable_starts(self, division: str) -> Iterable[Context]:
        script, inventory, vowel, consonant = self.script, self.script.inventory, self["vowel"], self["consonant"]
        manners = {each: manner(inventory.properties_of(each)) for each in script.segments}
        classes = {
            name: script.among((s for s in manners if manners[s] == name), f"manner {name}")
            for name in dict.fromkeys(manners.values())
            if name
        }
        allowed = onsets_of(division, inventory.onsets)
        two = union(f"{classes[a]} {classes[b]}" for a, b in product(classes, repeat=2) if (a, b) in allowed)
        onset = script.once(
            f"{division} onset",
            lambda: f"{consonant} | {two} | [[{two} X] & [X {two}]]",
            "What may begin a syllable after a vowel.",
        )
        in_onset = self._noted(f"in a {division} onset", lambda: [("X*", f"{onset} {vowel} X*")])
        vowels = [script.among([each]) for each in script.segments if inventory.class_of(each) == "vowel"]
        stress = f"[{self['mark']} & {self['stress']}]"
        return [
            (f"X* {vowel} [{consonant} - {in_onset}]*", f"{in_onset} X*"),
            (f"(X* [{self['mark']} - {stress}])", f"{consonant}* {vowel} X*"),
            ("X*", f"{stress} {consonant}* {vowel} X*"),
            *((f"X* [{vowel} - {each}]", f"{each} X*") for each in vowels),
        ]
