"""Seeded random stems."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from tprnet.errors import InputError
from tprnet.forms import limits
from tprnet.forms.segmenter import Segments

# In the order that they join an inventory: three in ten are vowels at first, fewer later.
_SEGMENTS = "patikusmnlebdogrfhvzjwŋʃəʔxqɛθðɔɲɣʒɬɨχʁɸβɟɖʈɳɭʂʐħʕ"
_VOWELS = "aiueoəɛɔɨ"


@dataclass(frozen=True)
class Language:
    """Stems of (C)(C)V(C)(C) syllables, with lengths drawn evenly from `min_length` to `max_length`.

    >>> Language(size=10, min_length=4, max_length=4).stems(3, seed=1) == Language(10, 4, 4).stems(3, seed=1)
    True
    """

    size: int = 26
    min_length: int = 3
    max_length: int = 9
    complex_onsets: bool = True
    complex_codas: bool = True
    onsetless: float = 0.15  # the share of stems that begin with a vowel

    def __post_init__(self) -> None:
        if not 2 <= self.size <= len(_SEGMENTS):
            raise InputError(f"The inventory size must be from 2 to {len(_SEGMENTS)}, not {self.size}.")
        if not 2 <= self.min_length <= self.max_length <= limits.PREDICTED_STEM:
            raise InputError(f"Stem lengths must run upward, between 2 and {limits.PREDICTED_STEM}.")

    @property
    def vowels(self) -> Segments:
        return tuple(segment for segment in _SEGMENTS[: self.size] if segment in _VOWELS)

    @property
    def consonants(self) -> Segments:
        return tuple(segment for segment in _SEGMENTS[: self.size] if segment not in _VOWELS)

    def stems(self, count: int, seed: int = 0) -> list[str]:
        """`count` different stems. Short lengths run out first, so large samples lean long."""
        limits.check(count, limits.ROWS, "{} stems were asked for", "Ask for fewer.")
        generator, consonants, vowels = random.Random(seed), self.consonants, self.vowels
        found: dict[str, None] = {}
        repeats = 0
        while len(found) < count:
            stem = "".join(self.draw(generator, consonants, vowels))
            repeats = repeats + 1 if stem in found else 0
            if repeats > 2000:
                raise InputError(f"This language has only about {len(found)} stems. Allow more segments or length.")
            found[stem] = None
        stems = list(found)
        generator.shuffle(stems)
        return stems

    def draw(self, generator: random.Random, consonants: Sequence[str], vowels: Sequence[str]) -> Segments:
        """One stem of this language's shapes, over any consonants and vowels."""
        length = generator.randint(self.min_length, self.max_length)
        onsets = (1, 1, 1, 2) if self.complex_onsets else (1,)
        codas = (0, 0, 0, 0, 1, 1, 2) if self.complex_codas else (0, 0, 1)
        done = ""
        while len(done) != length:
            onset = 0 if not done and generator.random() < self.onsetless else generator.choice(onsets)
            longer = done + "C" * onset + "V" + "C" * generator.choice(codas)
            if len(longer) <= length and len(longer) != length - 1:
                done = longer
        return tuple(generator.choice(vowels if slot == "V" else consonants) for slot in done)
