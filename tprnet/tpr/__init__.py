"""Tensor-product representations of strings: fillers, roles, binding, unbinding and decoding.

Axis names throughout tprnet: `batch` of words, `role` (a position, from the start symbol), `filler` (a
component), `symbol`, `gap` (between segments), `restart`, `cut` (a scanner), `place` (in an affix or piece).

>>> from tprnet.tpr import Decoder, SymbolEmbedding
>>> symbols = SymbolEmbedding("talk")
>>> Decoder(symbols).read(symbols.embed(["talk", "at"]))
[('t', 'a', 'l', 'k'), ('a', 't')]
"""

from tprnet.tpr.decoder import Decoder
from tprnet.tpr.roles import Roles, bind, unbind
from tprnet.tpr.symbols import SymbolEmbedding

__all__ = ["Decoder", "Roles", "SymbolEmbedding", "bind", "unbind"]
