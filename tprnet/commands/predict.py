"""`tprnet predict`."""

import json
import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import click

from tprnet.commands import options, outputs
from tprnet.commands.terminal import note
from tprnet.errors import printable

if TYPE_CHECKING:
    from tprnet.datasets.queries import Query
    from tprnet.model.model import Model

_CHUNK = 10_000  # stems in memory at once
_MOST_NOTES = 10
_COLUMNS = ("stem", "prediction", "probability", "tags")


@click.command()
@click.argument("model")
@click.argument("stems", nargs=-1, type=options.Text())
@options.words
@click.option("-n", "--best", type=click.IntRange(min=1), help="Print stem, output and probability for the best N.")
@click.option("--listed", is_flag=True, help="Prefer a stem's form in the training data to what the rules give.")
@outputs.table
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def predict(
    model: str,
    stems: tuple[str, ...],
    file: str | None,
    encoding: str | None,
    tags: str | None,
    best: int | None,
    listed: bool,
    out: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Print the output for each stem, one a line. Notes go to standard error."""
    outputs.check_table(out, [model, file], force, _COLUMNS, as_json)
    net = options.net_class().load(model)
    from tprnet.analysis.analysis import NO_PATTERN
    from tprnet.analysis.notes import new_segments_note, untried_note
    from tprnet.model import prediction

    if not net.model.grammar.has_pattern:
        note(f"{NO_PATTERN} Stems are printed unchanged.")
    given, notes = options.given_words(net, stems, file, encoding, tags), 0
    new: dict[str, None] = {}
    rows: list[tuple[object, ...]] = []
    for query in options.in_chunks(given, _CHUNK):
        found = prediction.predict(
            net.model, query, check_rivals=notes <= _MOST_NOTES, check_landmarks=notes <= _MOST_NOTES
        )
        words = prediction.prefer_listed(net.model, query, found.outputs) if listed else found.outputs
        if out:
            for (stem, cell), ranked in zip(
                query.with_tags(), prediction.candidates(net.model, query, listed), strict=True
            ):
                rows += ((stem, word, round(share, 3), cell) for word, share in ranked[: best or 1])
        else:
            text = "\n".join(
                map(str, _ranked(net.model, query, best or 1, listed, as_json) if best or as_json else words)
            )
            print(printable(text) if sys.stdout.isatty() else text, flush=True)
        new |= dict.fromkeys(found.new_segments)
        pending = chain(untried_note(query, found), _notes(net.model, query, words, found.disputed))
        for text in islice(pending, max(0, _MOST_NOTES + 1 - notes)):
            notes += 1
            note(
                text
                if notes <= _MOST_NOTES
                else "There are more notes like these. -n 3 shows each stem's alternatives."
            )
    if new:
        note(new_segments_note(list(new)))
    if out:
        outputs.save_table(out, _COLUMNS, rows, net)


def _ranked(model: "Model", query: "Query", best: int, listed: bool, as_json: bool) -> Iterator[str]:
    from tprnet.model.prediction import candidates

    for (stem, tags), ranked in zip(query.with_tags(), candidates(model, query, listed), strict=True):
        if as_json:
            others = [candidate._asdict() for candidate in ranked[1:best]]
            yield json.dumps(
                {"stem": stem, "tags": tags, **ranked[0]._asdict(), "alternatives": others}, ensure_ascii=False
            )
        else:
            yield from (f"{stem}\t{output}\t{probability:.3f}" for output, probability in ranked[:best])


def _notes(model: "Model", query: "Query", outputs: list, disputed: list[int]) -> Iterator[str]:
    from tprnet.datasets.queries import Query
    from tprnet.model.prediction import candidates, listed_outputs, shaped_like

    for stem, output, attested in zip(query.stems, outputs, listed_outputs(model, query), strict=True):
        if attested and (others := [form for form in attested if shaped_like(model, stem, form) != output]):
            yield f"{stem} is listed in the training data as {', '.join(others)}; --listed prefers listed forms."
    for row in disputed:
        ranked = candidates(model, Query.of([query.stems[row]], query.tags and query.tags[row]))[0]
        choices = " or ".join(f"{output} ({probability:.2f})" for output, probability in ranked[:3])
        yield f"{query.stems[row]} is uncertain, for analyses that fit the data differ: {choices}."
