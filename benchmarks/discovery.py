"""Finding the reduplicated words of seven word lists and a control. The data are not part of this project."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from benchmarks import harness
from benchmarks.harness import Record
from tprnet import discover, read_words

EDGES = (0.5, 0.7, 0.9, 0.99)  # of the bins of probability


def measure(name: str, folder: Path, device: str) -> Record:
    words = read_words(folder / name / "words.tsv")
    found = discover(words).words
    rows = (line.split("\t") for line in (folder / name / "gold.tsv").read_text(encoding="utf-8").splitlines()[1:])
    gold = {word: bases.split("|") for word, bases, *_ in rows}
    repeats = {word: re.sub(r"(..+)-?\1", r"\1", word, count=1) for word in words}

    def scores(bases: Mapping[str, str]) -> list[float]:
        hits = sum(word in gold for word in bases), sum(base in gold.get(word, ()) for word, base in bases.items())
        return [len(bases), *(round(2 * each / max(len(bases) + len(gold), 1), 4) for each in hits)]

    bins = np.zeros((len(EDGES), 3))
    for each in found:
        bins[np.searchsorted(EDGES, each.probability, side="right") - 1] += 1, each.probability, each.word in gold
    return {
        "words": len(words),
        "gold": len(gold),
        "discover": scores({each.word: each.base for each in found}),
        "repeat": scores({word: base for word, base in repeats.items() if base != word}),
        "bins": bins.round(2).tolist(),
    }


def report(records: list[Record]) -> str:
    sets, systems = [record for record in records if record["gold"]], ("discover", "repeat")

    def row(label: str, own: list[Record]) -> list[str]:
        return [label, *(f"{np.mean([r[system][at] for r in own]):.2f}" for system in systems for at in (1, 2))]

    rows = [*(row(record["cell"]["name"], [record]) for record in sets), row("**mean**", sets)]
    for control in (record for record in records if not record["gold"]):
        flagged = (cell for system in systems for cell in (control[system][0], ""))
        rows.append([f"{control['cell']['name']}: flagged, of {control['words']:,}", *map(str, flagged)])
    bins = zip(EDGES, np.sum([record["bins"] for record in records], axis=0), strict=True)
    promised = [
        [f"from {edge}", f"{n:,.0f}", f"{total / n:.2f}", f"{right / n:.2f}"] for edge, (n, total, right) in bins if n
    ]
    return "\n\n".join(
        [
            harness.table(["F1", "`discover`", "with the base right", "naive repeat", "with the base right"], rows),
            harness.table(["probability", "words", "mean probability", "share in the gold"], promised),
        ]
    )


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("folder", type=Path, help="a folder of folders, each with words.tsv and gold.tsv")
    options = parser.parse_args(arguments)
    cells = [{"name": path.parent.name} for path in sorted(options.folder.glob("*/gold.tsv"))]
    print(report(harness.run("discovery", measure, cells, options, folder=options.folder)))


if __name__ == "__main__":
    main()
