"""What the characters of a transcription are: letters, modifiers or marks, and vowels or consonants."""

import unicodedata
from functools import lru_cache
from typing import Literal

SoundClass = Literal["consonant", "vowel", "mark"]

APOSTROPHES = "'’‘ʼʻʹʾʿ`´"
TIES = "\u035c\u0361"
LENGTH = "ː:꞉"
STRESS = "ˈˌ"
ASPIRATION = "ʰʱ"
TONES = "\u0300\u0301\u0302\u030b\u030c\u030f"
VIETNAMESE_TONES = "\u0300\u0301\u0303\u0309\u0323"
PRENASALS = "ᵐⁿᵑᶬᶮᶯᶰ"
TONE_RUNS = ("⁰¹²³⁴⁵⁶⁷⁸⁹", "˥˦˧˨˩", "0123456789")
BOUNDARIES = "-‐‑–~=+·<>"

_SYLLABIC = "\u0329\u030d"
_NON_SYLLABIC = "\u032f\u0311"
_VOWELS = "aeiouyæøœıɐɑɒɔəǝɘɚɛɜɝɞɤɨɩɪɯɵɶɷʉʊʌʏɿʅᵻᵿᴀᴇ" + "аеиоуыэюяієәөүұӕѣѫѧѵ" + "αεηιουω"
_GLIDES = "йў"  # their base letters are vowels
_KNOWN_SCRIPTS = ("LATIN", "CYRILLIC", "GREEK", "MODIFIER")


def is_letter(char: str) -> bool:
    """Whether `char` can be the core of a consonant or a vowel."""
    return char in APOSTROPHES or unicodedata.category(char) in ("Lu", "Ll", "Lt", "Lo")


def is_modifier(char: str) -> bool:
    """Whether `char` belongs to the letter before it, as a diacritic, `ʰ` or `ː` does."""
    if char in APOSTROPHES or char in STRESS or char in "ꜛꜜˇˆˉˊˋ":
        return False
    category = unicodedata.category(char)
    return category[0] == "M" or category == "Lm" or char in LENGTH or char in "˞\u200c\u200d"


def is_sign_part(char: str) -> bool:
    """Whether `char` is a kana's voicing mark, a nukta or a virama, which only some letters can take."""
    return unicodedata.combining(char) in (7, 8, 9)


@lru_cache(maxsize=1 << 16)
def decompose(segment: str) -> tuple[str, str]:
    """A segment's letters, and all else that it carries.

    >>> decompose("ˈaː")
    ('a', 'ˈː')
    """
    chars = unicodedata.normalize("NFD", segment)
    real = [char for char in chars if is_letter(char) and char not in APOSTROPHES]
    core = set(real or filter(is_letter, chars))
    return "".join(c for c in chars if c in core), "".join(c for c in chars if c not in core)


def sound_class(segment: str) -> SoundClass:
    """The class that a segment's spelling gives it. Letters of an unknown script are consonants.

    >>> [sound_class(segment) for segment in ["ы", "m̩", "i̯", "⁵⁵"]]
    ['vowel', 'vowel', 'consonant', 'mark']
    """
    letters, carried = decompose(segment)
    if not letters:
        return "mark"
    if any(char in _SYLLABIC for char in carried):
        return "vowel"
    if segment[0].lower() in _GLIDES or (len(letters) == 1 and any(c in _NON_SYLLABIC for c in carried)):
        return "consonant"
    first = letters[0].lower()[0]
    return "vowel" if first in _VOWELS and (first != "y" or len(letters) == 1) else "consonant"


def mark_kind(mark: str) -> Literal["stress", "syllable break", "tone", "boundary"]:
    if mark[0] in STRESS:
        return "stress"
    if mark == ".":
        return "syllable break"
    return "tone" if mark[0] in "".join(TONE_RUNS) + "ꜛꜜˇˆˉˊˋ" else "boundary"


def script_of(letter: str) -> str:
    """The first word of a letter's Unicode name."""
    return unicodedata.name(letter, "").partition(" ")[0]


def in_unknown_script(segment: str) -> bool:
    """Whether a segment is a letter of a script whose vowels tprnet does not know."""
    letters = decompose(segment)[0].strip(APOSTROPHES)
    return bool(letters) and script_of(letters[0]) not in _KNOWN_SCRIPTS
