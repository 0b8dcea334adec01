"""Finding the columns that hold tags, where no heading says so."""

import re
from collections.abc import Sequence

from tprnet.files.headings import cell_at, role_of

_UNIMORPH = re.compile(r"(?=[A-Z][A-Z0-9.]*([;:(]|$))[A-Za-z0-9.+_/(){},:*-]+(; ?[A-Za-z0-9.+_/(){},:*-]+)*;?")
_SAMPLE = 200


def tag_columns(
    rows: list[Sequence[str]], headings: Sequence[str], stem: int, output: int, free: list[int]
) -> list[int]:
    """A column of UniMorph tags; or else the columns of a few values that tell a stem's outputs apart."""
    roles = {column: role_of(headings[column]) for column in free}
    for column in free:
        if roles[column] in (None, "category") and are_tags([cell_at(cells, column) for cells in rows[:_SAMPLE]]):
            return [column]
    stems = [cell_at(cells, stem) for cells in rows] if free else []
    if "category" not in roles.values() and 10 * (len(stems) - len(set(stems))) < len(rows):
        return []
    values = {c: [cell_at(cells, c) for cells in rows] for c in free if roles[c] not in ("other", "stem", "count")}
    few = [column for column, cells in values.items() if 1 < len(set(cells)) <= len(rows) / 2]
    found = [column for column in few if roles[column] == "category"]
    if len(few) == len(found):
        return found
    outputs = [cell_at(cells, output) for cells in rows]

    def clashes(columns: list[int]) -> int:
        """How many outputs share their stem and these columns' values with another."""
        key = [stems, *map(values.__getitem__, columns)]
        return len(set(zip(*key, outputs, strict=True))) - len(set(zip(*key, strict=True)))

    # Columns are dropped while they are not needed, those with the most values first.
    if (before := clashes(found)) < max(2, len(rows) / 10) or 5 * (least := clashes(few)) > before:
        return found
    for column in sorted(set(few) - set(found), key=lambda column: -len(set(values[column]))):
        if clashes(rest := [other for other in few if other != column]) <= least + before / 10:
            few = rest
    return few


def are_tags(cells: list[str]) -> bool:
    """UniMorph tags are in capitals, and either have several parts or recur. Glosses do neither."""
    shaped = list(filter(_UNIMORPH.fullmatch, cells))
    if 10 * len(shaped) < 9 * len(cells):
        return False
    return any(";" in cell or ":" in cell for cell in shaped) or 1 < len(set(shaped)) <= len(shaped) / 2
