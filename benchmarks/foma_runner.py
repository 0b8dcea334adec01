"""Compiling a script with foma, and looking words up in the result."""

import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


class Compiled:
    """`folder` gets the script and its binary. `command` reads the script."""

    def __init__(self, script: str, folder: Path, command: str = "source", most_seconds: int = 120) -> None:
        (folder / "script").write_text(script, encoding="utf-8")
        self.binary, started = folder / "script.bin", time.perf_counter()
        steps = ["-e", f"{command} script", "-e", "print size", "-e", "save stack script.bin", "-s"]
        done = subprocess.run(["foma", *steps], cwd=folder, capture_output=True, timeout=most_seconds, check=True)
        said, self.seconds = (done.stdout + done.stderr).decode(errors="replace"), time.perf_counter() - started
        if re.search("(?i)error|warning", said):
            raise RuntimeError(said[-2000:])
        self.states, self.arcs = map(int, re.findall(r"(\d+) states?, (\d+) arcs?", said)[-1])

    def down(self, stems: Iterable[str]) -> dict[str, list[str]]:
        return self._looked_up(stems, "-i")

    def up(self, words: Iterable[str]) -> dict[str, list[str]]:
        return self._looked_up(words)

    def _looked_up(self, forms: Iterable[str], *options: str) -> dict[str, list[str]]:
        text = "".join(f"{form}\n" for form in forms)
        done = subprocess.run(
            ["flookup", *options, self.binary], input=text.encode(), capture_output=True, check=True, timeout=60
        )
        found: dict[str, list[str]] = defaultdict(list)
        for form, _, result in (line.partition("\t") for line in done.stdout.decode().split("\n") if line):
            found[form] += [result] * (result != "+?")
        return found
