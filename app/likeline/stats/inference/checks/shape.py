"""Checks of how the residuals lie along x: in a pattern, or each near its neighbour."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.curves.linear import BoundPolynomial
from likeline.stats.inference.checks.base import Measurement, Remedy
from likeline.stats.inference.checks.evidence import Evidence, Remainder, f_test, rank_shares

_LEAST_PATTERN = 0.04  # of the residuals' variance: the curve is then off by a fifth of the noise
_LEAST_CORRELATION = 0.2  # which makes the variance of a mean half as large again
# Among fewer points, a run of like residuals is more often the wrong curve than shared noise.
_NEIGHBOURS_DF = 14
_SHARED = Remedy("Allow for shared noise", "--autocorrelated", {"rho": "fit"})


class _PatternTest(NamedTuple):
    p_value: float
    share: float  # of the residuals' variance
    axis: str


def _smooth_terms(along: Array, rest: Remainder, count: int) -> Array | None:
    """Return the `count` smoothest polynomials that the curve cannot follow, orthonormal, (m, count)."""
    scaled = 2 * (along - along.min()) / np.ptp(along) - 1
    most = min(len(np.unique(along)) - 1, count + rest.basis.shape[1], 24)
    powers = np.linalg.qr(np.polynomial.legendre.legvander(scaled, most))[0]
    powers -= rest.basis @ (rest.basis.T @ powers)
    gram = powers.T @ powers
    for size in range(count + 1, most + 2):
        squares, directions = np.linalg.eigh(gram[:size, :size])
        if squares[-count] > 0.5:
            return np.asarray(powers[:, :size] @ (directions[:, -count:] / np.sqrt(squares[-count:])))
    return None


def _lag_correlation(rest: Remainder) -> tuple[float, float]:
    """Return the neighbours' correlation, less its bias, and the p-value of Durbin and Watson's test.

    The statistic is given the beta distribution that has its exact mean and variance.
    """
    from scipy.special import betainc

    m, df, steps = len(rest.values), rest.df, np.diff(rest.basis, axis=0)
    inner, twice = steps.T @ steps, np.diff(steps, axis=0, prepend=0.0, append=0.0)
    trace = 2 * (m - 1) - inner.trace()
    mean = trace / df / 4
    squares = 6 * m - 8 - 2 * np.square(twice).sum() + np.square(inner).sum()
    variance = max(2 * (squares - trace * trace / df) / (df * (df + 2)) / 16, 1e-12)
    found, size = np.square(np.diff(rest.values)).sum() / rest.sse / 4, mean * (1 - mean) / variance - 1
    return float(2 * (mean - found)), float(betainc(mean * size, (1 - mean) * size, min(found, 1.0)))


def _innovations(values: Array) -> Array:
    """Return what is new in each value but the first, under a first-order autoregression."""
    link = max(float(values[1:] @ values[:-1] / (values[:-1] @ values[:-1])), 0.0)
    return values[1:] - link * values[:-1]


def _inflation(evidence: Evidence) -> float:
    """Return how many times more of a pattern than usual the noise that neighbours share would make.

    Like neighbours are taken for shared noise only if no smooth terms describe them better, by BIC.
    """
    run = evidence.run
    if not evidence.has_one_axis or run.df < _NEIGHBOURS_DF or not run.sse > 0:
        return 1.0
    rho, chance = _lag_correlation(run)
    if chance > 0.01:
        return 1.0
    m, ranks = len(run.values), rank_shares(evidence.data.x[0][run.rows])

    def criterion(values: Array, count: int) -> float:
        return float(m * np.log(np.square(_innovations(values)).sum()) + count * math.log(m))

    fresh = _innovations(run.values)
    if fresh[1:] @ fresh[:-1] > (0.05 + 2.5 / math.sqrt(m)) * (fresh @ fresh):
        return 1.0  # smoother than such noise can be
    for count in (1, 3, 7, 15):
        smooth = _smooth_terms(ranks, run, count) if run.df >= 2 * count else None
        if smooth is not None and criterion(run.values - smooth @ (run.values @ smooth), count) < criterion(
            run.values, 0
        ):
            return 1.0
    return (1 + min(rho, 0.99)) / (1 - min(rho, 0.99))


def _smooth_tests(evidence: Evidence) -> Iterator[_PatternTest]:
    """Yield F tests of one smooth term along each axis, and of a few and of many along its ranks."""
    rest, inflation = evidence.clean_sample, _inflation(evidence)
    few = (
        [(min(3, rest.df - 3), True)] * (rest.df >= 5)
        + [(7, True)] * (rest.df >= 14)
        + [(15, True)] * (rest.df >= 45)
    )
    for name, along in evidence.axes.items():
        for count, ranked in ((1, False), *few):
            if (smooth := _smooth_terms(rank_shares(along) if ranked else along, rest, count)) is not None:
                explained = float(np.square(rest.values @ smooth).sum())
                chance = f_test(explained / inflation, count, rest.sse - explained, rest.df - count)
                yield _PatternTest(chance, explained / rest.sse, name)


def _lack_of_fit(evidence: Evidence) -> _PatternTest | None:
    """Return the F test of the means at repeated x against the scatter among those repeats."""
    fit, rest = evidence.fit, evidence.clean_sample
    data = evidence.data.take(rest.rows)
    cells = np.unique(np.column_stack(data.x), axis=0, return_inverse=True)[1].ravel()
    pure_df = len(cells) - int(cells.max()) - 1
    if not (fit.is_least_squares and 2 <= pure_df < rest.df):
        return None
    roots = data.per_y_error(np.ones(len(cells)))
    explained = float((np.bincount(cells, rest.values * roots) ** 2 / np.bincount(cells, roots**2)).sum())
    pure, count = rest.sse - explained, rest.df - pure_df
    if not pure > 1e-9 * rest.sse:
        return None  # the repeats are copies of one reading
    share = (explained - count * pure / pure_df) / rest.sse
    return _PatternTest(f_test(explained, count, pure, pure_df), share, data.x_names[0])


def _box_tidwell(evidence: Evidence) -> _PatternTest | None:
    """Return the score test of a power of x in place of x, for a formula over more than a decade."""
    fit, rest = evidence.fit, evidence.clean_sample
    data = evidence.data.take(rest.rows)
    x = data.x[0]
    positive = x[x > 0]
    if fit.curve.takes_link or not fit.problem.location_scale or not evidence.has_one_axis or x.min() < 0:
        return None
    if not len(positive) or positive.max() < 10 * positive.min():
        return None
    bent = x * (1 + 1e-6 * np.log(np.where(x > 0, x / positive.max(), 1.0)))
    move = data.per_y_error(fit.best((bent, *data.x[1:])) - fit.best(data.x))
    new = move - rest.basis @ (move @ rest.basis)
    if not new @ new > 1e-4 * (move @ move):
        return None  # the formula has such a power already
    explained = float(rest.values @ new) ** 2 / float(new @ new)
    chance = f_test(explained / _inflation(evidence), 1, rest.sse - explained, rest.df - 1)
    return _PatternTest(chance, explained / rest.sse, data.x_names[0])


def pattern(evidence: Evidence) -> Measurement | None:
    """Test whether the curve misses a shape in the data. Several tests are combined by Simes's rule."""
    fit, rest = evidence.fit, evidence.clean_sample
    if rest.df < 3 or not rest.sse > 0:
        return None
    tests = list(filter(None, (*_smooth_tests(evidence), _lack_of_fit(evidence), _box_tidwell(evidence))))
    if tests and evidence.has_one_axis and 5 <= rest.df < _NEIGHBOURS_DF:
        tests.append(_PatternTest(_lag_correlation(evidence.run)[1], 1.0, fit.data.x_names[0]))
    if not tests:
        return None
    tests.sort()
    chance = min(test.p_value * len(tests) / rank for rank, test in enumerate(tests, 1))
    return Measurement(
        chance,
        tests[0].share > _LEAST_PATTERN / (2 if fit.noise.discrete else 1),
        f"The residuals follow a pattern along {tests[0].axis}, so this curve does not suit the data.",
        _better_curve(evidence) if chance < 0.05 else None,
    )


def _accounts_for_pattern(evidence: Evidence, term: Array | None) -> bool:
    """Say whether one new term, (m,), explains most of what three smooth ones do."""
    rest = evidence.clean_sample
    if term is None or not (new := term - rest.basis @ (term @ rest.basis)) @ new > 1e-12 * (term @ term):
        return False
    several = _smooth_terms(evidence.data.x[0][rest.rows], rest, min(3, rest.df - 1))
    explained = float(rest.values @ new) ** 2 / float(new @ new)
    return several is None or bool(explained > 0.7 * np.square(rest.values @ several).sum())


def _better_curve(evidence: Evidence) -> Remedy | None:
    """Return the curve with the next power or with a constant, if that accounts for the pattern."""
    from likeline.stats.curves.formula import Formula  # loads the formula language

    fit, rest = evidence.fit, evidence.clean_sample
    curve, asked, data, size = fit.curve, fit.model.curve, evidence.data.take(rest.rows), len(fit.names)
    if len(data.x) > 1 or fit.model.fixed or fit.model.bounds:
        return None
    if isinstance(curve, BoundPolynomial) or (curve.straight and curve.has_intercept):
        term = _smooth_terms(data.x[0], rest, 1) if size < 4 else None
        label, spec = ("Add a slope", "Fit a parabola", "Fit a cubic")[min(size, 3) - 1], f"poly:{size}"
        spec = spec.replace("poly:1", "line")
    else:
        term = data.per_y_error(np.ones(len(data))) if fit.is_least_squares else None
        if curve.through_origin:
            label, spec = "Add an intercept", "line"
        elif isinstance(asked, Formula) and not curve.scaling:
            taken = (*asked.parameter_names, *asked.variables)
            name = next(one for one in ("c", *(f"c{k}" for k in range(len(taken)))) if one not in taken)
            label, spec = "Add a constant", f"{asked.formula} + {name}"
        else:
            return None
    if not _accounts_for_pattern(evidence, None if term is None else term.ravel()):
        return None
    return Remedy(label, f'--model "{spec}"' if " " in spec else f"--model {spec}", {"curve": spec})


def neighbours(evidence: Evidence) -> Measurement | None:
    """Test whether each residual resembles the one before it in x."""
    if not evidence.has_one_axis or evidence.run.df < _NEIGHBOURS_DF or not evidence.run.sse > 0:
        return None
    rho, chance = _lag_correlation(evidence.run)
    repeated = not np.diff(evidence.data.x[0][evidence.run.rows]).all()
    return Measurement(
        chance,
        rho > _LEAST_CORRELATION,
        f"Neighbouring points share their noise (correlation {min(rho, 0.99):.2f}), "
        "so the intervals are too narrow.",
        _SHARED if evidence.fit.is_least_squares and not repeated else None,
    )
