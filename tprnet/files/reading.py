"""Reading a corpus from a user's file or data frame, or one of the five that ship with tprnet."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import chain, islice
from typing import Any

from tprnet.datasets.checks import looks_swapped
from tprnet.datasets.corpus import Corpus, Pairs, Spaces
from tprnet.errors import InputError
from tprnet.files import cells as notation
from tprnet.files.columns import Block, Choice, Layout, find_layout
from tprnet.files.delimited import Row
from tprnet.files.headings import cell_at, column_of
from tprnet.files.sources import Source
from tprnet.files.tables import Table, frame_table, is_frame, read_table, record_table
from tprnet.forms import limits
from tprnet.forms.display import at_lines, counted
from tprnet.forms.letters import STAR
from tprnet.forms.likeness import holds_a_pair
from tprnet.forms.sounds import BOUNDARIES

BUNDLED = ("english", "english-shm", "bengali", "amele", "ilokano")
_TITLES = 200  # rows that a file may have besides its pairs
_UNMARKED = str.maketrans("", "", BOUNDARIES)


def bundled_file(name: str) -> Traversable:
    return files("tprnet.corpora") / f"{name}.tsv"


def load_corpus(name: str) -> Corpus:
    """One of the bundled corpora.

    >>> load_corpus("ilokano")[0]
    ('balay', 'balbalay')
    """
    if name not in BUNDLED:
        raise InputError(f"There is no corpus {name!r}. Choose {', '.join(BUNDLED)}; for a file, use read_corpus.")
    with bundled_file(name).open("rb") as file:
        corpus = read_corpus(file)
    return replace(corpus, source=name, permissions=0o666)


def read_corpus(
    path: Source | Any,
    *,
    stem: Choice = None,
    output: Choice = None,
    tags: Choice = None,
    count: Choice = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    strip_boundaries: bool = False,
    spaces: Spaces = None,
) -> Corpus:
    """Read pairs from a TSV, CSV or xlsx file, an open file, `-` for standard input, or a DataFrame.

    `stem`, `output`, `tags` and `count` choose columns by heading or by number from 1; 0 means none.
    What is left out is worked out as docs/data.md describes, and recorded in the corpus's `notes`.
    """
    table = frame_table(path) if is_frame(path) else read_table(path, encoding, sheet)
    chosen = {"stem": stem, "output": output, "tags": tags, "count": count}
    return _corpus(table, chosen, header, strip_boundaries).with_spaces_read(spaces)


def as_corpus(pairs: Corpus | Pairs) -> Corpus:
    """Pairs as a caller gives them. A DataFrame, or rows that are dicts, are read as a file is."""
    if is_frame(pairs):
        return read_corpus(pairs)
    if isinstance(pairs, Corpus | str | bytes | dict) or not isinstance(pairs, Iterable):
        return Corpus.of(pairs)
    rows = iter(pairs)
    first = list(islice(rows, 1))
    if first and isinstance(first[0], Mapping):
        return _corpus(record_table(chain(first, rows)), {}, True, False)
    return Corpus.of(chain(first, rows))


def _corpus(table: Table, chosen: Mapping[str, Choice], header: bool | None, strip_boundaries: bool) -> Corpus:
    rows = list(islice(table.rows, limits.ROWS + _TITLES))
    if next(table.rows, None):
        limits.check(len(rows), limits.ROWS, table.name + " has at least {} pairs", "Use a sample of it.")
    layout = find_layout(table.name, rows, chosen, header)
    found = _Pairs(table.name, layout, strip_boundaries)
    for block in layout.blocks:
        found.add(block)
    if not found.stems:
        raise InputError(f"{table.name} has no pairs. Put one stem and its output on each line.")
    corpus = Corpus(
        found.stems,
        found.outputs,
        found.tags if found.tags[0] else None,
        notation.read_counts(table.name, found.lines, found.counts) if found.has("counts") else None,
        found.lines,
        table.name,
        (*table.notes, *layout.notes(), *found.notes()),
        found.glosses if found.has("glosses") else None,
        permissions=table.permissions,
    )
    if not layout.order_is_stated and looks_swapped(corpus):
        first, second = layout.blocks[0].stem + 1, min(layout.blocks[0].outputs) + 1
        raise InputError(
            f"{table.name}: the two columns look swapped, for the outputs are shorter than their stems "
            f"(line {found.lines[0]}: {corpus.stems[0]} → {corpus.outputs[0]}). Add --stem-column {second} "
            f"(in Python, stem={second}); if the process does shorten words, add --stem-column {first}."
        )
    return corpus.attested()


class _Pairs:
    """A table's pairs, column by column, and the lines that were not read as they stand."""

    def __init__(self, name: str, layout: Layout, strip_boundaries: bool) -> None:
        self.name, self.layout, self.strip_boundaries = name, layout, strip_boundaries
        self.stems, self.outputs, self.tags, self.counts, self.glosses = (list[str]() for _ in range(5))
        self.lines, self.missing, self.varying, self.remarked = (list[int]() for _ in range(4))
        self.separators = cache(lambda at: notation.variant_separators([cell_at(c, at) for _, c in layout.body]))

    def add(self, block: Block) -> None:
        rows = self.layout.body
        stems, outputs = (column_of(rows, column) for column in (block.stem, min(block.outputs)))
        headings = [block.outputs[min(block.outputs)]] * len(rows)
        if len(block.outputs) > 1 or self.strip_boundaries or not notation.are_bare(stems + outputs):
            found = list(islice(self._cells(block), limits.ROWS + 1))
            rows, headings, stems, outputs = ([each[at] for each in found] for at in range(4))
        self.stems += stems
        self.outputs += outputs
        self.lines += [line for line, _ in rows]
        limits.check(len(self.lines), limits.ROWS, self.name + " has at least {} pairs", "Use a sample of it.")
        self.tags += self._tags(rows, block, headings) if block.tags else headings
        self.counts += [""] * len(rows) if block.count is None else column_of(rows, block.count)
        self.glosses += [""] * len(rows) if block.gloss is None else map(str, column_of(rows, block.gloss))

    def _cells(self, block: Block) -> Iterator[tuple[Any, ...]]:
        """Each pair's row, heading, stem and output."""
        for row in self.layout.body:
            for column, heading in block.outputs.items():
                stem, output = cell_at(row[1], block.stem), cell_at(row[1], column)
                if notation.is_bare(stem) and notation.is_bare(output) and not self.strip_boundaries:
                    yield row, heading, stem, output
                else:
                    yield from ((row, heading, *pair) for pair in self._read(*row, block, column))

    def has(self, role: str) -> bool:
        return any(block.roles[role] for block in self.layout.blocks)

    def notes(self) -> Iterator[str]:
        for lines, note in (
            (self.missing, "Left out: {} with no output{}."),
            (self.varying, "Read as variants: {}{}."),
            (self.remarked, "Remarks in brackets were dropped from {}{}."),
        ):
            yield from [note.format(counted(len(lines), "cell"), at_lines(lines))] * bool(lines)

    def _tags(self, rows: list[Row], block: Block, headings: list[str]) -> Iterable[str]:
        found, *others = (column_of(rows, column) for column in block.tags)
        if others or any(headings):
            found = [";".join(filter(None, parts)) for parts in zip(found, *others, headings, strict=True)]
        for tags in dict.fromkeys(found):
            if not tags or tags[0] == "#" or not tags.isprintable():
                notation.check_cell(self.name, rows[found.index(tags)][0], block.tags[0], "tags", tags)
        return map(str, found)

    def _read(self, line: int, cells: Sequence[str], block: Block, column: int) -> Iterator[tuple[str, str]]:
        """The pairs in a stem's cell and an output's, where those hold more than two forms, or less."""
        typed = cell_at(cells, block.stem), cell_at(cells, column)
        if notation.is_missing(notation.without_remarks(typed[1])):
            if len(cells) == 1 and holds_a_pair(re.split(r"[\s,;→]+", cells[0])):
                raise InputError(f"{self.name}, line {line}: this pair is in one cell. Separate it as the others are.")
            is_variant = column != next(c for c, tags in block.outputs.items() if tags == block.outputs[column])
            self.missing += [line] * bool(typed[0] and not is_variant)
            return
        notation.check_cell(self.name, line, block.stem, "stem", typed[0])
        notation.check_cell(self.name, line, column, "output", typed[1])
        stem, output = map(notation.without_remarks, typed)
        self.remarked += [line] * ((stem, output) != typed)
        if "(" in output and "(" not in stem:
            raise InputError(
                f"{self.name}, line {line}: the brackets in {output} may mark an optional part, or a remark. "
                "Write each variant in full, or put a space before the remark."
            )
        forms = notation.variants(stem, output, self.separators(column))
        self.varying += [line] * (len(forms) > 1)
        for form in forms:
            pair = stem, form
            if stem.startswith(STAR) or (form.startswith(STAR) and form.endswith(STAR)):  # a reconstruction
                pair = stem.strip(STAR), form.strip(STAR)
            if self.strip_boundaries:
                pair = pair[0].translate(_UNMARKED).strip(), pair[1].translate(_UNMARKED).strip()
            notation.check_cell(self.name, line, block.stem, "stem", pair[0])
            notation.check_cell(self.name, line, column, "output", pair[1])
            yield pair
