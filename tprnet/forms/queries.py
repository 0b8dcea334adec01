"""One stem or many, as a caller gives them, and answers in the same shape."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, TypeVar

import numpy as np
from jaxtyping import Int

from tprnet.errors import InputError
from tprnet.forms import limits
from tprnet.forms.encoding import Words, decode, decode_text
from tprnet.forms.segmenter import Form, Segmenter, Segments, as_form, spell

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
    def of(cls, given: Any, tags: Tags = None) -> "Query":
        single = isinstance(given, str | bytes) or not isinstance(given, Iterable)
        single |= isinstance(given, tuple) and all(isinstance(part, str) for part in given)
        stems = [given] if single else list(given)
        all_strings = set(map(type, stems)) <= {str} and all(map(str.strip, stems))
        if not all_strings:
            stems = [as_form(stem, "stem") for stem in stems]
        one = isinstance(tags, str) or not isinstance(tags, Iterable)
        listed: list[Any] | None = None if tags is None else [tags] * len(stems) if one else list(tags)
        if listed is not None and len(listed) != len(stems):
            raise InputError(f"There are {len(stems)} stems but {len(listed)} tags. Give one, or one for each.")
        return cls(stems, listed, single, all_strings)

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
        if self.all_strings and not segmenter.spaced:
            forms: Iterable[Form] = decode_text(symbols, alphabet)
        else:
            forms = map(segmenter.join_like, (self.stems[row] for row in rows), decode(symbols, alphabet))
        return np.fromiter(forms, dtype=object, count=len(rows))


def check_lengths(forms: Sequence[Form], words: Words, limit: int) -> None:
    if len(words):
        row = int(words.lengths.argmax())
        what = "A word of {} segments begins " + repr(spell(forms[row])[:12])
        limits.check(int(words.lengths[row]), limit, what, "Give one word at a time.")
