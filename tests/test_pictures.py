import io
import os
import re
import shutil
import subprocess
import warnings

import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from tests.conftest import bundled, fit
from tprnet.analysis import plots

AWKWARD = ["<b>", "[pa]", "$x$", "=a", "$\\frac$", "<script>alert(1)</script>", "{{7*7}}", "a\x1b[31m"]
PLOTS = [plots.plot_cuts, plots.plot_counts, plots.plot_affix, plots.plot_alignment, plots.plot_tpr]


def draws_cleanly(figure):
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a missing glyph is a warning
        figure.savefig(io.BytesIO(), format="png")
    pyplot.close(figure)
    return bool(figure.axes[0].has_data())


@pytest.mark.parametrize("plot", PLOTS)
@pytest.mark.parametrize("stem", ["ʈʰɔᵐbãːd͡ʒɟɯ˦˥", ("$x$", "a", "t", "$\\frac$")])
def test_a_plot_returns_a_figure_takes_axes_and_keeps_text_as_text(plot, stem):
    derivation = bundled("english-shm").explain(stem)
    assert draws_cleanly(plot(derivation))
    ax = Figure().subplots()
    assert plot(derivation, ax=ax) is ax.figure


def test_plots_show_the_networks_numbers():
    net = bundled("ilokano")
    ax = plots.plot_cuts(net.explain("kaldiŋ"), Figure().subplots()).axes[0]
    bars = {each.get_label(): [round(bar.get_height()) for bar in each] for each in ax.containers}
    assert (bars["span end"], bars["pivot"]) == ([0, 0, 0, 1, 0, 0, 0], [1, 0, 0, 0, 0, 0, 0])
    assert tuple(plots.plot_curve(net, Figure().subplots()).axes[0].lines[0].get_ydata()) == net.model.curve


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "page.html"
    pairs = [(stem, f"{stem}<i>{stem}") for stem in [*AWKWARD, "pusa", "kaldiŋ"]] + [("<u>ta", "<img src=x>")]
    fit(pairs).report(path, title="<h1>")
    return path


def test_the_report_is_self_contained_and_has_each_part(page):
    text = page.read_text(encoding="utf-8")
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="([^"]*)"', text))
    assert re.findall("<h2>(.*)</h2>", text) == [
        "Rules",
        "Accuracy",
        "Exceptions and variation",
        "What the data leave open",
        "Inside the network",
        "Segments",
    ]
    assert "Held-out accuracy" in text


@pytest.mark.skipif(not shutil.which("chromium") and not os.environ.get("CI"), reason="Chromium is not installed")
def test_the_report_in_a_browser(page, tmp_path):
    """A frame round the page counts what the browser made of it."""
    probe = """<iframe src="page.html" onload="const page = this.contentDocument; document.body.textContent = [
        page.querySelectorAll('script, i, u').length, page.querySelectorAll('h1').length,
        [...page.images].filter(image => image.naturalWidth > 0).length, page.images.length,
        page.body.innerText.includes('<img src=x>')].join()"></iframe>"""
    (page.parent / "probe.html").write_text(probe)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += [
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        f"--user-data-dir={tmp_path}",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = subprocess.run(
        ["chromium", *flags, "--dump-dom", (page.parent / "probe.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=60,
    ).stdout
    injected, headings, loaded, images, shown = re.search("<body>(.*?)\\s*</body>", dom, re.S)[1].split(",")
    assert (injected, headings, shown) == ("0", "1", "true")
    assert int(loaded) == int(images) >= 5
