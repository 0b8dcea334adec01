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
MOVES = (
    "cut,affix,parting,variant,propose rule,replace rate,add tendencies,"
    "process,change,revise process,drop process,merge,exemption,digraph"
)
REMOVED = (NOTHING, DESCENT, *(chain.name for chain in CHAINS), *MOVES.split(","))
KINDS = ("real lists", "RedTyp", "generated")
SEEDS, REAL_PAIRS, GENERATED_PAIRS = 3, 100, 20


def measure(without: str, seed: int, folders: list[Path], redtyp: list[Path], quick: bool, device: str) -> Record:
    """Each seed takes every third list, and its own split of it."""
    patterns = list(phonology.PATTERNS.values())[seed::SEEDS]
    generated = (pattern.corpus(GENERATED_PAIRS + 200, seed) for pattern in patterns)
    real, transduced = (sorted(path for each in own for path in each.glob("*.tsv")) for own in (folders, redtyp))
    sets = {
        "real lists": [read_corpus(path).split(0.6, seed) for path in real[seed::SEEDS]],
        "RedTyp": [read_corpus(path).split(0.2, seed) for path in transduced[seed::SEEDS]],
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
    def figures(without: str, kind: str) -> np.ndarray:
        own = sorted(harness.select(records, without=without), key=lambda record: record["cell"]["seed"])
        return np.array([fit for record in own for fit in record[kind]]).reshape(-1, 2).T

    kinds, rows = [kind for kind in KINDS if figures(NOTHING, kind).size], list[list[object]]()
    for without in (each for each in REMOVED if harness.select(records, without=each)):
        changes = [figures(without, kind)[0] - figures(NOTHING, kind)[0] * (without != NOTHING) for kind in kinds]
        shown = [f"{each.mean():+.3f} ± {each.std() / len(each) ** 0.5:.3f}" for each in changes]
        parts = sum(int(figures(without, kind)[1].sum()) for kind in kinds)
        seconds = sum(record["seconds"] for record in harness.select(records, without=without))
        rows.append([without, *(each[1:6] if without == NOTHING else each for each in shown), parts, f"{seconds:.0f}"])
    return harness.table(["without", *kinds, "rules and processes", "CPU seconds"], rows)


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="folders of TSV files")
    parser.add_argument("--redtyp", type=Path, nargs=1, default=[], metavar="FOLDER")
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
                redtyp=options.redtyp,
                quick=options.quick,
            )
        )
    )


if __name__ == "__main__":
    main()
