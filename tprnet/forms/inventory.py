"""The segments of a language, with their classes and features."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from tprnet.forms import features, sounds
from tprnet.forms.encoding import FIRST_SEGMENT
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
    """

    segments: Segments = ()
    segmenter: Segmenter = field(default_factory=Segmenter)
    classes: Mapping[str, SoundClass] = field(default_factory=dict)
    features: Mapping[str, frozenset[str]] = field(default_factory=dict)
    own_features: bool = False

    def __len__(self) -> int:
        return len(self.segments)

    def split(self, form: Form) -> Segments:
        return self.segmenter.split(form)

    def class_of(self, segment: str) -> SoundClass:
        """A segment takes the class settled for its bare letters, unless a syllabicity mark flips it.

        Bare `y` is a consonant until the data or the user say otherwise; with a diacritic it is a vowel.
        """
        if segment in self._classes:
            return self._classes[segment]
        spelled, letters = sounds.sound_class(segment), sounds.decompose(segment)[0].lower()
        if letters == "y":
            inherited = self.classes.get("y", "consonant") if segment in "yY" else spelled
        else:
            inherited = self.classes.get(letters, spelled) if sounds.sound_class(letters) == spelled else spelled
        return self._classes.setdefault(segment, self.classes.get(segment, inherited))

    def features_of(self, segment: str) -> frozenset[str]:
        letters = sounds.decompose(segment)[0]
        if segment in self.features:
            found = self.features[segment]
        elif self.own_features or features.outside_ipa(letters):
            found = self.features.get(letters, frozenset())
        else:
            kind = self.class_of(segment)
            found = frozenset() if kind == "mark" else features.library_features(segment, kind)
        return found | features.spelled_features(segment)

    def properties_of(self, segment: str) -> frozenset[str]:
        """Every filler component that is on for `segment`."""
        if segment not in self._properties:
            own = {"segment", self.class_of(segment), identity(segment)}
            self._properties[segment] = self.features_of(segment) | own
        return self._properties[segment]

    def of_class(self, kind: SoundClass) -> Segments:
        return tuple(segment for segment in self.segments if self.class_of(segment) == kind)

    def having(self, name: str) -> Segments:
        return tuple(segment for segment in self.segments if name in self.properties_of(segment))

    def declaring(self, segments: Segments) -> "Inventory":
        """Like `extended`, and strings will split into these segments."""
        declared = {*self.segmenter.declared, *(segment for segment in segments if len(segment) > 1)}
        return replace(self, segmenter=Segmenter(tuple(sorted(declared)), self.segmenter.spaced)).extended(segments)

    def extended(self, segments: Iterable[str]) -> "Inventory":
        """This inventory followed by those of `segments` that it lacks."""
        new = tuple(segment for segment in dict.fromkeys(segments) if segment not in self.numbers)
        return replace(self, segments=self.segments + new) if new else self

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {segment: number for number, segment in enumerate(self.segments, FIRST_SEGMENT)}

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """The features that some segment has."""
        return tuple(sorted(frozenset().union(*map(self.features_of, self.segments))))

    @cached_property
    def by_features(self) -> dict[tuple[SoundClass, frozenset[str]], list[str]]:
        """The segments of each class and set of features: the inventory's own, then its alphabet's other letters."""
        has_alphabet = any("consonantal" in has and features.outside_ipa(s) for s, has in self.features.items())
        others = () if self.own_features else self.features if has_alphabet else features.IPA_LETTERS
        found: dict[tuple[SoundClass, frozenset[str]], list[str]] = {}
        for segment in dict.fromkeys([*self.segments, *others]):
            found.setdefault((self.class_of(segment), self.features_of(segment)), []).append(segment)
        return found

    @cached_property
    def _classes(self) -> dict[str, SoundClass]:
        return {}

    @cached_property
    def _properties(self) -> dict[str, frozenset[str]]:
        return {}
