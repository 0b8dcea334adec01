"""Rules that fit the training pairs as well as the chosen ones, but differ on other stems."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tprnet.grammar.landmarks import Cut
from tprnet.grammar.probes import probe_stems
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Grammar, Rival, Rule, Span
from tprnet.learning import costs
from tprnet.learning.evidence import Evidence, Slice, deletions
from tprnet.learning.growth import Growth

_SLACK = 5.0  # bits by which a rival may be longer than the chosen rule
_MOST = 6  # for each rule
_PROBES = 120
_SCREENED = 24  # pairs that a neighbour must fit before the network tries it on all


def find_rivals(grammar: Grammar, growth: Growth) -> Iterator[Rival]:
    """Other restarts' rules, and the chosen rules with another landmark, that derive exactly the same pairs."""
    data, pool = growth.data, growth.pool
    inventory, probes = data.inventory, None
    for number, rule in enumerate(grammar.rules):
        if rule not in pool.derives or not rule.is_rounded or not pool.derives[rule].any():
            continue
        derived = pool.derives[rule]
        longest = costs.rule_bits(rule) + _SLACK
        pool.add(
            [
                other
                for other in _neighbours(rule, growth.evidence(np.flatnonzero(derived), _SCREENED))
                if costs.rule_bits(other) <= longest
            ]
        )
        equals = [
            other
            for other, pairs in pool.derives.items()
            if other != rule and pairs[derived].all() and costs.rule_bits(other) <= longest
        ]
        if not equals:
            continue
        if probes is None:
            stems = [data.stems.segments(row, inventory.segments) for row in sorted(growth.rows.tolist())[:200]]
            probes = [(stem, annotate(stem, inventory)) for stem in probe_stems(stems, inventory, _PROBES)]
        # Only stems that the gate gives to this rule can tell its rivals apart.
        tags = next(case.tags for case in grammar.cases if case.rule == number)
        takers = [probe for probe in probes if grammar.choose(*probe, tags) == number]
        distinct: dict[tuple[str, ...], Rule] = {}
        for other in [rule, *sorted(equals, key=lambda other: (costs.rule_bits(other), repr(other)))]:
            outputs = tuple("".join(each.segment for each in other.write(*probe, inventory)) for probe in takers)
            if distinct.setdefault(outputs, other) is other and len(distinct) > _MOST:
                break
        for other in list(distinct.values())[1:]:
            yield Rival(number, other, round(2 ** min(0, (costs.rule_bits(rule) - costs.rule_bits(other)) / 2), 3))


def _neighbours(rule: Rule, evidence: Evidence) -> Iterator[Rule]:
    """`rule` with one landmark replaced by another that does as well on the evidence."""
    placed = list(map(evidence.place, rule.pieces))
    least = evidence.fit(placed, lenient=bool(rule.changes)).sum() - 1e-6
    for cut in dict.fromkeys(cut for span in rule.spans for cut in (span.start, span.end)):
        own = evidence.gaps[evidence.numbers[cut]]  # type: ignore[index]
        options = np.flatnonzero((evidence.gaps == own).mean(axis=1) >= 0.5)
        uses = [
            number
            for number, piece in enumerate(rule.pieces)
            if isinstance(piece, Span) and cut in (piece.start, piece.end)
        ]
        # The base's own edges stay put, so an edge is moved only in the reduplicant.
        moved = [number for number in uses if rule.pieces[number].reduplicant or cut.bits > 1]
        trial = list(placed)
        for number in moved:
            span, at = rule.pieces[number], placed[number]
            assert isinstance(span, Span) and isinstance(at, Slice)
            start, end = (
                evidence.gaps[options] if mark == cut else gaps
                for mark, gaps in ((span.start, at.start), (span.end, at.end))
            )
            trial[number] = Slice(start, end, deletions(span))
        if moved:
            for option in options[evidence.fit(trial, lenient=bool(rule.changes)).sum(axis=-1) >= least]:
                yield _with_cut(rule, moved, cut, evidence.landmarks[option])


def _with_cut(rule: Rule, numbers: list[int], old: Cut, new: Cut) -> Rule:
    def swapped(span: Span) -> Span:
        return replace(span, start=new if span.start == old else span.start, end=new if span.end == old else span.end)

    return Rule(tuple(swapped(p) if n in numbers and isinstance(p, Span) else p for n, p in enumerate(rule.pieces)))
