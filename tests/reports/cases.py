"""Documents that cover every kind of model, for the tests of reports."""

import numpy as np

from likeline.analysis.analysis import analyse
from likeline.document.column_edits import define_column
from likeline.document.document import Display, Document, PageSettings, Variables
from likeline.document.table import DataTable
from likeline.storage.records import Setup

HOSTILE = [
    '=HYPERLINK("a";"b")',
    'x"); stop("ran"); ("\nraise SystemExit(3) # coding: utf-7',
    "\\input{x} $50% & <b>_§names \x1b[2J\u2028😀",
]


def five_points(**setup):
    return Document(
        DataTable.from_values({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}), model=Setup(**setup).model()
    )


def table(n=30):
    rng = np.random.default_rng(4)
    x = np.sort(rng.uniform(1, 9, n))
    other, error = rng.uniform(0, 3, n), rng.uniform(0.3, 0.9, n)
    return {
        "x": x,
        "y": 8 * np.exp(0.15 * x) + other + error * rng.standard_t(2, n),
        "other": other,
        "error": error,
        "count": rng.poisson(np.exp(0.3 * x)).astype(float),
        "class": (rng.random(n) < x / 10).astype(float),
        "stamp": 1.7e12 + 1000 * x,
    }


TRIALS = "trials = count + 1 + 2*class"  # as a computed column, the eighth
X_ERRORS = "dx = error/4"


def analysed(n=30, variables=None, columns=(), derived=(), unknowns=(), **setup):
    document = Document(DataTable.from_values(table(n)))
    for formula in columns:
        document = define_column(document, formula)[0]
    asked = Display(unknowns=unknowns), PageSettings(derived=derived)
    analysis = analyse(Document(document.table, Variables(**variables or {}), Setup(**setup).model(), *asked))
    assert analysis.fit, analysis.failure
    return analysis


KNOWN, RESCALED = {"errors": 3}, {"errors": 3, "errors_are": "rescaled"}
WEIGHTS = {"errors": 3, "errors_are": "weights"}
MODELS = {
    "line": {},
    "sigma": {"sigma": 2.0},
    "constant": {"curve": "constant"},
    "origin": {"curve": "origin"},
    "degree 9": {"curve": "poly:9"},
    "plane": {"variables": {"x": (0, 2), **WEIGHTS}},
    "far plane": {"variables": {"x": (6, 2)}},
    "far cubic": {"curve": "poly:3", "variables": {"x": (6,)}},
    "held": {"curve": "poly:2", "held": (("slope", -0.5),), "variables": KNOWN},
    "log": {"variables": {"x_transform": "sqrt", "y_transform": "log", **KNOWN}},
    "log10": {"variables": {"x_transform": "reciprocal", "y_transform": "log10", **KNOWN}},
    "sqrt": {"variables": {"x_transform": "square", "y_transform": "sqrt", **KNOWN}},
    "square": {"variables": {"x_transform": "log", "y_transform": "square", **RESCALED}},
    "reciprocal": {"variables": {"y_transform": "reciprocal", **KNOWN}},
    "laplace": {"noise": "laplace", "variables": RESCALED},
    "quantile": {"noise": "quantile:0.8", "curve": "poly:2"},
    "huber": {"noise": "huber", "variables": WEIGHTS},
    "student": {"noise": "student-t:3", "variables": {"x": (6,), **KNOWN}},
    "free student": {"noise": "student-t", "curve": "poly:2", "variables": {"x": (0,), **RESCALED}},
    "poisson": {"noise": "poisson", "variables": {"y": 4}, "held": (("intercept", 0.1),)},
    "bernoulli": {"noise": "bernoulli", "variables": {"y": 5, "x": (0, 2)}},
    "formula": {"curve": "lambda*exp(p*x1) + c*x2", "variables": {"x": (0, 2), **KNOWN}},
    "held formula": {"curve": "a*x^b + c", "held": (("c", 9.0),)},
    "far named": {"curve": "exponential", "variables": {"x": (6,)}},
    "laplace formula": {"curve": "exponential", "noise": "laplace"},
    "poisson formula": {"curve": "power", "noise": "poisson", "variables": {"y": 4}},
    "bernoulli formula": {"curve": "1/(1+exp(a-b*x))", "noise": "bernoulli", "variables": {"y": 5}},
    "few quantile": {"n": 9, "noise": "quantile:0.9", "variables": KNOWN},
    "ridge": {"prior": "ridge:3", "curve": "poly:4", "variables": WEIGHTS},
    "lasso": {"prior": "lasso:30", "variables": {"x": (0, 2, 3)}},
    "normal": {"prior": "normal:10,2", "sigma": 1.5},
    "computed": {
        "columns": ("p = y/10", "lambda = p^2/sqrt(x) + max(other, 1)"),
        "variables": {"y": 8, **KNOWN},
    },
    "categories": {"variables": {"x": (0, 5), "categorical": (5,), "x_transform": "log"}},
    "grouped lines": {
        "variables": {"group": 5, **KNOWN},
        "shared": ("slope",),
        "derived": ("gap = intercept[1] - intercept[0]", "root = -intercept/slope"),
        "unknowns": ((20.0, 21.0),),
    },
    "grouped and held": {"curve": "poly:2", "variables": {"group": 5}, "held": (("slope[1]", 0.5),)},
    "grouped formula": {
        "curve": "a*x^b + c",
        "variables": {"group": 5},
        "shared": ("b",),
        "held": (("c", 9.0),),
    },
    "grouped counts": {"noise": "poisson", "variables": {"y": 4, "group": 5}, "unknowns": ((6.0,),)},
    "group at a bound": {"curve": "exponential", "variables": {"group": 5}, "bounds": (("k[0]", 0.2, None),)},
    "at a bound": {
        "bounds": (("intercept", 8.0, None),),
        "noise": "huber",
        "derived": ("r = slope/intercept",),
    },
    "at every bound": {"curve": "origin", "bounds": (("slope", None, 2.0),), "derived": ("r = 1/slope",)},
    "calibration": {
        "curve": "poly:2",
        "variables": {"x_transform": "log10"},
        "unknowns": ((15.0,), (25.0, 26.0)),
    },
    "far derived": {"variables": {"x": (6,)}, "derived": ("r = ln(slope)",), "unknowns": ((20.0,),)},
    "x errors": {"columns": (X_ERRORS,), "variables": {"x_errors": 7, **KNOWN}, "derived": ("r = 1/slope",)},
    "x errors, rescaled": {
        "curve": "exponential",
        "columns": (X_ERRORS,),
        "variables": {"x_errors": 7, "x_transform": "sqrt", **RESCALED},
    },
    "x errors, grouped": {
        "columns": (X_ERRORS,),
        "variables": {"x_errors": 7, "group": 5, **RESCALED},
        "shared": ("slope",),
    },
    "percentage": {"sigma_power": 1.0, "curve": "poly:2", "unknowns": ((20.0,),)},
    "fitted power": {"sigma_power": "fit", "curve": "exponential", "variables": WEIGHTS},
    "power at a given sigma": {"sigma_power": "fit", "sigma": 0.2},
    "shared noise": {"rho": "fit"},
    "shared noise, grouped": {"rho": "fit", "variables": {"group": 5, **KNOWN}},
    "shared noise, given": {"rho": 0.4, "curve": "exponential"},
    "shared noise at every bound": {"rho": "fit", "curve": "origin", "bounds": (("slope", None, 2.0),)},
    "binomial": {
        "noise": "binomial",
        "columns": (TRIALS,),
        "variables": {"y": 4, "trials": 7},
        "derived": ("half = -intercept/slope",),
    },
    "binomial formula": {
        "noise": "binomial",
        "curve": "1/(1+exp(a-b*x))",
        "columns": (TRIALS,),
        "variables": {"y": 4, "trials": 7},
    },
    "negative binomial": {"noise": "negative-binomial", "variables": {"x": (2,), "y": 4}},
    "negative binomial, given": {"noise": "negative-binomial:3", "curve": "power", "variables": {"y": 4}},
    "large": {"n": 400, "variables": KNOWN},
}
