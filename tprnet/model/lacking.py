"""Stems that lack a landmark at which their rule cuts, such as `psst` under a rule that needs a vowel."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Bool

from tprnet.datasets.queries import Query
from tprnet.forms.segmenter import spell
from tprnet.grammar.landmarks import Landmark
from tprnet.model.batches import Batch, batches
from tprnet.model.model import Model

UNTRIED = 0.5  # the chance that a rule holds where it has never been tried, by the rule of succession


def lacking(model: Model, batch: Batch, rule: int) -> Iterator[tuple[Landmark, Bool[np.ndarray, "batch"]]]:
    """Each of a rule's landmarks that some stems lack, and which stems those are."""
    for cut in model.grammar.rules[rule].cuts:
        if isinstance(cut, Landmark) and cut.fewest_units:
            units = batch.stems[cut.unit] * (1 + batch.stems["long"]) if cut.unit == "mora" else batch.stems[cut.marker]
            if (stems := units.sum(dim=1).cpu().numpy() < cut.fewest_units - 0.5).any():
                yield cut, stems


def untried(model: Model, batch: Batch, rule: int) -> Iterator[tuple[Landmark, Bool[np.ndarray, "batch"]]]:
    """Like `lacking`, but for the landmarks that some training pair shows the rule doing without."""
    for cut, stems in lacking(model, batch, rule) if model.training else ():
        if rule not in model.dispensable:
            model.dispensable[rule] = _dispensable(model, rule)
        if cut not in model.dispensable[rule]:
            yield cut, stems


def _dispensable(model: Model, rule: int) -> set[Landmark]:
    corpus, found = model.training, set[Landmark]()
    for batch in batches(model, Query.on(corpus)):
        for cut, stems in lacking(model, batch, rule):
            written = zip(batch.rows[stems], batch.write(rule)[stems], strict=True)
            if any(spell(form) == spell(corpus.outputs[row]) for row, form in written):
                found.add(cut)
    return found
