"""The gate: which rule a stem takes, given its shape, its tags and its lexical class."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, normalize

from tprnet.grammar.landmarks import SATURATED
from tprnet.grammar.rules import HEAVIEST, Case, Grammar, Tendency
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
        tilts = [(number, *tilt) for number, each in enumerate(grammar.tendencies) for tilt in each.weights]
        self.tilted = torch.tensor([tilt[:2] for tilt in tilts], dtype=torch.long).reshape(-1, 2).T  # tendency, rule
        self.tilts = nn.Parameter(torch.tensor([float(weight) for _, _, weight in tilts])) if tilts else None

    def forward(
        self, stems: Reading, tags: Sequence[str | None] | None = None, spellings: Sequence[str] = ()
    ) -> Float[Tensor, "batch rule"]:
        """The probability of each rule; the rest is the chance of an exception.

        `tags` are as the grammar spells them. Stems whose `spellings` are in the lexicon take its shares.
        """
        cases, device = self.grammar.cases, self.logits.device
        tags = tags or [None] * len(stems)
        rules = torch.tensor([case.rule for case in cases], dtype=torch.long, device=device)
        shares = self.logits.new_zeros(len(tags), len(self.grammar.rules))
        shares = shares.index_add(1, rules, first_taker(self._met(cases, stems, tags), self.logits))
        if self.tilts is not None:
            tendency, rule = self.tilted.to(device)
            met = self._met(self.grammar.tendencies, stems, tags)[:, tendency]
            tilts = torch.zeros_like(shares).index_add(1, rule, met * self.tilts).clamp(-HEAVIEST, HEAVIEST)
            shares = normalize(shares * tilts.exp(), p=1, eps=1e-30) * shares.sum(dim=1, keepdim=True)
        entries = enumerate(map(self.grammar.entries.get, zip(spellings, tags, strict=False)))
        if listed := [(row, *share) for row, entry in entries if entry for share in entry.shares]:
            rows, columns, values = (torch.tensor(column, device=device) for column in zip(*listed, strict=True))
            shares = shares.index_fill(0, rows, 0).index_put((rows, columns), values.to(shares))
        return shares

    def export(self) -> Grammar:
        """The grammar, with the gate's weights as they are now."""
        now = as_probabilities(self.logits, [case.reliability for case in self.grammar.cases])
        cases = tuple(replace(case, reliability=value) for case, value in zip(self.grammar.cases, now, strict=True))
        # Printing a float32 gives the shortest decimal that reads back as it.
        held = () if self.tilts is None else self.tilts.detach().clamp(-HEAVIEST, HEAVIEST).float().cpu().numpy()
        tilts = (float(str(tilt)) for tilt in held)
        tendencies = (
            replace(each, weights=tuple((rule, next(tilts)) for rule, _ in each.weights))
            for each in self.grammar.tendencies
        )
        return replace(self.grammar, cases=cases, tendencies=tuple(tendencies))

    def _met(
        self, conditioned: Sequence[Case | Tendency], stems: Reading, tags: Sequence[str | None]
    ) -> Bool[Tensor, "batch condition"]:
        if not self.grammar.tags:
            return stems.meets([each.when for each in conditioned])[:, 0]
        numbers = {name: number for number, name in enumerate(dict.fromkeys((None, *tags)))}
        met = stems.meets([each.when if each.tags in numbers else () for each in conditioned])[:, 0]
        given, wanted = (
            torch.tensor([numbers.get(name, -1) for name in names], device=met.device)
            for names in (tags, [each.tags for each in conditioned])
        )
        return met & ((given[:, None] == wanted) | (wanted == 0))
