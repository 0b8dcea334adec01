"""A list of words as one array of symbols, with a hash of any stretch of it."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int, UInt64

from tprnet.forms.encoding import END, FIRST_SEGMENT, START, Words
from tprnet.forms.inventory import Inventory

ORDER = 4  # of the letter model; each word has one start symbol less than this before it
Places = Int[np.ndarray, "place"]
Hashes = UInt64[np.ndarray, "place"]
_BASE = np.uint64(0x9E3779B97F4A7C15)


class Text:
    """A word runs from its `start` to its `end`, where its end symbol is."""

    def __init__(self, words: Words, inventory: Inventory) -> None:
        self.inventory, sizes = inventory, words.lengths + ORDER
        self.ends = sizes.cumsum() - 1
        self.starts, self.word = self.ends - words.lengths, np.arange(len(words)).repeat(sizes)
        places = np.arange(len(self.word))
        inside = (places >= self.starts[self.word]) & (places < self.ends[self.word])
        self.symbols = np.full(len(places), START)
        self.symbols[inside], self.symbols[self.ends] = words.symbols, END
        self.lengths, self.sites = words.lengths, np.flatnonzero(inside)
        kinds = list(map(inventory.class_of, inventory.segments))
        self.vowel, self.mark = (self.table([each == kind for each in kinds]) > 0 for kind in ("vowel", "mark"))
        self.syllable = self.table([unicodedata.name(each[0], "").startswith("CJK") for each in inventory.segments]) > 0
        self._powers = np.cumprod(np.append(np.uint64(1), np.full(sizes.max() + 1, _BASE)))
        # Each place has the hash of its word up to there, with the first symbol the least significant.
        terms = self.symbols.astype(np.uint64) * self._powers[(places - self.starts[self.word]).clip(min=0)] * inside
        sums = terms.cumsum() - terms
        self.before: Hashes = sums - sums[self.starts][self.word]
        self._inverses = np.cumprod(
            np.append(np.uint64(1), np.full(len(self._powers), np.uint64(pow(int(_BASE), -1, 1 << 64))))
        )
        self.hashes: Hashes = self.before[self.ends]

    def __len__(self) -> int:
        return len(self.starts)

    def table(self, values: Sequence) -> np.ndarray:
        """A value for each place, from one for each segment. The edges have 0."""
        return np.array([0] * FIRST_SEGMENT + list(values))[self.symbols]

    def is_start(self, places: Places) -> Bool[np.ndarray, "place"]:
        return places == self.starts[self.word[places]]

    def is_end(self, places: Places) -> Bool[np.ndarray, "place"]:
        return self.symbols[places] == END

    def stretch(self, start: Places, end: Places) -> Hashes:
        return (self.before[end] - self.before[start]) * self._inverses[start - self.starts[self.word[start]]]

    def without(self, start: Places, end: Places) -> Hashes:
        """Each word with a stretch taken out."""
        return self.before[start] + (self.hashes[self.word[start]] - self.before[end]) * self._inverses[end - start]

    def lists(self, hashes: Hashes) -> Bool[np.ndarray, "place"]:
        return self._sorted[np.searchsorted(self._sorted, hashes).clip(max=len(self) - 1)] == hashes

    def segments(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(self.inventory.segments[symbol - FIRST_SEGMENT] for symbol in self.symbols[start:end].tolist())

    @cached_property
    def _sorted(self) -> Hashes:
        return np.sort(self.hashes)


def numbered(*keys: np.ndarray) -> Places:
    """A number from 0 for each different combination of keys."""
    mixed = np.zeros(len(keys[0]), np.uint64)
    for key in keys:
        mixed = (mixed ^ (mixed >> np.uint64(29))) * _BASE + key.astype(np.uint64)
    return np.unique(mixed, return_inverse=True)[1].astype(np.int32)


def total(groups: Places, values: np.ndarray) -> Float[np.ndarray, "place"]:
    """For each item, the sum of its group's values."""
    return np.bincount(groups, values)[groups]
