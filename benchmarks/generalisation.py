"""Beyond the paper: accuracy against training size, on longer stems, and on unseen segments."""

from benchmarks import harness
from benchmarks.harness import Record
from benchmarks.models import BASELINES, fit_and_score
from benchmarks.synthetic import TRAIN, dataset
from tprnet.datasets.corpus import Corpus
from tprnet.transducers import Language, pattern

PATTERN, SIZE, LONGEST = "two-syllables", 26, 9
MODELS = (*BASELINES, "gru+dot", "tprnet")
SIZES = (5, 10, 30, 100, 300, 1000, TRAIN)
LENGTHS = (9, 10, 11, 12, 15, 20, 40)


def with_unseen_segments(name: str, count: int, seed: int) -> Corpus:
    """Pairs whose stems each hold a segment from outside the 26-segment training inventory."""
    known = Language(SIZE)
    corpus = pattern(name).corpus(3 * count, Language(SIZE + 10), seed)
    seen = {*known.vowels, *known.consonants}
    return corpus.select([row for row, stem in enumerate(corpus.stems) if not seen.issuperset(stem)][:count])


def measure(model: str, pairs: int, seed: int, quick: bool, device: str) -> Record:
    train, test = dataset(PATTERN, SIZE, LONGEST, seed, quick)
    count = 5 if quick else 300
    tests = {"test": test, "unseen": with_unseen_segments(PATTERN, count, seed + 1)}
    tests |= {f"length {n}": pattern(PATTERN).corpus(count, Language(SIZE, n, n), seed + 1) for n in LENGTHS}
    return fit_and_score(model, train[:pairs], tests, seed, device, quick)


def report(records: list[Record]) -> str:
    def row(model: str, columns: list[tuple[int, str]]) -> list[str]:
        found = (harness.mean(harness.select(records, model=model, pairs=pairs), field) for pairs, field in columns)
        return [model, *map(harness.number, found)]

    models = [model for model in MODELS if harness.select(records, model=model)]
    by_size = [(pairs, "test") for pairs in SIZES]
    beyond = [(TRAIN, field) for field in (*(f"length {n}" for n in LENGTHS), "unseen")]
    return "\n\n".join(
        [
            harness.table(["training pairs", *(f"{n:,}" for n in SIZES)], (row(m, by_size) for m in models)),
            harness.table(["stem length", *LENGTHS, "unseen segments"], (row(m, beyond) for m in models)),
        ]
    )


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    cells = [
        {"model": model, "pairs": pairs, "seed": seed}
        for model in MODELS
        for pairs in (SIZES[-1:] if options.quick else SIZES)
        for seed in range(3 if pairs <= 30 and model == "tprnet" else 1)
    ]
    print(report(harness.run("generalisation", measure, cells, options, quick=options.quick)))


if __name__ == "__main__":
    main()
