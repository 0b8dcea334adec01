"""What was read off a network: its grammar, and what each part of that does in the training pairs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from tprnet.analysis import terms
from tprnet.analysis.alternations import Alternation
from tprnet.analysis.derivation import Derivation, Grid
from tprnet.datasets.queries import Query, Tags
from tprnet.forms.display import arrow
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Form, Segments
from tprnet.grammar.landmarks import Weights
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Grammar, Rival, Rule, Span, is_base

_LARGEST = 8  # weights that are shown for a scanner


class Example(NamedTuple):
    stem: Form
    output: Form
    tags: str | None = None

    def __str__(self) -> str:
        return arrow(*self)


class Agreement(NamedTuple):
    """How often `Analysis.apply` gives what the network gives."""

    training: int
    training_stems: int
    generated: int
    generated_stems: int

    def __str__(self) -> str:
        return "This text agrees with the network on {:,} of {:,} training stems and {:,} of {:,} made-up ones.".format(
            *self
        )


@dataclass(frozen=True)
class RuleAnalysis:
    rule: Rule
    kind: str  # such as "CV- reduplication"
    text: str
    example: str  # in Leipzig notation
    affixes: tuple[str, ...]
    pairs: tuple[Example, ...] = field(repr=False)  # the training pairs that it is predicted for, and derives
    exceptions: tuple[Example, ...] = field(repr=False)  # those that it derives, though another rule is predicted
    _derive: Callable[[], Derivation] = field(repr=False, compare=False)

    @cached_property
    def derivation(self) -> Derivation:
        """The network's own, of the example."""
        return self._derive()

    @property
    def distributions(self) -> tuple[Grid, ...]:
        """Of the pivot and the span's ends in the example, then the blends of each affix."""
        return self.derivation.cuts, *self.derivation.blends

    @property
    def weight_lines(self) -> list[str]:
        """The largest weights of the scanners that no landmark describes."""
        cuts = [cut for cut in self.rule.cuts if isinstance(cut, Weights)]
        lines = ["No landmark fits these scanners. Their largest weights are:"] * bool(cuts)
        for cut in cuts:
            largest = sorted(cut.weights, key=lambda weight: -abs(weight[1]))[:_LARGEST]
            lines.append(f"  {cut.name}: " + ", ".join(f"{name} {value:+.1f}" for name, value in largest))
        return lines

    @property
    def pivots(self) -> tuple[str, ...]:
        """Where the reduplicant goes."""
        found: list[str] = []
        base: Span | None = None
        for number, piece in enumerate(self.rule.pieces):
            if piece.reduplicant and not (number and self.rule.pieces[number - 1].reduplicant):
                found.append("at the start of the stem" if base is None else terms.gap(base.end))
            base = piece if is_base(piece) else base
        return tuple(found)

    @property
    def spans(self) -> tuple[str, ...]:
        """What is copied."""
        return tuple(terms.stretch(span.start, span.end) for span in self.rule.spans if span.reduplicant)


@dataclass(frozen=True, repr=False)
class Findings:
    grammar: Grammar
    inventory: Inventory
    rules: tuple[RuleAnalysis, ...]
    processes: tuple[Alternation, ...]  # the changes, then the processes
    size: int  # training pairs
    exceptions: tuple[Example, ...]
    variants: tuple[tuple[Example, ...], ...]  # the pairs of each stem that has several outputs
    agreement: Agreement
    rivals: tuple[Rival, ...]
    rival_texts: tuple[str, ...]
    probes: tuple[Segments, ...]  # made-up stems
    glosses: Mapping[str, str]  # of the training stems that have one

    def apply(self, stems: Any, tags: Tags = None) -> Any:
        """Run the analysis on a stem or a list of stems, in plain Python."""
        query, inventory = Query.of(stems, tags, self.inventory), self.inventory
        return query.answer(
            [
                inventory.segmenter.join_like(s, self.grammar.apply(inventory.split(s), inventory, t))
                for s, t in query.with_tags()
            ]
        )

    @property
    def classes(self) -> dict[tuple[str | None, int], list[str]]:
        """For each tag and rule, the stems that take it because of their other cells."""
        found: dict[tuple[str | None, int], list[str]] = {}
        usual = replace(self.grammar, lexicon=())
        for entry in self.grammar.lexicon if self.grammar.tags else ():
            asked = entry.stem, annotate(self.inventory.split(entry.stem), self.inventory), entry.tags
            if not entry.alternant and (rule := self.grammar.choose(*asked)) != usual.choose(*asked):
                found.setdefault((entry.tags, rule), []).append(entry.stem)
        return dict(sorted(found.items(), key=lambda item: (item[0][0] or "", item[0][1])))

    @property
    def alternants(self) -> dict[tuple[str, str], list[str | None]]:
        """For each stem and other form of it, the tags under which the rules apply to that form."""
        found: dict[tuple[str, str], list[str | None]] = {}
        for entry in (entry for entry in self.grammar.lexicon if entry.alternant):
            found.setdefault((entry.stem, self.inventory.spell(entry.alternant)), []).append(entry.tags)
        return dict(sorted(found.items()))
