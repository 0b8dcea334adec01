"""What a grammar is written from: landmarks, the paths and properties of tests, and features to agree in.

Each list has its commonest member first, and `costs` prices a choice by its place in the list.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

from tprnet.forms.classes import NATURAL_CLASSES
from tprnet.forms.inventory import Inventory, identity
from tprnet.grammar.conditions import Path
from tprnet.grammar.landmarks import END, RAMPS, START, Landmark
from tprnet.grammar.processes import PLACE, QUALITY
from tprnet.grammar.prosody import REPEATED
from tprnet.grammar.syllables import ACUTE, AFTER_ONSET, FEET, STRETCHES, TROUGH
from tprnet.learning.recipes import EVIDENCE, FEW

SHAPES = ("vowel", "consonant", "start", "end")
PROSODIC = (
    "long",
    "coda",
    "heavy",
    "closed syllable",
    "heavy syllable",
    "stressed",
    "stressed syllable",
    "mark",
    REPEATED,
)
_COUNTED = {"segment": RAMPS - 1, "vowel": 4, "consonant": 3, "mora": 4, "syllable": 3}  # how far; others go to 1 or 2

# What one segment takes from another, with none for all of it; and where that other is.
AGREEMENTS = {
    "consonant": (PLACE[:3], ("voiced",), (), PLACE, ("nasal",), ("anterior",)),
    "vowel": (
        ("front",),
        ("round",),
        (),
        ("front", "round"),
        ("back", "round"),
        ("back",),
        ("tense",),
        ("high",),
        ("long",),
        QUALITY,
    ),
}
DONORS = {
    kind: (
        ("here", f"next {kind}"),
        ("here", f"previous {kind}"),
        ("start", f"next {kind}"),
        ("here", "next base", f"next {kind}"),
        ("here", "previous segment"),
        ("here", "next segment"),
    )
    for kind in AGREEMENTS
}


def marks(inventory: Inventory) -> list[str]:
    return list(map(identity, inventory.of_class("mark")[: 2 * FEW]))


def counted(inventory: Inventory) -> tuple[str, ...]:
    """What a scanner may count or look for while it is trained."""
    features, voiced = inventory.feature_names, bool(inventory.of_class("vowel"))
    found = ["vowel"] * voiced + ["segment"] + ["stressed"] * ("stress" in features)
    found += ["root vowel"] * ("boundary" in features) + marks(inventory) + ["consonant", "mora", "heavy"] * voiced
    found += ["mark"] * (len(marks(inventory)) > 1)
    return (*found, *(name for name in features if name in ("long", ACUTE, "◌\u0300", "tone")))


def units(inventory: Inventory) -> tuple[str, ...]:
    """What a landmark may count."""
    plain = counted(inventory)
    if "vowel" not in plain:
        return plain
    stressed = ["stressed syllable"] * ("stressed" in plain or ACUTE in plain)
    rare = ("simple syllable", "sonority syllable", TROUGH, AFTER_ONSET, "onset syllable", "heavy syllable", FEET[1])
    return (*plain[:2], "syllable", *stressed, "foot", *plain[2:], *rare)


@lru_cache(maxsize=64)
def landmarks(units: tuple[str, ...]) -> tuple[Landmark, ...]:
    edges = [START, END, *(replace(edge, margin=True) for edge in (START, END) if "consonant" in units)]
    return (*edges, *(mark for unit in units for mark in _landmarks(unit)))


def _landmarks(unit: str) -> Iterator[Landmark]:
    deepest = _COUNTED.get(unit, 1 + (unit in ("root vowel", "simple syllable", "sonority syllable")))
    margins = (False,) if unit in ("segment", "consonant", TROUGH, *STRETCHES) else (False, True)
    for number, margin, sign in product(range(1, deepest + 1), margins, (1, -1)):
        near, far = ("after", "before")[::sign]
        ways: list[tuple[Any, Any]] = [(near, "edge")] + [(far, "edge")] * (unit not in ("segment", "mora", *FEET))
        if unit in ("vowel", "mora"):
            ways += [(near, "nearest")] * (number > 1) + [(near, "unless last")]
        yield from (Landmark(side, unit, sign * number, margin, short) for side, short in ways)


def classes(inventory: Inventory) -> list[str]:
    """The language's natural classes: those with a name of their own, then its features."""
    names = (name for name in NATURAL_CLASSES if inventory.having(name) and not inventory.own_features)
    return list(dict.fromkeys([*names, *inventory.feature_names]))


def identities(inventory: Inventory) -> list[str]:
    return list(map(identity, inventory.segments[:EVIDENCE]))


def gate_paths(inventory: Inventory) -> list[Path]:
    """The places in a stem that the gate looks at."""
    paths: list[Path] = []
    for edge, on, back in (("start", "next", "previous"), ("end", "previous", "next")):
        segment, vowel = f"{on} segment", f"{on} vowel"
        steps = [[segment] * n for n in (1, 2, 3)] + [[vowel] * n for n in (1, 2, 3, 4)]
        steps += [[vowel, segment], [vowel, segment, segment], [vowel, vowel, segment], [vowel, f"{back} segment"]]
        steps += [[vowel, f"{on} consonant"], *([f"{on} {tier}"] for tier in ("consonant", "liquid", "sibilant"))]
        steps += [[f"{on} {mark}", *[segment] * n] for mark in marks(inventory) for n in (0, 1, 2)]
        paths += [(edge, *each) for each in steps]
    if "boundary" in inventory.feature_names:
        paths += [("start", *["next root vowel"] * n) for n in (1, 2, 3)]
    if "stress" in inventory.feature_names:
        paths += [("start", "next stressed", *step) for step in ((), ("next segment",), ("previous segment",))]
    return paths


def context_paths(in_stem: bool) -> list[Path]:
    """The places that a change or a process looks at: its neighbours, and the nearest segment on a tier."""
    tiers = ("vowel", "consonant", "consonantal", "obstruent or nasal", "liquid", "sibilant", "nasal consonant")
    paths: list[Path] = [("here",)]
    for move in ("next", "previous"):
        paths += [("here", *[f"{move} segment"] * n) for n in (1, 2)] + [("here", f"{move} {tier}") for tier in tiers]
        paths.append(("here", f"{move} vowel", f"{move} vowel"))
    return paths + [("here", f"around {tier}") for tier in ("segment", "consonantal", "obstruent or nasal") if in_stem]
