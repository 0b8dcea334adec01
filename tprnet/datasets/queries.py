"""One stem or many, as a caller gives them, and answers in the same shape."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, TypeVar

import numpy as np
from jaxtyping import Int

from tprnet.datasets.corpus import Corpus
from tprnet.errors import InputError
from tprnet.forms import letters, limits, scripts
from tprnet.forms.encoding import Words, decode, decode_text
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Form, Segmenter, Segments, are_typed, as_typed, spell

Tags = str | Iterable[str] | None
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Query:
    """A string or a tuple of segments is one stem; any other iterable holds several."""

    stems: Sequence[Form]
    tags: Sequence[str] | None
    single: bool
    all_strings: bool

    @classmethod
    def of(cls, given: Any, tags: Tags = None, inventory: Inventory | None = None) -> "Query":
        """With an `inventory`, a tuple of whole words is refused."""
        single = isinstance(given, str | bytes) or not isinstance(given, Iterable)
        single |= isinstance(given, tuple) and all(isinstance(part, str) for part in given)
        stems = [given] if single else list(given)
        if not (all_strings := are_typed(stems)):
            stems = [as_typed(stem, "stem") for stem in stems]
            all_strings = set(map(type, stems)) <= {str}
        if single and inventory is not None and isinstance(given, tuple):
            words = sum(part not in inventory.numbers and len(inventory.split(part)) > 1 for part in stems[0])
            if 2 * words > len(given):
                raise InputError(f"A tuple holds the segments of one stem. Pass a list of words: {list(given)!r:.60}.")
        one = isinstance(tags, str) or not isinstance(tags, Iterable)
        listed: list[Any] | None = None if tags is None else [tags] * len(stems) if one else list(tags)
        if listed is not None and len(listed) != len(stems):
            raise InputError(f"There are {len(stems)} stems but {len(listed)} tags. Give one, or one for each.")
        return cls(stems, listed, single, all_strings)

    @classmethod
    def on(cls, corpus: Corpus) -> "Query":
        """A corpus's stems and tags, as they stand."""
        return cls(corpus.stems, corpus.tags, False, set(map(type, corpus.stems)) <= {str})

    def with_tags(self) -> Iterable[tuple[Form, str | None]]:
        return zip(self.stems, self.tags or repeat(None), strict=False)

    def answer(self, answers: list[Answer]) -> Answer | list[Answer]:
        return answers[0] if self.single else answers

    def spell_out(
        self,
        rows: Int[np.ndarray, "word"],
        symbols: Int[np.ndarray, "word role"],
        alphabet: Segments,
        segmenter: Segmenter,
    ) -> np.ndarray:
        """The outputs for the stems at `rows`, each in its stem's shape, as an array of objects."""
        forms: Iterable[Form]
        if not self.all_strings or segmenter.spaced:
            forms = map(segmenter.join_like, (self.stems[row] for row in rows), decode(symbols, alphabet))
        elif not self._is_plain:
            forms = map(segmenter.spell_like, (self.stems[row] for row in rows), decode_text(symbols, alphabet))
        elif scripts.has_signs("".join(alphabet)):
            forms = map(segmenter.spell, decode_text(symbols, alphabet))
        else:
            forms = decode_text(symbols, alphabet)
        return np.fromiter(forms, dtype=object, count=len(rows))

    @cached_property
    def _is_plain(self) -> bool:
        return letters.is_plain("".join(self.stems if self.all_strings else map(spell, self.stems)))  # type: ignore[arg-type]


def check_lengths(forms: Sequence[Form], words: Words, limit: int) -> None:
    if len(words):
        row = int(words.lengths.argmax())
        what = "A word of {} segments begins " + repr(spell(forms[row])[:12])
        limits.check(int(words.lengths[row]), limit, what, "Give one word at a time.")
