"""`tprnet describe`, `explain`, `parse` and `report`."""

from pathlib import Path
from typing import Any

import click

from tprnet.commands import options, outputs
from tprnet.commands.terminal import say, say_json
from tprnet.errors import printable

_PARSE_COLUMNS = ("word", "parsed stem", "segmentation", "tags")
_CHUNK = 1000  # words parsed at once


@click.command()
@click.argument("model")
@click.option("--words", metavar="FILE", help="A list of stems from which to suggest the next ones to ask for.")
@click.option("--weights", is_flag=True, help="Also print the cuts' distributions and the affixes' blends.")
@click.option("--full", is_flag=True, help="Leave out no rule, condition, tendency or exception.")
@options.encoding
@options.as_json
def describe(model: str, words: str | None, weights: bool, full: bool, encoding: str | None, as_json: bool) -> None:
    """Say what MODEL has learned, and what its data leave open."""
    net = options.net_class().load(model)
    analysis = net.describe()
    stems = None if words is None else [stem for stem, _ in options.given_words(net, (), words, encoding, None)]
    if as_json:
        say_json(analysis.to_dict(stems))
    else:
        grids = [grid for rule in analysis.rules for grid in rule.distributions if weights]
        say("\n\n".join([analysis.text(stems, full), *map(str, grids)]))


@click.command()
@click.argument("model")
@click.argument("stems", nargs=-1, type=options.Text())
@options.words
@click.option("--latex", is_flag=True, help="Print glossed examples for LaTeX's gb4e.")
@options.as_json
def explain(model: str, stems: tuple[str, ...], latex: bool, as_json: bool, **given: Any) -> None:
    """Show how each stem's output is derived."""
    net = options.net_class().load(model)
    derivations = (net.explain(stem, tags) for stem, tags in options.given_words(net, stems, **given))
    if as_json:
        say_json([derivation.to_dict() for derivation in derivations])
    for derivation in derivations:
        say(derivation.latex() if latex else str(derivation))


@click.command()
@click.argument("model")
@click.argument("typed", metavar="[WORDS]...", nargs=-1, type=options.Text())
@options.words
@click.option("-n", "--best", type=click.IntRange(min=1), default=5, show_default=True, help="Parses for each word.")
@click.option("--stems", metavar="FILE", help="A lexicon: only its stems are tried, and the commoner come first.")
@outputs.table
@options.as_json
def parse(
    model: str,
    typed: tuple[str, ...],
    best: int,
    stems: str | None,
    out: str | None,
    force: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Find the stems that derive each word. Prints word, stem, segmentation and any tags, best first."""
    outputs.check_table(out, [model, stems, given["file"]], force, _PARSE_COLUMNS, as_json)
    net = options.net_class().load(model)
    from tprnet.analysis.parsing import Parser

    parser = Parser(net.model, net.roles, stems and options.lexicon(net, stems, given["encoding"]))
    queries = options.in_chunks(options.given_words(net, typed, role="output", **given), _CHUNK)
    parses = (two for query in queries for two in zip(map(str, query.stems), parser.parse(query, best), strict=True))
    if as_json:
        say_json([{"word": word, "parses": [each.to_dict() for each in found]} for word, found in parses])
    elif out:
        rows = (
            row
            for word, found in parses
            for row in [(word, str(p.stem), p.segmented, p.tags or "") for p in found] or [(word, "", "", "")]
        )
        outputs.save_table(out, _PARSE_COLUMNS, rows, net)
    for word, found in parses:
        lines = ["\t".join(filter(None, [word, str(each.stem), each.segmented, each.tags])) for each in found]
        print(printable("\n".join(lines) or f"{word}\t(not derivable)"))


@click.command()
@click.argument("model")
@click.argument("data", required=False)
@click.option("-o", "--out", required=True, metavar="FILE.html")
@outputs.force
@options.reading
def report(model: str, data: str | None, out: str, force: bool, **how: Any) -> None:
    """Write one HTML page about MODEL. Its accuracy is on DATA, or else on held-out training stems."""
    outputs.check_output(out, [model, data], force, outputs.is_report, "a tprnet report")
    corpus = None if data is None else options.read_data(data, **how)
    options.net_class().load(model).report(out, corpus, title=Path(model).stem)
    say(f"Wrote {out}.")
