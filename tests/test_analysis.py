import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.conftest import bundled, fit
from tprnet import ModelFileError, ReduplicationNet, load_corpus
from tprnet.grammar import START, Affix, Case, Change, Grammar, Landmark, Modify, Rule, Span, Test
from tprnet.transducers import PATTERNS, Language

TEXTBOOK = {
    "english": ("total reduplication", "After the stem, add a copy of the whole stem"),
    "english-shm": ("echo reduplication", "After the stem, add a copy with its onset replaced by shm"),
    "bengali": ("echo reduplication", "After the stem, add a copy with its first consonant replaced by ʈ"),
    "amele": ("CV- reduplication", "Before the stem, add a copy of the stem up to the first vowel"),
    "ilokano": (
        "CVC- reduplication (heavy syllable)",
        "Before the stem, add a copy of the stem up to the first vowel and the consonant after it",
    ),
}
TYPES = {
    "foot": ("foot reduplication", "tasga~tasgatri"),
    "wrong-sided": ("wrong-sided foot reduplication", "tasgatri~tasga"),
    "final-syllable": ("-CV reduplication", "tasgatri~ri"),
    "infix": ("infix", "t<um>asgatri"),
    "internal": ("as an infix", "ta<sga>sgatri"),
    "affix-and-copy": ("CV- reduplication, with a prefix", "mag-ta~tasgatri"),
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_text_is_the_textbooks_for_every_seed_and_is_true(name):
    analysis, corpus = bundled(name).describe(), load_corpus(name)
    assert (analysis.rules[0].kind, analysis.rules[0].text) == TEXTBOOK[name]
    assert {fit(corpus, seed).describe().rules_text() for seed in (1, 2)} == {analysis.rules_text()}
    assert analysis.apply(list(corpus.stems)) == bundled(name).predict(list(corpus.stems))
    assert analysis.agreement.generated == analysis.agreement.generated_stems == 300
    assert sum(len(rule.pairs) for rule in analysis.rules) + len(analysis.exceptions) == len(corpus)


@pytest.mark.parametrize("name", TYPES)
def test_types_and_leipzig_notation(name):
    net = fit(PATTERNS[name].corpus(60))
    assert TYPES[name][0] in net.describe().rules[0].kind
    assert net.explain("tasgatri").segmented == TYPES[name][1]


def test_a_vowel_that_is_overwritten_makes_an_echo_word():
    pairs = [(stem, re.sub("[aeiou]", "i", stem, count=1) + stem) for stem in Language(22).stems(40)]
    (rule,) = fit(pairs).describe().rules
    assert (rule.kind, rule.text) == (
        "echo reduplication",
        "Before the stem, add a copy with its first vowel replaced by i",
    )


def test_the_analysis_as_data():
    analysis = bundled("bengali").describe()
    (rule,) = analysis.rules
    assert (rule.affixes, rule.pivots, len(rule.pairs)) == (("ʈ",), ("at the end of the stem",), 124)
    cuts, blend = rule.distributions
    assert cuts.columns[cuts.values[cuts.rows.index("pivot")].argmax()].endswith("|⋉")
    assert blend.columns[blend.values[0].argmax()] == "ʈ"
    assert json.loads(json.dumps(analysis.to_dict()))["exceptions"][0]["stem"] == "ʃraddʰo"


def test_an_analysis_runs_without_torch(here):
    script = """if True:
        import json, sys
        import tprnet.analysis.analysis, tprnet.transducers
        from tprnet.forms.inventory import Inventory
        from tprnet.grammar.data import read_grammar
        print("".join(read_grammar("analysis.json").apply(tuple("pusa"), Inventory())), "torch" in sys.modules)
    """
    (here / "analysis.json").write_text(json.dumps(bundled("ilokano").describe().to_dict()))
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "puspusa False\n"


def test_raw_weights_are_read_as_landmarks_where_those_fit_and_shown_where_not():
    trained = fit(PATTERNS["initial-cv"].corpus(60), recipe="unrounded").describe()
    assert trained.rules[0].text == TEXTBOOK["amele"][1]
    untrained = ReduplicationNet("p t k a i u", seed=1).describe()
    assert untrained.rules[0].kind == "no short description"
    assert "Their largest weights are" in str(untrained)


def test_agreement_can_fall_short():
    stems = [stem for stem in Language(10, 4, 4, False, False, 0).stems(40) if stem[3] in "aiu"]
    agreement = fit([(stem, stem[:2] + stem) for stem in stems], recipe="unrounded").describe().agreement
    assert agreement.training == agreement.training_stems
    assert agreement.generated < agreement.generated_stems


def test_a_derivation():
    derivation = bundled("bengali").explain("boj")
    assert "boj~ʈoj" in str(derivation)
    assert (derivation.origins, derivation.rule) == ((0, 1, 2, None, 1, 2), 0)
    assert 0.95 < derivation.probability < 1
    assert [tensor.shape[1] for tensor in (derivation.S, derivation.R, derivation.O)] == [5, 3, 8]
    assert r"{boj} $\rightarrow$ {boj\textasciitilde{}ʈoj}" in derivation.latex()
    assert r"{\$x\$\_\textbackslash{}}" in bundled("english").explain("$x$_\\").latex()
    assert "&lt;b&gt;" in bundled("english").explain("<b>")._repr_html_()
    assert "Echo" in bundled("bengali").describe()._repr_html_()


def test_a_hypothesis_is_set_into_a_network_and_scored():
    corpus, learned = load_corpus("ilokano"), bundled("ilokano").describe()
    heavy = Grammar((Rule((Span(START, Landmark("after", margin=True), reduplicant=True), Span())),))
    assert ReduplicationNet.from_grammar(heavy).score(corpus) == 65 / 70
    assert len(ReduplicationNet.from_grammar(heavy, corpus).describe().exceptions) == 5
    assert ReduplicationNet.from_grammar(learned).score(corpus) == 1
    assert (
        ReduplicationNet.from_grammar(replace(learned.grammar, cases=learned.grammar.cases[-1:])).score(corpus)
        == 65 / 70
    )
    data = learned.to_dict()
    data["grammar"]["rules"][0]["pieces"][0]["end"]["margin"] = False
    assert ReduplicationNet.from_grammar(data).predict("pusa") == "pupusa"
    data["grammar"]["rules"][0]["pieces"][0]["end"]["side"] = "above"
    with pytest.raises(ModelFileError, match=r"rules\[0\].pieces\[0\].end.side cannot be \"above\""):
        ReduplicationNet.from_grammar(data)


@pytest.mark.parametrize("name", TEXTBOOK)
def test_parse_finds_the_stem_first(name):
    net, corpus = bundled(name), load_corpus(name)
    stems = ["p" + stem[1:] + "ta" for stem in corpus.stems[10:30]]
    assert [found[0].stem for found in net.parse(net.predict(stems))] == stems
    assert net.parse("pakuli") == []


def test_parse_lists_each_stem_that_a_trimmed_base_may_hide():
    stems = [onset + rest for onset in "ptk" for rest in ("ala", "imu", "usa", "ota")]
    net = fit([(stem, "maŋ" + stem[1:]) for stem in stems])
    found = [each.stem for each in net.parse("maŋulo", n=50)]
    assert set(found[:3]) == {"pulo", "tulo", "kulo"}
    assert set(net.predict(found)) == {"maŋulo"}


def test_what_cv_initial_stems_leave_open():
    net = fit(PATTERNS["initial-cv"].corpus(30, Language(complex_onsets=False, onsetless=0)))
    analysis = net.describe()
    assert "up to the first vowel" in analysis.rules[0].text
    assert any("the first two segments" in text for text in analysis.rival_texts)
    first_two = next(n for n, text in enumerate(analysis.rival_texts, 1) if "the first two segments" in text)
    assert any(question.outputs[0] != question.outputs[first_two] for question in analysis.suggest())
    assert [question.stem for question in analysis.suggest(["tabi", "trabi", "kolu"])] == ["trabi"]
    assert net.explain("trabi").probability < 0.9 < 0.95 < net.explain("tabi").probability
    assert "trtrabi" in dict(net.predict("trabi", n=5))
    assert not bundled("english").describe().rivals


def test_a_long_change_that_rules_share_is_spelled_out_once():
    change = Change(Modify("ː"), (Test(("here",), "vowel"), Test(("here", "next segment"), "consonant")))
    rules = tuple(Rule((Span(changes=(change,)), Affix((suffix,)))) for suffix in "ai")
    grammar = Grammar(rules, (Case(0, (Test(("start", "next segment"), "/p/"),)), Case(1)))
    analysis = ReduplicationNet.from_grammar(grammar).describe()
    words = "lengthen every vowel before a consonant"
    assert str(analysis).count(words) == 1
    assert all(words in rule.text for rule in analysis.rules)


def test_a_rule_is_credited_with_the_exceptions_that_it_derives():
    rules = tuple(Rule((Span(), Affix((suffix,)))) for suffix in "ai")
    grammar = Grammar(rules, (Case(0, reliability=0.6), Case(1)))
    pairs = [("pat", "pata"), ("kit", "kita"), ("mul", "muli"), ("sen", "seno")]
    analysis = ReduplicationNet.from_grammar(grammar, pairs).describe()
    assert [[pair.stem for pair in rule.exceptions] for rule in analysis.rules] == [[], ["mul"]]
    assert "mul → mul-i (1 of 4 pairs)" in str(analysis)


def test_an_analysis_keeps_the_weights_that_it_was_made_at():
    net = ReduplicationNet.from_grammar(bundled("bengali").describe(), load_corpus("bengali"))
    analysis, before = net.describe(), net.describe().rules[0].derivation.output
    for weights in net.parameters():
        weights.data.zero_()
    derivation = analysis.rules[0].derivation
    assert derivation.output == before != net.predict(derivation.stem)
