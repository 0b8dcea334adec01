"""Phonological features of segments, from CLTS (through linse and soundvectors) or a user's table."""

import unicodedata
from functools import cache, lru_cache
from typing import Any

from tprnet.forms import alphabets, sounds

# soundvectors' features, under the names that descriptions use. Each is privative here: + or nothing.
LIBRARY_FEATURES = {
    "cons": "consonantal",
    "son": "sonorant",
    "cont": "continuant",
    "delrel": "affricate",
    "lat": "lateral",
    "nas": "nasal",
    "voi": "voiced",
    "sg": "aspirated",
    "cg": "glottalised",
    "laryngeal": "laryngeal",
    "lab": "labial",
    "cor": "coronal",
    "dorsal": "dorsal",
    "ant": "anterior",
    "strid": "strident",
    "hi": "high",
    "lo": "low",
    "back": "back",
    "front": "front",
    "tense": "tense",
    "round": "round",
}
_PLACES = frozenset({"uvular", "pharyngeal", "palatalized", "velarized"})  # read from a sound's CLTS name
# Where a feature change finds its result, if the data hold no segment with the right features.
IPA_LETTERS = "pbtdʈɖcɟkgqɢʔmɱnɳɲŋɴrɾɽʀɸβfvθðszʃʒʂʐçʝxɣχʁħʕhɦʋɹɻjɰwɥlɭʎɬɮiyɨʉɯuɪʏʊeøɘɵɤoəɛœɜʌɔæaɑɒ"


@cache
def _library() -> tuple[dict[str, str], Any]:
    # linse.annotate reads a file in the locale's encoding on import, so its table is taken directly.
    from linse.util import get_CLTS
    from soundvectors import SoundVectors

    return get_CLTS()[1], SoundVectors()


def outside_ipa(letters: str) -> bool:
    """Whether some letter is Greek or Cyrillic and no IPA symbol. CLTS would take λ for a misspelled ʎ."""
    return any(sounds.script_of(c) in alphabets.ALPHABETS and c not in IPA_LETTERS for c in letters.lower())


@lru_cache(maxsize=1 << 14)
def library_features(segment: str, sound_class: sounds.SoundClass) -> frozenset[str]:
    """The features that CLTS gives the segment, or else its bare letters; none if it knows neither.

    >>> sorted(library_features("m", "consonant"))
    ['consonantal', 'labial', 'nasal', 'sonorant', 'voiced']
    """
    names, vectors = _library()
    letters = sounds.decompose(segment)[0].lower()
    if sound_class == "consonant":
        letters = "j" if letters == "y" else "ʔ" if letters and letters in sounds.APOSTROPHES else letters
    for spelling in (unicodedata.normalize("NFD", segment), segment, letters):
        name = names.get(spelling, "")
        if name.endswith(("vowel", "diphthong") if sound_class == "vowel" else ("consonant", "cluster")):
            values = vectors.get_vec(name, vectorize=False)
            found = {ours for theirs, ours in LIBRARY_FEATURES.items() if values[theirs] > 0}
            if "consonantal" in found:  # the library's [front] p and [low] ʔ are not classes that linguists use
                found -= {"high", "low", "back", "front", *["consonantal"] * ("laryngeal" in found)}
            elif sound_class == "consonant" and "round" in found:  # w and ɥ
                found = found - {"front"} | {"labial"}
            return frozenset(found.union(_PLACES.intersection(name.split())))
    return frozenset()


def of_sound(ipa: str, sound_class: sounds.SoundClass) -> frozenset[str]:
    """Like `library_features`. A syllabic consonant has its consonant's, and an unknown cluster its first sound's."""
    letters = sounds.decompose(ipa)[0]
    kind = sounds.sound_class(letters) if letters != "y" and letters else sound_class
    tried = ((ipa, sound_class), (letters, kind), (letters[:1], kind))
    found = next(filter(None, (library_features(*each) for each in tried)), frozenset())
    return found - {"front"} if letters == "a" else found  # the IPA's is front, but most languages' is central


def spelled_features(segment: str) -> frozenset[str]:
    """What the spelling itself shows: length, stress, each other diacritic (as `◌́`), or a mark's kind."""
    letters, carried = sounds.decompose(segment)
    if not letters:
        return frozenset({sounds.mark_kind(segment)})
    found = set()
    for char in carried:
        if char in sounds.STRESS:
            found.add("stress")
        elif char in sounds.LENGTH or char == "\u0304":
            found.add("long")
        elif char not in sounds.TIES:
            found.add(f"◌{char}")
    if len(letters) == 2 and letters[0] == letters[1]:
        found.add("long")
    return frozenset(found)
