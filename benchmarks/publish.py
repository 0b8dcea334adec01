"""Rewrite the docs' tables and pictures from the stored results."""

import re
from pathlib import Path

from benchmarks import (
    ablation,
    alignment,
    corpora,
    discovery,
    export,
    figures,
    generalisation,
    gpu,
    harness,
    inspection,
    limits,
    lists,
    patterns,
    phonology,
    redtyp,
    scaling,
    sigmorphon,
    speed_features,
    speed_operations,
    speed_peers,
    tables,
    training,
)

DOCS = Path(__file__).parent.parent / "docs"
_BLOCK = re.compile(r"(<!-- results: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def blocks(results: Path = harness.RESULTS) -> dict[str, str]:
    """The text for each `<!-- results: NAME -->` block. Runs with other options than the docs' are left out."""

    def stored(name: str, /, **cell: object) -> list[harness.Record]:
        return harness.select(harness.stored(name, results), **cell)

    return {
        "corpora": corpora.report(stored("corpora")),
        "patterns": patterns.report(stored("patterns")),
        "tables": tables.report(stored("tables")),
        "scaling": scaling.report(stored("scaling", name="first-2")),
        "alignment": alignment.report(stored("alignment")),
        "generalisation": generalisation.report(stored("generalisation")),
        "redtyp": redtyp.report(stored("redtyp", last=400)),
        "attested": lists.report(stored("attested")),
        "fieldwork": lists.report(stored("fieldwork")),
        "calibration": lists.calibration(stored("attested") + stored("fieldwork")),
        "phonology": phonology.report(stored("phonology")),
        "ablation": ablation.report(stored("ablation")),
        "paper-recipe": training.report_recipe(stored("paper-recipe")),
        "own-loop": training.report_loop(stored("own-loop")),
        "discovery": discovery.report(stored("discovery")),
        "export": export.report(stored("export")),
        "features": speed_features.report(stored("speed-features")),
        "sigmorphon": sigmorphon.report(stored("sigmorphon", split="tst")),
        "inspection": inspection.report(stored("inspection"), stored("asking")),
        "peers": speed_peers.report(stored("speed-peers")),
        "operations": speed_operations.report(stored("speed-operations"), stored("speed-start")),
        "gpu": gpu.report(stored("gpu")),
        "limits": limits.report(stored("limits")),
    }


def filled(page: str, texts: dict[str, str]) -> str:
    return _BLOCK.sub(lambda block: f"{block[1]}{texts[block[2]]}\n{block[3]}", page)


def main() -> None:
    texts = blocks()
    for path in DOCS.glob("*.md"):
        path.write_text(filled(path.read_text(encoding="utf-8"), texts), encoding="utf-8")
    figures.draw_all(harness.RESULTS, DOCS / "figures")


if __name__ == "__main__":
    main()
