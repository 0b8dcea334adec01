"""What `discover` finds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tprnet.datasets.corpus import Corpus
from tprnet.errors import InputError, shown
from tprnet.files.vocabulary import Vocabulary
from tprnet.forms.display import arrow, as_html, counted
from tprnet.grammar.rules import Rule

COLUMNS = ("base", "word", "pattern", "probability", "attested", "gloss", "line")


class Found(NamedTuple):
    word: str
    base: str
    probability: float  # that the word has a copy, and does not repeat itself by chance
    pattern: str  # its name
    attested: bool  # whether the base is one of the words


class Pattern(NamedTuple):
    name: str
    count: int  # type: ignore[assignment]
    examples: tuple[tuple[str, str], ...]  # base and word
    rule: Rule | None  # for the word without the affixes outside its copy
    text: str


@dataclass(frozen=True, repr=False)
class Discovery:
    words: list[Found]  # the surest first
    patterns: list[Pattern]  # the commonest first
    searched: int  # different words
    source: Vocabulary = field(compare=False)

    def corpus(self, pattern: Pattern | str | None = None) -> Corpus:
        """The pairs of base and word, ready for `fit`: all of them, or one pattern's."""
        name, names = getattr(pattern, "name", pattern), [each.name for each in self.patterns]
        if name is not None and name not in names:
            raise InputError(f"There is no pattern {name!r}. The patterns are: {'; '.join(names) or 'none'}.")
        own = [each for each in self.words if name in (None, each.pattern)]
        glosses = [self.source.glosses.get(each.base, "") for each in own]
        return Corpus(
            [each.base for each in own],
            [each.word for each in own],
            glosses=glosses if any(glosses) else None,
            spaces="words",
            permissions=self.source.permissions,
        )

    def rows(self) -> Iterator[Sequence[object]]:
        """A row for each word, under `COLUMNS`. The gloss is the word's, or else its base's."""
        glosses, lines = self.source.glosses, self.source.lines
        for word, base, probability, pattern, attested in self.words:
            yield (
                base,
                word,
                pattern,
                probability,
                "yes" if attested else "no",
                glosses.get(word) or glosses.get(base, ""),
                lines.get(word, ""),
            )

    def __str__(self) -> str:
        if not self.words:
            return f"No reduplication was found in {counted(self.searched, 'word')}."
        lines = [f"{len(self.words):,} of {counted(self.searched, 'word')} look reduplicated."]
        for each in self.patterns:
            lines += [f"{each.name[0].upper()}{each.name[1:]}: {counted(each.count, 'word')}.", f"  {each.text}."]
            lines.append(f"  {', '.join(arrow(*pair) for pair in each.examples)}")
        return shown("\n".join(lines))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return as_html(str(self))
