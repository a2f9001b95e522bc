"""Groups, bounds, peaks, derived quantities and x from y, as a student uses them."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from scipy import stats
from scipy.optimize import brentq, curve_fit

from likeline.analysis.pins import pin_fit
from likeline.document import edits
from likeline.storage.examples import example
from likeline.storage.format import decode, encode
from likeline.text.numbers import interval_text, number, p_value, with_error
from likeline.ui.export.figure import figure_bytes
from likeline.ui.pages.registry import PAGES
from likeline.ui.pages.results.inverse import read_readings
from likeline.ui.plots.core.series import look
from tests.ui.controls.test_before_the_fit import read
from tests.ui.driver import RIGHT, points
from tests.ui.exported import svg_text


def as_a_file(name):
    """An example's table as it is when opened from a file: with no model, and locked."""
    columns, text = example(name).columns, io.StringIO()
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return read(text.getvalue())


def numbers(name, count=None):
    return [np.array(cells[:count]) for cells in example(name).columns.values()]


def table_of(app, name, table="table"):
    return {row[0]: row[1:] for row in getattr(app.block(name), table).texts()}


def choose_curve(app, title):
    app.choose(app.control("curve").choice, title)


def is_saved(app):
    return decode(encode(app.editor.document)).same_settings(app.editor.document)


def test_an_unknowns_concentration_and_the_detection_limit(launch):
    app, (x, y) = launch(as_a_file("calibration")), numbers("calibration", 12)
    line = stats.linregress(x, y)
    s = line.stderr * np.sqrt(12 * x.var())

    def expected(*readings):
        at = (np.mean(readings) - line.intercept) / line.slope
        spread = np.sqrt(1 / len(readings) + 1 / 12 + (at - x.mean()) ** 2 / (12 * x.var()))
        return at, with_error(at, s / line.slope * spread)

    block = app.block("unknown_rows")
    app.type(block.entries.empty, "0.62 0.63")
    at, text = expected(0.62, 0.63)
    assert table_of(app, "unknown_rows")["0.62, 0.63"][0] == text
    assert table_of(app, "unknown_rows", "limits")["Detection limit"] == [
        f"{number(3.3 * s / line.slope, 3)} mg/L"
    ]
    foot = QPointF(app.pixel(at, 0).x(), app.plot.pane.rect.bottom() - 3)
    assert app.drawn_near(app.editor.style.likelihood, foot)
    app.push("Read the 3 rows with no Concentration")
    found = table_of(app, "unknown_rows")
    assert (found["Sample A"][0], found["Sample B"][0]) == (expected(0.452, 0.447)[1], expected(0.198)[1])
    assert is_saved(app)
    app.keys("Ctrl+Z", "Ctrl+Z")
    assert not block.table.isVisible() and not app.drawn_near(app.editor.style.likelihood, foot)


def test_a_reading_that_is_no_number_or_off_the_scale_says_so(launch):
    app = launch(example("enzyme").document())
    block = app.block("inverse")
    app.type(block.entries.empty, "sixty")
    assert "“sixty” was not taken" in app.text(block) and block.entries.empty.text() == "sixty"
    app.type(block.entries.empty, "73")
    assert "73[treated]: This Substrate (mM) lies outside the data" in app.text(block)
    app.type(block.entries.boxes[0], " ")
    assert app.editor.document.display.unknowns == ()


@pytest.mark.parametrize(
    ("text", "mark", "readings"),
    [
        ("0.4,0.5", ".", (0.4, 0.5)),
        ("0,4 0,5", ",", (0.4, 0.5)),
        ("0,4; 0,5", ".", (0.4, 0.5)),
        ("4, 5", ",", (4, 5)),
    ],
)
def test_readings_are_split_whatever_the_decimal_mark(text, mark, readings):
    assert read_readings(text, mark) == readings


def test_whether_treated_and_untreated_enzyme_share_km(launch):
    app, (x, y, kind) = launch(as_a_file("enzyme")), numbers("enzyme")
    app.choose(app.control("groups").choice, "Enzyme")
    choose_curve(app, "Michaelis")
    assert [key.text for key in app.plot.keys] == ["treated", "untreated"]
    for group, member in enumerate(app.fit.best.members()):
        on_curve = app.pixel(21.5, member((np.array([21.5]),))[0])
        assert app.drawn_near(look(group, app.editor.style).colour, on_curve)
    app.push("Share K_m")

    def sse(curve, start):
        best = curve_fit(curve, x, y, start)[0]
        return best, np.square(y - curve(x, *best)).sum()

    def rate(x, v, other_v, k, other_k):
        return np.where(kind == "treated", v * x / (k + x), other_v * x / (other_k + x))

    (best, together), (_, apart) = sse(lambda x, v, w, k: rate(x, v, w, k, k), [1] * 3), sse(rate, [1] * 4)
    chance = p_value(stats.f.sf((together / apart - 1) * 14, 1, 14))
    assert f"The groups may share K_m (p = {chance})." in " ".join(app.text(app.control("sharing")).split())
    said = " ".join(app.text(app.block("groups")).split())
    assert f"p = {chance}" in said and "The groups differ" in said
    assert app.fit.estimates["K_m"] == pytest.approx(best[2], rel=1e-5)
    assert list(table_of(app, "estimates")) == ["V_max[treated]", "V_max[untreated]", "K_m"]
    assert is_saved(app)
    app.keys("Ctrl+Z")
    assert "K_m[treated]" in table_of(app, "estimates")


def test_a_new_point_joins_the_nearest_group_and_is_saved_in_it(launch):
    app = launch(example("enzyme").document())
    app.click(app.pixel(21, 104))
    app.click(app.pixel(21, 62))
    assert app.fit.data.codes[-2:].tolist() == [1, 0]
    reopened = launch(decode(encode(app.editor.document)))
    np.testing.assert_array_equal(reopened.fit.data.codes, app.fit.data.codes)


def test_ec50_with_its_profile_interval(launch):
    app, (x, y) = launch(as_a_file("dose-response")), numbers("dose-response")
    choose_curve(app, "Dose")
    assert app.plot.pane.x.log
    choose_curve(app, "Logistic")
    assert app.control("curve").choice.currentText() == "Logistic (S in x, not log x)"
    app.push("dose–response")

    def sse(ec50):
        def curve(x, bottom, top, hill):
            return bottom + (top - bottom) / (1 + (ec50 / x) ** hill)

        return np.square(y - curve(x, *curve_fit(curve, x, y, [0, 100, 1])[0])).sum()

    ec50 = app.fit.estimates["EC50"]
    assert sse(ec50) < min(sse(0.999 * ec50), sse(1.001 * ec50))
    most = sse(ec50) * (1 + stats.t.ppf(0.975, 14) ** 2 / 14)
    ends = [brentq(lambda at: sse(at) - most, *around) for around in ((ec50 / 3, ec50), (ec50, 3 * ec50))]
    assert table_of(app, "estimates")["EC50"][1] == interval_text(ends)


def test_two_overlapping_peaks_and_their_total_area(launch):
    app, (x, y) = launch(as_a_file("peaks")), numbers("peaks")
    choose_curve(app, "Peaks")
    app.click(app.pixel(496, 115))
    assert app.editor.document.model.curve.spec == "peaks:1"
    app.click(app.pixel(522, 68))

    def curve(x, total, area, centre, width, other, other_width, base):
        return (
            base
            + area * stats.norm.pdf(x, centre, width)
            + (total - area) * stats.norm.pdf(x, other, other_width)
        )

    best, covariance = curve_fit(curve, x, y, [4000, 2000, 495, 9, 520, 12, 8])
    assert table_of(app, "derived")["total_area"][0] == with_error(best[0], covariance[0, 0] ** 0.5)
    assert [app.fit.estimates[name] for name in ("width1", "width2")] == pytest.approx(best[[3, 5]], rel=1e-4)
    assert app.editor.document.table.size == len(x) and is_saved(app)
    app.choose(app.control("peaks").baseline, "sloping")
    assert "slope" in app.fit.names and set(app.editor.document.model.starts) == {"centre1", "centre2"}
    app.click(app.pixel(490, 30), button=RIGHT)
    assert app.editor.document.model.starts == {"centre1": pytest.approx(522, abs=0.5)}


def test_a_bound_is_typed_marked_refused_and_undone(app):
    control = app.control("parameters")
    app.push("Bound slope")
    line = control.bounds["slope"]
    app.type(line.boxes[0], "1")
    assert app.fit.estimates == pytest.approx({"intercept": 1, "slope": 1})
    assert line.reached.text() == "at bound"
    assert table_of(app, "estimates")["slope"][:2] == ["1", "at its bound"]
    refusals = []
    line.boxes[1].refused.connect(refusals.append)
    app.type(line.boxes[1], "0.5")
    assert refusals == ["The lower bound of slope, 1, must be below its upper bound, 0.5."]
    assert app.editor.document.model.bounds == {"slope": (1, np.inf)} and is_saved(app)
    app.push("Bound slope")
    assert app.fit.estimates["slope"] == pytest.approx(0.6) and not line.isVisible()
    app.keys("Ctrl+Z")
    assert line.isVisible() and app.fit.model.at_bounds == {"slope": 1}


def test_a_derived_quantity_is_checked_and_follows_a_drag(app):
    block = app.block("derived")
    app.type(block.entries.empty, "g = 4*pi^2/slop")
    assert "Did you mean slope?" in app.text(block) and app.editor.document.pages.derived == ()
    app.type(block.entries.empty, "g = 4*pi^2/slope")
    assert table_of(app, "derived")["g"][0] == with_error(4 * np.pi**2 / 0.6, 4 * np.pi**2 / 0.36 * 0.08**0.5)
    app.press(app.pixel(5, 5))
    app.move(app.pixel(5, 5.5))
    slope, error = app.fit.parameters[1], app.fit.std_errors[1]
    assert slope > 0.65
    assert block.table.texts()[0][1] == with_error(4 * np.pi**2 / slope, 4 * np.pi**2 * error / slope**2)
    app.release(app.pixel(5, 5.5))
    choose_curve(app, "Power law")
    assert "no parameter has that name" in app.text(block)


def test_a_formula_may_use_the_name_of_the_x_column(launch):
    app = launch(example("cooling").document())
    app.type(app.control("curve").formula.text, "T0*exp(-Time/tau) + room")
    assert app.fit.names == ("T0", "tau", "room")


def test_every_curve_in_the_list_has_a_picture_of_its_own(app):
    box = app.control("curve").choice
    box.showPopup()
    pictures = [
        box.itemIcon(index).pixmap(box.view().iconSize()).toImage() for index in range(box.count() - 1)
    ]
    box.hidePopup()
    assert len({bytes(picture.constBits()) for picture in pictures}) == len(pictures) > 15


def two_predictors():
    document = example("penguins").document()
    document = edits.add_column(document, "third")
    document = edits.with_cells(
        document, np.arange(342), {len(document.table.columns) - 1: np.arange(342.0) % 3}
    )
    return edits.with_variables(document, x=(0, 2), group=len(document.table.columns) - 1)


SETUPS = {
    "grouped formula": lambda: edits.set_model(example("enzyme").document(), shared=("K_m",)),
    "grouped lines": lambda: edits.set_model(example("enzyme").document(), curve="line"),
    "group at a bound": lambda: edits.set_model(
        example("enzyme").document(), bounds=(("V_max", None, 100.0),)
    ),
    "grouped plane": two_predictors,
    "at a bound": lambda: points([1, 2, 3, 4, 5], [2, 4, 5, 4, 5], bounds=(("slope", 1.0, None),)),
    "at every bound": lambda: points(
        [1, 2, 3, 4], [2, 4, 5, 4], curve="origin", bounds=(("slope", 2.0, None),)
    ),
}


@pytest.mark.parametrize("setup", SETUPS)
def test_every_page_a_drag_a_pin_and_the_figure_take_it(launch, setup):
    shown = {"show_my_line": True, "confidence_band": True, "influence": True, "unknowns": ((4.0,),)}
    app = launch(edits.with_display(SETUPS[setup](), **shown))
    app.editor.apply("Pin", pin_fit(app.editor.analysis))
    data, before = app.fit.data, app.editor.document
    across = data.x[0] if app.editor.analysis.one_predictor else app.fit.best(data.x)
    for page in PAGES:
        app.panel(page.name)
    for name in ("curves", "results"):
        app.panel(name)
        at = app.pixel(across[2], data.y[2])
        app.drag(at, at + QPointF(0, -12), steps=2)
        assert app.fit and app.editor.document.table is not before.table, name
        app.keys("Ctrl+Z")
    assert is_saved(app)
    plain = replace(app.editor.analysis, document=edits.with_display(before, show_my_line=False))
    words = svg_text(figure_bytes(plain, ".svg"))
    assert all(label in words for label in data.groups)
