"""A section of a grammar, as data, and as Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tprnet.errors import printable

PATTERN_COLUMNS = ("Rule", "Pattern", "Pairs", "Example")


class Glossed(NamedTuple):
    """An example by the Leipzig rules. RED and AFF in `gloss` are labels."""

    stem: str
    word: str  # segmented
    stem_gloss: str
    gloss: str


class Paragraph(NamedTuple):
    heading: str
    text: str
    items: Sequence[str] = ()
    examples: Sequence[Glossed] = ()


class Section(NamedTuple):
    summary: str
    patterns: Sequence[Sequence[str]]  # rows under `PATTERN_COLUMNS`
    paragraphs: Sequence[Paragraph]


def markdown(section: Section) -> str:
    table = [PATTERN_COLUMNS, *section.patterns]
    blocks, number = ["<!-- Written by tprnet. -->", "## Reduplication", _inert(section.summary), _table(table)], 0
    for heading, text, items, examples in section.paragraphs:
        blocks += [f"### {_inert(heading)}", _inert(text), "\n".join(f"- {_inert(item)}" for item in items)]
        for number, each in enumerate(examples, number + 1):  # noqa: B020
            blocks.append(_table([(f"({number})", each.stem, "→", each.word), ("", each.stem_gloss, "", each.gloss)]))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *rest = (" | ".join(map(_inert, row)) for row in rows)
    return "\n".join(f"| {row} |" for row in (first, " | ".join(["---"] * len(rows[0])), *rest))


def _inert(text: str) -> str:
    """Nothing in it is markup, a link or a tag."""
    text = re.sub(r"[\\`*_\[\]|~#$!@]|^[-+=]|(?<=\w):(?=//)|(?<=www)\.|(?<=^\d)[.)]", r"\\\g<0>", printable(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
