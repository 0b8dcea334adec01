"""Morphological tags, whose parts may come in any order."""

import re
from collections import Counter
from collections.abc import Iterable


def unordered(tags: str) -> str:
    """One spelling for every order of the parts. What stands in brackets stays with its own head.

    >>> unordered("V; FUT"), unordered("NOM(SG,3);ACC(PL,1)")
    ('FUT;V', 'ACC(1,PL);NOM(3,SG)')
    """
    levels = [[""]]  # the parts so far, at each depth of brackets
    for token in re.split(r"([;,()])", tags):
        if token == "(":
            levels.append([""])
        elif token == ")" and len(levels) > 1:
            inner = levels.pop()
            levels[-1][-1] += f"({','.join(sorted(inner))})"
        elif token == ";" or (token == "," and len(levels) > 1):
            levels[-1].append("")
        else:
            levels[-1][-1] += token.strip()
    return ";".join(sorted(filter(None, levels[0]))) if len(levels) == 1 else tags


def one_spelling(column: Iterable[str]) -> dict[str, str]:
    """For tags that are also written in a commoner order: that order."""
    counts, usual = Counter(column), dict[str, str]()
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    return {tags: same for tags in ranked if (same := usual.setdefault(unordered(tags), tags)) != tags}
