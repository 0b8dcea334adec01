"""Each move and each source of proposals switched off in turn, and a plain aligner in place of gradient descent."""

import time
from pathlib import Path

import numpy as np
import torch

from benchmarks import harness, phonology
from benchmarks.aligner import Aligner
from benchmarks.harness import Record
from benchmarks.models import row_accuracy
from tprnet import Corpus, Recipe, ReduplicationNet, read_corpus
from tprnet.datasets.dataset import prepare
from tprnet.forms.inventory import Inventory
from tprnet.learning.fit import learn
from tprnet.learning.proposing.proposer import Proposer
from tprnet.learning.proposing.restarts import CHAINS

NOTHING, DESCENT = "nothing", "descent, for an aligner"
MOVES = "cut,affix,parting,variant,propose rule,drop case,replace rate,add tendencies,process,change,revise process,drop process,merge,exemption,digraph"
REMOVED = (NOTHING, DESCENT, *(chain.name for chain in CHAINS), *MOVES.split(","))
SEEDS, REAL_PAIRS, GENERATED_PAIRS = 3, 100, 20


def measure(without: str, seed: int, folders: list[Path], quick: bool, device: str) -> Record:
    """Each seed takes every other list, and its own split of it."""
    paths = sorted(path for folder in folders for path in folder.glob("*.tsv"))[seed % 2 :: 2]
    generated = (
        pattern.corpus(GENERATED_PAIRS + 200, seed) for pattern in list(phonology.PATTERNS.values())[seed % 2 :: 2]
    )
    sets = {
        "real": [read_corpus(path).split(0.6, seed) for path in paths],
        "generated": [(corpus[:GENERATED_PAIRS], corpus[GENERATED_PAIRS:]) for corpus in generated],
    }

    def fit(train: Corpus, test: Corpus) -> tuple[float, int]:
        data = prepare(train[:: len(train) // REAL_PAIRS + 1], Inventory())
        proposing = Aligner if without == DESCENT else Proposer
        found = learn(data, Recipe(without=(without,)), seed, torch.device(device), False, proposing)
        net = ReduplicationNet.from_grammar(found.grammar, inventory=found.data.inventory)
        return round(row_accuracy(net, test), 4), len(found.grammar.rules) + len(found.grammar.processes)

    started = time.process_time()
    results = {name: [fit(*split) for split in splits[: 1 if quick else None]] for name, splits in sets.items()}
    return {**results, "seconds": time.process_time() - started}


def report(records: list[Record]) -> str:
    def means(without: str, kind: str, column: int = 0) -> np.ndarray:
        own = sorted(harness.select(records, without=without), key=lambda record: record["cell"]["seed"])
        return np.array([np.mean([fit[column] for fit in record[kind]]) for record in own])

    rows: list[list[object]] = []
    for without in (each for each in REMOVED if harness.select(records, without=each)):
        changes = [means(without, kind) - means(NOTHING, kind) * (without != NOTHING) for kind in ("real", "generated")]
        shown = [
            f"{c.mean():.3f}" if without == NOTHING else f"{c.mean():+.3f} ± {c.std() / max(len(c) - 1, 1) ** 0.5:.3f}"
            for c in changes
        ]
        parts = np.mean([means(without, kind, 1) for kind in ("real", "generated")])
        rows.append(
            [
                without,
                *shown,
                f"{parts:.2f}",
                f"{harness.mean(harness.select(records, without=without), 'seconds'):.0f}",
            ]
        )
    return harness.table(["without", "real lists", "generated patterns", "rules and processes", "CPU seconds"], rows)


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="folders of TSV files")
    options = parser.parse_args(arguments)
    cells = [{"without": without, "seed": seed} for seed in range(SEEDS) for without in REMOVED]
    print(
        report(
            harness.run(
                "ablation",
                measure,
                cells[: 2 if options.quick else None],
                options,
                folders=options.folders,
                quick=options.quick,
            )
        )
    )


if __name__ == "__main__":
    main()
