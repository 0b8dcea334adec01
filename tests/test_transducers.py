import pytest

from tests.conftest import tprnet
from tprnet import InputError, read_corpus
from tprnet.errors import TransducerError
from tprnet.transducers import PATTERNS, Language, Transducer, Transition, one_way_initial_cv, pattern

EXAMPLES = [
    ("total", "wanita", "wanita wanita"),
    ("initial-cv", "guyon", "gu guyon"),
    ("first-2", "spaf", "sp spaf"),
    ("first-3-wrong-sided", "qanga", "qanga qan"),
    ("heavy-syllable", "trabaho", "trab trabaho"),
    ("foot", "gindal", "ginda gindal"),
    ("two-syllables", "tasgatri", "tasga tasgatri"),
    ("two-syllables", "tasgat", "tasgat tasgat"),
    ("two-syllables", "spaft", "spaft spaft"),
    ("wrong-sided", "tasgatri", "tasgatri tasga"),
    ("final-syllable", "tasgat", "tasgat gat"),
    ("internal", "tasgat", "tasga sgat"),
    ("echo", "trabo", "trabo mabo"),
    ("infix", "gradwet", "grumadwet"),
    ("affix-and-copy", "sulat", "mag su sulat"),
]


@pytest.mark.parametrize(("name", "stem", "parts"), EXAMPLES)
def test_a_pattern_is_the_concatenation_of_its_parts(name, stem, parts):
    assert pattern(name).decompose(stem) == tuple(parts.split())
    assert pattern(name)(stem) == parts.replace(" ", "")


def test_every_named_pattern_has_an_example():
    assert set(PATTERNS) <= {name for name, _, _ in EXAMPLES}


def test_the_two_origin_semantics():
    one_way, two_way = one_way_initial_cv("pt"), pattern("initial-cv").transducer
    assert one_way("pat") == two_way("pat") == "papat"
    assert (one_way.is_one_way, two_way.is_one_way) == (True, False)
    assert (one_way.run("pat").origins, two_way.run("pat").origins) == ((1, 2, 2, 2, 3), (1, 2, 1, 2, 3))
    assert len(one_way_initial_cv("ptkbdg").states) == len(one_way.states) + 4


def test_a_derivation_shows_each_configuration():
    lines = str(pattern("total").transducer.run("wa")).splitlines()
    assert lines[0].split() == ["1.", "[⋊]wa⋉", "λ", "q0"]
    assert lines[2].split() == ["3.", "⋊w[a]⋉", "w", "q1", "q1", "--w:w:+1-->", "q1"]
    assert lines[-1].split()[1:3] == ["⋊wa⋉", "wawa"]


def test_a_missing_transition_and_an_endless_run_are_named():
    with pytest.raises(TransducerError, match="q1 has no transition for 'k'"):
        one_way_initial_cv("pt")("kat")
    bouncing = Transducer({("q0", "⋊"): Transition("q0", (), 1), ("q0", "Σ"): Transition("q0", ("Σ",), -1)})
    with pytest.raises(TransducerError, match="never ends"):
        bouncing("a")


def test_stems_keep_to_their_language():
    language = Language(10, 3, 9, complex_onsets=False, complex_codas=False)
    stems = language.stems(500, seed=1)
    shapes = {"".join("V" if s in language.vowels else "C" for s in stem) for stem in stems}
    assert len(set(stems)) == 500 and len(set("".join(stems))) == 10
    assert set(map(len, stems)) == set(range(3, 10))
    assert not any("CCC" in f"C{shape}C" for shape in shapes)
    assert stems == language.stems(500, seed=1) != language.stems(500, seed=2)
    with pytest.raises(InputError, match="only about"):
        Language(2, 2, 2).stems(10)


def test_generate_writes_a_corpus(here):
    assert tprnet("generate", "total", "-n", 12, "--max-length", 4, "-o", "total.tsv").status == 0
    assert [output == stem * 2 and len(stem) <= 4 for stem, output in read_corpus("total.tsv")] == [True] * 12
    assert "initial-cv" in tprnet("generate", "nothing").err
