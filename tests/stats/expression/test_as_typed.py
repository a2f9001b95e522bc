"""Formulas as a textbook prints them, and expressions over given names."""

import shutil
import subprocess

import numpy as np
import pytest
import scipy.stats
import ziamath

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import SpecError
from likeline.stats.curves.formula import parse_formula
from likeline.stats.expression.autodiff import differentiate
from likeline.stats.expression.parser import parse_expression, quoted
from likeline.stats.expression.printer import as_latex, source_names, symbol
from likeline.stats.expression.tokens import brace_products
from likeline.stats.fitting.fit import fit
from likeline.stats.model.model import Model
from likeline.stats.noise.registry import parse_noise


def fitted(text, x, y, **names):
    return fit(Dataset((x,), y, **names), Model(parse_formula(text), parse_noise("gaussian")))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ax^2+bx+c", "a*x^2 + b*x + c"),
        ("ax² + dx + e", "a*x^2 + d*x + e"),
        ("b0 + b1x + b_2x^2", "b0 + b1*x + b_2*x^2"),
        ("a + 2x", "a + 2*x"),
        ("m x + b", "m*x + b"),
        ("A*sin(2pix/T)", "A*sin(2*pi*x/T)"),
        ("A*sin(2πfx + φ)", "A*sin(2*pi*f*x + φ)"),
        ("A*cos(ωx)", "A*cos(ω*x)"),
        ("Kx1 + Lx2^2", "K*x1 + L*x2^2"),
        ("rx(1 - x)", "r*x*(1 - x)"),
        ("(x - a)(x - b)", "(x - a)*(x - b)"),
        ("3sin(kx)", "3*sin(k*x)"),
        ("Ae^(-kx)", "A*exp(-k*x)"),
        ("A*e^-kx + c", "A*exp(-k*x) + c"),
        ("a + 2e^3x", "a + 2*exp(3*x)"),
        ("a*10^bx", "a*10^(b*x)"),
        ("axe^(-x)", "a*(x*exp(-x))"),
        ("V = E - r*x", "E - r*x"),
        ("v(t) = a*x", "a*x"),
        ("y (m/s) = a*x", "a*x"),
        ("{Mass (kg)} = a*{x}", "a*x"),
    ],
)
def test_reads_as_a_textbook_prints(typed, meant):
    assert parse_formula(typed).tree == parse_formula(meant).tree


@pytest.mark.parametrize(
    "name", ["Vmax", "xmax", "x0", "xc", "max", "min", "step", "deg", "flux", "k_x", "kx0", "sigmax", "Re"]
)
def test_a_word_stays_one_name(name):
    assert parse_formula(f"{name}^2*x").parameter_names == (name,)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("a/2x", "/(2*x) or /2*x"),
        ("(x - c)/dx", "/{dx} for one name"),
        ("a^2x", "^(2*x) or ^2*x"),
        ("a*10^-3x", "two ways"),
        ("1/Ae^x", "two ways"),
        ("a x b", "needs a sign"),
        ("a + 2e-x", "needs a sign"),
        ("ax2 + bx", "x^2, and a parameter could be called {ax2}"),
        ("a*x*e^{kx}", "Group with ("),
        ("a*x*{1 + b}", "Group with ("),
        ("ln(y) = a + b*x", "transform the y column"),
        ("Asin(x)", "A*sin("),
        ("a*max(x, 0,5)", "takes 2"),
        ("a*gauss(x)", "gauss(x, centre, width)"),
        ("a*exp(0,5*x)", "with a point"),
    ],
)
def test_what_could_be_misread_is_refused(text, hint):
    with pytest.raises(SpecError) as raised:
        parse_formula(text)
    assert hint in str(raised.value)


@pytest.mark.parametrize("name", ["besselj", "J"])
def test_an_unknown_function_of_two_arguments_is_no_product(name):
    with pytest.raises(SpecError, match=f"“{name}”.*cosh, deg, erf") as raised:
        parse_formula(f"A*{name}(0, k*x)")
    assert "multiply" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("y = kx*x + b", ("kx", "b")),
        ("x/dx + e^kx + 2**-ωx", ("dx", "kx", "ωx")),
        ("Ae^x + xe^2 + Kx1 + pix + b1x + Vmax", ("Ae", "xe", "Kx1", "pix", "b1x", "Vmax")),
    ],
)
def test_braces_keep_each_name_whole(text, names):
    assert parse_formula(brace_products(text)).parameter_names == names


X = np.linspace(-3, 9, 49)
SHAPES = {
    "a*gauss(x, m, w)": (3 * 0.8 * np.sqrt(2 * np.pi) * scipy.stats.norm.pdf(X, 2, 0.8), [3, 2, 0.8]),
    "a*lorentz(x, m, w)": (3 * 0.8 * np.pi * scipy.stats.cauchy.pdf(X, 2, 0.8), [3, 2, 0.8]),
    "min(a*x + b, c)": (np.where(X < 4.1, 2 * X + 1, 9.2), [2, 1, 9.2]),
    "a + b*max(x - c, 0)": (np.where(X < 4.1, 1, 1 + 2 * (X - 4.1)), [1, 2, 4.1]),
    "a + b*(x - c)*step(x - c)": (np.where(X < 4.1, 1, 1 + 2 * (X - 4.1)), [1, 2, 4.1]),
    "a*sin(deg(30x))": (2 * np.sin(np.radians(30 * X)), [2]),
}


@pytest.mark.parametrize("text", SHAPES)
def test_peaks_and_corners_are_found_with_no_start(text):
    y, truth = SHAPES[text]
    found = fitted(text, X, y + np.random.default_rng(0).normal(0, 1e-3, len(X)))
    assert np.abs(found.parameters) == pytest.approx(truth, abs=5e-3)
    assert "\\" not in "".join(ziamath.Latex(parse_formula(text).latex()).mathml.itertext())


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_source_gives_the_same_values():
    lines = ["x <- seq(-3, 9, length.out = 49)"]
    for text, (_, truth) in SHAPES.items():
        curve = parse_formula(text)
        lines += [f"{name} <- {value}" for name, value in zip(curve.source_names("r"), truth, strict=True)]
        lines.append(f"cat({curve.source('r')}, '')")
    printed = subprocess.run(["Rscript", "-"], input="\n".join(lines), capture_output=True, text=True).stdout
    expected = np.concatenate([y for y, _ in SHAPES.values()])
    assert np.array(printed.split(), float) == pytest.approx(expected, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A*(sin(b*x)/(b*x))^2", "division by zero"),
        ("a*x^3/(exp(b*x) - 1)", "division by zero"),
        ("a*ln(abs(x/b)) + x", "ln(abs(x/b))"),
        ("a/x + b", "division by zero"),
        ("a/(1 - b^x)", "division by zero"),
    ],
)
def test_a_row_that_no_parameters_can_help_is_named(text, cause):
    x = np.arange(-4.0, 5)
    failure = fitted(text, x, np.exp(-x * x / 9))
    assert "row 5, " in failure.text
    assert f"{cause} where x is 0" in failure.text


def test_a_limit_is_not_called_undefined():
    x = np.arange(8.0)
    found = fitted("a*b*exp(-c/x)", x, np.array([0, 0.4, 1.1, 1.5, 1.8, 2, 2.2, 2.3]))
    assert "undefined" not in found.text


@pytest.mark.parametrize(
    ("text", "name", "x", "rewritten"),
    [
        ("I = A*cos(x)^2", "x", np.arange(0.0, 181, 15), "I = A*cos(deg(x))^2"),
        ("A*sin(2(x - p)) + B*tan(x)", "θ (°)", np.arange(9.0), "A*sin(deg(2(x - p))) + B*tan(deg(x))"),
        ("n*sin(x)", "x", np.arange(10.0, 51, 10), "n*sin(deg(x))"),
        ("A*cos(deg(x))^2", "angle (deg)", np.arange(0.0, 181, 15), None),
        ("A*cos(x*pi/180)", "angle (deg)", np.arange(0.0, 181, 15), None),
        ("A*cos(x*0.01745)", "angle (deg)", np.arange(0.0, 181, 15), None),
        ("A*cos(kx)", "x", np.arange(0.0, 181, 15), None),
        ("A*cos(x)", "phase (rad)", np.arange(0.0, 181, 15), None),
        ("A*cos(x)", "T (°C)", np.arange(9.0), None),
        ("A*cos(x)", "x", np.linspace(0, 20, 50), None),
    ],
)
def test_degrees_are_noticed(text, name, x, rewritten):
    curve, data = parse_formula(text), Dataset((x,), x, x_names=(name,))
    assert curve.in_degrees(data) == rewritten
    assert [rewritten in note for note in curve.notes(data)] == [True] * bool(rewritten)


def test_a_left_side_that_is_not_worked_out_says_so():
    data = Dataset((X,), X, y_name="period")
    assert "period" in parse_formula("T^2 = kx").notes(data)[0]
    assert parse_formula("v (m/s) = kx").notes(data) == ()


def test_an_expression_over_columns_has_exact_derivatives():
    time, length = np.array([14.0, 20.0, np.nan]), np.array([0.5, 1.0, 2.0])
    columns = {"Time [s]": time, "länge": length, "bx": 3.0, "unused": length}
    values, partials = differentiate(
        parse_expression("4pi^2*länge/({Time [s]}/10)^2 + 2bx", columns), columns
    )
    g = 4 * np.pi**2 * length / (time / 10) ** 2
    np.testing.assert_allclose(values, g + 6)
    np.testing.assert_allclose(partials["Time [s]"], -2 * g / time)
    np.testing.assert_allclose(partials["länge"], g / length)
    assert partials["bx"][0] == 2
    assert "unused" not in partials


def test_given_names_hide_constants_and_need_not_be_used():
    assert differentiate(parse_expression("e^2 + y", ["e", "y"]), {"e": 3.0, "y": 1.0})[0] == 10
    assert differentiate(parse_expression("2*e", []), {})[0] == pytest.approx(2 * np.e)
    assert differentiate(parse_expression("2", ["t"]), {"t": np.ones(3)})[0].tolist() == [2, 2, 2]


def test_an_unknown_name_points_to_the_nearest():
    with pytest.raises(SpecError, match=r"no column has that name. Did you mean \{Time \(s\)\}") as raised:
        parse_expression("T = 2*Time", ["Time (s)", "mass"], "column", start=3)
    assert raised.value.position == 6


def test_any_name_can_be_written_out():
    names = ["50% of K_m[a]", "T (s)", "T [s]", "t10"]
    tree = parse_expression("+".join(map(quoted, names)), names)
    assert list(tree.parameters) == names
    assert len({name for name in source_names(names, "python") if name.isidentifier()}) == 4
    assert r"\text{50\% of K\_m[a]}" in as_latex(tree, {name: symbol(name) for name in names})
