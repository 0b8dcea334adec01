"""Speed and memory, beside the peers. Run it on an otherwise idle machine."""

from benchmarks import harness, speed_operations, speed_peers


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--yoyodyne", metavar="PYTHON", help="the Python of a venv that has yoyodyne")
    parser.add_argument("--only", choices=("peers", "operations"))
    options = parser.parse_args(arguments)
    quick = options.quick
    if options.only != "operations":
        models = ["tprnet", *speed_peers.PEERS["our GRU"], *speed_peers.PEERS["yoyodyne"] * bool(options.yoyodyne)]
        cells = [
            {"model": model, "name": name} for name in speed_peers.PATTERNS[: 1 if quick else None] for model in models
        ]
        print(
            speed_peers.report(
                harness.run("speed-peers", speed_peers.measure, cells, options, yoyodyne=options.yoyodyne, quick=quick)
            )
        )
    if options.only != "peers":
        records = harness.run(
            "speed-operations", speed_operations.measure, speed_operations.SHAPES[: 1 if quick else None], options
        )
        start = {"repeats": 1 if quick else 9, "streamed": [100] if quick else list(speed_operations.STREAMED)}
        print(
            speed_operations.report(
                records, harness.run("speed-start", speed_operations.measure_start, [start], options)
            )
        )


if __name__ == "__main__":
    main()
