"""`read_words`: the words of a text, a list, a table, or a file from a linguist's own tools."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from tprnet.errors import InputError
from tprnet.files import fieldwork, sources, xml_formats
from tprnet.files.headings import cell_at, named_column, role_of, words_of
from tprnet.files.tables import read_table
from tprnet.files.vocabulary import Vocabulary
from tprnet.files.workbooks import NotText, is_workbook
from tprnet.forms.likeness import NUMBER

_HEAD = 40  # lines that decide the format
_WORD_HEADINGS = "headword word wordform form lexeme lx entry token type text sentence utterance transcription"
_COUNTED = re.compile(r"\s*(?:(\d+) +(\S+)|(\S+) +(\d+))\s*")


def read_words(source: sources.Source, field: str | None = None, *, encoding: str | None = None) -> Vocabulary:
    """A mapping from word to count. Its `notes` say which column, marker or tier was read; `field` picks another.

    >>> import io
    >>> dict(read_words(io.StringIO("Anak-anak makan; anak2 tidur. Makan!")))
    {'anak-anak': 1, 'makan': 2, 'anak2': 1, 'tidur': 1}
    """
    words = Vocabulary()
    if isinstance(source, str | os.PathLike) and (Path(source).is_dir() or Path(source).suffix == ".json"):
        name, note = str(source), fieldwork.read_cldf(Path(source), field, words)
    else:
        with sources.opened(source) as (name, file):
            words.permissions = sources.permissions(file)
            note = _read(name, sources.buffered(file), field, encoding, words)
    if not words:
        raise InputError(f"{name} has no words. It was read as {note}; --field picks another part of it.")
    words.notes.append(f"{name}: {len(words):,} different words, read as {note}.")
    return words


def is_for_tools(path: str) -> bool:
    """Whether a file's name says that it is in the format of some linguists' tool."""
    return os.path.isdir(path) or Path(path).suffix.lower() in (
        *xml_formats.SUFFIXES,
        ".sfm",
        ".db",
        ".conllu",
        ".json",
    )


def _read(name: str, file: IO[Any], field: str | None, encoding: str | None, words: Vocabulary) -> str:
    start, suffix = file.peek(256)[:256], Path(name).suffix.lower()  # type: ignore[attr-defined]
    if suffix in xml_formats.SUFFIXES or re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|lift|document|ANNOTATION_DOC)", start):
        return xml_formats.read_xml(name, file, field, words)
    if is_workbook(start):
        return _read_table(sources.named(file.read(), name), field, encoding, words)
    lines = sources.text_lines(name, file, encoding, wrapped=True)
    head = list(islice(lines, _HEAD))
    filled, lines = [line for _, line in head if line.strip() and line[0] != "#"], chain(head, lines)
    if suffix == ".conllu" or (filled and all(re.match(r"[\d.-]+(\t[^\t]*){9}$", line) for line in filled)):
        return fieldwork.read_conllu(name, lines, field, words)
    if filled and filled[0][0] == "\\":
        return fieldwork.read_toolbox(name, lines, field, words)
    if suffix in (".tsv", ".csv") or 2 * sum("\t" in line.strip() for line in filled) > len(filled):
        return _read_table(sources.named("\n".join(line for _, line in lines).encode(), name), field, None, words)
    if field:
        raise InputError(f"{name} is plain text, which has no field {field!r}. Leave out --field.")
    if filled and all(map(_COUNTED.fullmatch, filled)):
        for number, line in ((number, line) for number, line in lines if line.strip() and line[0] != "#"):
            if not (found := _COUNTED.fullmatch(line)):
                raise InputError(f"{name}, line {number}: this is not a word and its count, as the lines above are.")
            words.add(found[2] or found[3], number, count=int(found[1] or found[4]))
        return "words with their counts"
    words.add_text(lines)
    return "plain text"


def _read_table(file: IO[bytes], field: str | None, encoding: str | None, words: Vocabulary) -> str:
    table = read_table(file, encoding, spaces_separate=False)
    head = list(islice(rows := (row for row in table.rows if row[1][0][:1] != "#"), _HEAD))
    top, body = head[0][1] if head else (), [cells for _, cells in head[1:] or head]
    width = max((len(cells) for _, cells in head), default=0)
    numeric = [c for c in range(width) if all(NUMBER.fullmatch(cell_at(cells, c) or "0") for cells in body)]
    known = [c for heading in _WORD_HEADINGS.split() for c, cell in enumerate(top) if words_of(cell) == [heading]]
    named = [c for c, cell in enumerate(top) if cell.casefold() == (field or "").casefold() != ""]
    has_header = (
        bool(known or named)
        or (width > 1 and any(map(role_of, top)))
        or any(not NUMBER.fullmatch(cell_at(top, c) or "0") for c in numeric)
    )
    if field and not (named or (field.isdecimal() and 0 < int(field) <= width)):
        raise InputError(f"{table.name} has no column {field!r}. Its first row is: {', '.join(top)}.")
    stem = named_column("stem", top) if has_header else None
    others = (c for c in range(width) if c not in numeric and not (has_header and role_of(cell_at(top, c))))
    column = (
        next(chain(named, [int(field) - 1] if field and not named else known, [stem] * (stem is not None), others), 0)
        or 0
    )
    gloss, count = (named_column(role, top, [column]) if has_header else None for role in ("gloss", "count"))
    count = count if has_header or not numeric else numeric[-1]

    def entries() -> Iterator[tuple[int, Any]]:
        return (
            (line, cells)
            for line, cells in chain(head[has_header:], rows)
            if type(cell_at(cells, column)) is not NotText
        )

    if sum(cell_at(cells, column).count(" ") for cells in body) > len(body):  # they are sentences
        words.add_text((line, cell_at(cells, column)) for line, cells in entries())
    for line, cells in entries() if not words else ():
        times = "" if count is None else re.sub("[, ]", "", cell_at(cells, count))
        words.add(
            cell_at(cells, column),
            line,
            "" if gloss is None else cell_at(cells, gloss),
            int(times) if times.isdecimal() else 1,
        )
    return f"a table, from column {column + 1}" + f" ({cell_at(top, column)})" * has_header
