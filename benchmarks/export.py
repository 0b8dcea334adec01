"""Is the compiled foma script exactly `predict`? Each model is tried on 500 new stems within the script's bound."""

import re
import tempfile
import time
from pathlib import Path

from benchmarks import harness, phonology
from benchmarks.foma_runner import Compiled
from benchmarks.harness import Record
from tprnet import Corpus, InputError, ReduplicationNet, load_corpus, read_corpus
from tprnet.exporting.subject import runs
from tprnet.files.reading import BUNDLED
from tprnet.grammar.probes import probe_stems

STEMS = 500


def measure(group: str, name: str, redtyp: Path | None, device: str) -> Record:
    pairs: Corpus
    if group == "RedTyp":
        pairs = read_corpus(Path(redtyp or "", f"{name}.tsv"))[:100]
    else:
        pairs = load_corpus(name) if group == "bundled" else phonology.PATTERNS[name].corpus(50, 0)
    return checked(ReduplicationNet().to(device).fit(pairs), STEMS)


def checked(net: ReduplicationNet, count: int) -> Record:
    inventory, analysis = net.inventory, net.describe()
    seen = [inventory.split(stem) for stem in net.training_pairs.stems]

    longest = dict(sorted(run for stem in seen for run in runs(map(inventory.class_of, stem))))
    made_up = (s for s in probe_stems(seen, inventory, 4 * count, seed=7) if inventory.split(inventory.spell(s)) == s)
    stems = [
        inventory.spell(s)
        for s in made_up
        if all(size <= longest.get(kind, 0) for kind, size in runs(map(inventory.class_of, s)))
    ][:count]
    try:
        script, needs_stems = analysis.export("foma"), False
    except InputError:
        script, needs_stems = analysis.export("foma", stems), True
    wanted = {stem: inventory.segmenter.key(word) for stem, word in zip(stems, net.predict(stems), strict=True)}
    with tempfile.TemporaryDirectory() as folder:
        compiled, times = Compiled(script, Path(folder)), [time.perf_counter()]
        down, up = compiled.down(wanted), compiled.up(wanted.values())
        for forms in ([], [*wanted.values()] * 4):  # the first is the time to load
            times.append(time.perf_counter())
            compiled.up(forms)
        spent = (time.perf_counter() - times[2]) - (times[2] - times[1])
    return {
        "stems": len(stems),
        "wrong": [stem for stem, word in wanted.items() if set(down[stem]) != {word} or stem not in up[word]],
        "needs_stems": needs_stems,
        "flags": "flag-is-epsilon" in script,
        "listed": bool(re.search("Listed for", script)),
        "seconds": compiled.seconds,
        "states": compiled.states,
        "words_a_second": 4 * len(stems) / max(spent, 1e-3),
    }


def report(records: list[Record]) -> str:
    rows = []
    for group in harness.distinct(records, "group"):
        own = harness.select(records, group=group)
        states, rates = (sorted(record[key] for record in own) for key in ("states", "words_a_second"))
        counts = [
            sum(not r["wrong"] for r in own),
            *(sum(r[key] for r in own) for key in ("needs_stems", "listed", "flags")),
        ]
        sizes = f"{states[len(own) // 2]:,} ({states[-1]:,})", f"{rates[len(own) // 2]:,.0f} ({rates[0]:,.0f})"
        rows.append([group, len(own), *counts, f"{max(record['seconds'] for record in own):.1f}", *sizes])
    header = ["models", "scripts", "exact both ways", "need stems", "list words", "use flags", "slowest to compile, s"]
    return harness.table([*header, "states: median (most)", "look-ups a second: median (fewest)"], rows)


def main(arguments: list[str] | None = None) -> None:
    parser = harness.parser(__doc__)
    parser.add_argument(
        "--redtyp", type=Path, metavar="FOLDER", help="RedTyp's files, which are not part of this project"
    )
    options = parser.parse_args(arguments)
    redtyp = [path.stem for path in sorted(options.redtyp.glob("*.tsv"))] if options.redtyp else []
    groups = {"bundled": BUNDLED[::-1], "generated": list(phonology.PATTERNS), "RedTyp": redtyp}
    cells = [{"group": group, "name": name} for group, names in groups.items() for name in names]
    print(report(harness.run("export", measure, cells[: 1 if options.quick else None], options, redtyp=options.redtyp)))


if __name__ == "__main__":
    main()
