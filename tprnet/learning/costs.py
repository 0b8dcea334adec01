"""Description lengths, in bits. A rule, a change or a condition must save more than it costs."""

import math

import numpy as np
from scipy.special import gammaln

from tprnet.grammar.conditions import Condition, Path
from tprnet.grammar.rules import Affix, Rule

EXCEPTION = 18.0  # listing one output
CASE = 3.0  # one more case of the gate, or one more change, before its tests
_PIECE = 1.5
_AFFIX_SEGMENT = 4.5
NEGATION = 0.7


def rule_bits(rule: Rule) -> float:
    cuts = {cut for span in rule.spans for cut in (span.start, span.end)}
    segments = sum(len(piece.segments) for piece in rule.pieces if isinstance(piece, Affix))
    changes = [CASE + change.operation.bits + condition_bits(change.when) for change in rule.changes]
    return math.fsum([_PIECE * len(rule.pieces), _AFFIX_SEGMENT * segments, *(cut.bits for cut in cuts), *changes])


def condition_bits(condition: Condition) -> float:
    paths = dict.fromkeys(test.path for test in condition)
    return sum(map(path_bits, paths)) + sum(property_bits(test.has) + NEGATION * (not test.truth) for test in condition)


def path_bits(path: Path) -> float:
    unusual = sum(step.partition(" ")[2] not in ("segment", "vowel") or step.startswith("around") for step in path[1:])
    return 0.5 + 1.2 * (len(path) - 1) + 1.0 * unusual + 0.1 * (path[0] == "end")


def property_bits(name: str) -> float:
    """A natural class is cheaper than a single segment, so that a condition extends to new members."""
    if name in ("vowel", "consonant", "start", "end"):
        return 1.5 + 0.1 * (name != "vowel")
    return 5.0 if name.startswith("/") else 3.5 if name in ("long", "stressed", "mark") else 4.5


def outcome_bits(hits: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """The Krichevsky-Trofimov code for which of the stems that reach a case take it."""
    return (gammaln(hits + misses + 1) + math.log(math.pi) - gammaln(hits + 0.5) - gammaln(misses + 0.5)) / math.log(2)
