"""No command loses a file, or shows one to more readers."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conftest import bundled, fit, tprnet
from tprnet import InputError, ReduplicationNet, read_corpus
from tprnet.commands.outputs import write_under_free_name

COMMANDS = {"model": "fit amele --no-check", "report": "report model.json", "corpus": "generate total"}
DATA = "pusa\tpupusa\nbato\tbabato\nkilo\tkikilo\n"


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_command_replaces_only_its_own_kind(kind, model, here):
    command = COMMANDS[kind].split()
    others = {"notes.csv": "stem\toutput\nba\tbaba\n", "other.json": '{"a": 1}', "page.html": "<!doctype html><p>Mine"}
    others |= {} if kind == "model" else {"second.json": model.read_text()}
    for name, content in others.items():
        (here / name).write_text(content)
        status, _, err = tprnet(*command, "-o", name)
        assert status == 1 and "--force" in err and (here / name).read_text() == content
    assert tprnet(*command, "-o", "notes.csv", "--force").status == 0
    assert tprnet(*command, "-o", "notes.csv").status == 0
    assert (here / "notes.csv").read_text() != others["notes.csv"]


def test_a_model_replaces_a_model_and_python_replaces_anything(model, here):
    assert tprnet("fit", "amele", "--no-check", "-o", model).status == 0
    (here / "notes.csv").write_text("mine")
    bundled("amele").save("notes.csv")
    assert (here / "notes.csv").read_text() == model.read_text()


def test_standard_output_is_appended_to(here):
    (here / "all.tsv").write_text("kept\n")
    with open("all.tsv", "a") as file:
        subprocess.run(
            [sys.executable, "-m", "tprnet", "generate", "total", "-n", "2", "-o", "/dev/stdout"],
            stdout=file,
            check=True,
        )
    assert (here / "all.tsv").read_text() == "kept\n" + tprnet("generate", "total", "-n", 2).out


def test_a_read_only_target_is_an_error(model):
    old = model.read_bytes()
    model.chmod(0o444)
    assert "read-only" in tprnet("fit", "amele", "-o", model, "--force").err
    with pytest.raises(InputError, match="read-only"):
        bundled("amele").save(model)
    assert model.read_bytes() == old


def test_fits_at_the_same_time_get_a_file_each(here):
    texts = list(map(str, range(16)))
    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(lambda text: write_under_free_name("data", text, 0o666), texts))
    assert [(here / path).read_text() for path in paths] == texts


def test_nothing_is_more_readable_than_its_source_or_its_target(here, monkeypatch):
    drafts, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: drafts.append(os.fstat(file).st_mode & 0o777) or fsync(file))
    (here / "private.tsv").write_text(DATA)
    (here / "private.tsv").chmod(0o600)
    (here / "target.json").touch(0o600)
    tprnet("fit", "private.tsv")
    fit(read_corpus("private.tsv")).save("python.json")
    ReduplicationNet.load("private.json").save("again.json")
    tprnet("report", "private.json", "-o", "page.html")
    bundled("amele").save("target.json")
    assert drafts == [0o600] * 5
    assert {path.stat().st_mode & 0o777 for path in here.iterdir()} == {0o600}


def test_a_closed_standard_input_gets_a_message(model, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    for arguments in (["fit", "-", "-o", model], ["predict", model, "-"]):
        assert "Standard input is closed" in tprnet(*arguments).err


@pytest.mark.parametrize("stem", ["pu\tsa", "pu\nsa"])
def test_a_tab_or_a_line_break_in_a_stem_gets_a_message(stem, model):
    assert tprnet("predict", model, stem, "-n", 2)[:2] == (1, "")
    for call in (bundled("ilokano").predict, lambda stem: fit([(stem, "a")])):
        with pytest.raises(InputError, match="a tab or a line break"):
            call(stem)
