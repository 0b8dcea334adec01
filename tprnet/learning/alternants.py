"""Stem alternants: a second form of a stem, which an irregular cell reveals and its other cells may share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from tprnet.forms.corpus import Corpus
from tprnet.forms.dataset import Dataset
from tprnet.forms.encoding import encode
from tprnet.forms.segmenter import Segments
from tprnet.grammar.inversion import guessed_stems
from tprnet.grammar.landmarks import Cut
from tprnet.grammar.prosody import annotate
from tprnet.grammar.rules import Entry
from tprnet.layers import Reading
from tprnet.learning.cell_links import AlternantLinks, train_links
from tprnet.learning.paradigms import Paradigms
from tprnet.learning.pool import same_words

_IRREGULAR = 0.05  # a cell is irregular if the gate gives it less than this
_MOST_CELLS, _LONGEST = 2000, 40  # the irregular cells that are looked into, and their outputs' segments
_MOST_GUESSES = 200  # for each cell and rule
_COMMON = 0.02  # the least share of a rule that is run backwards
_DROPPED = 0.3  # what a segment that an alternant lacks costs, beside one that it adds
_PRIOR = 0.3  # the L2 penalty on a link
_LEAST = 0.05  # the probability that a cell's likeliest output must have, to be built on an alternant


class Guess(NamedTuple):
    form: Segments
    row: int
    rule: int


def alternant_entries(
    lemmas: Paradigms, chances: Float[np.ndarray, "row"], usage: Float[Tensor, "option"], random: np.random.Generator
) -> Iterator[Entry]:
    """An entry for each cell that an alternant from the stem's other cells serves better than the stem does.

    `chances` are the gate's for each row, and `usage` is each option's mean share.
    """
    irregular = np.flatnonzero((chances < _IRREGULAR) & (lemmas.data.outputs.lengths <= _LONGEST))
    sources = _revealed(lemmas, np.sort(random.permutation(irregular)[:_MOST_CELLS]), chances, usage)
    if not sources:
        return
    stems, forms = zip(*sources, strict=True)
    count, tags = len(forms), range(len(lemmas.grammar.tags))
    # Each alternant is tried in every attested cell of its stem.
    seen = lemmas.observe(np.array(stems))
    others = _with_stems(lemmas, [forms[at] for at in seen.owner.tolist()], seen.rows)
    tried = others.observe(others.stem_of[np.unique(seen.owner.numpy(), return_index=True)[1]])
    plain, altered = lemmas.linked(seen), others.linked(tried)
    tag, right = others.tag_of, others.right(np.arange(len(seen.rows)))
    derived, regular = right.any(dim=1), torch.from_numpy(chances[seen.rows] >= _IRREGULAR)
    shown = torch.zeros(2, count, len(tags))
    for kind, only in enumerate((derived & ~regular, regular & ~derived)):
        shown[kind, seen.owner[only], tag[only]] = 1
    known = torch.tensor([[bool(cells - {each}) for each in tags] for cells in sources.values()])

    by_alternant = (altered[seen.owner] * right).sum(dim=1)
    odds = _odds(lemmas, shown, known, seen.owner, seen.rows, seen.chances(plain), by_alternant)
    stem_of = torch.from_numpy(np.unique(stems, return_inverse=True)[1])
    totals = torch.ones_like(odds).index_add(0, stem_of, odds)[stem_of]
    best: dict[tuple[int, int], float] = {}
    for at, cell in known.nonzero().tolist():
        options = lemmas.links.tag_of == cell
        shares = altered[at] * odds[at, cell] / totals[at, cell]
        least = best.get((stems[at], cell), max(float(plain[at, options].max() / totals[at, cell]), _LEAST))
        if (share := float(shares[options].max())) > least:
            best[stems[at], cell] = share
            yield lemmas.entry(stems[at], cell, shares, forms[at])  # it replaces any that came before


def _revealed(
    lemmas: Paradigms, rows: Int[np.ndarray, "cell"], chances: Float[np.ndarray, "row"], usage: Float[Tensor, "option"]
) -> dict[tuple[int, Segments], set[int]]:
    """For each of `rows`, the form nearest its stem from which it would be regular; with the tags that show each."""
    data = lemmas.data
    guesses = _confirmed(lemmas, [guess for row in rows.tolist() for guess in _guesses(lemmas, row, usage)])
    if not guesses:
        return {}
    forms, places = zip(*guesses, strict=True)
    scored: dict[int, list[tuple[float, Segments]]] = defaultdict(list)
    for seen in _with_stems(lemmas, forms, np.array(places)).batches():
        for guess, chance in zip(seen.rows.tolist(), seen.chances(seen.gated).tolist(), strict=True):
            form, row = guesses[guess]
            if chance > chances[row]:
                stem = data.stems.segments(row, data.inventory.segments)
                same = sum(block.size for block in SequenceMatcher(None, stem, form).get_matching_blocks())
                scored[row].append((np.log(chance) - (len(form) - same) - _DROPPED * (len(stem) - same), form))
    sources: dict[tuple[int, Segments], set[int]] = defaultdict(set)
    for row, options in sorted(scored.items()):
        sources[int(lemmas.stem_of[row]), max(options)[1]].add(int(lemmas.tag_of[row]))
    return sources


def _guesses(lemmas: Paradigms, row: int, usage: Float[Tensor, "option"]) -> Iterator[Guess]:
    data, links = lemmas.data, lemmas.links
    stem, word = (words.segments(row, data.inventory.segments) for words in (data.stems, data.outputs))
    places = annotate(stem, data.inventory)

    def lost(left: Cut, right: Cut) -> list[Segments]:
        return [stem[left.locate(places) : right.locate(places)]]

    for rule in links.rule_of[(links.tag_of == lemmas.tag_of[row]) & (usage > _COMMON)].tolist():
        forms = islice(guessed_stems(lemmas.grammar.rules[rule], word, data.inventory, lost), _MOST_GUESSES)
        yield from (Guess(form, row, rule) for form in dict.fromkeys(forms) if form and form != stem)


def _confirmed(lemmas: Paradigms, guesses: Sequence[Guess]) -> list[tuple[Segments, int]]:
    """The forms from which the network writes their rows' outputs."""
    data, network, right = lemmas.data, lemmas.network, np.zeros(len(guesses), dtype=bool)
    stems, _ = encode([guess.form for guess in guesses], data.inventory.segmenter, data.inventory.segments)
    rows, rules = np.array([guess[1:] for guess in guesses], dtype=int).reshape(-1, 2).T
    for batch in stems.buckets(network.batch_roles):
        reading = Reading.of(stems[batch], network.symbols)
        written = network.write(reading, torch.from_numpy(rules[batch]).to(reading.fillers.device))
        right[batch] = same_words(written, data.outputs[rows[batch]].padded())
    return list(dict.fromkeys(guess[:2] for guess in compress(guesses, right)))


def _with_stems(lemmas: Paradigms, forms: Sequence[Segments], rows: Int[np.ndarray, "row"]) -> Paradigms:
    """Some rows, with `forms` in place of their stems."""
    data, corpus = lemmas.data, lemmas.data.corpus.select(rows.tolist())
    stems, _ = encode(forms, data.inventory.segmenter, data.inventory.segments)
    changed = Dataset(Corpus(list(forms), corpus.outputs, corpus.tags), data.inventory, stems, data.outputs[rows])
    return Paradigms(lemmas.network, lemmas.links, changed)


def _odds(
    lemmas: Paradigms,
    shown: Float[Tensor, "2 alternant tag"],
    known: Bool[Tensor, "alternant tag"],
    alternant: Int[Tensor, "trial"],
    rows: Int[np.ndarray, "trial"],
    by_stem: Float[Tensor, "trial"],
    by_alternant: Float[Tensor, "trial"],
) -> Float[Tensor, "alternant tag"]:
    """Each alternant's odds against its stem, trained to predict each attested cell from the others."""
    links, tag = AlternantLinks(lemmas.links.parts), lemmas.tag_of[rows]
    _, first, row_of = map(torch.from_numpy, np.unique(rows, return_index=True, return_inverse=True))

    def likelihoods() -> Float[Tensor, "row"]:
        odds = (links(shown) * known)[alternant, tag]
        total = torch.ones(len(first)).index_add(0, row_of, odds)
        return by_stem[first].index_add(0, row_of, odds * by_alternant) / total + 1e-3

    train_links(links, likelihoods, _PRIOR)
    return links(shown) * known
