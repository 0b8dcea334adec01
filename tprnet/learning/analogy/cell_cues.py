"""What speaks for each candidate output of a cell: by itself, and from each cell that it might be built on."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from tprnet.forms.segmenter import Segments
from tprnet.learning.analogy.candidates import Cell
from tprnet.learning.analogy.classes import Classes
from tprnet.learning.analogy.paradigms import STEM, Paradigms, edge_symbols, matching
from tprnet.learning.recipes import FAINT, FEW

OWN_CUES, SOURCE_CUES = 6, 8
_NONE = FEW + 1  # the one cue for the chance that no candidate is right; so large that its weight is nearly free


class Table(NamedTuple):
    """The candidates of some cells. A link joins a candidate to one tag that it might be built on."""

    cell: Int[Tensor, "candidate"]
    gated: Float[Tensor, "candidate"]
    own_cues: Float[Tensor, "candidate cue"]
    candidate: Int[Tensor, "link"]
    tags: Int[Tensor, "2 link"]  # the cell's, and the source's
    source_cues: Float[Tensor, "link cue"]


@lru_cache(maxsize=1 << 12)
def _trigrams(form: Segments) -> frozenset[Segments]:
    return frozenset(zip(("", *form), form, (*form[1:], ""), strict=False))


class CellCues:
    def __init__(self, paradigms: Paradigms, classes: Classes) -> None:
        self.paradigms, self.classes = paradigms, classes
        self._witness: dict[tuple[Segments, int | None], int | None] = {}  # the stem that has a trigram, if only one
        for stem, cells in enumerate(paradigms.cells):
            for tag, forms in cells.items():
                for key in ((gram, where) for form in forms for gram in _trigrams(form) for where in (tag, None)):
                    if self._witness.setdefault(key, stem) != stem:
                        self._witness[key] = None

    def table(self, cells: Sequence[Cell]) -> Table:
        own: list[list[float]] = []
        # Flat, for speed: each link's candidate and tags, its four measures, and its two forms' numbers.
        links, measured, pairs, forms = list[int](), list[float](), list[int](), dict[Segments, int]()
        for cell in cells:
            sources = self.paradigms.sources(cell.stem, cell.tag)
            stem = _trigrams(self.paradigms.stems[cell.stem])
            familiar = stem.union(*(_trigrams(source.form) for source in sources))
            known = [
                (
                    tag,
                    forms.setdefault(form, len(forms)),
                    _trigrams(form) - stem,
                    stem - _trigrams(form),
                    {} if tag == STEM else self.classes.shares(cell.stem, tag, cell.tag),
                )
                for tag, form in sources
            ]
            for candidate in cell.candidates[:-1]:
                grams, output = _trigrams(candidate.output), forms.setdefault(candidate.output, len(forms))
                by_edits = {tag: proposal.confidence for tag, proposal in candidate.proposals.items()}
                for tag, form, added, lost, shares in known:
                    by_class = sum(shares.get(rule, 0) for rule in candidate.rules)
                    measured += by_edits.get(tag, 0), by_class, len(added & grams), len(lost - grams)
                    links += len(own), cell.tag, tag
                    pairs += form, output
                new = grams - familiar
                unheard = [
                    sum(self._witness.get((g, t), cell.stem) == cell.stem for g in new) for t in (cell.tag, None)
                ]
                own.append([by_edits.pop(STEM, 0), max(by_edits.values(), default=0), len(new) / 2, *unheard, 0])
            own.append([0.0] * (OWN_CUES - 1) + [_NONE])

        own_cues = np.array(own, dtype=np.float32)
        own_cues[:, :2] = np.log1p(own_cues[:, :2] / FAINT)
        confidences, marks = np.hsplit(np.array(measured).reshape(-1, 4), 2)
        likeness = _likeness(list(forms), np.array(pairs, dtype=int).reshape(-1, 2))
        cues = np.hstack([confidences, np.log1p(confidences / FAINT) / FEW, marks / FEW, likeness]).astype(np.float32)
        # A source with several forms speaks with the best of them.
        places = np.array(links, dtype=int).reshape(-1, 3)
        firsts = np.flatnonzero(np.diff(places, axis=0, prepend=-1).any(axis=1))
        linked = torch.from_numpy(places[firsts].T)
        return Table(
            torch.arange(len(cells)).repeat_interleave(torch.tensor([len(cell.candidates) for cell in cells])),
            torch.tensor([float(candidate.share) for cell in cells for candidate in cell.candidates]),
            torch.from_numpy(own_cues),
            linked[0],
            linked[1:],
            torch.from_numpy(np.maximum.reduceat(cues, firsts)),
        )


def _likeness(forms: Sequence[Segments], pairs: Int[np.ndarray, "link 2"]) -> Float[np.ndarray, "link edge"]:
    """How much of their start, and of their end, each two forms share."""
    return np.stack([matching(*edge[pairs.T]) / edge.shape[1] for edge in edge_symbols(forms, {})], axis=1)
