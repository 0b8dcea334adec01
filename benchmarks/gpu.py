"""The sizes from which a GPU pays: restarts, prediction and a baseline, on `--device` and on one CPU thread."""

import time
from collections.abc import Callable
from functools import partial

import torch

from benchmarks import harness
from benchmarks.harness import Record
from tprnet import Recipe, ReduplicationNet
from tprnet.baselines import EncoderDecoder
from tprnet.transducers import Language, pattern


def measure(quick: bool, device: str) -> Record:
    corpus = pattern("two-syllables").corpus(30 if quick else 1000)
    stems, most = Language().stems(100 if quick else 100_000), 1 if quick else None

    def seconds_on(where: str) -> dict[str, float]:
        net = ReduplicationNet().to(where).fit(corpus)
        jobs: dict[str, Callable[[], object]] = {"the default fit, 1,000 pairs": partial(net.blank().fit, corpus)}
        for restarts in (16, 32, 64, 256)[:most]:
            recipe = Recipe(restarts=restarts, steps=30, rounding=False, growth=False)
            jobs[f"30 steps of {restarts} restarts"] = partial(net.blank().fit, corpus, recipe=recipe)
        for count in (100, 1000, 10_000, 100_000)[:most]:
            jobs[f"predict {count:,} stems"] = partial(net.predict, stems[:count])
        jobs["300 steps of the attentive GRU"] = partial(EncoderDecoder(max_steps=most or 300).to(where).fit, corpus)
        return {name: min(_seconds(job) for _ in range(most or 3)) for name, job in jobs.items()}

    return {"cpu": seconds_on("cpu"), "device": seconds_on(device)}


def _seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return round(time.perf_counter() - started, 4)


def report(records: list[Record]) -> str:
    return "\n\n".join(
        harness.table(
            ["seconds, best of three", "one thread of its host", record["versions"]["on"]],
            ([name, f"{seconds:.3f}", f"{record['device'][name]:.3f}"] for name, seconds in record["cpu"].items()),
        )
        for record in records
    )


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    print(report(harness.run("gpu", measure, [{}], options, quick=options.quick)))


if __name__ == "__main__":
    main()
