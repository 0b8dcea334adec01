"""Reading a list of stems or words of any length, in constant memory."""

import contextlib
import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import IO, NamedTuple

import webencodings

from tprnet.forms import limits, tables
from tprnet.forms.columns import named_column
from tprnet.forms.reading import check_cell, data_rows

_CHUNK = 1 << 16
_LONGEST_LINE = 1 << 20


class Listed(NamedTuple):
    word: str
    tags: str | None


def read_word_list(path: str, encoding: str = "utf-8", role: str = "stem") -> Iterator[Listed]:
    """One word a line, perhaps with tags in the last column; or a table whose header names the `role`."""
    name = tables.STANDARD_INPUT if path == "-" else path
    with (
        tables.reading_errors(name),
        contextlib.nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file,
    ):
        first = file.read(_CHUNK)
        if tables.is_workbook(first):
            raw = tables.workbook_rows(name, first + file.read(limits.FILE_BYTES), None, [])
        else:
            raw = tables.text_rows(name, _lines(name, first, file, encoding), spaces_separate=False)
        rows = tables.trimmed(raw)
        if (top := next(rows, None)) is None:
            return
        # Alone on its line, `base` or `word` may be a word to learn from; only these two are taken as headings.
        alone = sum(map(bool, top[1])) == 1 and "".join(top[1]).casefold() not in ("stem", "lemma")
        at = None if alone else named_column(role, top[1])
        tags_at = -1 if at is None else named_column("tags", top[1])
        column = next(n for n, cell in enumerate(top[1]) if cell) if at is None else at
        for line, cells in data_rows(chain([top], rows), None if at is None else top[1]):
            word = cells[column] if column < len(cells) else ""
            check_cell(name, line, role, word)
            yield Listed(word, cells[tags_at] if tags_at is not None and len(cells) > max(tags_at, 1) else None)


def _lines(name: str, first: bytes, file: IO[bytes], encoding: str) -> Iterator[str]:
    count, rest = 0, ""
    try:
        for text in webencodings.iter_decode(chain([first], iter(lambda: file.read(_CHUNK), b"")), encoding, "strict")[
            0
        ]:
            *lines, rest = re.split("\r\n|\n|\r(?!$)", rest + tables.decode_text(name, text, encoding))
            count += len(lines)
            limits.check(len(rest), _LONGEST_LINE, name + " has a line of {} characters", "Give one word a line.")
            yield from lines
    except (LookupError, UnicodeDecodeError) as error:
        raise tables.encoding_error(name, encoding, error, count) from None
    yield rest
