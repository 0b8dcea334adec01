"""Rounding a trained restart: its blends to segments, and each scanner to the landmark that agrees with it most.

Gradient descent finds the pieces, the affixes and the cuts. Its scanners also carry small weights that
no pair constrains, and those would decide the cuts of long or unusual stems. Rounding removes them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.grammar.exceptions import distances
from tprnet.grammar.rules import Affix, Rule, Span
from tprnet.layers import AffixLayer, RuleLayer
from tprnet.learning.recipes import FEW, Recipe
from tprnet.learning.reshaping import Focus
from tprnet.learning.sample import joined


class Draft(NamedTuple):
    """One restart at its best cuts."""

    pieces: Sequence[str | Int[np.ndarray, "word 2"]]  # an affix, or a span's gaps
    edits: Int[np.ndarray, "word"]  # between what it writes and each output


def drafts(layer: RuleLayer, focus: Focus) -> list[Draft]:
    sample = focus.sample
    cuts, stems = layer.best_cuts(sample.reading.rows(focus.stems)).cpu().numpy(), sample.stems[focus.stems]
    columns, parts = [], []
    for number, (piece, _) in enumerate(layer.pieces):
        if isinstance(piece, AffixLayer):
            symbols = (FIRST_SEGMENT + piece.blend_logits.argmax(dim=-1)).tolist()
            columns.append(
                ["".join(map(chr, row[:length])) for row, length in zip(symbols, cuts[:, 0, number, 1], strict=True)]
            )
            parts.append(np.array(columns[-1])[:, None])
        else:
            columns.append(list(cuts[:, :, number]))
            parts.append(np.strings.slice(stems, cuts[:, :, number, 0], cuts[:, :, number, 1]))
    edits = distances(joined(parts).ravel(), np.tile(focus.outputs, len(cuts))).reshape(len(cuts), -1)
    return list(map(Draft, zip(*columns, strict=True), edits))


def rounded(draft: Draft, focus: Focus, tolerance: int = 0) -> Iterator[Rule]:
    """A rule for each sequence of pieces that is common among the words that a draft comes nearest to.

    Empty pieces are dropped, and neighbours are merged.
    """
    words = np.flatnonzero(draft.edits <= draft.edits.min() + tolerance)[: 2 * Recipe.batch_size]
    spans = [piece[words] for piece in draft.pieces if not isinstance(piece, str)]
    found: dict[tuple[str, ...], list[list[int]]] = defaultdict(list)
    for word, *gaps in np.hstack([words[:, None], *spans]).tolist():
        parts: list[str] = []  # an empty string stands for a span
        cuts, remaining = list[int](), iter(gaps)
        for piece in draft.pieces:
            if isinstance(piece, str):
                parts += [parts.pop() + piece if parts and parts[-1] else piece] if piece else []
            elif (start := next(remaining)) < (end := next(remaining)):
                if parts[-1:] == [""] and cuts[-1] == start:
                    cuts[-1] = end
                else:
                    parts.append("")
                    cuts += (start, end)
        found[tuple(parts)].append([word, *cuts])
    sample = focus.sample
    for sequence, rows in found.items():
        if sequence and (FEW + 1) * len(rows) >= len(words):
            table = np.array(rows).T
            agreement = (sample.gaps[:, focus.stems[table[0]]] == table[1:, None]).sum(axis=2)
            marks = (sample.landmarks[number] for number in agreement.argmax(axis=1))
            yield Rule(
                tuple(Affix(sample.segments(part)) if part else Span(next(marks), next(marks)) for part in sequence)
            )
