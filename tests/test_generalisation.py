"""Choices that the training stems hardly show, and that matter on other stems."""

import re

import pytest

from tests.conftest import fit
from tprnet.transducers import Language

PLAIN = Language(22, 4, 7, complex_onsets=False, complex_codas=False, onsetless=0).stems(40, seed=2)
MONOSYLLABLES = [onset + rime for onset in ("p", "tr", "s", "kl", "m", "b") for rime in ("at", "in", "uks", "em")]


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [("[aeiu]", "o"), ("^([^aeiu]*)", r"\1e\1"), ("^([^aeiu]*)(.)", r"\1\2\1")],
    ids=["ablaut", "onset and a fixed vowel", "onset as an infix"],
)
def test_a_rule_learned_on_monosyllables_stays_at_one_syllable(pattern, replacement):
    net = fit([(stem, re.sub(pattern, replacement, stem, count=1)) for stem in MONOSYLLABLES])
    assert net.predict("katabin") == re.sub(pattern, replacement, "katabin", count=1)


@pytest.mark.parametrize("prefix", ["", "mag"])
def test_two_clusters_show_that_a_copy_skips(prefix):
    stems = [*PLAIN, "plano", "trabaho"]
    net = fit([(stem, prefix + stem[0] + re.search("[aeiou]", stem)[0] + stem) for stem in stems])
    assert net.predict(["krusa", "blepo"]) == [prefix + "kukrusa", prefix + "beblepo"]
    assert len(net.describe().rules) == 1


def test_nasal_substitution_overapplies():
    def output(stem):
        stem = {"p": "m", "t": "n", "k": "ŋ"}.get(stem[0], stem[0]) + stem[1:]
        return "ma" + stem[:2] + stem

    stems = [onset + stem[1:] for onset, stem in zip("ptlhmwn" * 5, PLAIN, strict=False)]
    net = fit([(stem, output(stem)) for stem in stems] + [("ŋipin", "maŋiŋipin")])
    assert net.predict(["tulad", "kuha", "loko"]) == ["manunulad", "maŋuŋuha", "maloloko"]


def test_two_rules_are_not_patched_into_one_by_a_change_for_each_vowel():
    def output(stem):
        return stem[:2] + stem[0] + "ː" + stem[1:] if stem[0] in "aeiou" else stem[0] + "e" + stem

    stems = [stem[number % 3 == 0 :] for number, stem in enumerate(PLAIN)]
    net = fit([(stem, output(stem)) for stem in stems])
    assert net.predict(["alepo", "tumika"]) == ["alaːlepo", "tetumika"]
    assert (len(net.describe().rules), len(net.describe().processes)) == (2, 1)
