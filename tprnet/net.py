"""`ReduplicationNet`, the public face of the network. It checks its arguments and delegates."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from numbers import Integral
from typing import Any, Self, overload

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from tprnet.analysis import evaluation
from tprnet.analysis.analysis import NO_PATTERN, Analysis
from tprnet.analysis.describing import describe
from tprnet.analysis.explaining import explain
from tprnet.analysis.notes import fit_notes, found_digraphs, prediction_notes
from tprnet.analysis.parsing import Parser
from tprnet.datasets.corpus import Corpus, Pairs
from tprnet.datasets.dataset import prepare
from tprnet.datasets.queries import Query, Tags
from tprnet.errors import InputError, NotFittedError, warn
from tprnet.files.reading import as_corpus
from tprnet.files.settings import FeatureTable, SegmentList, listed_segments, settle
from tprnet.files.sources import Source
from tprnet.files.writing import Target, write_atomically
from tprnet.forms.display import arrow, counted, some
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Form
from tprnet.grammar.data import read_grammar
from tprnet.grammar.rules import Grammar
from tprnet.layers import Network, Reading
from tprnet.learning.fit import learn
from tprnet.learning.proposing.descent import steady
from tprnet.learning.proposing.templates import untrained
from tprnet.learning.recipes import Recipe
from tprnet.learning.rivals import find_rivals
from tprnet.model import prediction, storage, training
from tprnet.model.batches import known_tags
from tprnet.model.model import Model
from tprnet.model.prediction import Candidate
from tprnet.tpr import Decoder, Roles


class ReduplicationNet(nn.Module):
    """Learns reduplication from (stem, output) pairs.

    >>> net = ReduplicationNet().fit([("pusa", "pupusa"), ("trabaho", "tratrabaho"), ("aso", "aaso")])
    >>> net.predict("tubo")
    'tutubo'

    `segments` declares multi-letter segments. `vowels`, `consonants` and `marks` override classes, and
    `features` replaces the library's features. Given an `inventory`, the constructor builds the paper's
    rule with random weights (from `seed`, with room for `affix_length` segments), ready to be trained
    inside another model. `roles` are the role vectors of `embed`, `forward` and `decode`.
    """

    def __init__(
        self,
        inventory: Inventory | SegmentList = None,
        *,
        segments: SegmentList = None,
        vowels: SegmentList = None,
        consonants: SegmentList = None,
        marks: SegmentList = None,
        features: FeatureTable = None,
        roles: Roles | None = None,
        affix_length: int = 4,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.settings = settle(segments, vowels, consonants, marks, features)
        self.roles = roles or Roles()
        self.network: Network | None = None
        self._model: Model | None = None
        self.anchor: Tensor
        self.register_buffer("anchor", torch.zeros(0), persistent=False)  # follows `.to` before a fit
        if inventory is not None:
            if not isinstance(inventory, Inventory):
                inventory = self.settings.declaring(listed_segments(inventory, self.settings.segmenter.declared))
            network = untrained(
                inventory, _whole(affix_length, "affix_length", 0), np.random.default_rng(_whole(seed, "seed", 0))
            )
            self._adopt(Model(network, seed=seed))

    def fit(
        self, pairs: Corpus | Pairs, seed: int = 0, *, recipe: str | Recipe = "default", progress: bool | None = None
    ) -> Self:
        """Learn afresh from `(stem, output)` or `(stem, output, tags)`. A warning names any unexplained pairs.

        `progress` shows a bar once the fit is slow: always, never, or (None) on a terminal.
        """
        seed, recipe = _whole(seed, "seed", 0), Recipe.named(recipe)
        data = prepare(as_corpus(pairs), self.settings)
        with torch.inference_mode(False):
            fit = learn(data, recipe, seed, self.anchor.device, progress)
            self._adopt(
                Model(Network(fit.grammar, fit.data.inventory), data.corpus, fit.rivals, fit.curve, seed, recipe)
            )
        exceptions = Corpus([], []) if fit.derives_all or not fit.grammar.has_pattern else self.exceptions
        for note in (*data.notes, *fit_notes(self.model, len(exceptions))):
            warn(note)
        if digraphs := found_digraphs(self.inventory, self.settings):
            warn(f"Taken as single consonants: {' '.join(digraphs)}. Declaring your own segments changes that.")
        if not fit.grammar.has_pattern:
            warn(NO_PATTERN)
        elif exceptions:
            listed = some((arrow(*pair) for pair in exceptions[:5]), len(exceptions))
            warn(f"{len(exceptions):,} of {counted(len(data), 'training pair')} unexplained: {listed}.")
        return self

    @classmethod
    def from_grammar(
        cls,
        grammar: Grammar | Analysis | Source | dict[str, Any],
        pairs: Corpus | Pairs | None = None,
        *,
        inventory: Inventory | None = None,
        **settings: Any,
    ) -> Self:
        """A network set to an analysis that was written or edited by hand. `describe` will count its `pairs`.

        Segments are split and classed as in `inventory`, or by the constructor's `settings`.
        """
        net = cls(**settings)
        if inventory is None:
            inventory = grammar.inventory if isinstance(grammar, Analysis) else net.settings
        if not isinstance(grammar, Grammar):
            grammar = grammar.grammar if isinstance(grammar, Analysis) else read_grammar(grammar)
        corpus = Corpus([], [])
        if pairs is not None:
            data = prepare(as_corpus(pairs), inventory)
            corpus, inventory = data.corpus, data.inventory
        storage.check_size(grammar, inventory)
        return net._adopt(Model(Network(grammar, inventory if len(inventory) else inventory.extended("a")), corpus))

    @overload
    def predict(self, stems: Form, tags: Tags = None, *, listed: bool = False) -> Form: ...
    @overload
    def predict(self, stems: list[str] | list[Form], tags: Tags = None, *, listed: bool = False) -> list[Form]: ...
    @overload
    def predict(self, stems: Form, tags: Tags = None, *, n: int) -> list[Candidate]: ...
    @overload
    def predict(self, stems: list[str] | list[Form], tags: Tags = None, *, n: int) -> list[list[Candidate]]: ...
    def predict(self, stems: Any, tags: Tags = None, *, n: int | None = None, listed: bool = False) -> Any:
        """The output for a stem, or for each of a list, in the shape that the stem came in.

        With `n`, the best `n` as `(output, probability)`. With `listed`, a training stem gets its attested output.
        """
        model, query = self.model, Query.of(stems, tags, self.inventory)
        if not model.grammar.has_pattern:
            warn(f"{NO_PATTERN} Stems are returned unchanged.")
        if n is not None:
            return query.answer([ranked[: _whole(n, "n", 1)] for ranked in prediction.candidates(model, query, listed)])
        found = prediction.predict(model, query, check_landmarks=True)
        for note in prediction_notes(query, found) if model.training else ():
            warn(note)
        return query.answer(prediction.prefer_listed(model, query, found.outputs) if listed else found.outputs)

    def score(self, pairs: Corpus | Pairs, tags: Tags = None) -> float:
        """The share of the stems, or of a paradigm's cells, for which the rules predict an attested output."""
        return evaluation.evaluate(self.model, self._read(pairs, tags), count_seen=False).accuracy

    def log_prob(self, pairs: Corpus | Pairs, tags: Tags = None) -> list[float]:
        """The natural log of each output's probability given its stem, summed over rules, cuts and affixes."""
        corpus = self._read(pairs, tags)
        return prediction.log_prob(self.model, Query.on(corpus), corpus.outputs)

    def loss(
        self,
        pairs: Any,
        outputs: Any = None,
        tags: Tags = None,
        *,
        kind: str = "marginal",
        warm_up: float = 0.0,
        reduction: str = "mean",
    ) -> Tensor:
        """The negative log likelihood, with gradients; `kind="blended"` gives the paper's loss.

        It takes pairs, stems and their `outputs`, or a `DataLoader`'s batch; as forms, or as tensors from `embed`.
        A `warm_up` from 1 down to 0 fades the blended loss in. `reduction` is "mean", "sum" or "none".
        """
        if reduction not in ("mean", "sum", "none"):
            raise InputError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}.")
        if outputs is None and isinstance(pairs, tuple | list) and len(pairs) == 2 and isinstance(pairs[0], Tensor):
            pairs, outputs = pairs
        if isinstance(pairs, Tensor):
            stems, cells, spellings = self._reading(pairs, tags)
            wanted = training.as_words(
                self._reading(self.embed(outputs) if isinstance(outputs, tuple | list) else outputs, tags)[0]
            )
            if len(wanted) != len(stems):
                raise InputError(f"There are {len(stems)} stems but {len(wanted)} outputs.")
            found = training.losses(self.model.network, stems, wanted, cells, spellings, kind, warm_up)
        else:
            corpus = self._read(training.as_rows(pairs) if outputs is None else Corpus(pairs, outputs), tags)
            found = training.losses_of_forms(self.model, Query.on(corpus), corpus.outputs, kind, warm_up)
        return found if reduction == "none" else found.sum() if reduction == "sum" else found.mean()

    def rounded(self, pairs: Corpus | Pairs) -> Self:
        """A new net with these weights as landmarks, ready to describe and save. This one is left as it is."""
        data = prepare(as_corpus(pairs), self.inventory)
        with torch.no_grad(), steady():
            best = training.with_landmarks(self.model, data)
            model = Model(
                Network(best.grammar(), data.inventory), data.corpus, tuple(find_rivals(best)), seed=self.model.seed
            )
        return self.blank()._adopt(model)

    def describe(self) -> Analysis:
        """What the network has learned, as data and as text."""
        return describe(self.model)

    def explain(self, stem: Any, tags: Tags = None) -> Any:
        """The `Derivation` of a stem's output, or one for each of a list."""
        query = Query.of(stem, tags, self.inventory)
        return query.answer([explain(self.model, *each, self.roles) for each in query.with_tags()])

    def parse(self, word: Any, tags: Tags = None, *, n: int = 10, stems: Iterable[Form] | None = None) -> Any:
        """The best `n` derivations that end in a word, or such a list for each of a list of words.

        With a lexicon of `stems`, only those are tried. If it maps them to counts, the commoner come first.
        """
        query = Query.of(word, tags, self.inventory)
        return query.answer(Parser(self.model, self.roles, stems).parse(query, _whole(n, "n", 1)))

    def held_out(self, folds: int | None = None) -> evaluation.Evaluation:
        """The accuracy of a second fit on 3/4 of the training stems, tested on the rest; or by cross-validation."""
        model = self.model
        return evaluation.held_out(
            lambda train: self.blank().fit(train, model.seed, recipe=model.recipe).model,
            model.training,
            model.seed,
            folds,
        )

    def report(self, path: Target, pairs: Corpus | Pairs | None = None, title: str = "Reduplication") -> None:
        """Write an HTML page. Its accuracy is on `pairs`; if those are the training pairs or None, it is `held_out`."""
        from tprnet.analysis.report import report  # imports matplotlib

        own = self.training_pairs
        corpus = own if pairs is None else self._read(pairs)
        if pairs is not None and not evaluation.is_training(self.model, corpus):
            accuracy: evaluation.Evaluation | None = evaluation.evaluate(self.model, corpus)
        else:
            accuracy = self.held_out() if evaluation.can_hold_out(own) else None
        write_atomically(path, report(self, accuracy, title), own.permissions & corpus.permissions)

    def save(self, path: Target) -> None:
        """Write the model, with its training pairs, as one JSON file. A failed save leaves any old file whole."""
        write_atomically(path, storage.as_text(self.model, self.settings, self.roles), self.training_pairs.permissions)

    @classmethod
    def load(cls, path: Source) -> Self:
        net = cls()
        model, net.settings, net.roles = storage.load(path)
        return net._adopt(model)

    def blank(self) -> Self:
        """An unfitted net with the same settings, on the same device."""
        net = type(self)(roles=deepcopy(self.roles)).to(self.anchor)
        net.settings = self.settings
        return net

    def forward(
        self, stems: Float[Tensor, "batch filler role"], tags: Tags = None, hard: bool = False
    ) -> Float[Tensor, "batch filler output_role"]:
        """From stems' TPRs to the expected TPRs of their outputs; with `hard`, to those at the best cuts."""
        return self.roles.bind(self.model.network(*self._reading(stems, tags), hard))

    def embed(self, forms: Sequence[Form]) -> Float[Tensor, "batch filler role"]:
        """The TPRs of forms, with start and end symbols, and zero past the end."""
        return self.model.network.symbols.embed(forms, self.roles)

    def decode(self, tprs: Float[Tensor, "batch filler role"]) -> list[str]:
        """The likeliest string for each TPR."""
        return list(map(self.inventory.spell, Decoder(self.model.network.symbols).read(tprs, self.roles)))

    @property
    def model(self) -> Model:
        if self._model is None:
            raise NotFittedError("This net has not learned anything yet. Call fit, or use ReduplicationNet.load.")
        return self._model

    @property
    def inventory(self) -> Inventory:
        return self.model.network.inventory

    @property
    def training_pairs(self) -> Corpus:
        return self.model.training

    @property
    def exceptions(self) -> Corpus:
        """The training pairs that the rules do not explain."""
        outputs = prediction.predict(self.model, Query.on(self.training_pairs)).outputs
        return self.training_pairs.select(prediction.unexplained(self.model, outputs))

    def get_extra_state(self) -> Tensor:
        """All but the weights, as bytes, so that a `state_dict` loads into a new net."""
        return storage.as_state(self._model, self.settings, self.roles)

    def set_extra_state(self, state: Tensor) -> None:
        if len(state):
            model, self.settings, roles = storage.from_state(state, self._model)
            self.roles = roles.to(self.anchor)
            self._adopt(model)

    def _reading(self, tprs: Any, tags: Tags) -> tuple[Reading, list[str | None] | None, Sequence[str]]:
        """Embedded words, with the tags and the spellings that the gate needs."""
        symbols = self.model.network.symbols
        if not isinstance(tprs, Tensor) or tprs.ndim != 3 or tprs.shape[1] != len(symbols.components):
            raise InputError(f"Expected a tensor of shape (batch, {len(symbols.components)}, role). Use embed.")
        cells = known_tags(self.model, Query.of(["?"] * len(tprs), tags))
        return Reading(self.roles.unbind(tprs), symbols), cells, self.decode(tprs) if self.model.grammar.lexicon else ()

    def _adopt(self, model: Model) -> Self:
        self._model, self.network = model, model.network.to(self.anchor)
        return self

    def _read(self, pairs: Corpus | Pairs, tags: Tags = None) -> Corpus:
        corpus = as_corpus(pairs).with_spaces_read() if self.inventory.segmenter.spaced else as_corpus(pairs)
        return corpus if tags is None else replace(corpus, tags=Query.of(list(corpus.stems), tags).tags)


def _whole(value: object, name: str, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)
