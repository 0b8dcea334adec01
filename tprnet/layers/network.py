"""A whole grammar as a network: a layer for each rule, and the gate that chooses among them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import pad

from tprnet.forms.encoding import FIRST_SEGMENT, Words, encode
from tprnet.forms.inventory import Inventory
from tprnet.grammar.rules import Grammar
from tprnet.layers.change import ChangeLayer
from tprnet.layers.gate import Gate
from tprnet.layers.lattice import Lattice
from tprnet.layers.probability import certain
from tprnet.layers.reading import Reading
from tprnet.layers.rule import RuleLayer
from tprnet.tpr import Decoder, SymbolEmbedding

_RAREST_EXCEPTION = 1e-9  # keeps every log probability finite
_BATCH_NUMBERS = {False: 1 << 20, True: 1 << 26}  # in a batch of stem TPRs, on a CPU and on a GPU


class Network(nn.Module):
    """`properties` are what its scanners may read if they are trained further."""

    def __init__(self, grammar: Grammar, inventory: Inventory, properties: Iterable[str] = ()) -> None:
        super().__init__()
        self.inventory = inventory.extended(grammar.segments)
        self.rules = [RuleLayer(rule, self.inventory, properties) for rule in grammar.rules]
        self.layers = nn.ModuleList(self.rules)
        self.gate = Gate(grammar)
        self.symbols = SymbolEmbedding(self.inventory.extended(self._results(self.inventory.segments)))

    def forward(
        self,
        stems: Reading,
        tags: Sequence[str | None] | None = None,
        spellings: Sequence[str] = (),
        hard: bool = False,
    ) -> Float[Tensor, "batch role filler"]:
        """The rules' outputs, blended by the gate; with `hard`, the best rule's at its best cuts."""
        stems = self._with_alternants(stems, tags, spellings)
        outputs = [rule(stems, hard)[0] for rule in self.rules]
        shares = self.gate(stems, tags, spellings)
        best = certain(shares, dim=1)
        shares = best if hard else nn.functional.normalize(shares + _RAREST_EXCEPTION * best, p=1, dim=1)
        roles = max(output.shape[1] for output in outputs)
        padded = torch.stack([pad(output, (0, 0, 0, roles - output.shape[1])) for output in outputs], dim=-1)
        return (padded * shares[:, None, None]).sum(dim=-1)

    @property
    def batch_roles(self) -> int:
        """How many roles of stems to take at once, so that their TPRs stay in the processor's cache."""
        return _BATCH_NUMBERS[self.symbols.fillers.is_cuda] // len(self.symbols.components)

    def symbols_for(self, alphabet: Sequence[str]) -> SymbolEmbedding:
        """The embedding, with fillers for the segments that it lacks and for what the changes make of them."""
        return self.symbols.extended([*alphabet, *self._results(alphabet)])

    def choose(
        self, stems: Reading, tags: Sequence[str | None] | None, spellings: Sequence[str]
    ) -> Int[Tensor, "batch"]:
        if len(self.rules) == 1:
            return torch.zeros_like(stems.lengths)
        return self.gate(stems, tags, spellings).argmax(dim=1)

    def write(self, stems: Reading, chosen: Int[Tensor, "batch"] | int) -> Int[np.ndarray, "batch role"]:
        """The symbols that decoding O gives at the best cuts. `chosen` is a rule for each stem, or one for all."""
        if isinstance(chosen, int):
            return Decoder(stems.symbols).best(self.rules[chosen].trace(stems).fillers).cpu().numpy()
        parts = []
        for number in chosen.unique().tolist():
            rows = (chosen == number).nonzero()[:, 0]
            takers = stems if len(rows) == len(chosen) else Reading(stems.fillers[rows], stems.symbols)
            parts.append((rows.cpu().numpy(), self.write(takers, number)))
        written = np.zeros((len(chosen), max(symbols.shape[1] for _, symbols in parts)), dtype=np.int64)
        for places, symbols in parts:
            written[places, : symbols.shape[1]] = symbols
        return written

    def confidence(self, stems: Reading, rule: int) -> Float[np.ndarray, "batch"]:
        """The probability that a rule's cuts and affixes give the output that its best ones give."""
        written = self.write(stems, rule)
        return Lattice(stems, Words.from_rows(written)).likelihood(self.rules[rule])[0].cpu().numpy()

    def log_prob(self, stems: Reading, outputs: Words, shares: Float[Tensor, "batch rule"]) -> Float[Tensor, "batch"]:
        """The marginal likelihood, mixed over the rules. An exception is spelled out at random."""
        found = torch.zeros_like(shares[:, 0], dtype=torch.float64)
        for number in shares.any(dim=0).nonzero()[:, 0].tolist():
            rows = shares[:, number].nonzero()[:, 0]
            lattice = Lattice(Reading(stems.fillers[rows], stems.symbols), outputs[rows.cpu().numpy()])
            found = found.index_add(0, rows, shares[rows, number] * lattice.likelihood(self.rules[number])[0])
        lengths = torch.from_numpy(outputs.lengths).to(found)
        spelled = -(lengths + 1) * np.log(len(self.symbols.symbols) - FIRST_SEGMENT + 1)
        return torch.logaddexp(
            found.log(), (1 - shares.double().sum(dim=1)).clamp(min=_RAREST_EXCEPTION).log() + spelled
        )

    def export(self) -> Grammar:
        """The weights as data. `Network(network.export(), network.inventory)` computes the same function."""
        return replace(self.gate.export(), rules=tuple(rule.export() for rule in self.rules))

    def _with_alternants(self, stems: Reading, tags: Sequence[str | None] | None, spellings: Sequence[str]) -> Reading:
        """The stems, with each that has an alternant under its tags looked up and replaced."""
        entries = map(self.gate.grammar.entries.get, zip(spellings, tags or repeat(None), strict=False))
        found = {row: entry.alternant for row, entry in enumerate(entries) if entry and entry.alternant}
        if not found:
            return stems
        inventory = stems.symbols.inventory
        others = stems.symbols(encode(list(found.values()), inventory.segmenter, inventory.segments)[0].padded())
        roles = max(others.shape[1], stems.fillers.shape[1])
        fillers, others = (pad(each, (0, 0, 0, roles - each.shape[1])) for each in (stems.fillers, others))
        return Reading(fillers.index_copy(0, torch.tensor(list(found), device=others.device), others), stems.symbols)

    def _results(self, segments: Sequence[str]) -> Iterator[str]:
        layers = (layer for layer in self.modules() if isinstance(layer, ChangeLayer))
        return (result for layer in layers for segment in segments for result in layer.results(segment) if result)
