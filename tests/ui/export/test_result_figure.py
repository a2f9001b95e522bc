"""The figure that is handed in: what it says, its true sizes, and editing it."""

import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QImage
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.figure import FigureSettings
from likeline.storage import disk
from likeline.text.numbers import with_error
from likeline.ui.base.style import PRINT
from likeline.ui.export.figure import REPORT_SIZE, Figure, figure_bytes, with_residuals
from likeline.ui.export.formats import Size, picture
from likeline.ui.plots.data.labels import label_places
from tests.ui.driver import mouse, points
from tests.ui.export.test_export_menu import figure_dialog
from tests.ui.exported import coloured, needs_poppler, pdf_text, pixels, svg_text

pytestmark = pytest.mark.usefixtures("qapp")

X, Y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])
COLUMN = Size(85, 80, 1200, 8)


def words(document):
    return svg_text(figure_bytes(analyse(document), ".svg"))


def missing(text, *expected):
    """An SVG starts a new piece of text at each change of alphabet, so spaces do not count."""
    return [one for one in expected if one.replace(" ", "") not in text.replace(" ", "")]


def test_the_default_has_a_title_one_curve_and_named_results():
    errors = np.array([0.5, 0.4, 0.6, 0.5, 0.7])
    oracle = sm.WLS(Y, sm.add_constant(X), errors**-2).fit(cov_type="fixed scale")
    document = points(X, Y, errors)
    text = words(document)
    expected = [
        *("y against x", "y = intercept + slope·x", "Residual"),
        f"slope = {with_error(oracle.params[1], oracle.bse[1])}",
        f"χ²/dof = {oracle.ssr:.2f}/3 = {oracle.ssr / 3:.2f}",
    ]
    assert not missing(text, *expected)
    drawn = pixels(QImage.fromData(figure_bytes(analyse(document), ".png")))
    assert coloured(drawn, PRINT.likelihood).sum() > 3000 and not coloured(drawn, PRINT.least_squares).any()


def test_a_formula_is_in_its_own_symbols_and_a_held_parameter_is_marked():
    text = words(
        points(X, 9 * np.exp(-X / 2) + [0.1, 0, -0.1, 0, 0.1], curve="A*exp(-x/tau)+c", held=(("c", 0),))
    )
    assert not missing(text, "y = A·exp(−x/τ) + c", "τ = ", "c = 0 (held)", "R² = 0.99")


def test_eight_point_type_measures_eight_points_in_an_svg():
    root = ElementTree.fromstring(figure_bytes(analyse(points(X, Y)), ".svg", COLUMN))
    assert (root.get("width"), root.get("height")) == ("85mm", "80mm")
    per_unit = 85 / 25.4 * 72 / float(root.get("viewBox").split()[2])
    sizes = [
        float(text.get("font-size")) * per_unit * np.hypot(*map(float, re.findall(r"[-\d.e]+", turn[6:])[:2]))
        for group in root.iter("{http://www.w3.org/2000/svg}g")
        for text in group.findall("{*}text")
        for turn in [group.get("transform")]
    ]
    assert len(sizes) > 12 and sizes == pytest.approx([8] * len(sizes), abs=0.01)


@needs_poppler
def test_and_in_a_pdf(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(figure_bytes(analyse(points(X, Y)), ".pdf", COLUMN))
    command = ["pdftohtml", "-xml", "-stdout", "-noroundcoord", "-zoom", "3", path]
    page = ElementTree.fromstring(subprocess.run(command, capture_output=True, check=True).stdout).find(
        "page"
    )
    assert float(page.get("width")) / 3 == pytest.approx(85 / 25.4 * 72, abs=0.5)
    assert {round(float(font.get("size")) / 3, 1) for font in page.iter("fontspec")} == {8}


def test_and_in_a_png():
    document = edits.with_display(points(X, Y), figure=FigureSettings(title="HHH"))
    image = QImage.fromData(figure_bytes(analyse(document), ".png", COLUMN))
    assert image.width() / image.dotsPerMeterX() == pytest.approx(0.085, rel=1e-3)
    rows = np.flatnonzero(coloured(pixels(image)[:200], PRINT.foreground, 60).any(axis=1))
    capital = PRINT.metrics(100, bold=True).capHeight() / (100 * PRINT.em)
    assert len(rows) / 1200 * 72 == pytest.approx(8 * capital, rel=0.03)


@pytest.mark.parametrize("seed", range(8))
def test_the_box_covers_no_point_bar_or_curve(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, 40 if seed % 4 else 3000)
    y = rng.normal() * (x - 5) ** (seed % 3) + rng.normal(size=len(x))
    analysis = analyse(points(x, y, np.full(len(x), 0.4), curve="poly:2"))
    with Figure(with_residuals(), analysis) as figure:
        picture(figure.drawing(replace(COLUMN if seed % 2 else REPORT_SIZE, resolution=40)))
        pane, grid = figure.data_plot.pane, np.linspace(0, 10, 300)
        box = figure.box.translated(pane.rect.topLeft() - figure.axes.topLeft())
        across = pane.x.pixel(np.concatenate([x, x, grid]))
        up = pane.y.pixel(np.concatenate([y - 0.4, y + 0.4, analysis.fit.best((grid,))]))
        covered = [at for at in map(QPointF, across, up) if box.contains(at) and pane.rect.contains(at)]
        assert box.width() > 100 and covered == []


def double_click(app, widget, at):
    app.click(at, widget)
    mouse(widget, QEvent.Type.MouseButtonDblClick, at)
    app.release(at, widget)


def retype(app, widget, places, role, text, key="Return"):
    double_click(app, widget, next(one for one in places if one.role == role).rect.center())
    box = QApplication.focusWidget()
    assert isinstance(box, QLineEdit)
    QTest.keyClicks(box, text)
    app.keys(key)


def test_labels_are_edited_on_screen_undone_and_saved(app, tmp_path):
    retype(app, app.plot, label_places(app.plot), "x_label", r"\tau_1 <b>")
    retype(app, app.plot, label_places(app.plot), "y_label", "never", "Escape")
    retype(app, app.plot, label_places(app.plot), "legend", "Mine")
    assert app.fit.n == 5 and app.plot.keys[0].text == "Mine" and app.plot.pane.labels.y == "y"
    disk.save(app.editor.document, path := tmp_path / "a.likeline")
    assert not missing(words(disk.load(path)), "τ1 <b>")
    app.keys("Ctrl+Z", "Ctrl+Z")
    assert app.plot.pane.labels.x == "x" and app.editor.document.display.figure == FigureSettings()


def test_a_label_does_not_outlive_the_column_that_it_names():
    labelled = edits.with_display(points(X, Y), figure=FigureSettings("T", "length", "time"))
    assert edits.with_variables(labelled, y_transform="square").display.figure == FigureSettings(
        "T", "length"
    )


def test_limits_are_typed_on_screen_in_either_order(app):
    rect = app.plot.pane.rect
    double_click(app, app.plot, QPointF(rect.center().x(), rect.bottom() + 10))
    popup = QApplication.activePopupWidget()
    for box, text in zip(popup.findChildren(QLineEdit), ("20", "30"), strict=True):
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
    app.settle()
    assert app.plot.pane.spans[0] == app.editor.document.viewport.x_range == (20, 30)
    assert QApplication.activePopupWidget() is None and app.fit.n == 5


def test_in_the_preview_the_title_is_edited_the_box_is_dragged_and_limits_are_typed(app):
    dialog = figure_dialog(app)
    preview = dialog.preview
    retype(app, preview, preview.labels, "title", "My result")
    assert dialog.isVisible() and dialog.labels[0].text() == "My result"
    target = preview.axes.center() + QPointF(60, 40)
    app.drag(preview.box.center(), target, preview)
    app.wait_until(lambda: (preview.box.center() - target).manhattanLength() < 2)
    app.type(dialog.limits[1].boxes[1], "50")
    assert dialog.isVisible() and app.editor.document.viewport.y_range[1] == 50
    assert {"My", "result", "40"} <= set(words(app.editor.document).split())
    assert app.plot.pane.labels.title == "My result"
    double_click(app, preview, preview.box.center())
    assert app.editor.document.display.figure.box_at is None


def print_to(app, path):
    app.wait_until(lambda: app.window.findChildren(QPrintDialog))
    (dialog,) = app.window.findChildren(QPrintDialog)
    printer = dialog.printer()
    dialog.blockSignals(True)
    printer.setOutputFormat(QPrinter.OutputFormat.PdfFormat)
    printer.setOutputFileName(str(path))
    dialog.blockSignals(False)
    dialog.done(1)
    app.settle()


@needs_poppler
def test_the_report_and_the_figure_print_at_true_size(app, tmp_path):
    app.keys("Ctrl+P")
    print_to(app, tmp_path / "report.pdf")
    assert "slope 0.60 ± 0.28" in pdf_text(tmp_path / "report.pdf")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    app.window.activateWindow()
    app.settle()
    app.push("Print", figure_dialog(app))
    print_to(app, path := tmp_path / "figure.pdf")
    command = ["pdftohtml", "-xml", "-stdout", "-zoom", "3", path]
    page = ElementTree.fromstring(subprocess.run(command, capture_output=True, check=True).stdout).find(
        "page"
    )
    assert {round(float(font.get("size")) / 3, 1) for font in page.iter("fontspec")} == {9}
    sheet = QRectF(0, 0, float(page.get("width")), float(page.get("height")))
    assert all(sheet.contains(float(one.get("left")), float(one.get("top"))) for one in page.iter("text"))
    assert len(list(page.iter("text"))) > 12
