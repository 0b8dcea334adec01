"""Running an experiment's cells in parallel, storing each as it finishes so that a run resumes."""

import argparse
import contextlib
import json
import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from scipy import stats

import tprnet
from tprnet.errors import quietly

RESULTS = Path(__file__).parent / "results"
Record = dict[str, Any]


def parser(description: str | None) -> argparse.ArgumentParser:
    """The options that every experiment takes."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--quick", action="store_true", help="a tiny size, to see that it runs")
    options.add_argument("--jobs", type=int, default=1, help="cells run at once")
    options.add_argument("--models", nargs="+", help="run only these models")
    options.add_argument("--fresh", action="store_true", help="run stored cells again")
    options.add_argument("--results", type=Path, help="the folder of stored cells")
    options.add_argument("--device", default="cpu", help="a torch device, such as cuda")
    options.add_argument("--dask", metavar="ADDRESS", help="a Dask scheduler, or 'local'")
    return options


def folder(options: argparse.Namespace) -> Path:
    return options.results or (RESULTS / "quick" if options.quick else RESULTS)


def stored(name: str, results: Path = RESULTS) -> list[Record]:
    """An experiment's finished cells. A line cut short by a kill is passed over."""
    path = results / f"{name}.jsonl"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    records = []
    for line in lines:
        with contextlib.suppress(json.JSONDecodeError):
            records.append(json.loads(line))
    return records


def run(
    name: str, measure: Callable[..., Record], cells: Sequence[Record], options: argparse.Namespace, **fixed: Any
) -> list[Record]:
    """Call `measure(**cell, **fixed, device=...)` for each cell that is not stored; return the cells' records."""
    results = folder(options)
    wanted = [cell for cell in cells if not options.models or cell.get("model") in options.models]
    records = [record for record in stored(name, results) if not (options.fresh and record["cell"] in wanted)]
    missing = [cell for cell in wanted if all(record["cell"] != cell for record in records)]
    if missing:
        results.mkdir(parents=True, exist_ok=True)
        path = results / f"{name}.jsonl"
        path.write_text("".join(map(_line, records)), encoding="utf-8")
        tasks = (joblib.delayed(_measured)(measure, cell, {**fixed, "device": options.device}) for cell in missing)
        with _backend(options):
            finished = joblib.Parallel(options.jobs, return_as="generator_unordered", batch_size=1)(tasks)
            for done, record in enumerate(finished, 1):
                with path.open("a", encoding="utf-8") as file:
                    file.write(_line(record))
                records.append(record)
                print(f"{name} {done}/{len(missing)}: {record['cell']}", file=sys.stderr, flush=True)
    return [record for cell in cells for record in records if record["cell"] == cell]


def select(records: Iterable[Record], **cell: Any) -> list[Record]:
    return [record for record in records if all(record["cell"].get(key) == value for key, value in cell.items())]


def distinct(records: Iterable[Record], key: str) -> list[Any]:
    return list(dict.fromkeys(record["cell"][key] for record in records))


def mean(records: Sequence[Record], field: str) -> float:
    return float(np.mean([record[field] for record in records])) if records else float("nan")


def with_interval(records: Sequence[Record], field: str) -> str:
    """The mean, and the half-width of its 95% Student interval."""
    values = [record[field] for record in records]
    if len(values) < 2:
        return number(mean(records, field))
    return f"{np.mean(values):.3f} ± {stats.t.ppf(0.975, len(values) - 1) * stats.sem(values):.3f}"


def number(value: float, places: int = 3) -> str:
    return "–" if np.isnan(value) else f"{value:,.{places}f}"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def versions(device: str = "cpu") -> Record:
    hardware = platform.processor() or platform.machine()
    if device.startswith("cuda"):
        hardware = torch.cuda.get_device_name(device)
    elif os.path.exists("/proc/cpuinfo"):
        hardware = next(iter(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())), hardware)
    return {
        "tprnet": tprnet.__version__,
        "torch": torch.__version__,
        "python": platform.python_version(),
        "on": hardware,
    }


def _line(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def _measured(measure: Callable[..., Record], cell: Record, fixed: Record) -> Record:
    torch.set_num_threads(1)
    with quietly():
        figures = measure(**cell, **fixed)
    rounded = {key: round(value, 5) if isinstance(value, float) else value for key, value in figures.items()}
    return {"cell": cell, **rounded, "versions": versions(fixed["device"])}


@contextlib.contextmanager
def _backend(options: argparse.Namespace) -> Iterator[None]:
    if not options.dask:
        yield
        return
    from distributed import Client

    local = {"n_workers": options.jobs, "threads_per_worker": 1, "dashboard_address": None}
    with Client(**local) if options.dask == "local" else Client(options.dask), joblib.parallel_config("dask"):
        yield
