"""Reading an analysis off a network, and checking it against the network."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import cycle, islice

import torch

from tprnet.analysis.analysis import Analysis
from tprnet.analysis.derivation import Derivation, leipzig, morphs
from tprnet.analysis.explaining import explain
from tprnet.analysis.findings import Agreement, Example, RuleAnalysis
from tprnet.analysis.kinds import kind
from tprnet.analysis.sentences import sentence
from tprnet.analysis.terms import condition
from tprnet.analysis.undergoing import alternations
from tprnet.datasets.dataset import prepare
from tprnet.datasets.queries import Query
from tprnet.forms.display import arrow
from tprnet.forms.segmenter import Form, Segments, spell
from tprnet.grammar.probes import probe_stems
from tprnet.grammar.processes import INSERTED
from tprnet.grammar.rules import Grammar
from tprnet.layers import Network
from tprnet.learning.proposing.descent import steady
from tprnet.model.model import Model
from tprnet.model.prediction import deriving_rules, predict, unexplained
from tprnet.model.training import with_landmarks
from tprnet.tpr import Roles

_CHECKED = 2000  # training stems that the text is checked on
_PROBES = 300


@dataclass(frozen=True)
class _Snapshot:
    """A model with the `weights` that it was described at. Derivations are slow, and are made only when asked for."""

    model: Model
    weights: Grammar

    def explain(self, stem: Form, tags: str | None, rule: int) -> Derivation:
        return explain(self._rebuilt, stem, tags, Roles(), rule)

    @cached_property
    def _rebuilt(self) -> Model:
        return replace(self.model, network=Network(self.weights, self.model.network.inventory))


@torch.no_grad()
def describe(model: Model) -> Analysis:
    corpus, inventory = model.training, model.network.inventory
    outputs, taken, *_ = predict(model, Query.on(corpus))
    checked = range(0, len(corpus), -(-len(corpus) // _CHECKED) or 1)
    stems = [inventory.split(corpus.stems[row]) for row in checked]
    probes = probe_stems(stems, inventory, _PROBES)
    grammar = model.network.export()
    snapshot = _Snapshot(model, grammar)
    with steady():
        grammar = _simplified(model, grammar, stems or probes)

    pairs = list(map(Example, corpus.stems, corpus.outputs, map(corpus.tags_at, range(len(corpus)))))
    covered: list[list[Example]] = [[] for _ in grammar.rules]
    for pair, output, number in zip(pairs, outputs, taken.tolist(), strict=True):
        if spell(output) == spell(pair.output):
            covered[number].append(pair)
    fallback = [Example(stem, stem) for stem in probes] or [Example(inventory.segments[:1], "")]
    exceptions = unexplained(model, outputs)
    listed: list[list[Example]] = [[] for _ in grammar.rules]
    deriving = deriving_rules(model, exceptions)
    for row, number in sorted(deriving.items()):
        listed[number].append(pairs[row])
    rules = tuple(
        _rule(snapshot, grammar, number, covered[number], listed[number], pairs[:_CHECKED] or fallback)
        for number in range(len(covered))
    )

    asked = Query.of(probes, [tags for tags, _ in zip(cycle(grammar.tags), probes, strict=False)] or None)
    trained = Query.on(corpus.select(checked))

    def agreeing(query: Query) -> int:
        written = zip(query.with_tags(), predict(model, query).outputs, strict=True)
        applied = ((grammar.apply(inventory.split(stem), inventory, tags), output) for (stem, tags), output in written)
        return sum(inventory.spell(ours) == inventory.segmenter.key(theirs) for ours, theirs in applied)

    return Analysis(
        grammar=grammar,
        inventory=inventory,
        rules=rules,
        processes=tuple(
            alternations(grammar, inventory, [(pairs[row], deriving.get(row, int(taken[row]))) for row in checked])
        ),
        size=len(corpus),
        exceptions=tuple(pairs[row] for row in exceptions),
        variants=tuple(tuple(pairs[row] for row in rows) for rows in corpus.variants()),
        agreement=Agreement(agreeing(trained), len(stems), agreeing(asked), len(probes)),
        rivals=model.rivals,
        rival_texts=tuple(
            sentence(r.alternative, inventory) if r.case < 0 else f"It is taken if {condition(r.when, inventory)}"
            for r in model.rivals
        ),
        probes=tuple(probes),
        glosses=model.glosses,
    )


def _rule(
    snapshot: _Snapshot,
    grammar: Grammar,
    number: int,
    covered: list[Example],
    exceptions: list[Example],
    pool: list[Example],
) -> RuleAnalysis:
    rule, inventory = grammar.rules[number], snapshot.model.network.inventory
    key = inventory.segmenter.key

    def base(pair: Example) -> Segments:
        return grammar.base(inventory.split(pair.stem), inventory, pair.tags)

    def written(pair: Example) -> list:
        form = base(pair)
        return grammar.derive(rule, form, inventory)[-1]

    def derived() -> Iterator[Example]:
        """Pairs that the rule could have written; for a rule that only the lexicon has, its likeliest cells."""
        if any(case.rule == number for case in grammar.cases):
            return (
                pair for pair in pool if key(pair.output) == inventory.spell(each.segment for each in written(pair))
            )
        listed = [(share, entry) for entry in grammar.lexicon for at, share in entry.shares if at == number]
        most = max((share for share, _ in listed), default=0)
        return (Example(entry.stem, "", entry.tags) for share, entry in listed if share >= min(most, 0.5))

    plain = (pair for pair in covered if key(pair.stem) not in grammar.alternating)
    shown = list(islice(plain, 40)) or covered[:40] or exceptions[:40] or list(islice(derived(), 40)) or pool[:40]

    def clarity(pair: Example) -> tuple[int, bool, bool, bool, int]:
        """The clearest example shows every piece and a change, has an onset, and is neither very short nor long."""
        stem, output = base(pair), written(pair)
        return (
            len({each.piece for each in output} - {INSERTED}),
            any(each.origin is not None and each.segment != stem[each.origin] for each in output),
            tuple(each.segment for each in output) not in (stem, stem * 2),
            inventory.class_of(stem[0]) == "consonant",
            -abs(len(stem) - 5),
        )

    example, name = max(shown, key=clarity), kind(rule, list(map(base, shown)), inventory)
    if name == "no change" and any(tuple(each.segment for each in written(pair)) != base(pair) for pair in shown):
        name = "segment change"
    return RuleAnalysis(
        rule=rule,
        kind=name,
        text=sentence(rule, inventory),
        example=arrow(
            inventory.segmenter.spell_like(example.stem, base(example)),
            leipzig(morphs(rule, written(example), example.stem, inventory.segmenter)),
        ),
        affixes=tuple(inventory.segmenter.spell_part(affix.segments) for affix in rule.affixes if affix.segments),
        pairs=tuple(covered),
        exceptions=tuple(exceptions),
        _derive=partial(snapshot.explain, example.stem, example.tags or grammar.tags_for(number), number),
    )


def _simplified(model: Model, grammar: Grammar, stems: list[Segments]) -> Grammar:
    """Each rule with raw weights as the rounded rule that writes what it writes for these stems, if there is one."""
    if all(rule.is_rounded for rule in grammar.rules) or not stems or len(grammar.rules) > max(1, len(grammar.tags)):
        return grammar
    cells = [(stem, stem, *filter(None, [tags])) for tags in grammar.tags or [None] for stem in stems]
    data = prepare(cells, model.network.inventory)
    gates = with_landmarks(
        model, replace(data, inventory=replace(data.inventory, onsets=model.network.inventory.onsets)), faithful=True
    ).gates
    found = {cell.tags: gate.rules[0] for cell, gate in gates.items() if gate.rules}
    rules = {case.rule: found.get(case.tags, grammar.rules[case.rule]) for case in grammar.cases}
    return replace(grammar, rules=tuple(rules.get(number, rule) for number, rule in enumerate(grammar.rules)))
