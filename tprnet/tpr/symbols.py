"""The filler vector of each symbol."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from tprnet.datasets.queries import Query
from tprnet.errors import InputError
from tprnet.forms.encoding import END, FIRST_SEGMENT, SPECIAL_SYMBOLS, START, encode
from tprnet.forms.inventory import CLASSES, Inventory, identity
from tprnet.forms.segmenter import Form
from tprnet.tpr.roles import Roles

# Features are small beside identity, so that the decoder finds all wrong segments about equally wrong.
FEATURE_SIZE = 0.25


class SymbolEmbedding(nn.Module):
    """Fillers with privative components: the classes, then phonological features, then identity.

    The first component marks any symbol, boundaries included. The empty symbol ε is the zero vector.
    """

    fillers: Float[Tensor, "symbol filler"]

    def __init__(self, inventory: Inventory | Iterable[str]) -> None:
        super().__init__()
        self.inventory = inventory if isinstance(inventory, Inventory) else Inventory().extended(inventory)
        segments, features = self.inventory.segments, self.inventory.feature_names
        self.symbols = (*SPECIAL_SYMBOLS, *segments)
        self.components = ("symbol", *CLASSES[1:], *features, *map(identity, segments))
        self.columns = {name: column for column, name in enumerate(self.components)}
        self.sizes = {name: FEATURE_SIZE if name in features else 1.0 for name in self.components}
        fillers = np.zeros((len(self.symbols), len(self.components)), np.float32)
        fillers[START:, 0] = fillers[START, self.columns["start"]] = fillers[END, self.columns["end"]] = 1
        for symbol, segment in enumerate(segments, FIRST_SEGMENT):
            for name in self.inventory.properties_of(segment) & self.columns.keys():
                fillers[symbol, self.columns[name]] = self.sizes[name]
        self._having: dict[str, Tensor] = {}
        self.register_buffer("fillers", torch.from_numpy(fillers), persistent=False)

    def forward(self, symbols: Int[Tensor, "*batch role"] | np.ndarray) -> Float[Tensor, "*batch role filler"]:
        return nn.functional.embedding(torch.as_tensor(symbols, device=self.fillers.device), self.fillers)

    def shares(self, blends: Float[Tensor, "*batch filler"]) -> Float[Tensor, "*batch symbol"]:
        """How much of each symbol a blend holds, read off the component that only that symbol has."""
        edges = blends[..., [self.columns["start"], self.columns["end"]]]
        return torch.cat([1 - blends[..., :1], edges, blends[..., -len(self.inventory) :]], dim=-1)

    def having(self, name: str) -> Bool[Tensor, "symbol"]:
        """The symbols that have a property: a component of their fillers, or a natural class."""
        if name not in self._having:
            found = [False, name in ("start", "symbol"), name in ("end", "symbol")]
            found += [name == "symbol" or name in self.inventory.properties_of(s) for s in self.inventory.segments]
            self._having[name] = torch.from_numpy(np.array(found))
        return self._having[name].to(self.fillers.device)

    def extended(self, segments: Iterable[str]) -> "SymbolEmbedding":
        """An embedding in which new segments have fillers of their own. Known symbols keep their numbers."""
        inventory = self.inventory.extended(segments)
        return self if inventory is self.inventory else SymbolEmbedding(inventory).to(self.fillers)

    def embed(self, forms: Sequence[Form], roles: Roles | None = None) -> Float[Tensor, "batch filler role"]:
        """The exact TPRs of forms, each between its start and end symbols, and zero past the end."""
        words, alphabet = encode(Query.of(forms).stems, self.inventory.segmenter, self.inventory.segments)
        if unknown := alphabet[len(self.inventory) :]:
            raise InputError(f"The inventory lacks {' '.join(unknown)}, so there is no filler to embed.")
        return (roles or Roles()).bind(self(words.padded()))
