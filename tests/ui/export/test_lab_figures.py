"""The figures of ordinary lab jobs, in a journal's column."""

from dataclasses import replace

import numpy as np
import pytest

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.ui.export.figure import Figure, figure_bytes, with_residuals
from likeline.ui.export.formats import picture
from tests.ui.driver import points
from tests.ui.export.test_result_figure import COLUMN, missing
from tests.ui.exported import svg_text

pytestmark = pytest.mark.usefixtures("qapp")

X = np.linspace(0, 900, 60)
NOISE = np.random.default_rng(0).normal(0, 0.3, len(X))
COOLING = {"Time (s)": X, "Temperature (°C)": 20 + 60 * np.exp(-X / 250) + NOISE}


def fitted(columns, curve, **display):
    table = replace(DataTable.from_values(columns), measured=True)
    return analyse(edits.with_display(edits.set_model(Document(table), curve=curve), **display))


def column_text(analysis):
    return svg_text(figure_bytes(analysis, ".svg", COLUMN))


def test_results_have_units_and_the_title_has_none():
    text = column_text(fitted(COOLING, "decay"))
    assert not missing(text, "Temperature against Time", "°C τ =", "s c =", "half-life = ")


def test_two_peaks_keep_every_result():
    y = 30 * np.exp(-(((X - 350) / 70) ** 2)) + 20 * np.exp(-(((X - 520) / 90) ** 2)) + NOISE
    text = column_text(fitted({"Wavelength (nm)": X, "Intensity (counts)": y}, "peaks:2"))
    names = [f"{name}{n} =" for name in ("height", "centre", "width", "FWHM", "area") for n in (1, 2)]
    assert not missing(text, *names, "baseline =", "total area =", "Σ height") and "more" not in text


def test_points_off_a_log_axis_are_counted_above_the_plot_and_not_over_it():
    text = column_text(fitted(COOLING, "decay", log_x=True))
    assert text.replace(" ", "").count("Notshown:1fittedpointatorbelow0") == 1


def test_a_long_name_on_the_y_axis_keeps_its_unit():
    columns = dict(zip(("t", "Absorbance at 510 nm (mAU)"), COOLING.values(), strict=True))
    text = column_text(fitted(columns, "decay"))
    assert not missing(text, "(mAU)") and "…" not in text


def test_an_axis_has_more_than_two_numbers():
    with Figure(with_residuals(), fitted(COOLING, "decay")) as figure:
        picture(figure.drawing(replace(COLUMN, resolution=40)))
        assert len(figure.plots[1].pane.x_ticks.marks) > 2


def test_the_residuals_error_bars_are_whole():
    x, errors = np.arange(5.0), np.array([0.1, 0.1, 0.2, 0.6, 1.2])
    analysis = analyse(points(x, [0, 0.9, 2.1, 3.3, 3.1], errors))
    ends = np.abs(analysis.fit.data.y - analysis.fit.best((x,))) + errors
    with Figure(with_residuals(), analysis) as figure:
        assert figure.plots[1].pane.spans[1][1] > ends.max()
