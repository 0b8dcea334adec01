"""The gate: which rule a stem takes, given its shape, its tags and its lexical class."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from tprnet.grammar.landmarks import SATURATED
from tprnet.grammar.rules import Case, Grammar
from tprnet.layers.reading import Reading


def first_taker(met: Bool[Tensor, "*batch case"], logits: Float[Tensor, "case"]) -> Float[Tensor, "*batch case"]:
    """The probability that each case is the first to take: each that is met takes with `sigmoid(logit)`."""
    passes = met * logsigmoid(-logits)
    return met * (logsigmoid(logits) + passes.cumsum(dim=-1) - passes).exp()


def as_logits(probabilities: Sequence[float]) -> Float[Tensor, "case"]:
    return torch.tensor(probabilities, dtype=torch.float64).logit().clamp(-SATURATED, SATURATED).float()


def as_probabilities(logits: Float[Tensor, "case"], given: Sequence[float]) -> list[float]:
    """The inverse of `as_logits`, exact for those that have not moved from `given`."""
    now = zip(logits.tolist(), logits.detach().cpu().double().sigmoid().tolist(), strict=True)
    return [
        old if logit == was else new
        for (logit, new), was, old in zip(now, as_logits(given).tolist(), given, strict=True)
    ]


class Gate(nn.Module):
    def __init__(self, grammar: Grammar) -> None:
        super().__init__()
        self.grammar = grammar
        self.logits = nn.Parameter(as_logits([case.reliability for case in grammar.cases]))

    def forward(
        self, stems: Reading, tags: Sequence[str | None] | None = None, spellings: Sequence[str] = ()
    ) -> Float[Tensor, "batch rule"]:
        """The probability of each rule; the rest is the chance of an exception.

        `tags` are as the grammar spells them. Stems whose `spellings` are in the lexicon take its shares.
        """
        cases, device = self.grammar.cases, self.logits.device
        tags = tags or [None] * len(stems.fillers)
        met = stems.meets([case.when for case in cases])[:, 0]
        if self.grammar.tags:
            numbers = {name: number for number, name in enumerate(self.grammar.tags)}
            given, wanted = (
                torch.tensor([numbers.get(name or "", -1) for name in names], device=device)
                for names in (tags, [case.tags for case in cases])
            )
            met &= (given[:, None] == wanted) | (wanted < 0)
        rules = torch.tensor([case.rule for case in cases], dtype=torch.long, device=device)
        shares = self.logits.new_zeros(len(met), len(self.grammar.rules))
        shares = shares.index_add(1, rules, first_taker(met, self.logits))
        entries = enumerate(map(self.grammar.entries.get, zip(spellings, tags, strict=False)))
        if listed := [(row, *share) for row, entry in entries if entry for share in entry.shares]:
            rows, columns, values = (torch.tensor(column, device=device) for column in zip(*listed, strict=True))
            shares = shares.index_fill(0, rows, 0).index_put((rows, columns), values.to(shares))
        return shares

    def export(self) -> tuple[Case, ...]:
        now = as_probabilities(self.logits, [case.reliability for case in self.grammar.cases])
        return tuple(replace(case, reliability=value) for case, value in zip(self.grammar.cases, now, strict=True))
