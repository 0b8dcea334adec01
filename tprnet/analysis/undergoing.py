"""What each change and each process of a grammar does in some pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from tprnet.analysis.alternations import Alternation, in_notation, in_words
from tprnet.analysis.derivation import leipzig, morphs
from tprnet.analysis.findings import Example
from tprnet.analysis.sentences import scope
from tprnet.forms.inventory import Inventory
from tprnet.grammar.changes import Change
from tprnet.grammar.processes import Process, Written
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Grammar, Rule, Span


def alternations(grammar: Grammar, inventory: Inventory, pairs: Sequence[tuple[Example, int]]) -> Iterator[Alternation]:
    """Each pair comes with its rule. What never applies is left out, if there are pairs to show that."""
    gated = sorted({case.rule for case in grammar.cases})
    changes: list[Change | Process] = list(
        dict.fromkeys(change for number in gated for change in grammar.rules[number].changes)
    )
    seen: dict[Change | Process, Counter[tuple[str, str]]] = defaultdict(Counter)
    examples, exceptions = defaultdict[Change | Process, list](list), defaultdict[Change | Process, list[str]](list)
    for pair, number in pairs if changes or grammar.processes else ():
        rule, stem = replace(grammar.rules[number], exempt=False), inventory.split(pair.stem)
        if grammar.base(stem, inventory, pair.tags) != stem or number not in gated:
            continue
        places, output = annotate(stem, inventory), inventory.segmenter.key(pair.output)
        stages = grammar.derive(rule, stem, inventory, places)
        right = _spelled(stages[-1], inventory) == output
        steps: list[tuple[Change | Process, list[Written], list[Written]]] = [
            (each, list(_without(rule, each).write(stem, places, inventory)), stages[0]) for each in rule.changes
        ]
        steps += zip(grammar.processes, stages, stages[1:], strict=False)
        for each, before, after in (step for step in steps if step[1] != step[2]):
            if right:
                seen[each].update(set(_differences(before, after)))
                examples[each].append((rule, before, after, pair))
                continue
            others = replace(grammar, lexicon=(), processes=tuple(p for p in grammar.processes if p != each))
            exceptions[each] += [str(pair)] * (others.spell(_without(rule, each), stem, inventory, places) == output)
    for each in (each for each in changes + list(grammar.processes) if each in examples or not pairs):
        shown, example = [two for two, _ in seen[each].most_common()], ""
        if each in examples:
            rule, before, after, pair = min(examples[each][:20], key=lambda one: abs(len(one[2]) - 8))
            cut = [leipzig(morphs(rule, word, pair.stem, inventory.segmenter)) for word in (before, after)]
            example = " → ".join(cut if cut[0] != cut[1] else [_spelled(word, inventory) for word in (before, after)])
        where = _scope(grammar, gated, each) if isinstance(each, Change) else ""
        words, notation = in_words(each, inventory, shown), in_notation(each, inventory, shown)
        yield Alternation(each, words, notation, where, example, len(examples[each]), tuple(exceptions[each]))


def _scope(grammar: Grammar, gated: list[int], change: Change) -> str:
    plain = {grammar.rules[number] for number in gated}  # a rule's exempt twin goes by that rule's number
    gated = [n for n in gated if not grammar.rules[n].exempt or replace(grammar.rules[n], exempt=False) not in plain]
    having = [number for number in gated if change in grammar.rules[number].changes]
    parts = dict.fromkeys(scope(grammar.rules[number], change) for number in having)
    rules = f" of rule{'s' * (len(having) > 1)} {', '.join(str(n + 1) for n in having)}" * (len(having) < len(gated))
    if list(parts) == ["the copy and the base"]:
        return f"before the copy{rules} is made, so that it shows in both (overapplication)"
    return f"in {' or '.join(parts)}{rules}"


def _without(rule: Rule, change: Change | Process) -> Rule:
    pieces = (
        replace(p, changes=tuple(c for c in p.changes if c != change)) if isinstance(p, Span) else p
        for p in rule.pieces
    )
    return Rule(tuple(pieces))


def _spelled(word: Sequence[Written], inventory: Inventory) -> str:
    return inventory.spell(each.segment for each in word)


def _differences(before: Sequence[Written], after: Sequence[Written]) -> Iterator[tuple[str, str]]:
    if len(before) == len(after):
        yield from ((a.segment, b.segment) for a, b in zip(before, after, strict=True) if a != b)
        return
    for tag, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        yield from ((each.segment, "") for each in before[start:end] if tag == "delete")
        yield from (("", each.segment) for each in after[first:last] if tag == "insert")
