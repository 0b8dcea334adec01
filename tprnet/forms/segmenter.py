"""Splitting strings into segments, and putting predictions back the way their stems came."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tprnet.errors import InputError
from tprnet.forms import sounds

Segments = tuple[str, ...]
Form = str | Segments


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def spell(form: Form) -> str:
    """A form as one string."""
    return form if isinstance(form, str) else "".join(form)


def as_form(value: object, what: str = "form") -> Form:
    """`value` as a non-empty form in NFC."""
    if isinstance(value, str):
        form: Form = nfc(value)
    elif isinstance(value, tuple | list) and all(isinstance(part, str) and part for part in value):
        form = tuple(map(nfc, value))
    else:
        raise InputError(f"A {what} must be a string or a tuple of non-empty strings, not {value!r:.60}.")
    if not form or (isinstance(form, str) and form.isspace()):
        raise InputError(f"A {what} is empty. Give it at least one segment, or leave it out.")
    return form


def mostly_spaced(stems: Sequence[Form]) -> bool:
    """Whether spaces separate segments: most stems have them, and what they separate is not words."""
    spaced = [stem for stem in stems if isinstance(stem, str) and " " in stem]
    if 2 * len(spaced) <= len(stems):
        return False
    tokens = " ".join(spaced[:1000]).split()
    return 2 * sum(len(sounds.decompose(token)[0]) > 2 for token in tokens) < len(tokens)


@dataclass(frozen=True)
class Segmenter:
    """Splits text into segments. Joining them gives back the NFC form of the text.

    `declared` segments are kept whole, longest first. With `spaced`, a string that has spaces is split
    at them instead.

    >>> Segmenter().split("kʷʰaːᵐbuˈla⁵⁵")
    ('kʷʰ', 'aː', 'ᵐb', 'u', 'ˈ', 'l', 'a', '⁵⁵')
    >>> Segmenter(declared=("ng",)).split("ngoma")
    ('ng', 'o', 'm', 'a')
    """

    declared: Segments = ()
    spaced: bool = False

    def split(self, form: Form) -> Segments:
        if not isinstance(form, str):
            return form
        text = nfc(form)
        if self.spaced and " " in text:
            return tuple(text.split())
        return tuple(self.split_text(text))

    def split_text(self, text: str) -> list[str]:
        """The segments of NFC `text`, in which a space or a line break is a mark like any other."""
        pattern = _pattern(self.declared, frozenset(text))
        return pattern.findall(text) if pattern else list(text)

    def join_like(self, stem: Form, segments: Iterable[str]) -> Form:
        """`segments` in the shape that `stem` has: a tuple, a spaced string or a plain one."""
        if not isinstance(stem, str):
            return tuple(segments)
        spaced = self.spaced and (" " in stem or len(self.split(stem)) == 1)
        return (" " if spaced else "").join(segments)


def _one_of(chars: Iterable[str]) -> str:
    listed = "".join(map(re.escape, sorted(chars)))
    return f"[{listed}]" if listed else "(?!)"


@lru_cache(maxsize=4096)
def _pattern(declared: Segments, chars: frozenset[str]) -> re.Pattern[str] | None:
    """The expression that matches one segment of a text made of `chars`; None if each is a segment."""
    modifiers = {char for char in chars if sounds.is_modifier(char) and char not in declared}
    runs = [f"{_one_of(run)}+" for run in sounds.TONE_RUNS if not chars.isdisjoint(run)]
    whole = [segment for segment in declared if len(segment) > 1 and chars.issuperset(segment)]
    if not (modifiers or runs or whole or "ʼ" in chars):
        return None
    letters = set(filter(sounds.is_letter, chars))
    vowels = {char for char in letters if sounds.sound_class(char) == "vowel"}
    # Listing every letter would compile a new expression for each word, so the common ones are fixed.
    vowels |= set("aeiouy")
    letters |= set("abcdefghijklmnopqrstuvwxyz")
    letter, consonant = _one_of(letters), _one_of(letters - vowels - set(sounds.APOSTROPHES))
    prenasal = f"{_one_of(modifiers & set(sounds.PRENASALS))}{consonant}"
    tail = f"(?:{_one_of(modifiers & set(sounds.TIES))}{letter}|(?!{prenasal}){_one_of(modifiers)})*"
    ejective = "" if "ʼ" in declared else f"(?:ʼ{tail})?"
    heads = [
        re.escape(segment) + tail + (ejective if sounds.sound_class(segment) == "consonant" else "")
        for segment in sorted(whole, key=len, reverse=True)
    ]
    heads += [f"(?:{prenasal}|{consonant}){tail}{ejective}", letter + tail, *runs, "."]
    return re.compile("|".join(heads), re.DOTALL)
