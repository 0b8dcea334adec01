"""Foma's notation, and a script that is built up one definition at a time.

`X` is any segment. What a rule needs to know of a segment's context is a `Note`, a symbol just before that segment.
"""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence

from tprnet.errors import printable
from tprnet.forms.inventory import Inventory

NOTHING = "[0 - 0]"  # the language with no strings
Context = tuple[str, str]  # all that comes before a segment, and all from that segment on
_LETTER = re.compile("(?s).[\u0300-\u036f\u1ab0-\u1abe\u1dc0-\u1dff\u20d0-\u20f0\ufe20-\ufe2d]*")
_CHUNK = 100  # foma's time for a union grows with the square of its terms


class Unwritable(Exception):
    """Part of a grammar has no form as rules. The message names the part."""


def symbol(text: str) -> str:
    """
    >>> print(*map(symbol, ["a", "ng", "0", '"']))
    a "ng" "0" %"
    """
    if re.fullmatch("[a-z]", text):
        return text
    return escaped(text) if re.search(r'["\\]', text) else f'"{text}"'


def escaped(text: str) -> str:
    return "".join(f"%{char}" for char in text)


def letters(text: str) -> list[str]:
    """Foma reads a letter and its combining marks as one symbol."""
    return _LETTER.findall(text)


def spelled(text: str) -> str:
    return f"{{{text}}}" if text.isascii() and text.isalpha() else " ".join(map(symbol, letters(text))) or "0"


def union(terms: Iterable[str], separator: str = " | ") -> str:
    listed = list(dict.fromkeys(term for term in terms if term != NOTHING))
    if len(listed) > _CHUNK:
        return union((union(listed[at : at + _CHUNK], separator) for at in range(0, len(listed), _CHUNK)), separator)
    return (
        NOTHING
        if not listed
        else listed[0]
        if len(listed) == 1 and " " not in listed[0]
        else f"[{separator.join(listed)}]"
    )


def both(terms: Iterable[str]) -> str:
    listed = [term for term in dict.fromkeys(terms) if term != "X*"]
    listed = [NOTHING] if NOTHING in listed else listed
    return "X*" if not listed else listed[0] if len(listed) == 1 else f"[{' & '.join(f'[{t}]' for t in listed)}]"


def in_a_row(*terms: str) -> str:
    return " ".join(filter(None, terms)) or "0"


def tidied(expression: str) -> str:
    """
    >>> tidied('[[[a | "["]] [b]* [..]]')
    '[a | "["] b* [..]'
    """
    groups: list[list[tuple[str, str]]] = [[]]  # each item as it is written, and without its own brackets
    for token in re.findall(r'(?s)`\[|\[\.\.\]|"[^"]*"|(?:%.)+|\w+|.', expression):
        if token in ("[", "`["):
            groups.append([(token, token)])
        elif token == "]":
            (opening, _), *items = groups.pop()
            inside = "".join(text for text, _ in items)
            groups[-1].append(
                items[0] if len(items) == 1 else (f"{opening}{inside}]", inside if opening == "[" else f"`[{inside}]")
            )
        else:
            groups[-1].append((token, token))
    return groups[0][0][1] if len(groups[0]) == 1 else "".join(text for text, _ in groups[0])


def comment(text: str) -> str:
    return "\n".join(f"# {line}" for each in printable(text).splitlines() for line in textwrap.wrap(each, 110) or [""])


class Script:
    """The definitions so far. `segments` are all that a stem or a word may have."""

    def __init__(self, inventory: Inventory, segments: Sequence[str]) -> None:
        self.inventory, self.segments = inventory, segments
        self.classes: list[str] = []
        self.lines: list[str] = []
        self.notes: dict[str, None] = {}
        self.uses_flags = False
        self._names: dict[object, str] = {}

    def define(self, name: str, body: str, remark: str = "", key: object = None) -> str:
        """Returns the name, which is made unique. What has been defined under a `key` is not defined again."""
        if key is None or key not in self._names:
            self.lines.append(self._definition(name, body, remark, key := key or object()))
        return self._names[key]

    def once(self, name: str, body: Callable[[], str], remark: str = "") -> str:
        return self._names[name] if name in self._names else self.define(name, body(), remark, name)

    def heading(self, text: str) -> None:
        self.lines.append(f"\n{comment(text)}")

    def note(self, name: str) -> str:
        self.notes[written := f'"<{name}>"'] = None
        return written

    def among(self, segments: Iterable[str], name: str = "") -> str:
        """Any one of some segments, with its notes."""
        members = list(segments)
        if len(members) < 2 or not name:
            return f"[Note* {union(map(symbol, members))}]" if members else NOTHING
        if (key := ("class", name)) not in self._names:
            self.classes.append(self._definition(name, f"Note* {union(map(symbol, members))}", "", key))
        return self._names[key]

    def having(self, name: str) -> str:
        """The class of the segments that have a property of their own."""
        if name == "segment":
            return "X"
        return self.among((each for each in self.segments if name in self.inventory.properties_of(each)), name)

    def noted(self, name: str) -> str:
        return f"[Note* {self.note(name)} X]"

    def noting(self, name: str, contexts: Iterable[Context]) -> str:
        """A rule that puts a note on each segment that is in one of the contexts."""
        written = []
        for left, right in (each for each in contexts if NOTHING not in each):
            left = f"[.#. | Segment]{left[2:]}" if f"{left} ".startswith("X* ") else f".#. {left}"
            written.append(f"{left} _ " + (right.removesuffix(" X*") if right.endswith(" X*") else f"{right} .#."))
        return f"[[..] -> {self.note(name)} || {' , '.join(written)}]" if written else "X*"

    def _definition(self, name: str, body: str, remark: str, key: object) -> str:
        words = re.findall("[A-Za-z0-9]+", name.replace("◌", "mark ").encode("ascii", "backslashreplace").decode())
        plain, taken = (
            "".join(word[0].upper() + word[1:] for word in words),
            {*self._names.values(), "X", "Note", "Segment", "Grammar"},
        )
        plain = plain if plain[:1].isalpha() else f"Class{plain}"
        self._names[key] = next(
            each for n in range(len(taken) + 1) if (each := plain + f"x{n + 1}" * bool(n)) not in taken
        )
        return f"{comment(remark)}\n" * bool(remark) + f"define {self._names[key]} {body};"
