"""Finite-state transducers for reduplication, and stems to run them on. Nothing here imports torch."""

from tprnet.transducers.fst import Run, Step, Transducer, Transition
from tprnet.transducers.one_way import one_way_initial_cv
from tprnet.transducers.patterns import PATTERNS, Pattern, first_segments, pattern
from tprnet.transducers.stems import Language

__all__ = [
    "PATTERNS",
    "Language",
    "Pattern",
    "Run",
    "Step",
    "Transducer",
    "Transition",
    "first_segments",
    "one_way_initial_cv",
    "pattern",
]
