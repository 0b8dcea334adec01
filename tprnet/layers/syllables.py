"""Syllables and feet, read off neighbouring fillers. `grammar.syllables` says what each property means."""

from collections.abc import Callable
from functools import cache, cached_property

import torch
from jaxtyping import Bool, Int
from torch import Tensor

from tprnet.forms.classes import SONORITY, Onsets
from tprnet.grammar.syllables import ACUTE, AFTER_ONSET, DIVISIONS, FEET, KINDS, TROUGH, onsets_of

Mask = Bool[Tensor, "batch role"]


class Syllables:
    """`has` gives the roles that have a property. Rolling is safe, for a row begins and ends with no segment."""

    def __init__(self, has: Callable[[str], Mask], numbers: Int[Tensor, "batch role"], onsets: Onsets) -> None:
        self.has, self.numbers, self.onsets = has, numbers, onsets
        self.vowel, self.consonant = has("vowel"), has("consonant")
        self._starts = cache(self._find_starts)

    def __getitem__(self, name: str) -> Mask:
        if name == TROUGH:
            rank = sum((step * self.has(each) for step, each in enumerate(SONORITY[::-1], 1)), 0 * self.numbers)
            return self.consonant & ~(self.consonant & (rank > rank.roll(1, 1))).roll(-1, 1)
        if name == AFTER_ONSET:
            return self.vowel & self.consonant.roll(1, 1)
        if name in KINDS:
            return self._of_kind(name) & self.has("segment") & (self._numbered > 0)
        stretch, _, side = name.rpartition(" ")
        found = self._starts(onsets_of(stretch, self.onsets) if stretch in DIVISIONS else self.onsets)
        if side == "end":
            found = self.has("segment") & (found | self.has("end")).roll(-1, 1) & (found.cumsum(dim=1) > 0)
        if stretch in FEET:
            moras = self._moras if stretch == "foot" else self._moras * self.vowel
            so_far = moras.cumsum(dim=1)
            return found & ((so_far if side == "end" else so_far[:, -1:] - so_far + moras) > 1)
        return found if stretch in DIVISIONS else found & self._of_kind(stretch)

    def _find_starts(self, onsets: Onsets) -> Mask:
        vowel, consonant = self.vowel, self.consonant
        nucleus = vowel & (self.numbers != self.numbers.roll(1, 1))
        allowed = torch.zeros_like(vowel)
        for first, second in onsets:
            allowed |= self._manner(first) & self._manner(second).roll(-1, 1)
        onset = joined = consonant & vowel.roll(-1, 1)
        for _ in range(2 if onsets else 0):
            onset = onset | (joined := allowed & joined.roll(-1, 1))
        vowel_before, vowel_after = self._vowel_beyond
        onset = onset | (consonant & ~vowel_before & vowel_after)
        onset |= self.has("mark") & self.has("stress") & (onset | vowel).roll(-1, 1)
        return (onset | nucleus) & ~onset.roll(1, 1)

    @cached_property
    def _vowel_beyond(self) -> tuple[Mask, Mask]:
        """For each consonant, whether a vowel comes before its cluster, and whether one comes after."""
        cluster = (~self.consonant).cumsum(dim=1)
        vowels = cluster.new_zeros(len(cluster), cluster.shape[1] + 2).scatter_add_(1, cluster, self.vowel.long()) > 0
        return vowels.gather(1, cluster), vowels.gather(1, cluster + 1)

    def _manner(self, name: str) -> Mask:
        return self.has(name) & ~self.has("sibilant") if name == "fricative" else self.has(name)

    @cached_property
    def _numbered(self) -> Int[Tensor, "batch role"]:
        return self._starts(self.onsets).cumsum(dim=1)

    @cached_property
    def _coda(self) -> Mask:
        nucleus = self.vowel & (self.numbers != self.numbers.roll(1, 1))
        return self.consonant & (nucleus.cumsum(dim=1) == self._numbered) & (self._numbered > 0)

    @cached_property
    def _moras(self) -> Int[Tensor, "batch role"]:
        return self.vowel * (1 + self.has("long")) + self._coda

    def _of_kind(self, kind: str) -> Mask:
        values: Tensor
        if kind == "heavy syllable":
            values = self._moras
        elif kind == "stressed syllable":
            values = self.vowel & (self.has("stressed") | self.has(ACUTE))
        else:
            values = self._coda if kind == "closed syllable" else self.consonant & ~self._coda
        totals = torch.zeros_like(self._numbered).scatter_add_(1, self._numbered, values.long())
        return totals.gather(1, self._numbered) > (kind == "heavy syllable")
