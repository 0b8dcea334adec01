"""`tprnet discover`."""

import os
from typing import TYPE_CHECKING

import click

from tprnet.commands import options, outputs
from tprnet.commands.terminal import say
from tprnet.errors import shown

if TYPE_CHECKING:
    from tprnet.files.vocabulary import Vocabulary

_BUNDLED = "tagalog-words"


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--out", metavar="PAIRS", help="Write the pairs as TSV, CSV or xlsx, ready for fit.")
@click.option("--examples", metavar="PAIRS", help="A few pairs of base and word, to steer the search.")
@click.option("--field", type=options.Text(), help="The column, marker, tier or writing system that has the words.")
@options.encoding
@outputs.force
def discover(
    files: tuple[str, ...], out: str | None, examples: str | None, field: str | None, encoding: str | None, force: bool
) -> None:
    """Find the reduplicated words in FILES, and their patterns.

    A file is plain text, a word list, a table, LIFT, FLExText, Toolbox, CLDF, ELAN or CoNLL-U; - for standard
    input; or the bundled list tagalog-words.
    """
    from tprnet.discovery.found import COLUMNS
    from tprnet.files.table_writing import write_table

    outputs.check_table(out, [*files, examples], force, COLUMNS)
    words, pairs = _words(files, field, encoding), examples and options.read_data(examples, encoding=encoding)
    say(shown("\n".join(words.notes)))
    options.net_class()
    from tprnet.discovery import finding

    found = finding.discover(words, pairs or None)
    say(f"\n{found}")
    if out:
        write_table(out, COLUMNS, found.rows(), words.permissions)
        say(f"\nWrote {out}." + f" Correct it if need be, then run: tprnet fit {out}" * bool(found.words))


def _words(files: tuple[str, ...], field: str | None, encoding: str | None) -> "Vocabulary":
    from tprnet.files.reading import bundled_file
    from tprnet.files.sources import named
    from tprnet.files.vocabulary import Vocabulary
    from tprnet.files.words import read_words

    every = Vocabulary()
    for path in files:
        source = named(bundled_file(path).read_bytes(), path) if path == _BUNDLED and not os.path.exists(path) else path
        words = read_words(source, field, encoding=encoding)
        for word, count in words.items():
            line = words.lines.get(word)
            every.add(
                word, f"{path}:{line or ''}".rstrip(":") if len(files) > 1 else line, words.glosses.get(word, ""), count
            )
        every.notes += words.notes
        every.permissions &= words.permissions
    return every
