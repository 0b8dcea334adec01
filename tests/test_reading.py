import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import fit
from tprnet import InputError, LimitError, load_corpus, read_corpus
from tprnet.files.word_lists import read_word_list
from tprnet.forms import limits

PAIRS = [("kaldiŋ", "kalkaldiŋ"), ("pusa", "puspusa"), ("trabaho", "trabtrabaho"), ("ʔaso", "ʔasʔaso")]


def table(row, header="", end="\n"):
    return header + "".join(row.format(s=s, o=o, n=n) + end for n, (s, o) in enumerate(PAIRS, 1))


def read(content, **options):
    return read_corpus(io.BytesIO(content if isinstance(content, bytes) else content.encode()), **options)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SAME = {
    "tabs": table("{s}\t{o}"),
    "commas": table("{s}, {o}"),
    "semicolons": table("{s};{o};house, home", "stem;output;gloss\n"),
    "Excel's hint": table("{s};{o}", "sep=;\n"),
    "arrows": table("{s} → {o}"),
    "typed arrows": table("{s} -> {o}"),
    "spaces": table("{s} {o}"),
    "aligned": table("{s:12}{o:16}a gloss", "stem        output          gloss\n"),
    "padded headings": table("{s}\t{o}", "Stem\t OUTPUT \n"),
    "lemma": table("{s},{o}", "lemma,form\n"),
    "base": table("{s},{o}", "Base form,Reduplicated form\n"),
    "reversed": table("{o},{s}", "plural,singular\n"),
    "unknown headings": table("{s},{o}", "Wort,Mehrzahl\n"),
    "one known heading": table("{s},{o}", "stem,habitual\n"),
    "extra columns": table("{n},goat,{o},x,{s}", "id,gloss,output,note,stem\n"),
    "extra columns and no header": table("{n},goat,{s},{o}"),
    "a gloss": table("{s}\t{o}\tgoat.PL"),
    "a title": table("{s}\t{o}", "Ilokano plurals, 2019\n\nstem\toutput\n"),
    "a title in two cells": table("{s},{o}", "Ilokano plurals,Fieldwork 2019\n,\nstem,output\n"),
    "a title and no header": table("{s}\t{o}", "Ilokano plurals\n"),
    "comments": table("{s}\t{o}", "# from my notes\n") + "# the end\n",
    "a Markdown fence": table("{s},{o}", "```csv\n") + "```\n",
    "the header again": table("{s}\t{o}", "stem\toutput\n") + "stem\toutput\n",
    "empty rows": table("{s}\t{o}", "\n", "\n\t\n\n"),
    "CRLF": table("{s} \t{o}\u00a0\t\t", end="\r\n"),
    "CR": table("{s},{o}", end="\r"),
    "a byte-order mark": table("{s},{o}", "stem,output\n").encode("utf-8-sig"),
    "UTF-16": table("{s}\t{o}", "stem\toutput\r\n", "\r\n").encode("utf-16"),
    "quoted": table('"{s}","{o}","a, ""b""\nc"'),
    "R's write.table": table('"{n}"\t"{s}"\t"{o}"', '"stem"\t"output"\n'),
    "pandas": table("{n},{s},{o}", ",stem,output\n"),
    "xlsx": workbook(
        [["Plurals"], [], [None, "stem", "output", "date"], *([None, *p, datetime.date.today()] for p in PAIRS)]
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_gives_the_same_data(name):
    corpus = read(SAME[name])
    assert (list(corpus), corpus.tags, corpus.counts) == (PAIRS, None, None)


def test_columns_and_sheets_can_be_chosen():
    content = table("{o}\tx{s}\t{s}", "a\tb\tc\n")
    assert list(read(content, stem="C", output="a")) == list(read(content, stem=3, output="1", header=True)) == PAIRS
    assert list(read(workbook([["a", "aa"]], PAIRS), sheet="Sheet2")) == PAIRS


def test_tags_and_counts():
    corpus = read(table("{s}\t{o}\tN;PL"))
    assert corpus.tags == ["N;PL"] * 4
    assert "tags from column 3" in corpus.notes[0]
    assert read(table("{s}\t{o}\tN;PL"), tags=0).tags is None
    assert read(table("{s},{o},N;PL")).tags == read(table('{s};{o};"N;PL"')).tags == ["N;PL"] * 4
    assert read(table("{s}\t{o}\tplural"), tags=3).tags == ["plural"] * 4
    assert read(table("{s}\t{o}\t{n},000", "stem\toutput\tFreq\n")).counts == [1000, 2000, 3000, 4000]
    for typed, first in (("{n}.500", 1500), ("0.{n}25", 0.125), ("{n},5", 1.5), ("{n}E+02", 100), ("", 1)):
        assert read(table("{s};{o};" + typed, "stem;output;count\n")).counts[0] == first


@pytest.mark.parametrize("stems", [["nan", "null", "NA", "None"], ["base", "form", "stem"], ['"aka', 'ta"', "#ta"]])
def test_words_that_look_like_something_else(stems):
    assert list(read("".join(f"{stem}\t{stem * 2}\n" for stem in stems))) == [(stem, stem * 2) for stem in stems]


def test_an_irregular_first_pair_is_not_a_header():
    assert read("tao\tpulu\n" + table("{s}\t{o}"))[0] == ("tao", "pulu")


def test_variants_are_kept_and_stay_on_one_side():
    corpus = read(table("{s}\t{o}") + table("{s}\t{s}{s}"))
    assert len(corpus) == 8
    for train, test in [corpus.split(0.5, seed) for seed in range(5)] + corpus.folds(4):
        assert len(test) and not set(train.stems) & set(test.stems)


def test_boundaries_are_learned_as_typed_or_stripped():
    content = "bagawen\tba~bagawen\nodi\to~odi\nculi\tcu~culi\n"
    assert fit(read(content)).predict("lobi") == "lo~lobi"
    assert fit(read(content)).explain("lobi").segmented == "lo~lobi"
    assert fit(read(content, strip_boundaries=True)).predict("lobi") == "lolobi"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("stem\toutput\n", "no pairs"),
        ("pusa\nkaldiŋ\n", "line 1: there is only one column"),
        ("pusa\t?\nkaldiŋ\t-\n", "has no pairs"),
        ("pusa,puspusa\n,kalkaldiŋ\n", "line 2: the stem cell is empty"),
        ("pusa,puspusa\n#NAME?,#NAME?\n", r"line 2: .*#NAME\?.*Format the column as text"),
        ('pusa,puspusa\n"aka,akaka\nbato,batbato\n', "line 2: .*quot"),
        ("stem,output,count\npusa,puspusa,many\n", "line 2: the count 'many'"),
        (workbook([*PAIRS, [True, "truetrue"]]), "line 5: the stem cell holds True"),
        (workbook([*PAIRS, ["mar1", datetime.date(2020, 3, 1)]]), "line 5: the output cell holds 2020-03-01"),
        (table("{o}\t{s}"), "columns look swapped.*--stem-column 2"),
        ("pusa\tpuspusa\nbaño\tbañbaño\n".encode("cp1252"), "line 2: .*--encoding"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not utf-8 text"),
        ("pusa\tpuspusa\n".encode("utf-16-le"), "NUL bytes"),
        (b"PK\x03\x04junk", "not a workbook"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_bad_files_name_the_place_and_the_remedy(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_options_mend_what_is_ambiguous():
    assert read("baño\tbañbaño\n".encode("cp1252"), encoding="windows-1252")[0] == ("baño", "bañbaño")
    assert list(read(table("{o}\t{s}"), stem=2)) == PAIRS
    assert read(table("{o}\t{s}"), stem=1)[1] == ("puspusa", "pusa")
    for options in ({"encoding": "klingon"}, {"stem": "lemma"}, {"stem": 9}, {"stem": 1, "output": 1}):
        with pytest.raises(InputError):
            read(table("{s}\t{o}"), **options)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 4)
    assert len(read(table("{s}\t{o}"))) == 4
    with pytest.raises(LimitError, match="the limit is 4"):
        read(table("{s}\t{o}") + "a\taa\n")


@pytest.mark.parametrize(
    "content",
    [
        table("{s}"),
        table("{s} ", "stem\n\n", "\r\n").encode("utf-16"),
        SAME["reversed"],
        SAME["tabs"],
        workbook([[s] for s, _ in PAIRS]),
    ],
    ids=range(5),
)
def test_a_word_list_is_read_like_a_corpus(content, here):
    (here / "words").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert [each.word for each in read_word_list("words")] == [stem for stem, _ in PAIRS]


def test_the_bundled_corpora():
    sizes = {name: len(load_corpus(name)) for name in ("english", "english-shm", "bengali", "amele", "ilokano")}
    assert list(sizes.values()) == [3653, 66, 125, 124, 70]


PARTS = [
    "\t",
    ",",
    ";",
    "\n",
    "\r",
    '"',
    " ",
    "stem",
    "output",
    "count",
    "tags",
    "pa",
    "papa",
    "1",
    "V;PST",
    "# ",
    "→",
    "sep=;",
]


@given(st.binary(max_size=40) | st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8")).map("".join))
def test_the_reader_succeeds_or_raises_its_own_error(content):
    try:
        corpus = read(content)
    except InputError as error:
        assert "the input" in str(error)
    else:
        assert corpus and all(stem and output for stem, output in corpus)
