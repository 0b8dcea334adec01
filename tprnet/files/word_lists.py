"""Reading a list of stems or words of any length, in constant memory."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from tprnet.datasets.tags import unordered
from tprnet.errors import warn
from tprnet.files import sources, tables
from tprnet.files.cells import check_cell, is_bare, without_remarks
from tprnet.files.columns import is_comment
from tprnet.files.delimited import text_rows
from tprnet.files.headings import cell_at, named_column, role_of, words_of
from tprnet.files.tag_columns import are_tags
from tprnet.files.workbooks import is_workbook, workbook_rows
from tprnet.forms import limits
from tprnet.forms.likeness import NUMBER, holds_a_pair

_HEAD = 40  # rows that decide the layout


class Listed(NamedTuple):
    word: str
    tags: str | None


class _Layout(NamedTuple):
    words: Sequence[int] | None  # None if every cell is one
    tags: int | None = None
    header: Sequence[str] | None = None


def read_word_list(
    path: str, encoding: str | None = None, role: str = "stem", known_tags: Sequence[str] = ()
) -> Iterator[Listed]:
    """Words on lines or between commas; or a table's words and tags. A warning names the columns left out."""
    with sources.opened(path) as (name, file):
        first_line: list[str] = []
        if is_workbook(file.peek(4)):  # type: ignore[attr-defined]
            raw = workbook_rows(name, file.read(limits.FILE_BYTES), None, [])
        else:
            lines = (line for _, line in sources.text_lines(name, file, encoding))
            first_line += islice(lines, 1)
            raw = text_rows(name, chain(first_line, lines), spaces_separate=False)
        rows = (row for row in tables.trimmed(raw) if not is_comment(row[1]))
        if not (head := list(islice(rows, _HEAD))):
            return
        is_prose = ", " in "".join(first_line) and "\t" not in "".join(first_line)
        layout = _layout([cells for _, cells in head], role, set(map(unordered, known_tags)), is_prose)
        mentioned = {*(layout.words or ()), layout.tags}
        for line, cells in (row for row in chain(head, rows) if row[1] != layout.header):
            columns = range(len(cells)) if layout.words is None else layout.words
            if len(cells) > 1 and (left := {c for c, cell in enumerate(cells) if cell} - {*mentioned, *columns}):
                mentioned |= left
                warn(f"{name}: left out {', '.join(f'column {c + 1} ({cells[c]}, …)' for c in sorted(left))}.")
            tags = None if layout.tags is None else cell_at(cells, layout.tags) or None
            for column in columns if len(columns) == 1 else (c for c in columns if cell_at(cells, c)):
                if not is_bare(word := cell_at(cells, column)):
                    check_cell(name, line, column, role, word)
                yield Listed(without_remarks(word), tags)


def _layout(head: list[Sequence[str]], role: str, known_tags: Container[str], is_prose: bool) -> _Layout:
    top, width = head[0], max(map(len, head))
    # Alone on its line, `base` or `word` may be a word to learn from; only these two are taken as headings.
    alone = sum(map(bool, top)) == 1 and "".join(top).casefold() not in ("stem", "lemma")
    at = None if alone or len(head) == 1 < len(top) else named_column(role, top)

    def column_where(test: Callable[[list[str]], bool], rows: list[Sequence[str]], but: int) -> int | None:
        return next((c for c in range(width) if c != but and rows and test([cell_at(row, c) for row in rows])), None)

    def are_known(cells: list[str]) -> bool:
        return 2 * sum(unordered(cell) in known_tags for cell in cells) >= len(cells)

    if at is not None:
        tags = named_column("tags", top)
        same = [c for c, heading in enumerate(top) if words_of(heading) == words_of(top[at]) and role_of(heading)]
        return _Layout(same, column_where(are_known, head[1:], at) if tags is None else tags, top)
    first = column_where(lambda cells: any(cell and not NUMBER.fullmatch(cell) for cell in cells), head, -1) or 0
    for test in (are_known, are_tags):
        if (tags := column_where(test, head, first)) is not None:
            return _Layout([first], tags)
    if known_tags and width == 2:
        return _Layout([0], 1)
    is_list = is_prose or len(head) == 1 or 2 * sum(len(cells) == 1 for cells in head) >= len(head)
    return _Layout(None if is_list and (width != 2 or 2 * sum(map(holds_a_pair, head)) <= len(head)) else [first])
