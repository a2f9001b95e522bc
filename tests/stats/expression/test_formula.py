import math
import random

import mpmath
import numpy as np
import pytest
import scipy.special
import ziamath

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Failure, SpecError, never_cancel
from likeline.stats.curves.formula import parse_formula
from likeline.stats.curves.named import NAMED_CURVES
from likeline.stats.expression.curve_parser import MAX_PARAMETERS
from likeline.stats.expression.parser import MAX_LENGTH, MAX_NESTING, MAX_OPERATIONS
from likeline.stats.expression.tree import FUNCTIONS
from likeline.stats.solvers.search.optima import find_optima

X = (np.array([0.2, 0.5, 0.9]),)


def bound(text, x=X, **held):
    return parse_formula(text).bind(Dataset(x, x[0]), held)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-a^2 + x", -7),
        ("a^-x", 1 / 9),
        ("x^a^2", 512),
        ("x**a", 8),
        ("a/x/x", 0.75),
        ("a - x - x", -1),
        ("a*-x", -6),
        ("y = a × x − π", 6 - math.pi),
        ("f(x) = a*x² ÷ 4", 3),
        ("a*ln(x) - a*log(x) + √(8*x)", 4),
        ("a*e^-x", 3 * math.exp(-2)),
        ("e*x", 6),
        ("1.5e-1*a + .5*[x + 2.]", 2.45),
    ],
)
def test_reads_as_a_calculator_does(text, value):
    assert bound(text).values(np.array([3.0]), (np.array([2.0]),)) == pytest.approx([value], rel=1e-14)


@pytest.mark.parametrize(
    ("text", "position", "hint"),
    [
        ("a + 2 b*x", 6, "2*b"),
        ("y = a*(x", 6, "never closed"),
        ("a*x)", 3, "never opened"),
        ("a*x +", 5, "ends too soon"),
        ("a*/x", 2, "before “/”"),
        ("a*sine(x)", 2, "sin"),
        ("a*sin x", 6, "sin(x)"),
        ("a(x + 1)", 0, "a*("),
        ("0,5*a*x", 1, "point"),
        ("abx + b", 0, "ab*x"),
        ("expnential", 0, "name of a curve"),
        ("a*t + b", 0, "no x"),
        ("2*x", 0, "no parameter"),
        ("a*x + x1", 6, "mixes"),
        ("a*x + y", 6, "cannot use y"),
        ("1e999*a*x", 0, "too large"),
        ("  ", 2, "empty"),
        ('a*x.real+len("b")', 3, "“.”"),
        ("__import__('os')", 0, "“_”"),
        ("a*x\x00", 3, "U+0000"),
    ],
)
def test_points_at_the_mistake(text, position, hint):
    with pytest.raises(SpecError, match="formula") as raised:
        parse_formula(text)
    assert raised.value.position == position
    assert hint in str(raised.value)


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        (lambda size: "a*x".ljust(size), MAX_LENGTH),
        (lambda size: "(" * size + "a*x" + ")" * size, MAX_NESTING),
        (lambda size: "a" + "^x" * size, MAX_NESTING),
        (lambda size: "x" + "/a" * size, MAX_OPERATIONS),
        (lambda size: "x" + "".join(f"+b{index}" for index in range(size)), MAX_PARAMETERS),
    ],
)
def test_works_up_to_each_limit_and_refuses_beyond(build, limit):
    form = bound(build(limit))
    assert np.isfinite(form.jacobian(np.ones(len(form.names)), X)).all()
    assert parse_formula(build(limit)).latex()
    with pytest.raises(SpecError, match=str(limit)):
        parse_formula(build(limit + 1))


def random_formula(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice(["x", "x", "a", "b", "lambda", "τ", "np", "2", "0.5", "1e-7", "pi"])
    left, right = random_formula(rng, depth - 1), random_formula(rng, depth - 1)
    op = rng.choice("+-*/^")
    return rng.choice(
        [f"{left}{op}{right}", f"({left}){op}({right})", f"-{left}", f"{rng.choice([*FUNCTIONS])}({left})"]
        + [f"{rng.choice(['min', 'max'])}({left}, {right})"] * (op == "+")
    )


def random_curves(count):
    rng = random.Random(1)
    return [parse_formula(f"{random_formula(rng, 4)} + c*x") for _ in range(count)]


def test_any_text_gives_a_curve_or_a_message():
    rng = random.Random(0)
    scraps = [
        *"xxab+-*/^()().,=e12 _²π√−\n\0é٣💥'\\{",
        "**",
        "exp(",
        "sin",
        "y=",
        "x2",
        "1e",
        "}",
        "bx",
        "Ae^",
    ]
    curves = 0
    for _ in range(4000):
        letters = list(random_formula(rng, 3)) if rng.random() < 0.6 else []
        for _ in range(rng.randrange(3 if letters else 12)):
            letters.insert(rng.randint(0, len(letters)), rng.choice(scraps))
        text = "".join(letters)
        try:
            curve = parse_formula(text)
        except SpecError as error:
            assert "formula" in str(error)
            assert 0 <= error.position <= len(text)
        else:
            curves += 1
            assert curve.latex().count("{") == curve.latex().count("}")
    assert curves > 100


def test_python_source_and_shown_text_are_the_same_curve():
    for curve in random_curves(300):
        form = curve.bind(Dataset(X, X[0]), {})
        theta = np.linspace(-0.8, 0.7, len(form.names))
        values = form.values(theta, X)
        defined = np.abs(values) < 1e6
        scope = dict(zip(curve.source_names("python"), theta, strict=True), np=np, scipy=scipy, x=X[0])
        shown = bound(form.text([str(value) for value in theta], ["x"]) + " + zero")
        assert shown.values(np.zeros(1), X)[defined] == pytest.approx(values[defined], rel=1e-6, abs=1e-6)
        if defined.any():
            with np.errstate(all="ignore"):
                repeated = eval(curve.source("python"), scope)
            assert repeated[defined] == pytest.approx(values[defined], rel=1e-6, abs=1e-6)


def test_source_keeps_reserved_words_and_greek_apart():
    curve = parse_formula("lambda*x^in + λ + in_ + function")
    assert curve.source("python") == "lambda_*x**in__ + lambda__ + in_ + function"
    assert curve.source("r") == "lambda*x^in__ + lambda_ + in_ + function_"


def test_latex_can_be_typeset():
    assert parse_formula("v_max*x/(tau1 + x)").latex() == r"\frac{v_{\mathrm{max}}\,x}{\tau_{1} + x}"
    every_function = parse_formula("+".join(f"{name}(Omega_*x)" for name in FUNCTIONS))
    for curve in [*NAMED_CURVES.values(), every_function, *random_curves(5)]:
        drawn = ziamath.Latex(curve.latex())
        assert "\\" not in "".join(drawn.mathml.itertext())
        assert drawn.getsize()[0] > 0


def test_text_folds_in_the_signs_of_values():
    form = bound("a*exp(-k*x) + b^x + c", b=-2.0)
    assert form.text(["−3", "−0.5", "−1"], ["t"]) == "−3·exp(0.5·t) + (−2)^t − 1"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_jacobian_is_exact(name):
    function = {"abs": abs, "log2": lambda u: mpmath.log(u, 2), "step": lambda u: 1}.get(name) or getattr(
        mpmath, name
    )
    jacobian = bound(f"{name}(a*x^b)/(a - x)^2 - b^a").jacobian(np.array([0.7, 1.3]), X)
    for x, row in zip(X[0], jacobian, strict=True):

        def curve(a, b, x=x):
            return function(a * mpmath.mpf(x) ** b) / (a - x) ** 2 - b**a

        exact = [float(mpmath.diff(curve, (0.7, 1.3), orders)) for orders in ((1, 0), (0, 1))]
        assert row == pytest.approx(exact, rel=1e-12)


def test_jacobian_takes_limits_where_the_curve_is_flat():
    assert bound("a*x^b + b").jacobian(np.array([2.0, 0.5]), (np.zeros(1),)).tolist() == [[0, 1]]
    assert bound("a/(1 + exp(-b*x))").jacobian(np.ones(2), (np.array([-1e4]),)).tolist() == [[0, 0]]


def test_values_are_batched_and_nan_outside_the_domain():
    values = bound("log(x - a)").values(np.array([[0.0], [0.5]]), X)
    np.testing.assert_allclose(values, [np.log(X[0]), [np.nan, np.nan, np.log(0.4)]])


def test_held_parameters_are_constants():
    form = bound("a*x + b", a=-2.0)
    assert form.names == ("b",)
    assert form.values(np.ones(1), X) == pytest.approx(1 - 2 * X[0])


def test_unknown_names_and_missing_predictors_are_named():
    assert "q" in bound("a*x", q=1.0).text.split()
    assert "x2" in bound("a*x1*x2").text
    assert isinstance(bound("a*x", X + X), Failure)
    with pytest.raises(SpecError, match="no parameter q"):
        find_optima(bound("a*x"), Dataset(X, X[0]), {"q": 1.0}, never_cancel)
