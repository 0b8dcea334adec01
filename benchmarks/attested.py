"""Eighteen attested processes, by 4-fold cross-validation. The data are not part of this project."""

from pathlib import Path

from benchmarks import harness
from benchmarks.harness import Record
from benchmarks.models import fit_and_score
from tprnet.files.reading import read_corpus

MODELS = ("tprnet", "tprnet:single-rule", "gru+dot")
FOLDS = 4


def measure(model: str, file: str, fold: int, folder: Path, quick: bool, device: str) -> Record:
    train, test = read_corpus(folder / f"{file}.tsv").folds(FOLDS, seed=0)[fold]
    return fit_and_score(model, train, {"test": test}, 0, device, quick)


def report(records: list[Record]) -> str:
    def row(label: str, found: list[Record]) -> list[str]:
        scores = (harness.number(harness.mean(harness.select(found, model=model), "test")) for model in MODELS)
        slowest = max((record["seconds"] for record in harness.select(found, model="tprnet")), default=float("nan"))
        return [label, *scores, harness.number(slowest, 1)]

    rows = [row(file, harness.select(records, file=file)) for file in sorted(harness.distinct(records, "file"))]
    return harness.table(["file", *MODELS, "slowest tprnet fit, s"], [*rows, row("**all**", records)])


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("folder", type=Path, help="the folder of TSV files")
    parser.add_argument("--dev", action="store_true", help="run only the first fold")
    options = parser.parse_args(arguments)
    cells = [
        {"model": model, "file": path.stem, "fold": fold}
        for path in sorted(options.folder.glob("*.tsv"))
        for model in MODELS
        for fold in range(1 if options.dev or options.quick else FOLDS)
    ]
    print(report(harness.run("attested", measure, cells, options, folder=options.folder, quick=options.quick)))


if __name__ == "__main__":
    main()
