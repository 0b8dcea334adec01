"""Tests on a stem, which decide the rule that it takes and the segments that change."""

from dataclasses import dataclass

from tprnet.errors import InputError
from tprnet.grammar.prosody import Places
from tprnet.grammar.syllables import SYLLABIC

Path = tuple[str, ...]
ORIGINS = ("start", "end", "here")
MOVES = ("next", "previous", "around")


@dataclass(frozen=True)
class Test:
    """Whether the place that `path` leads to `has` a property (or, with `truth=False`, lacks it).

    A path begins at `start`, `end` or `here`, the segment that might change. Each step is `next UNIT` or
    `previous UNIT`, and stops at the word's edge. `around UNIT` is `previous UNIT` carrying on from the
    stem's end, as the second of two copies does.

    `Test(("start", "next vowel", "next segment"), "/ʔ/")` asks if ʔ follows the first vowel.
    """

    __test__ = False  # not a test case, whatever pytest makes of the name

    path: Path
    has: str
    truth: bool = True

    def __post_init__(self) -> None:
        steps = [step.partition(" ") for step in self.path[1:]]
        if not (0 < len(self.path) < 12 and self.path[0] in ORIGINS and all(m in MOVES and u for m, _, u in steps)):
            raise InputError(f"{self.path!r:.80} is not a path, such as ('start', 'next vowel').")

    def holds(self, places: Places, here: int = 0) -> bool:
        return (self.has in places[self.reach(places, here)]) == self.truth

    def reach(self, places: Places, here: int = 0) -> int:
        """The place that the path leads to."""
        last = len(places) - 1
        at = {"start": 0, "end": last, "here": here}[self.path[0]]
        for step in self.path[1:]:
            move, _, unit = step.partition(" ")
            if move == "next":
                at = next((to for to in range(at + 1, last) if unit in places[to]), last)
            else:
                behind = range(at - 1, -last - 1 if move == "around" else 0, -1)
                at = next((to % len(places) for to in behind if unit in places[to]), 0)
        return at


Condition = tuple[Test, ...]  # all must hold


def holds(condition: Condition, places: Places, here: int = 0) -> bool:
    return all(test.holds(places, here) for test in condition)


def asks_of_syllables(condition: Condition) -> bool:
    names = (name for test in condition for name in (test.has, *(step.partition(" ")[2] for step in test.path)))
    return any(name in SYLLABIC for name in names)
