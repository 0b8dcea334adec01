"""Which stems to ask a speaker about next."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Grammar, Rival


class Question(NamedTuple):
    stem: str
    tags: str | None
    outputs: tuple[str, ...]  # by the chosen analysis, then by each rival

    def __str__(self) -> str:
        return f"{self.stem}{f' [{self.tags}]' if self.tags else ''} ({' or '.join(dict.fromkeys(self.outputs))}?)"


def disputes(
    grammar: Grammar, rivals: Sequence[Rival], inventory: Inventory, stems: Sequence[Segments]
) -> list[Question]:
    """The stems on which some rival differs from the chosen analysis, those of middling length first."""
    contested, plain = {rival.rule for rival in rivals}, replace(grammar, lexicon=())
    gates = {rival: rival.applied(plain) for rival in rivals if rival.case >= 0}
    cells = dict.fromkeys(grammar.tags_for(rule) for rule in sorted(contested))
    found = []
    for stem in sorted(stems if rivals else (), key=lambda stem: abs(len(stem) - 5)):
        places, spelling = annotate(stem, inventory), inventory.spell(stem)
        for tags in (tags for tags in cells if (spelling, tags) not in grammar.entries):
            taken = plain.choose(spelling, places, tags)
            rules = [grammar.rules[taken]]
            for rival in rivals:
                other = gates[rival].choose(spelling, places, tags) if rival in gates else taken
                rules.append(rival.alternative if other == rival.rule else grammar.rules[other])
            if len(written := dict.fromkeys(rules, "")) > 1:
                written = {rule: grammar.spell(rule, stem, inventory, places) for rule in written}
            if len(set(written.values())) > 1:
                found.append(Question(spelling, tags, tuple(map(written.__getitem__, rules))))
    return found


def is_ordinary(stem: Segments, inventory: Inventory) -> bool:
    """Whether a stem has no consonant cluster at its edges, but for an onset that rises in sonority like `tr`."""
    first, second, penult, last = (inventory.properties_of(s) for s in (*(stem * 2)[:2], *(stem * 2)[-2:]))
    rises = not first & {"sonorant", "laryngeal"} and {"sonorant", "continuant"} <= second
    return ("consonant" not in first & second or rises) and "consonant" not in penult & last


def best_questions(questions: Sequence[Question], rivals: Sequence[Rival], count: int) -> list[Question]:
    """Each next question is the one whose answer, with those before, says most about which analysis is right."""
    odds = [1.0, *(rival.odds for rival in rivals)]
    chosen: list[Question] = []

    def entropy(asked: Sequence[Question]) -> float:
        groups: dict[tuple[str, ...], float] = defaultdict(float)
        for analysis, weight in enumerate(odds):
            groups[tuple(question.outputs[analysis] for question in asked)] += weight / sum(odds)
        return round(-sum(share * math.log(share) for share in groups.values() if share), 9)

    while len(chosen) < count and questions:
        best = max(questions, key=lambda question: entropy([*chosen, question]))
        if entropy([*chosen, best]) <= entropy(chosen):
            break
        chosen.append(best)
    return chosen
