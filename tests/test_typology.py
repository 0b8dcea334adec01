"""Beyond one rule. Each pattern is a function on strings that knows nothing of tprnet."""

import math
import random
import re
from dataclasses import replace

import pytest

from tests.conftest import DEVICES, bundled, fit
from tprnet import Corpus, InputError, ReduplicationNet, TprnetWarning
from tprnet.grammar import Case, Grammar, Rule, Span, Tendency, Test
from tprnet.transducers import Language

STEMS = Language(22, 4, 8, complex_onsets=False, complex_codas=False, onsetless=0).stems(220, seed=4)
V = "[aeiou]"


def first(pattern, stem):
    return re.match(pattern, stem)[0]


def nasalised(stem):
    return re.sub("(?<=[mnŋ])[aeiouhjw]+", lambda run: re.sub(V, "\\g<0>\u0303", run[0]), stem)


def men(stem):
    nasal = "m" if stem[0] in "pbfvm" else "ŋ" if stem[0] in "kgŋh" else "n"
    return "me" + nasal + stem.removeprefix("p").removeprefix("t") if stem[0] in "pt" else "me" + nasal + stem


PATTERNS = {
    "circumfix": lambda s: "ka" + s[:2] + s + "an",
    "trimmed base": lambda s: s[:2] + s[:-1],
    "discontiguous": lambda s: s[0] + s[-1] + s,
    "two sites": lambda s: s[:2] + s + s[-2:],
    "triplication": lambda s: s * 3,
    "four copies": lambda s: s * 4,
    "echo that avoids its own consonant": lambda s: s + ("b" if s[0] == "m" else "m") + s[1:],
    "by syllable count": lambda s: s * 2 if len(re.findall(V, s)) < 3 else "ta" + s,
    "by weight": lambda s: s + "ka" if re.match(f".{V}[^aeiou]([^aeiou]|$)", s) else s[:2] + s,
    "vowel harmony": lambda s: s + ("ler" if re.findall(V, s)[-1] in "ei" else "lar"),
    "haplology": lambda s: "ta" + s if len(set(re.findall(V, s)[:2])) < len(re.findall(V, s)[:2]) else s * 2,
    "dissimilation at a distance": lambda s: s + ("ar" if re.search("[mnŋ]", s) else "an"),
    "lengthening": lambda s: s[:2] + "ː" + s,
    "vowel change": lambda s: s[0] + s[1].translate(str.maketrans("eo", "iu")) + s,
    "devoicing in the base": lambda s: s[:2] + s[0].translate(str.maketrans("bdgvz", "ptkfs")) + s[1:],
    "spreading in both": lambda s: nasalised(s) * 2,
    "another vowel in each half": lambda s: f"{s[0]}i{s[2:]}-{s[0]}a{s[2:]}",
}
# These need stems of their own.
MARKED = {
    "degemination at the seam": (
        lambda s: s + s[0] * (len(s) % 3 == 0 and s[-1] in "aeiou"),
        lambda s: s.removesuffix(s[0]) + s,
    ),
    "capitals": (str.capitalize, lambda s: f"{s}-{s.lower()}"),
    "deaspiration": (lambda s: re.sub("^([ptkbdg])", "\\1ʰ", s), lambda s: first(f".*?{V}", s).replace("ʰ", "") + s),
    "loss of a stress mark": (
        lambda s: re.sub(f"(.{V})", "ˈ\\1", s[2:], count=1).join([s[:2], ""]),
        lambda s: s.replace("ˈ", "") + s,
    ),
    "by stress": (
        lambda s: "ˈ" + s if len(s) % 2 else s[:2] + "ˈ" + s[2:],
        lambda s: s + first(f".*?{V}", s.partition("ˈ")[2]),
    ),
    "deletion of syllable breaks": (lambda s: re.sub(f"(?<=.)(.{V})", ".\\1", s), lambda s: s.replace(".", "") * 2),
}


@pytest.mark.parametrize("name", [*PATTERNS, *MARKED])
def test_the_default_fit_learns_it_and_describes_it_truly(name):
    marked, output = MARKED.get(name) or (str, PATTERNS[name])
    pairs = [(stem, output(stem)) for stem in map(marked, STEMS)]
    net = fit(pairs[:120])
    analysis = net.describe()
    assert net.score(pairs[120:]) >= 0.98, analysis
    assert analysis.agreement.generated == analysis.agreement.generated_stems > 0
    assert all(rule.rule.is_rounded for rule in analysis.rules)
    stem, word = pairs[120]
    assert stem in [each.stem for each in net.parse(word, n=50)] or name == "deletion of syllable breaks"


@pytest.mark.parametrize(
    ("output", "kind"),
    [
        (lambda s: s[1:] + s[0], "metathesis"),
        (lambda s: s + "ki" + s, "total reduplication with a linker"),
        (lambda s: s + re.sub(f"^{V}", "", s), "total reduplication, less an initial vowel"),
    ],
)
def test_patterns_that_are_near_to_a_copy_have_their_own_names(output, kind):
    stems = [*STEMS[:30], *(stem[1:] for stem in STEMS[30:50])]
    assert [rule.kind for rule in fit([(stem, output(stem)) for stem in stems]).describe().rules] == [kind]


@pytest.mark.parametrize("device", DEVICES)
def test_a_condition_learned_on_p_and_b_extends_to_f(device):
    stems = [stem for stem in STEMS if stem[0] in "pbtdkgsnl"]
    net = ReduplicationNet().to(device).fit([(stem, ("im" if stem[0] in "pb" else "in") + stem) for stem in stems])
    assert net.predict(["fata", "zata"]) == ["imfata", "inzata"]
    assert "agree in place" in str(net.describe())


def test_nasal_assimilation_with_deletion():
    pairs = [(stem, men(stem)) for stem in Language(22, 4, 8, False, False, 0).stems(400, seed=1)]
    assert fit(pairs[:300]).score(pairs[300:]) >= 0.97


def test_a_change_extends_to_segments_not_seen_undergoing_it():
    lengthening = fit([(s, PATTERNS["lengthening"](s)) for s in STEMS if s[1] != "o"])
    assert lengthening.predict("tomu") == "toːtomu"
    assert "Lengthen every vowel" in str(lengthening.describe())
    devoicing = fit([(s, PATTERNS["devoicing in the base"](s)) for s in STEMS if s[0] != "g"])
    assert devoicing.predict("gomu") == "gokomu"


@pytest.mark.parametrize(
    ("seen", "unseen", "rests"),
    [
        ("θτ φπ ππ ττ κκ λλ μμ γγ", "χκ", ["αλω", "ιμα", "ολε", "υρι"]),
        ("бп дт зс пп тт кк сс лл мм", "жш", ["ала", "имо", "оне", "уры"]),
    ],
    ids=["Greek deaspiration", "Cyrillic devoicing"],
)
def test_a_change_extends_within_another_alphabet(seen, unseen, rests, here):
    def pairs(onsets):
        return [(old + rest, new + rest[0] + old + rest) for old, new in onsets.split() for rest in rests]

    fit(pairs(seen)).save("model.json")
    assert ReduplicationNet.load("model.json").score(pairs(unseen)) == 1


def test_a_users_feature_table_makes_the_classes(here):
    (here / "features.csv").write_text(
        "segment,strong\n" + "".join(f"{c},{'+' if c in 'пкз' else '-'}\n" for c in "пкзтмнл")
    )
    stems = [c + v + rest for c in "пктмнл" for v in "аиу" for rest in ("та", "ми")]
    net = fit([(stem, ("а" if stem[0] in "пк" else "у") + stem) for stem in stems], features="features.csv")
    with pytest.warns(TprnetWarning, match="'з'"):
        assert net.predict("зата") == "азата"


def test_ilokano_has_a_long_vowel_before_the_glottal_stop():
    net = bundled("ilokano")
    assert net.predict(["tuʔak", "tulak", "nars"]) == ["tuutuʔak", "tultulak", "naanars"]


def test_variants_follow_their_counts():
    stems = STEMS[:30]
    counts = [3] * 30 + [1] * 29 + [9]
    net = fit(Corpus(stems * 2, [s * 2 for s in stems] + [s[:2] + s for s in stems], counts=counts))
    assert net.predict(stems[0], n=3) == [(stems[0] * 2, 0.75), (stems[0][:2] + stems[0], 0.25)]
    assert net.predict(stems[-1]) == stems[-1][:2] + stems[-1]
    (usual, most), (other, rest) = net.predict("tapila", n=2)
    assert (usual, other, most, rest) == (
        "tapilatapila",
        "tatapila",
        pytest.approx(0.73, abs=0.03),
        pytest.approx(0.27, abs=0.03),
    )
    assert not net.exceptions


def test_a_change_that_one_rule_shows_extends_to_the_others():
    def output(stem):
        raised = re.sub("o(?=[^aeiou]?$)", "u", stem)
        return stem[:2] + raised + ("hin" if re.search(f"{V}$", stem) else "in")

    stems = Language(22, 4, 8, False, False, 0).stems(300, seed=2)
    final_o = [stem for stem in stems if stem.endswith("o")]
    net = fit([(stem, output(stem)) for stem in stems if stem not in final_o[1:]])
    assert len(final_o) > 5
    assert net.predict(final_o) == list(map(output, final_o))


def leanings(stem):
    """Three weak cues, none of which decides."""
    return (stem[0] in "pbmfv") + (stem[1] in "ei") + bool(re.match(f".{V}[^aeiou]{V}", stem))


def test_tendencies_add_up_where_no_condition_decides(here):
    stems, chance = Language(22, 4, 8, False, False, 0).stems(700, seed=3), random.Random(0)
    pairs = [(s, s * 2 if chance.random() < (0.05, 0.3, 0.7, 0.95)[leanings(s)] else s[:2] + s) for s in stems[:400]]
    net, new = fit(pairs), stems[400:]
    likeliest = [(s, s * 2 if leanings(s) > 1 else s[:2] + s) for s in new]
    analysis = net.describe()
    cases_alone = ReduplicationNet.from_grammar(replace(analysis.grammar, tendencies=()))
    assert net.score(likeliest) > max(0.8, cases_alone.score(likeliest) + 0.04)
    assert re.search("Rule . is likelier if", str(analysis))
    assert analysis.apply(new) == net.predict(new)
    net.save("model.json")
    assert ReduplicationNet.load("model.json").log_prob(likeliest) == net.log_prob(likeliest)
    net.report("report.html", likeliest)
    assert "is likelier if" in (here / "report.html").read_text(encoding="utf-8")


def test_a_minor_rule_of_a_varied_lexicon_keeps_to_the_segment_that_it_replaces():
    chance = random.Random(2)
    pairs = [(s, s + chance.choice(["ru", "ru", "mo"])) for s in STEMS[:80]]
    irregular = zip(STEMS[-8:], STEMS[-16:], strict=False)
    net = fit([*pairs, *irregular, ("palaq", "palasito"), ("tonuq", "tonusito")])
    assert net.predict("kemiq") == "kemisito"
    assert all(form.startswith(stem) for stem, form in zip(STEMS[80:], net.predict(STEMS[80:]), strict=True))


@pytest.mark.parametrize("seed", [0, 2])
def test_typos_add_no_rule_to_two_conditioned_ones(seed):
    output, chance = PATTERNS["by syllable count"], random.Random(seed)

    def typo(form):
        at, letter = chance.randrange(len(form)), chance.choice("ptkmnaiu")
        return form[:at] + chance.choice(["", letter + form[at], letter]) + form[at + 1 :]

    net = fit([(s, typo(output(s)) if chance.random() < 0.12 else output(s)) for s in STEMS[:120]])
    grammar = net.describe().grammar
    assert (len(grammar.rules), grammar.tendencies) == (2, ())
    assert net.score([(s, output(s)) for s in STEMS[120:]]) == 1


def test_one_clipped_word_does_not_truncate_long_stems():
    short = [stem for stem in STEMS if len(re.findall(V, stem)) == 2 and re.search(f"{V}$", stem)][:24]
    irregular = [(stem, other) for stem, other in zip(STEMS[-3:], STEMS[-6:], strict=False)]
    net = fit([*((s, s + "kia") for s in short), ("palotumi", "palokia"), *irregular])
    assert net.predict("tenumaki") == "tenumakikia"


def test_a_tendency_multiplies_a_rules_odds():
    rules = (Rule((Span(),)), Rule((Span(), Span(reduplicant=True))))
    cases, labial = (Case(0, reliability=0.6), Case(1, reliability=0.5)), (Test(("start", "next labial"), "segment"),)
    grammar = Grammar(rules, cases, tendencies=(Tendency(((1, math.log(9)),), labial),))
    net = ReduplicationNet.from_grammar(grammar, [("tap", "taptap")])
    assert dict(net.predict("tat", n=2)) == pytest.approx({"tat": 0.6, "tattat": 0.2})
    assert dict(net.predict("tap", n=2)) == pytest.approx({"tap": 0.2, "taptap": 0.6})
    assert "Rule 2 is likelier if the stem has a labial segment: odds × 9.0." in str(net.describe())
    for wrong in (Tendency(((2, 1.0),)), Tendency(((1, 99.0),)), Tendency(((1, 1.0),), tags="PL")):
        with pytest.raises(InputError, match="tendency"):
            Grammar(rules, cases, tendencies=(wrong,))


def test_an_irregular_stem_is_carried_to_the_cells_that_share_it(here):
    """Twelve verbs have an unrelated stem in the plural. Three of them lack two cells in the data."""
    plurals = dict(zip(STEMS[:12], STEMS[100:], strict=False))
    rows = [
        (stem, prefix + base, f"{tense};{number}")
        for stem in STEMS[:50]
        for number, base in (("SG", stem), ("PL", plurals.get(stem, stem)[:2] + plurals.get(stem, stem)))
        for tense, prefix in (("PST", "na"), ("PRS", "gi"), ("FUT", "ma"))
    ]
    unseen = [row for row in rows if row[0] in STEMS[:3] and row[2].startswith("FUT")]
    net = fit([row for row in rows if row not in unseen])
    stems, outputs, tags = map(list, zip(*unseen, strict=True))
    assert net.predict(stems, tags) == net.describe().apply(stems, tags) == outputs
    assert net.decode(net(net.embed(stems), tags, hard=True)) == outputs
    assert min(net.log_prob(unseen)) > -0.5
    stem, word, cell = unseen[1]
    source = "".join(net.explain(stem, cell).alternant)
    assert source in (f"na{word[2:]}", f"gi{word[2:]}")
    assert f"built on {source}" in str(net.explain(stem, cell))
    assert (net.parse(word)[0].stem, net.parse(word)[0].tags) == (stem, cell)
    assert "FUT;PL" in net.describe().alternants[stem, source]
    line = f"{stem} in FUT;PL: {source} → {word}. Replace the stem's first two segments by ma"
    assert line in net.describe().text(full=True)
    net.report("report.html", unseen)
    assert f"{source} → {word}" in (here / "report.html").read_text(encoding="utf-8")
    net.save("model.json")
    assert ReduplicationNet.load("model.json").predict(stems, tags) == outputs


@pytest.fixture(scope="module")
def paradigm():
    """A verb's class is arbitrary, and shows in both cells. Ten verbs have only their past in the data."""
    rows = []
    for number, stem in enumerate(STEMS[:60]):
        past, future = (
            ("nag" + stem, "mag" + stem[:2] + stem) if number % 2 else (stem[0] + "um" + stem[1:], stem[:2] + stem)
        )
        rows += [(stem, past, "V;PST"), (stem, future, "V;FUT")]
    return fit(rows[:100] + rows[100::2]), rows[101::2]


def test_other_cells_reveal_a_stems_class(paradigm, here):
    net, unseen = paradigm
    assert net.score(unseen) == 1
    stems, outputs, _ = map(list, zip(*unseen, strict=True))
    assert net.describe().apply(stems, "V;FUT") == net.decode(net(net.embed(stems), "V;FUT", hard=True)) == outputs
    assert "By their other cells" in str(net.describe())
    assert (net.parse(outputs[1])[0].stem, net.parse(outputs[1])[0].tags) == (stems[1], "V;FUT")
    net.save("model.json")
    assert ReduplicationNet.load("model.json").predict(stems, tags="FUT;V") == outputs


@pytest.mark.parametrize("tags", ["V;PRS", None])
def test_an_unknown_or_missing_tag_lists_the_known_ones(paradigm, tags):
    with pytest.raises(InputError, match="V;FUT, V;PST"):
        paradigm[0].predict("tapi", tags=tags)


def test_a_paradigm_is_split_by_stem_or_by_cell(paradigm):
    corpus = paradigm[0].training_pairs
    train, test = corpus.split()
    assert not set(train.stems) & set(test.stems)
    train, test = corpus.split(by="cell")
    assert set(train.stems) & set(test.stems)
    assert len(train.tags) + len(test.tags) == len(corpus)
