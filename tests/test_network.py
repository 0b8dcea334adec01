"""The layers against slicing and enumeration, and the TPRs doing the work."""

from itertools import product
from math import prod

import numpy as np
import pytest
import torch

from tests import oracle
from tests.conftest import DEVICES, bundled, fit
from tprnet import ReduplicationNet, load_corpus
from tprnet.forms.encoding import encode
from tprnet.grammar import END, START, Affix, Change, Delete, Grammar, Landmark, Modify, Rule, Span, Test
from tprnet.layers import Reading
from tprnet.layers.lattice import Lattice
from tprnet.learning.proposing.losses import MarginalLoss
from tprnet.tpr import Decoder, Roles


def untrained(**options):
    return ReduplicationNet("t a k", affix_length=2, **options).double()


def words(net, forms):
    return encode(forms, net.inventory.segmenter, net.inventory.segments)[0]


def read(net, stems):
    return Reading.of(words(net, stems), net.network.symbols)


def enumerated(net, stem):
    rule, symbols = net.network.rules[0], [net.inventory.numbers[s] for s in stem]
    pivot, start, site, end = rule.cuts(read(net, [stem]))[0, :, 0].tolist()
    first, last = [1] + [0] * len(stem), [0] * len(stem) + [1]
    blends, lengths = (each[0].tolist() for each in rule.pieces[2][0].distributions())
    spans = [oracle.span_choices(symbols, *two) for two in ((first, pivot), (start, site), (site, end), (pivot, last))]
    return oracle.outputs([*spans[:2], oracle.affix_choices(blends, lengths, [3, 4, 5]), *spans[2:]])


@pytest.mark.parametrize("affix", ["", "um"])
def test_a_hand_set_network_is_list_slicing(affix):
    def cut(gap):
        return Landmark("after", "segment", gap) if gap else START

    stems = ["t", "ta", "tak"]
    for pivot, start, site, end in product(range(4), repeat=4):
        reduplicant = Span(cut(start), cut(site), True), Affix(tuple(affix), True), Span(cut(site), cut(end), True)
        rule = Rule((Span(START, cut(pivot)), *reduplicant, Span(cut(pivot), END)))
        net = ReduplicationNet.from_grammar(Grammar((rule,)), [("tak", "um")])
        sliced = [oracle.paper_rule(stem, pivot, start, site, end, affix) for stem in stems]
        assert net.predict(stems) == net.decode(net(net.embed(stems))) == sliced


@pytest.mark.parametrize("stem", ["a", "tak"])
def test_the_expected_tpr_is_the_mean_over_all_cuts(stem):
    net = untrained()
    found = net(net.embed([stem]))[0]
    expected = torch.zeros_like(found)
    for output, share in enumerated(net, stem).items():
        expected[:, : len(output) + 2] += share * net.network.symbols(torch.tensor([1, *output, 2])).T
    assert torch.allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize(("stem", "output"), [("tak", "tatak"), ("tak", "kka"), ("a", "aata"), ("ta", "t")])
def test_the_marginal_likelihood_is_the_sum_over_all_cuts(stem, output):
    net = untrained()
    confusion = Decoder(net.network.symbols).log_probs(net.network.symbols.fillers).exp().tolist()
    wanted, outputs = [net.inventory.numbers[s] for s in output], enumerated(net, stem)
    expected = sum(
        share * prod(confusion[a][b] for a, b in zip(written, wanted, strict=True))
        for written, share in outputs.items()
        if len(written) == len(wanted)
    )
    rule, given = net.network.rules[0], (read(net, [stem]), words(net, [output]))
    assert Lattice(*given).log_likelihood(rule).exp().item() == pytest.approx(expected, rel=1e-9)


def test_the_probabilities_of_all_outputs_sum_to_one():
    net = bundled("amele")
    candidates = ["".join(each) for each in product(net.inventory.segments, repeat=2)]
    assert np.exp(net.log_prob([("a", each) for each in candidates])).sum() == pytest.approx(1, abs=0.01)


def test_the_training_loss_sums_the_exact_copies_and_the_lenient_one_adds_near_ones():
    net = untrained()
    given = net.network.rules[0], words(net, ["tak"]), words(net, ["tatak"]), net.network.symbols
    exact, lenient = (MarginalLoss(*given, lenient).log_likelihood().exp().item() for lenient in (False, True))
    assert exact == pytest.approx(enumerated(net, "tak")[tuple(net.inventory.numbers[s] for s in "tatak")], rel=0.1)
    assert lenient > exact


def test_gradients_are_right():
    net, pairs = untrained(), [("tak", "tatak"), ("at", "atk")]
    parameters = tuple(net.network.rules[0].parameters())  # gradcheck nudges them in place
    for parameter in parameters:  # the starting counts are whole numbers, where the ramps have kinks
        torch.nn.init.normal_(parameter, std=0.3, generator=torch.Generator().manual_seed(0))
    for kind in ("marginal", "blended"):
        assert torch.autograd.gradcheck(lambda *_, kind=kind: net.loss(pairs, kind=kind), parameters, fast_mode=True)
    stems = net.embed(["tak", "at"]).clone().requires_grad_()
    assert torch.autograd.gradcheck(net, stems, fast_mode=True)
    assert torch.autograd.gradcheck(lambda s: net.loss(s, ["tatak", "atk"], kind="blended"), stems, fast_mode=True)


def test_padding_and_batch_mates_change_nothing():
    net = untrained()
    alone = net(net.embed(["ta"]))[0]
    for batch in (net.embed(["ta", "katakata"]), torch.nn.functional.pad(net.embed(["ta"]), (0, 5))):
        among = net(batch)[0]
        assert torch.allclose(among[:, : alone.shape[1]], alone)
        assert not among[:, alone.shape[1] :].any()
    assert net.log_prob([("ta", "tata")])[0] == pytest.approx(net.log_prob([("ta", "tata"), ("katak", "k" * 9)])[0])


def changing():
    changes = Change(Delete(), (Test(("here",), "mark"),)), Change(Modify("ː"), (Test(("here",), "vowel"),))
    rule = Rule((Span(START, Landmark("after", index=2), True, changes), Span()))
    return ReduplicationNet.from_grammar(Grammar((rule,)), [("ta.ka.ta", "ta")])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("make", [untrained, changing, lambda: fit(load_corpus("ilokano"))])
def test_predict_is_decoding_forward_with_hard_cuts(make, device):
    net = make().to(device)
    random = np.random.default_rng(0)
    stems = ["".join(random.choice(net.inventory.segments, length)) for length in random.integers(1, 9, 60)]
    assert net.predict(stems) == net.decode(net(net.embed(stems), hard=True)) == net.describe().apply(stems)


def test_a_deletion_moves_the_offsets():
    net = changing()
    assert net.predict("ta.ka.ta") == "taːkaːta.ka.ta"
    right, wrong = net.log_prob([("ta.ka.ta", "taːkaːta.ka.ta"), ("ta.ka.ta", "taː.kaːta.ka.ta")])
    assert right > -0.1
    assert wrong < -10


def test_o_holds_r_at_the_pivot():
    rule = Rule(
        (
            Span(START, Landmark("after")),
            Affix(("m",), True),
            Span(Landmark("before"), END, True),
            Span(Landmark("after")),
        )
    )
    net = ReduplicationNet.from_grammar(Grammar((rule,)), [("talk", "m")])
    derivation, pivot = net.explain("talk"), 1 + 2
    assert net.decode(derivation.R[None]) == ["malk"]
    assert torch.allclose(derivation.O[:, pivot : pivot + 4], derivation.R)
    assert torch.equal(derivation.O[:, :pivot], derivation.S[:, :pivot])
    assert torch.equal(derivation.O[:, pivot + 4 :], derivation.S[:, pivot:])


def test_the_whole_path_runs_with_distributed_roles(here):
    net = fit(load_corpus("bengali"), roles=Roles.random(16))
    stems = net.embed(["boj", "agun"])
    assert (stems[:, 0].abs() > 1e-4).all()  # each symbol is spread over every role
    assert net.decode(net(stems)) == ["bojʈoj", "agunʈagun"]
    net.save("model.json")
    assert torch.allclose(ReduplicationNet.load("model.json")(stems), net(stems), atol=1e-5)


def test_inside_another_model_gradients_reach_the_input_and_train_the_layer():
    net = ReduplicationNet("t a k i", affix_length=1)
    outer = torch.nn.Sequential(torch.nn.Conv1d(*[len(net.network.symbols.components)] * 2, 1, bias=False), net)
    torch.nn.init.dirac_(outer[0].weight)
    stems = ["tak", "ki", "atik", "kita"]
    inputs, targets = net.embed(stems).requires_grad_(), net.embed([stem + "i" for stem in stems])

    def loss():
        found = outer(inputs)
        return (found - torch.nn.functional.pad(targets, (0, found.shape[2] - targets.shape[2]))).square().sum()

    before = loss()
    before.backward()
    assert inputs.grad[0, :, 1:4].abs().sum(dim=0).min() > 0
    assert outer[0].weight.grad.abs().sum() > 0
    for _ in range(20):
        net.zero_grad()
        loss().backward()
        for parameter in net.parameters():
            parameter.data -= 0 if parameter.grad is None else 0.1 * parameter.grad
    assert loss() < 0.8 * before
