"""The net as a torch module like any other."""

import copy
import io

import pytest
import torch
from torch.utils.data import DataLoader

from tests.conftest import DEVICES, bundled, fit
from tprnet import InputError, ReduplicationNet, load_corpus
from tprnet.transducers import PATTERNS, Language

STEMS = ["tuʔak", "tulak", "nars"]


def untrained(corpus, **options):
    return ReduplicationNet(" ".join(sorted(set("".join([*corpus.stems, *corpus.outputs])))), **options)


def train(net, batches, rounds):
    optimiser = torch.optim.Adagrad([p for p in net.parameters() if p.requires_grad], lr=1.0)
    for _ in range(rounds):
        for batch in batches:
            optimiser.zero_grad()
            net.loss(batch).backward()
            optimiser.step()


@pytest.mark.parametrize("device", DEVICES)
def test_an_own_loop_over_a_data_loader_is_rounded_to_the_rule(device, here):
    corpus = PATTERNS["initial-cv"].corpus(140, seed=1)
    net = untrained(corpus).to(device)
    train(net, DataLoader(list(corpus[:40]), batch_size=20), 30)
    weights = copy.deepcopy(net.state_dict())
    rounded = net.rounded([*corpus[:40], ("ʘaka", "ʘaʘaka")])
    assert all(torch.equal(value, weights[name]) for name, value in net.state_dict().items())
    assert rounded.score(corpus[40:]) == 1 and rounded.describe().grammar.rules[0].is_rounded
    rounded.save("model.json")
    assert ReduplicationNet.load("model.json").score(corpus[40:]) == 1


def test_a_frozen_layer_stays_as_it_is():
    corpus = PATTERNS["total"].corpus(20)
    net = untrained(corpus)
    scanner = net.network.rules[0].pivot.requires_grad_(False)
    before = {name: value.clone() for name, value in net.named_parameters()}
    train(net, [list(corpus)], 2)
    moved = {name for name, value in net.named_parameters() if not torch.equal(value, before[name])}
    assert moved and not any("pivot" in name for name in moved) and list(scanner.parameters())


@pytest.mark.parametrize("kind", ["marginal", "blended"])
def test_the_loss_is_the_same_however_the_pairs_are_given(kind):
    corpus = PATTERNS["echo"].corpus(5)
    net, stems, outputs = untrained(corpus), list(corpus.stems), list(corpus.outputs)
    each = net.loss(corpus, kind=kind, reduction="none")
    assert each.shape == (5,)
    for given in (
        (list(corpus),),
        (stems, outputs),
        (net.embed(stems), net.embed(outputs)),
        (net.embed(stems), outputs),
    ):
        assert torch.allclose(net.loss(*given, kind=kind, reduction="sum"), each.sum(), rtol=1e-3)
    for size in (2, 3):  # as many pairs as a pair has parts
        batch = next(iter(DataLoader(list(corpus), batch_size=size)))
        assert torch.allclose(net.loss(batch, kind=kind), each[:size].mean(), rtol=1e-3)
    with pytest.raises(InputError, match="reduction"):
        net.loss(corpus, reduction="max")


@pytest.mark.parametrize("make", [lambda: bundled("ilokano"), lambda: untrained(load_corpus("ilokano"), seed=3)])
def test_a_state_dict_loads_into_a_new_net(make):
    net, file = make(), io.BytesIO()
    torch.save(net.state_dict(), file)
    file.seek(0)
    other = ReduplicationNet()
    other.load_state_dict(torch.load(file, weights_only=True))
    assert other.predict(STEMS) == net.predict(STEMS)
    assert other.log_prob(load_corpus("ilokano")[:9]) == pytest.approx(net.log_prob(load_corpus("ilokano")[:9]))
    assert len(other.training_pairs) == len(net.training_pairs)


@pytest.mark.parametrize("device", DEVICES)
def test_it_is_copied_and_moved_before_and_after_a_fit(device):
    early = copy.deepcopy(ReduplicationNet()).double().to(device).fit(load_corpus("ilokano"))
    late = copy.deepcopy(bundled("ilokano")).double().to(device)
    for net in (early, late):
        output = net(net.embed(STEMS), hard=True)
        assert (output.dtype, output.device.type) == (torch.float64, device)
        assert net.decode(output) == net.predict(STEMS) == bundled("ilokano").predict(STEMS)
    assert next(bundled("ilokano").parameters()).dtype == torch.float32


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_data_frame_is_read_as_a_file_is(library):
    corpus = load_corpus("amele")
    columns = {"gloss": ["x"] * len(corpus), "output": list(corpus.outputs), "stem": list(corpus.stems)}
    frame = pytest.importorskip(library).DataFrame(columns)
    net = fit(frame)
    assert net.score(frame) == 1 and net.log_prob(frame) == net.log_prob(corpus)


def test_an_affix_as_long_as_the_limits_allow_is_learned():
    affix = "".join(Language().stems(200, seed=1))[:700]
    assert fit([(stem, stem + affix) for stem in Language().stems(6)]).predict("bulo") == f"bulo{affix}"
