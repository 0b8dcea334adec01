"""The pictures in the docs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks import alignment, generalisation, harness, scaling
from benchmarks.harness import Record
from tprnet import Recipe, ReduplicationNet, load_corpus
from tprnet.analysis import plots
from tprnet.analysis.derivation import Grid
from tprnet.errors import quietly
from tprnet.transducers import pattern

EXAMPLES = {"english": "talk", "english-shm": "breakfast", "bengali": "boj", "amele": "bagawen", "ilokano": "kaldiŋ"}
_STYLES = {
    "tprnet": ("#000000", "o-"),
    "gru+position": ("#0072b2", "s-"),
    "gru+dot": ("#56b4e9", "D-"),
    "srnn+position": ("#009e73", "^-"),
    "gru": ("#d55e00", "s--"),
    "srnn": ("#e69f00", "^--"),
}


def draw_all(results: Path, folder: Path, quick: bool = False) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    figures = {
        "scaling": _scaling(harness.stored("scaling", results)),
        "generalisation": _generalisation(harness.stored("generalisation", results)),
        "alignment": _alignment(harness.stored("alignment", results)),
        "paper": _paper(quick),
        **{name: _corpus(name) for name in EXAMPLES},
    }
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png", dpi=90, metadata={"Software": None})


def _lines(ax: Axes, records: list[Record], points: Sequence[tuple[float, Record, str]], label: str) -> None:
    """A line for each model. Each point is an x, the cell to select, and the field to read."""
    for model, (colour, style) in _STYLES.items():
        if mine := harness.select(records, model=model):
            values = [harness.mean(harness.select(mine, **cell), field) for _, cell, field in points]
            ax.plot([x for x, _, _ in points], values, style, color=colour, label=model, markersize=4)
    ax.set(xlabel=label, ylabel="test accuracy", ylim=(-0.03, 1.03))
    ax.spines[["top", "right"]].set_visible(False)


def _two_panels() -> tuple[Figure, Axes, Axes]:
    figure = Figure(figsize=(10, 3.3), layout="constrained")
    return figure, figure.add_subplot(121), figure.add_subplot(122)


def _scaling(records: list[Record]) -> Figure:
    figure, left, right = _two_panels()
    _lines(left, records, [(c["size"], c, "test") for c in scaling.ALPHABETS], "segments (stems of 3 to 9)")
    _lines(right, records, [(c["longest"], c, "test") for c in scaling.LENGTHS], "longest stem (26 segments)")
    left.set_xticks([cell["size"] for cell in scaling.ALPHABETS])
    figure.legend(*left.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _generalisation(records: list[Record]) -> Figure:
    figure, left, right = _two_panels()
    _lines(left, records, [(n, {"pairs": n}, "test") for n in generalisation.SIZES], "training pairs")
    lengths = [(n, {"pairs": generalisation.SIZES[-1]}, f"length {n}") for n in generalisation.LENGTHS]
    _lines(right, records, lengths, "stem length (trained on 3 to 9)")
    left.set_xscale("log")
    figure.legend(*left.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _alignment(records: list[Record]) -> Figure:
    figure = Figure(figsize=(12, 5.8), layout="constrained")
    panels = figure.subplots(2, len(alignment.MODELS) + 1, height_ratios=(3, 2))
    for row, (name, stem) in zip(panels, alignment.EXAMPLES.items(), strict=True):
        run, tape = pattern(name).transducer.run(stem), ("⋊", *stem, "⋉")
        grids = [Grid("2-way transducer", run.output, tape, np.eye(len(tape))[list(run.origins)], "output", "stem")]
        for model in alignment.MODELS:
            for record in harness.select(records, name=name, model=model):
                weights = np.array(record["weights"]).reshape(-1, len(tape))[: len(record["output"])]
                grids.append(Grid(model, tuple(record["output"]), tape, weights, "", "stem"))
        for ax, grid in zip(row, grids, strict=False):
            plots.plot_grid(grid, ax)
    return figure


def _paper(quick: bool) -> Figure:
    """What Wilson's paper discusses, from the weights that his recipe leaves."""
    recipe = Recipe.named("paper")
    with quietly():
        net = ReduplicationNet().fit(load_corpus("english-shm"), recipe=replace(recipe, steps=5) if quick else recipe)
    derivation, figure = net.explain("breakfast"), Figure(figsize=(13, 8.5), layout="constrained")
    axes = figure.subplot_mosaic("ab;cd;ee", height_ratios=(3, 4, 2))
    plots.plot_cuts(derivation, axes["a"])
    plots.plot_counts(derivation, axes["b"])
    plots.plot_alignment(derivation, axes["c"])
    plots.plot_curve(net, axes["d"])
    return plots.plot_affix(derivation, axes["e"])


def _corpus(name: str) -> Figure:
    with quietly():
        derivation = ReduplicationNet().fit(load_corpus(name)).explain(EXAMPLES[name])
    figure = Figure(figsize=(9, 1.3 + 0.15 * len(derivation.origins)), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    plots.plot_cuts(derivation, left)
    return plots.plot_alignment(derivation, right)
