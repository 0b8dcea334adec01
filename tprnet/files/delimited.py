"""Splitting lines of text into cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from tprnet.errors import InputError
from tprnet.forms.letters import BLANKS
from tprnet.forms.likeness import holds_a_pair

Row = tuple[int, Sequence[str]]  # a line number and its cells

_SPACES = {" ": re.compile(r"\s+"), "  ": re.compile(r"\s{2,}")}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_ARROW = re.compile(r"\s*(?:→|⟶|-+>|=>)\s*|\s+>\s+")
_INSIDE = r'(?:[^"\t]|"")*'
_OPENS, _GOES_ON, _CLOSES = (re.compile(each) for each in (f'"{_INSIDE}', _INSIDE, f'{_INSIDE}"(\t.*)?'))
_BROKEN_CELL = re.compile(r'(?<=[\t,;])"[^"\t\n]*\n[^"\t]*"')
_SAMPLE = 200  # lines that decide the delimiter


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
        return _csv_rows(name, lines, delimiter)
    if delimiter == "\t":
        return _tsv_rows(lines, sample)
    splitter = _ARROW if delimiter == "→" else _SPACES.get(delimiter) if spaces_separate else None
    return ((n, splitter.split(line.strip(BLANKS)) if splitter else [line]) for n, line in enumerate(lines, 1))


def _delimiter(sample: list[str]) -> str:
    """A tab if half the lines have one; else an arrow; else what most lines have first; else spaces."""
    lines = _BROKEN_CELL.sub('""', "\n".join(sample)).split("\n")
    lines = [line.strip(" ") for line in lines if not line.startswith("#")] or lines
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return "\t"
    firsts = (re.search("[\t,;|]", _QUOTED.sub("", line)) for line in lines)
    votes = Counter(first[0] for first in firsts if first).most_common(1)
    voted = votes[0][0] if votes and 3 * votes[0][1] >= len(lines) else None
    if 2 * sum(bool(_ARROW.search(line)) for line in lines) > len(lines):
        # An arrow is mere text if the cells without one hold the pairs.
        others = [[cell for cell in line.split(voted) if not _ARROW.search(cell)] for line in lines[:20] if voted]
        return voted if voted and 2 * sum(map(holds_a_pair, others)) > len(others) else "→"
    if voted:
        return voted
    if 2 * sum("  " in line for line in lines) > len(lines):
        return "  "
    return " " if 2 * sum(len(line.split()) == 2 for line in lines) > len(lines) else "\n"


def _csv_rows(name: str, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """A quoted cell may span lines, but not lines that are rows of their own."""
    taken: list[str] = []  # the lines of the row in hand

    def remembered() -> Iterator[str]:
        for text in lines:
            taken.append(text + "\n")
            yield taken[-1]

    line, width = 1, 0
    try:
        for cells in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True):
            if len(taken) > 1:
                later = (text.split(delimiter) for text in taken[1:])
                if any(len(row) >= (width or len(cells)) and holds_a_pair(row) for row in later):
                    raise csv.Error("a stray quotation mark takes in the rows below")
                list(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield line, cells
            line, width = line + len(taken), len(cells) or width
            taken.clear()
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}. Check the quotation marks there.") from None


def _tsv_rows(lines: Iterator[str], sample: list[str]) -> Iterator[Row]:
    """Quotation marks are literal, except where a program has plainly put them round a cell."""
    cells = [cell.strip() for line in sample if "\t" in line for cell in line.split("\t")]
    always = all(_QUOTED.fullmatch(cell) for cell in cells if re.search(r"[^\W\d]", cell) and cell != "NA")

    def unquoted(cell: str) -> str:
        needed = always or '""' in cell[1:-1] or "," in cell or ";" in cell or "\n" in cell
        return cell[1:-1].replace('""', '"') if needed and _QUOTED.fullmatch(cell) else cell

    numbered, unread = enumerate(lines, 1), deque[tuple[int, str]]()

    def next_line() -> tuple[int, str] | None:
        return unread.popleft() if unread else next(numbered, None)

    def rest_of_cell() -> str:
        """The lines that close an open quotation mark before any tab; if there are none, it is literal."""
        ahead: list[tuple[int, str]] = []
        while len(ahead) < _SAMPLE and (following := next_line()):
            ahead.append(following)
            if _CLOSES.fullmatch(following[1]):
                return "".join(f"\n{text}" for _, text in ahead)
            if not _GOES_ON.fullmatch(following[1]):
                break
        unread.extendleft(reversed(ahead))
        return ""

    while found := next_line():
        number, line = found
        if '"' not in line:
            yield number, line.split("\t")
            continue
        while _OPENS.fullmatch(line.rpartition("\t")[2]) and (rest := rest_of_cell()):
            line += rest
        yield number, [unquoted(cell.strip()) for cell in line.split("\t")]
