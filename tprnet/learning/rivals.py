"""Rules that fit the training pairs as well as the chosen ones, but differ on other stems."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tprnet.grammar.landmarks import END, START, Cut
from tprnet.grammar.probes import probe_stems
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Grammar, Piece, Rival, Rule, Span
from tprnet.learning import costs
from tprnet.learning.evidence import Evidence, Placed, Slice, deletions
from tprnet.learning.growth import Growth

_SLACK = 5.0  # bits by which a rival may be longer than the chosen rule
_MOST = 6  # for each rule
_PROBES = 120
_SCREENED = 24  # pairs that a neighbour must fit before the network tries it on all


def find_rivals(grammar: Grammar, growth: Growth) -> Iterator[Rival]:
    """Other restarts' rules, and the chosen rules with another landmark, that derive exactly the same pairs."""
    data, pool = growth.data, growth.pool
    inventory, probes, taken = data.inventory, None, dict[str | None, list[int]]()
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
        if (tags := grammar.tags_for(number)) not in taken:
            taken[tags] = [grammar.choose(inventory.spell(stem), places, tags) for stem, places in probes]
        takers = [probe for probe, chosen in zip(probes, taken[tags], strict=True) if chosen == number]
        distinct: dict[tuple[str, ...], Rule] = {}
        for other in [rule, *sorted(equals, key=lambda other: (costs.rule_bits(other), repr(other)))]:
            outputs = tuple(other.spell(*probe, inventory) for probe in takers)
            if distinct.setdefault(outputs, other) is other and len(distinct) > _MOST:
                break
        for other in list(distinct.values())[1:]:
            yield Rival(number, other, round(2 ** min(0, (costs.rule_bits(rule) - costs.rule_bits(other)) / 2), 3))


def _neighbours(rule: Rule, evidence: Evidence) -> Iterator[Rule]:
    """`rule` with one landmark replaced by another that does as well on the evidence."""
    lenient = bool(rule.changes)
    least = evidence.fit_of(rule.pieces, lenient).sum() - 1e-6
    for cut in rule.cuts:
        options = np.flatnonzero((evidence.gaps == evidence.at(cut)).mean(axis=1) >= 0.5)
        trial: list[Placed] = []
        for piece in rule.pieces:
            if isinstance(piece, Span) and _may_move(piece, cut):
                start, end = (evidence.gaps[options] if c == cut else evidence.at(c) for c in (piece.start, piece.end))
                trial.append(Slice(start, end, deletions(piece)))
            else:
                trial.append(evidence.place(piece))
        fits = evidence.fit(trial, lenient)
        for option in options[fits.sum(axis=1) >= least] if fits.ndim > 1 else ():
            yield Rule(tuple(_moved(piece, cut, evidence.landmarks[option]) for piece in rule.pieces))


def _may_move(span: Span, cut: Cut) -> bool:
    """The base keeps the stem's own edges."""
    return span.reduplicant or cut not in (START, END)


def _moved(piece: Piece, old: Cut, new: Cut) -> Piece:
    if not (isinstance(piece, Span) and _may_move(piece, old)):
        return piece
    return replace(piece, start=new if piece.start == old else piece.start, end=new if piece.end == old else piece.end)
