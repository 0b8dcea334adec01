"""Showing users' text as text, in a terminal, a page or a plot."""

import html
from collections.abc import Iterable, Sequence

from tprnet.errors import printable
from tprnet.forms.segmenter import Form, spell


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Rows with their cells lined up, however wide their characters are."""
    from wcwidth import wcswidth

    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return "\n".join("  ".join(row).rstrip() for row in padded)


def arrow(stem: Form, output: Form, tags: str | None = None) -> str:
    return f"{spell(stem)} → {spell(output)}" + (f" [{tags}]" if tags else "")


def some(items: Iterable[str], total: int, separator: str = ", ") -> str:
    """`items`, and how many more of `total` there are."""
    shown = list(items)
    return separator.join(shown) + (f"{separator}and {total - len(shown):,} more" if total > len(shown) else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_html(text: str) -> str:
    return f'<pre style="white-space: pre-wrap">{html.escape(text)}</pre>'
