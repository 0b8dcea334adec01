"""Accuracy on pairs that a model has not seen, with its errors."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import torch

from tprnet.datasets import scoring
from tprnet.datasets.corpus import Corpus
from tprnet.datasets.dataset import prepare
from tprnet.datasets.queries import Query
from tprnet.datasets.scoring import Error
from tprnet.errors import quietly, shown
from tprnet.forms.display import arrow, counted, some
from tprnet.forms.segmenter import Form, spell
from tprnet.learning.objective import refitted
from tprnet.model.model import Model
from tprnet.model.prediction import listed_outputs, predict

FEWEST_STEMS = 8  # from which a quarter is held out


@dataclass(frozen=True)
class Evaluation:
    label: str  # what was measured
    total: int  # stems, or a paradigm's cells
    errors: tuple[Error, ...]
    note: str = ""
    unit: str = "stem"
    new_cells: "Evaluation | None" = None  # a paradigm's second figure: new cells of known stems

    @property
    def accuracy(self) -> float:
        return 1 - len(self.errors) / self.total

    @property
    def summary(self) -> str:
        right = f"{self.total - len(self.errors):,} of {counted(self.total, self.unit)}"
        return f"{self.label}: {self.accuracy:.3f} ({right}{f'; {self.note}' if self.note else ''})."

    def __str__(self) -> str:
        wrong = (f"{arrow(e.stem, e.output, e.tags)}, not {spell(e.predicted)}" for e in self.errors[:5])
        missed = f"\n  Missed: {some(wrong, len(self.errors), '; ')}." if self.errors else ""
        return shown(self.summary + missed) + (f"\n{self.new_cells}" if self.new_cells else "")

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "accuracy": self.accuracy,
            "errors": [error._asdict() for error in self.errors],
            "new_cells": self.new_cells and self.new_cells.to_dict(),
        }


def evaluate(model: Model, corpus: Corpus, label: str = "Accuracy", count_seen: bool = True) -> Evaluation:
    """Score a fitted model, and say how many of the stems it was trained on."""
    cells, errors = scoring.score(
        lambda asked: predict(model, Query.on(asked)).outputs, corpus, model.network.inventory.segmenter
    )
    seen = count_seen and sum(map(bool, listed_outputs(model, Query.on(cells))))
    note = f"{seen:,} of them were in the training data" * bool(seen)
    return Evaluation(label, len(cells), tuple(errors), note, "cell" if corpus.tags else "stem")


def held_out(fit: Callable[[Corpus], Model], corpus: Corpus, seed: int, folds: int | None = None) -> Evaluation:
    """Fit on three quarters of the stems and score the rest, or cross-validate. A paradigm is also split by cell."""
    corpus = corpus.attested()
    stems = _held_out(fit, corpus, seed, folds, "stem")
    if len(set(zip(corpus.stems, corpus.tags or (), strict=False))) <= len(set(corpus.stems)):
        return stems
    cells = replace(_held_out(fit, corpus, seed, folds, "cell"), label="On new cells of known stems")
    return replace(stems, label="Held-out accuracy on new stems", new_cells=cells if cells.total else None)


def bits(model: Model, corpus: Corpus) -> float:
    """The number that a fit lowers, for this model's rules with their rates fitted to `corpus`."""
    network = model.network
    with torch.no_grad():
        return refitted(network.export(), prepare(corpus, network.inventory), network.symbols.fillers.device).bits


def is_training(model: Model, corpus: Corpus) -> bool:
    """Whether a corpus holds the model's training pairs and no others."""
    normal = model.network.inventory.segmenter.normal
    given, known = ({(normal(spell(s)), normal(spell(o))) for s, o in c.attested()} for c in (corpus, model.training))
    return given == known


def can_hold_out(corpus: Corpus) -> bool:
    return len(set(map(spell, corpus.stems))) >= FEWEST_STEMS


def _held_out(
    fit: Callable[[Corpus], Model], corpus: Corpus, seed: int, folds: int | None, by: Literal["stem", "cell"]
) -> Evaluation:
    errors: list[Error] = []
    total = 0
    for train, test in corpus.folds(folds, seed, by) if folds else [corpus.split(0.75, seed, by)]:
        if by == "cell":
            known = set(train.stems)
            test = test.select([row for row, stem in enumerate(test.stems) if stem in known])
        if test:
            with quietly():
                score = _score_known_tags(fit(train), test)
            errors, total = errors + score.errors, total + len(score.cells)
    note = f"{folds}-fold cross-validation by {by}" if folds else f"a second fit, on the other 3/4 of the {by}s"
    return Evaluation("Held-out accuracy", total, tuple(errors), note, "cell" if corpus.tags else "stem")


def _score_known_tags(model: Model, test: Corpus) -> scoring.Score:
    """A cell whose tags the training part lacked gets no output."""

    def outputs(asked: Corpus) -> list[Form]:
        known = {None, *model.grammar.tags}
        rows = [row for row in range(len(asked)) if asked.tags_at(row) in known]
        found = dict(zip(rows, predict(model, Query.on(asked.select(rows))).outputs, strict=True))
        return [found.get(row, "") for row in range(len(asked))]

    return scoring.score(outputs, test, model.network.inventory.segmenter)
