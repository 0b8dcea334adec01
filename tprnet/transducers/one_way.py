"""Initial-CV copying without going back, which takes a state for each consonant (Figure 3a)."""

from collections.abc import Iterable

from tprnet.transducers.fst import ANY, LEFT_EDGE, RIGHT_EDGE, Transducer, Transition


def one_way_initial_cv(consonants: Iterable[str]) -> Transducer:
    """The 1-way transducer for stems that begin with (C)V. It writes the whole copy at the vowel.

    >>> one_way_initial_cv("pt").run("pat").origins
    (1, 2, 2, 2, 3)
    """
    arcs = {
        ("q0", LEFT_EDGE): Transition("q1", (), 1),
        ("q1", "vowel"): Transition("copy", (ANY, ANY), 1),
        ("copy", ANY): Transition("copy", (ANY,), 1),
        ("copy", RIGHT_EDGE): Transition("qf", (), 1),
    }
    for consonant in consonants:
        arcs["q1", consonant] = Transition(f"after {consonant}", (consonant,), 1)
        arcs[f"after {consonant}", "vowel"] = Transition("copy", (ANY, consonant, ANY), 1)
    return Transducer(arcs)
