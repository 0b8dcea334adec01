"""Made-up stems that are like a language's own, but also take shapes that its data lack."""

import random
from collections.abc import Sequence

from tprnet.forms import scripts
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments


def probe_stems(stems: Sequence[Segments], inventory: Inventory, count: int, seed: int = 0) -> list[Segments]:
    """Up to `count` new stems, each a few edits from one of `stems`. Marks stay where they are."""
    generator = random.Random(seed)
    used = sorted({segment for stem in stems for segment in stem}) or list(inventory.segments)
    by_class = {kind: [s for s in used if inventory.class_of(s) == kind] for kind in ("consonant", "vowel")}
    consonants, vowels = (by_class["consonant"] or by_class["vowel"], by_class["vowel"] or by_class["consonant"])
    if not vowels:
        return []
    seeds = stems or [(consonants[0], vowels[0], consonants[-1], vowels[-1])]
    known, found = set(stems), {}
    for _ in range(20 * count):
        stem = list(generator.choice(seeds))
        for _ in range(generator.randint(1, 3)):
            at = generator.choice((0, 1, 2, len(stem) - 1, len(stem), generator.randrange(len(stem))))
            consonant, vowel = generator.choice(consonants), generator.choice(vowels)
            removed, added = generator.choice(
                [(0, [consonant]), (0, [vowel]), (0, [consonant, vowel]), (1, []), (2, []), (1, None)]
            )
            kinds = [inventory.class_of(segment) for segment in stem[at : at + removed]]
            if "mark" not in kinds and len(stem) > removed:
                stem[at : at + removed] = [vowel if kinds == ["vowel"] else consonant] if added is None else added
        if tuple(stem) not in known and _is_sayable(stem, inventory, bool(by_class["vowel"])):
            found[tuple(stem)] = True
        if len(found) == count:
            break
    return list(found)


def _is_sayable(stem: Sequence[str], inventory: Inventory, needs_vowel: bool) -> bool:
    shape = "".join(inventory.class_of(segment)[0] for segment in stem)
    if scripts.has_signs(spelled := inventory.spell(stem)) and inventory.split(spelled) != tuple(stem):
        return False
    return len(stem) > 1 and (not needs_vowel or ("v" in shape and "vvv" not in shape and "cccc" not in f"c{shape}c"))
