"""The paper's rule by list slicing and enumeration. It imports nothing from tprnet."""

from itertools import product
from math import prod


def paper_rule(stem, pivot, start, site, end, affix):
    return stem[:pivot] + stem[start:site] + affix + stem[site:end] + stem[pivot:]


def span_choices(stem, starts, ends):
    """Each slice that independent cuts can make, with its probability."""
    gaps = range(len(stem) + 1)
    return [(stem[i:j], starts[i] * ends[j]) for i in gaps for j in gaps]


def affix_choices(blends, lengths, symbols):
    return [
        ([symbols[s] for s in chosen], share * prod(blends[place][s] for place, s in enumerate(chosen)))
        for length, share in enumerate(lengths)
        for chosen in product(range(len(symbols)), repeat=length)
    ]


def outputs(pieces):
    """The distribution over whole outputs, from each piece's choices."""
    found = {(): 1.0}
    for choices in pieces:
        longer = {}
        for (before, share), (piece, more) in product(found.items(), choices):
            longer[before + tuple(piece)] = longer.get(before + tuple(piece), 0.0) + share * more
        found = longer
    return found
