"""Speed and memory, beside the peers. Run it on an otherwise idle machine."""

from pathlib import Path

from benchmarks import harness, speed_features, speed_operations, speed_peers


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--yoyodyne", metavar="PYTHON", help="the Python of a venv that has yoyodyne")
    parser.add_argument("--lists", type=Path, nargs="+", default=[], help="real lists, to compare with the peers on")
    parser.add_argument("--only", choices=("peers", "operations", "features"))
    options = parser.parse_args(arguments)
    quick, most = options.quick, 1 if options.quick else None
    if options.only in (None, "peers"):
        models = ["tprnet", *speed_peers.PEERS["our GRU"], *speed_peers.PEERS["yoyodyne"] * bool(options.yoyodyne)]
        lists = {path.stem: path for path in options.lists}
        cells = [{"model": model, "name": name} for name in (*speed_peers.PATTERNS[:most], *lists) for model in models]
        fixed = {"lists": lists, "yoyodyne": options.yoyodyne, "quick": quick}
        print(speed_peers.report(harness.run("speed-peers", speed_peers.measure, cells, options, **fixed)))
    if options.only in (None, "features"):
        sizes = [100] if quick else speed_features.SIZES
        cells = [{"group": group, "size": size} for group in speed_features.GROUPS for size in sizes]
        print(speed_features.report(harness.run("speed-features", speed_features.measure, cells, options)))
    if options.only in (None, "operations"):
        records = harness.run("speed-operations", speed_operations.measure, speed_operations.SHAPES[:most], options)
        start = {"repeats": 1 if quick else 5, "streamed": [100] if quick else list(speed_operations.STREAMED)}
        print(
            speed_operations.report(
                records, harness.run("speed-start", speed_operations.measure_start, [start], options)
            )
        )


if __name__ == "__main__":
    main()
