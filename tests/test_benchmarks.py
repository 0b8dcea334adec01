import importlib
import json

import pytest

from benchmarks import ablation, corpora, discovery, figures, harness, publish
from tests.conftest import tprnet

OWN_DATA = [
    "corpora",
    "tables",
    "scaling",
    "generalisation",
    "alignment",
    "patterns",
    "inspection",
    "limits",
    "speed",
    "gpu",
    "phonology",
    "training",
]


def records(folder):
    return [json.loads(line) for path in folder.glob("*.jsonl") for line in path.read_text().splitlines()]


@pytest.mark.parametrize("name", OWN_DATA)
def test_each_experiment_runs_at_its_quick_size(name, tmp_path, capsys):
    importlib.import_module(f"benchmarks.{name}").main(["--quick", "--results", str(tmp_path)])
    printed = capsys.readouterr().out
    assert printed.startswith("| ") and "FAILS" not in printed
    assert records(tmp_path) and all(record["versions"]["torch"] for record in records(tmp_path))


@pytest.mark.parametrize("name", ["fieldwork", "redtyp", "sigmorphon"])
def test_each_outside_benchmark_takes_a_folder(name, here, capsys):
    lines = tprnet("generate", "echo", "-n", 120).out.splitlines()
    (here / "echo.tsv").write_text("\n".join(lines))
    for split, part in (("trn", lines[1:60]), ("dev", lines[60:]), ("tst", lines[60:])):
        (here / f"tgl.{split}").write_text("".join(f"{line}\tN;PL\n" for line in part))
    importlib.import_module(f"benchmarks.{name}").main([".", "--quick", "--results", "results"])
    assert max(record.get("test", 0) for record in records(here / "results")) in (1, 100)


def test_the_discovery_benchmark_scores_against_the_gold(here, capsys):
    (here / "set").mkdir()
    (here / "set" / "words.tsv").write_text("word\nrumah\nrumah-rumah\nbanana\nkuda\nmeja\npulau\norang\norang-orang\n")
    (here / "set" / "gold.tsv").write_text("word\tbase\nrumah-rumah\trumah\norang-orang\tother\n")
    discovery.main([".", "--results", "results"])
    assert "| set | 1.00 | 0.50 | 0.80 | 0.40 |" in capsys.readouterr().out


def test_the_aligner_stands_in_for_descent(here):
    (here / "echo.tsv").write_text(tprnet("generate", "echo", "-n", 60).out)
    ablation.main([".", "--quick", "--results", "results"])
    assert [record["real lists"] for record in records(here / "results")] == [[[1.0, 1]]] * 2


def test_a_killed_run_resumes(tmp_path, capsys):
    arguments = ["--quick", "--results", str(tmp_path), "--models", "tprnet", "gru"]
    corpora.main(arguments, ["amele"])
    path = tmp_path / "corpora.jsonl"
    first = path.read_text().splitlines()[0]
    path.write_text(path.read_text()[:-20])
    capsys.readouterr()
    corpora.main(arguments, ["amele"])
    assert capsys.readouterr().err.count("corpora") == 1
    assert path.read_text().splitlines()[0] == first and len(records(tmp_path)) == 2


def test_the_docs_show_the_stored_results(tmp_path):
    texts = publish.blocks()
    pages = [path.read_text(encoding="utf-8") for path in publish.DOCS.glob("*.md")]
    assert all(publish.filled(page, texts) == page for page in pages)
    assert all(sum(text in page for page in pages) == 1 for text in texts.values())
    figures.draw_all(harness.RESULTS, tmp_path, quick=True)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in (publish.DOCS / "figures").iterdir()}
