"""What a user should know about a fit or a batch of predictions."""

from collections.abc import Iterator, Sequence

from tprnet.analysis.terms import absence
from tprnet.datasets.checks import doubts
from tprnet.datasets.queries import Query
from tprnet.forms.display import counted, some
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments, spell
from tprnet.model.model import Model
from tprnet.model.prediction import Predictions


def fit_notes(model: Model, exceptions: int) -> Iterator[str]:
    one_rule_each = len(model.grammar.cases) <= max(len(model.grammar.tags), 1)
    return doubts(
        model.training, model.network.inventory, model.grammar.has_pattern and one_rule_each and not exceptions
    )


def found_digraphs(inventory: Inventory, settings: Inventory) -> Segments:
    return () if settings.segmenter.declared or inventory.segmenter.spaced else inventory.segmenter.declared


def prediction_notes(query: Query, found: Predictions) -> Iterator[str]:
    if found.new_segments:
        yield new_segments_note(found.new_segments)
    yield from untried_note(query, found)


def new_segments_note(new: Sequence[str]) -> str:
    return f"New, not seen in training, and copied like any other segment: {some(map(repr, new[:12]), len(new))}."


def untried_note(query: Query, found: Predictions) -> Iterator[str]:
    for row, landmark in list(found.untried.items())[:1]:
        others = f" A landmark is missing in {counted(len(found.untried) - 1, 'more stem')}." * (len(found.untried) > 1)
        yield f"{spell(query.stems[row])} {absence(landmark)}. No training pair is like it, so this is a guess.{others}"
