"""The time and peak memory of each operation, through the API and the command line."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import harness, processes
from benchmarks.harness import Record
from benchmarks.processes import TPRNET
from tprnet import ReduplicationNet, read_corpus
from tprnet.transducers import Language, pattern

SHAPES = [
    *({"pairs": pairs, "longest": 9, "size": 26, "rules": 1} for pairs in (30, 1000, 100_000)),
    {"pairs": 1000, "longest": 60, "size": 26, "rules": 1},
    {"pairs": 1000, "longest": 9, "size": 50, "rules": 1},
    *({"pairs": pairs, "longest": 9, "size": 26, "rules": 4} for pairs in (1000, 100_000)),
]
STREAMED = (100_000, 1_000_000)
_PARSED = 20
_BY_FIRST_SEGMENT = {"ptk": "heavy-syllable", "mnŋ": "echo", "aeiouə": "infix"}  # else initial-cv


def measure(pairs: int, longest: int, size: int, rules: int, device: str) -> Record:
    def output(stem: str) -> object:
        conditioned = (name for firsts, name in _BY_FIRST_SEGMENT.items() if stem[0] in firsts and rules > 1)
        return pattern(next(conditioned, "initial-cv"))(stem)

    stems = Language(size, longest // 3, longest).stems(pairs, seed=11)
    api: Record = {}

    def timed(name: str, call: Callable[[], object]) -> None:
        started = time.perf_counter()
        call()
        api[name] = round(time.perf_counter() - started, 4)

    with tempfile.TemporaryDirectory() as folder:
        data, model, page, words = (Path(folder, name) for name in ("data.tsv", "model.json", "page.html", "stems.txt"))
        data.write_text("".join(f"{stem}\t{output(stem)}\n" for stem in stems), encoding="utf-8")
        words.write_text("\n".join(stems), encoding="utf-8")
        corpus, net = read_corpus(data), ReduplicationNet().to(device)
        ReduplicationNet().fit(pattern("infix").corpus(20)).report(page)  # late imports
        timed("read", lambda: read_corpus(data))
        timed("fit", lambda: net.fit(corpus))
        timed("predict", lambda: net.predict(stems))
        timed("log_prob", lambda: net.log_prob(corpus))
        timed("describe", net.describe)
        timed("parse", lambda: net.parse(list(corpus.outputs[:_PARSED])))
        timed("report", lambda: net.report(page))
        net.save(model)
        timed("load", lambda: ReduplicationNet.load(model))
        commands: dict[str, list[object]] = {
            "fit": ["fit", data, "-o", model],
            "predict": ["predict", model, "--file", words],
            "describe": ["describe", model],
            "parse": ["parse", model, *corpus.outputs[:_PARSED]],
            "report": ["report", model, "-o", page],
        }
        usages = {name: processes.checked([*TPRNET, *arguments]) for name, arguments in commands.items()}
    return {
        "accuracy": net.score(corpus),
        "api": api,
        "commands": {name: [round(u.seconds, 2), round(u.megabytes)] for name, u in usages.items()},
    }


def measure_start(repeats: int, streamed: list[int], device: str) -> Record:
    """Start-up against `import torch`, in interleaved runs; and memory while stems stream through."""
    with tempfile.TemporaryDirectory() as folder:
        model, words = Path(folder, "model.json"), Path(folder, "stems.txt")
        commands: dict[str, list[object]] = {
            "import torch": [sys.executable, "-c", "import torch"],
            "tprnet --help": [*TPRNET, "--help"],
            "tprnet fit amele": [*TPRNET, "fit", "amele", "-o", model],
        }
        rounds = [[processes.checked(command).seconds for command in commands.values()] for _ in range(repeats)]
        found: Record = {
            "start": dict(
                zip(commands, (round(statistics.median(c), 3) for c in zip(*rounds, strict=True)), strict=True)
            ),
            "stream": {},
        }
        text = "\n".join(Language().stems(min(streamed), seed=12)) + "\n"
        for count in streamed:
            words.write_text(text * (count // min(streamed)), encoding="utf-8")
            usage = processes.checked([*TPRNET, "predict", model, "--file", words])
            found["stream"][f"{count:,}"] = [round(usage.seconds, 2), round(usage.megabytes)]
    return found


def report(records: list[Record], starts: list[Record]) -> str:
    def label(cell: Record) -> str:
        return f"{cell['pairs']:,} pairs, to {cell['longest']} long, {cell['size']} segments, {cell['rules']} rule(s)"

    tables = []
    for first in records[:1]:
        rows = ([label(r["cell"]), *(f"{seconds:.3f}" for seconds in r["api"].values())] for r in records)
        tables.append(harness.table(["API, seconds", *first["api"]], rows))
        rows = ([label(r["cell"]), *(f"{s:.2f} s, {mb} MB" for s, mb in r["commands"].values())] for r in records)
        tables.append(harness.table(["command", *first["commands"]], rows))
    for record in starts:
        base = record["start"]["import torch"]
        rows = ([f"`{name}`", f"{seconds:.3f}", f"{seconds / base:.2f}"] for name, seconds in record["start"].items())
        tables.append(harness.table(["start-up", "median seconds", "ratio"], rows))
        tables.append(
            harness.table(
                ["stems through `tprnet predict`", "seconds", "peak MB"], ([n, *u] for n, u in record["stream"].items())
            )
        )
    return "\n\n".join(tables)
