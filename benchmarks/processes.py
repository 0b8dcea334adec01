"""Running a command in a process of its own, for its time and its peak memory."""

import os
import resource
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

TPRNET = (sys.executable, "-m", "tprnet")
# A child's peak memory starts from its parent's, so a small Python stands between this process and the command.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Usage(NamedTuple):
    status: int
    seconds: float
    megabytes: float
    error: str


def run(command: Sequence[object], most_bytes: int | None = None, most_seconds: int = 600) -> Usage:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
        if most_bytes:
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))

    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(
        launch, capture_output=True, text=True, check=True, preexec_fn=limit, env={**os.environ, "OMP_NUM_THREADS": "1"}
    )
    status, seconds, peak = done.stdout.split()
    return Usage(int(status), float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), done.stderr)


@cache
def torch_seconds() -> float:
    """The CPU time of `import torch`, the unit that times are compared in: the least of three."""
    command = [sys.executable, "-c", "import time, torch; print(time.process_time())"]
    return min(float(subprocess.check_output(command, env={**os.environ, "OMP_NUM_THREADS": "1"})) for _ in range(3))


def checked(command: Sequence[object]) -> Usage:
    usage = run(command)
    if usage.status:
        raise RuntimeError(f"{command} failed: {usage.error}")
    return usage
