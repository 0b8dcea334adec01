"""A whole fit."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from tprnet.datasets.dataset import Dataset
from tprnet.grammar.rules import Grammar, Rival, Rule
from tprnet.learning.analogy.lexicon import variant_entries, with_analogies
from tprnet.learning.checking import predicted, with_patterns_only
from tprnet.learning.digraphs import with_digraphs, without_idle_digraphs
from tprnet.learning.moves import Moves
from tprnet.learning.objective import blank
from tprnet.learning.proposing.descent import Progress, steady
from tprnet.learning.proposing.proposer import Proposer
from tprnet.learning.recipes import EVIDENCE, SAMPLE, Recipe
from tprnet.learning.rivals import find_rivals
from tprnet.learning.sample import drawn
from tprnet.learning.search import Search


@dataclass(frozen=True)
class Fit:
    data: Dataset  # as it was finally segmented
    grammar: Grammar
    rivals: tuple[Rival, ...]
    curve: tuple[float, ...]
    derives_all: bool


@torch.no_grad()
def learn(
    data: Dataset,
    recipe: Recipe,
    seed: int,
    device: torch.device,
    show_progress: bool | None = None,
    proposing: type[Proposer] = Proposer,
) -> Fit:
    random = np.random.default_rng(seed)
    with steady(), Progress(show_progress, None if recipe.rounds else recipe.steps) as progress:
        proposer = proposing(recipe, random, progress)
        search = Search(Moves(proposer))

        # One rule for each tag, from a few pairs. For clean data that is all.
        best = search.start(blank(data, drawn(data, EVIDENCE if recipe.rounds else SAMPLE, seed), device))
        right = predicted(best.grammar(), data, device)

        if recipe.grows and not right.all():
            best = best.moved(data, drawn(data, SAMPLE, seed, first=np.flatnonzero(~right)))
            best = without_idle_digraphs(search.grow(with_digraphs(best, search)), data)
            data = best.sample.data
            right = predicted(best.grammar(), data, device)

        best = with_patterns_only(best) if recipe.grows else best
        grammar, rivals = best.grammar(), tuple(find_rivals(best)) if recipe.rounds else ()
        varying = tuple(variant_entries(grammar, data, device))
        grammar = with_analogies(grammar, data, right, random, device, progress)
    return Fit(
        data, replace(grammar, lexicon=grammar.lexicon + varying), rivals, tuple(proposer.curve), bool(right.all())
    )


@torch.no_grad()
def sharpened(data: Dataset, device: torch.device, progress: Progress) -> Rule:
    """The best single rule for a few untagged pairs, with the changes that its segments undergo."""
    recipe = Recipe(without=("process", "add case", "propose rule"))
    search = Search(Moves(Proposer(recipe, np.random.default_rng(0), progress)))
    return search.grow(search.start(blank(data, drawn(data, EVIDENCE, 0), device))).grammar().rules[0]
