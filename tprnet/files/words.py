"""`read_words`: the words of a text, a list, a table, or a file from a linguist's own tools."""

import os
import re
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from tprnet.errors import InputError
from tprnet.files import fieldwork, sources, xml_formats
from tprnet.files.vocabulary import Vocabulary
from tprnet.files.word_tables import read_word_table
from tprnet.files.workbooks import is_workbook

_HEAD = 40  # lines that decide the format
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
        return read_word_table(sources.named(file.read(), name), field, encoding, words)
    lines = sources.text_lines(name, file, encoding, wrapped=True)
    head = list(islice(lines, _HEAD))
    filled, lines = [line for _, line in head if line.strip() and line[0] != "#"], chain(head, lines)
    if suffix == ".conllu" or (filled and all(re.match(r"[\d.-]+(\t[^\t]*){9}$", line) for line in filled)):
        return fieldwork.read_conllu(name, lines, field, words)
    if filled and filled[0][0] == "\\":
        return fieldwork.read_toolbox(name, lines, field, words)
    if suffix in (".tsv", ".csv") or 2 * sum("\t" in line.strip() for line in filled) > len(filled):
        return read_word_table(sources.named("\n".join(line for _, line in lines).encode(), name), field, None, words)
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
