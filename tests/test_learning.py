import random

import numpy as np
import pytest
import torch

from benchmarks.patterns import corrupted
from tests.conftest import DEVICES, bundled, fit
from tprnet import Recipe, ReduplicationNet, TprnetWarning, load_corpus
from tprnet.learning.proposing import descent
from tprnet.transducers import PATTERNS, Language


@pytest.mark.parametrize("name", PATTERNS)
def test_each_pattern_is_learned_from_30_pairs_and_holds_on_long_stems_and_new_segments(name):
    corpus = PATTERNS[name].corpus(130, seed=21)
    net = fit(corpus[:30])
    assert len(net.describe().rules) == 1
    assert net.score(corpus[30:]) == 1
    assert net.score(PATTERNS[name].corpus(20, Language(45, 40, 40))) == 1


@pytest.mark.parametrize(
    ("name", "least"), [("english", 1), ("english-shm", 0.9), ("bengali", 0.95), ("amele", 1), ("ilokano", 0.9)]
)
def test_each_corpus_of_the_paper_is_learned(name, least):
    train, test = load_corpus(name).split(0.75, seed=0)
    assert fit(train).score(test) >= least


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["heavy-syllable", "echo"])
def test_gradient_descent_alone_learns_the_rule(name, device):
    corpus = PATTERNS[name].corpus(180, seed=3)
    net = ReduplicationNet().to(device).fit(corpus[:80], recipe="unrounded")
    assert not net.model.grammar.rules[0].is_rounded
    assert net.model.curve[-1] < net.model.curve[0] / 10
    assert net.score(corpus[80:]) >= 0.97


def test_the_papers_recipe_descends_on_the_blended_loss():
    paper = Recipe.named("paper")
    assert (paper.loss, paper.steps, paper.batch_size, paper.rate, paper.affix_penalty) == (
        "blended",
        1000,
        40,
        0.1,
        0.001,
    )
    corpus = PATTERNS["total"].corpus(80, Language(10, 3, 5))
    net = fit(corpus[:50], recipe=Recipe(**{**vars(paper), "steps": 150, "restarts": 4, "rate": 0.5}))
    assert len(net.model.curve) == 150
    assert net.score(corpus[50:]) >= 0.9


def test_a_seed_gives_the_same_model_and_global_state_is_left_alone(here):
    def state():
        return (
            random.getstate(),
            np.random.get_state()[1].tolist(),
            torch.get_rng_state().tolist(),
            torch.get_num_threads(),
        )

    torch.set_num_threads(2)
    before = state()
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        fit(load_corpus("amele"), seed, Recipe(steps=5, rounding=False, growth=False)).save(name)
    assert state() == before
    torch.set_num_threads(1)
    assert (here / "a").read_text() == (here / "b").read_text()
    assert ReduplicationNet.load("a").network.export() != ReduplicationNet.load("c").network.export()


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_fit_works_where_the_caller_has_turned_gradients_off(mode):
    with mode():
        assert fit([("pusa", "pupusa"), ("kala", "kakala")]).predict("lupa") == "lulupa"


def test_unexplained_pairs_are_counted_and_named():
    with pytest.warns(TprnetWarning, match="1 of 125 training pairs unexplained: ʃraddʰo → ʃraddʰoʈaddʰo"):
        net = ReduplicationNet().fit(load_corpus("bengali"))
    assert list(net.exceptions) == [("ʃraddʰo", "ʃraddʰoʈaddʰo")]
    assert (net.predict("ʃraddʰo"), net.predict("ʃraddʰo", listed=True)) == ("ʃraddʰoʈraddʰo", "ʃraddʰoʈaddʰo")


@pytest.mark.parametrize("name", ["initial-cv", "echo", "final-syllable"])
def test_typos_do_not_bend_the_rule(name):
    corpus = PATTERNS[name].corpus(300, seed=5)
    net = fit(corrupted(corpus[:100], 0.1, seed=5))
    assert (len(net.describe().rules), len(net.exceptions), net.score(corpus[100:])) == (1, 10, 1)


def test_like_typos_in_a_large_list_make_no_rule():
    net = fit(corrupted(PATTERNS["infix"].corpus(1300, seed=0)[:1000], 0.1, seed=0))
    assert len(net.describe().rules) == 1


def test_a_long_affix_is_learned():
    affix = "pinakamakapangyarihangtao"
    stems = Language().stems(40)
    assert fit([(stem, stem + affix + stem) for stem in stems]).predict("bulo") == f"bulo{affix}bulo"


def test_four_copies_of_a_long_stem_are_learned():
    stems = Language(20, 12, 16).stems(30)
    assert fit([(stem, stem * 4) for stem in stems]).predict("bulo") == "bulo" * 4


def test_one_or_two_pairs_are_enough():
    assert fit([("kaldiŋ", "kalkaldiŋ")]).predict("dalik") == "daldalik"
    assert fit([("talk", "talkshmalk"), ("brat", "bratshmat")]).predict("klam") == "klamshmam"


@pytest.mark.parametrize("size", [2, 10, 200])
def test_unrelated_pairs_get_a_verdict_and_no_rule(size):
    stems = Language().stems(2 * size, seed=size)
    with pytest.warns(TprnetWarning, match="No pattern was found"):
        net = ReduplicationNet().fit(zip(stems[:size], stems[size:], strict=True))
    assert str(net.describe()).startswith("No pattern was found")
    assert net.explain("pata").probability == 0


def test_a_rare_subpattern_of_a_large_corpus_is_found():
    stems = [stem for stem in Language().stems(6000) if stem[0] != "ŋ"]
    rare = ["ŋ" + stem for stem in stems[:8]]
    net = fit([(stem, stem * 2) for stem in stems] + [(stem, "ma" + stem) for stem in rare])
    assert net.predict(["ŋalu", "palu"]) == ["maŋalu", "palupalu"]


def test_log_prob_ranks_wug_candidates():
    scores = bundled("ilokano").log_prob([("pusa", "puspusa"), ("pusa", "pupusa"), ("pusa", "x" * 300)])
    assert -0.1 < scores[0] < 0
    assert scores[0] > scores[1] > scores[2] > -np.inf


def test_a_slow_fit_shows_progress(monkeypatch, capsys):
    ReduplicationNet().fit(load_corpus("amele"), progress=False)
    monkeypatch.setattr(descent, "_SLOW", 0)
    assert not capsys.readouterr().err
    ReduplicationNet().fit(load_corpus("amele"), progress=True)
    assert "learning" in capsys.readouterr().err
