"""What chance would do: spell a repeat letter by letter, or leave a listed word when a stretch is taken out."""

import numpy as np
from jaxtyping import Float

from tprnet.discovery.repeats import Repeats
from tprnet.discovery.text import ORDER, Places, Text, numbered
from tprnet.forms.encoding import START

_SMOOTHING = 10.0  # the weight, in counts, of the next shorter context
_CONTROLS = 200_000  # places at which stretches are taken out, at most
_STRETCH, _BASE = 4, 10  # stretches and bases from these lengths up count as alike


def surprise(text: Text, repeats: Repeats) -> Float[np.ndarray, "repeat"]:
    """The negative log probability of each repeat's second half, under an n-gram model that leaves that place out.

    A context stops short of the segment that is repeated. A longer one would learn the copying, and call it chance.
    """
    scored = np.flatnonzero(text.symbols != START)
    chances, sums = np.full(len(scored), 1 / (len(text.inventory) + 1)), np.zeros((ORDER, len(text.word) + 1))
    context = np.zeros(len(scored), np.int32)
    for order in range(ORDER):
        context = numbered(context, text.symbols[scored - order]) if order else context
        gram = numbered(context, text.symbols[scored])
        seen, tried = (np.bincount(each)[each] - 1 for each in (gram, context))
        chances = (seen + _SMOOTHING * chances) / (tried + _SMOOTHING)
        sums[order, scored + 1] = np.log(chances)
    sums, orders = sums.cumsum(axis=1), (repeats.middle - repeats.start - 1).clip(1, ORDER - 1)
    return sums[orders, repeats.middle] - sums[orders, repeats.end]


def listed_by_chance(text: Text, repeats: Repeats) -> Float[np.ndarray, "repeat"]:
    """How often a word is left when a stretch that is no repeat is taken out: as long, as placed and leaving as much.

    The rate is raised where the same segments are also an affix.
    """
    start, end = _controls(text, repeats)
    listed, count = text.lists(text.without(start, end)), len(start)
    shift = repeats.copied * (text.is_end(repeats.end) & ~text.is_start(repeats.start))  # a suffix is the second half
    start, end = np.append(start, repeats.start + shift), np.append(end, repeats.middle + shift)
    place, left = np.where(text.is_start(start), 0, 1 + text.is_end(end)), text.lengths[text.word[start]] - end + start
    rates = np.full(len(start), 1 / 2)
    for likeness in ((left.clip(max=_BASE), (end - start).clip(max=_STRETCH)), (text.stretch(start, end),)):
        kind = numbered(place, *likeness)
        seen, expected = (np.bincount(kind[:count], each, kind.max() + 1)[kind] for each in (listed, rates[:count]))
        rates = (rates * (seen + 2) / (expected + 2)).clip(max=0.9)
    return rates[count:]


def _controls(text: Text, repeats: Repeats) -> tuple[Places, Places]:
    sites = text.sites[text.word[text.sites] % (len(text.sites) // _CONTROLS + 1) == 0]
    start, end = sites.repeat(_STRETCH), (sites[:, None] + np.arange(_STRETCH) + 1).ravel()
    halves = [(repeats.start + shift) * len(text.word) + repeats.middle + shift for shift in (0, repeats.copied)]
    kept = (end <= text.ends[text.word[start]]) & ~np.isin(start * len(text.word) + end, halves)
    return start[kept], end[kept]
