"""Differences of typing that are no differences of sound: capitals, stars and invisible characters."""

import re
import unicodedata
from typing import Literal

Capitals = Literal["kept", "folded", "turkic"]  # in Turkic spelling, I goes with ı and İ with i

BLANKS = " \t\r\n\f\v\u00a0\u2007\u2009\u202f\u3000\x1a"
HALF_SPACE = "\u200c"
INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
STAR = "*"


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def visible(text: str) -> str:
    """`text` in NFC, without soft hyphens, zero-width spaces and direction marks."""
    return text if text.isascii() else nfc(INVISIBLE.sub("", text))


def is_plain(text: str) -> bool:
    """Whether `plain` would leave each word of `text` as it is."""
    return STAR not in text and text.lower() == text


def plain(word: str, capitals: Capitals) -> str:
    """A word without a reconstruction's star, and in lower case if it is capitalised or all in capitals.

    >>> plain("*Tali", "folded"), plain("taLi", "folded"), plain("Islak", "turkic")
    ('tali', 'taLi', 'ıslak')
    """
    word = word[_is_starred(word) :]
    if capitals == "kept" or not _capitals_in(word):
        return word
    return nfc((word.replace("I", "ı").replace("İ", "i") if capitals == "turkic" else word).lower())


def like(model: str, word: str, capitals: Capitals, begins: bool = True) -> str:
    """A plain word with what `plain` took from `model`. Unless it `begins` one, it is a later part of a word.

    >>> like("*Tali", "tatali", "folded"), like("TALI", "tatali", "folded")
    ('*Tatali', 'TATALI')
    """
    kind = None if capitals == "kept" else _capitals_in(model)
    if kind == "all" or (kind and begins):
        first = next((at for at, char in enumerate(word) if char.upper() != char), 0)
        end = len(word) if kind == "all" else first + 1
        word = nfc((word[:end].replace("i", "İ") if capitals == "turkic" else word[:end]).upper() + word[end:])
    return STAR * (begins and _is_starred(model)) + word


def _is_starred(word: str) -> bool:
    return word.startswith(STAR) and len(word) > 1


def _capitals_in(word: str) -> Literal["first", "all"] | None:
    upper = [char.isupper() for char in word if char.lower() != char.upper()]
    if not upper or not upper[0]:
        return None
    return "first" if not any(upper[1:]) else "all" if all(upper) else None
