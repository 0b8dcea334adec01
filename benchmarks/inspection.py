"""Is the description true, does `parse` find the stem, and do the suggested stems save a linguist's time?"""

import operator
import random

from benchmarks import harness
from benchmarks.harness import Record
from tprnet import ReduplicationNet, load_corpus
from tprnet.files.reading import BUNDLED
from tprnet.forms.segmenter import Form
from tprnet.grammar.probes import probe_stems
from tprnet.transducers import PATTERNS

_MOST_PAIRS = 40
SEEDS = 5


def agreement(net: ReduplicationNet) -> Record:
    """How often `analysis.apply` is `predict`: on the training stems, and on 2,000 generated ones."""
    analysis = net.describe()
    stems = [net.inventory.split(stem) for stem in net.training_pairs.stems]

    def share(tried: list[Form]) -> float:
        return sum(map(operator.eq, analysis.apply(tried), net.predict(tried))) / len(tried)

    generated = probe_stems(stems, net.inventory, 2000, seed=1)
    return {"agrees_training": share([*stems]), "agrees_generated": share([*generated])}


def measure_corpus(corpus: str, seed: int, device: str) -> Record:
    train, test = load_corpus(corpus).split(0.75, seed)
    net, test = ReduplicationNet().to(device).fit(train, seed), test[:200]
    parses = net.parse(list(test.outputs), n=1)
    first = sum(bool(found) and found[0].stem == stem for found, stem in zip(parses, test.stems, strict=True))
    return {"parsed": first / len(test), **agreement(net)}


def measure_asking(name: str, suggested: bool, seed: int, device: str) -> Record:
    """From 3 pairs, ask for one more stem of a 200-word list at a time, until accuracy on other stems is 0.99."""
    corpus = PATTERNS[name].corpus(700, seed=seed)
    answers, test = dict(corpus[:200]), corpus[200:]
    waiting = list(answers)
    random.Random(seed).shuffle(waiting)
    asked = [waiting.pop() for _ in range(3)]
    while len(asked) < _MOST_PAIRS:
        net = ReduplicationNet().to(device).fit([(stem, answers[stem]) for stem in asked], seed)
        if net.score(test) >= 0.99:
            break
        questions = net.describe().suggest(waiting, count=1) if suggested else []
        asked.append(waiting.pop(waiting.index(questions[0].stem) if questions else -1))
    return {"pairs": float(len(asked))}


def report(corpora: list[Record], asking: list[Record]) -> str:
    keys = ("agrees_training", "agrees_generated", "parsed")
    rows = [
        [name, *(harness.number(harness.mean(harness.select(corpora, corpus=name), key)) for key in keys)]
        for name in harness.distinct(corpora, "corpus")
    ]
    header = ["corpus", "`apply` is `predict`, training stems", "generated stems", "`parse` has the true stem first"]
    counts = []
    for label, suggested in (("suggested", True), ("random", False)):
        found = harness.select(asking, suggested=suggested)
        counts.append(
            [label, harness.number(harness.mean(found, "pairs"), 2), int(max((r["pairs"] for r in found), default=0))]
        )
    return (
        harness.table(header, rows)
        + "\n\n"
        + harness.table(["stems asked for", "mean pairs to reach 0.99", "most"], counts)
    )


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    corpora = [{"corpus": corpus, "seed": seed} for corpus in BUNDLED[::-1] for seed in range(10)]
    asking = [
        {"name": name, "suggested": how, "seed": seed}
        for name in PATTERNS
        for seed in range(SEEDS)
        for how in (True, False)
    ]
    most = 2 if options.quick else None
    print(
        report(
            harness.run("inspection", measure_corpus, corpora[:most], options),
            harness.run("asking", measure_asking, asking[:most], options),
        )
    )


if __name__ == "__main__":
    main()
