"""The segments of a language, with their classes and features."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from tprnet.forms import alphabets, classes, features, scripts, sounds
from tprnet.forms.classes import Onsets
from tprnet.forms.encoding import FIRST_SEGMENT
from tprnet.forms.letters import nfc
from tprnet.forms.segmenter import Form, Segmenter, Segments
from tprnet.forms.sounds import SoundClass

# The privative components that begin every filler.
CLASSES = ("segment", "start", "end", "consonant", "vowel", "mark")


def identity(segment: str) -> str:
    """The name of the property that only `segment` has."""
    return f"/{segment}/"


@dataclass(frozen=True)
class Inventory:
    """Segments in a fixed order, and how to split and classify any others.

    `classes` and `features` hold what is settled; for any other segment they follow from its spelling.
    With `own_features`, `features` is the user's table and the library is not asked.
    `values` has the IPA that an orthography profile gives a segment. `onsets` are the clusters that begin its stems.
    """

    segments: Segments = ()
    segmenter: Segmenter = field(default_factory=Segmenter)
    classes: Mapping[str, SoundClass] = field(default_factory=dict)
    features: Mapping[str, frozenset[str]] = field(default_factory=dict)
    own_features: bool = False
    values: Mapping[str, str] = field(default_factory=dict)
    onsets: Onsets = ()

    def __len__(self) -> int:
        return len(self.segments)

    def split(self, form: Form) -> Segments:
        return self.segmenter.split(form)

    def spell(self, segments: Iterable[str]) -> str:
        return self.segmenter.spell(segments)

    def class_of(self, segment: str) -> SoundClass:
        """A segment takes the class settled for its bare letters, unless a syllabicity mark flips it.

        Bare `y` is a consonant until the data or the user say otherwise; with a diacritic it is a vowel.
        """
        if segment in self._classes:
            return self._classes[segment]
        spelled, letters = sounds.sound_class(segment), sounds.decompose(segment)[0].lower()
        if stated := self._stated_value(segment):
            inherited = self.classes.get(letters, sounds.sound_class(stated[0]))
        elif letters == "y":
            inherited = self.classes.get("y", "consonant") if segment in "yY" else spelled
        else:
            inherited = self.classes.get(letters, spelled) if sounds.sound_class(letters) == spelled else spelled
        return self._classes.setdefault(segment, self.classes.get(segment, inherited))

    def features_of(self, segment: str) -> frozenset[str]:
        if segment not in self._features:
            self._features[segment] = self._find_features(segment)
        return self._features[segment]

    def _find_features(self, segment: str) -> frozenset[str]:
        letters, stated = sounds.decompose(segment)[0], self._stated_value(segment)
        if segment in self.features:
            found = self.features[segment]
        elif self.own_features or (features.outside_ipa(letters) and not stated):
            small = () if self.segmenter.literal else (segment.lower(), letters.lower())
            found = next((self.features[each] for each in (letters, *small) if each in self.features), frozenset())
        elif (kind := self.class_of(segment)) == "mark":
            found = frozenset()
        elif self.segmenter.literal:
            found = features.library_features(segment, kind)
        else:
            found = features.of_sound(stated[0] if stated else _usual_value(segment), kind)
            found -= {"nasal"} if kind == "vowel" and "\u0303" in self.tones else set()
        return found | features.spelled_features("".join(stated) if stated else segment)

    def can_spell(self, segment: str, beside: str) -> bool:
        """Whether `segment` exists in the script that `beside` is a sound of."""
        if not self.segmenter.signs or not scripts.has_signs(segment + beside):
            return True
        found, same_script = scripts.value(segment), scripts.script_of(segment[0]) is scripts.script_of(beside[0])
        return same_script and found is not None and not any(map(sounds.is_sign_part, found[1]))

    def properties_of(self, segment: str) -> frozenset[str]:
        """Every filler component that is on for `segment`, and its natural classes."""
        if segment not in self._properties:
            own = {"segment", self.class_of(segment), identity(segment)}
            taken = self.feature_names if self.own_features else ()
            self._properties[segment] = classes.with_classes(self.features_of(segment) | own, taken)
        return self._properties[segment]

    def bare(self, segment: str) -> str:
        """A segment without its tone, stress and length."""
        aside = self.tones + sounds.STRESS + sounds.LENGTH + "\u0304"
        return nfc("".join(char for char in unicodedata.normalize("NFD", segment) if char not in aside)) or segment

    def of_class(self, kind: SoundClass) -> Segments:
        return tuple(segment for segment in self.segments if self.class_of(segment) == kind)

    def having(self, name: str) -> Segments:
        return tuple(segment for segment in self.segments if name in self.properties_of(segment))

    def declaring(self, segments: Segments) -> "Inventory":
        """Like `extended`, and strings will split into these segments."""
        declared = {*self.segmenter.declared, *(segment for segment in segments if len(segment) > 1)}
        return replace(self, segmenter=replace(self.segmenter, declared=tuple(sorted(declared)))).extended(segments)

    def extended(self, segments: Iterable[str]) -> "Inventory":
        """This inventory followed by those of `segments` that it lacks."""
        new = tuple(segment for segment in dict.fromkeys(segments) if segment not in self.numbers)
        return replace(self, segments=self.segments + new) if new else self

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {segment: number for number, segment in enumerate(self.segments, FIRST_SEGMENT)}

    @cached_property
    def tones(self) -> str:
        """The diacritics that mark tone. A hook shows Vietnamese, and an acute and a grave make a macron a mid tone."""
        text = unicodedata.normalize("NFD", "".join(self.segments))
        mid = "\u0304" * ("\u0300" in text and "\u0301" in text)
        return sounds.VIETNAMESE_TONES if "\u0309" in text else sounds.TONES + mid

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """The features that some segment has."""
        return tuple(sorted(frozenset().union(*map(self.features_of, self.segments))))

    @cached_property
    def by_features(self) -> dict[tuple[SoundClass, frozenset[str]], list[str]]:
        """The segments of each class and set of features: the inventory's own, then its alphabet's other letters."""
        has_alphabet = any("consonantal" in has and features.outside_ipa(s) for s, has in self.features.items())
        others = () if self.own_features else self.features if has_alphabet else features.IPA_LETTERS
        used = scripts.scripts_in("".join(self.segments)) if self.segmenter.signs and not self.own_features else ()
        found: dict[tuple[SoundClass, frozenset[str]], list[str]] = {}
        for segment in dict.fromkeys([*self.segments, *(s for script in used for s in script.table.values), *others]):
            found.setdefault((self.class_of(segment), self.features_of(segment)), []).append(segment)
        return found

    def _stated_value(self, segment: str) -> tuple[str, str] | None:
        """The IPA that a profile or a script gives a segment, and the marks that the segment adds to it."""
        if ipa := self.values.get(segment) or self.values.get(segment.lower()):
            return ipa, ""
        return scripts.value(segment) if self.segmenter.signs else None

    @cached_property
    def _classes(self) -> dict[str, SoundClass]:
        return {}

    @cached_property
    def _features(self) -> dict[str, frozenset[str]]:
        return {}

    @cached_property
    def agreeing(self) -> dict[object, str]:
        """What `Agree` has found, for it looks through all the segments."""
        return {}

    @cached_property
    def _properties(self) -> dict[str, frozenset[str]]:
        return {}


def _usual_value(segment: str) -> str:
    """A Latin spelling as IPA. A capital is read as its small letter."""
    small = segment.lower().replace("i\u0307", "i")
    size = next((size for size in range(len(small), 0, -1) if small[:size] in alphabets.USUAL_VALUES), 0)
    return (alphabets.USUAL_VALUES.get(small[:size], "") + small[size:]).replace("g", "ɡ")
