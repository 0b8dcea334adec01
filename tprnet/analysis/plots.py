"""Pictures of a derivation. Each function returns a figure, and draws on `ax` if it is given one."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import cycle
from typing import Literal, Protocol

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tprnet.analysis.derivation import Derivation, Grid
from tprnet.errors import InputError, printable
from tprnet.forms.segmenter import spell
from tprnet.model.model import Model

_FONT = "DejaVu Sans"  # ships with matplotlib, and has the IPA
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MOST_LABELS = 60


class Fitted(Protocol):
    """Such as a `ReduplicationNet`."""

    @property
    def model(self) -> Model: ...


def plot_cuts(derivation: Derivation, ax: Axes | None = None) -> Figure:
    """The span and the pivot over the stem: the probability that each scanner gives to each gap."""
    grid, ax = derivation.cuts, _axes(ax, 6, 2.8)
    width = 0.5 / max(len(grid.rows), 1)
    for number, (name, values) in enumerate(zip(grid.rows, grid.values, strict=True)):
        places = np.arange(len(values)) + (number - (len(grid.rows) - 1) / 2) * width
        ax.bar(places, values, width, label=name, color=_COLOURS[number % len(_COLOURS)])
    for origin in derivation.copied:
        ax.axvspan(origin, origin + 1, color="#0072b2", alpha=0.08, linewidth=0)
    for at, start in enumerate(derivation.syllables[1:]):
        ax.axvline(start, color="#566273", linestyle=":", linewidth=1, label="_" if at else "syllable break")
    ax.set(ylim=(0, 1.05), ylabel="probability")
    return _over_stem(ax, derivation, f"Cuts in {spell(derivation.stem)} → {derivation.segmented}")


def plot_counts(derivation: Derivation, ax: Axes | None = None) -> Figure:
    """The scanners' two scalars at each gap. Those that the cuts do not depend on are left out."""
    grid, ax = derivation.counts, _axes(ax, 6, 2.8)
    colours = dict(zip(derivation.cuts.rows, cycle(_COLOURS)))  # a scanner's colour in `plot_cuts`
    for name, values in zip(grid.rows, grid.values, strict=True):
        scanner, _, direction = name.rpartition(", ")
        ax.plot(values, "o-" if direction == "forward" else "s--", label=name, color=colours[scanner], markersize=4)
    if not grid.rows:
        ax.text(0.5, 0.5, "This rule's cuts need no count", ha="center", transform=ax.transAxes)
    ax.set_ylabel("count")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    return _over_stem(ax, derivation, grid.title)


def plot_affix(derivation: Derivation, ax: Axes | None = None, affix: int = 0) -> Figure:
    """The blend of segments at each place of an affix."""
    if not derivation.blends or not derivation.blends[affix].rows:
        ax = _axes(ax, 4, 1)
        ax.text(0.5, 0.5, "This rule has no affix", ha="center", transform=ax.transAxes)
        ax.set_axis_off()
        return _figure(ax)
    return plot_grid(derivation.blends[affix], ax)


def plot_alignment(derivation: Derivation, ax: Axes | None = None) -> Figure:
    """The stem segment that each output segment comes from. An affix's rows are blank."""
    return plot_grid(derivation.alignment, ax)


def plot_tpr(derivation: Derivation, ax: Axes | None = None, which: Literal["S", "R", "O"] = "O") -> Figure:
    """The TPR of the stem, the reduplicant or the output. Components that are zero throughout are left out."""
    if which not in ("S", "R", "O"):
        raise InputError(f"The TPRs are 'S', 'R' and 'O', not {which!r}.")
    values = getattr(derivation, which).detach().cpu().numpy()
    used = np.flatnonzero(np.abs(values).max(axis=1, initial=0) > 1e-3)
    names = tuple(derivation.components[row] for row in used)
    return plot_grid(
        Grid(f"The TPR {which}", names, tuple(map(str, range(values.shape[1]))), values[used], "filler", "role"), ax
    )


def plot_curve(net: Fitted, ax: Axes | None = None) -> Figure:
    """The loss of the best restart at each step of the first rule's training."""
    ax = _axes(ax, 5, 2.8)
    ax.plot(range(1, len(net.model.curve) + 1), net.model.curve, color=_COLOURS[0])
    ax.set(xlabel="step", ylabel="loss on the minibatch", title="Learning curve")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    return _figure(ax)


def plot_grid(grid: Grid, ax: Axes | None = None) -> Figure:
    """Any labelled table of numbers, darker for more."""
    ax = _axes(ax, *grid_size(grid))
    if grid.values.size:
        low = min(0.0, grid.values.min())
        image = ax.imshow(
            grid.values,
            cmap="Blues",
            vmin=low,
            vmax=max(1.0, grid.values.max()),
            aspect="auto",
            interpolation="nearest",
        )
        if ((grid.values > 0.01) & (grid.values < 0.99)).any():
            _figure(ax).colorbar(image, ax=ax, fraction=0.05)
    for axis, labels in ((ax.xaxis, grid.columns), (ax.yaxis, grid.rows)):
        step = len(labels) // _MOST_LABELS + 1
        axis.set_ticks(range(0, len(labels), step), list(map(_shown, labels[::step])), **_as_text(labels))
    ax.set(xlabel=grid.column_axis, ylabel=grid.row_axis)
    ax.set_title(printable(grid.title), **_as_text([grid.title]))
    return _figure(ax)


def grid_size(grid: Grid) -> tuple[float, float]:
    """A figure size in inches that leaves room for each label."""
    return min(12, max(4, 1.8 + 0.27 * len(grid.columns))), min(12, 1.3 + 0.22 * max(len(grid.rows), 2))


def _axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def _figure(ax: Axes) -> Figure:
    figure = ax.figure
    return figure if isinstance(figure, Figure) else figure.figure


def _over_stem(ax: Axes, derivation: Derivation, title: str) -> Figure:
    """Gap k is at x = k, and each segment lies between its two gaps."""
    segments = derivation.stem_segments
    step = len(segments) // _MOST_LABELS + 1
    ax.set_xticks(
        np.arange(0, len(segments), step) + 0.5, list(map(_shown, segments[::step])), fontsize=13, **_as_text(segments)
    )
    ax.set_xticks(range(0, len(segments) + 1, step), minor=True)
    ax.tick_params(axis="x", which="major", length=0)
    ax.tick_params(axis="x", which="minor", length=6)
    ax.set_xlim(-0.5, len(segments) + 0.5)
    ax.set_title(printable(title if len(title) < 70 else title[:69] + "…"), **_as_text([title]))
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return _figure(ax)


def _shown(label: str) -> str:
    return printable(label).replace(" ", "␣") if label.strip("/") == " " else printable(label)


def _as_text(labels: Sequence[str]) -> dict:
    """Text settings under which `$x$` is not mathematics, and each character has a font if any installed one has it."""
    return {"parse_math": False, "usetex": False, "fontfamily": _fonts(printable("".join(labels)))}


def _fonts(chars: Iterable[str]) -> list[str]:
    fonts, missing = [_FONT], set(map(ord, chars)) - _glyphs(font_manager.findfont(_FONT))
    for entry in font_manager.fontManager.ttflist if missing else ():
        if "Last Resort" not in entry.name and missing & _glyphs(entry.fname):
            fonts.append(entry.name)
            if not (missing := missing - _glyphs(entry.fname)):
                break
    return fonts


@cache
def _glyphs(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())
