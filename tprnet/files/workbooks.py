"""Reading a sheet of a workbook as its user sees it."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from tprnet.errors import InputError
from tprnet.files.delimited import Row

NO_VALUE = "a formula with no stored value"
_UNCALCULATED = re.compile(rb"<c ([^>]*)>\s*<f\b(?:[^>]*/>|[^<]*</f>)\s*(?:<v\s*/>|<v></v>)?\s*</c>")


class NotText(str):
    """A cell that holds a boolean, a date, a number or an error."""


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def as_cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return NotText(int(value) if isinstance(value, float) and value.is_integer() else value)


def workbook_rows(name: str, data: bytes, sheet: str | None, notes: list[str]) -> Iterator[Row]:
    """The first visible sheet that has two columns. A merged cell's value stands in each of its rows."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    is_ods = data[30:38] == b"mimetype"  # calamine cannot list its merged cells
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {', '.join(book.sheet_names)}.")
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=not is_ods) for title in ([sheet] if sheet else visible)
        ]
    except CalamineError as error:
        raise InputError(f"{name} is not a workbook that can be read ({error}). Save it as xlsx or TSV.") from None
    filled = [each for each in sheets if each.height]
    if not filled:
        return
    chosen = next((each for each in filled if each.width > 1), filled[0])
    if len(filled) > 1:
        notes.append(f"The sheet {chosen.name!r} was read; --sheet picks another.")
    rows = [
        [NotText(cell.value) if isinstance(cell, CellError) else as_cell(cell) for cell in row]
        for row in chosen.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for row, column in _uncalculated(data, chosen.name):
        if row < len(rows):
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = NotText(NO_VALUE)
    for (top, column), (bottom, _) in () if is_ods else chosen.merged_cell_ranges:
        for cells in rows[top + 1 : bottom + 1]:
            cells[column : column + 1] = rows[top][column : column + 1]
    yield from enumerate(rows, 1)


def cell_name(line: int, column: int) -> str:
    """
    >>> cell_name(5, 1), cell_name(2, 26)
    ('B5', 'AA2')
    """
    return (cell_name(0, column // 26 - 1)[:-1] if column >= 26 else "") + f"{chr(ord('A') + column % 26)}{line}"


def _uncalculated(data: bytes, title: str) -> Iterator[tuple[int, int]]:
    """The rows and columns, from 0, of an xlsx sheet's formulas that have no value. Calamine reads them as empty."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{p}")) for p in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        entry = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == title)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        text = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    for attributes in _UNCALCULATED.findall(text):
        # A formula whose stored value is the empty string has the type `str`.
        if b't="str"' not in attributes and (place := re.search(rb'\br="([A-Z]+)(\d+)"', attributes)):
            yield int(place[2]) - 1, sum((letter - 64) * 26**at for at, letter in enumerate(place[1][::-1])) - 1
