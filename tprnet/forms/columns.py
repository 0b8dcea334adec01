"""Finding a table's header, and which columns hold the stems, outputs, tags and counts."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations
from statistics import fmean

from tprnet.errors import InputError
from tprnet.forms.tables import Row

Choice = str | int | None  # a column's heading, or its number from 1

# Headings for each role, the likeliest first.
_HEADINGS = {
    "stem": "stem lemma base root singular sg input simplex unreduplicated underlying ur word source src",
    "output": "output reduplicated reduplication redup red plural pl form inflected derived surface sr "
    "target tgt result",
    "tags": "tags tag features feats msd unimorph cell",
    "count": "count frequency freq tokens n",
    "other": "gloss meaning translation english note comment id evidence page language",
}
_UNIMORPH = re.compile(r"[A-Z0-9][A-Za-z0-9.+_/(){},:*-]*(; ?[A-Za-z0-9.+_/(){},:*-]+)*;?")
_NUMBER = re.compile(r"[-+(]?[\d.,/: -]+[a-z]?[).]?")
_RELATED = 0.5  # the likeness from which two cells look like a stem and its output


@dataclass(frozen=True)
class Columns:
    """Column numbers from 0, and where the data start."""

    roles: Mapping[str, int]
    header: Sequence[str] | None
    first_row: int
    order_is_stated: bool  # a heading or an option, not position, says which column is the stem

    def __str__(self) -> str:
        def label(column: int) -> str:
            heading = self.header[column] if self.header and column < len(self.header) else ""
            return f"column {column + 1}" + (f" ({heading})" if heading else "")

        plural = {"stem": "stems", "output": "outputs", "tags": "tags", "count": "counts"}
        return "Read " + ", ".join(f"{plural[role]} from {label(at)}" for role, at in self.roles.items()) + "."


def find_columns(name: str, rows: list[Row], chosen: Mapping[str, Choice], header: bool | None) -> Columns:
    """Work out a table's layout from its first rows and the user's choices."""
    wide = [n for n, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1 and not cells[0].startswith("##")]
    if not wide:
        raise InputError(
            f"{name}, line {rows[0][0]}: there is only one column. "
            "Put a stem and its output on each line, with a tab, comma or semicolon between them."
        )
    names = [choice for choice in chosen.values() if isinstance(choice, str) and not choice.isdecimal()]
    at = None if header is False else _header_row(rows, wide, names, forced=bool(header))
    first = _first_data_row(rows, wide[0]) if at is None else at + 1
    body = [cells for _, cells in rows[first:] if sum(map(bool, cells)) > 1]
    if not body:
        raise InputError(f"{name} has a header but no pairs. Put one stem and its output on each line.")
    headings = None if at is None else rows[at][1]
    if headings and all(len(cells) == len(headings) + 1 and cells[0].isdecimal() for cells in body):
        headings = ["", *headings]  # R leaves its row numbers without a heading

    width = max(map(len, body))
    roles = {role: _chosen(name, choice, headings, width) for role, choice in chosen.items() if choice not in _NONE}
    if len(set(roles.values())) < len(roles):
        raise InputError(f"{name}: one column was chosen for two purposes. Choose different columns.")
    for role in ("stem", "output", "tags", "count"):
        if chosen.get(role) is None and (column := named_column(role, headings or [], roles.values())) is not None:
            roles[role] = column
    stated = "stem" in roles or "output" in roles
    if "stem" not in roles or "output" not in roles:
        roles |= _likeliest_pair(name, body, roles)
    if chosen.get("tags") is None and "tags" not in roles:
        unnamed = [c for c in range(width) if c not in roles.values() and not _role(_cell(headings or [], c))]
        roles |= next(({"tags": c} for c in unnamed if _are_tags([_cell(cells, c) for cells in body])), {})
    ordered: dict[str, int] = {role: roles[role] for role in ("stem", "output", "tags", "count") if role in roles}
    return Columns(ordered, headings, first, stated)


_NONE = (None, 0, "0")  # 0 asks for no such column


def likeness(first: str, second: str) -> float:
    """The share of the shorter form that the longer one repeats, in order."""
    first, second = (text.replace(" ", "").casefold()[:60] for text in (first, second))
    if not first or not second:
        return 0.0
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    shorter = min(len(first), len(second))
    return sum(block.size for block in blocks if block.size >= min(2, shorter)) / shorter


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", heading.casefold())


def _role(heading: str) -> tuple[str, int] | None:
    """The role that a heading names, and its rank among that role's headings."""
    for word in _words(heading)[:3]:
        for role, listed in _HEADINGS.items():
            for rank, known in enumerate(listed.split()):
                if word in (known, known + "s") and (len(known) > 1 or len(heading) == 1):
                    return role, rank + (0 if len(_words(heading)) == 1 else 100)
    return None


def named_column(role: str, headings: Sequence[str], taken: Collection[int] = ()) -> int | None:
    found = [(named[1], c) for c, h in enumerate(headings) if (named := _role(h)) and named[0] == role]
    if role in ("tags", "count"):  # "page count" or "cell phone" must not change the model
        found = [(rank, column) for rank, column in found if rank < 100]
    return next((column for _, column in sorted(found) if column not in taken), None)


def _best_likeness(cells: Sequence[str]) -> float:
    texts = [cell for cell in cells[:12] if cell and not _NUMBER.fullmatch(cell)]
    return max((likeness(*two) for two in combinations(texts, 2)), default=0.0)


def _header_row(rows: list[Row], wide: list[int], names: list[str], forced: bool) -> int | None:
    """The header: a row of known headings above the data, or a first row unlike all that follow."""
    wanted = {name.strip().casefold() for name in names}
    likely = None
    for index in wide[:10]:
        cells = rows[index][1]
        roles = {named[0] for named in map(_role, cells) if named}
        if {"stem", "output"} <= roles or (wanted and wanted <= {cell.casefold() for cell in cells}):
            return index
        if _best_likeness(cells) >= _RELATED and len(roles) < 2:
            break
        if roles and (likely is None or len(roles) > 1):
            likely = index
    if likely is not None or forced:
        return wide[0] if likely is None else likely
    first, *others = (rows[index][1] for index in wide[:30])
    numbered = any(
        _cell(first, c) and not _NUMBER.fullmatch(first[c]) and all(_cell(cells, c).isdecimal() for cells in others)
        for c in range(len(first))
    )
    capitals = all(cell[:1].isupper() for cell in first if cell) and not any(c[0][:1].isupper() for c in others)
    strange = set("".join(first[:2]).casefold()) - set("".join(map("".join, others)).casefold())
    unlike = _best_likeness(first) < _RELATED and (capitals or bool(strange))
    related = len(others) > 1 and fmean(_best_likeness(cells) >= _RELATED for cells in others) >= 0.8
    return wide[0] if related and (unlike or numbered) else None


def _first_data_row(rows: list[Row], first_wide: int) -> int:
    """With no header, a lone word above the data is a pair that lacks its output, and not a title."""
    for index, (_, cells) in enumerate(rows[:first_wide]):
        text = "".join(cells)
        if " " not in text and not text.startswith("#") and not text[0].isupper():
            return index
    return first_wide


def _chosen(name: str, choice: Choice, headings: Sequence[str] | None, width: int) -> int:
    text = str(choice).strip().casefold()
    known = [heading.casefold() for heading in headings or []]
    if isinstance(choice, str) and text in known:
        return known.index(text)
    if text.isdecimal() and 1 <= int(text) <= width:
        return int(text) - 1
    named = f"one of {', '.join(filter(None, headings))}, or " if headings else ""
    raise InputError(f"{name} has no column {choice!r}. Choose {named}a number from 1 to {width}.")


def _likeliest_pair(name: str, body: list[list[str]], roles: Mapping[str, int]) -> dict[str, int]:
    """The first two columns of words, unless two others are much more alike."""
    body = body[:40]
    filled = [c for c in range(min(max(map(len, body)), 20)) if any(_cell(cells, c) for cells in body)]
    free = [c for c in filled if c not in roles.values()]
    wordy = [c for c in free if 2 * sum(bool(_NUMBER.fullmatch(_cell(cells, c))) for cells in body) < len(body)]
    if "stem" in roles or "output" in roles:
        pairs = [(roles.get("stem", c), roles.get("output", c)) for c in wordy or free]
    else:
        pairs = list(combinations(wordy if len(wordy) > 1 else free, 2))
    if not pairs:
        raise InputError(f"{name} has no column left for the stems or the outputs. It needs one for each.")
    if len(pairs) > 1:
        scores = [fmean(likeness(_cell(cells, a), _cell(cells, b)) for cells in body) for a, b in pairs]
        pairs = [pair for pair, score in zip(pairs, scores, strict=True) if score >= max(scores) - 0.25]
    return {"stem": pairs[0][0], "output": pairs[0][1]}


def _are_tags(cells: list[str]) -> bool:
    """UniMorph tags are in capitals, and either have semicolons or recur. Glosses do neither."""
    filled = list(filter(None, cells))
    shaped = [cell for cell in filled if _UNIMORPH.fullmatch(cell) and re.match(r"[A-Z][A-Z0-9.]*(;|$)", cell)]
    if 10 * len(shaped) < 9 * len(cells):
        return False
    return any(";" in cell for cell in shaped) or 1 < len(set(shaped)) <= len(shaped) / 2
