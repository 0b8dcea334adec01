import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import fit
from tprnet import ReduplicationNet, TprnetWarning
from tprnet.datasets.dataset import prepare
from tprnet.forms.encoding import decode, decode_text, encode
from tprnet.forms.inventory import Inventory
from tprnet.forms.letters import visible
from tprnet.forms.segmenter import Segmenter

CV = [("pusa", "pupusa"), ("trabaho", "tratrabaho"), ("aso", "aaso"), ("kilam", "kikilam")]
TRICKY = st.text(st.sampled_from("atng ʼ'ᵐⁿʰː:ˈ⁵˦5\u0361\u0303\u0329\n-]^\\") | st.characters(), max_size=12)


@pytest.mark.parametrize(
    "segments",
    ["d͡ʒ a l a", "kʷʰ aː n", "kʼ a", "n a: k", "t a ᵐb u", "ⁿd aⁿ", "b u ˈ l a", "m a ⁵⁵", "t a ˦˥", "m a 55", "a - b"]
    + ["v a m . s e", "' a k a", "h a ʻ a", "c e ʼ e", "t͡", "t͡sʼ a", "k ' a", "ŋ̊ ǃ a̰", "Ş a p k a"],
)
def test_segments(segments):
    assert Segmenter().split(segments.replace(" ", "")) == tuple(segments.split())


@pytest.mark.parametrize(
    ("kind", "segments"),
    [("vowel", "и а ἔ υ ı İ ˈa m̩ ã ø ё ω"), ("consonant", "g ɡ к й λ Ş i̯ ' ’ ʼ ʻ ʔ ᵐb"), ("mark", "ˈ ⁵⁵ ˦˥ - . +")],
)
def test_classes(kind, segments):
    assert {Inventory().class_of(segment) for segment in segments.split()} == {kind}


def test_greek_letters_are_phonetic_symbols_among_latin_ones():
    greek, latin = (prepare([(stem, stem + stem)], Inventory()).inventory for stem in ("θαλο", "θaλoki"))
    assert "aspirated" in greek.features_of("θ")
    assert greek.features_of("ά") == greek.features_of("α") | {"◌\u0301"}
    assert "continuant" in latin.features_of("θ")
    assert not latin.features_of("λ")


@given(TRICKY, st.sampled_from([(), ("ng", "ngʷ", "n")]))
def test_spelling_the_segments_gives_back_the_text(text, declared):
    segmenter = Segmenter(declared)
    segments = segmenter.split(text)
    assert segmenter.spell_like(text, segments) == visible(text)
    assert all(segments)


@given(st.lists(TRICKY, min_size=1, max_size=5))
def test_splitting_many_forms_at_once_is_splitting_each(forms):
    words, alphabet = encode(forms, Segmenter(("ng",)))
    assert decode(words.padded(), alphabet) == [Segmenter(("ng",)).split(form) for form in forms]
    assert decode_text(words.padded(), alphabet) == ["".join(Segmenter(("ng",)).split(form)) for form in forms]


def test_composed_and_decomposed_are_one_segment():
    net = fit([("pã", "pa\u0303pa\u0303"), ("kʰi", "kʰikʰi"), ("ma⁵⁵", "ma⁵⁵ma⁵⁵")])
    assert not net.exceptions
    assert net.predict("kʰa\u0303⁵⁵") == "kʰã⁵⁵kʰã⁵⁵"


def test_a_prenasalised_stop_is_not_copied_with_the_vowel_before_it():
    assert fit(CV).predict("taᵐbu") == "tataᵐbu"


@pytest.mark.parametrize("how", ["option", "profile", "spaces", "tuples"])
def test_declared_segments_are_the_same_data_and_are_saved(how, here):
    rows = [("ng o m a", "ng ng o m a"), ("t a ng i", "t t a ng i"), ("s p a", "s s p a"), ("ngw a t", "ngw ngw a t")]
    (here / "profile.tsv").write_text("Grapheme\tIPA\nng\tŋ\nngw\tŋʷ\n")
    plain = [tuple(form.replace(" ", "") for form in row) for row in rows]
    net = {
        "option": lambda: fit(plain, segments="ng ngw"),
        "profile": lambda: fit(plain, segments="profile.tsv"),
        "spaces": lambda: fit(rows),
        "tuples": lambda: fit([tuple(tuple(form.split()) for form in row) for row in rows]),
    }[how]()
    net.save("model.json")
    loaded = ReduplicationNet.load("model.json")
    assert loaded.inventory.segments == ("a", "i", "m", "ng", "ngw", "o", "p", "s", "t")
    assert loaded.predict(["ngisa", "ngwo", ("ng", "a")]) == ["ngngisa", "ngwngwo", ("ng", "ng", "a")]
    if how in ("spaces", "tuples"):
        assert loaded.predict("ng i") == "ng ng i"


def test_a_segment_that_arises_at_the_junction_is_parted():
    net = fit([(stem, stem * 2) for stem in ("gan", "gon", "tanga", "gin")], segments="ng")
    assert not net.exceptions
    assert net.log_prob([("gan", "gangan")])[0] > -0.5
    assert net.parse("gongon")[0].stem == "gon"


def test_a_space_in_outputs_or_in_a_few_words_is_part_of_the_form():
    assert fit([("boj", "boj toj"), ("gan", "gan tan"), ("mukʰo", "mukʰo tukʰo")]).predict("bag") == "bag tag"
    assert (
        fit([("give up", "regive up"), ("take off", "retake off"), ("run out", "rerun out")]).predict("go on")
        == "rego on"
    )


def test_y_follows_the_data_unless_overridden():
    glide, vowel = [("yama", "yayama"), ("kayo", "kakayo")], [("syn", "sysyn"), ("myta", "mymyta")]
    assert [fit(pairs).inventory.class_of("y") for pairs in (glide, vowel)] == ["consonant", "vowel"]
    assert fit([("sun", "syner"), ("lut", "lyter")]).inventory.class_of("y") == "vowel"
    assert fit(glide, vowels="y").inventory.class_of("y") == "vowel"
    assert fit(vowel, consonants=["y"], marks="s").inventory.of_class("mark") == ("s",)


def test_an_unknown_script_still_copies_and_asks_for_its_vowels():
    stems = ["სახლი", "კაცი", "წყალი", "ენა", "მთვარე"]
    assert fit([(stem, stem * 2) for stem in stems]).predict("ხელი") == "ხელიხელი"
    pairs = [(stem, stem[:size] + stem) for stem, size in zip(stems, (2, 2, 3, 1, 4), strict=True)]
    for vowels, advice in ((None, True), ("aeiou", False)):
        with pytest.warns(TprnetWarning) as caught:
            ReduplicationNet(vowels=vowels).fit(pairs)
        assert any("--vowels" in str(each.message) for each in caught) == advice
    assert fit(pairs, vowels="აეიოუ").predict("ცხელი") == "ცხეცხელი"


def test_a_new_segment_is_copied_with_a_note():
    with pytest.warns(TprnetWarning, match="New.*'x'"):
        assert fit(CV).predict("xalu") == "xaxalu"


def test_many_new_segments_are_copied():
    stems = [chr(0x4E00 + number) + "ata" for number in range(1500)]
    with pytest.warns(TprnetWarning):
        assert fit(CV).predict(stems) == [stem[:2] + stem for stem in stems]
