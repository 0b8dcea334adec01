"""Things in a corpus that are probably mistakes."""

from collections.abc import Iterator

from tprnet.datasets.corpus import Corpus
from tprnet.datasets.spelling import lookalikes, named
from tprnet.forms import sounds
from tprnet.forms.inventory import Inventory
from tprnet.forms.likeness import are_alike
from tprnet.forms.segmenter import spell


def looks_swapped(corpus: Corpus) -> bool:
    """Whether nearly every output is a shorter version of its stem."""
    pairs = [(spell(stem), spell(output)) for stem, output in corpus[:100]]
    return sum(len(output) < len(stem) and are_alike(stem, output) for stem, output in pairs) >= 0.8 * len(pairs)


def doubts(corpus: Corpus, inventory: Inventory, explained: bool) -> Iterator[str]:
    """A warning for each doubtful thing in the training data. One rule may have `explained` them all."""
    if mixed := list(lookalikes(corpus)):
        groups = "; ".join(" and ".join(named(char, corpus, rows) for char, rows in group.items()) for group in mixed)
        yield f"The data mix characters that look alike, and each counts as a different sound: {groups}."
    unknown = [s for s in inventory.of_class("consonant") if sounds.in_unknown_script(s)]
    listed = any(kind == "vowel" and segment != "y" for segment, kind in inventory.classes.items())
    if unknown and not (explained or listed or any(map(sounds.in_unknown_script, inventory.of_class("vowel")))):
        yield (
            f"The vowels of this script ({' '.join(unknown[:5])} …) are not known. If it has letters for them, "
            "list those with --vowels (in Python, vowels=)."
        )
    if looks_swapped(corpus):
        yield "The outputs are shorter than their stems. Are the two columns swapped?"
