from dataclasses import replace

import numpy as np

from likeline.analysis.analysis import analyse
from likeline.document.document import Document, Variables
from likeline.document.table import DataTable
from likeline.reports.content import summarise
from tests.reports.cases import KNOWN, analysed


def rows_of(y, excluded=(), **variables):
    table = DataTable.from_values({"t": np.arange(len(y), dtype=float), "y": y})
    table = replace(table, excluded=np.array(excluded, np.int64))
    return summarise(analyse(Document(table, Variables(**variables)))).rows


def test_rows_left_out_are_given_as_ranges_for_each_reason():
    y = np.sin(np.arange(30.0))
    y[[10, 11, 12, 20]] = np.nan
    assert rows_of(y, [14, 15, 27], fit_range=(5, None)) == (
        "18 rows fitted, 12 left out.",
        "Rows 15–16, 28: excluded by you.",
        "Rows 1–5: outside the fit range t ≥ 5.",
        "Rows 11–13, 21: y is blank.",
    )


def test_a_great_many_are_counted_and_not_listed():
    y = np.sin(np.arange(100_000.0))
    y[1::4] = np.nan
    rows = rows_of(y, np.arange(0, 100_000, 4))
    assert rows[1] == "Rows 1, 5, 9, 13, 17, 21, 25, 29, 33, 37, 41, 45 and 24,988 more: excluded by you."
    assert rows[2].endswith(", 46 and 988 more: y is blank.") and rows[3] == "And 24,000 more."


def test_the_methods_name_the_curve_the_estimator_and_the_kind_of_interval():
    weighted = summarise(analysed(variables=KNOWN)).methods
    assert weighted.startswith(
        "The curve y = intercept + slope·x was fitted to 30 points of y against x, by weighted least squares"
    )
    robust = summarise(analysed(curve="a*x^b + c", held=(("c", 9.0),), noise="student-t:3")).methods
    assert all(words in robust for words in ("by maximum likelihood", "held c = 9", "Student", "profile"))


def test_the_correlations_are_the_covariance_scaled():
    analysis = analysed()
    x = analysis.fit.data.x[0]
    expected = -x.mean() / np.sqrt(np.mean(x**2))
    assert summarise(analysis).correlations.rows == (("slope", f"{expected:.3f}".replace("-", "−")),)
