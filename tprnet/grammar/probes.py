"""Made-up stems that are possible words of a language."""

import random
from collections.abc import Sequence
from itertools import chain, groupby

from tprnet.forms import scripts
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments

_TELLING = 50  # stems; a shape that fewer lack may be missing by chance


def probe_stems(stems: Sequence[Segments], inventory: Inventory, count: int, seed: int = 0) -> list[Segments]:
    """Up to `count` new stems, made of the onsets, vowels, clusters and codas of `stems`. Marks stay where they are."""
    chance, plain = random.Random(seed), [s for s in inventory.segments if inventory.class_of(s) != "mark"]
    if not plain:
        return []
    consonants, vowels = (inventory.of_class(kind) or plain for kind in ("consonant", "vowel"))
    words = [_runs(stem, inventory) for stem in stems or [(consonants[0], vowels[0], consonants[-1], vowels[-1])]]
    slots: dict[str, list[Segments]] = {name: [] for name in ("onset", "vowel", "cluster", "coda")}
    for word in words:
        for at, run in enumerate(word):
            slots[_slot(at, word)] += [run] * all(segment in plain for segment in run)
    if len(stems) < _TELLING:
        stops, liquids = (inventory.having(name) for name in ("stop", "liquid"))
        rising = [(stop, liquid) for stop in stops[:3] for liquid in liquids[-1:]]
        slots["onset"] += [(), *rising, *((consonant,) for consonant in consonants)]
        slots["vowel"] += [(vowel,) for vowel in vowels]
        slots["cluster"] += [(consonant,) for consonant in consonants] + [(consonants[-1], consonants[0])]
        slots["coda"] += [(), (consonants[-1],)]
    known, found = set(stems), dict[Segments, None]()
    for _ in range(20 * count):
        word = list(chance.choice(words))
        for _ in range(chance.randint(1, 3)):
            at, growth = chance.randrange(len(word)), chance.choice((0, 0, 0, 1, -1))
            if growth > 0 and at % 2 and slots["vowel"]:
                word[at:at] = [chance.choice(slots["vowel"]), chance.choice(slots["cluster"] or slots["onset"] or [()])]
            elif not all(segment in plain for segment in chain(*word[at : at + 2])):
                continue
            elif growth < 0 and at % 2 and at + 2 < len(word):
                del word[at : at + 2]
            elif options := slots[_slot(at, word)]:
                word[at] = chance.choice(options)
        stem = tuple(chain(*word))
        if (
            stem
            and stem not in known
            and (not scripts.has_signs(text := inventory.spell(stem)) or inventory.split(text) == stem)
        ):
            found[stem] = None
        if len(found) == count:
            break
    return list(found)


def _runs(stem: Segments, inventory: Inventory) -> list[Segments]:
    """What comes before, between and after a stem's vowels, and those in turn. With no vowels, each segment is one."""
    if not inventory.of_class("vowel"):
        return [(), *(run for segment in stem for run in ((segment,), ()))]
    runs = [(is_vowel, tuple(run)) for is_vowel, run in groupby(stem, lambda s: inventory.class_of(s) == "vowel")]
    return [*[()] * runs[0][0], *(run for _, run in runs), *[()] * runs[-1][0]]


def _slot(at: int, word: Sequence[Segments]) -> str:
    return "vowel" if at % 2 else "onset" if not at else "coda" if at + 1 == len(word) else "cluster"
