"""Joining two letters into one segment, where that shortens the grammar and the data."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from tprnet.datasets.dataset import Dataset, prepare
from tprnet.forms.alphabets import USUAL_VALUES
from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.learning.objective import Hypothesis
from tprnet.learning.recipes import CATEGORICAL, EVIDENCE, FEW, ITEM, VARIATION
from tprnet.learning.search import Search


def with_digraphs(now: Hypothesis, search: Search) -> Hypothesis:
    """Join the letters that may help, judged by a quick search. Where the user declared segments, none are added."""
    segmenter, moves = now.sample.inventory.segmenter, search.moves
    if segmenter.declared or segmenter.spaced or "digraph" in moves.without:
        return now
    reshape = [search.in_each_cell(moves.reshape_rule)]
    for digraph in _suspects(now):
        joined = _read(now, {*now.sample.inventory.segmenter.declared, digraph})
        before, after = (search.improved(each, reshape) for each in (now, joined))
        if _is_usual(digraph):  # its use may show only later, in a process
            now = joined if after.bits < before.bits + VARIATION else now
        elif (
            after.bits + 2 * now.sample.costs.segment < before.bits
            and after.exceptions <= (1 - CATEGORICAL) * before.exceptions
        ):
            now = joined
    return now


def without_idle_digraphs(now: Hypothesis, given: Dataset) -> Hypothesis:
    """Part those again that the grammar does as well without."""
    for digraph in () if given.inventory.segmenter.declared else now.sample.inventory.segmenter.declared:
        parted = _read(now, set(now.sample.inventory.segmenter.declared) - {digraph})
        named = repr(digraph) in repr([now.processes, [rule.changes for rule in now.rules]])
        now = parted if not named and parted.bits <= now.bits + ITEM else now
    return now


def _is_usual(digraph: str) -> bool:
    """Such as `ng`, `ny` and `sh`. `mb` and `kw` are clusters as often as not."""
    return digraph in USUAL_VALUES and digraph[1] in "ghy"


def _read(now: Hypothesis, digraphs: set[str]) -> Hypothesis:
    data = now.sample.data
    settings = replace(data.settings, segmenter=replace(data.settings.segmenter, declared=tuple(sorted(digraphs))))
    return now.moved(prepare(data.corpus, settings), [cell.rows for cell in now.gates])


def _suspects(now: Hypothesis) -> list[str]:
    """Two consonants that stand together where a rule goes wrong: the usual digraphs, then the commonest."""
    sample, counts = now.sample, Counter[str]()
    inventory = sample.inventory
    letters = {
        chr(n): s
        for n, s in enumerate(inventory.segments, FIRST_SEGMENT)
        if s.isascii() and inventory.class_of(s) == "consonant"
    }
    for cell, gate in now.gates.items():
        for row in np.flatnonzero(now.left(cell))[:EVIDENCE] if gate.cases else ():
            output = str(cell.outputs[row])
            wrong = {edit.dest_pos for edit in Levenshtein.editops(str(cell.raw(gate.cases[-1].rule)[row]), output)}
            pairs = ((at, two) for at, two in enumerate(pairwise(output)) if at in wrong or at + 1 in wrong)
            counts.update({letters[a] + letters[b] for _, (a, b) in pairs if a != b and a in letters and b in letters})
    ranked = sorted(counts, key=lambda each: (not _is_usual(each), -counts[each], each))
    return [each for each in ranked if counts[each] > 1][:FEW]
