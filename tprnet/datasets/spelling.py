"""What a corpus shows of how it was typed: its look-alike characters, and its use of capitals."""

from collections.abc import Container, Iterator
from dataclasses import replace

from tprnet.datasets.corpus import Corpus
from tprnet.forms import letters
from tprnet.forms.segmenter import Segmenter, spell

# Punctuation that looks alike is one sign unless the data contrast it. Letters are two sounds if both are common.
_PUNCTUATION = ("-‐‑‒–—−", ":ː꞉")
_LETTERS = ("gɡ", "'’‘ʼʻ`´ꞌ", "əǝә", "aа", "eе", "oо", "cс", "pр", "xх", "iі", "یي", "کك")
_COMMON_ROWS, _COMMON_SHARE = 3, 0.2


def lookalikes(corpus: Corpus) -> Iterator[dict[str, list[int]]]:
    """Each group of look-alikes that the corpus mixes: the rows that have each character, the commonest first."""
    chars = set("".join(map(spell, corpus.stems))).union("".join(map(spell, corpus.outputs)))
    mixed = [[char for char in group if char in chars] for group in _PUNCTUATION + _LETTERS]
    for group in (group for group in mixed if len(group) > 1):
        rows = {c: [r for r, (s, o) in enumerate(corpus) if c in spell(s) or c in spell(o)] for c in group}
        yield dict(sorted(rows.items(), key=lambda item: -len(item[1])))


def named(char: str, corpus: Corpus, rows: list[int] | None = None) -> str:
    return f"{char} U+{ord(char):04X}{corpus.places(rows) if rows else ''}"


def with_lookalikes_merged(
    corpus: Corpus, segmenter: Segmenter, declared: Container[str]
) -> tuple[Segmenter, list[str]]:
    """A segmenter that reads stray look-alikes as the usual character, and a note on each."""
    respelled, notes = [], []
    for group in lookalikes(corpus):
        (usual, usual_rows), *others = group.items()
        for char, rows in others:
            common = len(rows) >= max(_COMMON_ROWS, _COMMON_SHARE * len({*rows, *usual_rows}))
            if char not in declared and not (common and _contrast(corpus, usual, char, rows)):
                respelled.append((char, usual))
                notes.append(f"{named(char, corpus, rows)} was read as {named(usual, corpus)}, which looks alike.")
    return replace(segmenter, respelled=tuple(respelled)), notes


def capitals(corpus: Corpus) -> letters.Capitals:
    """Capitals are folded, unless most pairs that have any use them otherwise than `Tali → Tatali` does."""
    stems, outputs = list(map(spell, corpus.stems)), list(map(spell, corpus.outputs))
    text = "".join(stems) + "".join(outputs)
    folded: letters.Capitals = "turkic" if "ı" in text or "İ" in text else "folded"
    if letters.is_plain(text):
        return folded
    votes = [
        letters.is_plain(small := letters.plain(output, folded)) and letters.like(stem, small, folded) == output
        for stem, output in zip(stems, outputs, strict=True)
        if (stem + output).lower() != stem + output
    ]
    return folded if 2 * sum(votes) > len(votes) or not votes else "kept"


def _contrast(corpus: Corpus, usual: str, other: str, rows: list[int]) -> bool:
    """Whether two common look-alikes are different things: letters are, and signs that one word has both of."""
    if not any(usual in group for group in _PUNCTUATION):
        return True
    stems = set(map(spell, corpus.stems))
    return any(
        any(usual in form and other in form for form in (stem, output))
        or (other in stem and stem.replace(other, usual) in stems)
        for stem, output in (map(spell, corpus[row]) for row in rows)
    )
