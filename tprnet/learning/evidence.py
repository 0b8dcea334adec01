"""A sample of training pairs, with what is fixed about them worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from tprnet.datasets.dataset import Dataset
from tprnet.forms import sounds
from tprnet.forms.encoding import FIRST_SEGMENT, Words
from tprnet.grammar.changes import Change, Delete
from tprnet.grammar.landmarks import Cut, Landmark, catalogue
from tprnet.grammar.rules import Affix, Piece, Span
from tprnet.layers import AffixLayer, Reading, RuleLayer, Scanner
from tprnet.tpr import Decoder, SymbolEmbedding

DERIVED = 0.01  # the fit from which a word counts as derived, give or take changed segments
IMPOSSIBLE = -100.0  # a log probability that sums without becoming NaN
_SCANNED = 40  # stems that all the landmarks are found in at once; more would leave the cache
_CELLS = 400_000  # stem segments times output segments, over a sample
_CELLS_EACH = 800  # the same for each word, if a large sample then has more


def sample(data: Dataset, rows: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """Up to `most` of `rows` at random. Words far longer than the rest are left out: they would pad them all."""
    cells = (data.stems.lengths[rows] + 1) * (data.outputs.lengths[rows] + 1)
    longest = max(6 * np.median(cells), 600)
    chosen = random.permutation(np.flatnonzero(cells <= longest))[:most]
    return rows[chosen[: max(8, max(_CELLS, _CELLS_EACH * most) // cells[chosen].max())]]


def match_scores(symbols: SymbolEmbedding, lenient: bool) -> Float[Tensor, "symbol symbol"]:
    """The decoder's log probability of writing each symbol for each filler, less the negligible ones.

    `lenient` stands in for changes that are not learned yet: a segment may then be written as another of
    its class, and most readily as one that differs in diacritics or in few features.
    """
    scores = Decoder(symbols).log_probs(symbols.fillers)
    scores = scores.where(scores > np.log(0.01), IMPOSSIBLE)
    if not lenient:
        return scores
    inventory = symbols.inventory
    kinds = np.array([inventory.class_of(segment) for segment in inventory.segments])
    letters = np.array([sounds.decompose(segment)[0].lower() or segment for segment in inventory.segments])
    features = symbols.fillers[FIRST_SEGMENT:, [symbols.columns[name] for name in inventory.feature_names]] > 0
    close = (torch.cdist(features.float(), features.float(), p=1) <= 2).cpu().numpy() | (kinds == "vowel")
    # The least odds, squared, stay above DERIVED: a segment may change in both the copy and the base.
    odds = np.where(letters[:, None] == letters, 0.7, np.where(close, 0.3, 0.11))
    guesses = torch.from_numpy(np.where(kinds[:, None] == kinds, np.log(odds), IMPOSSIBLE)).to(scores)
    scores[FIRST_SEGMENT:, FIRST_SEGMENT:] = guesses.maximum(scores[FIRST_SEGMENT:, FIRST_SEGMENT:])
    return scores


def deletions(span: Span) -> tuple[Change, ...]:
    return tuple(change for change in span.changes if isinstance(change.operation, Delete))


def kept_places(stems: Reading, deletes: tuple[Change, ...]) -> Bool[Tensor, "batch place"]:
    return ~stems.meets([change.when for change in deletes], len(stems.roles)).any(dim=-1)[:, 1:-1]


@dataclass(frozen=True)
class Slice:
    """A span at known gaps, for each word. Leading axes try several options at once."""

    start: Int[np.ndarray, "*option word"]
    end: Int[np.ndarray, "*option word"]
    deletes: tuple[Change, ...] = ()


Placed = Slice | Int[np.ndarray, "place"]  # or an affix's symbols


def best_pieces(rule: RuleLayer, stems: Reading) -> list[list[Placed]]:
    """Each restart's pieces, at its best cuts."""
    cuts = rule.best_cuts(stems).cpu().numpy()
    columns: list[list[Placed]] = []
    for number, (piece, _) in enumerate(rule.pieces):
        if isinstance(piece, AffixLayer):
            symbols = FIRST_SEGMENT + piece.blend_logits.argmax(dim=-1).cpu().numpy()
            columns.append([row[:length] for row, length in zip(symbols, cuts[:, 0, number, 1], strict=True)])
        else:
            columns.append([Slice(ends[:, 0], ends[:, 1]) for ends in cuts[:, :, number]])
    return [list(pieces) for pieces in zip(*columns, strict=True)]


@lru_cache(maxsize=8)
def _scanner(landmarks: tuple[Landmark, ...], device: torch.device, dtype: torch.dtype) -> Scanner:
    return Scanner(landmarks).requires_grad_(False).to(device, dtype)


class Evidence:
    """Checks quickly whether given cuts and affixes write the outputs of some pairs."""

    def __init__(self, data: Dataset, rows: np.ndarray, symbols: SymbolEmbedding, units: tuple[str, ...]) -> None:
        self.rows, self.symbols, self.landmarks = rows, symbols, catalogue(units)
        self.stems: Words = data.stems[rows]
        self.outputs: Words = data.outputs[rows]
        self.reading = Reading.of(self.stems, symbols)
        self.stem_symbols, self.output_symbols = self.stems.padded()[:, 1:-1], self.outputs.padded()[:, 1:]
        self.words = np.arange(len(rows))
        self._diagonals: dict[tuple[bool, tuple[Change, ...]], tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def gaps(self) -> Int[np.ndarray, "landmark word"]:
        """Where a scanner set to each landmark cuts each stem."""
        scanner = _scanner(self.landmarks, self.symbols.fillers.device, self.symbols.fillers.dtype)
        groups = (Reading(fillers, self.symbols) for fillers in self.reading.fillers.split(_SCANNED))
        return torch.cat([scanner.scan(group).scores.max(dim=1).indices for group in groups]).T.cpu().numpy()

    @cached_property
    def _numbers(self) -> dict[Cut, int]:
        return {landmark: number for number, landmark in enumerate(self.landmarks)}

    def at(self, landmark: Cut) -> Int[np.ndarray, "word"]:
        return self.gaps[self._numbers[landmark]]

    def place(self, piece: Piece) -> Placed:
        """Where a rounded piece falls in each word."""
        if isinstance(piece, Affix):
            return np.array([self.symbols.inventory.numbers[segment] for segment in piece.segments], dtype=int)
        return Slice(self.at(piece.start), self.at(piece.end), deletions(piece))

    def inside(self, span: Span) -> Bool[np.ndarray, "word place"]:
        places = np.arange(self.stem_symbols.shape[1])
        return (places >= self.at(span.start)[:, None]) & (places < self.at(span.end)[:, None])

    def kept(self, deletes: tuple[Change, ...]) -> Bool[np.ndarray, "word place"]:
        return kept_places(self.reading, deletes).cpu().numpy()

    def fit_of(self, pieces: Sequence[Piece], lenient: bool) -> Float[np.ndarray, "word"]:
        return self.fit(list(map(self.place, pieces)), lenient)

    def derives(self, pieces: Sequence[Piece], lenient: bool) -> Bool[np.ndarray, "word"]:
        return self.fit_of(pieces, lenient) > DERIVED

    def fit(self, pieces: Sequence[Placed], lenient: bool, strict: bool = True) -> Float[np.ndarray, "*option word"]:
        """1 where the pieces write the output, less for each changed segment if `lenient`, and else 0.

        With `strict`, a span may not vanish by ending before it starts: that hides a condition in a cut.
        """
        return np.exp(sum(self.piece_scores(pieces, lenient, strict)))

    def piece_scores(
        self, pieces: Sequence[Placed], lenient: bool, strict: bool = True
    ) -> list[Float[np.ndarray, "*option word"]]:
        """The log of each piece's fit, and last of the output's ending with them."""
        scores, offset, last = [], np.zeros_like(self.words), self.output_symbols.shape[1] - 1
        for piece in pieces:
            if isinstance(piece, Slice):
                before, sums = self._diagonal_sums(lenient, piece.deletes)
                start = before[self.words, piece.start]
                length = np.maximum(before[self.words, piece.end] - start, 0)
                reached = sums[self.words, start + length, np.minimum(offset + length, last)]
                score = np.minimum(reached - sums[self.words, start, np.minimum(offset, last)], 0)
                scores.append(score + IMPOSSIBLE * (strict & (piece.end < piece.start)))
                offset = offset + length
            else:
                places = np.minimum(offset[..., None] + np.arange(len(piece)), last)
                scores.append(IMPOSSIBLE * (self.output_symbols[self.words[:, None], places] != piece).any(axis=-1))
                offset = offset + len(piece)
        return [*scores, IMPOSSIBLE * (offset != self.outputs.lengths)]

    def affix_room(self) -> int:
        """Room for what the outputs hold besides runs of their stems, in nine words of ten."""
        same = np.pad(self.stem_symbols[:, :, None] == self.output_symbols[:, None], ((0, 0), (2, 2), (2, 2)))
        same[:, 2:-2] &= (self.stem_symbols >= FIRST_SEGMENT)[..., None]
        threes = (same[:, :-2, :-2] & same[:, 1:-1, 1:-1] & same[:, 2:, 2:]).any(axis=1)
        copied = (threes[:, :-2] | threes[:, 1:-1] | threes[:, 2:]).sum(axis=1)
        return int(np.quantile(self.outputs.lengths - copied, 0.9, method="higher")) + 1

    def _diagonal_sums(self, lenient: bool, deletes: tuple[Change, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The kept segments before each gap; and match scores summed along diagonals, so a span is a difference."""
        if (lenient, deletes) not in self._diagonals:
            scores = match_scores(self.symbols, lenient).cpu().double().numpy()
            scores[FIRST_SEGMENT:, FIRST_SEGMENT:][np.diag_indices(len(self.symbols.inventory))] = 0
            kept = self.kept(deletes)
            stems = np.take_along_axis(self.stem_symbols, np.argsort(~kept, axis=1, kind="stable"), axis=1)
            sums = np.pad(scores[stems[:, :, None], self.output_symbols[:, None, :-1]], ((0, 0), (1, 0), (1, 0)))
            for place in range(1, sums.shape[1]):
                sums[:, place, 1:] += sums[:, place - 1, :-1]
            self._diagonals[lenient, deletes] = np.pad(kept.cumsum(axis=1), ((0, 0), (1, 0))), sums
        return self._diagonals[lenient, deletes]
