"""Six languages of SIGMORPHON 2020 task 0, on the official splits. The data are not part of this project."""

import sys
import tempfile
from pathlib import Path

from benchmarks import harness, processes
from benchmarks.harness import Record
from benchmarks.models import row_accuracy
from tprnet import ReduplicationNet, read_corpus

LANGUAGES = ("tgl", "ceb", "hil", "mao", "mlg", "ood")
# Test accuracy. The three systems' figures are second-hand, from neubig/globalutility.
OTHERS = {
    "CULing-01-0": (73.8, 88.3, 96.2, 64.3, 99.2, 80.9),
    "deepspin-02-1": (67.2, 87.4, 95.4, 61.9, 100, 80.6),
    "uiuc-01-0": (75.1, 87.4, 96.6, 52.4, 100, 82.5),
    "the task's non-neural baseline": (38.7, 83.8, 62.2, 57.1, 100, 57.0),
}
_FIT = """
import sys, time
from tprnet import ReduplicationNet, read_corpus
corpus, started = read_corpus(sys.argv[1]), time.process_time()
net = ReduplicationNet().fit(corpus)
print(time.process_time() - started, file=sys.stderr)
net.save(sys.argv[2])
"""


def measure(language: str, split: str, folder: Path, device: str) -> Record:
    """The dev file is always scored, and the test file unless `split` is dev."""
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.json")
        usage = processes.checked([sys.executable, "-c", _FIT, folder / f"{language}.trn", model])
        net = ReduplicationNet.load(model).to(device)
    scores = {each: 100 * row_accuracy(net, read_corpus(folder / f"{language}.{each}")) for each in {"dev", split}}
    imports = float(usage.error.split()[-1]) / processes.torch_seconds()
    return {"test": scores[split], "dev": scores["dev"], "imports": imports, "megabytes": usage.megabytes}


def report(records: list[Record]) -> str:
    def ours(field: str) -> list[float]:
        return [harness.mean(harness.select(records, language=language), field) for language in LANGUAGES]

    scores = {"tprnet": ours("test"), **OTHERS, "tprnet, on the dev files": ours("dev")}
    rows = [
        [name, *(harness.number(value, 1) for value in (*row, sum(row) / len(row)))] for name, row in scores.items()
    ]
    rows += [
        [label, *(harness.number(value, places) for value in ours(field)), ""]
        for label, field, places in (("fit, in imports of torch", "imports", 1), ("peak MB", "megabytes", 0))
    ]
    return harness.table(["accuracy, %", *LANGUAGES, "mean"], rows)


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("folder", type=Path, help="the folder of .trn, .dev and .tst files")
    parser.add_argument("--dev", action="store_true", help="score the dev files")
    options = parser.parse_args(arguments)
    cells = [
        {"language": language, "split": "dev" if options.dev else "tst"}
        for language in LANGUAGES[: 1 if options.quick else None]
    ]
    print(report(harness.run("sigmorphon", measure, cells, options, folder=options.folder)))


if __name__ == "__main__":
    main()
