"""Named reduplication patterns, each a concatenation of truncations and the identity (Figure 2)."""

import re
from dataclasses import dataclass
from functools import cached_property, reduce

from tprnet.datasets.corpus import Corpus
from tprnet.errors import InputError
from tprnet.forms.segmenter import Form
from tprnet.transducers.fst import ANY, LEFT_EDGE, RIGHT_EDGE, Transducer, Transition
from tprnet.transducers.stems import Language

_INPUTS = {"C": "consonant", "V": "vowel"}


def machine(*arcs: str) -> Transducer:
    """A transducer from arcs written `state input output move target`, with `λ` for no output.

    Unless an arc says otherwise, `q0` steps off the left edge to `q1`, any state accepts at the right
    edge, `copy` copies the rest and `skip` skips it.
    """
    table = {("q0", LEFT_EDGE): Transition("q1", (), 1)}
    for arc in arcs:
        state, read, output, move, target = arc.split()
        table[state, _INPUTS.get(read, read)] = Transition(target, tuple(output.strip("λ")), int(move))
    for state in sorted({arc.target for arc in table.values()} - {"qf"}):
        table.setdefault((state, RIGHT_EDGE), Transition("qf", (), 1))
        if state in ("copy", "skip"):
            table[state, ANY] = Transition(state, (ANY,) if state == "copy" else (), 1)
    return Transducer(table)


@dataclass(frozen=True)
class Pattern:
    """A pattern's output is its parts' outputs, in order.

    >>> cv = pattern("initial-cv")
    >>> cv("guyon"), cv.decompose("guyon")
    ('guguyon', ('gu', 'guyon'))
    """

    name: str
    description: str
    parts: tuple[Transducer, ...]

    @cached_property
    def transducer(self) -> Transducer:
        """The whole pattern as one 2-way transducer."""
        return reduce(Transducer.then, self.parts)

    def __call__(self, stem: Form) -> Form:
        return self.transducer(stem)

    def decompose(self, stem: Form) -> tuple[Form, ...]:
        return tuple(part(stem) for part in self.parts)

    def corpus(self, size: int, language: Language | None = None, seed: int = 0) -> Corpus:
        stems = (language or Language()).stems(size, seed)
        return Corpus(stems, [self(stem) for stem in stems], source=self.name)


IDENTITY = machine("q1 Σ Σ +1 q1")
_ONSET = "q1 C Σ +1 q1"
_CV = machine(_ONSET, "q1 V Σ +1 skip")
_CVC = machine(_ONSET, "q1 V Σ +1 coda", "coda C Σ +1 skip", "coda V λ +1 skip")
_TO_SECOND_VOWEL = (_ONSET, "q1 V Σ +1 q2", "q2 C Σ +1 q2")
_FOOT = machine(*_TO_SECOND_VOWEL, "q2 V Σ +1 skip")
# After the second vowel, look for a third. If there is none, go back and copy the coda too.
_TWO_SYLLABLES = machine(
    *_TO_SECOND_VOWEL,
    *("q2 V Σ +1 look", "look C λ +1 look", "look V λ +1 skip", "look ⋉ λ -1 coda"),
    *("coda C λ -1 coda", "coda V λ +1 copy"),
)
_FINAL_SYLLABLE = machine(
    *("q1 Σ λ +1 q1", "q1 ⋉ λ -1 coda", "coda C λ -1 coda", "coda V λ -1 onset", "coda ⋊ λ +1 copy"),
    *("onset C λ 0 copy", "onset V λ +1 copy", "onset ⋊ λ +1 copy"),
)
_AFTER_FIRST_VOWEL = machine("q1 C λ +1 q1", "q1 V λ +1 copy")


def _echo(affix: str) -> Transducer:
    return machine(f"q0 ⋊ {affix} +1 q1", "q1 C λ +1 q1", "q1 V Σ +1 copy")


def first_segments(count: int, wrong_sided: bool = False) -> Pattern:
    """Copy the first `count` segments, before the stem or (wrong-sided) after it."""
    if not 1 <= count <= 1000:
        raise InputError(f"The number of segments to copy must be from 1 to 1000, not {count}.")
    part = machine(*(f"q{at} Σ Σ +1 {'skip' if at == count else f'q{at + 1}'}" for at in range(1, count + 1)))
    if wrong_sided:
        return Pattern(f"first-{count}-wrong-sided", f"the first {count} segments, suffixed", (IDENTITY, part))
    return Pattern(f"first-{count}", f"the first {count} segments, prefixed", (part, IDENTITY))


PATTERNS = {
    each.name: each
    for each in (
        Pattern("total", "the whole stem", (IDENTITY, IDENTITY)),
        Pattern("initial-cv", "up to the first vowel, prefixed", (_CV, IDENTITY)),
        first_segments(2),
        Pattern("heavy-syllable", "up to the first vowel and one more consonant, prefixed", (_CVC, IDENTITY)),
        Pattern("foot", "up to the second vowel, prefixed", (_FOOT, IDENTITY)),
        Pattern("two-syllables", "as foot, but a stem of two syllables is copied whole", (_TWO_SYLLABLES, IDENTITY)),
        Pattern("wrong-sided", "as two-syllables, but suffixed", (IDENTITY, _TWO_SYLLABLES)),
        Pattern("final-syllable", "from the consonant before the last vowel, suffixed", (IDENTITY, _FINAL_SYLLABLE)),
        Pattern("internal", "what lies between the first vowel and the end of the second", (_FOOT, _AFTER_FIRST_VOWEL)),
        Pattern("echo", "the whole stem, with its onset replaced by m, suffixed", (IDENTITY, _echo("m"))),
        Pattern("infix", "um after the onset; no copy", (machine(_ONSET, "q1 V umΣ +1 copy"),)),
        Pattern("affix-and-copy", "mag, then as initial-cv", (machine("q0 ⋊ mag +1 skip"), _CV, IDENTITY)),
    )
}


def pattern(name: str) -> Pattern:
    """A pattern of `PATTERNS`, or `first-K` or `first-K-wrong-sided` for any K."""
    if counted := re.fullmatch(r"first-([0-9]{1,9})(-wrong-sided)?", name):
        return first_segments(int(counted[1]), bool(counted[2]))
    if name not in PATTERNS:
        raise InputError(f"There is no pattern {name!r}. Choose {', '.join(PATTERNS)}, or first-K[-wrong-sided].")
    return PATTERNS[name]
