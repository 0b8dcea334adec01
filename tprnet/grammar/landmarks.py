"""Where a scanner cuts a stem: a named landmark, or raw weights. Gap 0 is before the first segment."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from tprnet.errors import InputError
from tprnet.grammar.prosody import Places
from tprnet.grammar.syllables import FEET, STRETCHES

# A scanner's weights are named `slot:property` or `slot:number`.
WINDOW = ("left2", "left", "right", "right2")  # the four segments round a gap
COUNTS = ("forward counts", "backward counts")  # what each of the two scalars counts
DOUBLES = ("forward doubles:long", "backward doubles:long")  # whether a long segment counts twice
RAMP_SLOTS = ("forward ramp", "backward ramp", "end ramp", "start ramp")  # the last two act only at that edge
RAMPS = 8
SATURATED = 20.0  # a logit that leaves less than float32 can see


@dataclass(frozen=True)
class Landmark:
    """The gap on one `side` of the `index`-th `unit`; a negative index counts from the end.

    With `margin`, the gap moves one segment further from the unit, unless that is another unit: "after the
    first vowel" takes in a coda, and "before the last vowel" an onset. A stem with too few units is cut at
    the edge that the count runs toward. `short="nearest"` uses the last unit counted instead, and
    `short="unless last"` also cuts at that edge when no further unit follows. The units `start` and `end`
    are the stem's edges; their margin is an initial or final consonant, if there is one.
    """

    side: Literal["before", "after"]
    unit: str = "vowel"
    index: int = 1
    margin: bool = False
    short: Literal["edge", "nearest", "unless last"] = "edge"

    def __post_init__(self) -> None:
        if self.side not in ("before", "after") or self.short not in ("edge", "nearest", "unless last"):
            raise InputError(f"A landmark's side or its rule for short stems is unknown: {self!r:.120}.")
        if not 0 < abs(self.index) <= (most := RAMPS - 1 - (self.unit == "mora")):
            raise InputError(f"A landmark's index must be 1 to {most}, or their negatives, not {self.index}.")
        if not self.includes_unit and (self.unit == "mora" or self.short == "nearest"):
            raise InputError("Moras and 'nearest' go with 'after' counted from the start, or 'before' from the end.")
        if self.unit in FEET and not (self.includes_unit and abs(self.index) == 1):
            raise InputError("A landmark can be after the first foot, or before the last.")

    @property
    def marker(self) -> str:
        """The property that it counts. A syllable or a foot is counted by its first or its last segment."""
        return f"{self.unit} {'end' if self.side == 'after' else 'start'}" if self.unit in STRETCHES else self.unit

    @property
    def includes_unit(self) -> bool:
        """Whether the unit lies between the gap and the edge that is counted from."""
        return (self.side == "after") == (self.index > 0)

    @property
    def from_start(self) -> bool:
        """Whether it is found from the start of the stem."""
        return self.index > 0 and self.unit != "end"

    @property
    def fewest_units(self) -> int:
        """How many of its unit a stem needs, to have this landmark."""
        return 0 if self.unit in ("start", "end") else 1 if self.short != "edge" else abs(self.index)

    def locate(self, places: Places) -> int:
        length = len(places) - 2
        if self.unit in ("start", "end"):
            inward = self.margin and "consonant" in places[1 if self.unit == "start" else -2]
            return int(inward) if self.unit == "start" else length - inward
        ahead = places[1:-1] if self.index > 0 else places[-2:0:-1]
        units = [at for at, place in enumerate(ahead) if self.marker in place]
        if self.unit == "mora":
            units = [at for at in units for _ in range(1 + ("long" in ahead[at]))]
        number = min(abs(self.index), len(units)) if self.short == "nearest" else abs(self.index)
        if not units or len(units) < number + (self.short == "unless last"):
            gap = length
        else:
            at = units[number - 1]
            step = 1 if self.includes_unit else -1
            wider = self.margin and 0 <= at + step < length and self.marker not in ahead[at + step]
            gap = at + self.includes_unit + step * wider
        return gap if self.index > 0 else length - gap

    @property
    def weights(self) -> tuple[tuple[str, float], ...]:
        """Scanner weights that make exactly this cut, in a stem of any length."""
        return _weights(self)


START, END = Landmark("after", "start"), Landmark("before", "end")


@dataclass(frozen=True)
class Weights:
    """A scanner that no landmark describes. Cuts with one `name` and equal weights share a scanner."""

    name: str
    weights: tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        for name, _ in self.weights:
            slot, _, what = name.partition(":")
            ramp = slot in RAMP_SLOTS and what in map(str, range(RAMPS))
            if not (ramp or name in DOUBLES or (slot in WINDOW + COUNTS and what)):
                raise InputError(f"A scanner has no weight named {name!r}.")

    def locate(self, places: Places) -> int:
        """The recurrence, one step at a time."""
        weights, length = dict(self.weights), len(places) - 2

        def dot(slot: str, place: frozenset[str]) -> float:
            return math.fsum(weights.get(f"{slot}:{name}", 0.0) for name in place)

        def running(direction: int, ahead: Places) -> list[float]:
            counts = [0.0]
            for place in ahead:
                step = (1 + math.tanh(dot(COUNTS[direction], place) / 2)) / 2
                counts.append(counts[-1] + step * (1 + weights.get(DOUBLES[direction], 0.0) * ("long" in place)))
            return counts

        def ramps(slot: str, count: float) -> float:
            return sum(weights.get(f"{slot}:{k}", 0.0) * min(max(count - k, 0), 1) for k in range(RAMPS))

        forward, backward = running(0, places[1:-1]), running(1, places[-2:0:-1])[::-1]
        padded = [places[0], *places, places[-1]]
        scores = [
            sum(map(dot, WINDOW, padded[gap : gap + 4]))
            + ramps("forward ramp", forward[gap])
            + ramps("backward ramp", backward[gap])
            for gap in range(length + 1)
        ]
        scores[-1] += ramps("end ramp", forward[-1])
        scores[0] += ramps("start ramp", backward[0])
        return scores.index(max(scores))


Cut = Landmark | Weights


def properties_read(cut: Cut) -> list[str]:
    """The properties that a cut has weights on."""
    named = (name.partition(":") for name, _ in cut.weights)
    return [what for slot, _, what in named if slot in WINDOW + COUNTS]


@lru_cache(maxsize=4096)
def _weights(mark: Landmark) -> tuple[tuple[str, float], ...]:
    """The count picks the gaps between two units; the window picks one of them; the edge ramp overrules."""
    if mark.unit in ("start", "end"):
        near, far = ("left", "left2") if mark.unit == "start" else ("right", "right2")
        wider = ((f"{far}:{mark.unit}", 4 * SATURATED), (f"{near}:consonant", 2 * SATURATED))
        return ((f"{near}:{mark.unit}", SATURATED), *(wider if mark.margin else ()))
    backward = mark.index < 0
    behind2, behind, ahead, ahead2 = WINDOW[::-1] if backward else WINDOW
    ramp, edge_ramp, edge = RAMP_SLOTS[backward], RAMP_SLOTS[2 + backward], "start" if backward else "end"
    number, unit = abs(mark.index), mark.marker
    passed = number - (not mark.includes_unit)
    scores: Counter[str] = Counter({f"{ramp}:{k}": 16 for k in range(passed)})
    scores[f"{ramp}:{passed}"] = -8
    if mark.unit == "mora":  # a long vowel can skip the count that is wanted, and the next must then win
        scores[f"{ramp}:{passed + 1}"] = -8
    near, far = (behind, behind2) if mark.includes_unit else (ahead, ahead2)
    scores.update({f"{far}:{unit}": 4, f"{near}:{unit}": -2} if mark.margin else {f"{near}:{unit}": 1})
    fewest = {"edge": number, "nearest": 1, "unless last": number + 1}[mark.short]
    scores.update({f"{ahead}:{edge}": 32, f"{edge_ramp}:{fewest - 1}": -32})
    counted: Counter[str] = Counter({f"{COUNTS[backward]}:segment": -1})
    counted[f"{COUNTS[backward]}:{unit}"] += 2
    weights = [(name, SATURATED * value) for name, value in (*scores.items(), *counted.items())]
    return (*weights, *([(DOUBLES[backward], 1.0)] if mark.unit == "mora" else []))
