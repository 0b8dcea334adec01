"""Each stated limit, just below and just past, under a cap of 2 GB and two minutes of CPU."""

import random
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import harness, processes
from benchmarks.harness import Record
from benchmarks.processes import TPRNET
from tprnet import ReduplicationNet
from tprnet.forms import limits
from tprnet.transducers import Language, pattern


def _doubled(stems: Iterable[str]) -> str:
    return "".join(f"{stem}\t{stem}{stem}\n" for stem in stems)


def _stems(length: int, count: int = 30) -> list[str]:
    generator = random.Random(0)
    return ["".join(generator.choice("ptkmns" if at % 2 == 0 else "aiu") for at in range(length)) for _ in range(count)]


def _many_rows(count: int) -> str:
    parts = _stems(6, 1001)
    return _doubled(f"{parts[n // 1000]}{Language().consonants[n % 20]}{parts[n % 1000]}" for n in range(count))


# Each limit, the command that meets it, and the content of a file of a given size.
CASES: dict[str, tuple[int, str, Callable[[int], str]]] = {
    "training stem, segments": (limits.TRAINING_STEM, "fit", lambda n: _doubled(_stems(n))),
    "training stem, one segment repeated": (
        limits.TRAINING_STEM,
        "fit",
        lambda n: _doubled("a" * (n - k) for k in range(30)),
    ),
    "training stem, one long among 5,000": (
        limits.TRAINING_STEM,
        "fit",
        lambda n: _doubled([*Language().stems(5000), *_stems(n, 1)]),
    ),
    "training output, segments": (
        limits.TRAINING_OUTPUT,
        "fit",
        lambda n: "".join(f"{stem}\t{stem * 4}{'a' * (n - 800)}\n" for stem in _stems(200)),
    ),
    "different segments": (
        limits.INVENTORY,
        "fit",
        lambda n: _doubled("".join(chr(0x4E00 + (k + j * j) % n) for j in range(4)) for k in range(n)),
    ),
    "rows": (limits.ROWS, "fit", _many_rows),
    "file, bytes": (
        limits.FILE_BYTES,
        "fit",
        lambda n: (
            "".join(f"{s}\t{s}{s}\t{'x' * (n // 10_000 - 27)}\n" for s in _stems(8, 10_000)) + "\n" * (n % 10_000)
        ),
    ),
    "predicted stem, segments": (limits.PREDICTED_STEM, "predict", lambda n: "\n".join(_stems(n, 1000))),
    "explained stem, segments": (limits.PREDICTED_STEM, "explain", lambda n: _stems(n, 1)[0]),
    "words to search": (limits.DISCOVERY_WORDS, "discover", lambda n: "\n".join(Language(26, 6, 9).stems(n))),
    "word to search, letters": (limits.TRAINING_STEM, "discover", lambda n: "\n".join([*_stems(n, 1000), "a" * n])),
    "parsed word, segments": (limits.PREDICTED_WORD, "parse", lambda n: _stems(n, 1)[0]),
}


def measure(case: str, past: bool, device: str) -> Record:
    limit, command, content = CASES[case]
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data.txt"), Path(folder, "model.json")
        data.write_text(content(limit + past), encoding="utf-8")
        ReduplicationNet().fit(pattern("total").corpus(30)).save(model)
        given: dict[str, list[object]] = {"fit": [data, "-o", model], "discover": [data]}
        arguments = given.get(command, [model, "--file", data])
        usage = processes.run([*TPRNET, command, *arguments], most_bytes=2 * 10**9, most_seconds=120)
    outcome = (
        "works" if usage.status == 0 else "refused" if "the limit is" in usage.error else "FAILS: " + usage.error[-200:]
    )
    return {"outcome": outcome, "seconds": usage.seconds, "megabytes": usage.megabytes}


def report(records: list[Record]) -> str:
    rows = (
        [
            case,
            f"{CASES[case][0]:,}",
            *(
                f"{r['outcome']}: {r['seconds']:.1f} s, {r['megabytes']:,.0f} MB"
                for r in harness.select(records, case=case)
            ),
        ]
        for case in harness.distinct(records, "case")
    )
    return harness.table(["what", "limit", "at the limit", "one past it"], rows)


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    cells = [
        {"case": case, "past": past}
        for case in (["predicted stem, segments"] if options.quick else CASES)
        for past in (False, True)
    ]
    print(report(harness.run("limits", measure, cells, options)))


if __name__ == "__main__":
    main()
