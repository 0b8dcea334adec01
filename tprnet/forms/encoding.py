"""Many forms as one array of symbol numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import cast

import numpy as np
from jaxtyping import Int

from tprnet.forms.segmenter import Form, Segmenter, Segments

EMPTY, START, END = 0, 1, 2
SPECIAL_SYMBOLS = ("ε", "⋊", "⋉")
FIRST_SEGMENT = len(SPECIAL_SYMBOLS)
_BLOCK = 20_000  # forms split at once


@dataclass(frozen=True)
class Words:
    """Forms of any lengths, laid end to end. Segment `i` of an alphabet is symbol `FIRST_SEGMENT + i`."""

    symbols: Int[np.ndarray, "total"]
    starts: Int[np.ndarray, "word"]
    lengths: Int[np.ndarray, "word"]

    @classmethod
    def packed(cls, symbols: Int[np.ndarray, "total"], lengths: Int[np.ndarray, "word"]) -> "Words":
        return cls(symbols, np.cumsum(lengths) - lengths, lengths)

    @classmethod
    def from_rows(cls, rows: Int[np.ndarray, "word role"]) -> "Words":
        """The inverse of `padded`."""
        shown = rows >= FIRST_SEGMENT
        return cls.packed(rows[shown], shown.sum(axis=1))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: np.ndarray | slice) -> "Words":
        return Words(self.symbols, self.starts[rows], self.lengths[rows])

    def renumbered(self, table: Int[np.ndarray, "symbol"]) -> "Words":
        return Words(table[self.symbols], self.starts, self.lengths)

    def padded(self) -> Int[np.ndarray, "word role"]:
        """A row for each form: START, its segments, END, then EMPTY."""
        places = np.arange(-1, self.lengths.max(initial=0) + 1)
        symbols = self.symbols if len(self.symbols) else np.zeros(1)
        rows = symbols.take(self.starts[:, None] + places, mode="clip").astype(np.int64)
        rows *= places < self.lengths[:, None]
        rows[:, 0] = START
        rows[np.arange(len(self)), self.lengths + 1] = END
        return rows

    def buckets(self, cells: int, power: int = 1) -> Iterator[Int[np.ndarray, "row"]]:
        """Row numbers in groups of like length, each of about `cells` roles (raised to `power`) at most."""
        order = np.argsort(self.lengths, kind="stable")
        roles = self.lengths[order] + 2
        first = 0
        while first < len(order):
            longest = max(2 * roles[first], 16)
            last = min(np.searchsorted(roles, longest, side="right"), first + max(1, cells // longest**power))
            yield order[first:last]
            first = int(last)

    def segments(self, row: int, alphabet: Segments) -> Segments:
        symbols = self.symbols[self.starts[row] : self.starts[row] + self.lengths[row]]
        return tuple(alphabet[symbol - FIRST_SEGMENT] for symbol in symbols.tolist())


def encode(forms: Sequence[Form], segmenter: Segmenter, alphabet: Segments = ()) -> tuple[Words, Segments]:
    """The forms' symbols, and `alphabet` followed by the new segments in the order met."""
    numbers = dict(zip(alphabet, count(FIRST_SEGMENT)))
    symbols, lengths = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    for first in range(0, len(forms), _BLOCK):
        flat = _numbered(forms[first : first + _BLOCK], segmenter, numbers)
        symbols.append(flat[flat != EMPTY])
        lengths.append(np.diff(np.flatnonzero(flat == EMPTY), prepend=-1) - 1)
    return Words.packed(np.concatenate(symbols), np.concatenate(lengths)), tuple(numbers)


def _numbered(forms: Sequence[Form], segmenter: Segmenter, numbers: dict[str, int]) -> Int[np.ndarray, "total"]:
    """All the forms' symbols, with EMPTY after each form's. New segments are added to `numbers`."""
    text = "\n".join(cast(Sequence[str], forms)) + "\n" if set(map(type, forms)) == {str} else ""
    if text.count("\n") == len(forms) and not (segmenter.spaced and " " in text):
        segments, end = segmenter.split_text(segmenter.normal(text)), "\n"
    else:
        segments, end = list(chain.from_iterable((*segmenter.split(form), "") for form in forms)), ""
    for segment in (each for each in dict.fromkeys(segments) if each != end):
        numbers.setdefault(segment, FIRST_SEGMENT + len(numbers))
    return np.fromiter(map({**numbers, end: EMPTY}.__getitem__, segments), np.int32, len(segments))


def decode(symbols: Int[np.ndarray, "word role"], alphabet: Segments) -> list[Segments]:
    """The segments in each row; EMPTY, START and END are passed over."""
    shown = symbols >= FIRST_SEGMENT
    flat = np.array(alphabet, dtype=object)[symbols[shown] - FIRST_SEGMENT].tolist()
    ends = np.cumsum(shown.sum(axis=1)).tolist()
    return [tuple(flat[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def decode_text(symbols: Int[np.ndarray, "word role"], alphabet: Segments) -> list[str]:
    """Like `decode`, with each row's segments joined."""
    codes = np.zeros((FIRST_SEGMENT + len(alphabet), max(map(len, alphabet), default=1)), dtype="<i4") - 1
    for number, segment in enumerate(alphabet, FIRST_SEGMENT):
        codes[number, : len(segment)] = list(map(ord, segment))
    chars = codes[symbols].reshape(len(symbols), symbols.shape[1] * codes.shape[1])
    shown = chars >= 0
    text = chars[shown].tobytes().decode("utf-32-le", "surrogatepass")
    ends = np.cumsum(shown.sum(axis=1)).tolist()
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
