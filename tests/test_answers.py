"""Scores that cannot flatter, and answers that are as sure as the data allow."""

import json
import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
import torch

from tests.conftest import bundled, fit, tprnet
from tprnet import Corpus, InputError, ReduplicationNet, TprnetWarning, load_corpus

STEMS = [f"{a}{b}{c}{d}" for a, b, c, d in zip("ptkbdgmnslrw", "aiueo" * 3, "lrmnstkpbdgh", "oeaiu" * 3, strict=False)]
CV = [(stem, stem[:2] + stem) for stem in STEMS]


def write(here, rows):
    (here / "data.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return "data.tsv"


def test_a_paradigm_gets_a_figure_for_new_stems_and_one_for_new_cells(here):
    choose = random.Random(0).choice
    stems = sorted({"".join(choose("ptkmnsl") + choose("aiu") for _ in range(3)) for _ in range(40)})
    pairs = [(stem, choose([stem * 2, stem[:2] + stem, stem + "ng"])) for stem in stems]
    data = write(here, [(*pair, tags) for pair in pairs for tags in ("N;PL", "N;DU", "N;PAUC")])
    figures = json.loads(tprnet("fit", data, "--json").out)["held_out"]
    assert "new stems" in figures["label"] and figures["accuracy"] < 0.7
    assert "new cells" in figures["new_cells"]["label"] and figures["new_cells"]["accuracy"] > 0.9


def test_a_repeated_row_counts_once(here):
    net, wrong = fit(CV), [(stem, stem + "x") for stem in STEMS[4:]]
    repeated = [CV[0]] * 200 + CV[1:4] + wrong
    counted = Corpus(*zip(*CV[:4], *wrong, strict=True), counts=[200] + [1] * 11)
    assert net.score(repeated) == net.score(counted) == pytest.approx(1 / 3)
    net.save("model.json")
    assert "0.333 (4 of 12 stems" in tprnet("evaluate", write(here, repeated), "--model", "model.json").out
    assert fit(repeated).held_out(folds=4).total == 12


def test_unattested_forms_are_left_out_and_any_variant_is_right(here):
    rows = [(*pair, 99) for pair in CV] + [(stem, stem * 2, number % 2) for number, stem in enumerate(STEMS)]
    data, net = write(here, [("stem", "output", "count"), *rows, ("aso", "x", 0)]), fit(CV)
    net.save("model.json")
    assert net.score(Corpus(*list(zip(*rows, strict=True))[:2], counts=[row[2] for row in rows])) == 1
    for arguments in (["--model", "model.json"], []):
        assert "1.000 (12 of 12 stems" in tprnet("evaluate", data, *arguments).out
    tprnet("report", "model.json", data, "-o", "page.html")
    assert "1.000 (12 of 12 stems" in (here / "page.html").read_text()


def test_every_format_gives_the_same_output(here):
    fit([*CV, ("aso", "ipsu"), ("aso", "kelem")]).save("model.json")
    for options in ([], ["--listed"]):
        plain, ranked, data = (
            tprnet("predict", "model.json", "aso", *options, *how).out for how in ([], ["-n", 1], ["--json"])
        )
        assert plain.strip() == ranked.split()[1] == json.loads(data)["output"] == ("ipsu" if options else "aaso")


@pytest.mark.parametrize(("size", "stem", "lacked"), [(2, "psst", "no vowel"), (4, "ba", "no second vowel")])
def test_a_missing_landmark_is_noted_and_lowers_the_probability(size, stem, lacked, here):
    pairs = [(s + "lam", s[:size] + s + "lam") for s in STEMS] + [
        (f"tr{s[1:]}n", f"tr{s[1:size]}tr{s[1:]}n") for s in STEMS
    ]
    net = fit(pairs)
    with pytest.warns(TprnetWarning, match=f"{stem} has {lacked}"):
        output = net.predict(stem)
    assert net.predict(stem, n=1)[0].probability <= 0.5 < net.predict("kilomat", n=1)[0].probability
    assert f"the stem has {lacked}, so the cut that needs one falls at its end" in str(net.explain(stem))
    net.save("model.json")
    assert f"{stem} has {lacked}" in tprnet("predict", "model.json", stem).err
    assert output == stem * 2


@pytest.mark.filterwarnings("error::tprnet.TprnetWarning")
def test_a_missing_landmark_is_no_surprise_if_training_had_the_like():
    net = fit(
        [(s + "lam", s + s + "lam") for s in STEMS]
        + [(f"tr{s[1:]}n", f"tr{s[1:]}tr{s[1:]}n") for s in STEMS]
        + [("ko", "koko")]
    )
    assert net.predict("ba") == "baba" and net.predict("ba", n=1)[0].probability > 0.9


def test_a_tuple_of_words_is_refused():
    net, (stems, _) = fit(CV), zip(*CV, strict=True)
    for call in (net.predict, net.explain, net.parse, net.describe().apply):
        with pytest.raises(InputError, match="Pass a list"):
            call(stems)
    assert net.predict(("ng", "a", "t")) == ("ng", "a", "ng", "a", "t")


def test_the_callers_arithmetic_settings_change_nothing():
    expected, corpus = bundled("ilokano"), load_corpus("ilokano")
    with torch.autocast("cpu"), np.errstate(all="raise"):
        net = fit(corpus)
        assert str(net.describe()) == str(expected.describe())
        assert net.parse("puspusa")[0].stem == "pusa"
        found = net.log_prob(corpus[:3]), net.predict("bato", n=2)
        assert torch.is_autocast_enabled("cpu") and np.geterr()["under"] == "raise"
    assert found == (expected.log_prob(corpus[:3]), expected.predict("bato", n=2))


def test_threads_leave_the_callers_settings_alone(here):
    net = ReduplicationNet().fit(CV)
    net.report("first.html")
    before = list(warnings.filters), dict(matplotlib.rcParams.copy()), torch.get_num_threads()
    with ThreadPoolExecutor(2) as pool:
        assert {each.accuracy for each in pool.map(net.held_out, [2, 3])} == {1}
        list(pool.map(net.report, ["a.html", "b.html"]))
    assert (list(warnings.filters), dict(matplotlib.rcParams.copy()), torch.get_num_threads()) == before
    assert (here / "a.html").read_text() == (here / "b.html").read_text() == (here / "first.html").read_text()
