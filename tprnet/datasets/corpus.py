"""A list of (stem, output) pairs, with tags and counts where the data have them."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, overload

from tprnet.datasets.tags import one_spelling
from tprnet.errors import InputError
from tprnet.forms import limits, sounds
from tprnet.forms.display import at_lines, counted
from tprnet.forms.letters import STAR
from tprnet.forms.segmenter import Form, are_typed, as_form, as_typed, spell

Pair = tuple[Form, Form]
Pairs = Iterable[Any]
Spaces = Literal["segments", "words"] | None  # what spaces separate; None to work it out
_COLUMNS = ("stems", "outputs", "tags", "counts", "lines", "glosses")


@dataclass(frozen=True, repr=False)
class Corpus:
    """Iterating gives `(stem, output)`. `tags`, `counts`, `lines` and `glosses` have one entry a pair, or are None.

    >>> train, test = Corpus.of([("ba", "baba"), ("di", "didi"), ("gu", "gugu"), ("ko", "koko")]).split()
    >>> len(train), len(test)
    (3, 1)
    """

    stems: Sequence[Form]
    outputs: Sequence[Form]
    tags: Sequence[str] | None = None
    counts: Sequence[float] | None = None
    lines: Sequence[int] | None = field(default=None, compare=False)
    source: str = field(default="", compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)  # how the file was read
    glosses: Sequence[str] | None = field(default=None, compare=False)
    spaces: Spaces = field(default=None, compare=False)  # once that is settled
    permissions: int = field(default=0o666, compare=False)  # the most that a file made from these pairs may have

    def __post_init__(self) -> None:
        object.__setattr__(self, "stems", _as_forms(self.stems, "stem"))
        object.__setattr__(self, "outputs", _as_forms(self.outputs, "word"))
        object.__setattr__(self, "tags", None if self.tags is None else list(self.tags))
        object.__setattr__(self, "counts", None if self.counts is None else list(map(float, self.counts)))
        for name in _COLUMNS:
            column = getattr(self, name)
            if column is not None and len(column) != len(self.stems):
                raise InputError(f"There are {len(self.stems)} stems but {len(column)} {name}.")
        if self.tags is not None and not all(isinstance(tags, str) and tags for tags in self.tags):
            raise InputError("Each pair's tags must be one string, such as 'V;PST'.")
        if self.counts is not None and not all(0 <= count < 1e15 for count in self.counts):
            raise InputError("Counts must be numbers from 0 up.")

    @classmethod
    def of(cls, pairs: "Corpus | Pairs") -> "Corpus":
        """A corpus from `(stem, output)` pairs or `(stem, output, tags)` triples."""
        if isinstance(pairs, Corpus):
            return pairs
        if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
            raise InputError(f"Expected (stem, output) pairs, not {pairs!r:.60}. For a file, use read_corpus.")
        stems, outputs, tags = [], [], list[str]()
        for number, row in enumerate(pairs.items() if isinstance(pairs, dict) else pairs, 1):
            limits.check(number, limits.ROWS, "There are at least {} pairs", "Use a sample of them.")
            if isinstance(row, str | Mapping) or not hasattr(row, "__len__") or len(row) not in (2, 3):
                raise InputError(f"Pair {number} is not (stem, output) or (stem, output, tags): {row!r:.60}.")
            stems.append(row[0])
            outputs.append(row[1])
            tags.extend(row[2:])
            if len(tags) not in (0, number):
                raise InputError(f"Pair {number}: give every pair its tags, or give none.")
        return cls(_as_forms(stems, "stem", as_typed), _as_forms(outputs, "word", as_typed), tags or None)

    def __len__(self) -> int:
        return len(self.stems)

    def __iter__(self) -> Iterator[Pair]:
        return zip(self.stems, self.outputs, strict=True)

    @overload
    def __getitem__(self, rows: int) -> Pair: ...
    @overload
    def __getitem__(self, rows: slice) -> "Corpus": ...
    def __getitem__(self, rows: int | slice) -> "Pair | Corpus":
        if isinstance(rows, slice):
            return self.select(range(len(self))[rows])
        return self.stems[rows], self.outputs[rows]

    def __repr__(self) -> str:
        return f"<Corpus of {len(self)} pairs{f' from {self.source}' if self.source else ''}>"

    def select(self, rows: Sequence[int]) -> "Corpus":
        columns = {name: getattr(self, name) for name in _COLUMNS}
        chosen: dict[str, Any] = {k: [v[row] for row in rows] for k, v in columns.items() if v is not None}
        return replace(self, **chosen)

    def tags_at(self, row: int) -> str | None:
        return self.tags[row] if self.tags else None

    def where(self, row: int) -> str:
        """A row's place, for a message."""
        return f"{self.source}, line {self.lines[row]}" if self.lines else f"Pair {row + 1}"

    def places(self, rows: Sequence[int]) -> str:
        """Where some rows are, in brackets."""
        return at_lines([self.lines[row] for row in rows]) if self.lines else at_lines([r + 1 for r in rows], "pair")

    def variants(self) -> list[dict[int, float]]:
        """For each stem (and tags) with several outputs: the first row of each output, and its share of the counts."""
        keys = list(zip(map(spell, self.stems), self.tags, strict=True)) if self.tags else list(map(spell, self.stems))
        repeated = {key for key, count in Counter(keys).items() if count > 1}
        outputs: dict[Hashable, dict[str, list[int]]] = {}
        for row, key in enumerate(keys if repeated else ()):
            if key in repeated:
                outputs.setdefault(key, {}).setdefault(spell(self.outputs[row]), []).append(row)
        found = []
        for rows_by_output in (each for each in outputs.values() if len(each) > 1):
            counts = {
                rows[0]: sum(self.counts[r] if self.counts else 1 for r in rows) for rows in rows_by_output.values()
            }
            found.append({row: count / (sum(counts.values()) or 1) for row, count in counts.items()})
        return found

    def attested(self) -> "Corpus":
        """The pairs that count as data, with each cell's tags in one spelling.

        A pair with a count of 0 is left out, and so is one whose output alone is starred.
        """
        corpus, notes = self, []
        unseen = {row for row, count in enumerate(self.counts or ()) if not count}
        starred = {row for row, o in enumerate(self.outputs) if o[0] == STAR and self.stems[row][0] != STAR}
        for rows, why in ((unseen, "with a count of 0"), (starred - unseen, "starred as ungrammatical")):
            notes += [f"Left out: {counted(len(rows), 'pair')} {why}{self.places(sorted(rows))}."] * bool(rows)
        if notes:
            corpus = self.select([row for row in range(len(self)) if row not in unseen and row not in starred])
        spellings = one_spelling(corpus.tags or ())
        if notes or spellings:
            tags = corpus.tags and [spellings.get(each, each) for each in corpus.tags]
            return replace(corpus, tags=tags, notes=(*self.notes, *notes))
        return self

    def with_spaces_read(self, spaces: Spaces = None) -> "Corpus":
        """The corpus with its forms split at spaces, if those separate its segments."""
        if spaces not in ("segments", "words", None):
            raise InputError(f"Spaces separate 'segments' or 'words', not {spaces!r}.")
        if spaces is None and (self.spaces or not _mostly_spaced(self.stems)):
            return self
        if spaces == "words":
            return replace(self, spaces=spaces)
        shared: dict[str, str] = {}  # one object for each segment, however often it occurs

        def split(form: Form) -> Form:
            return tuple(shared.setdefault(s, s) for s in form.split()) if isinstance(form, str) else form

        notes = (*self.notes, "Spaces separate the segments; --spaces words changes that.")
        outputs = list(map(split, self.outputs)) if spaces or _mostly_spaced(self.outputs) else self.outputs
        return replace(self, stems=list(map(split, self.stems)), outputs=outputs, notes=notes, spaces="segments")

    def split(
        self, fraction: float = 0.75, seed: int = 0, by: Literal["stem", "cell"] = "stem"
    ) -> tuple["Corpus", "Corpus"]:
        """A random train and test part. A stem stays on one side; with `by="cell"`, a stem and tag do."""
        if not 0 < fraction < 1:
            raise InputError(f"The fraction to train on must lie between 0 and 1, not {fraction}.")
        keys, groups = self._shuffled_groups(seed, by, 2)
        size = min(max(round(fraction * len(groups)), 1), len(groups) - 1)
        return self._part(keys, set(groups[size:]))

    def folds(self, count: int, seed: int = 0, by: Literal["stem", "cell"] = "stem") -> list[tuple["Corpus", "Corpus"]]:
        """The train and test parts of a cross-validation, grouped as in `split`."""
        if count < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {count}.")
        keys, groups = self._shuffled_groups(seed, by, count)
        return [self._part(keys, set(groups[fold::count])) for fold in range(count)]

    def _shuffled_groups(self, seed: int, by: str, fewest: int) -> tuple[Sequence[Hashable], list[Hashable]]:
        if by not in ("stem", "cell"):
            raise InputError(f"Split by 'stem' or by 'cell', not by {by!r}.")
        keys: list[Hashable] = list(map(spell, self.stems))
        if by == "cell" and self.tags:
            keys = list(zip(keys, self.tags, strict=True))
        groups = list(dict.fromkeys(keys))
        if len(groups) < fewest:
            raise InputError(f"{len(groups)} {by}(s) cannot be split into {fewest} parts. Add more data.")
        random.Random(seed).shuffle(groups)
        return keys, groups

    def _part(self, keys: Sequence[Hashable], held_out: set[Hashable]) -> tuple["Corpus", "Corpus"]:
        train = [row for row, key in enumerate(keys) if key not in held_out]
        return self.select(train), self.select([row for row, key in enumerate(keys) if key in held_out])


def _as_forms(given: Iterable[Any], what: str, checked_as: Callable[[Any, str], Form] = as_form) -> list[Form]:
    forms = list(given)
    for number, form in enumerate(() if are_typed(forms) else forms):
        try:
            checked = checked_as(form, what)
        except InputError as error:
            raise InputError(f"Pair {number + 1}: {error}") from None
        forms[number] = form if type(form) is tuple and form == checked else checked
    return forms


def _mostly_spaced(forms: Sequence[Form]) -> bool:
    """Whether spaces separate segments: most forms have them, and what they separate is not words."""
    spaced = [form for form in forms if isinstance(form, str) and " " in form]
    if 2 * len(spaced) <= len(forms):
        return False
    tokens = " ".join(spaced[:1000]).split()
    return 2 * sum(map(_is_word, tokens)) < len(tokens)


def _is_word(token: str) -> bool:
    """A segment has one letter, or two that are both consonants or both vowels."""
    letters = sounds.decompose(token)[0]
    if len(letters) != 2:
        return len(letters) > 2
    mixed = sounds.sound_class(letters[0].replace("y", "j")) != sounds.sound_class(letters[1].replace("y", "j"))
    return mixed or sounds.in_unknown_script(token)
