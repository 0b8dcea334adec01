"""One self-contained HTML page about a model."""

import base64
import io
import threading
import warnings
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from tprnet import __version__
from tprnet.analysis import plots
from tprnet.analysis.analysis import NO_PATTERN, Analysis
from tprnet.analysis.describing import describe
from tprnet.analysis.evaluation import Evaluation
from tprnet.analysis.outline import Outline
from tprnet.errors import shown
from tprnet.forms.segmenter import spell

_MOST_ROWS = 200  # of a table of exceptions or errors
_MOST_PLOTTED = 4  # rules
_DRAWING = threading.Lock()  # all threads share matplotlib's settings and the warning filters


def report(net: plots.Fitted, evaluation: Evaluation | None, title: str) -> str:
    analysis = describe(net.model)
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: shown(value) if isinstance(value, str) else value,
    )
    environment.filters["spell"] = spell
    page = environment.from_string((files("tprnet.analysis") / "report.html").read_text(encoding="utf-8"))
    return page.render(
        title=title,
        version=__version__,
        seed=net.model.seed,
        analysis=analysis,
        outline=Outline(analysis, _MOST_ROWS),
        no_pattern=NO_PATTERN,
        evaluation=evaluation,
        pictures=_pictures(analysis) if analysis.grammar.has_pattern else [],
        curve=_picture(plots.plot_curve, net, (5, 2.8)) if net.model.curve else None,
        inventory=analysis.inventory,
        most=_MOST_ROWS,
    )


def _pictures(analysis: Analysis) -> list[dict[str, Any]]:
    found = []
    for number, rule in enumerate(analysis.rules[:_MOST_PLOTTED]):
        derivation = rule.derivation
        images = {"The cuts over the stem": _picture(plots.plot_cuts, derivation, (6, 2.6))}
        if derivation.counts.rows:
            images["The scanners' counts"] = _picture(plots.plot_counts, derivation, (6, 2.6))
        for place, grid in enumerate(filter(lambda grid: grid.rows, derivation.blends), 1):
            images[f"The blends of affix {place}"] = _picture(plots.plot_grid, grid, plots.grid_size(grid))
        images["The alignment"] = _picture(plots.plot_alignment, derivation, plots.grid_size(derivation.alignment))
        if number == 0:
            images["The output's TPR"] = _picture(plots.plot_tpr, derivation, (5.5, 5.5))
        found.append({"number": number + 1, "example": rule.example, "table": derivation.table, "images": images})
    return found


def _picture(plot: Callable[..., Figure], subject: object, size: tuple[float, float]) -> str:
    """An SVG as a data URL. Its text stays text, so the browser finds a font for any script."""
    figure, file = Figure(figsize=size, layout="constrained"), io.BytesIO()
    with _DRAWING, matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tprnet"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        plot(subject, figure.subplots()).savefig(file, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
