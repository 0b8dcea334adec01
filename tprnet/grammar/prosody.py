"""The properties of each place in a stem: its segment's own, and those that depend on its neighbours."""

from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments
from tprnet.grammar.syllables import SYLLABIC, syllabic

# What depends on the neighbours. `layers.reading` computes the same from a TPR.
MORA_COUNTS = {f"{count} moras": count for count in (2, 3, 4)}  # at least this many, up to here
REPEATED = "repeated next"
PROSODY = ("coda", "heavy", "mora", "stressed", "root vowel", REPEATED, *MORA_COUNTS, *SYLLABIC)

Places = list[frozenset[str]]  # the start, each segment, and the end


def annotate(stem: Segments, inventory: Inventory, syllables: bool = True) -> Places:
    """The properties of each role of a stem. The `SYLLABIC` ones take half the time, and may be left out.

    A coda follows a vowel and precedes none. A heavy vowel is long or has a coda. Vowels and codas are
    moras, and long ones count twice. A stressed vowel carries stress or follows a stress mark. Root vowels
    follow the first boundary. A consonant or vowel is repeated next if the next of its class is the same segment.
    """
    own = [frozenset({"start"}), *map(inventory.properties_of, stem), frozenset({"end"})]
    vowel = ["vowel" in properties for properties in own] + [False]
    coda = [("consonant" in p and vowel[at - 1] and not vowel[at + 1]) for at, p in enumerate(own)] + [False]
    repeated, latest = set(), dict[str, int]()
    for at, segment in enumerate(stem):
        kind = inventory.class_of(segment)
        if kind in latest and kind != "mark" and stem[latest[kind]] == segment:
            repeated.add(latest[kind] + 1)
        latest[kind] = at
    places, moras, stress_pending, in_root = [], 0, False, False
    for at, properties in enumerate(own):
        stress_pending |= "stress" in properties
        in_root |= "boundary" in properties
        moras += (vowel[at] or coda[at]) * (1 + ("long" in properties))
        found = [name for name, count in MORA_COUNTS.items() if moras >= count] + [REPEATED] * (at in repeated)
        if vowel[at]:
            heavy = "long" in properties or coda[at + 1]
            found += ["mora", *["heavy"] * heavy, *["stressed"] * stress_pending, *["root vowel"] * in_root]
            stress_pending = False
        elif coda[at]:
            found += ["mora", "coda"]
        places.append(properties.union(found))
    if not syllables:
        return places
    added: list[list[str]] = [[] for _ in places]
    for at, name in syllabic(places, inventory.onsets):
        added[at].append(name)
    return list(map(frozenset.union, places, added))
