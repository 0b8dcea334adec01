"""The control for gradient descent: rules proposed by a plain aligner, and then treated as the network's are."""

from collections import defaultdict

import numpy as np

from tprnet.grammar.rules import Affix, Piece, Rule, Span
from tprnet.learning.proposing.proposer import Proposer
from tprnet.learning.proposing.restarts import Chain
from tprnet.learning.reshaping import Focus

_SHAPES, _PIECES = 8, 7


class Aligner(Proposer):
    def propose(self, focus: Focus, chain: Chain, focused: bool = False) -> list[Rule]:
        """Words that align alike give one rule, whose landmarks are those that agree with most of their cuts."""
        sample, groups = focus.sample, defaultdict(list)
        for stem, output in zip(focus.stems.tolist(), focus.outputs.tolist(), strict=True):
            for shortest in (1, 2):
                parts = _aligned(str(sample.stems[stem]), output, shortest)
                shape = tuple(part if isinstance(part, str) else None for part in parts)
                groups[shape].append([stem, *(cut for part in parts if isinstance(part, tuple) for cut in part)])
        rules = []
        for shape in sorted((s for s in groups if len(s) <= _PIECES), key=lambda s: -len(groups[s]))[:_SHAPES]:
            stems, *gaps = np.array(groups[shape]).T
            cuts = (sample.landmarks[(sample.gaps[:, stems] == each).sum(axis=1).argmax()] for each in gaps)
            pieces: list[Piece] = [Affix(sample.segments(p)) if p else Span(next(cuts), next(cuts)) for p in shape]
            rules.append(Rule(tuple(pieces)))
        return rules


def _aligned(stem: str, output: str, shortest: int) -> list[str | tuple[int, int]]:
    """The longest stretch of the stem that is in the output, and then the same on either side of that."""
    for size in range(min(len(stem), len(output)), shortest - 1, -1):
        for start in range(len(stem) - size + 1):
            before, found, after = output.rpartition(stem[start : start + size])
            if found:
                return [*_aligned(stem, before, shortest), (start, start + size), *_aligned(stem, after, shortest)]
    return [output] * bool(output)
