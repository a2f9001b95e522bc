"""The check for parameters that the data cannot tell apart."""

import numpy as np

from likeline.stats.fitting.result import Fit
from likeline.stats.inference.anova import is_line
from likeline.stats.inference.checks.base import Measurement
from likeline.stats.inference.checks.evidence import Evidence

_CORRELATION = 0.995


def _is_linear(fit: Fit) -> bool:
    """Say whether the curve is linear in its parameters, however it was written."""
    few, theta = fit.design.thinned(20), fit.best.theta
    return bool(np.allclose(few.rows(theta), few.rows(1.1 * theta + 0.1), rtol=1e-9, atol=0))


def _lone_point(fit: Fit) -> Measurement | None:
    """Return a warning if, but for one point, a line's points all have the same x."""
    x = fit.data.x[0]
    if fit.n <= 3 or len(apart := np.flatnonzero(x != np.sort(x[:3])[1])) != 1:
        return None
    row, name = fit.data.line_of(int(apart[0])), fit.data.x_names[0]
    return Measurement(
        None, True, f"Row {row:,} alone decides the slope: every other point has the same {name}."
    )


def identifiability(evidence: Evidence) -> Measurement | None:
    """Find the most correlated pair of which one has a standard error larger than itself.

    An intercept, or the powers of one x, can be so tied only because x lies far from zero, which is no fault.
    """
    fit = evidence.fit
    if fit.correlation is None or fit.std_errors is None or len(fit.names) < 2:
        return None
    if is_line(fit):
        return _lone_point(fit)
    ties, vague = np.abs(np.triu(fit.correlation, 1)), fit.std_errors > np.abs(fit.parameters)
    if _is_linear(fit):
        own = np.array([name in fit.data.x_names for name in fit.names])
        if own.sum() < 2:
            return None
        ties *= own & own[:, None]
    ties *= vague | vague[:, None]
    one, other = np.unravel_index(np.nan_to_num(ties).argmax(), ties.shape)
    advice = "Leave one out" if fit.curve.linear else "Hold one, or measure over a wider range"
    return Measurement(
        None,
        bool(ties[one, other] > _CORRELATION),
        f"These data cannot tell {fit.names[one]} and {fit.names[other]} apart: a change in one is made up "
        f"by the other. {advice}.",
    )
