"""What a caller's own training loop needs: a loss with gradients, and a way back from weights to landmarks."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from tprnet.datasets.dataset import Dataset
from tprnet.datasets.queries import Query
from tprnet.errors import InputError
from tprnet.forms.encoding import END, Words
from tprnet.forms.likeness import likeness
from tprnet.forms.segmenter import Form
from tprnet.grammar.rules import Rule
from tprnet.layers import Network, Reading
from tprnet.learning.objective import Hypothesis, refitted
from tprnet.learning.proposing.losses import blended_loss
from tprnet.learning.proposing.rounding import drafts, rounded
from tprnet.learning.reshaping import Focus
from tprnet.model.batches import batches
from tprnet.model.model import Model


def losses(
    network: Network,
    stems: Reading,
    outputs: Words,
    tags: Sequence[str | None] | None,
    spellings: Sequence[str],
    kind: str,
    warm_up: float,
) -> Float[Tensor, "batch"]:
    if kind not in ("marginal", "blended") or not 0 <= warm_up <= (kind == "blended"):
        raise InputError("kind must be 'marginal' or 'blended'. A warm_up goes with 'blended', and lies from 0 to 1.")
    if kind == "blended":
        wanted = torch.from_numpy(outputs.padded()).to(stems.roles.device)
        return blended_loss(network(stems, tags, spellings), wanted, stems.symbols, warm_up)
    stems = network.with_alternants(stems, tags, spellings)
    return -network.log_prob(stems, outputs, network.gate(stems, tags, spellings), soft=True).to(stems.symbols.fillers)


def losses_of_forms(
    model: Model, query: Query, outputs: Sequence[Form], kind: str, warm_up: float
) -> Float[Tensor, "pair"]:
    found = model.network.symbols.fillers.new_zeros(len(outputs))
    for batch in batches(model, query, outputs):
        assert batch.outputs is not None
        own = losses(model.network, batch.stems, batch.outputs, batch.tags, batch.spellings, kind, warm_up)
        found = found.index_put((torch.from_numpy(batch.rows).to(found.device),), own)
    return found


def as_words(outputs: Reading) -> Words:
    numbers = outputs.numbers
    return Words.from_rows((numbers * ((numbers == END).cumsum(dim=1) == 0)).cpu().numpy())


def as_rows(batch: Any) -> Any:
    """A `DataLoader` gives a list of columns. Where they could be rows too, stems are like their outputs."""
    if (
        not isinstance(batch, list)
        or len(batch) not in (2, 3)
        or not all(isinstance(each, tuple | list) for each in batch)
    ):
        return batch
    if len(set(map(len, batch))) > 1 or not all(isinstance(form, str) for each in batch for form in each):
        return batch
    rows = list(zip(*batch, strict=True))
    if len(rows) not in (2, 3):
        return rows
    return max(
        batch, rows, key=lambda each: fmean(likeness(row[0], row[1]) + (len(row[1]) > len(row[0])) for row in each)
    )


def with_landmarks(model: Model, data: Dataset, faithful: bool = False) -> Hypothesis:
    """The network's rules rounded to landmarks, and its gate fitted again to `data`.

    Of the landmarks that agree with a scanner, the best for the data wins. If they must be `faithful`, a rule is
    rounded only where that changes nothing that it writes for these stems.
    """
    network = model.network
    grammar = network.export()
    now = refitted(grammar, data, network.symbols.fillers.device)
    layers = Network(grammar, network.inventory).to(now.sample.device).rules
    swaps: dict[Rule, Rule] = {}
    for cell, gate in now.gates.items():
        for rule in gate.rules:
            if rule not in swaps and not (rule.is_rounded and not any(affix.length_logits for affix in rule.affixes)):
                own = cell.raw(rule)
                exact = cell.outcome(rule, now.processes).exact | faithful | (len(gate.rules) == 1)
                focus = Focus.on(cell, cell.spelled * (exact | ~exact.any()), own)
                found = [
                    focus.arranged(each) for each in rounded(drafts(layers[grammar.rules.index(rule)], focus)[0], focus)
                ]
                judge = (
                    focus
                    if faithful
                    else replace(focus, outputs=Focus.on(cell, cell.spelled * (exact | ~exact.any())).outputs)
                )
                best = max((judge.polished(each, ("affix", "parting")) for each in found), key=judge.gain, default=rule)
                swaps[rule] = rule if rule.changes or (faithful and np.any(cell.raw(best) != own)) else best
    return now.swapping(swaps)
