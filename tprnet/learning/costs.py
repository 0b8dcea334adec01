"""Description lengths, in bits. A rule, a change or a condition must save more than it costs."""

import math
from functools import cache, lru_cache

import numpy as np
import torch
from jaxtyping import Bool, Float

from tprnet.grammar.changes import Change
from tprnet.grammar.conditions import Condition, Path
from tprnet.grammar.landmarks import Landmark, Weights
from tprnet.grammar.prosody import REPEATED
from tprnet.grammar.rules import Rule

EXCEPTION = 16.0  # listing one output
NEAR_MISS = 10.0  # listing one that a rule derives but for a changed segment
LISTING = 3.0  # naming a stem that takes a rule which the gate does not predict
UNSURE = 5.0  # more for a condition that fails for a quarter of its stems, or for any where the lexicon varies
FAR_EDGE = 3.0  # more, there, for a place counted from an edge at which the rules do not differ
CASE = 3.0  # one more case of the gate, before its tests
CHANGE = 7.0  # one more change, before its operation and its tests
_PIECE = 1.5
_CROSSED = 100.0
_TURN = 0.25
_AFFIX_SEGMENT = 4.5
NEGATION = 1.5
FURTHER_PATH = 5.0  # for a condition that looks at one more place
_FAMILIAR = ("labial", "coronal", "dorsal", "nasal", "voiced", "high", "front", "back", "round", "coda", "heavy")


@lru_cache(maxsize=4096)
def rule_bits(rule: Rule) -> float:
    segments = sum(len(affix.segments) for affix in rule.affixes)
    changes = map(change_bits, rule.changes)
    # A span counted from the end to a place counted from the start exists only in short stems.
    counted = [
        [0 if isinstance(cut, Weights) or cut.unit in ("start", "end") else cut.index for cut in (s.start, s.end)]
        for s in rule.spans
    ]
    crossed = _CROSSED * sum(start < 0 < end for start, end in counted)
    from_start = [cut.from_start for span in rule.spans for cut in (span.start, span.end) if isinstance(cut, Landmark)]
    pieces = _PIECE * len(rule.pieces) + _AFFIX_SEGMENT * segments
    return math.fsum([crossed, turn_bits(np.array(from_start)), pieces, *(cut.bits for cut in rule.cuts), *changes])


def turn_bits(from_start: Bool[np.ndarray, "cut *option"]) -> Float[np.ndarray, "*option"]:
    """Neighbouring cuts are best counted from one edge. Short stems do not show the difference, but long ones do."""
    return _TURN * (from_start[1:] != from_start[:-1]).sum(axis=0)


def change_bits(change: Change) -> float:
    return CHANGE + change.operation.bits + condition_bits(change.when)


def condition_bits(condition: Condition) -> float:
    paths = dict.fromkeys(test.path for test in condition)
    return (
        FURTHER_PATH * max(len(paths.keys() - {("here",)}) - 1, 0)
        + sum(map(path_bits, paths))
        + sum(property_bits(test.has) + NEGATION * (not test.truth) for test in condition)
    )


@cache
def path_bits(path: Path) -> float:
    unusual = sum(step.partition(" ")[2] not in ("segment", "vowel") or step.startswith("around") for step in path[1:])
    return 0.5 + 1.2 * (len(path) - 1) + 1.5 * max(len(path) - 3, 0) + 1.0 * unusual + 0.1 * (path[0] == "end")


def property_bits(name: str) -> float:
    """A natural class is cheaper than a single segment, so that a condition extends to new members."""
    if name in ("vowel", "consonant", "start", "end"):
        return 1.5 + 0.1 * (name != "vowel")
    if name == REPEATED:
        return 2.0
    if name.startswith("/"):
        return 5.0
    return 3.5 if name in ("long", "stressed", "mark") else 4.2 if name in _FAMILIAR else 4.7


def outcome_bits(hits: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """The Krichevsky-Trofimov code for which of the stems that reach a case take it."""
    both, taken, passed = torch.from_numpy(np.array([hits + misses + 1, hits + 0.5, misses + 0.5])).lgamma_().numpy()
    return (both + math.log(math.pi) - taken - passed) / math.log(2)
