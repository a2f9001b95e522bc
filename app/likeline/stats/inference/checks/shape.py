"""Checks of how the residuals lie along x: in a pattern, or each near its neighbour."""

import math

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.curves.linear import BoundPolynomial
from likeline.stats.inference.checks.base import Measurement, Remedy
from likeline.stats.inference.checks.evidence import Evidence, Remainder, f_test, rank_shares

_LEAST_PATTERN = 0.04  # of the residuals' variance: the curve is then off by a fifth of the noise
_LEAST_CORRELATION = 0.2  # which makes the variance of a mean half as large again
_SHARED = Remedy("Allow for shared noise", "--autocorrelated", {"rho": "fit"})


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


def _inflation(evidence: Evidence) -> float:
    """Return how many times more of a pattern than usual the noise that neighbours share would make."""
    run = evidence.run
    if not evidence.has_one_axis or run.df < 30:
        return 1.0
    smooth = _smooth_terms(rank_shares(evidence.fit.data.x[0][run.rows]), run, 7)
    if smooth is None:
        return 1.0
    rho, chance = _lag_correlation(Remainder.of(run.rows, run.values, np.hstack([run.basis, smooth])))
    rho = min(rho + 2 / math.sqrt(run.df) * (1 - rho), 0.99)
    return (1 + rho) / (1 - rho) if chance < 0.01 else 1.0


def pattern(evidence: Evidence) -> Measurement | None:
    """Test whether one, three or seven smooth terms explain the residuals: F tests, by Bonferroni."""
    rest, tests = evidence.clean_sample, []
    if rest.df < 3 or not rest.sse > 0:
        return None
    inflation = _inflation(evidence)
    for name, along in evidence.axes.items():
        for count, least_df in ((1, 3), (3, 7), (7, 24)):
            even = along if count == 1 else rank_shares(along)
            if rest.df >= least_df and (smooth := _smooth_terms(even, rest, count)) is not None:
                explained = float(np.square(rest.values @ smooth).sum())
                chance = f_test(explained / inflation, count, rest.sse - explained, rest.df - count)
                tests.append((chance, explained / rest.sse, name))
    if not tests:
        return None
    fit = evidence.fit
    chance, share, name = min(tests)
    return Measurement(
        min(chance * len(tests), 1.0),
        share > _LEAST_PATTERN / (2 if fit.noise.discrete else 1),
        f"The residuals follow a pattern along {name}, so this curve does not suit the data.",
        _more_bends(evidence),
    )


def _more_bends(evidence: Evidence) -> Remedy | None:
    """Return the next polynomial, if its one new term accounts for much of the pattern."""
    fit, rest = evidence.fit, evidence.clean_sample
    polynomial = isinstance(fit.curve, BoundPolynomial) or (fit.curve.straight and fit.curve.has_intercept)
    if not (polynomial and len(fit.data.x) == 1 and len(fit.names) < 4):
        return None
    along = fit.data.x[0][rest.rows]
    one, several = _smooth_terms(along, rest, 1), _smooth_terms(along, rest, min(3, rest.df - 1))
    if one is None or (
        several is not None
        and np.square(rest.values @ one).sum() < 0.7 * np.square(rest.values @ several).sum()
    ):
        return None
    spec = f"poly:{len(fit.names)}"
    return Remedy(
        "Fit a parabola" if len(fit.names) == 2 else "Fit a cubic", f"--model {spec}", {"curve": spec}
    )


def neighbours(evidence: Evidence) -> Measurement | None:
    """Test whether each residual resembles the one before it in x."""
    if not evidence.has_one_axis or evidence.run.df < 8 or not evidence.run.sse > 0:
        return None
    rho, chance = _lag_correlation(evidence.run)
    repeated = not np.diff(evidence.fit.data.x[0][evidence.run.rows]).all()
    return Measurement(
        chance,
        rho > _LEAST_CORRELATION,
        f"Neighbouring points share their noise (correlation {min(rho, 0.99):.2f}), "
        "so the intervals are too narrow.",
        _SHARED if evidence.fit.is_least_squares and not repeated else None,
    )
