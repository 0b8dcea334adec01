"""Changed segments: linear maps on the fillers of a span, each gated by the segment's context."""

from dataclasses import replace

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from tprnet.forms.encoding import EMPTY, FIRST_SEGMENT
from tprnet.forms.inventory import Inventory
from tprnet.grammar.changes import Change, Delete
from tprnet.layers.gate import as_logits, as_probabilities, first_taker
from tprnet.layers.reading import Reading


class ChangeLayer(nn.Module):
    def __init__(self, changes: tuple[Change, ...], inventory: Inventory) -> None:
        super().__init__()
        self.changes, self.inventory = changes, inventory
        self.logits = nn.Parameter(as_logits([change.strength for change in changes]))
        self._results: dict[str, list[str]] = {}

    def forward(
        self, stems: Reading, hard: bool = False
    ) -> tuple[Float[Tensor, "batch place filler"], Bool[Tensor, "batch place"]]:
        """The stems' segments after the changes, and which of them are kept."""
        symbols = stems.symbols
        met = stems.meets([change.when for change in self.changes], len(stems.roles))[:, 1:-1]
        first = met & (met.cumsum(dim=-1) == 1)
        shares = first if hard else first_taker(met, self.logits)
        numbers, segments = symbols.inventory.numbers, symbols.inventory.segments
        targets = [[numbers.get(new, numbers[old]) if new else EMPTY for new in self.results(old)] for old in segments]
        # A filler's identity components say which segment it is, so each change is linear in the filler.
        maps = symbols(torch.tensor(targets).T) - symbols.fillers[FIRST_SEGMENT:]
        identities = stems.segments[..., -len(segments) :]
        changed = stems.segments + (shares[..., None] * identities[..., None, :]).flatten(2) @ maps.flatten(0, 1)
        deletes = torch.tensor([isinstance(change.operation, Delete) for change in self.changes], device=met.device)
        return changed, ~(first & deletes).any(dim=-1)

    def written(self, stems: Reading) -> Int[Tensor, "batch place"]:
        """The symbols of what `forward` gives with `hard`; EMPTY for a segment that is deleted."""
        met = stems.meets([*(change.when for change in self.changes), ()], len(stems.roles))[:, 1:-1]
        numbers, segments = stems.symbols.inventory.numbers, stems.symbols.inventory.segments
        table = [[symbol] * met.shape[2] for symbol in range(FIRST_SEGMENT)]
        table += [
            [numbers.get(new, numbers[old]) if new else EMPTY for new in (*self.results(old), old)] for old in segments
        ]
        return torch.tensor(table, device=met.device)[stems.numbers[:, 1:-1], met.byte().argmax(dim=-1)]

    def results(self, segment: str) -> list[str]:
        """What each change makes of a segment."""
        if segment not in self._results:
            self._results[segment] = [change.operation.apply(segment, self.inventory) for change in self.changes]
        return self._results[segment]

    def export(self) -> tuple[Change, ...]:
        """The changes as data. One whose strength has fallen to a half or less still applies, and stays just above."""
        now = as_probabilities(self.logits, [change.strength for change in self.changes])
        return tuple(
            replace(change, strength=max(value, 0.501)) for change, value in zip(self.changes, now, strict=True)
        )
