"""The probability of an output that no rule gives: a near miss is cheap, and garbage is dear."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from tprnet.forms.inventory import Inventory

Texts = Sequence[str] | np.ndarray


def letters_of(text: str) -> str:
    """A diacritic is a letter of its own, so a wrong tone is less wrong than a wrong vowel."""
    return unicodedata.normalize("NFD", text)


def distances(written: Texts, wanted: Texts) -> Int[np.ndarray, "word"]:
    """The fewest characters to put in, take out or replace in each of `written`."""
    first, second = (each.tolist() if isinstance(each, np.ndarray) else each for each in (written, wanted))
    return cpdist(first, second, scorer=Levenshtein.distance, dtype=np.int32).ravel()


@dataclass(frozen=True)
class ExceptionCode:
    """One bit says whether an exception is spelled out, or given as edits of a rule's output.

    Both are counted in letters, so that two ways of splitting them into segments compare.
    """

    letters: int

    @classmethod
    def of(cls, inventory: Inventory) -> "ExceptionCode":
        return cls(len(set(letters_of("".join(inventory.segments)))))

    def spelled(self, wanted: Texts) -> Float[np.ndarray, "word"]:
        return 1 + (np.fromiter(map(len, wanted), int, len(wanted)) + 1) * math.log2(self.letters + 1)

    def edited(self, written: Texts, wanted: Texts) -> Float[np.ndarray, "word"]:
        """Infinite for a word that needs no edit, which is no exception."""
        edits = distances(written, wanted)
        return np.where(edits > 0, self.edits(edits, np.fromiter(map(len, written), int, len(written))), np.inf)

    def edits(self, count: Int[np.ndarray, "*word"], length: Int[np.ndarray, "*word"]) -> Float[np.ndarray, "*word"]:
        """The bits to say which places of a word are edited and, for each, how and whether another follows."""
        logs = np.log2(np.arange(int(np.max(length, initial=0) + count.max(initial=0)) + 1).clip(min=1)).cumsum()
        places = logs[length + count] - logs[length] - logs[count]
        return (count > 0) + places + count * (1 + math.log2(2 * self.letters))
