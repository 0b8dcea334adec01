"""A batch of unbound stems, and the properties that the layers read off their fillers."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.functional import pad

from tprnet.forms.encoding import Words
from tprnet.grammar.conditions import Condition, Path
from tprnet.grammar.processes import INSERTED, MORPHS, SEAMS
from tprnet.grammar.prosody import MORA_COUNTS, PROSODY, REPEATED
from tprnet.grammar.syllables import SYLLABIC
from tprnet.layers.syllables import Syllables
from tprnet.tpr import SymbolEmbedding


def piece_code(number: int, morph: str) -> int:
    """One number for a piece and the kind of morph that it is. 0 is no piece."""
    return (number - INSERTED + 1) * len(MORPHS) + MORPHS.index(morph)


class Reading:
    """Words' fillers: the start symbol, the segments, the end symbol, then zeros. Results are remembered."""

    pieces: Int[Tensor, "batch role"] | None = None  # in a word that a rule wrote, each role's `piece_code`

    def __init__(self, fillers: Float[Tensor, "batch role filler"] | None, symbols: SymbolEmbedding) -> None:
        self.symbols, self.is_exact = symbols, fillers is None
        if fillers is not None:
            self.fillers = fillers
        self._properties: dict[str, Tensor] = {}
        self._masks: dict[str, Tensor] = {}
        self._windows: dict[tuple[str, ...], tuple[Tensor, Tensor]] = {}
        self._places: dict[Path, Tensor] = {}

    @classmethod
    def exact(
        cls, numbers: Int[Tensor, "batch role"] | np.ndarray, symbols: SymbolEmbedding, pieces: Tensor | None = None
    ) -> "Reading":
        """Exact TPRs, held as their symbols. Their fillers are looked up when a layer asks for them."""
        reading = cls(None, symbols)
        reading.numbers, reading.pieces = torch.as_tensor(numbers, device=symbols.fillers.device), pieces
        return reading

    @classmethod
    def of(cls, stems: Words, symbols: SymbolEmbedding) -> "Reading":
        return cls.exact(stems.padded(), symbols)

    def rows(self, rows: Int[Tensor, "row"] | np.ndarray) -> "Reading":
        if self.is_exact:
            return Reading.exact(self.numbers[rows], self.symbols, None if self.pieces is None else self.pieces[rows])
        return Reading(self.fillers[rows], self.symbols)

    def __len__(self) -> int:
        return len(self.numbers if self.is_exact else self.fillers)

    @cached_property
    def fillers(self) -> Float[Tensor, "batch role filler"]:
        return self.symbols(self.numbers)

    @cached_property
    def numbers(self) -> Int[Tensor, "batch role"]:
        """The symbol that each filler has most of."""
        return self.symbols.shares(self.fillers).argmax(dim=-1)

    @cached_property
    def lengths(self) -> Int[Tensor, "batch"]:
        return self["end"].argmax(dim=1) - 1

    @cached_property
    def roles(self) -> Int[Tensor, "role"]:
        held = self.numbers if self.is_exact else self.fillers
        return torch.arange(held.shape[1], device=held.device)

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
            self._properties[name] = self._find(name)
        return self._properties[name]

    def has(self, name: str) -> Bool[Tensor, "batch role"]:
        """The roles that have a property more than they lack it."""
        if name not in self._masks:
            if name in SYLLABIC:
                found = self._syllables[name]
            elif self.pieces is not None and name in MORPHS:
                found = (self.pieces % len(MORPHS) == MORPHS.index(name)) & self.has("segment")
            elif self.pieces is not None and name in SEAMS:
                found = (self.pieces != self.pieces.roll(1 if name == SEAMS[0] else -1, 1)) & self.has("segment")
            elif self.is_exact and name not in PROSODY:
                found = self.symbols.having(name).take(self.numbers)
            else:
                found = self[name] > 0.5
            self._masks[name] = found
        return self._masks[name]

    def _find(self, name: str) -> Float[Tensor, "batch role"]:
        if name in PROSODY and name not in SYLLABIC:
            return self._prosody(name)
        if name in SYLLABIC or self.is_exact:
            return self.has(name).to(self.symbols.fillers.dtype)
        if name == "segment":
            return self["symbol"] - self["start"] - self["end"]
        if name in self.symbols.columns:
            return self.fillers[..., self.symbols.columns[name]] / self.symbols.sizes[name]
        return self.symbols.shares(self.fillers) @ self.symbols.having(name).to(self.fillers)

    @cached_property
    def _syllables(self) -> Syllables:
        return Syllables(self.has, self.numbers, self.symbols.inventory.onsets)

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
                units = self.has(unit) & self.has("segment")
                if unit == "segment" and move != "around":
                    steps = (self.roles + (1 if move == "next" else -1)).clamp(min=0).minimum(last)
                elif move == "next":
                    ahead = torch.where(units, self.roles, last).flip(1).cummin(dim=1).values.flip(1)
                    steps = torch.cat([ahead[:, 1:], last], dim=1)
                else:
                    behind = (units * self.roles).cummax(dim=1).values
                    steps = pad(behind[:, :-1], (1, 0))
                    if move == "around":
                        steps = torch.where(steps > 0, steps, behind[:, -1:])
                found = steps if path[:-1] == ("here",) else steps.gather(1, self.follow(path[:-1]))
            self._places[path] = found
        return self._places[path]

    def meets(self, conditions: Sequence[Condition], width: int = 1) -> Bool[Tensor, "batch here condition"]:
        """Which conditions hold: for the stem, or with a `width` of all the roles, at each role."""
        met = torch.ones(len(self), width, len(conditions), dtype=torch.bool, device=self.roles.device)
        for number, condition in enumerate(conditions):
            for test in condition:
                has = self.has(test.has)
                has = has if test.path == ("here",) else has.gather(1, self.follow(test.path))
                met[..., number] &= has if test.truth else ~has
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
            same = (
                self[kind] * (self.numbers == self.numbers.gather(1, self.follow(("here", f"next {kind}"))))
                for kind in ("vowel", "consonant")
            )
            return torch.add(*same)
        if name == "stressed":
            last_stress = ((self["stress"] > 0.5) * self.roles).cummax(dim=1).values
            return vowel * (last_stress > self.follow(("here", "previous vowel")))
        return self["symbol"] * ((self["mora"] * (1 + self["long"])).cumsum(dim=1) > MORA_COUNTS[name] - 0.5)
