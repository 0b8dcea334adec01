"""A model as one versioned JSON file. Loading runs no code from it. docs/data.md gives the format."""

import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tprnet import __version__
from tprnet.datasets.corpus import Corpus
from tprnet.errors import InputError, ModelFileError
from tprnet.files.sources import Source, read_json
from tprnet.forms import limits
from tprnet.forms.classes import Onsets
from tprnet.forms.inventory import CLASSES, Inventory
from tprnet.forms.letters import Capitals
from tprnet.forms.segmenter import Segmenter
from tprnet.forms.sounds import SoundClass
from tprnet.grammar.data import from_data, to_data
from tprnet.grammar.landmarks import properties_read
from tprnet.grammar.rules import Affix, Grammar, Rival
from tprnet.layers import Network
from tprnet.learning.recipes import Recipe
from tprnet.model.migrations import VERSION, migrated
from tprnet.model.model import Model
from tprnet.tpr import Roles

FORMAT = "tprnet-model"
_REMEDY = "Fit the model again, or restore the file from a backup."
_MOST_WEIGHTS = 20_000_000


@dataclass(frozen=True)
class _Inventory:
    segments: tuple[str, ...]
    declared: tuple[str, ...]
    spaced: bool
    classes: dict[str, SoundClass]
    features: dict[str, tuple[str, ...]]
    own_features: bool
    values: dict[str, str] = field(default_factory=dict)
    anchored: tuple[str, ...] = ()
    signs: bool = True
    capitals: Capitals = "kept"
    respelled: tuple[tuple[str, str], ...] = ()
    literal: bool = False
    onsets: Onsets = ()

    @classmethod
    def of(cls, inventory: Inventory) -> "_Inventory":
        """Each segment's class and features are written out, so that no later library can change them."""
        classes = {**inventory.classes, **{s: inventory.class_of(s) for s in inventory.segments}}
        features = {**inventory.features, **{s: inventory.features_of(s) for s in inventory.segments}}
        listed = {segment: tuple(sorted(names)) for segment, names in features.items()}
        splitting = {each.name: getattr(inventory.segmenter, each.name) for each in fields(Segmenter)}
        return cls(
            inventory.segments,
            classes=classes,
            features=listed,
            own_features=inventory.own_features,
            values=dict(inventory.values),
            onsets=inventory.onsets,
            **splitting,
        )

    def restored(self) -> Inventory:
        limits.check(len(self.segments), 2 * limits.INVENTORY, "it has {} segments", "")
        names = {name for names in self.features.values() for name in names}
        if any(len(old) != 1 or len(new) != 1 for old, new in self.respelled):
            raise InputError("a respelling is not of one character")
        if "" in self.segments + self.declared + self.anchored or len(set(self.segments)) < len(self.segments):
            raise InputError("a segment is empty or repeated")
        if len(names) > limits.INVENTORY or any(name in (*CLASSES, "symbol") or name[:1] in "/" for name in names):
            raise InputError("its features are too many, or have reserved names")
        features = {segment: frozenset(names) for segment, names in self.features.items()}
        segmenter = Segmenter(**{each.name: getattr(self, each.name) for each in fields(Segmenter)})
        return Inventory(self.segments, segmenter, self.classes, features, self.own_features, self.values, self.onsets)


@dataclass(frozen=True)
class _Content:
    seed: int
    recipe: Recipe
    settings: _Inventory
    inventory: _Inventory
    roles: tuple[tuple[float, ...], ...]
    grammar: Grammar
    rivals: tuple[Rival, ...]
    curve: tuple[float, ...]


def as_text(model: Model, settings: Inventory, roles: Roles, as_built: bool = False) -> str:
    """With `as_built`, it has the structure that the weights belong to, and not their present values."""
    vectors = () if roles.vectors is None else tuple(map(tuple, roles.vectors.tolist()))
    inventories = _Inventory.of(settings), _Inventory.of(model.network.inventory)
    content = _Content(
        model.seed,
        model.recipe,
        *inventories,
        vectors,
        model.grammar if as_built else model.network.export(),
        model.rivals,
        model.curve,
    )
    data = {"format": FORMAT, "version": VERSION, "tprnet": __version__, **to_data(content)}
    del data["type"]
    data["recipe"] = vars(model.recipe)  # in full, for the defaults may change
    corpus = model.training
    data["training"] = {"stems": corpus.stems, "outputs": corpus.outputs, "tags": corpus.tags, "counts": corpus.counts}
    data["training"] |= {"glosses": corpus.glosses} if corpus.glosses else {}
    try:
        text = _layout({**data, "checksum": checksum(data)})
    except ValueError:
        raise InputError("The network's weights hold NaN or infinity, so it was not saved. Train it again.") from None
    limits.check(
        len(text.encode("utf-8", "replace")), limits.FILE_BYTES, "The model would take {} bytes", "Fit on fewer pairs."
    )
    return text


def load(source: Source) -> tuple[Model, Inventory, Roles]:
    """The model, the settings that it was fitted with, and its roles."""
    (name, _, permissions), data = read_json(source, "Give a file that `tprnet fit` or `save` wrote.")
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ModelFileError(f"{name} is not a tprnet model. Give a file that `tprnet fit` or `save` wrote.")
    if type(data.get("version")) is int and data["version"] > VERSION:
        raise ModelFileError(
            f"{name} comes from a newer tprnet: it has format version {data['version']}, "
            f"and this one reads up to {VERSION}. Upgrade tprnet."
        )
    try:
        if data.pop("checksum", None) != checksum(data) or data.get("version") not in range(1, VERSION + 1):
            raise InputError("its checksum does not match")
        data = migrated(data)
        parts = {key: value for key, value in data.items() if key not in ("format", "version", "tprnet", "training")}
        content: _Content = from_data(_Content, parts, "model")
        return (
            _restored(content, _training(data.get("training"), permissions)),
            content.settings.restored(),
            _roles(content.roles),
        )
    except (ValueError, RecursionError) as error:
        raise ModelFileError(
            f"{name} has been edited or damaged: {str(error).rstrip('. ')}. {_REMEDY} "
            "To change a rule, edit the output of `tprnet describe --json` and pass it as --grammar."
        ) from None


def as_state(model: Model | None, settings: Inventory, roles: Roles) -> Tensor:
    """What a `state_dict` needs besides the weights: the properties that the scanners read, and the model as built."""
    text = f"{json.dumps(model.network.properties)}\n{as_text(model, settings, roles, as_built=True)}" if model else ""
    return torch.from_numpy(np.frombuffer(bytearray(text.encode("utf-8", "backslashreplace")), np.uint8))


def from_state(state: Tensor, old: Model | None) -> tuple[Model, Inventory, Roles]:
    """The `old` network is kept if it is built alike, for an optimiser may hold its weights."""
    properties, _, text = state.cpu().byte().numpy().tobytes().partition(b"\n")
    model, settings, roles = load(io.BytesIO(text))
    network = Network(model.grammar, model.network.inventory, json.loads(properties))
    if old and (old.grammar, old.network.properties, _Inventory.of(old.network.inventory)) == (
        model.grammar,
        network.properties,
        _Inventory.of(network.inventory),
    ):
        network = old.network
    return replace(model, network=network), settings, roles


def checksum(data: dict[str, Any]) -> str:
    """It ignores spacing and the order of keys."""
    return hashlib.sha256(json.dumps(data, sort_keys=True, allow_nan=False).encode()).hexdigest()


def check_size(grammar: Grammar, inventory: Inventory, rivals: Sequence[Rival] = ()) -> None:
    """Refuse rules whose network would be far larger than their description."""
    rules = [*grammar.rules, *(rival.alternative for rival in rivals)]
    in_rivals = (segment for rival in rivals for affix in rival.alternative.affixes for segment in affix.segments)
    segments = len({*inventory.segments, *grammar.segments, *in_rivals})
    limits.check(segments, 2 * limits.INVENTORY, "The grammar has {} segments", "Use fewer.")
    weights = 0
    for rule in rules:
        read = {name for cut in rule.cuts for name in properties_read(cut)}
        weights += sum(
            p.room * segments if isinstance(p, Affix) else 12 * len(read) + len(p.changes) * segments
            for p in rule.pieces
        )
    limits.check(weights, _MOST_WEIGHTS, "The grammar needs {} weights", "Use fewer or shorter affixes.")


def _layout(data: dict[str, Any]) -> str:
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False, allow_nan=False)}' for key, value in data.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _restored(content: _Content, training: Corpus) -> Model:
    inventory, grammar = content.inventory.restored(), content.grammar
    check_size(grammar, inventory, content.rivals)
    if (
        not inventory.segments
        or content.seed < 0
        or not all(
            0 <= r.rule < len(grammar.rules) and r.odds >= 0 and r.case < len(grammar.cases) for r in content.rivals
        )
    ):
        raise InputError("it has no segments, a negative seed, or a rival to no rule")
    if training and set(training.tags or ()) != set(grammar.tags):
        raise InputError("its pairs and its rules have different tags")
    model = Model(Network(grammar, inventory), training, content.rivals, content.curve, content.seed, content.recipe)
    if model.rivals and model.rival_network.inventory.segments != model.network.inventory.segments:
        raise InputError("a rival has unknown segments")
    return model


def _training(data: Any, permissions: int) -> Corpus:
    if not isinstance(data, dict) or set(data) - {"glosses"} != {"stems", "outputs", "tags", "counts"}:
        raise InputError("it lacks its training pairs")
    stems, outputs = (from_data(list, data[column], column) for column in ("stems", "outputs"))
    tags = None if data["tags"] is None else list(from_data(tuple[str, ...], data["tags"], "tags"))
    counts = None if data["counts"] is None else list(from_data(tuple[float, ...], data["counts"], "counts"))
    glosses = list(from_data(tuple[str, ...], data["glosses"], "glosses")) if "glosses" in data else None
    return Corpus(stems, outputs, tags, counts, glosses=glosses, spaces="words", permissions=permissions)


def _roles(vectors: tuple[tuple[float, ...], ...]) -> Roles:
    return Roles(torch.tensor(vectors) if vectors else None)
