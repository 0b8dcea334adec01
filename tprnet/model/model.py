"""Everything that a fit leaves behind."""

from dataclasses import dataclass, field
from functools import cached_property

from tprnet.datasets.corpus import Corpus
from tprnet.forms.segmenter import Form, spell
from tprnet.grammar.landmarks import Landmark
from tprnet.grammar.rules import Grammar, Rival
from tprnet.layers import Gate, Network
from tprnet.learning.recipes import Recipe


@dataclass(frozen=True)
class Model:
    network: Network
    training: Corpus = field(default_factory=lambda: Corpus([], []))
    rivals: tuple[Rival, ...] = ()
    curve: tuple[float, ...] = ()  # the loss at each step of the first rule's training
    seed: int = 0
    recipe: Recipe = Recipe()
    # For each rule asked about, the landmarks that it does without in some training pair.
    dispensable: dict[int, set[Landmark]] = field(default_factory=dict, init=False, compare=False)

    @property
    def grammar(self) -> Grammar:
        """The structure that the network was built with. `network.export()` has its weights as they are now."""
        return self.network.gate.grammar

    @property
    def rival_network(self) -> Network:
        """A network whose rules are the rivals, in order."""
        return self._rival_network.to(self.network.symbols.fillers)

    @property
    def rival_gates(self) -> list[tuple[Gate, float]]:
        """The gate with each rival condition, and that one's odds."""
        return [(gate.to(self.network.symbols.fillers), odds) for gate, odds in self._rival_gates]

    @cached_property
    def glosses(self) -> dict[str, str]:
        return {
            spell(stem): gloss
            for stem, gloss in zip(self.training.stems, self.training.glosses or (), strict=False)
            if gloss
        }

    @cached_property
    def _rival_gates(self) -> list[tuple[Gate, float]]:
        return [(Gate(rival.applied(self.grammar)), rival.odds) for rival in self.rivals if rival.case >= 0]

    def attested(self, stem: Form, tags: str | None) -> dict[str, float]:
        """The outputs that a stem has in the training data, the commonest first, with their shares."""
        corpus, counts = self.training, dict[str, float]()
        for row in self._rows.get((spell(stem), tags), ()):
            output = spell(corpus.outputs[row])
            counts[output] = counts.get(output, 0) + (corpus.counts[row] if corpus.counts else 1)
        total = sum(counts.values()) or 1
        return {output: count / total for output, count in sorted(counts.items(), key=lambda item: -item[1])}

    @cached_property
    def _rival_network(self) -> Network:
        return Network(
            Grammar(tuple(rival.alternative for rival in self.rivals), processes=self.grammar.processes),
            self.network.inventory,
        )

    @cached_property
    def _rows(self) -> dict[tuple[str, str | None], list[int]]:
        rows: dict[tuple[str, str | None], list[int]] = {}
        for row, stem in enumerate(self.training.stems):
            rows.setdefault((spell(stem), self.training.tags_at(row)), []).append(row)
        return rows
