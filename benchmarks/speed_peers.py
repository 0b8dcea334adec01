"""CPU time to 0.99 from 1,000 pairs, and words predicted a second: tprnet and its peers, on one thread."""

import json
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.harness import Record
from tprnet import ReduplicationNet, read_corpus
from tprnet.baselines import EncoderDecoder
from tprnet.transducers import Language, pattern

PATTERNS = ("total", "initial-cv", "heavy-syllable", "echo", "two-syllables")
# Each peer runs in two settings, and its better figure counts.
PEERS = {"our GRU": ("gru+position", "gru+dot"), "yoyodyne": ("yoyodyne:0.001", "yoyodyne:0.003")}
TARGET = 0.99
_LANGUAGE = Language(26, 3, 12)
_MOST_SECONDS = 90  # and half of that for a real list


def measure(model: str, name: str, lists: dict[str, Path], yoyodyne: str | None, quick: bool, device: str) -> Record:
    size = 40 if quick else 1000
    if name in lists:
        train, test = read_corpus(lists[name]).split(0.75, 0)
        stems = list(map(str, islice(cycle(test.stems), 10 * size)))
    else:
        corpus = pattern(name).corpus(size + 300, _LANGUAGE, seed=7)
        train, test, stems = corpus[:size], corpus[size:], _LANGUAGE.stems(10 * size, seed=8)
    if model.startswith("yoyodyne"):
        job = {"train": list(train), "test": list(test), "stems": stems, "rate": float(model.partition(":")[2])}
        job |= {"target": TARGET, "most_seconds": 1 if quick else _MOST_SECONDS // (1 + (name in lists))}
        command = [str(yoyodyne), str(Path(__file__).with_name("yoyodyne_peer.py"))]
        return json.loads(
            subprocess.run(command, input=json.dumps(job), text=True, stdout=subprocess.PIPE, check=True).stdout
        )

    checking = 0.0

    def reached(baseline: EncoderDecoder) -> bool:
        """The peer is stopped by its test accuracy, which favours it; and the check's time is not counted."""
        nonlocal checking
        begun = time.process_time()
        done = quick or baseline.score(test) >= TARGET
        checking += time.process_time() - begun
        return done

    net: Any = ReduplicationNet() if model == "tprnet" else EncoderDecoder("gru", model.partition("+")[2])
    net.to(device)
    net.fit(pattern("infix").corpus(20), **({} if model == "tprnet" else {"until": lambda _: True}))  # late imports
    started = time.process_time()
    net.fit(train, **({} if model == "tprnet" else {"until": reached}))
    seconds = time.process_time() - started - checking
    started = time.process_time()
    net.predict(stems)
    rate = len(stems) / (time.process_time() - started)
    return {"seconds": seconds, "accuracy": net.score(test), "words_a_second": rate}


def report(records: list[Record]) -> str:
    fits, predictions = [], []
    for name in harness.distinct(records, "name"):
        for ours in harness.select(records, name=name, model="tprnet"):
            fit, rates = (
                [name, f"{ours['seconds']:.3f} s ({ours['accuracy']:.3f})"],
                [name, f"{ours['words_a_second']:,.0f}"],
            )
            for models in PEERS.values():
                runs = [record for model in models for record in harness.select(records, name=name, model=model)]
                if not runs:
                    fit, rates = [*fit, "–", "–"], [*rates, "–", "–"]
                    continue
                best = min(runs, key=lambda run: (-min(run["accuracy"], TARGET), run["seconds"]))
                fastest = max(run["words_a_second"] for run in runs)
                fit += [
                    f"{best['seconds']:.1f} s ({best['accuracy']:.3f})",
                    f"{best['seconds'] / ours['seconds']:.0f}×",
                ]
                rates += [f"{fastest:,.0f}", f"{ours['words_a_second'] / fastest:.0f}×"]
            fits.append(fit)
            predictions.append(rates)
    header = ["tprnet", *(cell for peer in PEERS for cell in (peer, "ratio"))]
    return (
        harness.table(["CPU time (accuracy)", *header], fits)
        + "\n\n"
        + harness.table(["words a second", *header], predictions)
    )
