"""Exports. The scripts are compiled with foma, and compared with what the grammar gives."""

import os
import random
import shutil
import subprocess

import pytest

from benchmarks.export import checked
from benchmarks.foma_runner import Compiled
from benchmarks.phonology import PATTERNS
from tests.conftest import bundled, fit, tprnet
from tests.grammars import INVENTORY, random_grammar, random_stems
from tprnet import Corpus, InputError, ReduplicationNet, read_corpus
from tprnet.exporting.foma.writer import foma
from tprnet.exporting.subject import Subject
from tprnet.grammar import Affix, Case, Grammar, Rule, Span, Tendency, Test

needs_foma = pytest.mark.skipif(not shutil.which("foma") and not os.environ.get("CI"), reason="foma is not installed")
STEMS = ["pusa", "kalot", "timi", "sen", "lupa", "bako"]


@needs_foma
@pytest.mark.parametrize("name", ["ilokano", "bengali", "nasal substitution", "first two syllables", "a toneless copy"])
def test_the_script_is_predict_in_both_directions(name):
    result = checked(fit(PATTERNS[name].corpus(30, 0)) if name in PATTERNS else bundled(name), 100)
    assert (result["stems"], result["wrong"], result["needs_stems"]) == (100, [], name == "bengali")


@needs_foma
def test_random_grammars_mean_the_same_in_foma(here):
    for seed in (17, 21, 22, 23, 28, 33, 36, 38, 49, 57, 63):  # those that compile quickly
        grammar, stems = random_grammar(random.Random(seed)), list(dict.fromkeys(random_stems(random.Random(seed), 60)))
        script = foma(Subject(grammar, INVENTORY, stems, stems))
        wanted = {"".join(stem): ["".join(grammar.apply(stem, INVENTORY))] for stem in stems}
        assert "Listed" not in script and Compiled(script, here).down(wanted) == wanted, seed


@needs_foma
def test_reserved_characters_digraphs_tags_the_bound_and_a_lexicon(here):
    stems = [*STEMS, "ngan", "?a0", '"a%', "\\ɛ́#", "!a;"]
    rows = [row for s in stems for row in ((s, s[: 2 + s.startswith("ng")] + s, "N;PL"), (s, s + "ga", "N;SG"))]
    net = fit([row for row in rows if row[0] != "\\ɛ́#" or row[2] == "N;SG"], segments="ng", consonants='? " \\ !')
    wanted = {f"{s}+{tags.replace(';', '+')}": [net.predict(s, tags)] for s in stems for tags in ("N;PL", "N;SG")}
    script = net.describe().export("foma")
    for compiled in (Compiled(script, here), Compiled(net.describe().export("lexc", stems), here / ".", "read lexc")):
        assert compiled.down(wanted) == wanted and "sen+N+SG" in compiled.up(["senga"])["senga"]
    assert Compiled(script, here).down(["pkltsa+N+PL"]) == {"pkltsa+N+PL": []}
    composed = Compiled(script + 'regex [{ngan} "+N" "+PL"] .o. Grammar;\nturn stack\npop stack\n', here)
    assert composed.down(["ngan+N+PL", "pusa+N+PL"]) == {"ngan+N+PL": ["ngangan"], "pusa+N+PL": []}


@needs_foma
def test_what_is_no_rule_needs_stems_and_is_named_in_the_header(here):
    with pytest.raises(InputError, match="any length.*--stems"):
        bundled("english").describe().export("foma")
    rules = (Rule((Span(), Affix(("a",)))), Rule((Span(), Affix(("i",)))))
    tilt = Tendency(((1, 3.0),), (Test(("start", "next segment"), "/p/"),))
    net = ReduplicationNet.from_grammar(
        Grammar(rules, (Case(0, reliability=0.6), Case(1)), tendencies=(tilt,)), [("pat", "pati")]
    )
    with pytest.raises(InputError, match="weighted choice.*--stems"):
        net.describe().export("foma")
    script = net.describe().export("foma", ["pat", "tap"])
    assert "not derived: the weighted choice" in script
    assert Compiled(script, here).down(["pat", "tap", "tat"]) == {"pat": ["pati"], "tap": ["tapa"], "tat": []}


@pytest.mark.parametrize(
    ("output", "entry"),
    [
        (lambda s: s[:2] + s, "[C^1][V^1]- /_[C^1][V^1]"),
        (lambda s: s * 2, "-[...]"),
        (lambda s: s[0] + "um" + s[1:], "-um- /#[C]_"),
        (lambda s: s + "m" + s[1:], "too many shapes"),
    ],
)
def test_fieldworks_entries(output, entry):
    assert entry in " ".join(fit([(s, output(s)) for s in STEMS]).describe().export("flex").split())


def hostile():
    stems = ["pu_sa", "ka%lot", "ti\\mi", "se$n", "<b>a", "ŋʔɛ́", "кот", "रोटी"]
    return fit(Corpus(stems, [stem * 2 for stem in stems], glosses=["a *big* #1 {cat}"] * len(stems)))


def test_users_text_stays_text_and_glosses_are_carried(here):
    net = hostile()
    markdown, latex = (net.describe().export(each) for each in ("markdown", "latex"))
    assert r"pu\_sa\~pu\_sa" in markdown and r"a.\*big\*.\#1.{cat}\~RED" in markdown and "<b>" not in markdown
    assert r"{pu\_sa\textasciitilde{}pu\_sa}" in latex and r"\#1.\{cat\}\textasciitilde{}\textsc{red}" in latex
    assert "#1 {cat}" in str(net.explain("pu_sa"))


@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
def test_the_latex_compiles(here):
    (here / "section.tex").write_text(hostile().describe().export("latex"), encoding="utf-8")
    subprocess.run(
        ["xelatex", "-halt-on-error", "section.tex"], check=True, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert (here / "section.pdf").exists()


def test_the_command_writes_each_format_and_replaces_only_its_own(model, here):
    (here / "stems.txt").write_text("pusa\n")
    for to in ("foma", "lexc", "flex", "latex", "markdown"):
        assert [tprnet("export", model, "--to", to, "--stems", "stems.txt", "-o", to).status for _ in "12"] == [0, 0]
        assert (here / to).read_text(encoding="utf-8") == bundled("ilokano").describe().export(to, ["pusa"])
    assert "--force" in tprnet("export", model, "--to", "foma", "-o", "stems.txt").err
    assert "--stems" in tprnet("export", model, "--to", "lexc").err


def test_parse_keeps_to_a_lexicon_and_ranks_by_it(here):
    net = fit([(onset + rest, "maŋ" + rest) for onset in "ptk" for rest in ("ala", "imu", "usa", "ota")])
    assert [each.stem for each in net.parse("maŋulo", stems={"pulo": 1, "Kulo": 9, "tala": 5})] == ["kulo", "pulo"]
    assert net.parse(["maŋulo", "maŋala"], stems=["tala"])[0] == []
    net.save("model.json")
    (here / "stems.txt").write_text("tulo\n")
    assert tprnet("parse", "model.json", "maŋulo", "=x", "--stems", "stems.txt", "-o", "parses.csv").status == 0
    assert (here / "parses.csv").read_text(encoding="utf-8-sig").splitlines()[1:] == [
        "maŋulo,tulo,maŋ-ulo",
        "\u2060=x,,",
    ]
    assert tprnet("predict", "model.json", "pulo", "tiki", "-o", "words.xlsx").status == 0
    assert list(read_corpus("words.xlsx", output="prediction")) == [("pulo", "maŋulo"), ("tiki", "maŋiki")]
