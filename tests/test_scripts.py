import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import fit, tprnet
from tprnet import ReduplicationNet, load_corpus, read_corpus
from tprnet.forms.inventory import Inventory

LISTS = Path(__file__).parent / "lists"
RENDAKU = re.findall(r"\w+", "ひとびと くにぐに かみがみ ほしぼし はなばな さまざま")
RENDAKU += re.findall(r"\w+", "しなじな すみずみ ことごと やまやま われわれ いえいえ")


def named(first, last, *parts):
    chars = map(chr, range(first, last + 1))
    return [char for char in chars if any(part in unicodedata.name(char, "") for part in parts)]


def indic(first):
    """Letters, each with at most a nukta, then a vowel sign or a virama, then a nasal sign or a joiner."""
    last = first + 0x7F
    endings = named(first, last, "VOWEL SIGN", "SIGN VIRAMA", "AL-LAKUNA")
    nasals = [*named(first, last, "SIGN ANUSVARA", "CANDRABINDU", "SIGN VISARGA"), "\u200c", "\u200d"]
    optional = (st.just("") | st.sampled_from(each or [""]) for each in (named(first, last, "NUKTA"), endings, nasals))
    return st.tuples(st.sampled_from(named(first, last, " LETTER ")), *optional).map("".join)


def in_bengali_script(ipa):
    """A letter for each sound."""
    consonants = dict(
        zip(
            re.findall(".ʰ?", "kkʰggʰŋccʰɟʈɖttʰddʰnppʰfbbʰmjwrlʃsh"),
            "কখগঘঙচছজটডতথদধনপফফবভমযৱরলশসহ",
            strict=True,
        )
    )
    vowels = {"ɔ": ("অ", ""), "a": "আা", "i": "ইি", "u": "উু", "e": "এে", "æ": "এে", "o": "ওো"}
    word = ""
    for sound in Inventory().split(ipa):
        if sound in consonants:
            word += consonants[sound] + "্"
        else:
            word = word[:-1] + vowels[sound][1] if word.endswith("্") else word + vowels[sound][0]
    return word


SIGNS = {
    **{unicodedata.name(chr(first + 0x15)).split()[0]: indic(first) for first in range(0x900, 0xE00, 0x80)},
    "KANA": st.sampled_from([*named(0x3041, 0x30FA, "LETTER"), "ー", "きゃ", "シュ"]),
    "HANGUL": st.characters(min_codepoint=0xAC00, max_codepoint=0xD7A3),
    "ETHIOPIC": st.sampled_from(named(0x1200, 0x137F, "SYLLABLE", "GEMINATION")),
    "CANADIAN": st.sampled_from(named(0x1401, 0x167F, "SYLLABICS")),
}


@pytest.mark.parametrize("script", SIGNS)
@given(st.data())
def test_spelling_the_segments_gives_the_word_back(script, data):
    word = data.draw(st.lists(SIGNS[script] | st.sampled_from("-a "), min_size=1, max_size=8).map("".join))
    inventory = Inventory()
    assert inventory.spell(inventory.split(word)) == unicodedata.normalize("NFC", word)


@pytest.mark.parametrize(
    ("word", "shape"),
    [("उल्टा", "VCCV"), ("मेज़", "CVCV"), ("குர்ஆன்", "CVCMVC"), ("කාසි", "CVCV"), ("きゃく", "CCVCV"), ("ほん", "CVC")]
    + [("달걀", "CVCCVC"), ("ሰበር", "CVCVC"), ("ᐃᓄᒃ", "VCVC")],
)
def test_signs_are_consonants_and_vowels_with_features(word, shape):
    inventory = Inventory()
    segments = inventory.split(word)
    assert "".join(inventory.class_of(segment)[0] for segment in segments).upper() == shape
    assert all(map(inventory.features_of, segments))


def test_a_vowel_sign_and_its_letter_are_one_vowel():
    split = Inventory().split
    assert split("का")[1] == split("आम")[0] and split("கு")[1] == split("உப்பு")[0] and split("කා")[1] == split("ආ")[0]


@pytest.mark.parametrize(
    ("name", "stem", "output"),
    [("hindi", "मेज़", "मेज़-वेज़"), ("bundled", "ইলিশ", "ইলিশটিলিশ"), ("tamil", "நரி", "நரி கிரி")],
)
def test_echo_words_in_their_own_script_take_one_rule(name, stem, output, here):
    pairs = [tuple(map(in_bengali_script, pair)) for pair in load_corpus("bengali")]
    net = fit(pairs if name == "bundled" else read_corpus(LISTS / f"{name}.tsv"))
    assert len(net.describe().rules) == 1
    assert net.held_out(folds=4).accuracy >= 0.95
    assert net.predict(stem) == net.describe().apply(stem) == output
    assert net.explain(stem).segmented.replace("~", "") == output
    assert net.parse(output)[0].stem == stem
    net.save("model.json")
    assert tprnet("predict", "model.json", stem).out == output + "\n"


def test_bengali_in_its_usual_spelling_with_silent_letters():
    assert fit(read_corpus(LISTS / "bengali.tsv")).held_out(folds=4).accuracy >= 0.95


def test_voicing_in_kana_extends_to_a_new_row_and_writes_only_signs_that_exist():
    net = fit([(word[:2], word) for word in RENDAKU])
    assert net.predict(["とき", "ちり", "あお", "むら", "うら"]) == [
        "ときどき",
        "ちりぢり",
        "あおあお",
        "むらむら",
        "うらうら",
    ]
    assert net.explain("とき").segmented == "とき~どき"
    assert "voice the stem-initial consonant" in str(net.describe())


@pytest.mark.parametrize(
    ("pairs", "stem", "segmented"),
    [
        ("알록:알록달록 얼룩:얼룩덜룩 울긋:울긋둘긋 오순:오순도순 아웅:아웅다웅 옹기:옹기동기", "우둘", "우둘~두둘"),
        ("ሰበረ:ሰባበረ ገደለ:ገዳደለ ለቀመ:ለቃቀመ ከፈተ:ከፋፈተ ነገረ:ነጋገረ መለሰ:መላለሰ", "ቆረጠ", "ቆ<ራ>ረጠ"),
        ("ᓂᐸ:ᓇᓂᐸ ᒥᒋ:ᒪᒥᒋ ᐱᒧᑌ:ᐸᐱᒧᑌ ᑭᑐ:ᑲᑭᑐ ᓄᑎ:ᓇᓄᑎ ᒣᑕ:ᒪᒣᑕ", "ᓯᐯ", "ᓴ~ᓯᐯ"),
    ],
    ids=["Hangul", "Ethiopic", "Canadian"],
)
def test_a_rule_may_cut_inside_a_sign(pairs, stem, segmented):
    net = fit([pair.split(":") for pair in pairs.split()])
    assert not net.exceptions
    assert net.explain(stem).segmented == segmented
    assert net.predict(stem) == segmented.translate(str.maketrans("", "", "~<>"))


def test_a_paradigm_in_a_script_finds_its_stems_in_the_lexicon(here):
    stems = list(read_corpus(LISTS / "hindi.tsv").stems[:30])
    cells = [(s, s + e[n % 2], t) for n, s in enumerate(stems) for t, e in (("A", ("ना", "कर")), ("B", ("ता", "पन")))]
    fit(cells[:-1]).save("model.json")
    net = ReduplicationNet.load("model.json")
    assert net.predict(stems[-1], "B") == net.describe().apply(stems[-1], "B") == stems[-1] + "पन"


def test_the_persian_half_space_is_a_mark():
    net = fit([(stem, f"{stem}\u200cم{stem[1:]}") for stem in ("کتاب", "درخت", "پول", "چای", "قلم", "بچه")])
    assert net.inventory.of_class("mark") == ("\u200c",)
    assert net.predict("لباس") == "لباس\u200cمباس"


@pytest.mark.filterwarnings("error::tprnet.TprnetWarning")
def test_a_script_without_vowels_gets_no_advice_and_no_talk_of_them(here):
    stems = ["高兴", "干净", "漂亮", "清楚", "明白", "安静", "快乐", "认真"]
    pairs = [(stem, stem[0] * 2 + stem[1] * 2) for stem in stems]
    text = str(ReduplicationNet().fit(pairs).describe())
    assert "vowel" not in text and "consonant" not in text and "AABB reduplication" in text
    (here / "aabb.tsv").write_text("".join(f"{stem}\t{output}\n" for stem, output in pairs))
    assert tprnet("fit", "aabb.tsv").err == ""


def test_right_to_left_forms_are_isolated(here):
    net = fit([(stem, f"{stem}-{stem}") for stem in ("לאט", "פרה", "כלב", "בית")] + [("ילד", "ילדים")])
    net.report("page.html")
    for text in (str(net.describe()), (here / "page.html").read_text()):
        assert "\u2069 → \u2068" in text and "U+206" not in text
    assert "\u2068ילד\u2069 → \u2068ילדים\u2069" in str(net.describe())
    assert str(net.explain("גן")).startswith("\u2068גן\u2069 → \u2068גן-גן\u2069")
    assert net.predict("גן") == "גן-גן"
