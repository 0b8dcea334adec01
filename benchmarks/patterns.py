"""Few pairs: twelve synthetic patterns from 10 and 30 pairs, on long stems, unseen segments, and with typos."""

import random

from benchmarks import harness
from benchmarks.generalisation import with_unseen_segments
from benchmarks.harness import Record
from benchmarks.models import fitted
from tprnet.datasets.corpus import Corpus
from tprnet.transducers import PATTERNS, Language

# Pairs, and the share of outputs that are corrupted.
CONDITIONS = ((10, 0.0), (30, 0.0), (100, 0.1), (1000, 0.1))
SEEDS = 5


def corrupted(corpus: Corpus, share: float, seed: int) -> Corpus:
    """Delete, insert or replace one segment in that share of the outputs."""
    generator, outputs = random.Random(seed), list(map(str, corpus.outputs))
    segments = sorted(set("".join(outputs)))
    for row in generator.sample(range(len(outputs)), round(share * len(outputs))):
        word = outputs[row]
        while outputs[row] == word:
            at, (removed, added) = generator.randrange(len(word)), generator.choice([(1, 0), (0, 1), (1, 1)])
            outputs[row] = word[:at] + generator.choice(segments) * added + word[at + removed :]
    return Corpus(corpus.stems, outputs)


def measure(model: str, name: str, pairs: int, typos: float, seed: int, device: str) -> Record:
    corpus = PATTERNS[name].corpus(pairs + 300, seed=seed)
    net = fitted(model, corrupted(corpus[:pairs], typos, seed), seed, device)
    tests = {
        "test": corpus[pairs:],
        "long": PATTERNS[name].corpus(50, Language(min_length=40, max_length=40), seed),
        "unseen": with_unseen_segments(name, 100, seed),
    }
    return {
        **{key: net.score(test) for key, test in tests.items()},
        "one_rule": float(len(net.model.grammar.rules) == 1),
    }


def report(records: list[Record]) -> str:
    rows = []
    for model in harness.distinct(records, "model"):
        for pairs, typos in CONDITIONS:
            if found := harness.select(records, model=model, pairs=pairs, typos=typos):
                means = (harness.number(harness.mean(found, key)) for key in ("test", "long", "unseen", "one_rule"))
                worst = min(
                    harness.mean(harness.select(found, name=name), "test") for name in harness.distinct(found, "name")
                )
                rows.append([model, f"{pairs:,}", f"{typos:.0%}", *means, harness.number(worst)])
    header = [
        "model",
        "pairs",
        "typos",
        "new stems",
        "40 segments",
        "unseen segments",
        "fits with one rule",
        "worst pattern",
    ]
    return harness.table(header, rows)


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    cells = [
        {"model": model, "name": name, "pairs": pairs, "typos": typos, "seed": seed}
        for model, conditions in (("tprnet", CONDITIONS), ("tprnet:unrounded", CONDITIONS[:2]))
        for pairs, typos in conditions
        for name in PATTERNS
        for seed in range(1 if pairs > 100 else SEEDS)
    ]
    print(report(harness.run("patterns", measure, cells[:1] if options.quick else cells, options)))


if __name__ == "__main__":
    main()
