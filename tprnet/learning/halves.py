"""A rule's two halves: what it does at the front of the stem, and what it does at the back.

The cells of a paradigm reuse halves, as when one prefix occurs with several suffixes. A half that one
rule has paid for is cheap in the next, and is evidence of the same lexical class.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from tprnet.grammar.landmarks import END, START, Landmark
from tprnet.grammar.rules import Piece, Rule, Span
from tprnet.learning import costs
from tprnet.learning.arranging import with_affix_roles

_REUSE = 2.5  # bits to name a half that is paid for


def _stem(rule: Rule) -> tuple[int, Span] | None:
    """The base span that reaches from the front of the stem to its back, and its place among the pieces."""
    base = [(at, piece) for at, piece in enumerate(rule.pieces) if isinstance(piece, Span) and not piece.reduplicant]
    forward = [(at, span) for at, span in base if isinstance(span.start, Landmark) and span.start.from_start]
    return (forward[-1] if forward else base[0]) if base and rule.is_rounded else None


@lru_cache(maxsize=4096)
def halves(rule: Rule) -> tuple[Rule, Rule]:
    """Each half is a rule itself. The front ends, and the back begins, with the unchanged stem."""
    if (found := _stem(rule)) is None:
        return rule, rule
    at, stem = found
    front, back = (*rule.pieces[:at], Span(stem.start, END)), (Span(START, stem.end), *rule.pieces[at + 1 :])
    return Rule(tuple(map(_plain_affix, front))), Rule(tuple(map(_plain_affix, back)))


def _plain_affix(piece: Piece) -> Piece:
    return piece if isinstance(piece, Span) else replace(piece, reduplicant=False)


def recombined(rules: Iterable[Rule]) -> Iterator[Rule]:
    """Each rule's front with each rule's back, and with either's deletions from the stem."""
    split = [(*halves(rule), found[1].changes) for rule in rules if (found := _stem(rule))]
    fronts = dict.fromkeys((front, changes) for front, _, changes in split)
    backs = dict.fromkeys((back, changes) for _, back, changes in split)
    for front, front_changes in fronts:
        for back, back_changes in backs:
            for changes in dict.fromkeys([front_changes, back_changes]):
                stem = Span(front.spans[-1].start, back.spans[0].end, changes=changes)
                yield with_affix_roles([*front.pieces[:-1], stem, *back.pieces[1:]])


def prices(rules: Iterable[Rule], paid: Iterable[Rule]) -> list[float]:
    """The bits that each of `rules` adds to a grammar that has the rules `paid`."""
    if not (paid := set(paid)):
        return list(map(costs.rule_bits, rules))
    known = {half for rule in paid for half in halves(rule)}
    changes = {replace(change, strength=1) for rule in paid for change in rule.changes}

    def price(rule: Rule) -> float:
        if rule in paid:
            return _REUSE
        parts = sum(_REUSE if half in known else costs.rule_bits(half) for half in halves(rule))
        in_halves = {change for half in halves(rule) for change in half.changes}
        rest = [change for change in rule.changes if change not in in_halves]
        parts += sum(_REUSE if replace(c, strength=1) in changes else costs.change_bits(c) for c in rest)
        return min(parts, costs.rule_bits(rule))

    return list(map(price, rules))
