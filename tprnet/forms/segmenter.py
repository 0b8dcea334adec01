"""Splitting strings into segments, and spelling segments the way their stems came."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from tprnet.errors import InputError
from tprnet.forms import letters, scripts, sounds
from tprnet.forms.letters import nfc

Segments = tuple[str, ...]
Form = str | Segments

_EDGES = {"^": r"(?<![^\n ])", "$": r"(?![^\n ])"}


def spell(form: Form) -> str:
    """A form that a user gave, as one string. For segments that a `Segmenter` made, use its own `spell`."""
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


def as_typed(value: object, what: str = "form") -> Form:
    """Like `as_form`, and trimmed as a cell of a file is."""
    form = as_form(value.strip(letters.BLANKS) if isinstance(value, str) else value, what)
    if isinstance(form, str) and not form.isprintable():
        as_form(letters.visible(form), what)
        if re.search("[\t\n\r]", form):
            raise InputError(f"The {what} {form!r:.60} has a tab or a line break. Give one {what} at a time.")
    return form


def are_typed(forms: Sequence[object]) -> bool:
    """A quick check that these are strings which `as_typed` would leave alone."""
    if not set(map(type, forms)) <= {str} or not all(forms):
        return False
    text = "\0".join(forms)  # type: ignore[arg-type]
    trimmed = " \0" not in text and "\0 " not in text and text == text.strip()
    return trimmed and text.replace("\0", "").isprintable() and unicodedata.is_normalized("NFC", text)


@dataclass(frozen=True)
class Segmenter:
    """Splits text into segments, which `spell` turns back into the text.

    >>> Segmenter().split("kʷʰaːᵐbuˈla⁵⁵")
    ('kʷʰ', 'aː', 'ᵐb', 'u', 'ˈ', 'l', 'a', '⁵⁵')
    >>> Segmenter(declared=("ng",)).split("ngoma")
    ('ng', 'o', 'm', 'a')
    >>> Segmenter().split("रोटी")
    ('र्', 'ओ', 'ट्', 'ई')
    """

    declared: Segments = ()  # kept whole, longest first
    spaced: bool = False  # a string that has spaces is split at them
    anchored: Segments = ()  # kept whole at a word's edge only: `^ng`, `a$`
    signs: bool = True  # syllabic signs are read as consonants and vowels
    capitals: letters.Capitals = "kept"
    respelled: tuple[tuple[str, str], ...] = ()  # characters, each with the look-alike that it is read as
    literal: bool = False  # each character stands for itself, as in the models of formats 1 and 2

    def split(self, form: Form) -> Segments:
        if not isinstance(form, str):
            return form
        text = self.normal(form)
        if self.spaced and " " in text:
            return tuple(text.split())
        return tuple(self.split_text(text))

    def normal(self, text: str) -> str:
        """`text` in NFC, with invisible characters dropped and look-alikes respelled."""
        text = nfc(text) if self.literal else letters.visible(text)
        return nfc(text.translate(self._respellings)) if self.respelled else text

    def split_text(self, text: str) -> list[str]:
        """The segments of `normal` text, in which a space or a line break is a mark like any other."""
        if not self.is_plain(text):
            text = "\n".join(letters.plain(line, self.capitals) for line in text.split("\n"))
        if self.signs:
            text = scripts.as_sounds(text)
        pattern = _pattern(self.declared, self.anchored, self.literal, frozenset(text))
        return pattern.findall(text) if pattern else list(text)

    def is_plain(self, text: str) -> bool:
        """Whether `text` has no capital or star to set aside."""
        return self.literal or self.spaced or letters.is_plain(text)

    def spell(self, segments: Iterable[str]) -> str:
        text = segments if isinstance(segments, str) else "".join(segments)
        return scripts.as_signs(text) if self.signs else text

    def spell_part(self, segments: Iterable[str]) -> str:
        """Like `spell`, for a part of a word: sounds that make no whole signs go by their own names."""
        text = "".join(segments)
        return signs if scripts.as_sounds(signs := self.spell(text)) == text else text

    def spell_like(self, stem: Form, segments: Iterable[str], begins: bool = True) -> str:
        """Like `spell`, with the stem's capitals. Unless it `begins` one, it is a later part of a word."""
        text = self.spell(segments)
        if not isinstance(stem, str) or self.is_plain(stem):
            return text
        return letters.like(self.normal(stem), text, self.capitals, begins)

    def key(self, form: Form) -> str:
        """The spelling under which a form is looked up, however it was typed."""
        return self.spell(self.split(form))

    def join_like(self, stem: Form, segments: Iterable[str]) -> Form:
        """`segments` in the shape that `stem` has: a tuple, a spaced string or a plain one."""
        if not isinstance(stem, str):
            return tuple(segments)
        if self.spaced and (" " in stem or len(self.split(stem)) == 1):
            return " ".join(segments)
        return self.spell_like(stem, segments)

    @cached_property
    def for_outputs(self) -> "Segmenter":
        """A copy moves a stem's edges inside the word, so an output may have anchored segments anywhere."""
        return replace(self, declared=(*self.declared, *(s.strip("^$") for s in self.anchored)), anchored=())

    @cached_property
    def _respellings(self) -> dict[int, str]:
        return {ord(old): new for old, new in self.respelled}


def _one_of(chars: Iterable[str]) -> str:
    listed = "".join(map(re.escape, sorted(chars)))
    return f"[{listed}]" if listed else "(?!)"


@lru_cache(maxsize=4096)
def _pattern(declared: Segments, anchored: Segments, literal: bool, chars: frozenset[str]) -> re.Pattern[str] | None:
    """The expression that matches one segment of a text made of `chars`; None if each is a segment."""
    modifiers = {char for char in chars if sounds.is_modifier(char) and char not in declared}
    runs = [f"{_one_of(run)}+" for run in sounds.TONE_RUNS if not chars.isdisjoint(run)]
    whole = _whole_segments(declared, anchored, literal, chars)
    if not (modifiers or runs or whole or "ʼ" in chars):
        return None
    alphabet = set(filter(sounds.is_letter, chars))
    vowels = {char for char in alphabet if sounds.sound_class(char) == "vowel"}
    # Listing every letter would compile a new expression for each word, so the common ones are fixed.
    vowels |= set("aeiouy")
    alphabet |= set("abcdefghijklmnopqrstuvwxyz")
    letter, consonant = _one_of(alphabet), _one_of(alphabet - vowels - set(sounds.APOSTROPHES))
    prenasal = f"{_one_of(modifiers & set(sounds.PRENASALS))}{consonant}"
    apart = [prenasal]  # what begins with a modifier, and yet belongs to no letter before it
    if not literal:
        viramas = _one_of(char for char in modifiers if unicodedata.combining(char) == 9)
        apart += [f"(?<!{viramas}){letters.HALF_SPACE}", *(each for text, each in whole if text[0] in modifiers)]
    tail = f"(?:{_one_of(modifiers & set(sounds.TIES))}{letter}|(?!{'|'.join(apart)}){_one_of(modifiers)})*"
    ejective = "" if "ʼ" in declared else f"(?:ʼ{tail})?"
    heads = [each + tail + (ejective if sounds.sound_class(text) == "consonant" else "") for text, each in whole]
    heads += [f"(?:{prenasal}|{consonant}){tail}{ejective}", letter + tail, *runs, "."]
    return re.compile("|".join(heads), re.DOTALL)


def _whole_segments(
    declared: Segments, anchored: Segments, literal: bool, chars: frozenset[str]
) -> list[tuple[str, str]]:
    """The segments to keep whole that `chars` can spell, longest first, each with its expression. `ng` covers `Ng`."""
    edged = [("", segment, "") for segment in declared]
    edged += [(_EDGES["^"] * (s[0] == "^"), s.strip("^$"), _EDGES["$"] * (s[-1] == "$")) for s in anchored]
    found = (
        (text, before + re.escape(text) + after)
        for before, segment, after in edged
        for text in dict.fromkeys([segment] if literal else [segment, segment.capitalize(), segment.upper()])
        if len(text) > 1 and chars.issuperset(text) and (text == segment or segment.islower())
    )
    return sorted(found, key=lambda each: -len(each[0]))
