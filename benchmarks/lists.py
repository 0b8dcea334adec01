"""A folder of real lists, by 4-fold cross-validation: accuracy and calibration, then a fit on each whole list."""

import time
from pathlib import Path

import numpy as np

from benchmarks import harness, processes
from benchmarks.harness import Record
from benchmarks.models import fitted, row_accuracy
from tprnet.files.reading import read_corpus
from tprnet.forms.segmenter import spell

FOLDS, BINS, WHOLE = 4, 10, -1


def measure(model: str, file: str, fold: int, folder: Path, quick: bool, device: str) -> Record:
    corpus = read_corpus(folder / f"{file}.tsv")
    train, test = (corpus, corpus) if fold == WHOLE else corpus.folds(FOLDS, seed=0)[fold]
    started = time.process_time()
    net = fitted(model, train, 0, device, quick)
    seconds = time.process_time() - started
    if fold == WHOLE:
        analysis = net.describe()
        words = " ".join(
            line for line in str(analysis).splitlines() if not line.lstrip().startswith(("Exceptions", "Variation"))
        )
        sizes = {
            "rules": len(analysis.rules),
            "tendencies": len(analysis.grammar.tendencies),
            "words": len(words.split()),
        }
        return {"imports": seconds / (1 if quick else processes.torch_seconds()), **sizes}
    if model != "tprnet":
        return {"test": row_accuracy(net, test)}
    bins = np.zeros((BINS, 3))  # predictions, the sum of their probabilities, and those that are right
    for ((output, probability),), wanted in zip(net.predict(list(test.stems), n=1), test.outputs, strict=True):
        bins[min(int(BINS * probability), BINS - 1)] += 1, probability, spell(output) == spell(wanted)
    return {"test": row_accuracy(net, test), "bins": bins.round(3).tolist()}


def report(records: list[Record]) -> str:
    models = harness.distinct(records, "model")
    models.sort(key=lambda model: (model != "tprnet", model))

    def row(label: str, found: list[Record]) -> list[object]:
        folds, whole = [r for r in found if "test" in r], harness.select(found, fold=WHOLE)
        scores = (harness.number(harness.mean(harness.select(folds, model=model), "test")) for model in models)
        most = (max((record[key] for record in whole), default=np.nan) for key in ("rules", "words", "imports"))
        return [label, *scores, *map(harness.number, most, (0, 0, 1))]

    rows = [row(file, harness.select(records, file=file)) for file in sorted(harness.distinct(records, "file"))]
    header = ["file", *models, "rules", "words of description", "fit, in imports of torch"]
    return harness.table(header, [*rows, row("**mean, or most**", records)])


def calibration(records: list[Record]) -> str:
    count, promised, right = np.sum([record["bins"] for record in records if "bins" in record], axis=0).T
    figures = (
        f"{count.sum():,.0f}",
        f"{np.abs(promised - right).sum() / count.sum():.3f}",
        f"{right[-1] / count[-1]:.1%}",
    )
    return harness.table(["predictions", "expected calibration error", "right, of those above 0.9"], [figures])


def main(name: str, models: tuple[str, ...], description: str | None, arguments: list[str] | None) -> None:
    parser = harness.parser(description)
    parser.add_argument("folder", type=Path, help="the folder of TSV files")
    options = parser.parse_args(arguments)
    cells = [
        {"model": model, "file": path.stem, "fold": fold}
        for path in sorted(options.folder.glob("*.tsv"))
        for model in models
        for fold in range(WHOLE * (model == "tprnet"), 1 if options.quick else FOLDS)
    ]
    records = harness.run(name, measure, cells, options, folder=options.folder, quick=options.quick)
    print(f"{report(records)}\n\n{calibration(records)}")
