"""Made-up languages whose stems are built from syllables, so that the right analysis is known by construction."""

import random
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tprnet import Corpus


class Syllable(NamedTuple):
    onset: str
    vowel: str
    coda: str

    def __str__(self) -> str:
        return "".join(self)

    @property
    def moras(self) -> int:
        return 1 + ("ː" in self.vowel) + bool(self.coda)


Stem = Sequence[Syllable]


def text(syllables: Stem) -> str:
    return "".join(map(str, syllables))


@dataclass(frozen=True)
class Language:
    """Sounds are listed with spaces between them; one that is listed twice is twice as common. `_` is nothing."""

    onsets: str = "p t k b d g s m n l r"
    vowels: str = "a e i o u"
    codas: str = ""
    closed: float = 0.35  # the share of syllables that have a coda
    syllables: tuple[int, ...] = (2, 2, 3, 3, 4)
    initials: str = ""  # the first syllable's onsets, if they differ
    finals: str = ""  # the last syllable's codas, if they differ

    def stems(self, chance: random.Random) -> Iterator[list[Syllable]]:
        """No coda and onset could be taken for a complex onset."""

        def pick(listed: str) -> str:
            return chance.choice(listed.split()).strip("_")

        clusters = {*self.onsets.split(), *self.initials.split()}
        while True:
            count, stem = chance.choice(self.syllables), list[Syllable]()
            for at in range(count):
                coda = pick(self.codas) if self.codas and chance.random() < self.closed else ""
                coda = pick(self.finals) if self.finals and at == count - 1 else coda
                stem.append(
                    Syllable(pick(self.initials if self.initials and not at else self.onsets), pick(self.vowels), coda)
                )
            if not any(a.coda and a.coda + b.onset[:1] in clusters for a, b in zip(stem, stem[1:], strict=False)):
                yield stem


@dataclass(frozen=True)
class Pattern:
    language: Language
    output: Callable[[Stem], str]
    one_rule: bool = True  # whether a linguist would call it that
    spelling: Callable[[Stem], str] = text

    def corpus(self, size: int, seed: int) -> Corpus:
        pairs: dict[str, str] = {}
        for stem in self.language.stems(random.Random(seed)):
            pairs.setdefault(*(unicodedata.normalize("NFC", write(stem)) for write in (self.spelling, self.output)))
            if len(pairs) == size:
                break
        return Corpus.of(pairs)
