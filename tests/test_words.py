"""`read_words`, on a small file of each format."""

import io
import json
import tracemalloc

import pytest

from tprnet import InputError, read_words

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
LIFT = """<?xml version="1.0" encoding="UTF-8"?>
<lift version="0.13">
<entry><lexical-unit><form lang="tl"><text>araw-araw</text></form><form lang="tl-fonipa"><text>ʔaɾaw</text></form>
</lexical-unit><sense><gloss lang="en"><text>daily</text></gloss></sense></entry>
<entry><lexical-unit><form lang="tl"><text><span>ba</span>ta'</text></form></lexical-unit></entry>
<entry dateDeleted="2020-01-01"><lexical-unit><form lang="tl"><text>gone</text></form></lexical-unit></entry>
</lift>"""
FLEXTEXT = """<document version="2"><interlinear-text><item type="title" lang="en">Title</item><phrases><phrase><words>
<word><item type="txt" lang="tl">Araw-araw</item><item type="gls" lang="en">daily</item></word>
<word><item type="txt" lang="tl">bata'</item>
<morphemes><morph><item type="txt" lang="tl">ba</item></morph></morphemes></word>
<word><item type="punct" lang="tl">.</item></word>
</words><item type="gls" lang="en">A child daily.</item></phrase></phrases></interlinear-text></document>"""
TIER = (
    '<TIER TIER_ID="{}" LINGUISTIC_TYPE_REF="t"><ANNOTATION><ANNOTATION_VALUE>{}</ANNOTATION_VALUE></ANNOTATION></TIER>'
)
TIERS = {"ref@A": "one", "tx@A": "Araw-araw [she laughs]", "ft@A": "daily", "tx@B": "bata'."}
FILES = {
    "text.txt": "“Araw-araw,” -- bata' (12)!",
    "talk.txt": "A:\tAraw-araw ... ...\nB:\tbata' ... ...\n",
    "counts.txt": "   1 araw-araw\n   1 bata'\n",
    "list.tsv": "My words\nid\tgloss\theadword\n1\tdaily\taraw-araw\n2\tchild\tbata'\n",
    "list.csv": "araw-araw,1\nbata',1\n",
    "lexicon.lift": LIFT,
    "texts.flextext": FLEXTEXT,
    "lexicon.txt": "\\_sh v3\r\n\\lx araw-araw\r\n\\ge daily\r\n\\xv ito\r\n\r\n\\se bata'\r\n\\de a\r\nchild\r\n",
    "texts.sfm": "\\ref 1\n\\tx Araw-araw\nbata'.\n\\mb araw~araw\n\\ft daily\n",
    "session.eaf": f"<ANNOTATION_DOCUMENT>{''.join(map(TIER.format, TIERS, TIERS.values()))}</ANNOTATION_DOCUMENT>",
    "bank.conllu": "# text = x\n"
    + "".join(
        f"{n}\t{form}" + "\t_" * 8 + "\n"
        for n, form in [("1-2", "Araw-araw"), (1, "araw"), (2, "x"), (3, "bata'"), (4, ".")]
    ),
}


def cldf(folder, url="forms.csv", languages="aa"):
    columns = {"ID": "id", "Language_ID": "languageReference", "Form": "form"}
    schema = {"columns": [{"name": name, "propertyUrl": TERMS + term} for name, term in columns.items()]}
    table = {"url": url, "dc:conformsTo": TERMS + "FormTable", "tableSchema": schema}
    metadata = {"@context": "http://www.w3.org/ns/csvw", "dc:conformsTo": TERMS + "Wordlist", "tables": [table]}
    (folder / "cldf-metadata.json").write_text(json.dumps(metadata))
    (folder / "forms.csv").write_text("ID,Language_ID,Form\n1,{},araw-araw\n2,{},bata'\n".format(*languages))
    return folder


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_languages_words_and_no_others(name, here):
    (here / name).write_bytes(FILES[name].encode())
    words = read_words(name)
    assert words == {"araw-araw": 1, "bata'": 1} and words.lines["araw-araw"] >= 1 and "read as" in words.notes[0]
    assert words.glosses.get("araw-araw") == ("daily" if name.startswith(("lexicon", "list.t", "texts.f")) else None)


@pytest.mark.parametrize(
    ("name", "field", "word"),
    [
        ("lexicon.lift", "tl-fonipa", "ʔaɾaw"),
        ("lexicon.txt", "xv", "ito"),
        ("session.eaf", "ft", "daily"),
        ("list.tsv", "gloss", "child"),
    ],
)
def test_another_field_can_be_chosen(name, field, word, here):
    (here / name).write_bytes(FILES[name].encode())
    assert word in read_words(name, field)
    with pytest.raises(InputError, match=f"has no .* 'nowhere'.*{field}"):
        read_words(name, "nowhere")


def test_cldf_keeps_to_one_language_and_to_its_folder(here):
    assert read_words(cldf(here)) == {"araw-araw": 1, "bata'": 1}
    with pytest.raises(InputError, match="language.*a, b"):
        read_words(cldf(here, languages="ab"))
    assert list(read_words(here / "cldf-metadata.json", "b")) == ["bata'"]
    for url in ("../forms.csv", "file:forms.csv"):
        with pytest.raises(InputError, match="Nothing is fetched"):
            read_words(cldf(here, url))
    with pytest.raises(InputError, match="cannot be read as CLDF"):
        read_words(cldf(here, "missing.csv"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("He said, 'ko tau.' Then 'aue!'", "he said ko tau then aue"),
        ("'oh nuhu' nih'iit", "'oh nuhu' nih'iit"),
        ("ka:kabbat aydi: me:ta", "ka:kabbat aydi: me:ta"),
        ("kata: anak2 buku² 2020", "kata anak2 buku²"),
        ("धीरे-धीरे चलो।", "धीरे-धीरे चलो"),
    ],
)
def test_marks_survive_as_the_text_uses_them(text, words):
    assert list(read_words(io.StringIO(text))) == words.split()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.lift", LIFT[:-40], "line 6: the XML is damaged"),
        ("a.lift", '<!DOCTYPE lift [<!ENTITY e SYSTEM "other.txt">]><lift>&e;</lift>', "entities"),
        ("a.xml", "<html/>", "not LIFT"),
        ("a.conllu", "1\tbata\n", "line 1: this is not CoNLL-U"),
        ("a.sfm", "\\aa x\n\\bb y\n", "--field: aa, bb"),
        ("a.txt", "12 ... 13", "has no words"),
    ],
)
def test_a_damaged_or_ambiguous_file_names_the_cause(name, text, message, here):
    (here / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_words(name)


def test_memory_does_not_grow_with_the_length_of_a_text(here):
    peaks = []
    for lines in (10_000, 60_000):
        (here / "text.txt").write_text("ang bata ay kumakain araw-araw\n" * lines)
        tracemalloc.start()
        assert read_words("text.txt")["bata"] == lines
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 50_000
