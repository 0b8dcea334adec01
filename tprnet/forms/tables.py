"""Turning a text file or a workbook into rows of cells."""

import contextlib
import csv
import io
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO

import webencodings

from tprnet.errors import InputError
from tprnet.forms import limits
from tprnet.forms.segmenter import nfc

Source = str | os.PathLike[str] | IO[bytes] | IO[str]
Row = tuple[int, list[str]]  # a line number and its cells

BLANKS = " \t\r\n\f\v\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff\x1a"
STANDARD_INPUT = "standard input"
_SPACES = {" ": re.compile(r"\s+"), "  ": re.compile(r"\s{2,}")}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_ARROW = re.compile(r"\s*(?:→|⟶|-+>|=>)\s*|\s+>\s+")
_SAMPLE = 200  # lines that decide the delimiter


class NotText(str):
    """A workbook cell that holds a boolean, a date or a number."""


@dataclass(frozen=True)
class Table:
    """The rows that are not empty, read as they are asked for. Cells are trimmed and in NFC."""

    name: str
    rows: Iterator[Row]
    notes: list[str] = field(default_factory=list)


def read_table(source: Source, encoding: str = "utf-8", sheet: str | None = None) -> Table:
    """Read a path, an open file, or `-` for standard input."""
    name, data = read_source(source)
    notes: list[str] = []
    if isinstance(data, bytes) and is_workbook(data):
        rows = trimmed(workbook_rows(name, data, sheet, notes))
    else:
        lines = io.StringIO(decode_text(name, data, encoding), newline=None)
        rows = trimmed(text_rows(name, (line.removesuffix("\n") for line in lines)))
    if (first := next(rows, None)) is None:
        raise InputError(f"{name} has no rows. Put one stem and its output on each line.")
    return Table(name, chain([first], rows), notes)


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


@contextlib.contextmanager
def reading_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', error)}. Check the path.") from None


def read_source(source: Source) -> tuple[str, bytes | str]:
    """A source's name for messages, and its content."""
    if source == "-":
        name, source = STANDARD_INPUT, sys.stdin.buffer
    elif isinstance(source, str | os.PathLike):
        name = os.fspath(source)
    elif hasattr(source, "read"):
        name = str(getattr(source, "name", "the input"))
    else:
        raise InputError(f"Expected a path or an open file, not {source!r:.60}.")
    with reading_errors(name):
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                data: bytes | str = file.read(limits.FILE_BYTES + 1)
        else:
            data = source.read(limits.FILE_BYTES + 1)
    limits.check(len(data), limits.FILE_BYTES, name + " has at least {} bytes", "Use a part of it.")
    return name, data


def decode_text(name: str, data: bytes | str, encoding: str) -> str:
    try:
        text = data if isinstance(data, str) else webencodings.decode(data, encoding, errors="strict")[0]
    except (LookupError, UnicodeDecodeError) as error:
        raise encoding_error(name, encoding, error) from None
    if "\0" in text:
        raise InputError(
            f"{name} is not text: it holds NUL bytes. Save it as TSV, CSV or xlsx; "
            "if it is UTF-16 with no byte-order mark, add --encoding utf-16le."
        )
    return text


def encoding_error(name: str, encoding: str, error: Exception, lines_before: int = 0) -> InputError:
    if not isinstance(error, UnicodeDecodeError):
        return InputError(f"--encoding {encoding} is unknown. Try utf-8, windows-1252 or macintosh.")
    line = lines_before + error.object[: error.start].count(b"\n") + 1
    return InputError(
        f"{name}, line {line}: this is not {encoding} text. Save the file as UTF-8 text or as xlsx, "
        "or name its encoding, as in --encoding windows-1252."
    )


def trimmed(rows: Iterable[Row]) -> Iterator[Row]:
    for line, raw in rows:
        cells = [cell if type(cell) is NotText else nfc(cell.strip(BLANKS)) for cell in raw]
        if any(cells):
            yield line, cells


def text_rows(name: str, lines: Iterator[str], spaces_separate: bool = True) -> Iterator[Row]:
    """Split lines, which have no line ends, into cells."""
    head = list(islice(lines, 1))
    declared = head and re.fullmatch(r'"?sep=([,;\t|])"?\s*', head[0])  # Excel's hint
    head = [""] if declared else head
    sample = list(filter(str.strip, head))
    for line in lines:
        head.append(line)
        sample += [line] if line.strip() else []
        if len(sample) == _SAMPLE:
            break
    lines, delimiter = chain(head, lines), declared[1] if declared else _delimiter(sample)
    if delimiter in ",;|":
        return _csv_rows(name, (line + "\n" for line in lines), delimiter)
    if delimiter == "\t":
        return _tsv_rows(lines, sample)
    splitter = _ARROW if delimiter == "→" else _SPACES.get(delimiter) if spaces_separate else None
    return ((n, splitter.split(line.strip(BLANKS)) if splitter else [line]) for n, line in enumerate(lines, 1))


def _delimiter(lines: list[str]) -> str:
    """A tab if half the lines have one; else what most lines have first; else spaces between two words."""
    lines = [line.strip(" \n") for line in lines if not line.startswith("#")] or lines
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return "\t"
    if 2 * sum(bool(_ARROW.search(line)) for line in lines) > len(lines):
        return "→"
    firsts = (re.search("[\t,;|]", _QUOTED.sub("", line)) for line in lines)
    votes = Counter(first[0] for first in firsts if first).most_common(1)
    if votes and 3 * votes[0][1] >= len(lines):
        return votes[0][0]
    if 2 * sum("  " in line for line in lines) > len(lines):
        return "  "
    return " " if 2 * sum(len(line.split()) == 2 for line in lines) > len(lines) else "\n"


def _csv_rows(name: str, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(cell.count("\n") > 1 and cell.endswith("\n") and delimiter in cell for cell in cells):
                raise csv.Error("a quotation mark is never closed")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}. Check the quotation marks there.") from None


def _tsv_rows(lines: Iterable[str], sample: list[str]) -> Iterator[Row]:
    """Quotation marks are literal, except where a program has plainly put them round a cell."""
    cells = [cell.strip() for line in sample if "\t" in line for cell in line.split("\t")]
    always = all(_QUOTED.fullmatch(cell) for cell in cells if re.search(r"[^\W\d]", cell) and cell != "NA")

    def unquoted(cell: str) -> str:
        needed = always or '""' in cell[1:-1] or "," in cell or ";" in cell
        return cell[1:-1].replace('""', '"') if needed and _QUOTED.fullmatch(cell) else cell

    for number, line in enumerate(lines, 1):
        row = line.split("\t")
        yield number, [unquoted(cell.strip()) for cell in row] if '"' in line else row


def workbook_rows(name: str, data: bytes, sheet: str | None, notes: list[str]) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {', '.join(book.sheet_names)}.")
        titles = [sheet] if sheet else book.sheet_names
        sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
    except CalamineError as error:
        raise InputError(f"{name} is not a workbook that can be read ({error}). Save it as xlsx or TSV.") from None
    filled = [each for each in sheets if each.height]
    if not filled:
        return
    chosen = next((each for each in filled if each.width > 1), filled[0])
    if len(filled) > 1:
        notes.append(f"The sheet {chosen.name!r} was read; --sheet picks another.")
    for number, row in enumerate(chosen.to_python(skip_empty_area=False), 1):
        whole = (int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row)
        yield number, [cell if isinstance(cell, str) else NotText(cell) for cell in whole]
