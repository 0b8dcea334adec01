"""A whole grammar as a network: a layer for each rule, and the gate that chooses among them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, repeat

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import pad

from tprnet.forms import limits
from tprnet.forms.encoding import Words, decode_text, encode
from tprnet.forms.inventory import Inventory
from tprnet.grammar.exceptions import ExceptionCode, letters_of
from tprnet.grammar.rules import Grammar
from tprnet.layers.change import ChangeLayer
from tprnet.layers.gate import Gate
from tprnet.layers.lattice import Lattice
from tprnet.layers.probability import certain
from tprnet.layers.process import ProcessLayer, Step
from tprnet.layers.reading import Reading
from tprnet.layers.rule import RuleLayer, Trace
from tprnet.layers.semirings import IMPOSSIBLE
from tprnet.tpr import Decoder, SymbolEmbedding

_RAREST_EXCEPTION = 1e-9  # keeps every log probability finite
_CERTAIN = 50.0  # a decoder this sharp confuses no two symbols
_BATCH_NUMBERS = {False: 1 << 20, True: 1 << 26}  # in a batch of stem TPRs, on a CPU and on a GPU


class Network(nn.Module):
    """`properties` are what its scanners may read if they are trained further."""

    def __init__(self, grammar: Grammar, inventory: Inventory, properties: Iterable[str] = ()) -> None:
        super().__init__()
        self.inventory, properties = inventory.extended(grammar.segments), tuple(properties)
        self.rules = [RuleLayer(rule, self.inventory, properties) for rule in grammar.rules]
        self.layers = nn.ModuleList(self.rules)
        self.gate, self.properties = Gate(grammar), tuple(properties)
        self.processes = [ProcessLayer(process, self.inventory) for process in grammar.processes]
        self.phonology = nn.ModuleList(self.processes)
        self.symbols = SymbolEmbedding(self.inventory.extended(self._results(self.inventory.segments)))
        self.exceptions = ExceptionCode.of(self.inventory)

    def forward(
        self,
        stems: Reading,
        tags: Sequence[str | None] | None = None,
        spellings: Sequence[str] = (),
        hard: bool = False,
    ) -> Float[Tensor, "batch role filler"]:
        """The rules' outputs, blended by the gate; with `hard`, the best rule's at its best cuts."""
        stems = self.with_alternants(stems, tags, spellings)
        outputs = [self._output(rule, stems, hard) for rule in self.rules]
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
            return self.stages(stems, chosen)[-1].word.numbers.cpu().numpy()
        parts = []
        for number in chosen.unique().tolist():
            rows = (chosen == number).nonzero()[:, 0]
            takers = stems if len(rows) == len(chosen) else stems.rows(rows)
            parts.append((rows.cpu().numpy(), self.write(takers, number)))
        written = np.zeros((len(chosen), max(symbols.shape[1] for _, symbols in parts)), dtype=np.int64)
        for places, symbols in parts:
            written[places, : symbols.shape[1]] = symbols
        return written

    def stages(self, stems: Reading, rule: int, trace: Trace | None = None) -> list[Step]:
        """The word as a rule writes it at its best cuts, and as it is after each process."""
        layer = self.rules[rule]
        steps = [Step(layer.word(trace or layer.trace(stems), stems.symbols), None)]
        for process in () if layer.exempt else self.processes:
            steps.append(process(steps[-1].word))
            limits.check(
                len(steps[-1].word.roles) - 2, limits.DERIVED_WORD, "A process makes a word of {} segments", "Mend it."
            )
        return steps

    def confidence(self, stems: Reading, rule: int) -> Float[np.ndarray, "batch"]:
        """The probability that a rule's cuts and affixes give the output that its best ones give."""
        written = Words.from_rows(self.stages(stems, rule)[0].word.numbers.cpu().numpy())
        return Lattice(stems, written).log_likelihood(self.rules[rule])[0].exp().cpu().numpy()

    def log_prob(
        self, stems: Reading, outputs: Words, shares: Float[Tensor, "batch rule"], soft: bool = False
    ) -> Float[Tensor, "batch"]:
        """The marginal likelihood, mixed over the rules. The rest of the gate's shares goes to edits of their outputs.

        For training it is `soft`: any rule may confuse symbols, and no exception hides a faint gradient.
        """
        shares, alphabet = shares.double(), tuple(map(letters_of, stems.symbols.inventory.segments))
        wanted, total = np.array(decode_text(outputs.padded(), alphabet), dtype=object), shares.sum(dim=1)
        left = (1 - total).clamp(min=_RAREST_EXCEPTION).log()
        left = left if not soft else left.masked_fill(total > 1 - 1e-6, IMPOSSIBLE / 2)
        found = left - torch.from_numpy(self.exceptions.spelled(wanted) * np.log(2)).to(shares)
        for number in shares.any(dim=0).nonzero()[:, 0].tolist():
            rows = shares[:, number].nonzero()[:, 0]
            own, at, layer = stems.rows(rows), rows.cpu().numpy(), self.rules[number]
            with torch.no_grad():
                raw, *later = (step.word.numbers.cpu().numpy() for step in self.stages(own, number))
            written = np.array(decode_text(later[-1] if later else raw, alphabet), dtype=object)
            # A rounded rule writes each symbol for sure. Processes follow only its best cuts.
            sharpness = _CERTAIN if self.gate.grammar.rules[number].is_rounded and not soft else Decoder.sharpness
            derived = Lattice(own, Words.from_rows(raw) if later else outputs[at], sharpness).log_likelihood(layer)[0]
            if later:
                derived = derived.masked_fill(torch.from_numpy(written != wanted[at]).to(rows.device), IMPOSSIBLE)
            edited = (
                left[rows]
                - total[rows].log()
                - torch.from_numpy(self.exceptions.edited(written, wanted[at]) * np.log(2)).to(shares)
            )
            mine = shares[rows, number].log() + torch.logaddexp(derived, edited.clamp(min=IMPOSSIBLE))
            found = found.index_put((rows,), torch.logaddexp(found[rows], mine))
        return found

    def export(self) -> Grammar:
        """The weights as data. `Network(network.export(), network.inventory)` computes the same function."""
        return replace(self.gate.export(), rules=tuple(rule.export() for rule in self.rules))

    def with_alternants(self, stems: Reading, tags: Sequence[str | None] | None, spellings: Sequence[str]) -> Reading:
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

    def _output(self, rule: RuleLayer, stems: Reading, hard: bool) -> Float[Tensor, "batch role filler"]:
        if rule.exempt or not self.processes:
            return rule(stems, hard)[0]
        trace = rule.trace(stems)
        blends, steps = trace.output.fillers, self.stages(stems, self.rules.index(rule), trace)
        for before, step in pairwise(steps):
            blends = step.bound(blends, before.word)
        return blends

    def _results(self, segments: Sequence[str]) -> list[str]:
        layers = (layer for layer in self.modules() if isinstance(layer, ChangeLayer))
        found = [result for layer in layers for segment in segments for result in layer.results(segment) if result]
        for process in self.processes:
            found = list(dict.fromkeys([*found, *process.results([*self.inventory.segments, *segments, *found])]))
        return found
