"""Finding reduplication in lists of made-up words, where the right answer is known."""

import csv
import random

import numpy as np
import openpyxl
import pytest

from tests.conftest import fit, tprnet
from tprnet import InputError, LimitError, TprnetWarning, discover, read_corpus
from tprnet.discovery.repeats import find_repeats
from tprnet.discovery.text import Text
from tprnet.forms import limits
from tprnet.forms.encoding import encode
from tprnet.forms.inventory import Inventory
from tprnet.transducers import Language

ROOTS = Language(22, 4, 7, complex_onsets=False, complex_codas=False, onsetless=0).stems(900, seed=5)
KINDS = {
    "total reduplication": lambda s: f"{s}-{s}",
    "CV- reduplication": lambda s: s[:2] + s,
    "-VC reduplication": lambda s: s + s[-2:],
    "echo reduplication": lambda s: f"{s} m{s[1:]}",
    "Ca- reduplication": lambda s: f"{s[0]}a{s}",
}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_is_found_with_its_bases_and_its_rule(name):
    stems = [stem for stem in ROOTS if stem[-1] not in "aeiou" and stem[0] != "m"][:90]
    gold = {KINDS[name](stem): stem for stem in stems}
    found = discover([*ROOTS, *gold])
    right = [each for each in found.words if gold.get(each.word) == each.base]
    assert len(right) > 0.85 * max(len(gold), len(found.words)) and all(each.attested for each in right)
    assert found.patterns[0].name.startswith(name) and name[1:] in str(found)
    assert fit(found.corpus(found.patterns[0])).predict("tulip") == KINDS[name]("tulip")


def test_copies_under_an_affix_with_unlisted_bases_and_a_sound_change():
    def voiced(stem):
        return stem[0].translate(str.maketrans("ptk", "bdg")) + stem[1:]

    stems = [stem for stem in ROOTS if stem[0] in "ptkmns"][:120]
    listed, gold = [f"mag{stem}" for stem in stems[:80]], [f"mag{voiced(stem)[:2]}{stem}" for stem in stems]
    found = discover([*ROOTS[300:], *listed, *gold])
    assert len({each.word for each in found.words} & set(gold)) > 100
    assert any(not each.attested and each.base == f"mag{stems[-1]}" for each in found.words)
    assert any(each.rule and each.rule.changes for each in found.patterns)


def test_a_language_without_it_has_none():
    found = discover([*ROOTS, *(stem + "ta" for stem in ROOTS[:300]), "banana"])
    assert not found.words and str(found).startswith("No reduplication was found in 1,")


def test_examples_steer_it_and_a_2_is_a_doubling():
    stems = ROOTS[:4]
    words = [*ROOTS, *(f"{stem[0]}u{stem}" for stem in stems)]
    assert not discover(words).words
    assert {each.base for each in discover(words, [(s, f"{s[0]}u{s}") for s in stems[:2]]).words} >= set(stems)
    with pytest.warns(TprnetWarning, match="ab → cd"):
        discover(words, [("ab", "cd")])
    assert [(each.word, each.base) for each in discover([*ROOTS, f"{stems[0]}2"]).words] == [(f"{stems[0]}2", stems[0])]
    assert not discover([stem + random.Random(stem).choice("1234") for stem in ROOTS]).words


def test_another_script():
    words = [
        "घर",
        "पानी",
        "लड़का",
        "किताब",
        "सड़क",
        "गाँव",
        "धीरे",
        "गरम",
        "रोटी",
        "चाय",
        "दूध",
        "कमरा",
        "बाज़ार",
        "शहर",
        "नदी",
    ]
    found = discover([*words, "धीरे-धीरे", "गरम-गरम", "गाँव-गाँव"])
    assert {each.base for each in found.words} == {"धीरे", "गरम", "गाँव"}
    kana = discover(["ひと", "とき", "ときどき", "くに", "くにぐに", "やま", "さま", "さまざま", "みず"])
    assert {"とき", "くに"} <= {each.base for each in kana.words}
    han = [chr(0x4E00 + 7 * number) for number in range(300)]
    compounds = ("".join(random.Random(number).sample(han, 2)) for number in range(600))
    assert {each.base for each in discover([*han, *compounds, *(each * 2 for each in han[:30])]).words} == set(han[:30])


def test_the_repeats_are_those_that_slicing_finds():
    words = list({"".join(random.Random(n).choices("mna", k=n % 9 + 1)): None for n in range(200)})
    symbols, alphabet = encode(words, Inventory().segmenter)
    text = Text(symbols, Inventory().extended(alphabet))
    repeats = find_repeats(text)
    found = set(
        zip(
            text.word[repeats.start],
            repeats.start - text.starts[text.word[repeats.start]],
            repeats.copied,
            repeats.fixed,
            strict=True,
        )
    )
    wanted = {
        (number, at, size, gap)
        for number, word in enumerate(words)
        for at, size, gap in np.ndindex(9, 5, 5)
        if size and at + 2 * size + gap <= len(word) and word[at : at + size] == word[at + size + gap :][:size]
        if (size > 2 or gap < 3) and (size + gap > 1 or word[at] == "a")
    }
    assert found == wanted
    left = [words[n][:at] + words[n][at + size + gap :] in words for n, at, size, gap in sorted(found)]
    order = np.lexsort((repeats.fixed, repeats.copied, repeats.start))
    assert text.lists(text.without(repeats.start, repeats.middle))[order].tolist() == left


@pytest.mark.parametrize(
    ("words", "message"), [("text", "read_words"), ([], "no words"), ([3], "string"), (["a" * 201], "limit is 200")]
)
def test_bad_input(words, message):
    with pytest.raises(InputError, match=message):
        discover(words)


def test_too_many_words_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "DISCOVERY_WORDS", 10)
    with pytest.raises(LimitError, match="different words"):
        discover(ROOTS)


@pytest.mark.parametrize("name", ["pairs.tsv", "pairs.csv", "pairs.xlsx"])
def test_the_table_is_read_by_fit_and_has_no_formula(name, here):
    rows = [f"{stem}\t=1+1\n" for stem in ROOTS[:60]] + [f"{stem}-{stem}\t@x\n" for stem in ROOTS[:12]]
    (here / "words.tsv").write_text("word\tgloss\n" + "".join(rows), encoding="utf-8")
    assert tprnet("discover", "words.tsv", "-o", name).status == tprnet("discover", "words.tsv", "-o", name).status == 0
    corpus = read_corpus(name)
    assert set(corpus) == {(stem, f"{stem}-{stem}") for stem in ROOTS[:12]} and not corpus.tags
    assert set(corpus.glosses) == {"@x"} and set(read_corpus(name, tags="pattern").tags) == {"total reduplication"}
    if name.endswith("xlsx"):
        assert {cell.data_type for row in openpyxl.load_workbook(name).active for cell in row} == {"s", "n"}
    else:
        with open(name, encoding="utf-8-sig") as file:
            assert all(
                cell[0] not in "=+-@" for row in csv.reader(file, delimiter=",\t"[name.endswith("tsv")]) for cell in row
            )
    assert "would overwrite" in tprnet("discover", "words.tsv", "-o", "words.tsv").err
    assert "--force" in tprnet("discover", "tagalog-words", "-o", "words.tsv").err
