"""The one number, and the probabilities that follow from it."""

import math
import random

import pytest
import torch

from benchmarks.patterns import corrupted
from benchmarks.phonology import PATTERNS as PHONOLOGY
from tests.conftest import bundled, fit
from tprnet import load_corpus
from tprnet.datasets.dataset import prepare
from tprnet.learning.objective import refitted
from tprnet.transducers import PATTERNS, Language

STEMS = Language(22, 4, 8, False, False, 0).stems(80, seed=4)
MESSY = {
    "two rules": lambda: list(load_corpus("ilokano")),
    "typos": lambda: list(corrupted(PATTERNS["echo"].corpus(60), 0.1, 0)),
    "rates": lambda: [(s, s * 2 if random.Random(s).random() < 0.6 else s[:2] + s) for s in STEMS],
    "processes": lambda: list(corrupted(PHONOLOGY["nasal substitution"].corpus(50, 0), 0.06, 0)),
}


@pytest.mark.parametrize("name", MESSY)
def test_the_search_scores_what_log_prob_reports_and_the_order_of_rows_changes_nothing(name):
    pairs = MESSY[name]()
    net = fit(pairs)
    grammar = net.model.grammar
    scored = refitted(grammar, prepare(pairs, net.inventory), torch.device("cpu"))
    reported = scored.sample.costs.grammar(grammar) - sum(net.log_prob(pairs)) / math.log(2)
    assert scored.bits == pytest.approx(reported, rel=1e-3)
    assert fit(random.Random(0).sample(pairs, len(pairs))).model.grammar == grammar


def test_a_near_miss_scores_above_garbage_and_candidates_come_best_first():
    net = bundled("ilokano")
    right, near, garbage = net.log_prob([("pusa", "puspusa"), ("pusa", "pospusa"), ("pusa", "kilmant")])
    assert right > near > garbage
    candidates = fit(MESSY["rates"]()).predict(Language().stems(50, seed=9), n=3)
    assert max(map(len, candidates)) > 1
    for ranked in candidates:
        shares = [each.probability for each in ranked]
        assert shares == sorted(shares, reverse=True) and sum(shares) <= 1
