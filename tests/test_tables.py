"""Tables as linguists keep them. Each is read through the API and through `tprnet fit`."""

import csv
import io
import json

import openpyxl
import pytest

from tests.conftest import bundled, fit, tprnet
from tprnet import InputError, ReduplicationNet, read_corpus

STEMS = ["bili", "luto", "sulat", "takbo", "kain", "dalan"]
GLOSSES = ["buy", "cook", "write", "run", "eat", "walk"]
CV = [(s, s[:2] + s, None) for s in STEMS]


def rows(row, header=""):
    forms = ({"s": s, "cv": s[:2] + s, "um": f"{s[0]}um{s[1:]}", "g": g} for s, g in zip(STEMS, GLOSSES, strict=True))
    return header + "".join(row.format(**each) + "\n" for each in forms)


def cells(past, future):
    return [cell for s in STEMS for cell in ((s, f"{s[0]}um{s[1:]}", past), (s, s[:2] + s, future))]


def workbook(change=lambda book: None, header=("stem", "output"), body=tuple(pair[:2] for pair in CV)):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (header, *body):
        book.active.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def hidden_first(book):
    book.create_sheet("old", 0).append(["x", "xx"])
    book["old"].sheet_state = "hidden"


def save(here, content):
    (here / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "data"


PLAIN = rows("{s}\t{cv}")
READ = {
    "wide": (rows("{s},{um},{cv}", "lemma,V;PST,V;FUT\n"), cells("V;PST", "V;FUT"), "headings are their tags"),
    "wide with glosses": (rows("{s},{g},{um},{cv}", "root,gloss,past,future\n"), cells("past", "future"), "2 (gloss)"),
    "wide with one known heading": (
        rows("{s},{um},{cv}", "stem,plural,diminutive\n"),
        cells("plural", "diminutive"),
        "",
    ),
    "wide with no known heading": (rows("{s},{um},{cv}", "Wurzel,V;PST,V;FUT\n"), cells("V;PST", "V;FUT"), ""),
    "wide with an unlike column": (
        rows("{s},{g},{um},{cv}", "root,Bedeutung,past,future\n"),
        cells("past", "future"),
        "Left out: column 2 (Bedeutung)",
    ),
    "wide with a gap": (
        rows("{s},{um},{cv}", "root,a,b\n") + "aso,,aaso\n",
        [*cells("a", "b"), ("aso", "aaso", "b")],
        "1 cell with no",
    ),
    "a segmented column": (rows("{s},{cv},{cv}-", "stem,output,morphs\n"), CV, "Left out: column 3 (morphs)"),
    "a third form and no header": (rows("{s},{cv},{um}"), CV, "Left out: column 3"),
    "long": (rows("{s},pfv,{um}\n{s},ipfv,{cv}", "stem,aspect,form\n"), cells("pfv", "ipfv"), "tags from column 2"),
    "long by function": (rows("{s},{um},a,{g}\n{s},{cv},b,{g}", "stem,form,function,gloss\n"), cells("a", "b"), ""),
    "long with no header": (rows("{s}\t{um}\tpast\n{s}\t{cv}\tfuture"), cells("past", "future"), "tags from column 3"),
    "long with a needless column": (
        rows("{s},x,{um},a\n{s},y,{cv},a", "stem,Zeit,form,Klasse\n"),
        cells("x", "y"),
        "Klasse",
    ),
    "a speaker is no cell": (rows("{s},{um},A\n{s},{cv},B", "stem,form,speaker\n"), cells(None, None), "speaker"),
    "derivational tags": (rows("{s}\t{cv}\tN:ADJ"), [(s, o, "N:ADJ") for s, o, _ in CV], "tags from column 3"),
    "tags in any order": (
        rows("{s}\t{cv}\tV;FUT") + "aso\taaso\tFUT;V\n",
        [(s, o, "V;FUT") for s, o, _ in [*CV, ("aso", "aaso", "")]],
        "",
    ),
    "tags in brackets": (
        rows("{s}\t{um}\tNOM(SG,3);ACC(PL,1)\n{s}\t{cv}\tNOM(PL,1);ACC(SG,3)"),
        cells("NOM(SG,3);ACC(PL,1)", "NOM(PL,1);ACC(SG,3)"),
        "",
    ),
    "gaps": (PLAIN + "a\t\nb\t—\nc\t-\nd\t?\ne\tN/A\nf\n", CV, "Left out: 6 cells with no output (lines 7, 8, 9, …)"),
    "nan is a word": (PLAIN + "na\tnan\nN\tNA\n", [*CV, ("na", "nan", None), ("N", "NA", None)], ""),
    **{
        f"variants {between!r}": (
            PLAIN + f"aso\taaso{between}asaso\n",
            [*CV, ("aso", "aaso", None), ("aso", "asaso", None)],
            "as variants",
        )
        for between in (" / ", "/", ", ", " ~ ")
    },
    "variants in a CSV": (
        rows("{s},{cv}") + "aso,aaso, asaso\n",
        [*CV, ("aso", "aaso", None), ("aso", "asaso", None)],
        "",
    ),
    "a separator in most rows": (rows("{s}\t{s}, {s}"), [(s, f"{s}, {s}", None) for s in STEMS], ""),
    "a star": (PLAIN + "bili\t*bilbili\n", CV, "Left out: 1 pair starred as ungrammatical (line 7)"),
    "a starred variant": (PLAIN.replace("bibili", "bibili / *bilbili"), CV, "1 pair starred"),
    "a reconstruction": (PLAIN.replace("bili\tbibili", "*bili\t*bibili"), CV, ""),
    "a remark": (
        PLAIN.replace("luluto", "luluto (rare, old)"),
        CV,
        "Remarks in brackets were dropped from 1 cell (line 2)",
    ),
    "an arrow in a cell": (rows("{s},{cv},sg → pl"), CV, "Left out: column 3"),
    "an arrow in the first cell": (rows("sg → pl,{s},{cv}", "note,stem,output\n"), CV, ""),
    "a note of several lines": (rows('{s}\t{cv}\t"to {g}\nor ""so""\n\nsaid"'), CV, "Left out: column 3"),
    "a hidden sheet": (workbook(hidden_first), CV, ""),
    "merged cells": (
        workbook(
            lambda book: book.active.merge_cells("C2:C7"), ("stem", "output", "tags"), [(*p[:2], "FUT") for p in CV]
        ),
        [(s, o, "FUT") for s, o, _ in CV],
        "",
    ),
    "two blocks": (
        "stem,output,,stem,output\nbili,bibili,,kain,kakain\nluto,luluto,,dalan,dadalan\nsulat,susulat,,,\ntakbo,tatakbo\n",
        CV,
        "stems from columns 1 (stem) and 4 (stem)",
    ),
    "short words": (
        "đo đỏ\tđo đo đỏ\nli yu\tli li yu\nba la\tba ba la\n",
        [(s, s[:3] + s, None) for s in ("đo đỏ", "li yu", "ba la")],
        "",
    ),
}


@pytest.mark.parametrize("name", READ)
def test_a_table_is_read_as_its_author_means_it(name, here):
    content, expected, note = READ[name]
    corpus = read_corpus(save(here, content))
    assert [(*pair, corpus.tags_at(row)) for row, pair in enumerate(corpus)] == expected
    assert note in " ".join(corpus.notes)
    status, out, _ = tprnet("fit", "data", "--no-check", "--recipe", "single-rule")
    assert status == 0 and out.startswith(f"data: {len(expected)} pairs.") and note in out
    assert json.loads((here / "data.json").read_text())["training"]["outputs"] == [output for _, output, _ in expected]


REFUSED = {
    "an optional part": (PLAIN.replace("luluto", "(lu)luto"), r"line 2: the brackets in \(lu\)luto"),
    "stray quotes in glosses": (rows("{s},{cv},{g}").replace("cook", '"cook').replace("eat", 'eat"'), "line 2: .*quot"),
    "stray quotes in stems": (rows("{s},{cv}").replace("luto,", '"luto,').replace("kain,", '"kain,'), "line 2: .*quot"),
    "a pair in one cell": (PLAIN.replace("luto\t", "luto "), "line 2: this pair is in one cell"),
    "a formula": (workbook(lambda book: book.active.cell(3, 2, "=A3&A3")), "no stored value.*cell B3"),
    "an error cell": (workbook(lambda book: book.active.cell(4, 2, "#N/A")), "#N/A.*cell B4"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_ambiguous_table_gets_a_message_with_the_place(name, here):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=message) as caught:
        read_corpus(save(here, content))
    assert tprnet("fit", "data") == (1, "", f"Error: {caught.value}\n")


def test_tags_are_found_though_the_file_is_sorted_by_them(here):
    stems = [f"{a}{b}{c}a" for a in "ptkbdgmn" for b in "aiueo" for c in "slrwhjv"]
    content = "".join(f"{s},{tag},{s * copies}\n" for tag, copies in (("two", 2), ("three", 3)) for s in stems)
    assert set(read_corpus(save(here, "stem,Zahl,form\n" + content)).tags) == {"two", "three"}


def test_tags_in_any_order_are_one_cell_in_python_too():
    net = fit([(s, o, ("V;FUT", "FUT;V")[number % 2]) for number, (s, o, _) in enumerate(CV)])
    assert net.model.grammar.tags == ("V;FUT",)


def test_a_number_in_a_workbook_is_that_number(here):
    content = workbook(header=("stem", "output", "count"), body=[(*pair[:2], 1.125) for pair in CV])
    assert read_corpus(save(here, content)).counts == [1.125] * 6


def test_glosses_and_lines_are_kept(here):
    corpus = read_corpus(save(here, rows("{s},{g},{cv}", "stem,meaning,output\n")))
    assert (corpus[2:4].glosses, corpus[2:4].lines) == (["write", "run"], [4, 5])
    fit(corpus).save("model.json")
    assert ReduplicationNet.load("model.json").training_pairs.glosses == GLOSSES


@pytest.mark.parametrize("encoding", ["latin-1", "mac-roman", "cp850", "utf-8-sig", "utf-32"])
def test_an_encoding_has_pythons_name_and_meaning(encoding, here, model):
    save(here, "baño\tbañbaño\n".encode(encoding))
    assert list(read_corpus("data", encoding=encoding)) == [("baño", "bañbaño")]
    assert tprnet("predict", model, "--file", "data", "--encoding", encoding).out == "bañbaño\n"
    with pytest.raises(InputError, match="line 1: this is not ascii"):
        read_corpus("data", encoding="ascii")
    assert "line 1: this is not ascii" in tprnet("predict", model, "--file", "data", "--encoding", "ascii").err


def test_an_option_settles_what_spaces_separate(here):
    save(here, "li yu\tli li yu\nba la\tba ba la\n")
    assert read_corpus("data", spaces="segments").stems[0] == ("li", "yu")
    assert "ba la li yu" in tprnet("fit", "data", "--spaces", "segments").out
    save(here, "a i\ta a i\no u\to o u\n")
    assert read_corpus("data").stems[0] == ("a", "i")
    assert fit(read_corpus("data", spaces="words")).inventory.of_class("mark") == (" ",)


def test_predict_reads_unimorph_columns(here):
    fit(cells("V;PST", "V;FUT")).save("model.json")
    save(here, "lobo\tlumobo\tV;PST\tl|um|obo\nlobo\tlolobo\tFUT;V\tlo|lobo\n")
    _, out, err = tprnet("predict", "model.json", "--file", "data")
    assert out == "lumobo\nlolobo\n" and "left out column 2 (lumobo, …), column 4" in err


@pytest.mark.parametrize(
    "content", ["bala, bato, mata\n", "bala,bato,mata", "bala, bato\nmata\n", "stem,stem\nbala,bato\nmata,\n"]
)
def test_predict_reads_every_word(content, here, monkeypatch):
    bundled("english").save("model.json")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content.encode()))))
    assert tprnet("predict", "model.json", "-").out == "balabala\nbatobato\nmatamata\n"


def test_dicts_and_padded_words_are_read_as_in_a_file():
    net = fit(csv.DictReader(io.StringIO(rows("{g}, {cv} ,{s}", "gloss,output,stem\n"))))
    assert list(net.training_pairs) == [pair[:2] for pair in CV]
    assert net.predict([" kilo", "kilo\n"]) == ["kikilo"] * 2
    assert fit([(f" {s}", f"{o}\n") for s, o, _ in CV]).training_pairs == net.training_pairs
