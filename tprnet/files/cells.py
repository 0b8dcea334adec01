"""What linguists write in a cell besides a form: gaps, variants, stars, remarks and counts."""

import re
from collections.abc import Sequence
from itertools import filterfalse

from tprnet.errors import InputError
from tprnet.files.workbooks import NO_VALUE, NotText, cell_name

_MISSING = re.compile(r"[-‐‑–—―−]*|\?+|(?i:n/a)")
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|N/A|DIV/0!|NUM!|NULL!|SPILL!|CALC!|ERROR!)|Err:\d+")
_REMARK = re.compile(r"(?<=\S)\s+(\([^()]*\)|\[[^][]*\])")
_BETWEEN_VARIANTS = ("/", ",", ";", " ~ ", " or ")
_GROUP_MARK = "[.,'’ \u00a0\u202f]"
_GROUPED = re.compile(rf"[1-9]\d{{0,2}}({_GROUP_MARK}\d{{3}})+")
_NOTATION = re.compile(r"[\n(\[/,;*#]|^[-‐‑–—―−?]|Err:| ~ | or ")


def is_bare(cell: str) -> bool:
    """Whether a cell is plainly one form, and nothing more."""
    return type(cell) is str and (cell.isalpha() or bool(cell and not _NOTATION.search(cell)))


def are_bare(cells: Sequence[str]) -> bool:
    return set(map(type, cells)) == {str} and all(map(is_bare, filterfalse(str.isalpha, cells)))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def check_cell(name: str, line: int, column: int, role: str, cell: str) -> None:
    if not cell:
        raise InputError(f"{name}, line {line}: the {role} cell is empty. Fill it in, or delete the row.")
    if "\n" in cell or "\t" in cell:
        raise InputError(
            f"{name}, line {line}: the {role} cell has a line break or a tab. Remove it, or close its quotes."
        )
    if type(cell) is NotText or _SPREADSHEET_ERROR.fullmatch(cell):
        remedy = "That is not text. Format the column as text, and type it again"
        remedy = "Open the workbook in a spreadsheet, and save it" if cell == NO_VALUE else remedy
        raise InputError(
            f"{name}, line {line}: the {role} cell holds {cell} (cell {cell_name(line, column)}). {remedy}."
        )


def without_remarks(cell: str) -> str:
    """
    >>> without_remarks("luluto (rare) / lutluto [old]")
    'luluto / lutluto'
    """
    return _REMARK.sub("", cell) if "(" in cell or "[" in cell else cell


def variant_separators(outputs: Sequence[str]) -> list[str]:
    """Those that part variants in a column. One that most of its cells have is part of the pattern."""
    filled = [without_remarks(cell) for cell in outputs if not is_missing(cell)]
    return [each for each in _BETWEEN_VARIANTS if 2 * sum(each in cell for cell in filled) <= len(filled)]


def variants(stem: str, output: str, separators: Sequence[str]) -> list[str]:
    found = [output]
    for separator in (each for each in separators if each in output and each not in stem):
        found = [part.strip() for form in found for part in form.split(separator)]
    return [form for form in found if not is_missing(form)]


def read_counts(name: str, lines: Sequence[int], cells: Sequence[str]) -> list[float]:
    """A blank is 1. In text, a comma or a point groups thousands if it can throughout the column."""
    if "".join(cells).isdecimal() and max(map(len, cells)) < 15:
        return [float(cell or 1) for cell in cells]
    grouped = all(_GROUPED.fullmatch(cell) for cell in cells if type(cell) is str and re.search(_GROUP_MARK, cell))
    counts = []
    for line, cell in zip(lines, cells, strict=True):
        try:
            count = float(
                (re.sub(_GROUP_MARK, "", cell) if grouped and type(cell) is str else cell.replace(",", ".")) or 1
            )
        except ValueError:
            count = -1
        if not 0 <= count < 1e15:
            raise InputError(
                f"{name}, line {line}: the count {cell!r} is not a number from 0 up. Mend it, or add --count-column 0."
            )
        counts.append(count)
    return counts
