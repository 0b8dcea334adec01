import copy
import csv
import io
import json
import os
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import bundled, fit
from tprnet import InputError, ModelFileError, ReduplicationNet, load_corpus
from tprnet.errors import quietly
from tprnet.model import storage

SAVED = Path(__file__).parent / "models"


def signed(data):
    data = {key: value for key, value in data.items() if key != "checksum"}
    return io.StringIO(json.dumps({**data, "checksum": storage.checksum(data)}))


def test_there_is_a_saved_model_of_each_format_version():
    assert {json.loads(path.read_bytes())["version"] for path in SAVED.iterdir()} == set(range(1, storage.VERSION + 1))


@pytest.mark.parametrize("path", sorted(SAVED.iterdir()), ids=lambda path: path.stem)
def test_a_saved_model_predicts_what_its_release_did_and_survives_a_new_save(path, here):
    with open(SAVED.parent / "saved_predictions.tsv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["model"] == path.name]
    assert rows
    ReduplicationNet.load(path).save("again.json")
    for net in map(ReduplicationNet.load, (path, "again.json")):
        stems, tags = [row["stem"] for row in rows], [row["tags"] for row in rows] if rows[0]["tags"] else None
        assert net.predict(stems, tags) == net.describe().apply(stems, tags) == [row["output"] for row in rows]
        assert [" ".join(each.output_segments) for each in net.explain(stems, tags)] == [r["segments"] for r in rows]


def test_version_1_opens_whole():
    net = ReduplicationNet.load(SAVED / "v1-paradigm.json")
    assert net.predict(["ngala", "tolu", "mipa"], tags=["N;PL", "N;PL", "V;PST"]) == ["ngaːngala", "toːtolu", "mumipa"]
    assert net.predict(["tapi", "tapu"], tags="V;PST") == ["nagtapi", "tumapu"]
    assert net.predict("kuta", "N;PL", n=2) == [("kuːkuta", 0.75), ("kutakuta", 0.25)]
    assert (net.model.seed, net.settings.segmenter.declared, len(net.training_pairs)) == (3, ("ng",), 72)
    assert net.describe().rivals
    raw = ReduplicationNet.load(SAVED / "v1-weights.json")
    assert raw.predict(["tak", "kita"]) == ["takmak", "kitamita"]
    assert not raw.model.grammar.rules[0].is_rounded


def test_version_2_opens_whole():
    net = ReduplicationNet.load(SAVED / "v2-tendencies.json")
    assert net.predict(["tapi", "mata", "kuta"], tags="PL") == ["tatapi", "matamata", "bobolo"]
    assert net.predict("mata", "PL", n=2) == [
        ("matamata", pytest.approx(0.649, abs=1e-3)),
        ("mamata", pytest.approx(0.351, abs=1e-3)),
    ]
    assert net.predict("kuta", "SG") == "kuta"


@pytest.mark.parametrize("make", [lambda: bundled("ilokano"), lambda: fit(load_corpus("ilokano"), recipe="unrounded")])
def test_a_loaded_model_is_the_saved_one_and_predicting_changes_neither(make, here):
    net = make()
    net.save("before.json")
    loaded, stems = ReduplicationNet.load("before.json"), ["kaldiŋ", "xaʔu", "m̩ta", "bry", "a"]
    with quietly():
        assert loaded.predict(stems, n=3) == net.predict(stems, n=3)
    assert loaded.log_prob([("pusa", "pupusa")]) == net.log_prob([("pusa", "pupusa")])
    assert str(loaded.describe()) == str(net.describe())
    for each in (net, loaded, copy.deepcopy(net)):
        each.save("after.json")
        assert (here / "after.json").read_bytes() == (here / "before.json").read_bytes()


def test_further_training_is_saved(model):
    net = ReduplicationNet.load(model)
    with torch.no_grad():
        for parameter in net.parameters():
            parameter *= 0.1
    net.save("softer.json")
    stems = net.embed(["pusa", "bas"])
    assert torch.allclose(ReduplicationNet.load("softer.json")(stems), net(stems), atol=1e-6)
    assert not torch.allclose(ReduplicationNet.load(model)(stems), net(stems), atol=0.01)
    next(net.parameters()).data.fill_(torch.nan)
    with pytest.raises(InputError, match="NaN"):
        net.save("softer.json")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace('"margin": true', '"margin": false'), "edited or damaged"),
        (lambda text: text.replace('"seed": 0', '"seed": NaN'), "holds NaN"),
        (lambda text: text.replace(f'"version": {storage.VERSION}', '"version": 99'), "newer tprnet"),
        (lambda text: "[]", "not a tprnet model"),
        (lambda text: "[" * 100_000, "cannot be read"),
        (lambda text: "\x80\x04pickle\0", "not text"),
    ],
)
def test_a_damaged_model_is_refused(model, damage, message):
    model.write_text(damage(model.read_text()))
    with pytest.raises(ModelFileError, match=f"model.json.*{message}"):
        ReduplicationNet.load(model)


def test_reformatting_is_not_damage(model):
    model.write_bytes(json.dumps(json.loads(model.read_text()), indent=4).replace("\n", "\r\n").encode("utf-8-sig"))
    assert ReduplicationNet.load(model).predict("pusa") == "puspusa"


def test_a_rival_to_a_rule_that_no_case_picks_can_be_described(model):
    data = json.loads(model.read_text())
    data["grammar"]["cases"].pop()
    assert "CVV-" in str(ReduplicationNet.load(signed(data)).describe())


def test_a_small_file_cannot_ask_for_a_large_network(model):
    data = json.loads(model.read_text())
    data["inventory"]["segments"] += [chr(0x4E00 + n) for n in range(3000)]
    data["grammar"]["rules"] += [{"type": "rule", "pieces": [{"type": "affix", "segments": ["a"] * 800}] * 30}]
    with pytest.raises(ModelFileError, match="weights; the limit"):
        ReduplicationNet.load(signed(data))


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_model_whole(model, monkeypatch, failure):
    def fail(_):
        raise failure

    old = model.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((InputError, KeyboardInterrupt)):
        bundled("amele").save(model)
    assert model.read_bytes() == old
    assert os.listdir() == ["model.json"]


VALUES = [
    None,
    True,
    -1,
    0,
    1,
    99,
    0.5,
    1e300,
    "",
    "a",
    "start",
    "vowel",
    "rule",
    [],
    [[]],
    ["a"],
    {},
    {"type": "delete"},
]


def mutated(data, draw):
    """`data` with one value, somewhere inside, replaced or removed."""
    if not isinstance(data, dict | list) or not data or draw(range(8)) == 0:
        return draw(VALUES)
    data, key = copy.copy(data), draw(list(data) if isinstance(data, dict) else range(len(data)))
    data[key] = mutated(data[key], draw)
    if draw(range(12)) == 0:
        del data[key]
    return data


@given(st.data())
def test_the_loader_succeeds_or_raises_its_own_error(drawn):
    def draw(options):
        return drawn.draw(st.sampled_from(options))

    data = json.loads(draw(sorted(SAVED.iterdir())).read_bytes())
    key = draw(["grammar", "grammar", *data])
    try:
        net = ReduplicationNet.load(signed({**data, key: mutated(data[key], draw)}))
    except ModelFileError as error:
        assert "the input" in str(error)
    else:
        with quietly():
            assert isinstance(net.predict("kita", next(iter(net.model.grammar.tags), None)), str)
