"""What an export is made from."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby

from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments
from tprnet.grammar.prosody import Places, annotate
from tprnet.grammar.rules import Grammar

Row = tuple[str, str | None, str]  # a stem, its tags and its word
LONG = 40  # segments in a made-up stem that shows whether a copy grows with it
NEEDS_STEMS = "Give the stems to export with --stems FILE, or stems=[...]."
_MADE_UP = 600


@dataclass(frozen=True)
class Subject:
    """A grammar, with the stems that bound it and the words that describe its rules, processes and conditions."""

    grammar: Grammar
    inventory: Inventory
    seen: Sequence[Segments] = ()  # in training
    given: Sequence[Segments] | None = None
    exceptions: Sequence[Row] = ()
    words: Mapping[object, str] = field(default_factory=dict)

    @property
    def cells(self) -> Sequence[str | None]:
        return self.grammar.tags or (None,)

    def rows(self, stems: Sequence[Segments], cells: Sequence[str | None]) -> Iterator[Row]:
        spell = self.inventory.spell
        for stem in stems:
            yield from ((spell(stem), tags, spell(self.grammar.apply(stem, self.inventory, tags))) for tags in cells)

    @cached_property
    def longest_runs(self) -> dict[str, int]:
        """Of each class of segment; two, with no stems to go by. Two vowels and a mark are always allowed."""
        found = dict.fromkeys(("consonant", "vowel", "mark"), 0 if self.seen or self.given else 2)
        for shape in {tuple(map(self.inventory.class_of, stem)) for stem in chain(self.seen, self.given or ())}:
            for kind, size in runs(shape):
                found[kind] = max(found[kind], size)
        return found | {"vowel": max(found["vowel"], 2), "mark": max(found["mark"], 1)}

    @cached_property
    def trials(self) -> list[tuple[Segments, Places]]:
        """Real stems, and made-up ones of every shape that the longest runs allow, short and `LONG`."""
        chance, most, stems = (
            random.Random(0),
            self.longest_runs,
            [*self.seen[:_MADE_UP], *(self.given or ())[:_MADE_UP]],
        )
        members = {kind: self.inventory.of_class(kind) for kind in ("consonant", "vowel", "mark")}
        for number in range(_MADE_UP):
            # Each has a style, so that some have only the longest runs, or only one vowel.
            own = {
                kind: chance.sample(its, chance.choice([1, len(its)]))
                for kind, its in members.items()
                if its and most[kind]
            }
            sizes = {kind: chance.choice([[1], [most[kind]], range(1, most[kind] + 1)]) for kind in own}
            kinds = [kind for kind in own if kind != "mark" or len(own) < 3 or number % 4 == 0]
            stem, kind = list[str](), ""
            for _ in range(
                LONG if number % 10 < 2 and len(kinds) > 1 else chance.randint(1, 8) if len(kinds) > 1 else len(kinds)
            ):
                kind = chance.choice([each for each in kinds if each != kind])
                stem += chance.choices(own[kind], k=chance.choice(sizes[kind]))
            stems += [tuple(stem)] * all(size <= most[its] for its, size in runs(map(self.inventory.class_of, stem)))
        return [(stem, annotate(stem, self.inventory)) for stem in dict.fromkeys(stems) if stem]


def runs(kinds: Iterable[str]) -> set[tuple[str, int]]:
    """The runs of each class of segment, with their lengths. A mark does not break up a cluster."""
    shape = list(kinds)
    marks = {(kind, len(list(run))) for kind, run in groupby(shape) if kind == "mark"}
    return marks | {(kind, len(list(run))) for kind, run in groupby(each for each in shape if each != "mark")}


def tag_symbols(tags: str | None) -> list[str]:
    """
    >>> tag_symbols("V;PST")
    ['+V', '+PST']
    """
    return [f"+{part.strip()}" for part in tags.split(";")] if tags else []
