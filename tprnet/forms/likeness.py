"""Whether two strings look like a stem and one of its forms."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations

NUMBER = re.compile(r"[-+(]?[\d.,/: -]+[a-z]?[).]?")


def likeness(first: str, second: str) -> float:
    """The share of the shorter form that the longer one repeats, in order."""
    first, second = (
        unicodedata.normalize("NFD", text[:120]).replace(" ", "").casefold()[:60] for text in (first, second)
    )
    if not first or not second:
        return 0.0
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    shorter = min(len(first), len(second))
    return sum(block.size for block in blocks if block.size >= min(2, shorter)) / shorter


def are_alike(first: str, second: str) -> bool:
    return likeness(first, second) >= 0.5


def holds_a_pair(cells: Sequence[str]) -> bool:
    """Whether any two of a row's first words are alike."""
    texts = [cell for cell in map(str.strip, cells[:12]) if cell and not NUMBER.fullmatch(cell)]
    return any(are_alike(*two) for two in combinations(texts, 2))
