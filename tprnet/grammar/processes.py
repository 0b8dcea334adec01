"""Processes: sound changes that apply in order to the whole word, once its pieces are put together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tprnet.errors import InputError
from tprnet.forms.inventory import Inventory
from tprnet.grammar.changes import Become, Operation
from tprnet.grammar.conditions import Condition, Path, Test, holds
from tprnet.grammar.prosody import Places, annotate

MORPHS = ("base", "copy", "affix")  # what a segment of the word belongs to
SEAMS = ("morph start", "morph end")
INSERTED = -1  # in place of a piece's number
PLACE = ("labial", "coronal", "dorsal", "anterior", "uvular")
QUALITY = ("front", "back", "round", "high", "low", "tense")  # all of a vowel but its length and tone
_MANNER = frozenset({"consonantal", "sonorant", "continuant", "nasal", "lateral", "voiced"})


class Written(NamedTuple):
    segment: str
    piece: int
    origin: int | None  # the index of its source in the stem; None for an affix


@dataclass(frozen=True)
class Agree:
    """Take some `features` from the segment that `path` leads to; with none named, become that segment.

    The result is the likest segment of the language that has those values. If there is none, nothing changes.
    """

    features: tuple[str, ...]
    path: Path

    def __post_init__(self) -> None:
        Test(self.path, "segment")

    def apply(self, segment: str, donor: str, inventory: Inventory) -> str:
        kind, named = inventory.class_of(segment), frozenset(self.features)
        if kind == "mark" or not donor or inventory.class_of(donor) == "mark":
            return segment
        if not named:
            return donor
        had, given = inventory.features_of(segment), inventory.features_of(donor)
        if had & named == given & named:
            return segment
        if (asked := (segment, named, given & named)) not in inventory.agreeing:
            wanted, fixed, others = had - named | given & named, named | _MANNER, inventory.of_class(kind)
            if inventory.bare(segment) != segment:
                others += tuple(Become(inventory.bare(other)).apply(segment, inventory) for other in others)
            differences = {other: inventory.features_of(other) ^ wanted for other in others}
            fitting = [other for other, differs in differences.items() if not differs & fixed]
            inventory.agreeing[asked] = min(fitting, key=lambda other: len(differences[other]), default=segment)
        return inventory.agreeing[asked]


@dataclass(frozen=True)
class Insert:
    """Put a segment before each place that meets the condition. That place may be the word's end."""

    segment: str

    def __post_init__(self) -> None:
        if not self.segment:
            raise InputError("An empty string cannot be inserted.")


@dataclass(frozen=True)
class Process:
    """An operation on all the segments of a word that meet a condition, at once.

    Its tests read the word, where a segment is also one of the `MORPHS`, and may be at one of the `SEAMS`.
    """

    operation: Operation | Agree | Insert
    when: Condition = ()

    def apply(self, word: Sequence[Written], morphs: Sequence[str], inventory: Inventory) -> list[Written]:
        """`morphs` says which of `MORPHS` each piece is."""
        places, operation, found = annotate_word(word, morphs, inventory), self.operation, []
        segments = ["", *(each.segment for each in word), ""]
        for at, written in enumerate([*word, Written("", INSERTED, None)], 1):
            segment = written.segment
            if not holds(self.when, places, at):
                pass
            elif isinstance(operation, Insert):
                found.append(Written(operation.segment, INSERTED, None))
            elif segment and isinstance(operation, Agree):
                segment = operation.apply(segment, segments[Test(operation.path, "").reach(places, at)], inventory)
            elif segment and not isinstance(operation, Agree):
                segment = operation.apply(segment, inventory)
            found += [written._replace(segment=segment)] * bool(segment)
        return found


def annotate_word(word: Sequence[Written], morphs: Sequence[str], inventory: Inventory) -> Places:
    places = annotate(tuple(each.segment for each in word), inventory)
    pieces = [None, *(each.piece for each in word), None]
    for at, (_, piece, _) in enumerate(word, 1):
        seams = (seam for seam, other in zip(SEAMS, pieces[at - 1 : at + 2 : 2], strict=True) if other != piece)
        places[at] = places[at].union(seams, ["affix" if piece == INSERTED else morphs[piece]])
    return places
