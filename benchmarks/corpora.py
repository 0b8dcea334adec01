"""The five corpora: tprnet, the paper's recipe and the baselines, over the same ten 3/4 splits."""

from collections.abc import Sequence

from benchmarks import harness
from benchmarks.harness import Record
from benchmarks.models import BASELINES, fit_and_score
from tprnet.files.reading import BUNDLED, load_corpus

MODELS = ("tprnet", "tprnet:single-rule", "tprnet:paper", *BASELINES, "gru+dot")
WILSON = {"english": 1.0, "english-shm": 0.80, "bengali": 1.0, "amele": 1.0, "ilokano": 0.9}  # train is 1.0 in each
SPLITS = 10


def measure(model: str, corpus: str, seed: int, quick: bool, device: str) -> Record:
    train, test = load_corpus(corpus)[: 24 if quick else None].split(0.75, seed)
    return fit_and_score(model, train, {"train": train, "test": test}, seed, device, quick)


def report(records: list[Record]) -> str:
    rows = []
    for corpus in (name for name in BUNDLED if harness.select(records, corpus=name)):
        rows.append([corpus, "Wilson, on his own list", "1.0", WILSON[corpus], "", ""])
        for model in MODELS:
            if found := harness.select(records, corpus=corpus, model=model):
                accuracies = (harness.with_interval(found, field) for field in ("train", "test"))
                seconds, size = harness.mean(found, "seconds"), harness.mean(found, "parameters")
                rows.append(["", model, *accuracies, harness.number(seconds, 2), harness.number(size, 0)])
    return harness.table(["corpus", "model", "train", "test", "CPU seconds", "parameters"], rows)


def main(arguments: list[str] | None = None, corpora: Sequence[str] = BUNDLED) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    cells = [
        {"model": model, "corpus": corpus, "seed": seed}
        for corpus in corpora
        for model in MODELS
        for seed in range(1 if options.quick else SPLITS)
    ]
    print(report(harness.run("corpora", measure, cells, options, quick=options.quick)))


if __name__ == "__main__":
    main()
