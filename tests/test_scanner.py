from itertools import product

import numpy as np
import pytest
import torch

from tprnet.forms.encoding import encode
from tprnet.forms.inventory import Inventory
from tprnet.grammar import Landmark, Test, Weights
from tprnet.grammar.landmarks import RAMPS
from tprnet.grammar.prosody import PROSODY, annotate
from tprnet.layers import Reading, Scanner
from tprnet.learning.catalogues import landmarks, units
from tprnet.tpr import SymbolEmbedding

INVENTORY = Inventory().extended(["t", "a", "aː", "+", "ˈ", "n"])
RANDOM = np.random.default_rng(0)
STEMS = [stem for length in (1, 2, 3, 4) for stem in product(INVENTORY.segments[:4], repeat=length)]
STEMS += [tuple(RANDOM.choice(INVENTORY.segments, length).tolist()) for length in RANDOM.integers(5, 30, 100)]
PLACES = [annotate(stem, INVENTORY) for stem in STEMS]


def reading(stems):
    return Reading.of(encode(stems, INVENTORY.segmenter, INVENTORY.segments)[0], SymbolEmbedding(INVENTORY))


def random_scanner():
    scanner = Scanner([Weights("cut")], ["start", "end", "vowel", "long", "/t/", "stressed"])
    torch.nn.init.normal_(scanner.weights, generator=torch.Generator().manual_seed(1))
    scanner.weights.data[..., scanner.columns["forward doubles:long"]] = 0.5
    return scanner


def test_the_counts_and_scores_follow_the_recurrence():
    scanner = random_scanner()
    weights = dict(scanner.export()[0].weights)
    scores, counts = scanner.scan(reading(STEMS[-20:]))
    for row, places in enumerate(PLACES[-20:]):
        length = len(places) - 2

        def dot(slot, at, places=places, length=length):
            return sum(weights.get(f"{slot}:{name}", 0) for name in places[min(max(at, 0), length + 1)])

        def step(way, at, places=places):
            return (1 + weights[f"{way} doubles:long"] * ("long" in places[at])) / (
                1 + np.exp(-dot(f"{way} counts", at))
            )

        def ramps(slot, count):
            return sum(weights[f"{slot} ramp:{k}"] * np.clip(count - k, 0, 1) for k in range(RAMPS))

        forward, backward = [0.0], [0.0]
        for at in range(1, length + 1):
            forward.append(forward[-1] + step("forward", at))
            backward.insert(0, backward[0] + step("backward", length + 1 - at))
        for gap, (f, b) in enumerate(zip(forward, backward, strict=True)):
            window = dot("left2", gap - 1) + dot("left", gap) + dot("right", gap + 1) + dot("right2", gap + 2)
            edges = ramps("start", b) * (gap == 0) + ramps("end", f) * (gap == length)
            assert counts[row, gap, :, 0].tolist() == pytest.approx([f, b], abs=1e-4)
            assert scores[row, gap, 0].item() == pytest.approx(
                window + ramps("forward", f) + ramps("backward", b) + edges, abs=1e-3
            )


def test_raw_weights_cut_the_same_without_torch():
    scanner = random_scanner()
    gaps = scanner(reading(STEMS))[0, 0]
    assert torch.allclose(gaps.sum(dim=-1), torch.ones(len(STEMS)))
    located = torch.tensor([scanner.export()[0].locate(places) for places in PLACES])
    assert torch.allclose(gaps[range(len(STEMS)), located], gaps.max(dim=-1).values, atol=1e-4)


def test_every_landmarks_weights_cut_where_its_words_say():
    marks = landmarks((*units(INVENTORY), "/+/"))
    marks += (Landmark("before", "vowel", 2, True, "unless last"), Landmark("after", "consonant", 7, True))
    gaps = Scanner(marks)(reading(STEMS))[0]
    assert gaps.max(dim=-1).values.min() > 0.9999
    for mark, found in zip(marks, gaps.argmax(dim=-1).tolist(), strict=True):
        assert found == [mark.locate(places) for places in PLACES], mark


@pytest.mark.parametrize(
    ("mark", "cut"),
    [
        (Landmark("before"), "tr|abajol"),
        (Landmark("after", margin=True), "trab|ajol"),
        (Landmark("after", index=2), "traba|jol"),
        (Landmark("before", index=-1, margin=True), "traba|jol"),
        (Landmark("after", index=3, short="unless last"), "trabajol|"),
        (Landmark("after", index=4, short="nearest"), "trabajo|l"),
        (Landmark("after", "start", margin=True), "t|rabajol"),
    ],
)
def test_landmarks_mean_what_linguists_mean(mark, cut):
    assert mark.locate(annotate(tuple("trabajol"), INVENTORY)) == cut.index("|")


def test_prosody_and_paths_are_the_same_from_a_tpr():
    stems = reading(STEMS)
    steps = [f"{move} {unit}" for move in ("next", "previous", "around") for unit in ("segment", "vowel")]
    tests = [Test(("here",), name) for name in PROSODY]
    tests += [Test((origin, *two), "/t/") for origin in ("start", "end", "here") for two in product(steps, repeat=2)]
    met = stems.meets([(test,) for test in tests], len(stems.roles))
    for row, places in list(enumerate(PLACES))[::3]:
        assert met[row, : len(places)].tolist() == [[t.holds(places, at) for t in tests] for at in range(len(places))]
