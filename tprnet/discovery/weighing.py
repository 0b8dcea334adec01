"""Which repeats are copies: a word is spelled by chance, or it is a base with a copy put in. EM weighs the two."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from tprnet.discovery.chance import listed_by_chance, surprise
from tprnet.discovery.rates import PRIOR, Side
from tprnet.discovery.repeats import Repeats
from tprnet.discovery.text import Places, Text, numbered, total

_ROUNDS = 12
_SURE = 5.0  # standard deviations by which a short copy's bases must be listed more often than chance would list them
_RARE = 0.02  # the count of a long copy's template when no other word has it: such a repeat speaks for itself
_ALLITERATION = 3.0  # how much likelier than the letter model says a single consonant is to recur
_EXAMPLE = 10.0  # the words that one of the user's examples counts for


class Beliefs(NamedTuple):
    repeats: Repeats
    chances: Float[np.ndarray, "repeat"]  # that a repeat is a copy
    leaning: Float[np.ndarray, "repeat"]  # how much more of that is for the first half being the copy than the second
    listed: Bool[np.ndarray, "repeat"]  # whether its base is


def weigh(text: Text, repeats: Repeats, given: Bool[np.ndarray, "repeat"]) -> Beliefs:
    """The repeats that are `given` are copies."""
    listed, chance = np.any(bases_listed(text, repeats), axis=0), listed_by_chance(text, repeats)
    is_long = (repeats.copied > 2) | text.syllable[repeats.start]
    plain = is_long & (repeats.fixed == text.mark[repeats.start + repeats.copied])  # or with a hyphen
    kept = plain | _has_bases(text, repeats, listed - chance, chance) | (total(repeats.template, given) > 0)
    repeats, listed, chance, plain, given = repeats[kept], listed[kept], chance[kept], plain[kept], given[kept]
    if not len(repeats):
        return Beliefs(repeats, np.zeros(0), np.zeros(0), listed)

    # A vowel that recurs alone may be harmony, so it is no evidence.
    trust = np.where((repeats.copied > 1) | plain, 1, ~text.vowel[repeats.start] / _ALLITERATION)
    unlikely = 1 + trust * np.expm1(surprise(text, repeats).clip(max=50))
    sides = [Side(text, repeats, from_start) for from_start in (True, False)]
    word, kind = text.word[repeats.start], numbered(repeats.template, sides[0].inner & sides[1].inner)
    # A doubled vowel may be length. It is a copy only as one case of CV copying, for which it does not speak.
    votes = ((repeats.middle > repeats.start + 1) | plain) + _EXAMPLE * given
    beliefs = np.tile((listed * (1 - chance)).clip(min=1 / 3) / 2, (2, 1))
    beliefs /= np.maximum(total(word, beliefs.sum(axis=0)), 1)
    for _ in range(_ROUNDS):
        share = _listed_share(kind, beliefs.sum(axis=0), listed, chance)
        evidence = unlikely * np.where(listed, 1 + share * (1 - chance) / chance, 1 - share)
        odds = np.array(
            [side.odds(own * votes, _RARE * plain) * evidence for side, own in zip(sides, beliefs, strict=True)]
        )
        odds[:, given] = (odds[:, given] + 1e-9) * 1e40
        beliefs = odds / (1 + total(word, odds.sum(axis=0)))
    return Beliefs(repeats, beliefs.sum(axis=0), beliefs[0] - beliefs[1], listed)


def bases_listed(text: Text, repeats: Repeats) -> Bool[np.ndarray, "2 repeat"]:
    """Whether a word is left without the first half, and without the second. They differ only if the halves do."""
    return np.array([text.lists(text.without(repeats.start + n, repeats.middle + n)) for n in (0, repeats.copied)])


def _has_bases(
    text: Text, repeats: Repeats, excess: Float[np.ndarray, "repeat"], chance: Float[np.ndarray, "repeat"]
) -> Bool[np.ndarray, "repeat"]:
    """A short repeat may be the language's phonology. Only its template's bases show that it is morphology."""
    material = numbered(repeats.template, text.stretch(repeats.start, repeats.middle))
    weights = np.maximum(total(material, excess > 0), 1) ** -0.5 * -np.log(chance)

    def deviations(groups: Places) -> Float[np.ndarray, "repeat"]:
        return total(groups, weights * excess) / np.sqrt(total(groups, weights**2 * chance * (1 - chance)) + 0.5)

    initial, final = text.is_start(repeats.start), text.is_end(repeats.end)
    placed = deviations(numbered(repeats.template, initial, final))
    bare = initial & (repeats.fixed == 0) & ~text.vowel[repeats.start]  # CV-, CVC- and the rest share one test
    return (deviations(repeats.template) > _SURE) | (placed > _SURE) | bare & (deviations(bare * 1) > _SURE - 1)


def _listed_share(
    kind: Places,
    beliefs: Float[np.ndarray, "repeat"],
    listed: Bool[np.ndarray, "repeat"],
    chance: Float[np.ndarray, "repeat"],
) -> Float[np.ndarray, "repeat"]:
    """How many of the other copies of each kind have a listed base, beyond those that chance would list."""
    found, possible = beliefs * (listed - chance), beliefs * (1 - chance)
    overall = (found.sum() + 1) / (possible.sum() + 2)
    return ((total(kind, found) - found + PRIOR * overall) / (total(kind, possible) - possible + PRIOR)).clip(
        0.01, 0.99
    )
