"""Thirty generated patterns with syllables, feet and processes, from 20 and from 50 pairs."""

import time

from benchmarks import harness, phonology_developed, phonology_later
from benchmarks.harness import Record
from benchmarks.models import fitted

HALVES = {"developed on": phonology_developed.PATTERNS, "written later": phonology_later.PATTERNS}
PATTERNS = {name: pattern for half in HALVES.values() for name, pattern in half.items()}
SIZES, SEEDS, TESTED = (20, 50), 5, 200


def measure(name: str, pairs: int, seed: int, device: str) -> Record:
    corpus, started = PATTERNS[name].corpus(pairs + TESTED, seed), time.process_time()
    net = fitted("tprnet", corpus[:pairs], seed, device)
    seconds = time.process_time() - started
    return {"test": net.score(corpus[pairs:]), "one_rule": float(len(net.model.grammar.rules) == 1), "seconds": seconds}


def report(records: list[Record]) -> str:
    def row(label: str, names: list[str]) -> list[str]:
        found = [record for record in records if record["cell"]["name"] in names]
        single = [record for record in found if PATTERNS[record["cell"]["name"]].one_rule]
        scores = (harness.mean(harness.select(found, pairs=size), "test") for size in SIZES)
        return [label, *map(harness.number, scores), harness.number(harness.mean(single, "one_rule"), 2)]

    rows = []
    for label, half in HALVES.items():
        rows += [*(row(name, [name]) for name in half), row(f"**{label}**", list(half))]
    header = ["pattern", *(f"from {size} pairs" for size in SIZES), "fits with one rule"]
    return harness.table(header, [*rows, row("**all**", list(PATTERNS))])


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    cells = [
        {"name": name, "pairs": size, "seed": seed} for seed in range(SEEDS) for name in PATTERNS for size in SIZES
    ]
    print(report(harness.run("phonology", measure, cells[:1] if options.quick else cells, options)))


if __name__ == "__main__":
    main()
