"""The time of each reader, export and script, and of `discover`, `parse`, processes and paradigms."""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import harness, phonology, processes
from benchmarks.harness import Record
from tprnet import ReduplicationNet, discover, load_corpus, read_words
from tprnet.transducers import Language, pattern

Job = Callable[[], object] | list[object]  # a call, or a command's arguments
_CLDF = "http://cldf.clld.org/v1.0/terms.rdf#"
# Each format's opening, a word in it, and its close.
_FORMATS = {
    "txt": ("", "{0} {0}.\n", ""),
    "tsv": ("word\tcount\n", "{}\t1\n", ""),
    "lift": (
        "<lift>",
        '<entry><lexical-unit><form lang="x"><text>{}</text></form></lexical-unit></entry>\n',
        "</lift>",
    ),
    "flextext": ("<document>", '<words><word><item type="txt" lang="x">{}</item></word></words>\n', "</document>"),
    "sfm": ("", "\\lx {}\n\\ge thing\n\n", ""),
    "eaf": (
        '<ANNOTATION_DOCUMENT><TIER TIER_ID="tx">',
        "<ANNOTATION_VALUE>{}</ANNOTATION_VALUE>\n",
        "</TIER></ANNOTATION_DOCUMENT>",
    ),
    "conllu": ("", "1\t{}" + "\t_" * 8 + "\n\n", ""),
    "csv": ("ID,Form\n", "{0},{0}\n", ""),
}
_SIGNS = {
    "Devanagari": "क का कि मु रो ती ले पा नू सी",
    "kana": "か き く た と な ま み ら ろ",
    "Hangul": "가 나 달 로 민 보 산 수 진 코",
    "Cyrillic": "ка ми ту ро ле па ну си",
}


def _words(count: int) -> list[str]:
    stems = Language(26, 4, 10).stems(count, seed=21)
    return [
        str(pattern(("total", "initial-cv")[at % 2])(stems[at - 1])) if at % 25 == 1 else s
        for at, s in enumerate(stems)
    ]


def _reading(size: int, folder: Path) -> Iterator[tuple[str, Job]]:
    words = _words(size)
    for suffix, (opening, entry, close) in _FORMATS.items():
        (path := folder / f"words.{suffix}").write_text(
            opening + "".join(map(entry.format, words)) + close, encoding="utf-8"
        )
        yield f"read {suffix}", partial(read_words, path)
    columns = [{"name": name, "propertyUrl": _CLDF + name.lower()} for name in ("ID", "Form")]
    table = {"url": "words.csv", "dc:conformsTo": f"{_CLDF}FormTable", "tableSchema": {"columns": columns}}
    (folder / "metadata.json").write_text(json.dumps({"dc:conformsTo": f"{_CLDF}Wordlist", "tables": [table]}))
    yield "read CLDF", partial(read_words, folder / "metadata.json")
    yield "discover", partial(discover, words)
    yield "`tprnet discover`", ["discover", folder / "words.tsv", "-o", folder / "pairs.xlsx"]
    text = " ".join(random.Random(0).choices(words[:10_000], k=size))
    (folder / "text.txt").write_text(f"{text}\n" * 100, encoding="utf-8")
    yield "`tprnet discover`, 100 tokens for each", ["discover", folder / "text.txt"]


def _applying(size: int, folder: Path) -> Iterator[tuple[str, Job]]:
    net, model = ReduplicationNet().fit(load_corpus("ilokano")), folder / "model.json"
    stems = Language(22, 4, 10, False, False).stems(size, seed=22)
    words = net.predict(stems)
    net.save(model)
    for name, forms in (("stems", stems), ("words", words)):
        (folder / name).write_text("\n".join(map(str, forms)), encoding="utf-8")
    yield "predict", partial(net.predict, stems)
    yield "parse, with as many stems", partial(net.parse, words, stems=stems)
    yield "parse a tenth, with no stems", partial(net.parse, words[: size // 10])
    yield "`tprnet parse --stems`", ["parse", model, "--file", folder / "words", "--stems", folder / "stems"]
    yield "`tprnet predict -o`", ["predict", model, "--file", folder / "stems", "-o", folder / "out.xlsx"]
    for to in ("foma", "lexc", "flex", "latex", "markdown"):
        yield f"export {to}", partial(net.describe().export, to, stems)
    yield "`tprnet export --to foma`", ["export", model, "--to", "foma", "--stems", folder / "stems"]
    corpus = phonology.PATTERNS["nasal substitution"].corpus(size + 50, 23)
    net = ReduplicationNet().fit(corpus[:50])
    yield "predict, with two processes", partial(net.predict, corpus.stems)
    bare = ReduplicationNet.from_grammar(replace(net.model.grammar, processes=()), corpus[:50])
    yield "the same without them", partial(bare.predict, corpus.stems)
    for script, signs in _SIGNS.items():
        stems = ["".join(random.Random(at).choices(signs.split(), k=2 + at % 5)) for at in range(size)]
        net = ReduplicationNet()
        yield f"fit a tenth, {script}", partial(net.fit, [(stem, f"{stem}-{stem}") for stem in stems[: size // 10]])
        yield f"predict, {script}", partial(net.predict, stems)


def _paradigm(size: int, folder: Path) -> Iterator[tuple[str, Job]]:
    stems, affixes = Language().stems(30, seed=24), Language(22, 2, 4).stems(size // 166 + 1, seed=25)
    rows = [
        (s, s[: 2 * (n % 3 == 0)] + s + affix, f"V;T{n}")
        for n, affix in enumerate(affixes[1:] or affixes)
        for s in stems
    ]
    yield "fit 30 stems, in a cell for every 166", partial(ReduplicationNet().fit, rows)


GROUPS = {"reading": _reading, "applying": _applying, "paradigm": _paradigm}
SIZES = (10_000, 100_000)


def measure(group: str, size: int, device: str) -> Record:
    """CPU seconds for a call; seconds and peak megabytes for a command."""
    found: Record = {}
    discover(_words(100))  # late imports
    with tempfile.TemporaryDirectory() as folder:
        for name, job in GROUPS[group](size, Path(folder)):
            started = time.process_time()
            if isinstance(job, list):
                usage = processes.checked([*processes.TPRNET, *job]) if size in SIZES else None
                found[name] = [round(usage.seconds, 2), round(usage.megabytes)] if usage else [0]
            else:
                job()
                found[name] = [round(time.process_time() - started, 3)]
    return {"times": found, "torch": processes.torch_seconds() if size in SIZES else 0.0}


def report(records: list[Record]) -> str:
    sizes, rows = harness.distinct(records, "size"), dict[str, list[str]]()
    for record in sorted(records, key=lambda each: (list(GROUPS).index(each["cell"]["group"]), each["cell"]["size"])):
        for name, (seconds, *peak) in record["times"].items():
            rows.setdefault(name, []).append(f"{seconds:.2f}" + "".join(f" ({each} MB)" for each in peak))
    unit = ["`import torch`", *[f"{min(record['torch'] for record in records):.2f}"] * len(sizes)]
    return harness.table(
        ["seconds", *(f"{size:,} words" for size in sorted(sizes))],
        [unit, *([name, *cells] for name, cells in rows.items())],
    )
