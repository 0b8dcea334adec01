"""Showing users' text as text, in a terminal, a page or a plot."""

import html
from collections.abc import Iterable, Sequence

from tprnet.errors import shown
from tprnet.forms.segmenter import Form, spell


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Rows with their cells lined up, however wide their characters are."""
    from wcwidth import wcswidth

    rows = [list(map(shown, row)) for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return "\n".join("  ".join(row).rstrip() for row in padded)


def arrow(stem: Form, output: Form, tags: str | None = None) -> str:
    return f"{spell(stem)} → {spell(output)}" + (f" [{tags}]" if tags else "")


def some(items: Iterable[str], total: int, separator: str = ", ") -> str:
    """`items`, and how many more of `total` there are."""
    first = list(items)
    return separator.join(first) + (f"{separator}and {total - len(first):,} more" if total > len(first) else "")


def at_lines(numbers: Sequence[int], noun: str = "line") -> str:
    """
    >>> at_lines([3]), at_lines([3, 5, 5, 8, 13])
    (' (line 3)', ' (lines 3, 5, 8, …)')
    """
    distinct = list(map(str, dict.fromkeys(numbers)))
    return f" ({noun}{'s' * (len(distinct) > 1)} {', '.join([*distinct[:3], *['…'] * (len(distinct) > 3)])})"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_html(text: str) -> str:
    return f'<pre style="white-space: pre-wrap">{html.escape(text)}</pre>'
