"""One derivation: its morphs in Leipzig notation, its origins and its tensors."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from tprnet.errors import printable, shown
from tprnet.exporting.latex import numbered
from tprnet.exporting.section import Glossed
from tprnet.forms.display import as_html, columns
from tprnet.forms.segmenter import Form, Segmenter, Segments, spell
from tprnet.forms.sounds import BOUNDARIES
from tprnet.grammar.processes import INSERTED, Written
from tprnet.grammar.rules import Affix, Rule

_TYPED = "-‐‑–~=+ "
_NUMERIC = ("components", "S", "R", "O", "cuts", "counts", "blends")


class Morph(NamedTuple):
    text: str
    role: Literal["stem", "copy", "affix"]
    place: Literal["before", "inside", "after", ""]  # where it stands to the stem


@dataclass(frozen=True)
class Grid:
    """Numbers with labelled axes."""

    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: np.ndarray = field(compare=False)
    row_axis: str = ""
    column_axis: str = ""

    def __str__(self) -> str:
        body = [[name, *(f"{value:.2f}" for value in row)] for name, row in zip(self.rows, self.values, strict=True)]
        return (
            printable(self.title) + "\n" + columns([[f"{self.row_axis} \\ {self.column_axis}", *self.columns], *body])
        )

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "values": self.values.astype(float).round(4).tolist()}


def morphs(rule: Rule, written: Sequence[Written], stem: Form, segmenter: Segmenter) -> tuple[Morph, ...]:
    """Group an output's segments into the stem's parts, copies and affixes, spelled as `stem` is."""
    labels: list[tuple[Any, int]] = []  # each piece's role, and the number of the piece that its morph begins with
    for reduplicant, group in groupby(rule.pieces, lambda piece: piece.reduplicant):
        run = list(group)
        copied = reduplicant and not all(isinstance(piece, Affix) for piece in run)
        for at, piece in enumerate(run):
            infixed = rule.is_infix_in_copy(len(labels)) and any(each.piece == len(labels) - 1 for each in written)
            role = "copy" if copied and not infixed else "affix" if isinstance(piece, Affix) else "stem"
            continues = at and labels[-1][0] == role and piece != run[at - 1]
            labels.append(labels[-1] if continues else (role, len(labels)))
    labelled: list[tuple[Any, str]] = []
    for segment, piece_number, _ in written:  # what a process put in goes with the morph before it
        inserted = piece_number == INSERTED and labelled
        labelled.append((labelled[-1][0] if inserted else labels[max(piece_number, 0)], segment))
    parts = [
        (label, [s for _, s in part]) for label, part in groupby(_by_whole_signs(labelled, segmenter), itemgetter(0))
    ]
    stems = [at for at, ((role, _), _) in enumerate(parts) if role == "stem"] or [0]
    found: list[Morph] = []
    for at, ((role, number), part) in enumerate(parts):
        place: Any = "" if role == "stem" else "before" if at <= stems[0] else "after" if at > stems[-1] else "inside"
        if (
            0 < at < len(parts) - 1
            and rule.is_infix_in_copy(number)
            and parts[at - 1][0][0] == parts[at + 1][0][0] == "copy"
        ):
            place = "inside"
        elif place == "inside" and role == "copy" and found[-1].text.endswith(tuple(BOUNDARIES)):
            place = "before"
        found.append(Morph(segmenter.spell_like(stem, part, not found), role, place))
    return tuple(morph for morph in found if morph.text)


def _by_whole_signs(labelled: list[tuple[Any, str]], segmenter: Segmenter) -> list[tuple[Any, str]]:
    """A sign cannot be cut, so all its sounds go to the morph that has the last of them."""
    segments = [segment for _, segment in labelled]
    whole, spell = segmenter.spell(segments), segmenter.spell
    for at in reversed(range(1, len(labelled))):
        if labelled[at - 1][0] != labelled[at][0] and spell(segments[:at]) + spell(segments[at:]) != whole:
            labelled[at - 1] = labelled[at][0], segments[at - 1]
    return labelled


def leipzig(parts: Sequence[Morph], gloss: Mapping[str, str] | None = None) -> str:
    """`~` joins a copy, `-` an affix, and `<>` encloses an infix. A boundary that was typed is not doubled.

    With a `gloss` for each role, it is the line below: the same separators, and an infix before its host.
    """
    text, host = "", 0  # where the last morph outside any brackets begins
    for at, (form, role, place) in enumerate(parts):
        if place == "inside":
            text = text + f"<{form}>" if gloss is None else f"{text[:host]}<{gloss[role]}>{text[host:]}"
            continue
        if at and parts[at - 1].place == "inside":
            text += form * (gloss is None)
            continue
        joint = ""
        if at:
            last = parts[at - 1]
            typed = last.text[-1] if last.text[-1] in _TYPED else form[0] if form[0] in _TYPED else ""
            outer = role if place == "after" or last.role == "stem" else last.role
            joint = (typed * (gloss is not None)) if typed else "~" if outer == "copy" else "-" * (outer != "stem")
        host = len(text := text + joint)
        text += form if gloss is None else gloss[role] * bool(form.strip(_TYPED))
    return text


def glossed(stem: Form, parts: Sequence[Morph], gloss: str) -> Glossed:
    """A gloss's words are joined by periods, so that its separators are only those of the morphs."""
    meaning = ".".join(re.findall(r"[^\s,;=~<>-]+", gloss)) or "stem"
    return Glossed(
        spell(stem), leipzig(parts), meaning, leipzig(parts, {"stem": meaning, "copy": "RED", "affix": "AFF"})
    )


@dataclass(frozen=True, repr=False)
class Derivation:
    """How the network gets from one stem to its output. S, R and O are TPRs, `filler role`."""

    stem: Form
    output: Form
    tags: str | None
    stem_segments: Segments
    output_segments: Segments
    origins: tuple[int | None, ...]  # for each output segment, its index in the stem; None if an affix gives it
    copied: tuple[int, ...]  # the indices of the stem's segments that are in the reduplicant
    morphs: tuple[Morph, ...]
    rule: int
    rule_text: str
    probability: float
    alternatives: tuple[tuple[Form, float], ...]  # what other rules and rival analyses give
    listed: tuple[str, ...]  # the stem's attested outputs that differ from this one
    new_segments: Segments
    components: tuple[str, ...]  # the name of each filler component
    S: Any = field(compare=False)
    R: Any = field(compare=False)
    O: Any = field(compare=False)  # noqa: E741
    cuts: Grid = field(compare=False)  # each scanner's distribution over the stem's gaps
    counts: Grid = field(compare=False)  # the scanners' two scalars at each gap, where their cuts depend on them
    blends: tuple[Grid, ...] = field(compare=False)  # for each affix
    alternant: Segments = ()  # the form of the stem that this cell is built on, if another; also `stem_segments`
    base: str = ""  # `stem_segments` as they are spelled
    missing: tuple[str, ...] = ()  # a note on each of the rule's landmarks that the stem lacks
    steps: tuple[
        tuple[str, str, str], ...
    ] = ()  # the rule and each process that applies: its name, its result, its words
    syllables: tuple[int, ...] = ()  # the gap at which each syllable of the stem starts
    gloss: str = ""  # of a training stem that has one

    @property
    def segmented(self) -> str:
        return leipzig(self.morphs)

    @property
    def table(self) -> list[tuple[str, str, str]]:
        """From the stem, through the rule and each process, to the word."""
        cut = pairwise([0, *self.syllables[1:], len(self.stem_segments)])
        syllables = ".".join("".join(self.stem_segments[start:end]).strip(".") for start, end in cut)
        notes = [f"‘{self.gloss}’"] * bool(self.gloss) + [f"syllables {syllables}"] * (
            len(self.syllables) > 1 and "".join(self.stem_segments) == self.base
        )
        return [("stem", self.base, ", ".join(notes)), *self.steps, ("word", spell(self.output), "")]

    @property
    def alignment(self) -> Grid:
        values = np.array([[origin == at for at in range(len(self.stem_segments))] for origin in self.origins], float)
        values = values.reshape(len(self.origins), len(self.stem_segments))
        return Grid("Origin of each output segment", self.output_segments, self.stem_segments, values, "output", "stem")

    def __str__(self) -> str:
        origins = ["+" if origin is None else str(origin + 1) for origin in self.origins]
        lines = [
            f"{spell(self.stem)} → {self.segmented}" + (f" [{self.tags}]" if self.tags else ""),
            *("  " + line for line in columns(self.table).splitlines()),
            *("  " + line for line in columns([["output", *self.output_segments], ["origin", *origins]]).splitlines()),
            f"  probability {min(self.probability, 0.99) if self.alternatives else self.probability:.2f}",
        ]
        if self.alternatives:
            lines[-1] += "; or " + ", ".join(f"{spell(form)} ({share:.2f})" for form, share in self.alternatives)
        lines += [f"  {note}" for note in self.missing]
        lines += [f"  built on {self.base}, as its other cells suggest"] * bool(self.alternant)
        lines += [f"  listed in the training data as {', '.join(self.listed)}"] * bool(self.listed)
        lines += [f"  not seen in training: {' '.join(self.new_segments)}"] * bool(self.new_segments)
        return shown("\n".join(lines))

    def __repr__(self) -> str:
        return f"<Derivation {shown(spell(self.stem))} → {shown(self.segmented)}>"

    def _repr_html_(self) -> str:
        return as_html(str(self))

    def latex(self) -> str:
        """A numbered, glossed example for the gb4e package. Compile it with XeLaTeX or LuaLaTeX."""
        return numbered(glossed(self.stem, self.morphs, self.gloss))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, without the tensors."""
        plain = {name: value for name, value in vars(self).items() if name not in _NUMERIC}
        return {**plain, "segmented": self.segmented, "morphs": [morph._asdict() for morph in self.morphs]}
