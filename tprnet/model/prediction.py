"""Predicting outputs, ranking alternatives, and scoring given ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from tprnet.datasets.queries import Query
from tprnet.forms.segmenter import Form, spell
from tprnet.grammar.landmarks import Landmark
from tprnet.learning.proposing.descent import steady
from tprnet.model.batches import Batch, batches, known_tags
from tprnet.model.lacking import UNTRIED, untried
from tprnet.model.model import Model

_LEAST_SHARE = 1e-4


class Candidate(NamedTuple):
    output: Form
    probability: float


class Predictions(NamedTuple):
    outputs: list[Form]
    rules: np.ndarray  # the rule that each stem took
    new_segments: tuple[str, ...]
    disputed: list[int]  # the stems for which a rival writes something else, if that was asked
    untried: dict[int, Landmark]  # the stems that lack a landmark which every training stem has, if that was asked


@torch.no_grad()
def predict(model: Model, query: Query, check_rivals: bool = False, check_landmarks: bool = False) -> Predictions:
    """Run the network with the gate's best rule and each scanner's best cut, and decode O."""
    outputs, rules = np.empty(len(query.stems), dtype=object), np.zeros(len(query.stems), dtype=int)
    new: dict[str, None] = {}
    disputed: set[int] = set()
    missing: dict[int, Landmark] = {}
    with steady():
        for batch in batches(model, query, rivals=check_rivals):
            chosen = batch.chosen()
            outputs[batch.rows], rules[batch.rows] = batch.write(chosen), chosen.cpu().numpy()
            new |= dict.fromkeys(batch.new_segments)
            for number in np.unique(rules[batch.rows]).tolist() if check_landmarks else ():
                for cut, stems in untried(model, batch, number):
                    missing |= dict.fromkeys(batch.rows[stems & (rules[batch.rows] == number)].tolist(), cut)
            for number, rival in enumerate(model.rivals if check_rivals else ()):
                if rival.case < 0 and (takers := rules[batch.rows] == rival.rule).any():
                    differs = batch.write(number, model.rival_network) != outputs[batch.rows]
                    disputed.update(batch.rows[takers & differs].tolist())
            for gate, _ in model.rival_gates if check_rivals else ():
                differs = (
                    batch.write(gate(batch.stems, batch.tags, batch.spellings).argmax(dim=1)) != outputs[batch.rows]
                )
                disputed.update(batch.rows[differs].tolist())
    return Predictions(outputs.tolist(), rules, tuple(new), sorted(disputed), dict(sorted(missing.items())))


def listed_outputs(model: Model, query: Query) -> list[dict[str, float]]:
    """Each stem's outputs in the training data."""
    segmenter = model.network.inventory.segmenter
    stems = (
        segmenter.normal(s) if isinstance(s, str) and not segmenter.spaced else segmenter.key(s) for s in query.stems
    )
    return list(map(model.attested, stems, known_tags(model, query) or [None] * len(query.stems)))


def prefer_listed(model: Model, query: Query, outputs: list[Form]) -> list[Form]:
    """`outputs`, with the commonest attested output for each training stem."""
    found = zip(query.stems, outputs, listed_outputs(model, query), strict=True)
    return [shaped_like(model, stem, next(iter(listed))) if listed else output for stem, output, listed in found]


def shaped_like(model: Model, stem: Form, output: str) -> Form:
    inventory = model.network.inventory
    if isinstance(stem, str) and not inventory.segmenter.spaced:
        return output
    return inventory.segmenter.join_like(stem, inventory.split(output))


@torch.no_grad()
def candidates(model: Model, query: Query, listed: bool = False) -> list[list[Candidate]]:
    """Each stem's possible outputs, the prediction and the likeliest first.

    A rule's share is split with its rivals by their odds. A stem with several attested outputs has those,
    if the prediction is the commonest of them. With `listed`, every training stem has its attested outputs.
    """
    found: list[list[Candidate]] = [[] for _ in query.stems]
    with steady():
        for batch in batches(model, query, rivals=True):
            for row, ranked in zip(batch.rows, _ranked(model, batch), strict=True):
                found[row] = ranked
    for row, attested in enumerate(listed_outputs(model, query)):
        own = [Candidate(shaped_like(model, query.stems[row], output), share) for output, share in attested.items()]
        if own and not listed:
            predicted = found[row][0].output
            own.sort(key=lambda each: (-each.probability, each.output != predicted))
            own = own if len(own) > 1 and own[0].output == predicted else []
        found[row] = own or found[row]
    return found


def _ranked(model: Model, batch: Batch) -> list[list[Candidate]]:
    gated = batch.shares()
    others = [(gate(batch.stems, batch.tags, batch.spellings), odds) for gate, odds in model.rival_gates]
    mixed = sum((odds * each for each, odds in others), gated) / (1 + sum(odds for _, odds in others))
    shares, chosen = mixed.cpu().double().numpy(), gated.argmax(dim=1)
    totals: list[dict[Form, float]] = [{output: 0.0} for output in batch.write(chosen)]
    for number in np.flatnonzero(shares.max(axis=0) > _LEAST_SHARE).tolist():
        rivals = [(at, rival.odds) for at, rival in enumerate(model.rivals) if rival.rule == number and rival.case < 0]
        writers = [(model.network, number, 1.0), *((model.rival_network, at, odds) for at, odds in rivals)]
        share = shares[:, number] / sum(odds for _, _, odds in writers)
        if not model.grammar.rules[number].is_rounded:
            share = share * model.network.confidence(batch.stems, number)
        if lacks := [stems for _, stems in untried(model, batch, number)]:
            share = np.where(np.any(lacks, axis=0), UNTRIED * share, share)
        for network, at, odds in writers:
            for total, output, part in zip(totals, batch.write(at, network), share * odds, strict=True):
                if part > _LEAST_SHARE:
                    total[output] = total.get(output, 0.0) + float(part)
    listed = ([Candidate(*item) for item in total.items()] for total in totals)
    return [_in_order(first, sorted(rest, key=lambda each: -each.probability)) for first, *rest in listed]


def _in_order(first: Candidate, rest: list[Candidate]) -> list[Candidate]:
    """The prediction is the likeliest rule's. Outputs that outweigh it, by several rules together, tie with it."""
    tied, total = 1, first.probability
    while tied <= len(rest) and rest[tied - 1].probability > total / tied:
        tied, total = tied + 1, total + rest[tied - 1].probability
    return [*(Candidate(each.output, total / tied) for each in (first, *rest[: tied - 1])), *rest[tied - 1 :]]


@torch.no_grad()
def log_prob(model: Model, query: Query, outputs: Sequence[Form]) -> list[float]:
    found = np.zeros(len(outputs))
    with steady():
        for batch in batches(model, query, outputs):
            assert batch.outputs is not None
            found[batch.rows] = model.network.log_prob(batch.stems, batch.outputs, batch.shares()).cpu().numpy()
    return found.tolist()


def unexplained(model: Model, predictions: Sequence[Form]) -> list[int]:
    """The training rows that are not predicted, other than variants that a rule derives."""
    corpus = model.training
    wrong = [
        row for row, two in enumerate(zip(predictions, corpus.outputs, strict=True)) if spell(two[0]) != spell(two[1])
    ]
    varying = [row for row in wrong if len(model.attested(corpus.stems[row], corpus.tags_at(row))) > 1]
    derived = deriving_rules(model, varying)
    return [row for row in wrong if row not in derived]


@torch.no_grad()
def deriving_rules(model: Model, rows: Sequence[int]) -> dict[int, int]:
    """For those of some training rows that a rule with any share of the gate derives, the likeliest such rule."""
    corpus, found = model.training.select(rows), list[tuple[float, int, int]]()
    for batch in batches(model, Query.on(corpus)):
        shares = batch.shares()
        for number in shares.any(dim=0).nonzero()[:, 0].tolist():
            for at, form, share in zip(batch.rows, batch.write(number), shares[:, number].tolist(), strict=True):
                if share and spell(form) == spell(corpus.outputs[at]):
                    found.append((share, rows[at], number))
    return {row: number for _, row, number in sorted(found)}
