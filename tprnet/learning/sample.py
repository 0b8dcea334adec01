"""The pairs that a search sees, and what the network's layers make of them, worked out once.

A word is held as a string with one character for each symbol, so that numpy slices and joins many at a time.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int, Shaped

from tprnet.datasets.dataset import Dataset
from tprnet.forms.encoding import END, FIRST_SEGMENT, START, Words, decode_text
from tprnet.grammar.changes import Change
from tprnet.grammar.conditions import Condition
from tprnet.grammar.exceptions import ExceptionCode, letters_of
from tprnet.grammar.landmarks import Cut, Landmark
from tprnet.grammar.processes import Process
from tprnet.grammar.rules import Affix, Piece, Rule
from tprnet.layers import ChangeLayer, ProcessLayer, Reading, Scanner
from tprnet.layers.reading import piece_code
from tprnet.layers.scanner import best_gaps
from tprnet.learning import catalogues
from tprnet.learning.costs import Costs
from tprnet.learning.recipes import EVIDENCE, ORDINARY
from tprnet.tpr import SymbolEmbedding

Strings = Shaped[np.ndarray, "word"]
Rows = Int[np.ndarray, "word"]


def as_strings(symbols: Int[np.ndarray, "word place"]) -> Strings:
    """Rows of segments' symbols, with zeros after them."""
    return np.ascontiguousarray(np.pad(symbols, ((0, 0), (0, 1))), np.uint32).view(f"U{symbols.shape[1] + 1}")[:, 0]


def as_symbols(strings: Strings) -> Int[np.ndarray, "word place"]:
    return np.ascontiguousarray(strings).view(np.uint32).reshape(len(strings), strings.itemsize // 4).astype(np.int64)


def unframed(padded: Int[np.ndarray, "word role"]) -> Strings:
    """Words that are given with their start and end symbols."""
    return as_strings(padded[:, 1:-1] * (padded[:, 1:-1] != END))


def joined(parts: Iterable[Strings]) -> Strings:
    return reduce(np.strings.add, parts)


def drawn(data: Dataset, most: int, seed: int, first: Rows | tuple[()] = ()) -> list[Rows]:
    """For each tag, the commonest first, up to `most` different pairs, in an order that owes nothing to the file's.

    Some of those that should come `first` do. Words far longer than the rest are left out: they would pad them all.
    """
    corpus, lengths = data.corpus, np.maximum(data.stems.lengths, data.outputs.lengths // 2)
    keys = zip(
        corpus.tags or [""] * len(data), *(map("".join, forms) for forms in (corpus.stems, corpus.outputs)), strict=True
    )
    distinct = dict(zip(keys, range(len(data)), strict=True))
    order = np.random.default_rng(seed).permutation([distinct[key] for key in sorted(distinct)])
    order = order[np.argsort(~np.isin(order, order[np.isin(order, first)][:EVIDENCE]), kind="stable")]
    groups: dict[str | None, list[int]] = {}
    for row in order.tolist():
        groups.setdefault(corpus.tags_at(row), []).append(row)
    found = []
    for rows in (np.array(groups[tags]) for tags in sorted(groups, key=lambda tags: (-len(groups[tags]), tags))):
        rows = rows[lengths[rows] <= max(ORDINARY, 2 * np.median(lengths[rows]))]
        found.append(rows[: -(-most * ORDINARY // max(ORDINARY, lengths[rows].max()))])
    return found


class Layout(NamedTuple):
    """Words as a rule writes them, and the place in the stem that each role is copied from, or -1."""

    words: Reading
    origins: Int[np.ndarray, "word role"]


class Sample:
    """The different stems of some `rows` of the data."""

    def __init__(self, data: Dataset, rows: Rows, device: torch.device) -> None:
        self.data, self.inventory, self.device = data, data.inventory, device
        self.symbols, self.costs = SymbolEmbedding(data.inventory).to(device), Costs(data.inventory)
        self.code = ExceptionCode.of(data.inventory)
        self.kept: dict[object, Any] = {}  # tables that the moves build once
        padded = data.stems[rows].padded()
        self.stems, firsts, self._stem_of = np.unique(unframed(padded), return_index=True, return_inverse=True)
        self._places = dict(zip(rows.tolist(), range(len(rows)), strict=True))
        self.reading = Reading.exact(padded[firsts], self.symbols)
        self.landmarks = tuple(sorted(catalogues.landmarks(self.costs.units), key=self.costs.cut))
        self.numbers: dict[Cut, int] = {landmark: number for number, landmark in enumerate(self.landmarks)}
        self.at, self.met, self.layer = cache(self._at), cache(self._met), cache(self._layer)
        self.changed, self.source = cache(self._changed), cache(self._source)

    def stems_of(self, rows: Rows) -> Rows:
        return self._stem_of[[self._places[row] for row in rows.tolist()]]

    @cached_property
    def gaps(self) -> Int[np.ndarray, "landmark stem"]:
        """Where a scanner set to each landmark cuts each stem."""
        return self._scanned(_scanner(self.landmarks, self.device))

    @cached_property
    def prices(self) -> Float[np.ndarray, "landmark"]:
        return np.array(list(map(self.costs.cut, self.landmarks)))

    def parts(
        self, pieces: Sequence[Piece], stems: Rows, moved: Mapping[Cut, Rows] = {}, spelled: bool = False
    ) -> list[Strings]:
        """What each piece writes: as symbols, or `spelled` in letters. A `moved` cut is at the gaps given."""
        found = []
        for piece in pieces:
            if isinstance(piece, Affix):
                found.append(
                    np.full(len(stems), letters_of("".join(piece.segments)) if spelled else self.string(piece.segments))
                )
                continue
            source, offsets = self.source(piece.changes, spelled)
            gaps = (moved[cut] if cut in moved else self.at(cut)[stems] for cut in (piece.start, piece.end))
            found.append(np.strings.slice(source[stems], *(offsets[stems, each] for each in gaps)))
        return found

    def layout(self, rule: Rule, stems: Rows) -> Layout:
        origins: Any
        columns: list[tuple] = [(np.full((len(stems), 1), START), 0, -1)]
        for number, (piece, morph) in enumerate(zip(rule.pieces, rule.morphs, strict=True)):
            if isinstance(piece, Affix):
                symbols, origins = as_symbols(self.parts([piece], stems)[0]), -1
            else:
                symbols = self.changed(piece.changes)[stems]
                origins = np.arange(symbols.shape[1])
                inside = (origins >= self.at(piece.start)[stems, None]) & (origins < self.at(piece.end)[stems, None])
                symbols = symbols * inside
            columns.append((symbols, piece_code(number, morph), origins))
        columns.append((np.full((len(stems), 1), END), 0, -1))
        symbols, pieces, origins = (np.hstack([np.broadcast_to(c[at], c[0].shape) for c in columns]) for at in range(3))
        order = np.argsort(symbols == 0, axis=1, kind="stable")[:, : np.count_nonzero(symbols, axis=1).max()]
        symbols, pieces, origins = (np.take_along_axis(each, order, axis=1) for each in (symbols, pieces, origins))
        return Layout(Reading.exact(symbols, self.symbols, torch.from_numpy(pieces).to(self.device)), origins)

    def after(self, process: Process, words: Reading) -> Reading:
        layer = self.layer(process.operation).given(process.when)
        if self.kept.get(process.operation) is not self.symbols:
            self.admit(layer.results(self.symbols.inventory.segments))
            self.kept[process.operation] = self.symbols
        words.symbols = self.symbols  # known symbols keep their numbers
        return layer(words).word

    def string(self, segments: Iterable[str]) -> str:
        return "".join(chr(self.symbols.inventory.numbers[segment]) for segment in segments)

    def segments(self, string: str) -> tuple[str, ...]:
        return tuple(self.symbols.symbols[ord(char)] for char in string)

    def letters(self, symbols: Int[np.ndarray, "word role"]) -> Strings:
        return np.array(decode_text(symbols, tuple(map(letters_of, self.symbols.inventory.segments))), str)

    def words(self, strings: Strings) -> Words:
        return Words.from_rows(as_symbols(strings))

    def _at(self, cut: Cut) -> Int[np.ndarray, "stem"]:
        if isinstance(cut, Landmark) and not cut.fewest_units and not cut.margin:
            return np.strings.str_len(self.stems) * (cut.unit == "end")
        return self.gaps[self.numbers[cut]] if cut in self.numbers else self._scanned(Scanner([cut]).to(self.device))[0]

    def _scanned(self, scanner: Scanner) -> Int[np.ndarray, "cut stem"]:
        return best_gaps([scanner], self.reading)[:, 0].T.cpu().numpy()

    def _met(self, condition: Condition) -> Bool[np.ndarray, "stem"]:
        return self.reading.meets([condition])[:, 0, 0].cpu().numpy()

    def _changed(self, changes: tuple[Change, ...]) -> Int[np.ndarray, "stem place"]:
        """The stems' symbols after some changes, with 0 for a segment that is deleted."""
        symbols = self.reading.numbers[:, 1:-1]
        if changes:
            layer = ChangeLayer(changes, self.inventory)
            self.admit(result for segment in self.inventory.segments for result in layer.results(segment) if result)
            self.reading.symbols = self.symbols
            symbols = layer.written(self.reading)
        return (symbols * (symbols >= FIRST_SEGMENT)).cpu().numpy()

    def _source(self, changes: tuple[Change, ...], spelled: bool) -> tuple[Strings, Int[np.ndarray, "stem gap"]]:
        """What spans are cut from, and where each gap of the stem is in that."""
        symbols, segments = self.changed(changes), self.symbols.inventory.segments
        widths = np.array([0] * FIRST_SEGMENT + [len(letters_of(segment)) if spelled else 1 for segment in segments])
        closed_up = np.take_along_axis(symbols, np.argsort(symbols == 0, axis=1, kind="stable"), axis=1)
        return self.letters(symbols) if spelled else as_strings(closed_up), np.pad(
            widths[symbols].cumsum(axis=1), ((0, 0), (1, 0))
        )

    def _layer(self, operation: object) -> ProcessLayer:
        return ProcessLayer(Process(operation), self.inventory)  # type: ignore[arg-type]

    def admit(self, segments: Iterable[str]) -> None:
        self.symbols = self.symbols.extended(segments)


@cache
def _scanner(landmarks: tuple[Landmark, ...], device: torch.device) -> Scanner:
    return Scanner(landmarks).requires_grad_(False).to(device)
