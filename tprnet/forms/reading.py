"""Reading a corpus from a user's file, or one of the five that ship with tprnet."""

import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import chain, islice

from tprnet.errors import InputError
from tprnet.forms import limits
from tprnet.forms.checks import looks_swapped
from tprnet.forms.columns import Choice, find_columns
from tprnet.forms.corpus import Corpus
from tprnet.forms.sounds import BOUNDARIES
from tprnet.forms.tables import NotText, Row, Source, read_table

BUNDLED = ("english", "english-shm", "bengali", "amele", "ilokano")
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|N/A|DIV/0!|NUM!|NULL!|SPILL!|CALC!|ERROR!)|Err:\d+")
_SEPARATOR = "[.,'’ \u00a0\u202f]"
_GROUPED = re.compile(rf"[1-9]\d{{0,2}}({_SEPARATOR}\d{{3}})+")
_HEAD = 200  # rows that decide the layout


def load_corpus(name: str) -> Corpus:
    """One of the bundled corpora.

    >>> load_corpus("ilokano")[0]
    ('balay', 'balbalay')
    """
    if name not in BUNDLED:
        raise InputError(f"There is no corpus {name!r}. Choose {', '.join(BUNDLED)}; for a file, use read_corpus.")
    with (files("tprnet.corpora") / f"{name}.tsv").open("rb") as file:
        corpus = read_corpus(file)
    return Corpus(corpus.stems, corpus.outputs, lines=corpus.lines, source=name, notes=corpus.notes)


def read_corpus(
    path: Source,
    *,
    stem: Choice = None,
    output: Choice = None,
    tags: Choice = None,
    count: Choice = None,
    header: bool | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    strip_boundaries: bool = False,
) -> Corpus:
    """Read pairs from a TSV, CSV or xlsx file, an open file, or `-` for standard input.

    `stem`, `output`, `tags` and `count` choose columns by heading or by number from 1; 0 means none.
    What is left out is worked out as docs/data.md describes, and recorded in the corpus's `notes`.
    """
    table = read_table(path, encoding, sheet)
    head = list(islice(table.rows, _HEAD))
    columns = find_columns(table.name, head, {"stem": stem, "output": output, "tags": tags, "count": count}, header)
    notes = [*table.notes, str(columns)]
    if columns.first_row:
        kind = "a header" if columns.header else "a title"
        notes.append(f"The pairs start below line {head[columns.first_row - 1][0]}, which is {kind}.")

    found: dict[str, list[str]] = {role: [] for role in columns.roles}
    targets = [(role, at, found[role]) for role, at in columns.roles.items()]
    lines: list[int] = []
    for line, cells in data_rows(chain(head[columns.first_row :], table.rows), columns.header):
        for role, at, column in targets:
            cell = cells[at] if at < len(cells) else ""
            if role != "count":
                check_cell(table.name, line, role, cell)
            column.append(cell)
        lines.append(line)
        if len(lines) > limits.ROWS:
            limits.check(len(lines), limits.ROWS, table.name + " has at least {} pairs", "Use a sample of it.")
    if not lines:
        raise InputError(f"{table.name} has no pairs. Put one stem and its output on each line.")

    if strip_boundaries:
        marks = str.maketrans("", "", BOUNDARIES)
        for role in ("stem", "output"):
            found[role] = [cell.translate(marks).strip() for cell in found[role]]
            if "" in found[role]:
                check_cell(table.name, lines[found[role].index("")], role, "")
    counts = _counts(table.name, lines, found["count"]) if "count" in found else None
    corpus = Corpus(found["stem"], found["output"], found.get("tags"), counts, lines, table.name, tuple(notes))
    if not columns.order_is_stated and looks_swapped(corpus):
        first, second = columns.roles["stem"] + 1, columns.roles["output"] + 1
        raise InputError(
            f"{table.name}: the two columns look swapped, for the outputs are shorter than their stems "
            f"(line {lines[0]}: {corpus.stems[0]} → {corpus.outputs[0]}). Add --stem-column {second} "
            f"(in Python, stem={second}); if the process does shorten words, add --stem-column {first}."
        )
    return corpus.with_spaces_read()


def data_rows(rows: Iterator[Row], header: Sequence[str] | None) -> Iterator[Row]:
    """The rows that are neither comments nor the header."""
    for line, cells in rows:
        if cells != header and not cells[0].startswith(("# ", "##", "```")):
            yield line, cells


def check_cell(name: str, line: int, role: str, cell: str) -> None:
    if not cell:
        raise InputError(f"{name}, line {line}: the {role} cell is empty. Fill it in, or delete the row.")
    if "\n" in cell:
        raise InputError(f"{name}, line {line}: the {role} cell has a line break. Remove it, or close its quotes.")
    if type(cell) is NotText or (cell[0] in "#E" and _SPREADSHEET_ERROR.fullmatch(cell)):
        raise InputError(
            f"{name}, line {line}: the {role} cell holds {cell}, which the spreadsheet made of what was typed. "
            "Format the column as text, and type it again."
        )


def _counts(name: str, lines: list[int], cells: list[str]) -> list[float]:
    """A blank is 1. A comma or a point groups thousands if it can throughout the column, and is else decimal."""
    grouped = all(_GROUPED.fullmatch(cell) for cell in cells if re.search(_SEPARATOR, cell))
    counts = []
    for line, cell in zip(lines, cells, strict=True):
        try:
            count = float((re.sub(_SEPARATOR, "", cell) if grouped else cell.replace(",", ".")) or 1)
        except ValueError:
            count = -1
        if not 0 <= count < 1e15:
            raise InputError(
                f"{name}, line {line}: the count {cell!r} is not a number from 0 up. Mend it, or add --count-column 0."
            )
        counts.append(count)
    return counts
