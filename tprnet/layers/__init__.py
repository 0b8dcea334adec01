"""The network's layers. Each is batched tensor code; a leading `restart` axis trains many copies at once."""

from tprnet.layers.affix import AffixLayer
from tprnet.layers.chain import PivotLayer, ReduplicantLayer
from tprnet.layers.change import ChangeLayer
from tprnet.layers.combination import Combination, Stretch
from tprnet.layers.gate import Gate
from tprnet.layers.network import Network
from tprnet.layers.process import ProcessLayer
from tprnet.layers.reading import Reading
from tprnet.layers.rule import RuleLayer
from tprnet.layers.scanner import Scanner

__all__ = [
    "AffixLayer",
    "ChangeLayer",
    "Combination",
    "Gate",
    "Network",
    "PivotLayer",
    "ProcessLayer",
    "Reading",
    "ReduplicantLayer",
    "RuleLayer",
    "Scanner",
    "Stretch",
]
