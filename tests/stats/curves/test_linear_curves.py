import mpmath
import numpy as np
import pytest

from likeline.stats.base.failure import SpecError
from likeline.stats.curves.registry import parse_curve
from tests.stats.builders import drawn, fitted, sample_of


def exact_fit(rows, y, y_error):
    with mpmath.workdps(250):
        matrix = mpmath.matrix([[value / s for value in row] for row, s in zip(rows, y_error, strict=True)])
        target = mpmath.matrix([mpmath.mpf(value) / s for value, s in zip(y, y_error, strict=True)])
        inverse = (matrix.T * matrix) ** -1
        beta = inverse * (matrix.T * target)
        variance = mpmath.norm(target - matrix * beta) ** 2 / (matrix.rows - matrix.cols)
        return [float(b) for b in beta], [
            float(mpmath.sqrt(variance * inverse[j, j])) for j in range(len(beta))
        ]


@pytest.mark.parametrize(("degree", "offset"), [(1, 1.7e12), (3, 0), (5, 2000), (10, -9), (15, 100)])
@pytest.mark.parametrize("weighted", [False, True])
def test_polynomials_are_right_to_thirteen_digits(degree, offset, weighted):
    rng = np.random.default_rng(degree)
    x, y_error = offset + rng.uniform(0, 6, 40), rng.uniform(0.5, 2, 40) if weighted else np.ones(40)
    y = 1e6 + 1e4 * np.sin(x - offset) + rng.normal(size=40)
    with mpmath.workdps(250):
        rows = [[mpmath.mpf(value) ** power for power in range(degree + 1)] for value in x]
    estimates, errors = exact_fit(rows, y, y_error)
    found = fitted(sample_of(x, y, y_error if weighted else None), f"poly:{degree}")
    assert found.parameters == pytest.approx(estimates, rel=1e-14, abs=0)
    assert found.std_errors == pytest.approx(errors, rel=1e-11, abs=0)


def test_nearly_collinear_predictors_keep_their_digits():
    rng = np.random.default_rng(1)
    x = 1950 + rng.normal(size=20) + 1e-6 * rng.normal(size=(3, 20))
    y = x.sum(axis=0) + rng.normal(size=20)
    estimates, _ = exact_fit([[mpmath.mpf(1), *map(mpmath.mpf, row)] for row in x.T], y, np.ones(20))
    assert fitted(sample_of(x, y)).parameters == pytest.approx(estimates, rel=1e-14)


@pytest.mark.parametrize("spec", ["line", "origin", "constant", "poly:4"])
@pytest.mark.parametrize("hold", [False, True])
def test_a_curve_is_the_same_in_another_frame(spec, hold):
    held = {"slope": 0.3} if hold and spec in ("line", "poly:4") else {}
    near, far = (parse_curve(spec).bind(sample_of(x, [0, 0, 0]), held) for x in ([1, 2, 4], [-3, 5, 20]))
    theta, x = np.arange(1.0, len(near.names) + 1), (np.linspace(-2, 9, 7),)
    assert far.values(far.adopt(theta, near.scaling), x) == pytest.approx(near.values(theta, x))
    assert near.from_parameters(near.to_parameters(theta)) == pytest.approx(theta)
    if not held:
        assert near.raw_design(x) @ near.to_parameters(theta) == pytest.approx(near.values(theta, x))


@pytest.mark.parametrize("noise", ["gaussian", "laplace", "huber"])
def test_holding_the_intercept_is_a_line_through_a_shifted_origin(noise):
    sample = drawn(noise, 30)
    held = fitted(sample, "line", noise, intercept=-0.8)
    shifted = fitted(sample_of(sample.x, sample.y + 0.8), "origin", noise)
    assert held.names == ("slope",)
    assert held.parameters == pytest.approx(shifted.parameters)
    assert held.std_errors == pytest.approx(shifted.std_errors, rel=1e-3)
    assert held.aic == pytest.approx(shifted.aic)


def test_changing_one_parameter_holds_the_others():
    best = fitted(drawn("gaussian", 20), "poly:2").best
    assert best.with_parameter(1, 7.0).parameters == pytest.approx(
        [best.parameters[0], 7, best.parameters[2]]
    )


def test_equations_read_naturally():
    form = fitted(drawn("gaussian", 9), "poly:2").curve
    assert form.text(["2.2", "−0.6", "3"], ["x"]) == "2.2 − 0.6x + 3x²"
    assert form.text(["1", "2", "3"], ["log t"]) == "1 + 2·log t + 3·(log t)²"
    assert form.latex(None, ["x"]) == r"\beta_{0} + \beta_{1}\,x + \beta_{2}\,{x}^{2}"


@pytest.mark.parametrize("spec", ["poly", "poly:16", "poly:-1", "poly:2.5"])
def test_impossible_degrees_are_refused(spec):
    with pytest.raises(SpecError, match="0 to 15"):
        parse_curve(spec)
