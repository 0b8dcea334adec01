"""How often a copy of some shape is made, out of the places where it could be."""

import numpy as np
from jaxtyping import Float

from tprnet.discovery.repeats import Repeats
from tprnet.discovery.text import Text, numbered, total

PRIOR = 3.0  # the weight, in words, of the more general estimate behind each rate
_WINDOW = range(-2, 4)  # places that have the same segments here belong to one root or affix
_SUREST = 0.8  # no rate counts for more


class Side:
    """The copies that are placed from one edge of the word: at it, or `inner`, under some affix."""

    def __init__(self, text: Text, repeats: Repeats, from_start: bool) -> None:
        self.text, self.from_start, sites = text, from_start, text.sites
        self.inner = ~text.is_start(repeats.start) if from_start else ~text.is_end(repeats.end)
        self.kind = repeats.template * 2 + self.inner
        self.material = numbered(self.kind, text.stretch(repeats.start, repeats.start + repeats.copied))

        # What lies outside the copy: the nearest two segments, and then all of them.
        places = np.append(sites, repeats.start) if from_start else np.append(sites + 1, repeats.end)
        ends = text.ends[text.word[places]]
        near = numbered(*(text.symbols[np.minimum(places + k, ends)] for k in ((-1, -2) if from_start else (0, 1))))
        whole = numbered(text.before[places] if from_start else text.stretch(places, ends))
        self.affixes = [(a[len(sites) :], np.bincount(a[: len(sites)], minlength=a.max() + 1)) for a in (near, whole)]

        # One root in many words is not as much evidence as many roots.
        family = numbered(*(text.symbols[np.minimum(sites + k, text.ends[text.word[sites]])] for k in _WINDOW))
        weights = np.zeros(len(text.word))
        weights[sites] = np.bincount(family)[family] ** -0.5
        self.weights, self.trials = weights[repeats.start + repeats.copied], np.zeros(len(repeats))
        for fixed in np.unique(repeats.fixed).tolist():
            own = repeats.fixed == fixed
            self.trials[own] = self._trials(repeats[own], self.inner[own], fixed, weights)

    def odds(
        self, counts: Float[np.ndarray, "repeat"], floor: Float[np.ndarray, "repeat"]
    ) -> Float[np.ndarray, "repeat"]:
        """Of a copy at each repeat's place, by the words that copy other segments. One such word is not enough."""
        overall, lift = counts @ self.inner / len(self.text.sites), np.ones(len(counts))
        for affix, sites in self.affixes:
            lift *= (total(affix, counts) - counts + PRIOR) / (sites[affix] * overall * lift + PRIOR)
        others = total(self.kind, counts * self.weights) - total(self.material, counts * self.weights)
        rate = ((others - 1).clip(min=0) + floor) / (self.trials + PRIOR)
        return rate / (1 - rate.clip(max=_SUREST)) * np.where(self.inner, lift, 1)

    def _trials(
        self, repeats: Repeats, inner: np.ndarray, fixed: int, weights: np.ndarray
    ) -> Float[np.ndarray, "repeat"]:
        """The places that have a repeat's fixed segments, between the same classes and as far from the edge."""
        text = self.text
        gaps = text.sites[~text.is_start(text.sites) & (text.sites + fixed < text.ends[text.word[text.sites]])]
        between = (
            np.where(text.symbols[gaps + k] == text.symbols[gaps + k - 1], 0, text.symbols[gaps + k])
            for k in range(fixed)
        )
        anywhere = numbered(text.vowel[gaps - 1], text.vowel[gaps + fixed], *between)
        placed = numbered(anywhere, gaps - (text.starts if self.from_start else text.ends)[text.word[gaps]])
        at = np.searchsorted(gaps, repeats.start + repeats.copied)
        return np.where(inner, *(total(kind, weights[gaps])[at] for kind in (anywhere, placed)))
