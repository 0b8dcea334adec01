"""A batch of unbound stems, and the properties that the layers read off their fillers."""

from collections.abc import Sequence
from functools import cached_property

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.functional import pad

from tprnet.forms.encoding import Words
from tprnet.grammar.conditions import Condition, Path
from tprnet.grammar.prosody import MORA_COUNTS, PROSODY, REPEATED
from tprnet.tpr import SymbolEmbedding


class Reading:
    """Stems' fillers: the start symbol, the segments, the end symbol, then zeros. Results are remembered."""

    def __init__(self, fillers: Float[Tensor, "batch role filler"], symbols: SymbolEmbedding) -> None:
        self.fillers, self.symbols = fillers, symbols
        self._properties: dict[str, Tensor] = {}
        self._windows: dict[tuple[str, ...], tuple[Tensor, Tensor]] = {}
        self._places: dict[Path, Tensor] = {}

    @classmethod
    def of(cls, stems: Words, symbols: SymbolEmbedding) -> "Reading":
        return cls(symbols(stems.padded()), symbols)

    @cached_property
    def lengths(self) -> Int[Tensor, "batch"]:
        return self["end"].argmax(dim=1) - 1

    @cached_property
    def roles(self) -> Int[Tensor, "role"]:
        return torch.arange(self.fillers.shape[1], device=self.fillers.device)

    @cached_property
    def gaps(self) -> Bool[Tensor, "batch gap"]:
        """Which gaps each stem has."""
        return self.roles[:-1] <= self.lengths[:, None]

    @property
    def segments(self) -> Float[Tensor, "batch place filler"]:
        """The fillers after the start symbol. Those past a stem's last gap are never copied."""
        return self.fillers[:, 1:-1]

    def __getitem__(self, name: str) -> Float[Tensor, "batch role"]:
        """How far each role has a property: 0 or 1 in an exact TPR, and 0 for a property that no filler has."""
        if name not in self._properties:
            if name == "segment":
                found = self["symbol"] - self["start"] - self["end"]
            elif name in PROSODY:
                found = self._prosody(name)
            elif name in self.symbols.columns:
                found = self.fillers[..., self.symbols.columns[name]] / self.symbols.sizes[name]
            else:
                found = torch.zeros_like(self.fillers[..., 0])
            self._properties[name] = found
        return self._properties[name]

    def windows(
        self, names: tuple[str, ...]
    ) -> tuple[Float[Tensor, "batch role property"], Float[Tensor, "batch gap 4*property"]]:
        """The named properties of each role, and of the four roles round each gap; boundaries repeat outward."""
        if names not in self._windows:
            table = torch.stack([self[name] for name in names], dim=-1)
            beyond = pad(table[:, 2:], (0, 0, 0, 1)) + self["end"][:, 1:, None] * table[:, 1:]
            before = torch.cat([table[:, :1], table[:, :-2]], dim=1)
            self._windows[names] = table, torch.cat([before, table[:, :-1], table[:, 1:], beyond], dim=-1)
        return self._windows[names]

    def follow(self, path: Path) -> Int[Tensor, "batch here"]:
        """The role that a path leads to, from each role if it begins `here`."""
        if path not in self._places:
            last = self.lengths[:, None] + 1
            if len(path) == 1:
                found = {"start": 0 * last, "end": last, "here": self.roles.minimum(last)}[path[0]]
            else:
                move, _, unit = path[-1].partition(" ")
                units = (self[unit] > 0.5) & (self["segment"] > 0.5)
                if move == "next":
                    ahead = torch.where(units, self.roles, last).flip(1).cummin(dim=1).values.flip(1)
                    steps = torch.cat([ahead[:, 1:], last], dim=1)
                else:
                    behind = (units * self.roles).cummax(dim=1).values
                    steps = pad(behind[:, :-1], (1, 0))
                    if move == "around":
                        steps = torch.where(steps > 0, steps, behind[:, -1:])
                found = steps.gather(1, self.follow(path[:-1]))
            self._places[path] = found
        return self._places[path]

    def meets(self, conditions: Sequence[Condition], width: int = 1) -> Bool[Tensor, "batch here condition"]:
        """Which conditions hold: for the stem, or with a `width` of all the roles, at each role."""
        met = torch.ones(len(self.fillers), width, len(conditions), dtype=torch.bool, device=self.fillers.device)
        for number, condition in enumerate(conditions):
            for test in condition:
                met[..., number] &= (self[test.has].gather(1, self.follow(test.path)) > 0.5) == test.truth
        return met

    def _prosody(self, name: str) -> Float[Tensor, "batch role"]:
        """See `grammar.prosody.annotate`. Rolling is safe, for a row begins and ends with no segment."""
        vowel = self["vowel"]
        if name == "coda":
            return self["consonant"] * vowel.roll(1, 1) * (1 - vowel.roll(-1, 1))
        if name == "heavy":
            return vowel * (1 - (1 - self["long"]) * (1 - self["coda"].roll(-1, 1)))
        if name == "mora":
            return vowel + self["coda"]
        if name == "root vowel":
            return vowel * (self["boundary"].cumsum(dim=1) > 0.5)
        if name == REPEATED:
            identities = self.fillers[..., -len(self.symbols.inventory) :]
            words = torch.arange(len(identities), device=identities.device)[:, None]
            vowels, consonants = (
                self[kind] * (identities * identities[words, self.follow(("here", f"next {kind}"))]).sum(dim=-1)
                for kind in ("vowel", "consonant")
            )
            return vowels + consonants
        if name == "stressed":
            last_stress = ((self["stress"] > 0.5) * self.roles).cummax(dim=1).values
            return vowel * (last_stress > self.follow(("here", "previous vowel")))
        return self["symbol"] * ((self["mora"] * (1 + self["long"])).cumsum(dim=1) > MORA_COUNTS[name] - 0.5)
