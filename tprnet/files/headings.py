"""What a column's heading says of it, and which row is a table's header."""

import re
from collections.abc import Collection, Sequence
from statistics import fmean

from tprnet.files.delimited import Row
from tprnet.forms.likeness import NUMBER, are_alike, holds_a_pair

# Headings for each role, the likeliest first.
_HEADINGS = {
    "stem": "stem lemma base root singular sg input simplex unreduplicated underlying ur word source src",
    "output": "output reduplicated reduplication redup red plural pl form inflected derived surface sr "
    "target tgt result",
    "tags": "tags tag features feats msd unimorph cell",
    "count": "count frequency freq tokens n",
    "gloss": "gloss meaning translation english definition",
    "category": "function aspect tense mood",
    "variant": "variant alternative alternate alt",
    "other": "note comment id evidence page language speaker date ipa pronunciation transcription transliteration "
    "romanization romanisation segmented segmentation example pattern probability attested line",
}


def cell_at(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def column_of(rows: Sequence[Row], column: int) -> list[str]:
    return [cells[column] if column < len(cells) else "" for _, cells in rows]


def words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", heading.casefold())


def roles_of(heading: str) -> list[tuple[str, int]]:
    """The roles that a heading's words name, each with its rank among that role's headings."""
    words = words_of(heading)
    return [
        (role, rank + (0 if len(words) == 1 else 100))
        for word in words[:3]
        for role, listed in _HEADINGS.items()
        for rank, known in enumerate(listed.split())
        if word in (known, known + "s") and (len(known) > 1 or len(heading) == 1)
    ]


def role_of(heading: str) -> str | None:
    return next((role for role, _ in roles_of(heading)), None)


def named_column(role: str, headings: Sequence[str], taken: Collection[int] = ()) -> int | None:
    found = [(rank, c) for c, heading in enumerate(headings) for its, rank in roles_of(heading)[:1] if its == role]
    if role in ("tags", "count"):  # "page count" or "cell phone" must not change the model
        found = [(rank, column) for rank, column in found if rank < 100]
    return next((column for _, column in sorted(found) if column not in taken), None)


def header_row(rows: list[Row], wide: list[int], names: list[str], forced: bool) -> int | None:
    """The header: a row of known headings above the data, or a first row unlike all that follow.

    `wide` are the rows that have several cells, and `names` the headings that the user asked for.
    """
    wanted = {name.strip().casefold() for name in names}
    likely = None
    for index in wide[:10]:
        cells = rows[index][1]
        roles = set(filter(None, map(role_of, cells)))
        if {"stem", "output"} <= roles or (wanted and wanted <= {cell.casefold() for cell in cells}):
            return index
        if len(roles) < 2 and _is_data(cells, [rows[below][1] for below in wide[:20] if below > index]):
            break
        if roles and (likely is None or len(roles) > 1):
            likely = index
    if likely is not None or forced:
        return wide[0] if likely is None else likely
    first, *others = (rows[index][1] for index in wide[:30])
    if len(others) < 2 or fmean(map(holds_a_pair, others)) < 0.8:
        return None
    numbered = any(
        first[c] and not NUMBER.fullmatch(first[c]) and all(cell_at(cells, c).isdecimal() for cells in others)
        for c in range(len(first))
    )
    capitals = all(cell[:1].isupper() for cell in first if cell) and not any(c[0][:1].isupper() for c in others)
    strange = set("".join(first[:2]).casefold()) - set("".join(map("".join, others)).casefold())
    forms = [c for c in range(1, min(len(first), 12)) if fmean(are_alike(r[0], cell_at(r, c)) for r in others) > 0.5]
    paradigm = len(forms) > 1 and not any(are_alike(first[0], first[c]) for c in forms)
    return wide[0] if numbered or paradigm or (not holds_a_pair(first) and (capitals or strange)) else None


def _is_data(cells: Sequence[str], below: list[Sequence[str]]) -> bool:
    """Whether a row holds a pair. The headings of a paradigm's cells may be alike too, beside a heading over stems."""

    def has_forms(row: Sequence[str], stem: int) -> bool:
        return any(are_alike(cell_at(row, stem), cell) for column, cell in enumerate(row[:12]) if column != stem)

    stem = named_column("stem", cells)
    if stem is None or len(words_of(cells[stem])) > 2 or has_forms(cells, stem):
        return holds_a_pair(cells)
    return holds_a_pair(cells) and 2 * sum(has_forms(row, stem) for row in below) <= len(below)
