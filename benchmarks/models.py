"""The models that the experiments compare, by name."""

import time
from dataclasses import replace
from statistics import fmean
from typing import Any

from benchmarks.harness import Record
from tprnet import Recipe, ReduplicationNet
from tprnet.baselines import EncoderDecoder
from tprnet.datasets.corpus import Corpus
from tprnet.forms.segmenter import spell

# The paper's four, whose attention is its equation 3; then the dot-product kind.
BASELINES = ("srnn", "gru", "srnn+position", "gru+position")
DOT_PRODUCT = ("srnn+dot", "gru+dot")


def fitted(model: str, train: Corpus, seed: int, device: str, quick: bool = False) -> Any:
    """`tprnet`, `tprnet:RECIPE`, `CELL` or `CELL+ATTENTION`, trained with its default settings."""
    if model.startswith("tprnet"):
        recipe = Recipe.named(model.partition(":")[2] or "default")
        return ReduplicationNet().to(device).fit(train, seed, recipe=replace(recipe, steps=12) if quick else recipe)
    cell, _, attention = model.partition("+")
    baseline = EncoderDecoder(cell, attention or False)
    if quick:
        baseline.max_steps = 5
    return baseline.to(device).fit(train, seed)


def row_accuracy(net: Any, test: Corpus) -> float:
    """The share of the rows that are predicted exactly, as shared tasks count it: a stem's variants are each a row."""
    predicted = net.predict(list(test.stems), test.tags) if test.tags else net.predict(list(test.stems))
    return fmean(spell(ours) == spell(theirs) for ours, theirs in zip(predicted, test.outputs, strict=True))


def fit_and_score(
    model: str, train: Corpus, tests: dict[str, Corpus], seed: int, device: str, quick: bool = False
) -> Record:
    """Accuracy on each of `tests`, with the fit's CPU seconds and the model's size."""
    started = time.process_time()
    net = fitted(model, train, seed, device, quick)
    seconds = time.process_time() - started
    parameters = sum(parameter.numel() for parameter in net.parameters())
    return {
        **{name: row_accuracy(net, test) for name, test in tests.items()},
        "seconds": seconds,
        "parameters": parameters,
    }
