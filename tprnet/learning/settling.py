"""The gate for one tag, once the candidate rules are known: categorical if the pairs allow, or with tendencies."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float

from tprnet.forms.encoding import Words
from tprnet.forms.inventory import Inventory
from tprnet.grammar.rules import Rule
from tprnet.layers.gate import as_logits, first_taker
from tprnet.learning.changes import skeleton
from tprnet.learning.gating import Choice, Selection
from tprnet.learning.halves import halves
from tprnet.learning.minor_rules import FEWEST_PAIRS, minor_cases
from tprnet.learning.tendencies import Cues, Tendencies, Tilt

_FEW_EXCEPTIONS = 0.05  # the share of pairs up to which a grammar counts as regular
_HOPELESS = 0.15  # if a quick search mispredicts more, no thorough one will find categorical conditions
_IRREGULAR = 0.2  # more mispredicted pairs than typos would account for
_CAUTION = 0.6  # narrows the prior on tendencies where the lexicon does not vary that much


class Settled(NamedTuple):
    cases: list[Choice]
    tilts: Sequence[Tilt] = ()  # with a weight for each of `rules`

    @property
    def rules(self) -> list[int]:
        return sorted({case.rule for case in self.cases})


def settle(
    selection: Selection,
    cases: list[Choice],
    rules: Sequence[Rule],
    stems: Words,
    varies: Bool[np.ndarray, "row"],
    inventory: Inventory,
) -> Settled:
    """Where the lexicon varies, a search finds conditions by chance. So they must then clear a higher bar."""
    if selection.tally(cases).listed.mean() <= _HOPELESS:
        cases = selection.grow(cases, thorough=True) or cases
        tally = selection.tally(cases)
        if not tally.listed.any() and (tally.taken == len(cases)).mean() <= _FEW_EXCEPTIONS:
            return Settled(selection.without_strays(cases, varies))
    sides = zip(("start", "end"), *(halves(skeleton(rules[case.rule])) for case in cases), strict=True)
    idle = [edge for edge, *found in sides if len(set(found)) == 1]  # where all the rules do the same
    selection = replace(selection, table=selection.table.wary_of(idle), variable=True)
    cases = selection.grow(cases, thorough=True) or cases
    settled = Settled(cases)
    if varied := _is_varied(selection, selection.without_strays(cases, varies)):
        settled = Settled([*cases, *minor_cases(selection, cases, rules, stems, inventory)])
    if len(used := settled.rules) < 2:
        return settled
    # Rules that will be dropped as strays still show which stems do not take the others.
    shares = _shares(selection, settled)
    cues = Cues.of(selection.table, sorted({"start", "end"} - set(idle)), [rules[at] for at in used], inventory)
    cues = cues if varied else cues._replace(widths=_CAUTION * cues.widths)
    tendencies = Tendencies(cues, shares, selection.derived[:, used], selection.weights)
    favoured, predicted = np.take(used, tendencies.favoured), np.compress(tendencies.hits >= FEWEST_PAIRS, used)
    settled = Settled(selection.without_strays(settled.cases, varies, favoured, predicted if varied else ()))
    if len(settled.rules) < 2 or (tendencies.favoured == shares.argmax(axis=1)).all():
        return settled
    return Settled(settled.cases, tendencies.among(np.isin(used, settled.rules)))


def _is_varied(selection: Selection, cases: list[Choice]) -> bool:
    """Whether to trust faint patterns. Typos would pass for them in a regular grammar; a paradigm has its lexicon."""
    tally = selection.tally(cases)
    mispredicted = (tally.listed | (tally.taken == len(cases))).mean()
    return not selection.has_classes and len(Settled(cases).rules) > 1 and bool(mispredicted > _IRREGULAR)


def _shares(selection: Selection, settled: Settled) -> Float[np.ndarray, "row rule"]:
    met = torch.from_numpy(np.stack([case.met for case in settled.cases], axis=1))
    takers = first_taker(met, as_logits(selection.reliabilities(settled.cases))).double().numpy()
    return takers @ np.equal.outer([case.rule for case in settled.cases], settled.rules)
