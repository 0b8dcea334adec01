"""Figure 5 of Nelson et al.: accuracy against alphabet size and against the longest stem."""

from benchmarks import harness
from benchmarks.harness import Record
from benchmarks.models import BASELINES
from benchmarks.synthetic import TRAIN, measure

ALPHABETS = [{"size": size, "longest": 9} for size in (10, 18, 26)]
LENGTHS = [{"size": 26, "longest": longest} for longest in range(5, 11)]
COLUMNS = ALPHABETS[:-1] + LENGTHS


def report(records: list[Record]) -> str:
    header = ["model", *(f"{column['size']} segments, 3–{column['longest']}" for column in COLUMNS)]
    rows = (
        [model, *(harness.number(harness.mean(harness.select(records, model=model, **c), "test")) for c in COLUMNS)]
        for model in harness.distinct(records, "model")
    )
    return harness.table(header, rows)


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--window", type=int, default=2, help="segments copied (footnote 7 also tries 3)")
    parser.add_argument("--wrong-sided", action="store_true", help="suffix the copy (footnote 7)")
    options = parser.parse_args(arguments)
    name = f"first-{options.window}" + "-wrong-sided" * options.wrong_sided
    cells = [
        {"model": model, "name": name, **column, "pairs": TRAIN, "seed": 0}
        for model in (*BASELINES, "tprnet")
        for column in (COLUMNS[:1] if options.quick else COLUMNS)
    ]
    print(report(harness.run("scaling", measure, cells, options, quick=options.quick)))


if __name__ == "__main__":
    main()
