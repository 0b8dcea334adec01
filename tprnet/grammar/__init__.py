"""Rules as data: what a network's weights say, in a form that can be written, saved and run without torch."""

from tprnet.grammar.changes import Become, Change, Delete, Lowercase, Modify, Replace, Shift
from tprnet.grammar.conditions import Test
from tprnet.grammar.landmarks import END, START, Landmark, Weights
from tprnet.grammar.processes import Agree, Insert, Process
from tprnet.grammar.rules import Affix, Case, Entry, Grammar, Rule, Span, Tendency

__all__ = [
    "END",
    "START",
    "Affix",
    "Agree",
    "Become",
    "Case",
    "Change",
    "Delete",
    "Entry",
    "Grammar",
    "Insert",
    "Landmark",
    "Lowercase",
    "Modify",
    "Process",
    "Replace",
    "Rule",
    "Shift",
    "Span",
    "Tendency",
    "Test",
    "Weights",
]
