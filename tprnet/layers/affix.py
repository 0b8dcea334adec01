"""A fixed affix: a blend of fillers at each place, and a distribution over its length."""

from dataclasses import replace

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from tprnet.errors import InputError
from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.forms.inventory import Inventory
from tprnet.grammar.landmarks import SATURATED
from tprnet.grammar.rules import Affix
from tprnet.layers.combination import Stretch
from tprnet.layers.probability import certain, exceeds
from tprnet.tpr import SymbolEmbedding


class AffixLayer(nn.Module):
    def __init__(self, affix: Affix, inventory: Inventory, restarts: int = 1) -> None:
        super().__init__()
        self.affix, self.inventory = affix, inventory
        blends, lengths = self._given()
        self.blend_logits = nn.Parameter(blends.repeat(restarts, 1, 1))  # restart place segment
        self.length_logits = nn.Parameter(lengths.repeat(restarts, 1))  # restart place+1

    def forward(self, symbols: SymbolEmbedding, hard: bool = False) -> Stretch:
        blends, lengths = self.distributions(hard)
        present = exceeds(lengths)[..., None]
        fillers = symbols.fillers[FIRST_SEGMENT : FIRST_SEGMENT + len(self.inventory)]
        return Stretch((present * blends @ fillers)[:, None], lengths[:, None])

    def distributions(
        self, hard: bool = False
    ) -> tuple[Float[Tensor, "restart place segment"], Float[Tensor, "restart place+1"]]:
        """The share of each segment in each blend, and the probability of each length."""
        blends, lengths = (
            certain(logits, dim=-1) if hard else logits.softmax(-1)
            for logits in (self.blend_logits, self.length_logits)
        )
        return blends, lengths

    def best(self, restart: int = 0) -> Int[Tensor, "place"]:
        """The symbols of the likeliest affix."""
        return FIRST_SEGMENT + self.blend_logits[restart, : int(self.length_logits[restart].argmax())].argmax(dim=-1)

    def export(self, restart: int = 0) -> Affix:
        blends, lengths = self.blend_logits[restart].tolist(), self.length_logits[restart].tolist()
        segments = tuple(self.inventory.segments[symbol - FIRST_SEGMENT] for symbol in self.best(restart).tolist())
        if not self.affix.length_logits and [blends, lengths] == [given.tolist() for given in self._given()]:
            return self.affix
        return replace(
            self.affix, segments=segments, length_logits=tuple(lengths), blend_logits=tuple(map(tuple, blends))
        )

    def _given(self) -> tuple[Float[Tensor, "place segment"], Float[Tensor, "place+1"]]:
        affix, size = self.affix, len(self.inventory)
        if affix.length_logits:
            if any(len(blend) != size for blend in affix.blend_logits):
                raise InputError(f"An affix's blends must have one logit for each of the {size} segments.")
            return torch.tensor(affix.blend_logits).float().view(-1, size), torch.tensor(affix.length_logits).float()
        blends, lengths = torch.zeros(affix.room, size), torch.zeros(affix.room + 1)
        blends[range(affix.room), [self.inventory.numbers[s] - FIRST_SEGMENT for s in affix.segments]] = SATURATED
        lengths[-1] = SATURATED
        return blends, lengths
