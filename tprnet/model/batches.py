"""Turning a caller's stems into batches that the network can read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from jaxtyping import Float, Int
from torch import Tensor

from tprnet.datasets.dataset import split_junctions
from tprnet.datasets.queries import Query, check_lengths
from tprnet.forms import limits
from tprnet.forms.encoding import Words, encode
from tprnet.forms.segmenter import Form, Segments
from tprnet.layers import Network, Reading
from tprnet.model.model import Model

_MOST_NEW = 500  # new segments in one batch; each has a filler component of its own
_BLOCK = 50_000  # stems numbered at once


@dataclass(frozen=True)
class Batch:
    """Stems of like length: their places in the query, and all that the network needs to know of them."""

    network: Network
    query: Query
    rows: Int[np.ndarray, "batch"]
    stems: Reading
    tags: Sequence[str | None] | None
    spellings: Sequence[str]  # if the gate has a lexicon
    new_segments: Segments
    outputs: Words | None = None

    def shares(self) -> Float[Tensor, "batch rule"]:
        return self.network.gate(self.stems, self.tags, self.spellings)

    def chosen(self) -> Int[Tensor, "batch"]:
        return self.network.choose(self.stems, self.tags, self.spellings)

    def write(self, rules: Int[Tensor, "batch"] | int, network: Network | None = None) -> np.ndarray:
        """The form that each stem's rule writes, in the shape that the stem was given in."""
        inventory = self.stems.symbols.inventory
        symbols = (network or self.network).write(self.stems, rules)
        return self.query.spell_out(self.rows, symbols, inventory.segments, inventory.segmenter)


def known_tags(model: Model, query: Query) -> list[str | None] | None:
    """The query's tags as the grammar spells them, or an error that lists the known ones."""
    given: Sequence[str | None] = query.tags if query.tags else [None for _ in query.stems[:1]]
    spelled = {tags: model.grammar.known_tags(tags) for tags in dict.fromkeys(given)}
    return list(map(spelled.__getitem__, query.tags)) if query.tags else None


def batches(model: Model, query: Query, outputs: Sequence[Form] | None = None, rivals: bool = False) -> Iterator[Batch]:
    """With `outputs`, batches are small enough for every alignment of stem and output."""
    network, tags = model.network, known_tags(model, query)
    inventory, blocks = network.symbols.inventory, [range(len(query.stems))]
    forms, grammar = query.stems, model.grammar
    if grammar.alternating:
        forms = list(map(grammar.base, map(inventory.split, forms), repeat(inventory), tags or repeat(None)))
    while blocks:
        block = blocks.pop()
        halves = [block[len(block) // 2 :], block[: len(block) // 2]]
        if len(block) > _BLOCK:
            blocks += halves
            continue
        part = slice(block.start, block.stop)
        stems, alphabet = encode(forms[part], inventory.segmenter, inventory.segments)
        check_lengths(forms[part], stems, limits.PREDICTED_STEM)
        new = tuple(s for s in alphabet[len(inventory) :] if s not in network.inventory.numbers)
        written = None
        if outputs is not None:
            written, alphabet = encode(outputs[part], inventory.segmenter.for_outputs, alphabet)
            check_lengths(outputs[part], written, limits.PREDICTED_WORD)
            if len(block) and isinstance(outputs[block.start], str):
                written = split_junctions(stems, written, alphabet)
        if len(alphabet) - len(inventory) > _MOST_NEW and len(block) > 1:
            blocks += halves
            continue
        symbols = network.symbols_for(alphabet)
        if rivals and model.rivals:
            symbols = symbols.extended(model.rival_network.symbols_for(alphabet).inventory.segments)
        roles = network.batch_roles * len(network.symbols.components) // len(symbols.components)
        sized = (
            stems if written is None else Words(stems.symbols, stems.starts, np.maximum(stems.lengths, written.lengths))
        )
        for inner in sized.buckets(roles if written is None else 8 * roles, power=1 if written is None else 2):
            rows = inner + block.start
            spellings = [inventory.segmenter.key(query.stems[row]) for row in rows] if model.grammar.lexicon else ()
            its_tags = [tags[row] for row in rows] if tags else None
            reading = Reading.of(stems[inner], symbols)
            yield Batch(
                network, query, rows, reading, its_tags, spellings, new, None if written is None else written[inner]
            )
