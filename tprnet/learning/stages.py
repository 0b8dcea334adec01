"""The kinds of training round, from the plainest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tprnet.forms.encoding import Words
from tprnet.forms.inventory import Inventory
from tprnet.forms.sounds import mark_kind
from tprnet.grammar.changes import Change, Delete
from tprnet.grammar.conditions import Test


@dataclass(frozen=True)
class Stage:
    """What one round of training may use."""

    spans: int = 0  # of a wide chain; 0 for the paper's chain
    lenient: bool = False  # copied segments may differ
    deletes: tuple[Change, ...] = ()  # deletions that each span may make
    detailed: bool = False  # scanners read features and identities
    focused: bool = False  # half the restarts attend to pairs that grow by one same number of segments


EXACT = (Stage(), Stage(spans=3))
LENIENT = Stage(spans=2, lenient=True)
LAST_RESORTS = (Stage(spans=4), Stage(detailed=True))  # tried only if many pairs are left


def changing_stages(stems: Words, inventory: Inventory) -> Iterator[Stage]:
    """Segments may differ. Then each kind of mark that is common in the `stems` may be lost."""
    yield LENIENT
    present = stems.padded()
    kinds: dict[str, list[int]] = {}
    for mark in inventory.of_class("mark"):
        for kind in (mark_kind(mark), "mark"):
            kinds.setdefault(kind, []).append(inventory.numbers[mark])
    for kind, marks in kinds.items():
        if np.isin(present, marks).any(axis=1).mean() >= 0.2 and (kind != "mark" or len(kinds) > 2):
            deletes = (Change(Delete(), (Test(("here",), "mark"), Test(("here",), kind))[: 1 + (kind != "mark")]),)
            yield replace(LENIENT, deletes=deletes)
            yield Stage(spans=3, deletes=deletes)
