"""Scripts whose signs are syllables, read as consonants and vowels and written back.

A script is a table from each sign to its sounds, which `script_tables` draws from Unicode's names.

>>> as_sounds("काम"), as_sounds("ひと"), as_sounds("달")
('क्आम्अ', 'はᶜいたᶜお', 'ㄷㅏㄹ')
>>> as_signs("व्आम्अ"), as_signs("ばᶜいたᶜお")
('वाम', 'びと')
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from itertools import groupby

from tprnet.forms import script_tables
from tprnet.forms.script_tables import Table

HIATUS = "⸱"  # keeps a bare consonant from the vowel letter after it, as in குர்ஆன்

# The characters of each script, and how to make its table.
_SCRIPTS: dict[str, Callable[[], Table]] = {
    **{
        f"{chr(first)}-{chr(first + 0x7F)}": partial(script_tables.indic, range(first, first + 0x80))
        for first in range(0x900, 0xE00, 0x80)
    },
    "\u1200-\u135a": script_tables.ethiopic,
    "\u1401-\u167f": script_tables.canadian,
    "\u3041-\u3096": partial(script_tables.kana, range(0x3041, 0x3097)),
    "\u30a1-\u30fa": partial(script_tables.kana, range(0x30A1, 0x30FB)),
    "\u3131-\u3181\uac00-\ud7a3": script_tables.hangul,
}
_ANY = re.compile(f"[{''.join(_SCRIPTS)}]")
_nfd = partial(unicodedata.normalize, "NFD")
_nfc = partial(unicodedata.normalize, "NFC")


class Script:
    def __init__(self, table: Table) -> None:
        self.table = table

    def read(self, text: str) -> str:
        return self._read(self._hiatus.sub(HIATUS, text) if self.table.bare else text)

    def write(self, text: str) -> str:
        return self._write(text).replace(HIATUS, "").translate(self.table.strays)

    @cached_property
    def _read(self) -> Callable[[str], str]:
        return _replacer(self.table.signs)

    @cached_property
    def _write(self) -> Callable[[str], str]:
        return _replacer({**{sounds: sign for sign, sounds in self.table.signs.items()}, **self.table.nearest})

    @cached_property
    def _hiatus(self) -> re.Pattern[str]:
        return re.compile(f"(?<=[{self.table.bare}])(?=[{''.join(self.table.vowels)}])")


def has_signs(text: str) -> bool:
    return not text.isascii() and bool(_ANY.search(text))


def as_sounds(text: str) -> str:
    """NFC `text`, with a letter for each consonant and vowel of its signs."""
    for script in scripts_in(text):
        text = script.read(text)
    return text


def as_signs(text: str) -> str:
    """The inverse of `as_sounds`. Sounds for which there is no sign are written with the nearest one."""
    for script in scripts_in(text):
        text = script.write(text)
    return text


def scripts_in(text: str) -> list[Script]:
    if not has_signs(text):
        return []
    return list(dict.fromkeys(filter(None, map(script_of, sorted(set(text))))))


@cache
def script_of(char: str) -> Script | None:
    return next((_script(chars) for chars in _SCRIPTS if re.match(f"[{chars}]", char)), None)


def value(segment: str) -> tuple[str, str] | None:
    """For a sound of one of these scripts: its rough IPA, and the marks that the segment adds to it."""
    script = script_of(segment[0]) if has_signs(segment[:1]) else None
    for size in range(len(segment), 0, -1) if script else ():
        if script and segment[:size] in script.table.values:
            return script.table.values[segment[:size]], segment[size:]
    return None


@cache
def _script(chars: str) -> Script:
    return Script(_SCRIPTS[chars]())


def _replacer(table: Mapping[str, str]) -> Callable[[str], str]:
    """Replaces each longest match of a key, whichever way its characters are composed."""
    decomposed = {_nfd(old): new for old, new in table.items()}
    pattern = re.compile(_longest_of(decomposed))
    return lambda text: _nfc(pattern.sub(lambda found: decomposed[found[0]], _nfd(text)))


def _longest_of(texts: Iterable[str]) -> str:
    """An expression that branches at each character, so that a large table is searched quickly."""
    ordered = sorted(texts)
    branches = (
        re.escape(first) + _longest_of(text[1:] for text in group)
        for first, group in groupby(filter(None, ordered), lambda text: text[0])
    )
    return f"(?:{'|'.join(branches)}){'' if ordered[0] else '?'}" if ordered[-1] else ""
