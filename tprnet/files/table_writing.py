"""Writing rows as TSV, CSV or xlsx, in which no cell becomes a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from tprnet.errors import InputError, printable
from tprnet.files.writing import Target, write_atomically

_SHEET_ROWS = 1_048_576  # Excel's limit
_JOINER = "\u2060"  # shows as nothing, and tprnet's readers drop it; an apostrophe could be taken for a letter


def write_table(
    path: Target, header: Sequence[str], rows: Iterable[Sequence[object]], permissions: int = 0o666
) -> None:
    """The format follows the file's extension, and is TSV for any but `.csv` and `.xlsx`."""
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        write_atomically(path, _workbook(header, rows), permissions)
        return
    text = io.StringIO()
    text.write("\ufeff" * (suffix == ".csv"))  # by which Excel knows UTF-8
    writer = csv.writer(text, delimiter="," if suffix == ".csv" else "\t", lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_inert, row) for row in rows)
    write_atomically(path, text.getvalue(), permissions)


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return _JOINER * (cell.lstrip()[:1] in ("=", "+", "-", "@")) + (cell if cell.isprintable() else printable(cell))


def _workbook(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    import xlsxwriter

    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows, 1):
            if number == _SHEET_ROWS:
                raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows at most. Write TSV or CSV.")
            for column, cell in enumerate(row):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(number, column, cell)
        sheet.autofit()
    return data.getvalue()
