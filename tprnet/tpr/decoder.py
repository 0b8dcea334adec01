"""From fillers and blends back to symbols."""

from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor

from tprnet.forms.encoding import END, decode
from tprnet.forms.segmenter import Segments
from tprnet.tpr.roles import Roles
from tprnet.tpr.symbols import SymbolEmbedding


@dataclass(frozen=True)
class Decoder:
    """`P(s | x) = softmax(-sharpness · ‖x - fillerₛ‖²)`."""

    symbols: SymbolEmbedding
    sharpness: float = 5.0

    def scores(self, blends: Float[Tensor, "*batch filler"]) -> Float[Tensor, "*batch symbol"]:
        """The negative squared distances times the sharpness, less a term that all symbols share."""
        fillers = self.symbols.fillers
        return torch.nn.functional.linear(
            blends, 2 * self.sharpness * fillers, -self.sharpness * fillers.square().sum(1)
        )

    def log_probs(self, blends: Float[Tensor, "*batch filler"]) -> Float[Tensor, "*batch symbol"]:
        return self.scores(blends).log_softmax(dim=-1)

    def best(self, blends: Float[Tensor, "*batch filler"]) -> Int[Tensor, "*batch"]:
        return self.scores(blends).max(dim=-1).indices

    def read(self, tprs: Float[Tensor, "batch filler role"], roles: Roles | None = None) -> list[Segments]:
        """The likeliest segments of each TPR, up to its end symbol."""
        symbols = self.best((roles or Roles()).unbind(tprs))
        ended = (symbols == END).cumsum(dim=1) > 0
        return decode(symbols.masked_fill(ended, 0).cpu().numpy(), self.symbols.inventory.segments)
