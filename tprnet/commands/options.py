"""Options that several commands share, and what they load."""

import gc
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from tprnet.errors import InputError

if TYPE_CHECKING:
    from tprnet.datasets.corpus import Corpus
    from tprnet.datasets.queries import Query
    from tprnet.net import ReduplicationNet

Command = Callable[..., Any]
SETTINGS = ("segments", "vowels", "consonants", "marks", "features")


class Text(click.ParamType):
    """An argument read as UTF-8, even in a locale that is not."""

    name = "text"

    def convert(self, value: str, *_: Any) -> str:
        try:
            return value.encode("utf-8", "surrogateescape").decode("utf-8")
        except UnicodeError:
            self.fail(f"{value!a} is not UTF-8 text.")


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
encoding = click.option("--encoding", help="The file's encoding, by Python's name for it, if it is not UTF-8.")
tags = click.option("--tags", type=Text(), help="The paradigm cell, such as 'V;PST'.")
words = _together(
    click.option("--file", help="Read them from a file, one a line; - for standard input."), encoding, tags
)
reading = _together(
    click.option("--stem-column", "stem", type=Text(), metavar="COLUMN", help="A heading, or a number from 1."),
    click.option("--output-column", "output", type=Text(), metavar="COLUMN"),
    click.option("--tags-column", "tags", type=Text(), metavar="COLUMN", help="0 for none."),
    click.option("--count-column", "count", type=Text(), metavar="COLUMN", help="0 for none."),
    click.option("--header/--no-header", default=None, help="Say whether there is a header row."),
    encoding,
    click.option("--sheet", type=Text(), help="The sheet of a workbook."),
    click.option("--strip-boundaries", is_flag=True, help="Remove the marks - ~ = + < > from the forms."),
    click.option("--spaces", type=click.Choice(["segments", "words"]), help="What spaces in a form separate."),
)
learning = _together(
    click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True),
    click.option("--recipe", default="default", help="default, single-rule, unrounded or paper."),
    click.option("--segments", type=Text(), help="Multi-letter segments, as 'ng ny', or an orthography profile."),
    click.option("--vowels", type=Text(), help="Segments to count as vowels."),
    click.option("--consonants", type=Text(), help="Segments to count as consonants."),
    click.option("--marks", type=Text(), help="Segments to count as neither."),
    click.option("--features", metavar="FILE", help="Your own table of phonological features."),
)


def net_class() -> "type[ReduplicationNet]":
    """Import the network. The collector would only sweep torch's many objects in vain, now and on exit."""
    gc.disable()
    try:
        from tprnet.net import ReduplicationNet
    finally:
        gc.freeze()
        gc.enable()
    return ReduplicationNet


def read_data(data: str, **how: Any) -> "Corpus":
    """A file if there is one of that name; else a bundled corpus."""
    from tprnet.files.reading import BUNDLED, load_corpus, read_corpus

    if data != "-" and not os.path.exists(data) and data not in BUNDLED:
        raise InputError(f"There is no file {data}. Check the path, or name a bundled corpus: {', '.join(BUNDLED)}.")
    return load_corpus(data) if data in BUNDLED and not os.path.isfile(data) else read_corpus(data, **how)


def given_words(
    net: "ReduplicationNet",
    typed: tuple[str, ...],
    file: str | None,
    encoding: str | None,
    tags: str | None,
    role: str = "stem",
) -> Iterator[tuple[str, str | None]]:
    """Words with their tags, from the arguments, a file or a pipe."""
    from tprnet.files.word_lists import read_word_list
    from tprnet.forms.segmenter import as_typed

    if typed and file:
        raise click.UsageError("Give words as arguments or with --file, not both.")
    if not typed and not file and os.isatty(0):
        raise click.UsageError("Give at least one word, or a --file of them.")
    if typed and typed != ("-",):
        return iter([(str(as_typed(word, role)), tags) for word in typed])
    known = net.model.grammar.tags
    listed = read_word_list(file or "-", encoding, role, known)
    return ((each.word, tags or (each.tags if known else None)) for each in listed)


def lexicon(net: "ReduplicationNet", file: str, encoding: str | None) -> Mapping[str, int]:
    """Stems with their counts: from a dictionary in a format that `discover` reads, or from a list or a table."""
    from tprnet.files.words import is_for_tools, read_words

    if is_for_tools(file):
        return read_words(file, encoding=encoding)
    return Counter(stem for stem, _ in given_words(net, (), file, encoding, None))


def in_chunks(words: Iterator[tuple[str, str | None]], size: int) -> Iterator["Query"]:
    from tprnet.datasets.queries import Query

    while chunk := list(islice(words, size)):
        forms, cells = zip(*chunk, strict=True)
        yield Query.of(list(forms), cells if any(cells) else None)
