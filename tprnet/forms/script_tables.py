"""Each script's signs and their sounds, drawn from Unicode's character names.

A sound goes by its own letter where the script has one (`क्`, `आ`, `ㄱ`, `ል`). Otherwise `かᶜ` is the consonant
of か, and `ኡᵛ` the vowel of ኡ.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product

CONSONANT_OF, VOWEL_OF = "ᶜ", "ᵛ"

# How Unicode's names spell sounds. Other letters stand for themselves, and a last H or W modifies the rest.
_SPELLINGS = {"C": "tʃ", "CH": "tʃ", "J": "dʒ", "SH": "ʃ", "ZH": "ʒ", "NG": "ŋ", "NY": "ɲ", "Y": "j", "G": "ɡ"}
_INDIC = {"CH": "tʃʰ", "TT": "ʈ", "DD": "ɖ", "NN": "ɳ", "SS": "ʂ", "LL": "ɭ", "LLL": "ɻ", "RR": "ɽ", "V": "ʋ"}
_INDIC |= {"DDD": "ɽ", "NNN": "n", "R̩": "r̩", "RR̩": "r̩ː", "L̩": "l̩", "LL̩": "l̩ː"}
_ETHIOPIC = {"A": "ə", "AA": "a", "EE": "e", "Q": "kʼ", "TH": "tʼ", "CH": "tʃʼ", "PH": "pʼ", "TS": "tsʼ", "TZ": "tsʼ"}
_ETHIOPIC |= {"HH": "ħ", "KX": "x", "SZ": "s", "GLOTTAL ": "ʔ", "PHARYNGEAL ": "ʕ"}
_HANGUL = {"EO": "ʌ", "EU": "ɯ", "AE": "ɛ", "OE": "ø", "YI": "ɨ", "": "ʔ", "K": "kʰ", "T": "tʰ", "P": "pʰ", "C": "tʃʰ"}
_HANGUL |= {"GG": "k", "DD": "t", "BB": "p", "JJ": "tʃ", "SS": "sʼ"}
_SYLLABLE = re.compile(r"((?:\S+ )*)([^AEIOU ]*)([AEIOU]*)")  # a name's qualifier, onset and vowel
# Sinhala's vowel signs are named for their shapes, and not for the letters that they stand for.
_SINHALA_SIGNS = dict(zip("ආඇඈඉඊඋඌඍඎඏඐඑඒඓඔඕඖ", "ාැෑිීුූෘෲෟෳෙේෛොෝෞ", strict=True))


@dataclass
class Table:
    signs: dict[str, str] = field(default_factory=dict)  # each sign's sounds
    values: dict[str, str] = field(default_factory=dict)  # each sound's rough IPA
    nearest: dict[str, str] = field(default_factory=dict)  # how to write sounds for which there is no sign
    bare: str = ""  # the characters that end a consonant written without a vowel
    vowels: list[str] = field(default_factory=list)  # the vowel letters that may follow those
    strays: dict[int, str] = field(default_factory=dict)  # parts of signs, and how each is written alone


def indic(codes: Iterable[int]) -> Table:
    """A consonant letter has the vowel A, unless a vowel sign replaces it or a virama removes it."""
    names = _names(codes)
    virama = [char for char in names if unicodedata.combining(char) == 9][-1]
    nuktas = ["", *(char for char in names if unicodedata.combining(char) == 7)]
    signs = {name.removeprefix("VOWEL SIGN "): char for char, name in names.items() if "VOWEL SIGN" in name}
    table, consonants, vowel_signs = Table(bare=virama), [], {}
    for char, name in names.items():
        if not name.startswith(("LETTER", "VOWEL CANDRA")) or name.endswith(("ANUSVARA", "STOP", "REPH")):
            continue
        name = name.split(" ", 1)[1].partition(" WITH ")[0]
        spelled = name.split()[-1].replace("AYANNA", "A").replace("YANNA", "")
        onset = spelled.rstrip("A") + "H" * name.startswith("MAHAAPRAANA")
        if sign := signs.get(name, _SINHALA_SIGNS.get(char)):
            vowel_signs[char] = sign
        if sign or not spelled.strip("AEIOU"):
            table.vowels.append(char)
            table.values[char] = _ipa(spelled + "\u0329" * name.startswith("VOCALIC"), _INDIC)
        elif name.startswith(("CHILLU", "KHANDA")) or not spelled.endswith("A"):  # these have no vowel
            table.values[char] = _ipa(onset, _INDIC)
        else:
            consonants.append(unicodedata.normalize("NFD", char)[0])
            table.values[unicodedata.normalize("NFC", char + virama)] = _ipa(onset, _INDIC)
    inherent = next(vowel for vowel in table.vowels if names[vowel] in ("LETTER A", "LETTER AYANNA"))
    for consonant in map("".join, product(consonants, nuktas)):
        table.values.setdefault(unicodedata.normalize("NFC", consonant + virama), table.values[consonant[0] + virama])
        for vowel, sign in {**vowel_signs, inherent: "", "": virama}.items():
            table.signs[consonant + sign] = consonant + virama + vowel
    return table


def kana(codes: Iterable[int]) -> Table:
    """A small ya, yu or yo takes the place of an i. The moraic nasal and the small tsu are consonants of their own."""
    names = {char: name.removeprefix("LETTER ") for char, name in _names(codes).items()}
    char = {name: sign for sign, name in names.items()}
    table = _syllabary({sign: name for sign, name in names.items() if name != "N" and " " not in name}, "U", {})
    table.values |= {char["N"]: "ɴ", char["SMALL TU"]: "ʔ", **{char[f"SMALL {v}"]: v.lower() for v in "AIUEO"}}
    for (sign, name), vowel in product(names.items(), "AUO"):
        if sign in table.signs and name.endswith("I"):
            table.signs[sign + char[f"SMALL Y{vowel}"]] = table.signs[sign][:-1] + table.signs[char[f"Y{vowel}"]]
    return table


def ethiopic() -> Table:
    """The sixth order is the bare consonant."""
    names = {char: name.removeprefix("SYLLABLE ") for char, name in _names(range(0x1200, 0x135B)).items()}
    glottal_first = dict(sorted(names.items(), key=lambda item: not item[1].startswith("GLOTTAL")))
    return _syllabary(glottal_first, "E", _ETHIOPIC, has_bare=True)


def canadian() -> Table:
    """A final is the bare consonant of the series that it is named for."""
    names = {char: name.removeprefix("SYLLABICS ") for char, name in _names(range(0x1401, 0x1680)).items()}
    letters = {char: name for char, name in names.items() if char.isalpha() and not name.startswith("FINAL")}
    return _syllabary(letters, "", {}, has_bare=True)


def hangul() -> Table:
    """A consonant is one sound at either end of a block. The silent initial is `ㅇ`, and the final ng is `ㆁ`."""

    def letter(jamo: str) -> str:
        return unicodedata.lookup("HANGUL LETTER " + unicodedata.name(jamo).split(" ", 2)[2])

    def spelled(jamo: str) -> str:
        return unicodedata.name(unicodedata.normalize("NFC", jamo)).split()[-1]

    ranges = (range(0x1100, 0x1113), range(0x1161, 0x1176), range(0x11A8, 0x11C3))
    initials, vowels, finals = ([chr(code) for code in codes] for codes in ranges)
    silent, a = "\u110b", vowels[0]
    table = Table({initial + vowel: letter(initial) + letter(vowel) for initial, vowel in product(initials, vowels)})
    for final in finals:
        sound = "ㆁ" if letter(final) == letter(silent) else letter(final)
        table.signs[final], table.strays[ord(final)] = sound, letter(final)
        table.values[sound] = _ipa(spelled(silent + a + final)[1:], _HANGUL)
    table.values |= {letter(initial): _ipa(spelled(initial + a)[:-1], _HANGUL) for initial in initials}
    for vowel in vowels:
        name = spelled(silent + vowel)
        table.values[letter(vowel)] = _ipa(name if name in _HANGUL else name.lstrip("YW"), _HANGUL)
        table.nearest[letter(vowel)] = silent + vowel
    table.nearest[letter(silent)] = ""
    return table


def _syllabary(names: Mapping[str, str], plainest: str, spellings: Mapping[str, str], has_bare: bool = False) -> Table:
    """Signs named for an onset and a vowel. A lone consonant is written with the `plainest` vowel's sign."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for sign, name in names.items():
        if parts := _SYLLABLE.fullmatch(name):
            rows.setdefault((parts[1], parts[2]), {})[parts[3]] = sign
    vowels = rows.pop(("", ""), {})
    rows = {key: row for key, row in rows.items() if key[1] or key[0] in spellings}
    table = Table(vowels=list(vowels.values()))
    for row in rows.values():
        for vowel, sign in row.items():
            if vowel not in vowels and not (has_bare and vowel == plainest):
                vowels[vowel], table.nearest[sign + VOWEL_OF] = sign + VOWEL_OF, sign
    table.values = {sound: _ipa(vowel, spellings) for vowel, sound in vowels.items()}
    for (qualifier, onset), row in rows.items():
        first = row.get("A", next(iter(row.values())))
        bare = row.pop(plainest, None) if has_bare else None
        consonant = bare or first + CONSONANT_OF
        table.values[consonant] = _ipa(onset or qualifier, spellings)
        table.signs |= {sign: consonant + vowels[vowel] for vowel, sign in row.items()}
        table.bare += bare if bare and table.vowels else ""
        if not bare:
            table.nearest[consonant] = row.get(plainest, first)
        if onset in ("Y", "W"):  # a glide is not written before a vowel that it has no sign with, as in yi and wu
            table.nearest |= {consonant + s: s for v, s in vowels.items() if v not in row and s in table.vowels}
    return table


def _names(codes: Iterable[int]) -> dict[str, str]:
    """The characters that exist, with their names less the script's."""
    named = ((char, unicodedata.name(char, "")) for char in map(chr, codes))
    return {char: name.partition(" ")[2] for char, name in named if name}


def _ipa(spelled: str, spellings: Mapping[str, str]) -> str:
    known = {**_SPELLINGS, **spellings}
    if spelled in known or len(spelled) == 1:
        return known.get(spelled, spelled.lower())
    rest, last = _ipa(spelled[:-1], spellings), spelled[-1]
    if spelled[0] in "AEIOU":
        return rest + ("ː" if last == spelled[-2] else last.lower())
    return rest + {"H": "ʱ" if rest[0] in "bdɖɡɽ" else "ʰ", "W": "ʷ"}.get(last, "")
