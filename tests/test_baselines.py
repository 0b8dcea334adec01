import numpy as np
import pytest
import torch

from tests.conftest import DEVICES
from tprnet import NotFittedError
from tprnet.baselines import EncoderDecoder
from tprnet.transducers import Language, pattern

CORPUS = pattern("first-2").corpus(560, Language(10, 3, 4))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("attention", [False, "position", "dot"])
@pytest.mark.parametrize("cell", ["srnn", "gru"])
def test_each_baseline_learns_a_small_language(cell, attention, device):
    net = EncoderDecoder(cell, attention, max_steps=400, batch_size=50).to(device).fit(CORPUS[:510])
    assert net.score(CORPUS[510:]) >= 0.8
    assert net.predict(CORPUS.stems[0]) == net.predict([CORPUS.stems[0], "patikusmnpatik"])[0]
    assert net.score([("xa", "xaxa")]) == 0  # a new segment is an error, not a crash
    if attention:
        weights = net.attention_weights("pata")
        assert weights.shape == (len(net.predict("pata")) + 1, 6)
        assert np.allclose(weights.sum(axis=1), 1, atol=1e-5)


def test_a_seed_gives_the_same_weights_and_leaves_the_global_state():
    before = torch.get_rng_state()
    a, b, c = (EncoderDecoder(max_steps=3).fit(CORPUS, seed).network.embedding.weight for seed in (0, 0, 1))
    assert torch.equal(a, b) and not torch.equal(a, c)
    assert torch.equal(before, torch.get_rng_state())


def test_segmentation_is_shared():
    net = EncoderDecoder(max_steps=1, segments=["ng"]).fit([("ngo", "ngongo"), ("kʰa", "kʰakʰa")])
    assert net.inventory.segments == ("a", "kʰ", "ng", "o")
    assert isinstance(net.predict(("ng", "o")), tuple)
    with pytest.raises(NotFittedError):
        EncoderDecoder().predict("a")
