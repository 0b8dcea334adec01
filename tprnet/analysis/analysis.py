"""What a network has learned, as data and as text."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from tprnet.analysis import terms
from tprnet.analysis.derivation import Derivation, Grid
from tprnet.analysis.questions import Question, best_questions, disputes, is_ordinary
from tprnet.analysis.sentences import sentence, shared_changes
from tprnet.datasets.queries import Query, Tags
from tprnet.errors import shown
from tprnet.forms.display import arrow, as_html, counted, some
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Form, Segments, spell
from tprnet.grammar.data import to_data
from tprnet.grammar.landmarks import Weights
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Case, Grammar, Rival, Rule, Span, is_base

NO_PATTERN = "No pattern was found: no rule relates these stems to their outputs."
_USUALLY = 0.7  # a case that is less reliable is given with its rate
_SHOWN = 8  # exceptions, variants and stems of a class in the text; the data have them all
_TENDENCIES = 4
_NOTABLE = math.log(1.15)  # the least shift of log odds for which a tendency is spelled out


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
            largest = sorted(cut.weights, key=lambda weight: -abs(weight[1]))[:_SHOWN]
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
class Analysis:
    """`str` gives it as a few lines of a grammar. `grammar` is the same analysis as data that can be edited."""

    grammar: Grammar
    inventory: Inventory
    rules: tuple[RuleAnalysis, ...]
    size: int  # training pairs
    exceptions: tuple[Example, ...]
    variants: tuple[tuple[Example, ...], ...]  # the pairs of each stem that has several outputs
    agreement: Agreement
    rivals: tuple[Rival, ...]
    rival_texts: tuple[str, ...]
    probes: tuple[Segments, ...]  # made-up stems

    def apply(self, stems: Any, tags: Tags = None) -> Any:
        """Run the analysis on a stem or a list of stems, in plain Python."""
        query, inventory = Query.of(stems, tags, self.inventory), self.inventory
        return query.answer(
            [
                inventory.segmenter.join_like(s, self.grammar.apply(inventory.split(s), inventory, t))
                for s, t in query.with_tags()
            ]
        )

    def suggest(self, words: Iterable[Form] | None = None, count: int = 3) -> list[Question]:
        """The stems whose outputs would best tell the rival analyses apart: from `words`, or made up."""
        lists = [[stem for stem in self.probes if is_ordinary(stem, self.inventory)], list(self.probes)]
        if words is not None:
            lists = [
                list(map(self.inventory.split, Query.of([words] if isinstance(words, str) else list(words)).stems))
            ]
        found = (disputes(self.grammar, self.rivals, self.inventory, stems) for stems in lists)
        return best_questions(next(filter(None, found), []), self.rivals, count)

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

    def tendency_lines(self, tags: str | None = None) -> list[str]:
        """The first few tendencies, each with the rule whose odds it moves most, and a count of the rest."""
        tested = [each for each in self.grammar.tendencies if each.tags == tags and each.when and each.weights]
        rules = sorted({case.rule for case in self.grammar.cases if tags in (None, case.tags) or case.tags is None})
        lines = []
        for tendency in tested[:_TENDENCIES] if len(rules) > 1 else ():
            weights = [dict(tendency.weights).get(rule, 0.0) for rule in rules]
            leads = [weight - (sum(weights) - weight) / (len(rules) - 1) for weight in weights]
            lead, rule = max(zip(leads, rules, strict=True), key=lambda two: (round(abs(two[0]), 6), two[0]))
            if abs(lead) < _NOTABLE:
                continue
            lines.append(
                f"  Rule {rule + 1} is {'likelier' if lead > 0 else 'less likely'} if "
                f"{terms.condition(tendency.when, self.inventory)}: odds {'×' if lead > 0 else '÷'} "
                f"{math.exp(abs(lead)):.1f}."
            )
        rest = [f"  And {len(tested) - len(lines)} more."] * (len(tested) > len(lines))
        if lines:
            return ["Tendencies, which tilt those rates:", *lines, *rest]
        return ["Faint tendencies tilt those rates."] * (bool(tested) and len(rules) > 1)

    def wording(self, number: int) -> str:
        """A rule's text, with numbers for the changes that `change_lines` spells out."""
        return sentence(self.rules[number].rule, self.inventory, self._shared_changes)

    def change_lines(self) -> list[str]:
        lines = [f"  Change {number}: {text}." for text, number in self._shared_changes.items()]
        return ["Changes that the rules share:", *lines] if lines else []

    @cached_property
    def _shared_changes(self) -> dict[str, int]:
        return shared_changes(self.grammar.rules, self.inventory)

    def support(self, number: int) -> str:
        """How many training pairs a rule accounts for."""
        rule = self.rules[number]
        listed = f", and {len(rule.exceptions):,} of the exceptions" * bool(rule.exceptions)
        return f"{len(rule.pairs):,} of {counted(self.size, 'pair')}{listed}"

    def case_lines(self) -> list[tuple[Case, str]]:
        """Each case of the gate, with the words that introduce it. Neighbours that pick one rule are joined."""
        lines: list[tuple[Case, str]] = []
        for tags in dict.fromkeys(sorted((case.tags for case in self.grammar.cases), key=str)):
            cases = [case for case in self.grammar.cases if case.tags == tags and case.reliability]
            for number, case in enumerate(cases):
                opening = (
                    f"if {terms.condition(case.when, self.inventory)}" if case.when else "otherwise" * bool(number)
                )
                if len(cases) > 1 and (case.reliability < _USUALLY or (not case.when and number + 1 < len(cases))):
                    opening = ", ".join(filter(None, [opening, f"{case.reliability:.0%} of the time"]))
                if number and case.when and cases[number - 1].when and cases[number - 1].rule == case.rule:
                    opening = f"{lines.pop()[1]}, or {opening}"
                lines.append((case, opening[:1].upper() + opening[1:]))
        return lines

    def rules_text(self) -> str:
        if not self.grammar.has_pattern:
            return NO_PATTERN
        lines, told = [], set[int]()
        for tags, group in groupby(self.case_lines(), lambda line: line[0].tags):
            own = [line for case, opening in group for line in self._rule_lines(case, opening, told)]
            own += self.tendency_lines(tags)
            lines += [f"{tags}:", *(f"  {line}" for line in own)] if tags else own
        patternless = set(self.grammar.tags) - {case.tags for case in self.grammar.cases if case.reliability}
        lines += [f"{tags}: no pattern was found." for tags in sorted(patternless)]
        return "\n".join([*lines, *self.lexicon_lines(), *self.change_lines()])

    def lexicon_lines(self, stems_shown: int = 4, cells_shown: int = _SHOWN) -> list[str]:
        """What the stems' other cells reveal. A rule that no case has is spelled out where it first comes."""
        lines, told = [], {case.rule for case in self.grammar.cases}
        for (tags, number), stems in self.classes.items():
            listed = some(stems[:stems_shown], len(stems))
            lines.append(f"By their other cells, these take rule {number + 1} in {tags}: {listed}.")
            lines += [f"  {self.wording(number)}: {self.rules[number].example}."] * (number not in told)
            told.add(number)
        built = [entry for entry in self.grammar.lexicon if entry.alternant]
        lines += ["Some cells are built on another form of the stem:"] * bool(built)
        for entry in built[:cells_shown]:
            number, output = max(entry.shares, key=itemgetter(1))[0], self.apply(entry.stem, entry.tags)
            cell = f"{entry.stem} in {entry.tags}" if entry.tags else entry.stem
            pair = arrow(self.inventory.spell(entry.alternant), output)
            lines.append(f"  {cell}: {pair}. {self.wording(number)} (rule {number + 1}).")
        return lines + [f"  And {len(built) - cells_shown:,} more."] * (len(built) > cells_shown)

    def _rule_lines(self, case: Case, opening: str, told: set[int]) -> list[str]:
        """A case, and its rule in full unless that is among those `told`."""
        rule = self.rules[case.rule]
        if case.rule in told:
            return [f"{opening + ': rule' if opening else 'Rule'} {case.rule + 1}."]
        told.add(case.rule)
        name = f"Rule {case.rule + 1}, {rule.kind}" if len(self.rules) > 1 else rule.kind
        count = f" ({self.support(case.rule)})" if self.size else ""
        return [
            f"{opening + ': ' + name[0].lower() + name[1:] if opening else name[0].upper() + name[1:]}.",
            *(f"  {line}" for line in (f"{self.wording(case.rule)}: {rule.example}{count}.", *rule.weight_lines)),
        ]

    def rivals_text(self, words: Iterable[Form] | None = None, most: int = 3) -> str:
        if not self.rivals:
            return ""
        lines = ["The data leave this open. These fit the same pairs:"]
        for rival, text in list(zip(self.rivals, self.rival_texts, strict=True))[:most]:
            lines.append(f"  {f'For rule {rival.rule + 1}: ' * (len(self.rules) > 1)}{text}.")
        lines += [f"  And {len(self.rivals) - most} more."] * (len(self.rivals) > most)
        if questions := self.suggest(words):
            lines.append(
                f"  To tell them apart, ask for {'stems like ' * (words is None)}{'; '.join(map(str, questions))}."
            )
        else:
            lines.append("  None of the stems tried tells them apart.")
        return "\n".join(lines)

    def text(self, words: Iterable[Form] | None = None) -> str:
        """As `str`, with the stems to ask for taken from `words`."""
        lines = [self.rules_text()]
        if self.grammar.has_pattern:
            if self.exceptions:
                listed = some(map(str, self.exceptions[:_SHOWN]), len(self.exceptions))
                lines.append(f"Exceptions ({len(self.exceptions):,} of {counted(self.size, 'pair')}): {listed}.")
            if self.variants:
                varying = (
                    arrow(v[0].stem, " or ".join(spell(each.output) for each in v), v[0].tags)
                    for v in self.variants[:_SHOWN]
                )
                lines.append(f"Variation: {some(varying, len(self.variants), '; ')}.")
            lines += filter(None, [self.rivals_text(words)])
            lines.append(str(self.agreement))
        return shown("\n".join(lines))

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return as_html(self.text())

    def to_dict(self, words: Iterable[Form] | None = None) -> dict[str, Any]:
        """Plain data for JSON. Its `grammar` can be edited, and given to `ReduplicationNet.from_grammar`."""
        named = ("kind", "text", "example", "affixes", "pivots", "spans")
        return {
            "text": self.text(words),
            "pattern_found": self.grammar.has_pattern,
            "rules": [
                {
                    **{name: getattr(rule, name) for name in named},
                    "pairs": [pair._asdict() for pair in rule.pairs],
                    "exceptions": [pair._asdict() for pair in rule.exceptions],
                    "distributions": [grid.to_dict() for grid in rule.distributions],
                }
                for rule in self.rules
            ],
            "exceptions": [pair._asdict() for pair in self.exceptions],
            "variants": [[pair._asdict() for pair in pairs] for pairs in self.variants],
            "agreement": self.agreement._asdict(),
            "rivals": [
                {**to_data(rival), "text": text} for rival, text in zip(self.rivals, self.rival_texts, strict=True)
            ],
            "suggestions": [question._asdict() for question in self.suggest(words)],
            "grammar": to_data(self.grammar),
        }
