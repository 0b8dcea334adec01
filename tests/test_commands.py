import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tests.conftest import bundled, fit, tprnet
from tprnet import Corpus, InputError, LimitError, NotFittedError, ReduplicationNet, __version__, load_corpus
from tprnet.forms import limits
from tprnet.grammar import Affix, Grammar, Rule, Span

COMMAND = [sys.executable, "-m", "tprnet"]
CV = "stem,output\n" + "".join(
    f"{s},{s[:2]}{s}\n" for s in ["pusa", "kaldiŋ", "bato", "yama", "dalan", "rigat", "mula", "tanem"]
)


def test_fit_shows_what_it_read_and_learned_and_saves_it(here):
    (here / "cv.csv").write_text(CV)
    status, out, err = tprnet("fit", "cv.csv")
    assert (status, err) == (0, "")
    for part in (
        "8 pairs",
        "column 1 (stem)",
        "a e i o u",
        "y counts as a consonant",
        "CV- reduplication",
        "leave this open",
        "Held-out accuracy: 1.000",
    ):
        assert part in out
    assert tprnet("predict", "cv.json", "salo", "ŋipen").out == "sasalo\nŋiŋipen\n"
    assert "Held-out" not in tprnet("fit", "cv.csv", "--no-check").out


def test_nothing_is_overwritten_unasked(here):
    (here / "cv.csv").write_text(CV)
    (here / "cv.json").write_text("my notes")
    (here / "link.csv").symlink_to("cv.csv")
    assert "cv-2.json" in tprnet("fit", "cv.csv").out
    assert "cv-2.json" in tprnet("fit", "cv.csv").out
    for arguments in (
        ["fit", "cv.csv", "-o", "link.csv"],
        ["report", "cv-2.json", "-o", "cv-2.json"],
        ["report", "cv-2.json", "cv.csv", "-o", "./cv.csv"],
    ):
        assert "would overwrite the input" in tprnet(*arguments).err
    assert ((here / "cv.json").read_text(), (here / "cv.csv").read_text()) == ("my notes", CV)


def test_predict_notes_go_to_standard_error(here):
    bundled("bengali").save("bengali.json")
    status, out, err = tprnet("predict", "bengali.json", "ʃraddʰo", "xala")
    assert (status, out) == (0, "ʃraddʰoʈraddʰo\nxalaʈala\n")
    assert "listed in the training data as ʃraddʰoʈaddʰo" in err and "'x'" in err
    assert tprnet("predict", "bengali.json", "ʃraddʰo", "--listed").out == "ʃraddʰoʈaddʰo\n"
    fit([(stem, stem[:2] + stem) for stem in ("pusa", "kalot", "timi", "sen")]).save("cv.json")
    assert "blisa is uncertain" in tprnet("predict", "cv.json", "blisa").err
    assert len(tprnet("predict", "cv.json", "blisa", "-n", 2).out.splitlines()) == 2


def test_each_command_has_json(model):
    def data(*arguments):
        return json.loads(tprnet(*arguments, "--json").out)

    assert data("fit", "amele")["held_out"]["accuracy"] == 1
    assert data("predict", model, "pusa")["output"] == "puspusa"
    assert data("evaluate", "amele", "--folds", 2)["total"] == 124
    assert data("explain", model, "kaldiŋ")[0]["segmented"] == "kal~kaldiŋ"
    assert data("parse", model, "kalkaldiŋ")[0]["parses"][0]["stem"] == "kaldiŋ"
    assert len(data("describe", model)["rules"]) == 2


def test_a_hypothesis_is_scored_beside_the_model(model, here):
    span = {"type": "span", "end": {"type": "landmark", "side": "after", "margin": True}, "reduplicant": True}
    (here / "mine.json").write_text(json.dumps({"rules": [{"pieces": [span, {"type": "span"}]}]}))
    out = tprnet("evaluate", "ilokano", "--model", model, "--grammar", "mine.json").out
    assert "70 of them were in the training data" in out
    assert "Accuracy of mine.json: 0.929" in out


def test_commands_take_tags(here):
    stems = ["pusa", "kaldi", "bato", "dalan", "rigat", "mula", "tanem", "sulat"]
    (here / "verbs.tsv").write_text("".join(f"{s}\tnag{s}\tV;PST\n{s}\t{s[:2]}{s}\tV;FUT\n" for s in stems))
    (here / "asked.tsv").write_text("lobo\tV;PST\nlobo\tV;FUT\n")
    assert "tags from column 3" in tprnet("fit", "verbs.tsv").out
    assert tprnet("predict", "verbs.json", "--file", "asked.tsv").out == "naglobo\nlolobo\n"
    assert "nag-lobo" in tprnet("explain", "verbs.json", "lobo", "--tags", "V;PST").out
    assert tprnet("parse", "verbs.json", "lolobo").out == "lolobo\tlobo\tlo~lobo\tV;FUT\n"
    assert "V;FUT, V;PST" in tprnet("predict", "verbs.json", "lobo", "--tags", "V;PRS").err
    assert tprnet("report", "verbs.json", "-o", "verbs.html").status == 0


def test_forms_stay_text(here):
    bundled("english").save("english.json")
    assert tprnet("predict", "english.json", "[pa]", "<b>", "=a", "a:b:c").out == "[pa][pa]\n<b><b>\n=a=a\na:b:ca:b:c\n"
    assert "\x1b" not in "".join(tprnet("explain", "english.json", "a\x1b[2J")[1:])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit missing.tsv", "There is no file missing.tsv"),
        ("fit .", "Cannot read ."),
        ("fit amele -o nowhere/model.json", "folder does not exist"),
        ("fit amele --recipe best", "no recipe 'best'"),
        ("fit amele --seed -1", "--seed"),
        ("fit amele --vowels y --consonants y", "both"),
        ("fit unrelated.tsv", "No pattern was found"),
        ("evaluate unrelated.tsv --folds 9", "cannot be split into 9"),
        ("predict unrelated.tsv a", "not JSON"),
        ("predict model.json --file missing.txt", "Cannot read missing.txt"),
        ("predict model.json pusa --tags N", "fitted without tags"),
    ],
)
def test_bad_input_gets_one_message_and_a_status(model, here, arguments, message):
    (here / "unrelated.tsv").write_text("pusa\tkelomin\nbato\tdrigwe\nmula\tsontike\n")
    status, out, err = tprnet(*arguments.split())
    assert status and not out and message in err
    assert sorted(os.listdir()) == ["model.json", "unrelated.tsv"]


@pytest.mark.parametrize(
    "call",
    [
        lambda net: net.predict(""),
        lambda net: net.predict(["pusa", " "]),
        lambda net: net.predict([None]),
        lambda net: net.predict("pusa", n=0),
        lambda net: net.score([]),
        lambda net: net.log_prob(["pusa", "puspusa"]),
        lambda net: ReduplicationNet().fit([]),
        lambda net: ReduplicationNet().fit("data.tsv"),
        lambda net: ReduplicationNet().fit([("", "a")]),
        lambda net: ReduplicationNet().fit([("a", "aa"), ("b", "bb", "PL")]),
        lambda net: ReduplicationNet().fit([("a", "aa")], seed=0.5),
    ],
)
def test_bad_arguments_raise_one_family(call):
    with pytest.raises(InputError):
        call(bundled("ilokano"))


def test_arrays_and_hand_built_corpora_are_read_like_lists():
    pairs = [("pã", "pa\u0303pa\u0303"), ("tuli", "tulituli")]
    stems, outputs = np.array(pairs).T
    net = fit(np.array(pairs))
    assert net.score(Corpus(stems, outputs, counts=np.array([1, 2]))) == 1
    assert (net.predict(stems), net.predict([])) == (["pãpã", "tulituli"], [])
    fit(Corpus(stems, outputs, counts=np.array([1, 2]))).save(os.devnull)


def test_an_unfitted_net_says_so():
    with pytest.raises(NotFittedError, match="Call fit"):
        ReduplicationNet().predict("pusa")


def test_the_length_limits():
    longest = "pa" * (limits.TRAINING_STEM // 2)
    net = fit([("tali", "talitali"), ("kun", "kunkun"), (longest, longest * 2)])
    assert not net.exceptions
    with pytest.raises(LimitError, match="Pair 1: the stem has 201 segments; the limit is 200"):
        fit([(longest + "t", longest)])
    stem = "ta" * (limits.PREDICTED_STEM // 2)
    assert net.predict([stem, "a"]) == [stem * 2, "aa"]
    assert net.log_prob([(stem, stem * 2)])[0] > -2
    with pytest.raises(LimitError, match="1,001 segments"):
        net.predict(stem + "t")


def test_the_limits_on_a_grammar():
    def with_affixes(count):
        """Each affix has 500 places of 1,000 weights: one for each segment."""
        affix = Affix(tuple(chr(0x4E00 + n) for n in range(500)))
        others = Affix(tuple(chr(0x5E00 + n) for n in range(500)))
        return ReduplicationNet.from_grammar(Grammar((Rule((others,)), *[Rule((affix,))] * (count - 1))))

    longest = Rule((Span(),) * limits.PIECES)
    assert ReduplicationNet.from_grammar(Grammar((longest,) * limits.RULES)).predict("ta") == "ta" * limits.PIECES
    assert len(with_affixes(40).predict("ta")) == 500
    past = (
        lambda: Rule((*longest.pieces, Span())),
        lambda: Grammar((longest,) * (limits.RULES + 1)),
        lambda: with_affixes(41),
    )
    for make in past:
        with pytest.raises(LimitError):
            make()


def test_any_locale_and_hash_seed_give_the_same_model_from_standard_input(here):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    data = "".join(f"{stem}\t{output}\n" for stem, output in bundled("ilokano").training_pairs).encode()
    for seed in "12":
        command = [*COMMAND, "fit", "-", "-o", seed, "--no-check"]
        subprocess.run(
            command, input=data, env={**environment, "PYTHONHASHSEED": seed}, check=True, capture_output=True
        )
    fit(list(load_corpus("ilokano"))).save("3")
    assert (here / "1").read_bytes() == (here / "2").read_bytes() == (here / "3").read_bytes()
    assert subprocess.check_output([*COMMAND, "predict", "1", "kaldiŋ"], env=environment).decode() == "kalkaldiŋ\n"


def test_a_closed_pipe_ends_quietly(model, here):
    (here / "stems.txt").write_text("pusa\n" * 100_000)
    with subprocess.Popen(
        [*COMMAND, "predict", model, "--file", "stems.txt"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"puspusa\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_and_version_need_no_torch():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tprnet", "--help"], capture_output=True, text=True
    )
    assert "predict" in done.stdout
    assert "torch" not in done.stderr and "numpy" not in done.stderr
    assert tprnet("--version").out == f"tprnet {__version__}\n"
