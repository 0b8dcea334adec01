"""Deterministic 2-way finite-state transducers (Nelson et al., appendix)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tprnet.errors import TransducerError
from tprnet.forms.segmenter import Form, Segmenter, Segments
from tprnet.forms.sounds import sound_class

LEFT_EDGE, RIGHT_EDGE = "⋊", "⋉"
ANY = "Σ"  # as input, any segment; as output, the segment just read


class Transition(NamedTuple):
    target: str
    output: Segments
    move: int  # -1, 0 or +1


class Step(NamedTuple):
    state: str
    position: int  # on the tape: 0 is the left edge
    read: str
    written: Segments
    transition: Transition


@dataclass(frozen=True)
class Run:
    """One derivation. `str` lays it out like the paper's Figure 8."""

    stem: Segments
    steps: tuple[Step, ...]

    @property
    def output(self) -> Segments:
        return tuple(segment for step in self.steps for segment in step.written)

    @property
    def origins(self) -> tuple[int, ...]:
        """For each output segment, where the head was when it was written; the first segment is 1."""
        return tuple(step.position for step in self.steps for _ in step.written)

    def __str__(self) -> str:
        tape = (LEFT_EDGE, *self.stem, RIGHT_EDGE)

        def shown(head: int) -> str:
            return "".join(f"[{symbol}]" if at == head else symbol for at, symbol in enumerate(tape))

        rows, output = [(shown(0), "λ", self.steps[0].state, "")], ""
        for state, position, read, written, (target, _, move) in self.steps:
            output += "".join(written)
            arc = f"{state} --{read}:{''.join(written) or 'λ'}:{move:+d}--> {target}"
            rows.append((shown(position + move), output or "λ", target, arc))
        widths = [max(len(row[column]) for row in rows) for column in range(4)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join(f"{number:>3}. {line}" for number, line in enumerate(lines, 1))


@dataclass(frozen=True)
class Transducer:
    """`transitions` maps (state, input) to a transition; the input is tried as a segment, a class, then Σ.

    A run starts on the left edge, and ends when the head leaves the right edge in a final state.
    """

    transitions: Mapping[tuple[str, str], Transition]
    initial: str = "q0"
    finals: frozenset[str] = frozenset({"qf"})
    classify: Callable[[str], str] = sound_class

    @property
    def states(self) -> frozenset[str]:
        sources = {state for state, _ in self.transitions}
        return frozenset({self.initial, *sources, *(arc.target for arc in self.transitions.values())})

    @property
    def is_one_way(self) -> bool:
        return all(arc.move == 1 for arc in self.transitions.values())

    def __call__(self, stem: Form) -> Form:
        return Segmenter().join_like(stem, self.run(stem).output)

    def run(self, stem: Form) -> Run:
        segments = Segmenter().split(stem)
        tape, word = (LEFT_EDGE, *segments, RIGHT_EDGE), "".join(segments)
        state, position = self.initial, 0
        steps: dict[tuple[str, int], Step] = {}
        while 0 <= position < len(tape):
            if (state, position) in steps:
                raise TransducerError(f"The run on {word!r} never ends: it returns to {state} at {position}.")
            read = tape[position]
            keys = (read, self.classify(read), ANY) if 0 < position <= len(segments) else (read,)
            arc = next((self.transitions[state, key] for key in keys if (state, key) in self.transitions), None)
            if arc is None:
                raise TransducerError(f"State {state} has no transition for {read!r}, at {position} in {word!r}.")
            written = tuple(read if symbol == ANY else symbol for symbol in arc.output)
            steps[state, position] = Step(state, position, read, written, arc)
            state, position = arc.target, position + arc.move
        if position < 0 or state not in self.finals:
            raise TransducerError(f"The run on {word!r} leaves the tape in {state}, and is not accepted.")
        return Run(segments, tuple(steps.values()))

    def then(self, second: "Transducer") -> "Transducer":
        """The concatenation: run this transducer, rewind the tape, and run `second`."""
        primes = "′" * (1 + max(state.count("′") for state in self.states))  # keeps the second's states apart
        back = "back" + primes
        arcs = {
            key: Transition(back, arc.output, -1) if arc.target in self.finals else arc
            for key, arc in self.transitions.items()
        }
        arcs[back, ANY] = Transition(back, (), -1)
        arcs[back, LEFT_EDGE] = Transition(second.initial + primes, (), 0)
        for (state, read), arc in second.transitions.items():
            arcs[state + primes, read] = arc._replace(target=arc.target + primes)
        return Transducer(arcs, self.initial, frozenset(final + primes for final in second.finals), self.classify)
