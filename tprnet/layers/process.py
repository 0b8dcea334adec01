"""A process as a layer: it changes the fillers that meet its condition, and moves roles to insert or delete."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from tprnet.forms.encoding import EMPTY, FIRST_SEGMENT
from tprnet.forms.inventory import Inventory
from tprnet.grammar.changes import Delete
from tprnet.grammar.conditions import Condition
from tprnet.grammar.processes import INSERTED, MORPHS, Agree, Insert, Process
from tprnet.layers.reading import Reading, piece_code


class Step(NamedTuple):
    """A word after a process, and the role that each of its roles had before: an alignment."""

    word: Reading
    sources: Int[Tensor, "batch role"] | None  # None if nothing moved

    def bound(self, blends: Float[Tensor, "batch old filler"], before: Reading) -> Float[Tensor, "batch role filler"]:
        """The same step on the fillers `before` it. What they hold besides their symbols is carried along."""
        rest = blends - before.symbols(before.numbers)
        moved = rest if self.sources is None else rest.take_along_dim(self.sources[..., None], dim=1)
        return self.word.fillers + moved * (self.word.numbers != EMPTY)[..., None]


class ProcessLayer(nn.Module):
    def __init__(self, process: Process, inventory: Inventory) -> None:
        super().__init__()
        self.process, self.inventory = process, inventory
        self._results: dict[tuple[str, str], str] = {}

    def given(self, when: Condition) -> "ProcessLayer":
        """The same operation under another condition."""
        layer = ProcessLayer(Process(self.process.operation, when), self.inventory)
        layer._results = self._results
        return layer

    def forward(self, word: Reading) -> Step:
        operation = self.process.operation
        met = word.meets([self.process.when], len(word.roles))[..., 0]
        met &= word.has("segment") | word.has("end") if isinstance(operation, Insert) else word.has("segment")
        if not met.any():
            return Step(word, None)
        if isinstance(operation, Insert | Delete):
            return self._moved(word, met)
        symbols, names = word.symbols, ["", "", "", *word.symbols.symbols[FIRST_SEGMENT:]]
        donors = (
            word.numbers.gather(1, word.follow(operation.path)) if isinstance(operation, Agree) else 0 * word.numbers
        )
        pairs = (word.numbers * len(names) + donors.expand_as(met))[met]
        distinct, which = pairs.unique(return_inverse=True)
        results = (self.result(names[pair // len(names)], names[pair % len(names)]) for pair in distinct.tolist())
        numbers = torch.tensor([symbols.inventory.numbers[result] for result in results], device=met.device)
        return Step(Reading.exact(word.numbers.masked_scatter(met, numbers[which]), symbols, word.pieces), None)

    def result(self, segment: str, donor: str = "") -> str:
        """What the process makes of a segment that meets its condition; for an insertion, what it puts in."""
        if (segment, donor) not in self._results:
            operation, inventory = self.process.operation, self.inventory
            if isinstance(operation, Insert):
                return operation.segment
            self._results[segment, donor] = (
                operation.apply(segment, donor, inventory)
                if isinstance(operation, Agree)
                else operation.apply(segment, inventory)
            )
        return self._results[segment, donor]

    def results(self, segments: Sequence[str]) -> Iterator[str]:
        """All that it can write, other than the `segments` that it is given."""
        named = getattr(self.process.operation, "features", ())
        donors = {self.inventory.features_of(s).intersection(named): s for s in self._sounds(segments)} if named else {}
        return filter(None, (self.result(s, donor) for s in segments for donor in donors.values() or [""]))

    def _sounds(self, segments: Sequence[str]) -> Iterator[str]:
        return (segment for segment in segments if self.inventory.class_of(segment) != "mark")

    def _moved(self, word: Reading, met: Bool[Tensor, "batch role"]) -> Step:
        assert word.pieces is not None
        operation = self.process.operation
        inserts = isinstance(operation, Insert)
        counts = (word.numbers != EMPTY).long() + (met.long() if inserts else -met.long())
        targets = counts.cumsum(dim=1) - 1
        width = int(targets[:, -1].max()) + 1
        # What is dropped goes to a spare role. A role that nothing reaches is new, or past the end.
        spread = targets.new_zeros(len(met), width + 1).scatter_(
            1, targets.where(counts > 0, width), word.roles + 1 + 0 * counts
        )
        sources, inside = spread[:, :width] - 1, torch.arange(width, device=met.device) <= targets[:, -1:]
        new, sources = sources < 0, sources.clamp(min=0)
        symbol = word.symbols.inventory.numbers[operation.segment] if isinstance(operation, Insert) else EMPTY
        numbers = word.numbers.gather(1, sources).masked_fill(new, symbol) * inside
        pieces = word.pieces.gather(1, sources).masked_fill(new & inside, piece_code(INSERTED, MORPHS[-1]))
        return Step(Reading.exact(numbers, word.symbols, pieces), sources)
