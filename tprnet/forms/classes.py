"""Natural classes that take more than one feature to define, and the sonority scale."""

from functools import lru_cache

# Each class's members have the first properties and lack the second. A class may use those before it.
NATURAL_CLASSES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "obstruent": (("consonant", "consonantal"), ("sonorant",)),
    "voiceless": (("consonant",), ("voiced",)),
    "stop": (("obstruent",), ("continuant",)),
    "fricative": (("obstruent", "continuant"), ()),
    "sibilant": (("fricative", "strident", "coronal"), ()),
    "nasal consonant": (("consonant", "consonantal", "nasal", "sonorant"), ()),
    "liquid": (("consonant", "consonantal", "sonorant"), ("nasal",)),
    "glide": (("consonant", "sonorant"), ("consonantal",)),
    "voiced obstruent": (("obstruent", "voiced"), ()),
    "obstruent or nasal": (("consonant", "consonantal"), ("liquid",)),
}
SONORITY = ("stop", "fricative", "nasal consonant", "liquid", "glide")  # from the least

Onsets = tuple[tuple[str, str], ...]  # the manners of two consonants that may stand together in an onset
RISING: Onsets = tuple((first, second) for first in ("stop", "fricative") for second in ("liquid", "glide"))


@lru_cache(maxsize=1 << 14)
def with_classes(properties: frozenset[str], taken: tuple[str, ...] = ()) -> frozenset[str]:
    """A segment's properties and its classes, other than those whose names are `taken` by a user's features."""
    for name, (has, lacks) in NATURAL_CLASSES.items():
        if name not in taken and properties.issuperset(has) and properties.isdisjoint(lacks):
            properties |= {name}
    return properties


@lru_cache(maxsize=1 << 14)
def manner(properties: frozenset[str]) -> str:
    """A consonant's place on the sonority scale, where sibilants stand apart; empty for any other segment."""
    return next((name for name in ("sibilant", *SONORITY) if name in properties), "")


@lru_cache(maxsize=1 << 14)
def sonority(properties: frozenset[str]) -> int:
    """From 1 for a stop. What is not on the scale comes above it all."""
    return next((rank for rank, name in enumerate(SONORITY, 1) if name in properties), len(SONORITY) + 1)
