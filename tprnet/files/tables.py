"""Turning a text file, a workbook or a data frame into rows of cells."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from tprnet.errors import InputError
from tprnet.files.delimited import Row, text_rows
from tprnet.files.sources import Source, decoded, read_source
from tprnet.files.workbooks import NotText, as_cell, is_workbook, workbook_rows
from tprnet.forms.letters import BLANKS, visible


@dataclass(frozen=True)
class Table:
    """The rows that are not empty, read as they are asked for. Cells are trimmed and in NFC."""

    name: str
    rows: Iterator[Row]
    notes: list[str] = field(default_factory=list)
    permissions: int = 0o666


def read_table(
    source: Source, encoding: str | None = None, sheet: str | None = None, spaces_separate: bool = True
) -> Table:
    """Read a path, an open file, or `-` for standard input."""
    name, data, permissions = read_source(source)
    notes: list[str] = []
    if isinstance(data, bytes) and is_workbook(data):
        rows = trimmed(workbook_rows(name, data, sheet, notes))
    else:
        lines = io.StringIO(visible(decoded(name, data, encoding)), newline=None)
        split = text_rows(name, map(str.removesuffix, lines, repeat("\n")), spaces_separate=spaces_separate)
        rows = ((line, cells) for line, raw in split if any(cells := tuple(map(str.strip, raw, repeat(BLANKS)))))
    if (first := next(rows, None)) is None:
        raise InputError(f"{name} has no rows. Put one stem and its output on each line.")
    return Table(name, chain([first], rows), notes, permissions)


def is_frame(data: object) -> bool:
    """Whether `data` is a DataFrame of pandas or polars."""
    return hasattr(data, "columns") and hasattr(data, "to_numpy")


def frame_table(frame: Any) -> Table:
    """Columns that pandas or polars merely numbered have no header."""
    names = list(map(str, frame.columns))
    numbered = all(name.removeprefix("column_").isdecimal() for name in names)
    rows = frame.rows() if hasattr(type(frame), "rows") else frame.to_numpy(dtype=object, na_value=None)
    return _table("the DataFrame", [] if numbered else names, rows)


def record_table(records: Iterator[Mapping[Any, Any]]) -> Table:
    """Rows as `csv.DictReader` gives them."""
    listed = list(records)
    if not all(isinstance(record, Mapping) for record in listed):
        raise InputError("Some pairs are dicts and some are not. Give them all in one way.")
    keys = list(dict.fromkeys(chain.from_iterable(listed)))
    return _table("the records", list(map(str, keys)), (map(record.get, keys) for record in listed))


def trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    for line, raw in rows:
        cells = tuple(cell if type(cell) is NotText else visible(cell).strip(BLANKS) for cell in raw)
        if any(cells):
            yield line, cells


def _table(name: str, header: list[str], rows: Iterable[Iterable[Any]]) -> Table:
    cells = ([as_cell(" ".join(c) if isinstance(c, list | tuple) else c) for c in row] for row in rows)
    return Table(name, trimmed(enumerate(chain([header] if header else [], cells), 1)))
