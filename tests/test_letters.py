import pytest

from tests.conftest import fit, tprnet
from tprnet import InputError, ReduplicationNet, TprnetWarning, read_corpus
from tprnet.forms.inventory import Inventory

STEMS = ["gata", "pusa", "ga'o", "bato", "ku'ig", "ma:ta", "dagu", "si'a", "lo:bo", "tagi", "na:ga", "ri'u"]
CV = [(stem, stem[:2] + stem) for stem in ("pusa", "kaldi", "bato", "mula", "dalan", "rigat", "tanem")]


def test_a_capital_stays_at_the_start_of_the_word(here):
    net = fit(CV)
    assert net.predict(["Tali", "TALI", "tali", "*tali"]) == ["Tatali", "TATALI", "tatali", "*tatali"]
    assert net.explain("Tali").segmented == "Ta~tali"
    assert (net.describe().apply("Tali"), net.parse("Tatali")[0].stem) == ("Tatali", "Tali")
    assert not fit([*CV, ("Manila", "Mamanila")]).exceptions
    assert fit([*CV, ("sıcak", "sısıcak")]).predict(["Islak", "İnce"]) == ["Iıslak", "İince"]
    net.save("model.json")
    assert tprnet("predict", "model.json", "Tali")[1:] == ("Tatali\n", "")


def test_capitals_that_are_sounds_of_their_own_are_kept():
    net = fit([*CV, ("Tasi", "TaTasi"), ("maNa", "mamaNa"), ("Sulu", "SuSulu")])
    assert net.predict("Tali") == "TaTali"


def test_a_capital_has_its_small_letters_features_and_digraphs():
    inventory = ReduplicationNet("a ng", segments="ng").inventory
    assert inventory.split("NgaNGnG") == ("Ng", "a", "NG", "n", "G")
    for capital in ("T", "N", "R", "E", "Ng", "Ŋ"):
        assert inventory.features_of(capital) == inventory.features_of(capital.lower()) != set()


@pytest.mark.parametrize(("usual", "stray"), ["-–", "gɡ", "'’", ":ː"])
def test_a_stray_lookalike_gives_the_clean_files_rule_and_a_note(usual, stray, here):
    rows = [f"{stem}\t{stem}-{stem}\n" for stem in STEMS]
    at = max(number for number, row in enumerate(rows) if usual in row)
    (here / "clean.tsv").write_text("".join(rows))
    (here / "mixed.tsv").write_text("".join([*rows[:at], rows[at].replace(usual, stray), *rows[at + 1 :]]))
    note = f"{stray} U+{ord(stray):04X} (line {at + 1}) was read as {usual}"
    with pytest.warns(TprnetWarning) as caught:
        net = ReduplicationNet().fit(read_corpus("mixed.tsv"))
    assert [note in str(each.message) for each in caught] == [True]
    assert str(net.describe()) == str(fit(read_corpus("clean.tsv")).describe())
    assert net.score(read_corpus("mixed.tsv")) == 1
    assert note in tprnet("fit", "mixed.tsv").out


def test_common_lookalikes_stay_apart_if_they_contrast():
    stems = ["ka'a", "kaʻa", "mo'i", "moʻi", "tu'e", "liʻo"]
    with pytest.warns(TprnetWarning, match="each counts as a different sound"):
        assert {"'", "ʻ"} <= set(ReduplicationNet().fit([(stem, stem * 2) for stem in stems]).inventory.segments)
    dashes = fit([(stem, stem + "-–"[number % 2] + stem) for number, stem in enumerate(STEMS)])
    assert len(dashes.describe().rules) == 1 and not dashes.exceptions


@pytest.mark.parametrize("unseen", "\u00ad\u200b\u200e\u202b\ufeff")
def test_invisible_characters_are_ignored(unseen, here):
    pairs = [*CV[1:], (f"p{unseen}usa", f"pupu{unseen}sa")]
    (here / "data.tsv").write_text("".join(f"{stem}\t{output}\n" for stem, output in pairs))
    assert read_corpus("data.tsv")[-1] == ("pusa", "pupusa")
    net = fit(pairs)
    assert not net.exceptions and unseen not in net.inventory.segments
    assert net.predict(f"t{unseen}ali") == "tatali"


def test_a_declared_segment_may_begin_with_a_modifier():
    assert fit(CV, segments="ʰt").explain("aʰta").stem_segments == ("a", "ʰt", "a")


@pytest.mark.parametrize(
    ("spelling", "sound"), [("ny", "ɲ"), ("sh", "ʃ"), ("ng", "ŋ"), ("ch", "tʃ"), ("ᵑg", "ᵑɡ"), ("ö", "ø"), ("å", "ɔ")]
)
def test_spellings_have_their_usual_values(spelling, sound):
    features = Inventory().features_of
    assert {name for name in features(spelling) ^ features(sound) if name[0] != "◌"} == set()
    assert len(features(spelling)) > 2


def test_a_syllabic_nasal_is_a_nasal_vowel_slot():
    assert {"vowel", "nasal", "coronal"} <= Inventory().properties_of("n̩")


def test_a_profile_gives_values_and_anchors(here):
    (here / "profile.tsv").write_text("Grapheme\tIPA\nch\tx\n^ng\tŋ\nai$\tɛ\nv\tə\n^\tNULL\nq\tq/ʔ\n")
    fit([(s, s + s) for s in ("ngoma", "tanga", "chvqai", "aima", "mai")], segments="profile.tsv").save("model.json")
    net = ReduplicationNet.load("model.json")
    assert not net.exceptions and len(net.describe().rules) == 1
    assert net.inventory.split("ngaingai") == ("ng", "a", "i", "n", "g", "ai")
    assert net.inventory.class_of("v") == "vowel"
    for spelling, sound in (("ch", "x"), ("q", "ʔ"), ("ai", "ɛ")):
        assert net.inventory.features_of(spelling) == Inventory().features_of(sound)


@pytest.mark.parametrize("path", ["profle.tsv", "etc/orthography", "./profile", "ortho.prf", "lang.orth"])
def test_a_mistyped_profile_is_an_error(path, here):
    with pytest.raises(InputError, match=f"Cannot read {path.removeprefix('./')}"):
        ReduplicationNet(segments=path)
    assert path.removeprefix("./") in tprnet("fit", "amele", "--segments", path).err
