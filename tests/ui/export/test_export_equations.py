"""Exported equations reproduce their curves, wherever x lies."""

import numpy as np
import pytest
import statsmodels.api as sm

from likeline.analysis.analysis import analyse
from likeline.document.document import Display, Document
from likeline.document.figure import FigureSettings
from likeline.document.table import DataTable
from likeline.tables.reader import read_text
from likeline.text.numbers import with_error
from likeline.ui.export.equations import best_equation, best_latex
from likeline.ui.export.figure import save_figure
from likeline.ui.export.pdf_report import prepare_report, report_pdf
from tests.ui.driver import points
from tests.ui.exported import needs_poppler, pdf_text, svg_text

pytestmark = pytest.mark.usefixtures("qapp")

STEPS = np.arange(9.0)
Y = np.array([12, 31, 20, 55, 41, 38, 77, 60, 71.0])


def expected(x):
    fit = sm.OLS(Y, sm.add_constant(x)).fit()
    height, slope = map(with_error, fit.params, fit.bse)
    return f"y = ({height}) + ({slope})·"


def dated(first, unit):
    days = np.datetime64(first) + STEPS.astype(f"timedelta64[{unit}]")
    text = "day,y\n" + "".join(f"{day},{y}\n" for day, y in zip(days, Y, strict=True))
    return analyse(Document(DataTable.from_table(read_text(text), "")))


@pytest.mark.parametrize(
    ("start", "origin", "name"),
    [
        (1997, 2000, "(x − 2000)"),
        (1e12 + 1, 1e12 + 5, "(x − 1000000000005)"),
        (-505, -500, "(x + 500)"),
        (3, 0, "x"),
    ],
)
def test_a_distant_line_is_written_about_a_round_x(start, origin, name):
    x = start + STEPS
    assert best_equation(analyse(points(x, Y))) == expected(x - origin) + name


@pytest.mark.parametrize(
    ("first", "unit", "origin", "x"),
    [("2024-02-27", "D", "2024-03-01", STEPS - 3), ("2024-02-27T19:00", "h", "2024-02-28", (STEPS - 5) / 24)],
)
def test_a_line_on_dates_is_written_about_a_round_date(first, unit, origin, x):
    analysis = dated(first, unit)
    assert best_equation(analysis) == f"{expected(x)}(day − {origin}), slope per day"
    assert origin in best_latex(analysis) and best_latex(analysis).isascii()


def test_a_distant_polynomial_is_too():
    fit = sm.OLS(Y, np.vander(STEPS - 3, 3, increasing=True)).fit()
    text = best_equation(analyse(points(1997 + STEPS, Y, curve="poly:2")))
    assert text.endswith("·(x − 2000)²") and all(one in text for one in map(with_error, fit.params, fit.bse))


def test_every_line_in_a_figure_shares_the_origin(tmp_path):
    teaching = Display(figure=FigureSettings(teaching_marks=True))
    save_figure(analyse(points(1997 + STEPS, Y, display=teaching)), path := tmp_path / "line.svg")
    text = svg_text(path.read_bytes())
    assert expected(STEPS - 3) in text and text.count("(x − 2000)") == 2


@needs_poppler
def test_the_report_has_it_beside_the_estimates(tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(report_pdf(*prepare_report(dated("2024-02-27", "D"))))
    assert f"From within the data: {expected(STEPS - 3)}(day − 2024-03-01), slope per day" in pdf_text(path)
