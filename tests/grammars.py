"""Random grammars from the learner's catalogues, to check two implementations against each other."""

from dataclasses import replace

from tprnet.forms.inventory import Inventory
from tprnet.grammar import (
    END,
    START,
    Affix,
    Agree,
    Become,
    Case,
    Change,
    Delete,
    Grammar,
    Insert,
    Modify,
    Process,
    Replace,
    Rule,
    Shift,
    Span,
    Test,
)
from tprnet.learning import catalogues

CONSONANTS, VOWELS = ["p", "t", "k", "d", "s", "m", "n", "r"], ["a", "i", "u", "aː", "á"]
INVENTORY = replace(Inventory().extended(CONSONANTS + VOWELS), onsets=(("stop", "liquid"),))
PROPERTIES = [*catalogues.SHAPES * 3, *catalogues.PROSODIC, "voiced", "nasal", "labial", "high", "/t/", "3 moras"]
OPERATIONS = [Delete(), Modify("ː"), Modify(remove="ː"), Shift(on=("voiced",)), Replace("t", "s"), Become("u")]


def random_stems(chance, count):
    def syllable():
        onset = chance.choices(CONSONANTS, k=chance.choice([0, 1, 1, 1, 1]))
        return [*onset, chance.choice(VOWELS), *chance.choices(CONSONANTS, k=chance.choice([0, 0, 1]))]

    return [tuple(s for _ in range(chance.randint(1, 4)) for s in syllable()) for _ in range(count)]


def random_grammar(chance, landmarks=None):
    landmarks = landmarks or catalogues.landmarks(catalogues.units(INVENTORY))

    def tests(paths, properties=PROPERTIES):
        return (Test(chance.choice(paths), chance.choice(properties), chance.random() < 0.6),)

    def target():
        return (Test(("here",), chance.choice(["vowel", "consonant"])),)

    def rule():
        cut = chance.choice(landmarks)
        changes = (Change(chance.choice(OPERATIONS), target() + tests(catalogues.context_paths(True))),)
        copy = Span(*((START, cut) if cut.from_start else (cut, END)), True, changes * (chance.random() < 0.5))
        affix = Affix(tuple(chance.choices(CONSONANTS + VOWELS, k=2)))
        base = [Span(START, cut), affix, Span(cut, END)] if chance.random() < 0.3 else [affix, Span()]
        return Rule((copy, *base) if cut.from_start else (*base, copy))

    def process():
        kind = chance.choice(["vowel", "consonant"])
        agree = Agree(chance.choice(catalogues.AGREEMENTS[kind]), chance.choice(catalogues.DONORS[kind]))
        seams = tests([("here",), ("here", "next segment")], ["morph start", "morph end", "copy", "base", "affix"])
        context = tests(catalogues.context_paths(False)) + seams * (chance.random() < 0.5)
        return Process(chance.choice([*OPERATIONS, agree, agree, agree, Insert("i")]), target() + context)

    cases = Case(1, tests(catalogues.gate_paths(INVENTORY))), Case(0)
    return Grammar((rule(), rule()), cases, processes=tuple(process() for _ in range(chance.randint(1, 2))))
