"""Syllables and processes: the layers against plain Python, and what the default fit makes of them."""

import random

import pytest

from benchmarks.phonology import PATTERNS
from tests.conftest import DEVICES, fit, tprnet
from tests.grammars import INVENTORY, random_grammar, random_stems
from tprnet import ReduplicationNet, TprnetWarning
from tprnet.grammar.prosody import annotate


@pytest.mark.parametrize("device", DEVICES)
def test_random_grammars_mean_the_same_on_the_tpr_and_in_python(device, here):
    changed = 0
    for seed in range(40):
        grammar, stems = random_grammar(random.Random(seed)), random_stems(random.Random(seed), 25)
        net = ReduplicationNet.from_grammar(grammar, inventory=INVENTORY).to(device)
        wanted = [grammar.apply(stem, net.inventory) for stem in stems]
        assert net.predict(stems) == wanted, seed
        assert net.decode(net(net.embed(stems), hard=True)) == list(map("".join, wanted)), seed
        changed += any(len({tuple(w) for w in grammar.derive(grammar.rules[0], s, net.inventory)}) > 1 for s in stems)
    assert changed > 20
    net.save("model.json")
    assert ReduplicationNet.load("model.json").predict(stems) == wanted


@pytest.mark.parametrize(("word", "divided"), [("patka", "pat.ka"), ("patra", "pa.tra"), ("aanta", "aan.ta")])
def test_onsets_are_those_that_begin_the_languages_stems(word, divided):
    inventory = fit([(stem, stem * 2) for stem in ("prata", "kina", "tarna")]).inventory
    places = annotate(tuple(word), inventory)[1:-1]
    assert "".join("." * ("syllable start" in p) + s for s, p in zip(word, places, strict=True))[1:] == divided


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("first syllable", "copy of the first syllable"),
        ("final foot", "foot"),
        ("backness harmony", "agree in backness"),
        ("nasal substitution", "agree in place"),
        ("glide at the seam", "j → ∅ / C _"),
        ("voicing blocked at a distance", "voiced"),
        ("a toneless copy", "Remove the tone"),
    ],
)
def test_it_is_learned_as_one_rule_described_parsed_and_explained(name, words):
    corpus = PATTERNS[name].corpus(150, seed=0)
    net = fit(corpus[:50])
    analysis = net.describe()
    assert net.score(corpus[50:]) >= 0.97 and len(analysis.rules) == 1
    assert words in str(analysis) and "of the time" not in str(analysis)
    for stem, word in corpus[50:55]:
        assert stem in [each.stem for each in net.parse(word, n=50)]
        assert [net.explain(stem).table[at][1] for at in (0, -1)] == [stem, word]


def test_undeclared_digraphs_are_found_and_named():
    with pytest.warns(TprnetWarning, match="Taken as single consonants: ng sh"):
        net = ReduplicationNet().fit(PATTERNS["undeclared digraphs"].corpus(50, seed=0))
    assert net.predict(["langit", "tasha"]) == ["langlangit", "tashtasha"]


def test_a_hypothesis_with_a_process_gets_its_bits(here):
    (here / "data.tsv").write_text("".join(f"{s}\t{o}\n" for s, o in PATTERNS["glide at the seam"].corpus(30, 0)))
    tprnet("fit", "data.tsv", "--no-check")
    (here / "mine.json").write_text(tprnet("describe", "data.json", "--json").out)
    bits = tprnet("evaluate", "data.tsv", "--model", "data.json", "--grammar", "mine.json").out.splitlines()[-1]
    assert bits.startswith("Bits") and len({word for word in bits.split() if word.isdecimal()}) == 1


def test_any_grammar_can_be_described_explained_and_exported():
    for seed in range(12):
        grammar, stems = random_grammar(random.Random(seed)), list(map("".join, random_stems(random.Random(seed), 8)))
        words = ReduplicationNet.from_grammar(grammar, inventory=INVENTORY).predict(stems)
        pairs = [pair for pair in zip(stems, words, strict=True) if pair[1]]
        net = ReduplicationNet.from_grammar(grammar, pairs, inventory=INVENTORY)
        analysis = net.describe()
        assert "explain" in analysis.text(full=True) and all(analysis.export(to) for to in ("flex", "latex"))
        assert all(str(each).startswith(each.stem) for each in net.explain(stems[:3]))
