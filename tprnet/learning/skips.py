"""Copies that skip part of the stem, as in `pa~plano`.

Most stems have nothing to skip, so training joins the two stretches of such a copy. They are parted again here.
"""

from dataclasses import replace

import numpy as np

from tprnet.grammar.rules import Rule, Span
from tprnet.learning.evidence import Evidence, Slice, deletions
from tprnet.learning.rounding import merit

_PLAIN = 6.5  # bits of the dearest landmark that may bound a skip
_USUALLY = 0.7  # the share of a rule's words in which nothing is skipped
_NEARLY = 0.2  # the fit of a word with one changed segment
_TRIED = 4


def with_skip(evidence: Evidence, rule: Rule, lenient: bool) -> Rule:
    """`rule` with one of its copies parted in two, if that derives further pairs. Selection will say if it pays."""
    words = evidence.derives(rule.pieces, lenient)
    if not 0 < words.sum() < len(words):
        return rule
    gaps = evidence.gaps[: sum(landmark.bits <= _PLAIN for landmark in evidence.landmarks)]
    own, placed, options = gaps[:, words], list(map(evidence.place, rule.pieces)), []
    for number, span in enumerate(rule.pieces):
        if not (isinstance(span, Span) and span.reduplicant):
            continue
        start, end = evidence.at(span.start), evidence.at(span.end)
        inside = (start[words] <= own) & (own <= end[words])
        stops, resumes = np.nonzero(((own[:, None] == own) & inside).mean(axis=2) >= _USUALLY)
        parted = Slice(start, gaps[stops], deletions(span)), Slice(gaps[resumes], end, deletions(span))
        now = evidence.fit([*placed[:number], *parted, *placed[number + 1 :]], lenient)
        gains = np.flatnonzero(now[:, ~words].max(axis=1, initial=0) > _NEARLY)
        for at in gains[np.argsort(-now[gains].sum(axis=1), kind="stable")[:_TRIED]]:
            both = (
                replace(span, end=evidence.landmarks[stops[at]]),
                replace(span, start=evidence.landmarks[resumes[at]]),
            )
            kept = (part for part in both if evidence.inside(part).any())
            options.append(Rule((*rule.pieces[:number], *kept, *rule.pieces[number + 1 :])))
    return max(options, key=lambda each: merit(evidence, each, lenient), default=rule)
