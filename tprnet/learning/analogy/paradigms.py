"""The attested cells of each stem, and the outputs that analogy with other stems proposes for a further cell."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from tprnet.datasets.dataset import Dataset
from tprnet.forms.segmenter import Segments, spell
from tprnet.learning.analogy.analogies import Analogy, find_analogies
from tprnet.learning.recipes import EVIDENCE, FAINT, FEW, LIKENESS, SOURCES

STEM = -1  # in place of a tag's number: the stem itself


class Source(NamedTuple):
    tag: int
    form: Segments


class Proposal(NamedTuple):
    confidence: float
    source: Source
    analogy: Analogy


class _Exemplars(NamedTuple):
    """Stems that have two given cells."""

    stems: Int[np.ndarray, "exemplar"]
    edges: list[Int[np.ndarray, "exemplar place"]]
    analogies: list[Analogy]
    derives: Bool[np.ndarray, "exemplar analogy"]


class Paradigms:
    """Stems and tags go by number. The stems are in random order, so that the first few are a sample."""

    def __init__(self, data: Dataset, tags: Sequence[str], random: np.random.Generator) -> None:
        self.tags, self._numbers = tags, dict[str, int]()
        numbers, alphabet = {tag: number for number, tag in enumerate(tags)}, data.inventory.segments
        spellings = np.array(list(map(spell, data.corpus.stems)), object)
        _, first_rows, stem_of = np.unique(spellings, return_index=True, return_inverse=True)
        order = random.permutation(len(first_rows))
        self.first_rows, self.stem_of = first_rows[order], order.argsort()[stem_of]
        self.tag_of = np.array([numbers[tag] for tag in data.corpus.tags or ()])
        self.stems = [data.stems.segments(row, alphabet) for row in self.first_rows.tolist()]
        self.cells: list[dict[int, list[Segments]]] = [{} for _ in self.stems]
        outputs = (data.outputs.segments(row, alphabet) for row in range(len(data)))
        for stem, tag, output in dict.fromkeys(zip(self.stem_of.tolist(), self.tag_of.tolist(), outputs, strict=True)):
            insort(self.cells[stem].setdefault(tag, []), output)
        self.attested = np.zeros((len(self.stems), len(tags)), dtype=bool)
        self.attested[self.stem_of, self.tag_of] = True
        self._having = [np.flatnonzero(column).tolist() for column in self.attested.T]
        # A cell that is always the bare stem says nothing of any other.
        self.inflected = [
            tag for tag, stems in enumerate(self._having) if any(self.cells[s][tag] != [self.stems[s]] for s in stems)
        ]
        names = sorted({part for tag in tags for part in tag.split(";")})
        self.parts = np.array([[name in tag.split(";") for name in names] for tag in tags], dtype=np.float32)
        self._nearest = list(map(self._related, range(len(tags))))
        self._exemplars: dict[tuple[int, int], _Exemplars] = {}

    def _related(self, tag: int) -> list[int]:
        """The tags that go with the same stems, as a noun's and a verb's do not; the most alike first."""
        together, by_chance = self.attested[self._having[tag]].sum(axis=0), self.attested.mean(axis=0)
        related = 2 * (together + 1) >= by_chance * len(self._having[tag])
        shared = self.parts @ self.parts[tag]
        others = np.array(self.inflected, dtype=int)
        others = others[related[others] & (others != tag)]
        return others[np.argsort(-shared[others], kind="stable")].tolist()

    def sources(self, stem: int, tag: int) -> list[Source]:
        """What a cell may be built on: the stem's other cells, and last the stem."""
        cells = self.cells[stem]
        others = islice((other for other in self._nearest[tag] if other in cells), SOURCES)
        return [
            *(Source(other, form) for other in others for form in cells[other][:FEW]),
            Source(STEM, self.stems[stem]),
        ]

    def proposals(self, stems: Sequence[int], tag: int) -> Iterator[tuple[int, Segments, Proposal]]:
        """Each stem's possible outputs for a tag. Its own form for that tag, if it has one, plays no part."""
        asked: dict[int, list[tuple[int, Source]]] = defaultdict(list)
        for stem in stems:
            for source in self.sources(stem, tag):
                asked[source.tag].append((stem, source))
        for other, queries in asked.items():
            exemplars = self._exemplars_of(other, tag)
            edges = edge_symbols([source.form for _, source in queries], self._numbers)
            confidences = _confidences(exemplars, np.array([stem for stem, _ in queries]), edges)
            for at, number in np.argwhere(confidences > FAINT).tolist():
                (stem, source), analogy = queries[at], exemplars.analogies[number]
                if output := analogy.apply(source.form):
                    yield stem, output, Proposal(float(confidences[at, number]), source, analogy)

    def _exemplars_of(self, source: int, target: int) -> _Exemplars:
        if (source, target) not in self._exemplars:
            found = (
                (stem, form, output)
                for stem in self._having[target]
                for form in ([self.stems[stem]] if source == STEM else self.cells[stem].get(source, [])[:FEW])
                for output in self.cells[stem][target][:FEW]
            )
            kept = list(islice(found, 2 * EVIDENCE))
            stems = np.array([stem for stem, _, _ in kept], dtype=int)
            edges = edge_symbols([form for _, form, _ in kept], self._numbers)
            self._exemplars[source, target] = _Exemplars(stems, edges, *find_analogies([each[1:] for each in kept]))
        return self._exemplars[source, target]


def edge_symbols(forms: Sequence[Segments], numbers: dict[str, int]) -> list[Int[np.ndarray, "form place"]]:
    """The segments at the start of each form and at its end, counting inward, by their `numbers`, which grow."""
    found = []
    for step in (1, -1):
        padded = (segment for form in forms for segment in (*form[::step], *[""] * FEW)[:FEW])
        symbols = [numbers.setdefault(segment, len(numbers)) for segment in padded]
        found.append(np.array(symbols, dtype=int).reshape(-1, FEW))
    return found


def matching(one: Int[np.ndarray, "*batch place"], other: Int[np.ndarray, "*batch place"]) -> Int[np.ndarray, "*batch"]:
    """How many places are alike, up to the first that differs."""
    return np.logical_and.accumulate(one == other, axis=-1).sum(axis=-1)


def _confidences(
    exemplars: _Exemplars, stems: Int[np.ndarray, "form"], edges: Sequence[Int[np.ndarray, "form place"]]
) -> Float[np.ndarray, "form analogy"]:
    """The share of the other stems that each analogy derives, with more weight on those whose forms are alike."""
    sides = zip(edges, exemplars.edges, strict=True)
    matches = sum(matching(ours[:, None], theirs) for ours, theirs in sides)
    weights = np.exp(LIKENESS * matches) * (stems[:, None] != exemplars.stems)
    return weights @ exemplars.derives / (weights.sum(axis=1, keepdims=True) + 1)
