"""Tables 1 and 2 of Nelson et al.: three patterns on a small and a large language."""

from benchmarks import harness
from benchmarks.harness import Record
from benchmarks.models import BASELINES, DOT_PRODUCT
from benchmarks.synthetic import LANGUAGES, TRAIN, measure

PATTERNS = ("two-syllables", "wrong-sided", "total")
# For each pattern, small then large.
PAPER = {
    "srnn": (0.107, 0.000, 0.001, 0.000, 0.046, 0.000),
    "gru": (0.787, 0.234, 0.682, 0.236, 0.705, 0.211),
    "srnn+position": (0.997, 0.990, 0.995, 0.994, 0.999, 0.985),
    "gru+position": (1.000, 1.000, 1.000, 1.000, 0.999, 0.995),
}
ROWS = [*((model, TRAIN) for model in (*BASELINES, *DOT_PRODUCT, "tprnet")), ("tprnet", TRAIN // 100)]
COLUMNS = [
    {"name": name, "size": size, "longest": longest} for name in PATTERNS for size, longest in LANGUAGES.values()
]


def report(records: list[Record]) -> str:
    def cell(model: str, pairs: int, column: int) -> str:
        ours = harness.mean(harness.select(records, model=model, pairs=pairs, **COLUMNS[column]), "test")
        return harness.number(ours) + (f" ({PAPER[model][column]:.3f})" if model in PAPER else "")

    header = ["model", "pairs", *(f"{name}, {language}" for name in PATTERNS for language in LANGUAGES)]
    return harness.table(header, ([m, f"{n:,}", *(cell(m, n, c) for c in range(len(COLUMNS)))] for m, n in ROWS))


def main(arguments: list[str] | None = None) -> None:
    options = harness.parser(__doc__).parse_args(arguments)
    columns = COLUMNS[:1] if options.quick else COLUMNS
    cells = [{"model": model, **column, "pairs": pairs, "seed": 0} for model, pairs in ROWS for column in columns]
    print(report(harness.run("tables", measure, cells, options, quick=options.quick)))


if __name__ == "__main__":
    main()
