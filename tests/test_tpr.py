import pytest
import torch

from tprnet import InputError
from tprnet.tpr import Decoder, Roles, SymbolEmbedding, bind, unbind

SYMBOLS = SymbolEmbedding(["t", "a", "l", "k", "ˈ"])


@pytest.mark.parametrize("roles", [Roles(), Roles.random(8), Roles(torch.triu(torch.ones(7, 9)))])
def test_unbinding_returns_each_filler_exactly(roles):
    fillers = SYMBOLS(torch.tensor([[1, 3, 4, 5, 6, 2]]))
    assert fillers.norm(dim=-1).min() > 0
    assert torch.allclose(roles.unbind(roles.bind(fillers))[:, :6], fillers, atol=1e-5)
    assert Decoder(SYMBOLS).read(SYMBOLS.embed(["talk", "ˈat"], roles), roles) == [tuple("talk"), tuple("ˈat")]


def test_a_tpr_is_a_sum_of_outer_products():
    roles, fillers = Roles.random(4), SYMBOLS.fillers[3:7]
    tpr = bind(fillers, roles.vectors)
    assert torch.allclose(tpr, sum(map(torch.outer, fillers, roles.vectors)), atol=1e-6)
    assert torch.allclose(unbind(tpr, roles.duals), fillers, atol=1e-5)
    assert not torch.allclose(roles.duals, roles.vectors, atol=0.01)


def test_dependent_or_too_few_roles_are_refused():
    with pytest.raises(InputError, match="linearly independent"):
        Roles(torch.ones(2, 3))
    with pytest.raises(InputError, match="more than the 4 roles"):
        SYMBOLS.embed(["talk"], Roles.random(4))


def test_fillers_begin_with_the_privative_components():
    assert SYMBOLS.components[:6] == ("symbol", "start", "end", "consonant", "vowel", "mark")
    on = {
        s: [c for c, v in zip(SYMBOLS.components[:6], f, strict=False) if v]
        for s, f in zip(SYMBOLS.symbols, SYMBOLS.fillers, strict=True)
    }
    assert (on["ε"], on["⋊"], on["⋉"]) == ([], ["symbol", "start"], ["symbol", "end"])
    assert (on["t"], on["a"], on["ˈ"]) == (["symbol", "consonant"], ["symbol", "vowel"], ["symbol", "mark"])


def test_the_decoder_is_a_softmax_of_distances():
    blend = 0.7 * SYMBOLS.fillers[3] + 0.3 * SYMBOLS.fillers[6]
    decoder = Decoder(SYMBOLS)
    by_distance = (-decoder.sharpness * (SYMBOLS.fillers - blend).square().sum(dim=1)).log_softmax(dim=0)
    assert torch.allclose(decoder.log_probs(blend), by_distance, atol=1e-4)
    assert decoder.log_probs(blend).topk(2).indices.tolist() == [3, 6]
