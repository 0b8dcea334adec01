"""One derivation: its morphs in Leipzig notation, its origins and its tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from tprnet.errors import printable, shown
from tprnet.forms.display import as_html, columns
from tprnet.forms.segmenter import Form, Segmenter, Segments, spell
from tprnet.forms.sounds import BOUNDARIES
from tprnet.grammar.rules import Affix, Rule, Written

_NUMERIC = ("components", "S", "R", "O", "cuts", "counts", "blends")
_TEX = str.maketrans(
    {
        **{char: "\\" + char for char in "&%$#_{}"},
        **{
            char: f"\\text{name}{{}}"
            for char, name in zip("\\~^<>", ["backslash", "asciitilde", "asciicircum", "less", "greater"], strict=True)
        },
        "[": "{[}",
        "]": "{]}",
        " ": "\\ ",
    }
)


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
            role = "copy" if copied else "affix" if isinstance(piece, Affix) else "stem"
            continues = at and labels[-1][0] == role and piece != run[at - 1]
            labels.append(labels[-1] if continues else (role, len(labels)))
    stems = [number for number, (role, _) in enumerate(labels) if role == "stem"] or [0]
    found: list[Morph] = []
    labelled = _by_whole_signs([(labels[each.piece], each.segment) for each in written], segmenter)
    for (role, number), part in groupby(labelled, itemgetter(0)):
        place: Any = (
            "" if role == "stem" else "before" if number < stems[0] else "after" if number > stems[-1] else "inside"
        )
        if place == "inside" and role == "copy" and (not found or found[-1].text.endswith(tuple(BOUNDARIES))):
            place = "before"
        found.append(Morph(segmenter.spell_like(stem, [s for _, s in part], not found), role, place))
    return tuple(morph for morph in found if morph.text)


def _by_whole_signs(labelled: list[tuple[Any, str]], segmenter: Segmenter) -> list[tuple[Any, str]]:
    """A sign cannot be cut, so all its sounds go to the morph that has the last of them."""
    segments = [segment for _, segment in labelled]
    whole, spell = segmenter.spell(segments), segmenter.spell
    for at in reversed(range(1, len(labelled))):
        if labelled[at - 1][0] != labelled[at][0] and spell(segments[:at]) + spell(segments[at:]) != whole:
            labelled[at - 1] = labelled[at][0], segments[at - 1]
    return labelled


def leipzig(parts: Sequence[Morph], glossed: bool = False) -> str:
    """`~` joins a copy, `-` an affix, and `<>` encloses an infix. A boundary that was typed is not doubled."""
    text = ""
    for at, (form, role, place) in enumerate(parts):
        if glossed and role == "stem" and any(other.role == "stem" for other in parts[:at]):
            continue
        joint = "~" if role == "copy" else "-"
        if glossed:
            form = {"stem": "stem", "copy": "RED", "affix": "AFF"}[role]
        elif place == "before" and form[-1] in "-~ " and len(form) > 1:
            form, joint = form[:-1], form[-1]
        elif place == "after" and form[0] in "-~ " and len(form) > 1:
            form, joint = form[1:], form[0]
        text += {"before": form + joint, "after": joint + form, "inside": f"<{form}>", "": form}[place]
    return text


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

    @property
    def segmented(self) -> str:
        return leipzig(self.morphs)

    @property
    def alignment(self) -> Grid:
        values = np.array([[origin == at for at in range(len(self.stem_segments))] for origin in self.origins], float)
        values = values.reshape(len(self.origins), len(self.stem_segments))
        return Grid("Origin of each output segment", self.output_segments, self.stem_segments, values, "output", "stem")

    def __str__(self) -> str:
        origins = ["+" if origin is None else str(origin + 1) for origin in self.origins]
        lines = [
            f"{spell(self.stem)} → {self.segmented}" + (f" [{self.tags}]" if self.tags else ""),
            *("  " + line for line in columns([["output", *self.output_segments], ["origin", *origins]]).splitlines()),
            f"  rule {self.rule + 1}: {self.rule_text}",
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
        stem, word, gloss = (
            text.translate(_TEX) for text in (spell(self.stem), self.segmented, leipzig(self.morphs, True))
        )
        gloss = gloss.replace("RED", r"\textsc{red}").replace("AFF", r"\textsc{aff}")
        glossed = rf"\ex \gll {{{stem}}} $\rightarrow$ {{{word}}} \\ stem {{}} {{{gloss}}} \\"
        return printable("\n".join([r"\begin{exe}", glossed, r"\end{exe}"]))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, without the tensors."""
        plain = {name: value for name, value in vars(self).items() if name not in _NUMERIC}
        return {**plain, "segmented": self.segmented, "morphs": [morph._asdict() for morph in self.morphs]}
