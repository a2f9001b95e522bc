"""Computed columns, uncertainties, the fit range, filters and replicates, as a student uses them."""

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLineEdit
from scipy.optimize import curve_fit

from likeline.analysis.replicates import replicates
from likeline.document import edits
from likeline.document.column_edits import define_column
from likeline.document.document import Display, Document
from likeline.document.table import DataTable
from likeline.lessons.changes import capture
from likeline.storage.format import decode, encode
from likeline.tables.reader import read_text
from likeline.text.numbers import with_error
from likeline.ui.plots.data.range_handles import handle_pixels
from tests.ui.driver import points
from tests.ui.pages.test_table import Sheet

LENGTHS, TIMES = np.array([0.2, 0.4, 0.6, 0.8, 1.0]), np.array([9.0, 12.6, 15.6, 17.9, 20.1])
TREES = "age,kind,height\n1,oak,2\n2,oak,3\n3,oak,5\n1,ash,4\n2,ash,7\n3,ash,9\n1,elm,1\n2,elm,1\n3,elm,2\n"


def read(text):
    table = read_text(text)
    x, y = table.usable_columns()[:2]
    return edits.with_variables(Document(DataTable.from_table(table, "")), x=(x,), y=y)


def dialog(app):
    app.settle()
    return next((one for one in app.window.findChildren(QDialog) if one.isVisible()), None)


def enter(app, box, text):
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)
    app.window.activateWindow()
    app.settle()


def derived(app, text=None):
    """The derived quantities on the Results page, by name, after typing one more."""
    block = app.block("derived")
    if text:
        enter(app, [box for box in block.findChildren(QLineEdit) if box.isVisible()][-1], text)
    return shown(block.table)


def shown(table):
    model = table.model()
    return {model.index(row, 0).data(): model.index(row, 1).data() for row in range(model.rowCount())}


def test_typed_lengths_and_times_of_ten_swings_give_g_with_its_error(launch):
    app = launch()
    app.push("Clear")
    sheet = Sheet(app)
    sheet.click(0, 0)
    sheet.type("".join(f"{length}\t{time}\n" for length, time in zip(LENGTHS, TIMES, strict=True)))
    for formula in ("T = y/10", "T^2"):
        app.choose(app.control("columns").y_choice, "Compute")
        enter(app, dialog(app).formula, formula)
    assert app.editor.analysis.points.y_label == "T²"
    squares, design = (TIMES / 10) ** 2, sm.add_constant(LENGTHS)

    def g(slope, error):
        return with_error(4 * np.pi**2 / slope, 4 * np.pi**2 * error / slope**2)

    plain = sm.OLS(squares, design).fit()
    assert derived(app, "g = 4*pi^2/slope")["g"] == g(plain.params[1], plain.bse[1])
    app.push("Uncertainties", app.control("errors"))
    enter(app, dialog(app).boxes["y"], "0.2")
    known = sm.WLS(squares, design, (2 * TIMES * 0.2 / 100) ** -2).fit(cov_type="fixed scale")
    assert derived(app)["g"] == g(known.params[1], known.bse[1])
    assert Sheet(app).numbers(3) == pytest.approx(squares)
    app.keys("Ctrl+Z")
    assert derived(app)["g"] == g(plain.params[1], plain.bse[1])


def test_a_cooling_curve_from_70_s_on_gives_tau_and_the_half_life_together(launch):
    time = np.arange(0.0, 600, 10)
    temperature = (
        22 + 63 * np.exp(-np.maximum(time - 60, 0) / 180) + np.random.default_rng(2).normal(0, 0.3, 60)
    )
    app = launch(Document(DataTable.from_values({"t (s)": time, "T (°C)": temperature})))
    app.choose(app.control("curve").findChild(type(app.control("columns").x_choice)), "Exponential decay")
    app.push("Fit only a range", app.control("range"))
    enter(app, app.control("range").low, "70")
    (_, tau, _), covariance = curve_fit(
        lambda t, a, tau, c: a * np.exp(-t / tau) + c, time[7:], temperature[7:], (80, 150, 20)
    )
    error = np.sqrt(covariance[1, 1])
    assert derived(app)["half_life (s)"] == with_error(tau * np.log(2), error * np.log(2))
    assert with_error(tau, error) in shown(app.block("estimates").table).values()
    app.push_button(app.window.sidebar.sections["data"].heading)
    assert "t ≥ 70 s" in app.text("sidebar")


def test_a_mistake_in_a_formula_is_named_and_changes_nothing(app):
    before = app.editor.document
    app.push("Compute a column", app.control("computed"))
    enter(app, (typing := dialog(app)).formula, "T = t10/10")
    assert "no column has that name" in typing.message.text()
    app.push("Cancel", typing)
    assert app.editor.document is before


def test_a_computed_column_is_changed_and_removed_and_never_typed_over(launch):
    document, index = define_column(points(LENGTHS, TIMES), "T = y/10")
    app = launch(edits.with_variables(document, y=index))
    assert not Sheet(app).model.takes_values(index)
    app.push("T = y/10", app.control("computed"))
    enter(app, dialog(app).formula, "P = y/20")
    assert (app.fit.data.y_name, app.fit.data.y) == ("P", pytest.approx(TIMES / 20))
    app.push("P = y/20", app.control("computed"))
    app.push("Remove column", dialog(app))
    assert (app.fit.data.y.tolist(), len(app.editor.document.table.columns)) == (TIMES.tolist(), 2)


def test_dragging_a_computed_point_moves_its_measurement_live(launch):
    document, index = define_column(points(LENGTHS, TIMES), "T2 = (y/10)^2")
    app = launch(edits.with_variables(document, y=index))
    app.press(app.pixel(0.6, 1.56**2))
    app.move(app.pixel(0.6, 3.24))
    x, time = (column.values(5) for column in app.editor.document.table.columns[:2])
    assert time[2] == pytest.approx(18, abs=0.05)
    assert app.fit.parameters == pytest.approx(np.polyfit(x, (time / 10) ** 2, 1)[::-1])
    app.release(app.pixel(0.6, 3.24))


def test_the_range_follows_its_handles_live_as_one_undo_step(launch):
    x, y = np.arange(10.0), np.array([9, 9, 9, 3, 4.2, 5, 5.9, 7.1, 8, 9])
    app = launch(points(x, y))
    app.push("Fit only a range", app.control("range"))
    left, right = handle_pixels(app.editor.analysis, app.plot.pane.x, app.plot.pane.style)
    height = app.plot.pane.rect.top() + 15
    app.press(QPointF(left, height))
    app.move(end := QPointF(app.pixel(2.5, 0).x(), height))
    assert app.fit.parameters == pytest.approx(np.polyfit(x[3:], y[3:], 1)[::-1])
    assert float(app.control("range").low.text()) == pytest.approx(2.5, abs=0.06)
    app.release(end)
    app.drag(QPointF(right, height), QPointF(app.pixel(7.5, 0).x(), height))
    assert app.fit.n == 5
    app.drag(QPointF(app.pixel(7.5, 0).x(), height), QPointF(right, height))
    assert app.editor.document.variables.fit_range[1] is None
    app.keys("Ctrl+Z", "Ctrl+Z")
    assert app.fit.n == 7
    enter(app, app.control("range").high, "1")
    assert app.fit.n == 7
    app.push("Fit only a range", app.control("range"))
    assert app.fit.n == 10


def test_a_point_dragged_out_of_the_range_leaves_the_fit_at_once(launch):
    x, y = np.arange(8.0), np.array([1, 3, 2, 5, 4, 6, 8, 7])
    app = launch(edits.with_variables(points(x, y), fit_range=(1.5, None)))
    app.press(app.pixel(3, 5))
    app.move(app.pixel(0.5, 5))
    kept = [2, 4, 5, 6, 7]
    assert app.fit.parameters == pytest.approx(np.polyfit(x[kept], y[kept], 1)[::-1])
    app.release(app.pixel(0.5, 5))


def test_a_filter_keeps_rows_with_a_value_and_is_saved_and_handed_out(launch):
    app = launch(read(TREES))
    control = app.control("filter")
    app.choose(control.column, "kind")
    enter(app, control.typed, "fir")
    assert "It holds “ash”, “elm” and “oak”" in control.mistake.text()
    enter(app, control.typed, "ash")
    assert app.fit.data.y.tolist() == [4, 7, 9]
    for document in (decode(encode(app.editor.document)), capture(app.editor.document).data.document):
        assert launch(document).fit.data.y.tolist() == [4, 7, 9]
    app.push("kind = ash", control)
    assert app.fit.n == 9


def test_text_and_numbers_predict_as_categories(launch):
    app = launch(read(TREES))
    app.choose(app.control("columns").x_choice, "kind")
    assert (app.fit.names[1], app.fit.parameters) == ("kind[elm]", pytest.approx([20 / 3, -16 / 3, -10 / 3]))
    app.choose(app.control("columns").x_choice, "age")
    app.push("age as categories", app.control("categories"))
    assert (app.fit.names[1], app.fit.parameters) == ("age[2]", pytest.approx([7 / 3, 4 / 3, 3]))
    for name in ("results", "table", "curves", "map", "derivation", "diagnostics", "sampling"):
        app.panel(name)
    app.hover(app.plot.pane.rect.center())


@pytest.mark.parametrize(("choice", "divisor"), [("mean ± SD", 1), ("mean ± SEM", 3**0.5)])
def test_replicates_are_drawn_as_means_and_the_fit_is_unchanged(launch, choice, divisor):
    document = read(TREES)
    app = launch(Document(document.table, document.variables, display=Display("none", False, False)))
    before, readings = app.fit.parameters.tolist(), app.fit.data.y.reshape(3, 3)
    mean, error = readings.mean(axis=0), readings.std(axis=0, ddof=1) / divisor
    assert not app.drawn_near(app.editor.style.data, app.pixel(2, mean[1]), radius=1)
    app.choose(app.control("replicates").choice, choice)
    found = replicates(app.editor.analysis)
    assert (found.mean, found.error) == (pytest.approx(mean), pytest.approx(error))
    assert app.drawn_near(app.editor.style.data, app.pixel(2, mean[1]), radius=1)
    assert app.fit.parameters.tolist() == before


def test_several_y_columns_become_groups_and_undo_parts_them(launch):
    app = launch(read("s,treated,untreated\n1,2,1\n2,4,2.5\n3,6.5,3\n4,8,\n"))
    app.choose(app.control("columns").y_choice, "Several")
    app.push("Plot together", dialog(app))
    slopes = dict(zip(app.fit.names, app.fit.parameters, strict=True))
    assert (slopes["slope[treated]"], slopes["slope[untreated]"]) == pytest.approx((2.05, 1))
    assert decode(encode(app.editor.document)).variables == app.editor.document.variables
    app.window.activateWindow()
    app.keys("Ctrl+Z")
    assert (app.fit.data.y_name, app.fit.n) == ("treated", 4)
