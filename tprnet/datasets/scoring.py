"""The one way in which predictions are scored: each stem and its tags count once, and any attested output is right."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tprnet.datasets.corpus import Corpus
from tprnet.errors import InputError
from tprnet.forms.segmenter import Form, Segmenter, spell


class Error(NamedTuple):
    stem: Form
    output: Form
    tags: str | None
    predicted: Form


class Score(NamedTuple):
    cells: Corpus  # the first pair of each stem and tags
    errors: list[Error]

    @property
    def accuracy(self) -> float:
        return 1 - len(self.errors) / len(self.cells)


def score(predict: Callable[[Corpus], Sequence[Form]], corpus: Corpus, segmenter: Segmenter) -> Score:
    """`predict` gives an output for each row of a corpus."""
    corpus = corpus.attested()
    if not corpus:
        raise InputError("There are no pairs to score.")

    def text(form: Form) -> str:
        return segmenter.normal(form) if isinstance(form, str) else segmenter.spell(form)

    rows: dict[tuple[str, str | None], list[int]] = {}
    for row, stem in enumerate(corpus.stems):
        rows.setdefault((spell(stem), corpus.tags_at(row)), []).append(row)
    cells = corpus if len(rows) == len(corpus) else corpus.select([same[0] for same in rows.values()])
    errors = [
        Error(*corpus[same[0]], corpus.tags_at(same[0]), predicted)
        for same, predicted in zip(rows.values(), predict(cells), strict=True)
        if predicted != corpus.outputs[same[0]] and text(predicted) not in {text(corpus.outputs[row]) for row in same}
    ]
    return Score(cells, errors)
