"""Training with no search: the paper's recipe without each addition, and a caller's own plain loop."""

import random
from dataclasses import replace
from typing import Any

import torch

from benchmarks import harness
from benchmarks.harness import Record
from tprnet import Corpus, Recipe, ReduplicationNet, load_corpus
from tprnet.datasets.dataset import prepare
from tprnet.files.reading import BUNDLED
from tprnet.forms.inventory import Inventory
from tprnet.transducers import PATTERNS

VARIANTS: dict[str, dict[str, Any]] = {
    "the recipe": {},
    "without the blur": {"blur": 0},
    "without the weights on roles": {"decay": 1},
    "without scoring by identity": {"by_identity": False},
    "without any warm-up": {"warm_up": 0},
    "with noise 0.02": {"noise": 0.02},
    "without counts that start on vowels": {"counts_vowels": False},
}
UNTUNED = range(10, 15)  # seeds; the corpora benchmark has 0 to 9
LOOPED = ("total", "initial-cv", "heavy-syllable", *BUNDLED)
FOUND = 0.8  # held-out accuracy from which a run has found the rule


def measure_recipe(variant: str, corpus: str, seed: int, quick: bool, device: str) -> Record:
    train, test = load_corpus(corpus).split(0.75, seed)
    recipe = replace(Recipe.named("paper"), **VARIANTS[variant])
    recipe = replace(recipe, steps=5) if quick else recipe
    return {"test": ReduplicationNet().to(device).fit(train, seed, recipe=recipe).score(test)}


def measure_loop(corpus: str, seed: int, quick: bool, device: str) -> Record:
    """The loop of docs/module.md."""
    data: Corpus = PATTERNS[corpus].corpus(160) if corpus in PATTERNS else load_corpus(corpus)
    (train, test), chance = data.split(0.75, 0), random.Random(seed)
    net = ReduplicationNet(prepare(train, Inventory()).inventory, seed=seed).to(device)
    optimiser = torch.optim.Adagrad(net.parameters(), lr=1.0)
    for _ in range(2 if quick else 60):
        optimiser.zero_grad()
        net.loss(chance.sample(list(train), 24)).backward()
        optimiser.step()
    rounded = net.rounded(train)
    return {"train": rounded.score(train), "test": rounded.score(test)}


def _found(records: list[Record]) -> str:
    return f"{sum(record['test'] >= FOUND for record in records)} of {len(records)}" if records else "–"


def report_recipe(records: list[Record]) -> str:
    rows = [[name, *(_found(harness.select(records, variant=name, corpus=c)) for c in BUNDLED)] for name in VARIANTS]
    means = (harness.mean(harness.select(records, variant="the recipe", corpus=corpus), "test") for corpus in BUNDLED)
    return harness.table(
        ["runs that find the rule", *BUNDLED], [["the recipe's mean accuracy", *map(harness.number, means)], *rows]
    )


def report_loop(records: list[Record]) -> str:
    found = [own for corpus in LOOPED if (own := harness.select(records, corpus=corpus))]
    rows = [
        [own[0]["cell"]["corpus"], _found(own), harness.number(max(own, key=lambda r: r["train"])["test"])]
        for own in found
    ]
    return harness.table(["data", "starts that find the rule", "accuracy of the start that fits best"], rows)


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    most = 1 if options.quick else None
    loops = [{"corpus": corpus, "seed": seed} for seed in range(10) for corpus in LOOPED]
    print(report_loop(harness.run("own-loop", measure_loop, loops[:most], options, quick=options.quick)), end="\n\n")
    cells = [{"variant": "the recipe", "corpus": corpus, "seed": seed} for corpus in BUNDLED for seed in UNTUNED]
    cells += [
        {"variant": v, "corpus": c, "seed": seed}
        for seed in UNTUNED[:3]
        for v in list(VARIANTS)[1:]
        for c in BUNDLED[1:]
    ]
    print(report_recipe(harness.run("paper-recipe", measure_recipe, cells[:most], options, quick=options.quick)))


if __name__ == "__main__":
    main()
