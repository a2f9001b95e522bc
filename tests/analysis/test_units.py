"""The units of results, against dimensional analysis by hand."""

import numpy as np
import pytest

from likeline.analysis.analysis import analyse
from likeline.analysis.units import read_unit, result_units, unit_text, units_sentence
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.reports.batch import as_document, file_fit
from likeline.reports.content import summarise
from likeline.reports.results_table import results_cells, results_latex

X = np.arange(1.0, 13)
FALLING = 9 * np.exp(-X / 4) + 1 + 0.01 * np.cos(5 * X)
PEAKED = 9 * np.exp(-((X - 6) ** 2) / 8) + 0.01 * np.cos(5 * X)


def fitted(curve, x="t (s)", y="h (m)", derived=(), values=FALLING, **variables):
    document = edits.set_model(Document(DataTable.from_values({x: X, y: values})), curve=curve)
    analysis = analyse(edits.with_pages(edits.with_variables(document, **variables), derived=derived))
    assert analysis.fit is not None
    return analysis


@pytest.mark.parametrize(
    ("curve", "settings", "expected"),
    [
        ("poly:2", {}, {"intercept": "m", "slope": "m/s", "x²": "m/s²"}),
        ("decay", {}, {"A": "m", "tau": "s", "c": "m", "half_life": "s"}),
        ("exponential", {"y": "Absorbance"}, {"k": "s⁻¹", "doubling_time": "s", "half_life": "s"}),
        ("dose-response", {"x": "Dose (nM)", "y": "E (%)"}, {"bottom": "%", "top": "%", "EC50": "nM"}),
        (
            "gaussian-peak",
            {"values": PEAKED},
            {"A": "m", "mu": "s", "w": "s", "c": "m", "FWHM": "s", "area": "m·s"},
        ),
        ("h0 + v*x - 0.5*g*x^2", {}, {"h0": "m", "v": "m/s", "g": "m/s²"}),
        (
            "line",
            {"x": "L (m)", "y": "T (s)", "y_transform": "square", "derived": ("g = 4*pi^2/slope",)},
            {"intercept": "s²", "slope": "s²/m", "g": "m/s²"},
        ),
        ("line", {"x": "T (K)", "x_transform": "reciprocal", "y_transform": "log"}, {"slope": "K"}),
        ("line", {"x": "1/T (1/K)", "y": "ln k (1/s)"}, {"slope": "K"}),
        ("line", {"x": "x", "y": "y", "derived": ("E (kJ) = 8.3*slope",)}, {"E (kJ)": "kJ"}),
        # What is in doubt gets none.
        ("A*exp(E/(8.314*x))", {"x": "T (K)"}, {"A": "m"}),
        ("A*exp(E/(x + 273.15))", {"x": "T (°C)"}, {"A": "m"}),
        ("A*exp(-x/60/tau)", {}, {"A": "m"}),
        ("power", {}, {}),
        ("a + exp(-x)", {}, {}),
        ("line", {"x": "Mass (before)", "derived": ("d = 100*intercept",)}, {"intercept": "m"}),
    ],
)
def test_units_follow_from_the_columns_and_the_formula(curve, settings, expected):
    assert result_units(fitted(curve, **settings)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("m s^-2", "m/s²"),
        ("J/mol K", "J/(mol·K)"),
        ("cm-1", "cm⁻¹"),
        ("µmol/min", "µmol/min"),
        ("g/cm³", "g/cm³"),
    ],
)
def test_a_unit_is_read_however_it_is_spelt(text, expected):
    assert unit_text(read_unit(text)) == expected


@pytest.mark.parametrize("text", ["run 1", "treated", "10^3 m", "x1000", "g/(mg/L)", "<b>"])
def test_other_words_are_no_unit(text):
    assert read_unit(text) is None


def test_units_reach_the_page_the_clipboard_the_report_and_a_table_of_many_files():
    analysis = fitted("decay", y="I (µA)", derived=("k = 1/tau", "q (m/s^2) = 7*A"))
    assert units_sentence(analysis) == "A and c are in µA; tau is in s."
    names = [row[0] for row in results_cells(analysis, ".").rows[:6]]
    assert names == ["A (µA)", "tau (s)", "c (µA)", "half_life (s)", "k (s⁻¹)", "q (m/s^2)"]
    latex = results_latex(analysis)
    assert latex.isascii() and r"$k$ ($\text{s}{}^{-1}$)" in latex and r"$q$ ($\text{m/s}{}^{2}$)" in latex
    assert [row[0] for row in summarise(analysis).estimates.rows] == names[:3]
    table = as_document([file_fit("run.csv", analysis)], "").table
    assert "tau (s)" in [column.label for column in table.columns]


@pytest.mark.parametrize(
    ("pattern", "unit"),
    [("run_{}K.csv", "K"), ("{}.5 mM.txt", "mM"), ("{}th.csv", ""), ("{}.csv", ""), ("2M_{}.csv", "")],
)
def test_the_number_in_files_names_keeps_its_unit(pattern, unit):
    fits = [file_fit(pattern.format(number), fitted("line")) for number in (290, 300)]
    assert as_document(fits, "").table.columns[1].unit == unit
