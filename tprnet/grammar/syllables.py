"""Syllables and feet, as properties of the places in a word. `layers.syllables` reads the same off a TPR."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from tprnet.forms.classes import RISING, Onsets, manner, sonority

# The ways to divide a cluster: by the language's own onsets, before its last consonant, or where sonority rises.
DIVISIONS = ("syllable", "simple syllable", "sonority syllable")
KINDS = ("heavy syllable", "closed syllable", "stressed syllable", "onset syllable")
FEET = ("foot", "vocalic foot")  # whole syllables up to two moras from an edge; in the second, codas weigh nothing
STRETCHES = (*DIVISIONS, *KINDS, *FEET)  # a landmark before one is at its start, and a landmark after one at its end
TROUGH = "sonority trough"
AFTER_ONSET = "vowel with an onset"
SYLLABIC = (*KINDS, TROUGH, AFTER_ONSET, *(f"{name} {side}" for name in STRETCHES for side in ("start", "end")))
ACUTE = "◌\u0301"


def onsets_of(division: str, own: Onsets) -> Onsets:
    return {"syllable": own, "simple syllable": (), "sonority syllable": RISING}[division]


def syllabic(places: Sequence[frozenset[str]], onsets: Onsets) -> Iterator[tuple[int, str]]:
    """Each place that has one of the `SYLLABIC` properties, with that property."""
    for at, place in enumerate(places):
        if "consonant" in place and not ("consonant" in places[at + 1] and sonority(places[at + 1]) < sonority(place)):
            yield at, TROUGH
        elif "vowel" in place and "consonant" in places[at - 1]:
            yield at, AFTER_ONSET
    for division in DIVISIONS[::-1]:
        syllables = syllabify(places, onsets_of(division, onsets))
        for syllable in syllables:
            yield from ((syllable[0], f"{division} start"), (syllable[-1], f"{division} end"))
    weights: dict[str, list[int]] = defaultdict(list)
    for syllable in syllables:
        vowels = [at for at in syllable if "vowel" in places[at]]
        length = sum(1 + ("long" in places[at]) for at in vowels)
        codas = sum("consonant" in places[at] for at in range(vowels[0], syllable.stop))
        stressed = any(not places[at].isdisjoint(("stressed", ACUTE)) for at in vowels)
        has = length + codas > 1, codas, stressed, "consonant" in places[vowels[0] - 1] and vowels[0] > syllable[0]
        for kind in (kind for kind, found in zip(KINDS, has, strict=True) if found):
            yield from ((at, kind) for at in syllable)
            yield from ((syllable[0], f"{kind} start"), (syllable[-1], f"{kind} end"))
        weights["foot"].append(length + codas)
        weights["vocalic foot"].append(length)
    for foot, moras in weights.items():
        for syllable, own, so_far in zip(syllables, moras, accumulate(moras), strict=True):
            yield from [(syllable[-1], f"{foot} end")] * (so_far > 1)
            yield from [(syllable[0], f"{foot} start")] * (sum(moras) - so_far + own > 1)


def syllabify(places: Sequence[frozenset[str]], onsets: Onsets) -> list[range]:
    """The places of each syllable. Two vowels are one nucleus if they are the same.

    An onset has all the consonants that follow an edge or a mark. Else it has up to three that `onsets` allow.
    """
    starts = []
    for at, place in enumerate(places):
        if "vowel" not in place or ("vowel" in places[at - 1] and _identity(places[at - 1]) == _identity(place)):
            continue
        first = start = at
        while "consonant" in places[first - 1]:
            first -= 1
        if "vowel" not in places[first - 1]:
            start = first - ("mark" in places[first - 1] and "stress" in places[first - 1])
        while start > max(first, at - 3) and (
            start == at or (manner(places[start - 1]), manner(places[start])) in onsets
        ):
            start -= 1
        starts.append(start)
    return list(map(range, starts, [*starts[1:], len(places) - 1]))


def _identity(place: frozenset[str]) -> str:
    return next(name for name in place if name[0] == "/")
