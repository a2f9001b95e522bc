import re
from fractions import Fraction

import numpy as np
import pytest

from likeline.analysis.analysis import analyse
from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.reports.equation import equation, equation_latex, equation_with_errors, printed_parameters
from likeline.storage.records import Setup
from tests.reports.cases import HOSTILE, analysed, five_points

PLAIN = str.maketrans("−⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "-0123456789-")


def fit_of(values, **setup):
    return analyse(Document(DataTable.from_values(values), model=Setup(**setup).model())).fit


def test_line():
    fit = analyse(five_points()).fit
    assert equation(fit.best, fit.data) == "y = 2.200 + 0.6000x"
    assert equation_with_errors(fit) == "y = (2.20 ± 0.94) + (0.60 ± 0.28)·x"
    assert equation_latex(fit, False) == r"y = 2.200 + 0.6000\,x"
    assert equation_latex(fit, True) == r"y = (2.20 \pm 0.94) + (0.60 \pm 0.28)\,x"


@pytest.mark.parametrize("size", [1.0, 1e-9])
def test_a_formula_brackets_each_estimate_once(size):
    fit = fit_of({"x": np.arange(5.0), "y": size * np.array([64, 30, 17, 7, 4])}, curve="a*exp(k*x)")
    estimate = r"\([−\d.]+ ± [\d.]+\)"
    assert re.fullmatch(rf"y = {estimate}(×10⁻⁸)?·exp\({estimate}·x\)", equation_with_errors(fit))
    assert r"\left((" not in equation_latex(fit, True).replace(r"\exp\left(", "")


def test_links_show_on_the_left_unless_the_curve_is_the_mean():
    def left(column, **setup):
        fit = analysed(variables={"y": column}, **setup).fit
        return equation(fit.best, fit.data).partition(" = ")[0]

    assert left(4, noise="poisson") == "log(mean count)"
    assert left(5, noise="bernoulli") == "logit(P)"
    assert left(4, noise="poisson", curve="power") == "count"


def test_rounding_noise_prints_as_zero():
    fit = fit_of({"x": [0.1, 0.2, 0.3], "y": [0.3, 0.6, 0.9]})
    assert equation(fit.best, fit.data) == "y = 0 + 3.000x"


@pytest.mark.parametrize(("offset", "degree"), [(0, 1), (1.7e12, 1), (1959, 3), (0, 10), (2e4, 2)])
def test_printed_digits_reproduce_the_curve(offset, degree):
    steps = np.arange(60.0)
    fit = fit_of({"x": offset + steps, "y": np.sin(steps / 9) + steps / 7}, curve=f"poly:{degree}")
    texts = printed_parameters(fit.best, fit.data)
    printed = [Fraction(text.replace("×10", "e").translate(PLAIN)) for text in texts]
    curve = [float(sum(b * Fraction(x) ** power for power, b in enumerate(printed))) for x in offset + steps]
    assert np.abs(curve - fit.best(fit.data.x)).max() < 0.005 * np.ptp(fit.data.y)


def test_names_stay_text():
    fit = fit_of({HOSTILE[2]: [1, 2, 4], "{}": [2, 3, 3]})
    assert equation(fit.best, fit.data).isprintable()
    latex = equation_latex(fit, False)
    assert latex.startswith(r"\text{\{\}} = ")
    assert r"\text{\textbackslash{}input\{x\} \$50\% \& \textless{}b\textgreater{}\_" in latex
