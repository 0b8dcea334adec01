"""Accuracy on pairs that a model has not seen, with its errors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tprnet.errors import InputError, printable, quietly
from tprnet.forms.corpus import Corpus
from tprnet.forms.display import arrow, counted, some
from tprnet.forms.segmenter import Form, spell

if TYPE_CHECKING:
    from tprnet.net import ReduplicationNet

FEWEST_STEMS = 8  # from which a quarter is held out


class Error(NamedTuple):
    stem: Form
    output: Form
    tags: str | None
    predicted: Form


@dataclass(frozen=True)
class Evaluation:
    label: str  # what was measured
    total: int
    errors: tuple[Error, ...]
    note: str = ""

    @property
    def accuracy(self) -> float:
        return 1 - len(self.errors) / self.total

    @property
    def summary(self) -> str:
        right = f"{self.total - len(self.errors):,} of {counted(self.total, 'pair')}"
        return f"{self.label}: {self.accuracy:.3f} ({right}{f'; {self.note}' if self.note else ''})."

    def __str__(self) -> str:
        wrong = (f"{arrow(e.stem, e.output, e.tags)}, not {spell(e.predicted)}" for e in self.errors[:5])
        return printable(self.summary + (f"\n  Missed: {some(wrong, len(self.errors), '; ')}." if self.errors else ""))

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "accuracy": self.accuracy, "errors": [error._asdict() for error in self.errors]}


def evaluate(net: "ReduplicationNet", corpus: Corpus, label: str = "Accuracy", count_seen: bool = True) -> Evaluation:
    """Score a fitted net, and say how many of the pairs it was trained on."""
    if not corpus:
        raise InputError("There are no pairs to score.")
    predictions = net.predict(list(corpus.stems), tags=corpus.tags)
    rows = enumerate(zip(corpus, predictions, strict=True))
    errors = [Error(*pair, corpus.tags_at(row), form) for row, (pair, form) in rows if spell(form) != spell(pair[1])]
    seen = count_seen and sum(
        spell(pair[1]) in net.model.attested(pair[0], corpus.tags_at(row)) for row, pair in enumerate(corpus)
    )
    return Evaluation(label, len(corpus), tuple(errors), f"{seen:,} of them were in the training data" * bool(seen))


def held_out(
    fit: Callable[[Corpus], "ReduplicationNet"], corpus: Corpus, seed: int, folds: int | None = None
) -> Evaluation:
    """Fit on three quarters of the stems and score the rest, or cross-validate. Paradigms are split by cell."""
    by: Literal["stem", "cell"] = "cell" if len(set(corpus.tags or ())) > 1 else "stem"
    parts: Iterable[tuple[Corpus, Corpus]] = corpus.folds(folds, seed, by) if folds else [corpus.split(0.75, seed, by)]
    errors: list[Error] = []
    total = 0
    with quietly():
        for train, test in parts:
            known = set(map(train.tags_at, range(len(train))))
            testable = test.select([row for row in range(len(test)) if test.tags_at(row) in known])
            errors += evaluate(fit(train), testable, count_seen=False).errors if testable else ()
            errors += [
                Error(*test[row], test.tags_at(row), "") for row in range(len(test)) if test.tags_at(row) not in known
            ]
            total += len(test)
    note = f"{folds}-fold cross-validation by {by}" if folds else f"a second fit, on the other 3/4 of the {by}s"
    return Evaluation("Held-out accuracy", total, tuple(errors), note)


def can_hold_out(corpus: Corpus) -> bool:
    return len(set(map(spell, corpus.stems))) >= FEWEST_STEMS
