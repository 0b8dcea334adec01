"""The words of a file, and how running text is cut into them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from tprnet.forms import letters, limits

_HYPHENS, _APOSTROPHES = "-‐‑=~·", "'’"
_ASIDE = re.compile(r"\[[^][]* [^][]*\]")


class Vocabulary(Counter[str]):
    """Each word with its count. `glosses` and `lines` have a word's first, where the file gives one."""

    def __init__(self, *counts: Iterable[str]) -> None:
        super().__init__(*counts)
        self.glosses: dict[str, str] = {}
        self.lines: dict[str, int | str] = {}
        self.notes: list[str] = []  # which field or tier was read
        self.permissions = 0o666

    def add(self, word: str, line: int | str | None = None, gloss: str = "", count: int = 1) -> None:
        """One entry of a dictionary or a list, kept whole."""
        if word := " ".join(letters.visible(word).split()):
            self[word] += count
            if line:
                self.lines.setdefault(word, line)
            if gloss := " ".join(gloss.split()):
                self.glosses.setdefault(word, gloss)
            if len(self) > limits.DISCOVERY_WORDS:
                limits.check(len(self), limits.DISCOVERY_WORDS, "There are at least {} different words", "Use a part.")

    def add_text(self, lines: Iterable[tuple[int | None, str]], transcribed: bool = False) -> None:
        """Numbered lines of running text, in memory that grows only with the vocabulary.

        Capitals at the start of a word are dropped. In `transcribed` speech, a phrase in square brackets is a remark.
        """
        chunks, firsts = Counter[str](), dict[str, int | None]()
        for number, line in lines:
            chunks.update((_ASIDE.sub(" ", line) if transcribed else line).split())
            if new := len(chunks) - len(firsts):
                firsts.update(dict.fromkeys(reversed(list(islice(reversed(chunks), new))), number))
                limits.check(
                    len(chunks), 10 * limits.DISCOVERY_WORDS, "The text has at least {} different words", "Use a part."
                )
        cleaned = list(map(letters.visible, chunks))
        word = _word_pattern(cleaned)
        for chunk, (raw, count) in zip(cleaned, chunks.items(), strict=True):
            for found in word.findall(chunk):
                if any(map(str.isalpha, found)):
                    self.add(letters.plain(found, "folded"), firsts[raw], count=count)


def _word_pattern(chunks: list[str]) -> re.Pattern[str]:
    """Hyphens, apostrophes and colons join letters. At an edge, the last two count if the text uses them so."""
    text = " ".join(chunks)
    inside = (char for char in set(text) if unicodedata.category(char)[0] in "LMN" or char in "\u200c\u200d")
    letter = f"[a{re.escape(''.join(sorted(inside)))}]"
    opening = len(re.findall(f"(?<!{letter})['‘](?={letter})", text))
    closing = len(re.findall(f"[.,?!][{_APOSTROPHES}](?!{letter})", text))
    edged, known = re.findall(f"({letter}+)[{_APOSTROPHES}](?!{letter})", text), set(chunks)
    are_quotes = opening and (
        "‘" in text or 4 * closing >= opening or 2 * sum(each in known for each in edged) > len(edged)
    )
    is_length = len(re.findall(f"{letter}:{letter}", text)) > len(re.findall(f"{letter}:(?!{letter})", text)) / 2
    edge, colon = "" if are_quotes else _APOSTROPHES, ":" * is_length
    joints = re.escape(_HYPHENS + _APOSTROPHES + colon)
    return re.compile(f"[{edge} ]?{letter}+(?:(?!--)[{joints}]{{1,2}}{letter}+)*[{edge}{colon} ]?")
