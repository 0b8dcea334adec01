"""The 57 transducers of RedTyp: train on each file's first 100 pairs. The data are not part of this project."""

import time
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import Record
from benchmarks.inspection import agreement
from benchmarks.models import fitted, row_accuracy
from tprnet import read_corpus


def measure(model: str, file: str, last: int, folder: Path, device: str) -> Record:
    corpus, started = read_corpus(folder / f"{file}.tsv"), time.process_time()
    net = fitted(model, corpus[:100], 0, device)
    seconds = time.process_time() - started
    return {
        "test": row_accuracy(net, corpus[100:last]),
        "seconds": seconds,
        "rules": len(net.model.grammar.rules),
        **agreement(net),
    }


def report(records: list[Record]) -> str:
    rows = []
    for model in harness.distinct(records, "model"):
        found = harness.select(records, model=model)
        misses = [f"{r['cell']['file'][:2]} ({r['test']:.2f})" for r in found if r["test"] < 0.95]
        agreeing = (harness.number(min(r[key] for r in found), 4) for key in ("agrees_training", "agrees_generated"))
        shown = ", ".join(misses) if len(misses) < 6 else len(misses)
        rows.append(
            [
                model,
                f"{len(found) - len(misses)} of {len(found)}",
                harness.number(harness.mean(found, "test")),
                shown,
                *agreeing,
                harness.number(harness.mean(found, "seconds"), 2),
            ]
        )
    return harness.table(
        ["model", "reach 0.95", "mean", "below 0.95", "least agreement, training", "generated", "mean CPU seconds"],
        rows,
    )


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("folder", type=Path, help="the folder of TSV files")
    parser.add_argument("--dev", action="store_true", help="test on rows 101 to 200 only")
    options = parser.parse_args(arguments)
    cells = [
        {"model": "tprnet", "file": path.stem, "last": 200 if options.dev else 400}
        for path in sorted(options.folder.glob("*.tsv"))[: 1 if options.quick else None]
    ]
    print(report(harness.run("redtyp", measure, cells, options, folder=options.folder)))


if __name__ == "__main__":
    main()
