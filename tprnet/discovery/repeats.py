"""Every stretch of a word that comes again at once, or after a few fixed segments."""

from dataclasses import dataclass, fields

import numpy as np

from tprnet.discovery.text import Places, Text, numbered
from tprnet.forms.inventory import Inventory

_MOST_FIXED = 4  # segments between the two, as in `talk-shmalk`; a copy of one or two segments may have half as many
_LENGTHENS, _FIRST = 1, 2  # a fixed segment that is the one before it again, or the word's first (as round an infix)
_LARYNGEAL = frozenset({"voiced", "aspirated", "breathy"})


@dataclass(frozen=True)
class Repeats:
    """Taking out `copied` + `fixed` segments at `start` leaves the base. Repeats of one `template` are of one shape."""

    start: Places
    copied: Places
    fixed: Places
    template: Places

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray) -> "Repeats":
        return Repeats(*(getattr(self, each.name)[rows] for each in fields(self)))

    @property
    def middle(self) -> Places:
        """Where the second of the two begins."""
        return self.start + self.copied + self.fixed

    @property
    def end(self) -> Places:
        return self.middle + self.copied


def find_repeats(text: Text) -> Repeats:
    """The two may differ in tone, stress, length, voicing and aspiration."""
    keys = [_likeness(segment, text.inventory) for segment in text.inventory.segments]
    numbers = {key: number for number, key in enumerate(keys, 1)}
    alike = text.table([numbers[key] for key in keys])
    places, found = text.sites, [np.zeros((3, 0), int)]
    for distance in range(1, int(text.lengths.max())):
        places = places[places + distance < text.ends[text.word[places]]]
        same = places[alike[places] == alike[places + distance]]
        lasts = np.append(np.flatnonzero(np.diff(same) > 1), len(same) - 1)
        run = lasts[np.searchsorted(lasts, np.arange(len(same)))] - np.arange(len(same)) + 1
        for fixed in range(min(distance, _MOST_FIXED + 1)):
            if (copied := distance - fixed) > 2 or 2 * fixed <= _MOST_FIXED:
                start = same[(run >= copied) & ~text.mark[same]]
                start = start[(text.vowel | text.syllable)[start]] if distance == 1 else start  # or it is a geminate
                found.append(np.stack([start, np.full_like(start, copied), np.full_like(start, fixed)]))
    start, copied, fixed = np.hstack(found)
    return Repeats(
        start, copied, fixed, numbered(*_shapes(text, start, copied, fixed), *_fixed(text, start, copied, fixed))
    )


def _likeness(segment: str, inventory: Inventory) -> object:
    bare = inventory.bare(segment)
    own = frozenset(name for name in inventory.features_of(bare) if name[0] != "◌")
    return own - _LARYNGEAL if "stop" in inventory.properties_of(bare) else bare


def _shapes(text: Text, start: Places, copied: Places, fixed: Places) -> list[np.ndarray]:
    """Whether a repeat is the whole word, or else its syllables and its skeleton; and whether its halves differ."""
    vowel, end = text.vowel.astype(int), start + copied
    vowels, nuclei = (np.append(0, each.cumsum()) for each in (vowel, vowel * (1 - np.roll(vowel, 1))))
    syllables = (nuclei[end] - nuclei[start + 1] + vowel[start]).clip(max=3)
    onset = (vowel[start] == 0) | (copied + fixed == 1)  # a doubled vowel is CV without its C
    skeleton = onset + 2 * vowel[end - 1] + 4 * (vowels[end] - vowels[start]).clip(max=2)
    shape = np.select([syllables == 0, syllables == 1], [copied.clip(max=3), skeleton])
    whole = text.is_start(start) & text.is_end(end + fixed + copied) & (copied > 1)
    altered = text.stretch(start, end) != text.stretch(end + fixed, end + fixed + copied)
    return [np.where(whole, -1, syllables), shape * ~whole, altered]


def _fixed(text: Text, start: Places, copied: Places, fixed: Places) -> list[np.ndarray]:
    found, symbols = [], text.symbols
    for offset in range(_MOST_FIXED):
        at = np.minimum(start + copied + offset, len(symbols) - 1)
        first = (symbols[at] == symbols[text.starts[text.word[start]]]) & ~text.vowel[at] & text.vowel[start]
        found.append(
            (offset < fixed) * np.select([symbols[at] == symbols[at - 1], first], [_LENGTHENS, _FIRST], symbols[at])
        )
    return found
