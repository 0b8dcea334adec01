"""Rules, which chain pieces of the stem and affixes, and grammars, which choose among rules."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TypeGuard

from tprnet.datasets.tags import unordered
from tprnet.errors import InputError
from tprnet.forms import limits
from tprnet.forms.inventory import Inventory
from tprnet.forms.segmenter import Segments
from tprnet.grammar.changes import Change
from tprnet.grammar.conditions import Condition, asks_of_syllables, holds
from tprnet.grammar.landmarks import END, START, Cut, Landmark
from tprnet.grammar.processes import Insert, Process, Written
from tprnet.grammar.prosody import Places, annotate
from tprnet.grammar.syllables import SYLLABIC

HEAVIEST = 30.0  # the most that tendencies add to a rule's log odds, or take from them


@dataclass(frozen=True)
class Span:
    """The stem from `start` to `end`, empty if they cross. A span outside the reduplicant is base."""

    start: Cut = START
    end: Cut = END
    reduplicant: bool = False
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Affix:
    """Fixed segments. An affix that was not rounded also has its logits, of which `segments` is the best."""

    segments: Segments
    reduplicant: bool = False
    length_logits: tuple[float, ...] = ()  # for each length from 0
    blend_logits: tuple[tuple[float, ...], ...] = ()  # for each place, one for each segment of the inventory

    def __post_init__(self) -> None:
        if isinstance(self.segments, str) or not all(self.segments):
            raise InputError(f"An affix is a tuple of segments, such as ('u', 'm'), not {self.segments!r:.60}.")
        if len(self.blend_logits) != max(len(self.length_logits) - 1, 0):
            raise InputError("An affix needs one more length logit than it has blends.")
        limits.check(self.room, limits.TRAINING_OUTPUT, "An affix has {} segments", "Shorten it.")

    @property
    def room(self) -> int:
        """The most segments that it can have."""
        return max(len(self.segments), len(self.blend_logits))


Piece = Span | Affix


def is_base(piece: Piece | None) -> TypeGuard[Span]:
    return isinstance(piece, Span) and not piece.reduplicant


@dataclass(frozen=True)
class Rule:
    """The output is the pieces, in order. `Rule((Span(), Span(reduplicant=True)))` is total reduplication."""

    pieces: tuple[Piece, ...]
    exempt: bool = False  # from the grammar's processes

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.pieces, self.exempt))

    def __getstate__(self) -> dict[str, object]:
        return {"pieces": self.pieces, "exempt": self.exempt}  # a string's hash differs in another process

    def __post_init__(self) -> None:
        if not self.pieces:
            raise InputError("A rule needs at least one piece.")
        limits.check(len(self.pieces), limits.PIECES, "A rule has {} pieces", "Use fewer.")

    @property
    def spans(self) -> list[Span]:
        return [piece for piece in self.pieces if isinstance(piece, Span)]

    @property
    def cuts(self) -> list[Cut]:
        return list(dict.fromkeys(cut for span in self.spans for cut in (span.start, span.end)))

    @property
    def affixes(self) -> list[Affix]:
        return [piece for piece in self.pieces if isinstance(piece, Affix)]

    @property
    def changes(self) -> list[Change]:
        return list(dict.fromkeys(change for span in self.spans for change in span.changes))

    @property
    def morphs(self) -> list[str]:
        """What a process takes each piece for."""
        return ["affix" if isinstance(p, Affix) else "copy" if p.reduplicant else "base" for p in self.pieces]

    def is_infix_in_copy(self, number: int) -> bool:
        """Whether a piece is an affix between two halves of one copy, as in `b<um>i~bili`."""
        match self.pieces[number - 1 : number + 2] if number else ():
            case (Span(end=end, reduplicant=True), Affix(), Span(start=start, reduplicant=True)):
                return end == start or start == Landmark("before", "vowel")  # or a simplified onset
        return False

    @property
    def is_rounded(self) -> bool:
        """Whether landmarks name all its cuts."""
        return all(isinstance(cut, Landmark) for cut in self.cuts)

    @cached_property
    def reads_syllables(self) -> bool:
        counts = any(not isinstance(cut, Landmark) or cut.marker in SYLLABIC for cut in self.cuts)
        return counts or any(asks_of_syllables(change.when) for change in self.changes)

    def write(self, stem: Segments, places: Places, inventory: Inventory) -> Iterator[Written]:
        for number, piece in enumerate(self.pieces):
            if isinstance(piece, Affix):
                yield from (Written(segment, number, None) for segment in piece.segments)
                continue
            for at in range(piece.start.locate(places), piece.end.locate(places)):
                change = next((each for each in piece.changes if holds(each.when, places, at + 1)), None)
                if segment := change.operation.apply(stem[at], inventory) if change else stem[at]:
                    yield Written(segment, number, at)


UNCHANGED = Rule((Span(),))


@dataclass(frozen=True)
class Case:
    """A stem with these `tags` that meets `when` takes `rule` with probability `reliability`, or else passes on."""

    rule: int
    when: Condition = ()
    tags: str | None = None
    reliability: float = 1.0


@dataclass(frozen=True)
class Tendency:
    """For a stem with these `tags` that meets `when`, each weight is added to the log odds of its rule."""

    weights: tuple[tuple[int, float], ...]
    when: Condition = ()
    tags: str | None = None


@dataclass(frozen=True)
class Entry:
    """The probability of each rule for one stem, where its other cells or its own variants decide it."""

    stem: str
    tags: str | None
    shares: tuple[tuple[int, float], ...]
    alternant: Segments = ()  # another form of the stem, which the rules then apply to

    def __post_init__(self) -> None:
        if isinstance(self.alternant, str) or not all(self.alternant) or (self.alternant and not self.shares):
            raise InputError("An alternant is a tuple of segments, and its entry needs a share for some rule.")


@dataclass(frozen=True)
class Grammar:
    """Rules, and the ordered cases that choose among them. With no case to take, a stem takes the first rule."""

    rules: tuple[Rule, ...]
    cases: tuple[Case, ...] = (Case(0),)
    lexicon: tuple[Entry, ...] = field(default=(), repr=False)
    tendencies: tuple[Tendency, ...] = field(default=(), repr=False)
    processes: tuple[Process, ...] = ()

    def __post_init__(self) -> None:
        limits.check(len(self.rules), limits.RULES, "A grammar has {} rules", "Use fewer tags.")
        limits.check(len(self.processes), limits.PROCESSES, "A grammar has {} processes", "Use fewer.")
        chosen = [(case.rule, case.reliability) for case in self.cases]
        chosen += [share for entry in self.lexicon for share in entry.shares]
        if not self.rules or not all(0 <= rule < len(self.rules) and 0 <= share <= 1 for rule, share in chosen):
            raise InputError("A grammar needs a rule; each case must name one, with a probability from 0 to 1.")
        tilts = (tilt for tendency in self.tendencies for tilt in tendency.weights)
        if not all(0 <= rule < len(self.rules) and abs(weight) <= HEAVIEST for rule, weight in tilts):
            raise InputError(f"Each weight of a tendency must name a rule, and lie within ±{HEAVIEST:.0f}.")
        if not {tendency.tags for tendency in self.tendencies} <= {None, *self.tags}:
            raise InputError("A tendency's tags must be those of some case.")
        conditions = [case.when for case in self.cases] + [tendency.when for tendency in self.tendencies]
        if any(test.path[0] == "here" for condition in conditions for test in condition):
            raise InputError("Only the tests of a change or a process can start from 'here'.")

    @property
    def has_pattern(self) -> bool:
        return any(case.reliability for case in self.cases)

    @cached_property
    def tags(self) -> tuple[str, ...]:
        return tuple(sorted({case.tags for case in self.cases if case.tags is not None}))

    @cached_property
    def entries(self) -> Mapping[tuple[str, str | None], Entry]:
        return {(entry.stem, entry.tags): entry for entry in self.lexicon}

    @cached_property
    def segments(self) -> Segments:
        """Those of its affixes, insertions and alternants."""
        forms = [affix.segments for rule in self.rules for affix in rule.affixes]
        forms += [(each.operation.segment,) for each in self.processes if isinstance(each.operation, Insert)]
        return tuple(dict.fromkeys(chain(*forms, *(entry.alternant for entry in self.lexicon))))

    @cached_property
    def alternating(self) -> frozenset[str]:
        """The stems that have an alternant."""
        return frozenset(entry.stem for entry in self.lexicon if entry.alternant)

    @cached_property
    def _reads_syllables(self) -> bool:
        conditions = [case.when for case in self.cases] + [tendency.when for tendency in self.tendencies]
        return any(map(asks_of_syllables, conditions)) or any(rule.reads_syllables for rule in self.rules)

    @cached_property
    def _by_tags(self) -> Mapping[str | None, tuple[list[Case], list[Tendency]]]:
        return {
            tags: (
                [case for case in self.cases if case.tags in (None, tags)],
                [tendency for tendency in self.tendencies if tendency.tags in (None, tags)],
            )
            for tags in (None, *self.tags)
        }

    def tags_for(self, rule: int) -> str | None:
        """Some tags under which a rule can be tried."""
        own = (case.tags for case in self.cases if case.rule == rule and case.tags)
        return next(own, self.tags[0] if self.tags else None)

    def known_tags(self, given: str | None) -> str | None:
        """The grammar's own spelling of `given`, whose parts may come in any order."""
        if given in self.tags or (given is None and not self.tags):
            return given
        if not self.tags:
            raise InputError(f"The tags {given!r} are unknown: this model was fitted without tags.")
        same = [tags for tags in self.tags if unordered(tags) == unordered(str(given))]
        if not same:
            problem = "This model needs tags (--tags, or tags=)" if given is None else f"The tags {given!r} are unknown"
            raise InputError(f"{problem}. The known tags are: {', '.join(self.tags)}.")
        return same[0]

    def shares(self, spelling: str, places: Places, tags: str | None) -> list[float]:
        """The probability of each rule for a stem. What is left of 1 is the chance of an exception."""
        if entry := self.entries.get((spelling, tags)):
            return [dict(entry.shares).get(rule, 0.0) for rule in range(len(self.rules))]
        return self.gated(lambda when: holds(when, places), tags)

    def gate_for(self, tags: str | None) -> tuple[list[Case], list[Tendency]]:
        return self._by_tags.get(tags) or self._by_tags[None]

    def gated(self, meets: Callable[[Condition], bool], tags: str | None) -> list[float]:
        """The shares of a stem that the lexicon lacks, given which conditions it `meets`."""
        shares, left = [0.0] * len(self.rules), 1.0
        cases, tendencies = self.gate_for(tags)
        for case in cases:
            if meets(case.when):
                shares[case.rule] += left * case.reliability
                left *= 1 - case.reliability
        tilts: dict[int, float] = {}
        for tendency in tendencies:
            if meets(tendency.when):
                for rule, weight in tendency.weights:
                    tilts[rule] = tilts.get(rule, 0.0) + weight
        if not any(tilts.values()) or not any(shares):
            return shares
        for rule, tilt in tilts.items():
            shares[rule] *= math.exp(min(max(tilt, -HEAVIEST), HEAVIEST))
        total = sum(shares)
        return [odds * (1 - left) / total for odds in shares]

    def base(self, stem: Segments, inventory: Inventory, tags: str | None) -> Segments:
        """The form of the stem that the rules apply to."""
        entry = self.entries.get((inventory.spell(stem), tags)) if self.alternating else None
        return entry.alternant if entry and entry.alternant else stem

    def choose(self, spelling: str, places: Places, tags: str | None) -> int:
        """The likeliest rule."""
        shares = self.shares(spelling, places, tags)
        return shares.index(max(shares))

    def derive(
        self, rule: Rule, stem: Segments, inventory: Inventory, places: Places | None = None
    ) -> list[list[Written]]:
        """The word as a rule writes it, and as it is after each process."""
        stages = [list(rule.write(stem, places or annotate(stem, inventory, rule.reads_syllables), inventory))]
        for process in () if rule.exempt else self.processes:
            stages.append(process.apply(stages[-1], rule.morphs, inventory))
            limits.check(len(stages[-1]), limits.DERIVED_WORD, "A process makes a word of {} segments", "Mend it.")
        return stages

    def spell(self, rule: Rule, stem: Segments, inventory: Inventory, places: Places | None = None) -> str:
        return inventory.spell(each.segment for each in self.derive(rule, stem, inventory, places)[-1])

    def apply(self, stem: Segments, inventory: Inventory, tags: str | None = None) -> Segments:
        places, tags = annotate(stem, inventory, self._reads_syllables), self.known_tags(tags)
        rule, base = self.rules[self.choose(inventory.spell(stem), places, tags)], self.base(stem, inventory, tags)
        return tuple(each.segment for each in self.derive(rule, base, inventory, places if base == stem else None)[-1])


@dataclass(frozen=True)
class Rival:
    """`alternative` derives the training pairs as well as rule number `rule` does, but differs on other stems."""

    rule: int
    alternative: Rule
    odds: float  # against the chosen grammar, from their description lengths
    case: int = -1  # if it is not the rule that differs, but this case's condition
    when: Condition = ()

    def applied(self, grammar: Grammar) -> Grammar:
        """The rival grammar."""
        rules = (self.alternative if at == self.rule else rule for at, rule in enumerate(grammar.rules))
        cases = (replace(case, when=self.when) if at == self.case else case for at, case in enumerate(grammar.cases))
        return replace(grammar, rules=tuple(rules), cases=tuple(cases))
