"""What can happen to a segment on its way from the stem to the output."""

import unicodedata
from dataclasses import dataclass

from tprnet.errors import InputError
from tprnet.forms import features, sounds
from tprnet.forms.inventory import Inventory
from tprnet.forms.letters import nfc
from tprnet.grammar.conditions import Condition


@dataclass(frozen=True)
class Modify:
    """Add and remove diacritics: `Modify(add="ː")` lengthens. With neither, the segment is kept."""

    add: str = ""
    remove: str = ""

    def apply(self, segment: str, inventory: Inventory) -> str:
        if inventory.class_of(segment) == "mark":
            return segment
        chars = [char for char in unicodedata.normalize("NFD", segment) if char not in self.remove]
        for char in (char for char in self.add if char not in chars):
            letter = max((at for at, other in enumerate(chars) if sounds.is_letter(other)), default=0)
            if char in sounds.STRESS or char in sounds.PRENASALS:
                chars.insert(0, char)
            elif unicodedata.combining(char):
                carried = sum(bool(unicodedata.combining(other)) for other in chars[letter:])
                chars.insert(letter + 1 + carried, char)
            else:
                chars.append(char)
        changed = nfc("".join(chars))
        return changed if changed and inventory.can_spell(changed, segment) else segment


@dataclass(frozen=True)
class Shift:
    """Turn features `on` and `off`. A segment is kept if the inventory and its alphabet both lack the result."""

    on: tuple[str, ...] = ()
    off: tuple[str, ...] = ()

    def apply(self, segment: str, inventory: Inventory) -> str:
        had, kind = inventory.features_of(segment), inventory.class_of(segment)
        wanted = had.union(self.on).difference(self.off)
        if wanted == had or not had or kind == "mark":
            return segment
        carried = Modify(sounds.decompose(segment)[1])
        letters = inventory.by_features.get((kind, wanted - features.spelled_features(segment)), [])
        options = [*inventory.by_features.get((kind, wanted), []), *(carried.apply(x, inventory) for x in letters)]
        fitting = (x for x in options if x.islower() == segment.islower() and inventory.features_of(x) == wanted)
        return next((x for x in fitting if inventory.can_spell(x, segment)), segment)


@dataclass(frozen=True)
class Replace:
    """Write `new` for `old`, where no feature or diacritic says it."""

    old: str
    new: str

    def __post_init__(self) -> None:
        if not self.new:
            raise InputError("A segment cannot become an empty string. Use Delete.")

    def apply(self, segment: str, inventory: Inventory) -> str:
        return self.new if segment == self.old else segment


@dataclass(frozen=True)
class Become:
    """Write `new`, with the tone, stress and length of the segment that it replaces."""

    new: str

    def __post_init__(self) -> None:
        Replace("", self.new)

    def apply(self, segment: str, inventory: Inventory) -> str:
        bare = unicodedata.normalize("NFD", inventory.bare(segment))
        kept = (char for char in unicodedata.normalize("NFD", segment) if char not in bare)
        return Modify("".join(kept)).apply(self.new, inventory)


@dataclass(frozen=True)
class Lowercase:
    """For spellings such as `Buku-buku`, where only the word's first letter is a capital."""

    def apply(self, segment: str, inventory: Inventory) -> str:
        return nfc(segment.lower())


@dataclass(frozen=True)
class Delete:
    def apply(self, segment: str, inventory: Inventory) -> str:
        return ""


Operation = Modify | Shift | Replace | Become | Lowercase | Delete


@dataclass(frozen=True)
class Change:
    """An operation on the segments of a span that meet a condition. The first change that fits applies."""

    operation: Operation
    when: Condition = ()
    strength: float = 1.0  # the weight of the changed filler in the blend

    def __post_init__(self) -> None:
        if not 0.5 < self.strength <= 1:
            raise InputError(f"A change's strength must be above 0.5 and at most 1, not {self.strength}.")
