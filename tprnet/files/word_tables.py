"""The words of a table: which column has them, and whether its cells are entries or sentences."""

import re
from collections.abc import Sequence
from itertools import chain, islice
from typing import IO

from tprnet.errors import InputError
from tprnet.files.headings import cell_at, named_column, role_of, words_of
from tprnet.files.tables import read_table
from tprnet.files.vocabulary import Vocabulary
from tprnet.files.workbooks import NotText
from tprnet.forms.likeness import NUMBER

_HEAD, _TITLES = 40, 10  # the rows that decide the layout, and those that may stand above the header
_HEADINGS = "headword word wordform form lexeme lx entry token type text sentence utterance transcription"


def read_word_table(file: IO[bytes], field: str | None, encoding: str | None, words: Vocabulary) -> str:
    table = read_table(file, encoding, spaces_separate=False)
    rows = (row for row in table.rows if not row[1][0].startswith("#"))
    head = list(islice(rows, _HEAD))
    titles = (at for at, (_, cells) in enumerate(head[:_TITLES]) if _known(cells) and sum(map(bool, cells)) > 1)
    del head[: next(titles, 0)]
    width = max((len(cells) for _, cells in head), default=0)
    top = [cell_at(head[0][1], c) for c in range(width)]
    below = [[cell for _, cells in head[1:] or head if (cell := cell_at(cells, c))] for c in range(width)]
    numeric = [c for c, cells in enumerate(below) if cells and all(map(NUMBER.fullmatch, cells))]
    named = [c for c, cell in enumerate(top) if field and cell.casefold() == field.casefold()]
    known = _known(top)
    has_header = bool(
        named
        or known
        or (width > 1 and any(map(role_of, top)))
        or any(top[c] and not NUMBER.fullmatch(top[c]) for c in numeric)
    )
    if field and not named:
        if not (field.isdecimal() and 0 < int(field) <= width):
            raise InputError(f"{table.name} has no column {field!r}. Its first row is: {', '.join(top)}.")
        named = [int(field) - 1]
    headings = top if has_header else [""] * width
    stems = [c for c in [named_column("stem", headings)] if c is not None]
    others = [c for c in range(width) if c not in numeric and not role_of(headings[c]) and not _are_labels(below[c])]
    column = [*named, *known, *stems, *others, 0][0]
    gloss, count = (named_column(role, headings, [column]) for role in ("gloss", "count"))
    count = numeric[-1] if numeric and not has_header and width == 2 else count

    entries = ((n, cells) for n, cells in chain(head[has_header:], rows) if type(cell_at(cells, column)) is not NotText)
    if width and sum(cell.count(" ") for cell in below[column]) > len(below[column]):  # they are sentences
        words.add_text((line, cell_at(cells, column)) for line, cells in entries)
    for line, cells in entries:
        times = "" if count is None else re.sub(r"[, ]|\.0+$", "", cell_at(cells, count))
        meaning = "" if gloss is None else cell_at(cells, gloss)
        words.add(cell_at(cells, column), line, meaning, int(times) if times.isdecimal() else 1)
    return f"a table, from column {column + 1}" + (f" ({top[column]})" if has_header else "")


def _known(headings: Sequence[str]) -> list[int]:
    return [c for known in _HEADINGS.split() for c, heading in enumerate(headings) if words_of(heading) == [known]]


def _are_labels(cells: Sequence[str]) -> bool:
    """Such as speakers, times or the names of records."""
    return 3 * len(set(cells)) <= len(cells) or all(re.search(r":$|\d\d", cell) for cell in cells)
