"""Figures 4 and 6 of Nelson et al.: attention and tprnet's alignment, against the 2-way transducer's origins."""

import numpy as np

from benchmarks import harness
from benchmarks.harness import Record
from benchmarks.models import fitted
from benchmarks.synthetic import TRAIN, dataset
from tprnet import ReduplicationNet
from tprnet.baselines import EncoderDecoder
from tprnet.transducers import pattern

EXAMPLES = {"two-syllables": "pastapo", "initial-cv": "pat"}
MODELS = ("srnn+position", "gru+position", "gru+dot", "tprnet")


def weights(net: ReduplicationNet | EncoderDecoder, stem: str) -> np.ndarray:
    """A row for each output segment, and a column for ⋊, each stem segment and ⋉."""
    if isinstance(net, EncoderDecoder):
        return net.attention_weights(stem)[:-1]
    return np.pad(net.explain(stem).alignment.values, ((0, 0), (1, 1)))


def measure(model: str, name: str, seed: int, quick: bool, device: str) -> Record:
    """Agreement is the share of output segments whose largest weight is on their origin, in words predicted rightly."""
    train, test = dataset(name, 26, 9, seed, quick)
    net, test = fitted(model, train[:TRAIN], seed, device, quick), test[:300]
    right = [stem for (stem, output), form in zip(test, net.predict(list(test.stems)), strict=True) if form == output]
    offsets = [weights(net, str(stem)).argmax(axis=1) - pattern(name).transducer.run(stem).origins for stem in right]
    distance = np.abs(np.concatenate(offsets)) if offsets else np.array([np.inf])
    example = {
        "output": net.predict(EXAMPLES[name]),
        "weights": weights(net, EXAMPLES[name]).astype(float).round(2).tolist(),
    }
    return {
        "accuracy": len(right) / len(test),
        "exact": float((distance == 0).mean()),
        "near": float((distance <= 1).mean()),
        **example,
    }


def report(records: list[Record]) -> str:
    rows = (
        [r["cell"]["name"], r["cell"]["model"], *(harness.number(r[key]) for key in ("accuracy", "exact", "near"))]
        for r in records
    )
    return harness.table(["pattern", "model", "accuracy", "on the origin", "within one segment"], rows)


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    cells = [
        {"model": model, "name": name, "seed": 0}
        for name in list(EXAMPLES)[: 1 if options.quick else None]
        for model in MODELS
    ]
    print(report(harness.run("alignment", measure, cells, options, quick=options.quick)))


if __name__ == "__main__":
    main()
