"""Things in a corpus that are probably mistakes."""

from collections.abc import Iterator

from tprnet.forms import sounds
from tprnet.forms.columns import likeness
from tprnet.forms.corpus import Corpus
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import spell

_LOOKALIKES = ("gɡ", "'’‘ʼʻ", ":ː꞉", "əǝ")


def looks_swapped(corpus: Corpus) -> bool:
    """Whether nearly every output is a shorter version of its stem."""
    pairs = [(spell(stem), spell(output)) for stem, output in corpus[:100]]
    shorter = sum(len(output) < len(stem) and likeness(stem, output) >= 0.5 for stem, output in pairs)
    return shorter >= 0.8 * len(pairs)


def doubts(corpus: Corpus, inventory: Inventory) -> Iterator[str]:
    """A warning for each doubtful thing in the training data."""
    chars = set("".join(inventory.segments))
    mixed = [sorted(chars.intersection(group)) for group in _LOOKALIKES if len(chars.intersection(group)) > 1]
    if mixed:
        groups = "; ".join(" and ".join(_occurrences(corpus, char) for char in group) for group in mixed)
        yield f"The data mix characters that look alike, and each counts as a different sound: {groups}."
    unknown = [s for s in inventory.of_class("consonant") if sounds.in_unknown_script(s)]
    if unknown and not any(map(sounds.in_unknown_script, inventory.of_class("vowel"))):
        yield (
            f"The vowels of this script ({' '.join(unknown[:5])} …) are not known, so every letter counts as a "
            "consonant. List the vowels with --vowels (in Python, vowels=)."
        )
    if looks_swapped(corpus):
        yield "The outputs are shorter than their stems. Are the two columns swapped?"


def _occurrences(corpus: Corpus, char: str, most: int = 3) -> str:
    places = []
    for row, (stem, output) in enumerate(corpus):
        if char in spell(stem) or char in spell(output):
            places.append(str(corpus.lines[row] if corpus.lines else row + 1))
            if len(places) > most:
                places[-1] = "…"
                break
    return f"{char} (U+{ord(char):04X}, {'line' if corpus.lines else 'pair'} {', '.join(places)})"
