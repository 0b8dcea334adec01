"""A whole fit: grow a grammar on a sample, check it on all the pairs, and add what is known of single stems."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Bool

from tprnet.datasets.dataset import Dataset
from tprnet.forms.segmenter import spell
from tprnet.grammar.rules import Grammar, Rival
from tprnet.layers import Network, Reading
from tprnet.learning.descent import Progress, steady
from tprnet.learning.growth import Growth
from tprnet.learning.lexicon import variant_entries, with_analogies
from tprnet.learning.pool import same_words
from tprnet.learning.recipes import Recipe
from tprnet.learning.rivals import find_rivals
from tprnet.tpr import SymbolEmbedding

_FIRST_SAMPLE = 400  # pairs of each tag
_SECOND_SAMPLE = 1500
_MISSED = 60  # pairs that the first grammar got wrong, at least, in the second sample


@dataclass(frozen=True)
class Fit:
    grammar: Grammar
    rivals: tuple[Rival, ...]
    curve: tuple[float, ...]
    derives_all: bool


@torch.no_grad()
def learn(data: Dataset, recipe: Recipe, seed: int, device: torch.device, show_progress: bool | None = None) -> Fit:
    random = np.random.default_rng(seed)
    symbols = SymbolEmbedding(data.inventory).to(device)
    variants = data.corpus.variants()
    shares = {row: len(group) * share for group in variants for row, share in group.items()}
    with steady(), Progress(show_progress, recipe.steps if recipe.loss == "blended" else None) as progress:

        def search(rows: np.ndarray) -> Growth:
            weights = np.array([shares.get(row, 1.0) for row in rows.tolist()])
            return Growth(data, rows, weights, np.isin(rows, list(shares)), symbols, recipe, random, progress)

        order = random.permutation(len(data))
        growth = search(_sample(data, order, len(data) if recipe.loss == "blended" else _FIRST_SAMPLE))
        partial = recipe.growth and _unseen(data, order[: 2 * len(growth.rows)], growth.rows) > 1
        grammar = growth.grow().grammar(rough=partial)  # settling would be wasted if a wider search replaces it
        right = _predicted(grammar, data, device)
        missed = order[~right[order]]
        if recipe.growth and grammar.has_pattern and _unseen(data, missed, growth.rows) > 1:
            wider = search(np.union1d(_sample(data, order, _SECOND_SAMPLE), _sample(data, missed, _MISSED)))
            wider.pool.add(growth.pool.rules)
            wider.curve = growth.curve
            second = wider.grow().grammar()
            if (now_right := _predicted(second, data, device)).sum() > right.sum():
                growth, grammar, right, partial = wider, second, now_right, False
        if partial and (settled := growth.grammar()) != grammar:
            grammar, right = settled, _predicted(settled, data, device)
        rivals = tuple(find_rivals(grammar, growth))
        varying = tuple(variant_entries(grammar, data, variants, device))
        grammar = with_analogies(grammar, data, right, random, device)
    return Fit(replace(grammar, lexicon=grammar.lexicon + varying), rivals, tuple(growth.curve), bool(right.all()))


def _sample(data: Dataset, order: np.ndarray, most: int) -> np.ndarray:
    """The first `most` different pairs of each tag, taking the rows in `order`."""
    corpus = data.corpus
    chosen: dict[str | None, dict[tuple[str, str], int]] = {}
    for row in order.tolist():
        pairs = chosen.setdefault(corpus.tags_at(row), {})
        if len(pairs) < most:
            key = spell(corpus.stems[row]), spell(corpus.outputs[row])
            pairs[key] = min(row, pairs.get(key, row))
        elif not corpus.tags:
            break
    return np.array(sorted(row for pairs in chosen.values() for row in pairs.values()))


def _unseen(data: Dataset, missed: np.ndarray, sampled: np.ndarray) -> int:
    """How many different pairs of `missed` are not among those `sampled`."""
    corpus = data.corpus
    wrong, seen = ({(*corpus[row], corpus.tags_at(row)) for row in rows.tolist()} for rows in (missed, sampled))
    return len(wrong - seen)


def _predicted(grammar: Grammar, data: Dataset, device: torch.device) -> Bool[np.ndarray, "row"]:
    network, tags = Network(grammar, data.inventory).to(device), data.corpus.tags
    right = np.zeros(len(data), dtype=bool)
    for rows in data.stems.buckets(network.batch_roles):
        stems = Reading.of(data.stems[rows], network.symbols)
        chosen = network.choose(stems, [tags[row] for row in rows] if tags else None, ())
        right[rows] = same_words(network.write(stems, chosen), data.outputs[rows].padded())
    return right
