"""Standard errors at a likelihood's maximum: from its Hessian, or for a check loss from the sparsity."""

import math
from typing import NamedTuple

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.design import BLOCK
from likeline.stats.model.problem import Problem
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import normal_quantile
from likeline.stats.numerics.linalg import invert, typical_size
from likeline.stats.numerics.newton import definite_root
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.reference import LeastSquaresReference
from likeline.stats.solvers.smooth import observed_hessian

_FROM_HESSIAN = "Standard errors come from the curvature of ℓ at its peak, over every free parameter."
_AT_THE_SHAPE = "Standard errors come from the expected curvature of ℓ at its peak, with the shape held."
_FROM_SPARSITY = (
    "Standard errors come from how densely the residuals lie around the curve "
    "(a Hall–Sheather window), assuming that they share one distribution."
)
_LEVEL = "ℓ is level in some direction, so the best curve is not unique and has no standard errors."
_AT_THE_EDGE = "The best curve touches the edge of the possible means, where standard errors do not apply."


class StandardErrors(NamedTuple):
    """A Fit's `covariance_root`, `error_factor` and `error_method`."""

    root: Array
    factor: float | None
    method: str


def _sparsity(problem: Problem, found: Solution, tau: float) -> float:
    """Return 1 / the residuals' density at the curve, from a Hall–Sheather window of their quantiles."""
    design = problem.design
    nothing = max(1e-9 * typical_size(design.thinned(1000).residuals(found.theta)), problem.rounding)
    parts = (block.residuals(found.theta) for block in design.blocks(problem.cancel))
    # The curve is made to pass through some points, so their zeros count only once.
    residuals = np.concatenate([np.zeros(1), *(part[np.abs(part) > nothing] for part in parts)])
    n, z = len(residuals), float(normal_quantile(float(tau)))
    assumed = found.scale / math.exp(found.noise.log_normaliser(0.0))
    if n < 3:
        return assumed
    window = (1.5 * 1.96**2 * math.exp(-z * z) / (2 * math.pi) / (2 * z * z + 1) / n) ** (1 / 3)
    window = min(window, 0.2)  # among few points it would reach into the tails
    low = min(max(round((tau - window) * (n + 1)) - 1, 0), n - 2)
    high = min(max(round((tau + window) * (n + 1)) - 1, low + 1), n - 1)
    residuals.partition(low)
    residuals[low + 1 :].partition(high - low - 1)
    measured = float(residuals[high] - residuals[low]) * (n + 1) / (high - low)
    # With ties, or hardly any points on one side, the gap can be far too small.
    return max(measured, assumed) if measured <= nothing or n * min(tau, 1 - tau) < 2 else measured


def _root_of_inverse(hessian: Array | None, size: int) -> Array | None:
    """A square root of the leading block of the inverse; None unless the Hessian is positive definite."""
    lower = None if hessian is None else definite_root(hessian[::-1, ::-1])
    return None if lower is None else invert(lower[-size:, -size:]).T[::-1]


def _from_squares(problem: Problem, found: Solution, tangent: QRFactor, whitener: Array) -> StandardErrors:
    """Return the errors of least squares on the whitened rows, with s in place of an estimated scale."""
    if tangent.inverse is None:
        return StandardErrors(whitener * found.scale, None, _LEVEL)
    assert problem.words
    n, root = len(problem.design), tangent.inverse * found.scale
    wider = " Intervals reach further than usual, as they allow for an uncertain ρ." * bool(found.nuisance)
    if not problem.model.estimates_scale:
        return StandardErrors(root, 1.0, f"{problem.words.error_method}, with the noise as given.{wider}")
    method = f"{problem.words.error_method}, scaled by the residual standard deviation (s).{wider}"
    return StandardErrors(root, math.sqrt(n / (n - len(found.theta))), method)


def standard_errors(
    problem: Problem,
    found: Solution,
    reference: LeastSquaresReference,
    tangent: QRFactor,
    directions: Array | None,
    *,
    draft: bool,
) -> StandardErrors:
    """Return the errors of a solution sought along `directions`; `tangent` is the weighted QR there."""
    whitener, hessian, design = reference.weighted.inverse, found.hessian, problem.design
    assert whitener is not None
    if arms := found.noise.check_loss:
        sparsity = _sparsity(problem, found, arms.tau)
        width = math.sqrt(found.scale * sparsity / arms.steepness)
        if tangent.inverse is None:
            return StandardErrors(whitener * width, None, _LEVEL)
        factor = math.sqrt(arms.tau * (1 - arms.tau)) * sparsity / width
        return StandardErrors(tangent.inverse * width, factor, _FROM_SPARSITY)
    if problem.generalised_squares:
        return _from_squares(problem, found, tangent, whitener)
    if found.at_edge:
        return StandardErrors(whitener * 5 * reference.moments.nominal_scale, None, _AT_THE_EDGE)
    # The curve's own second derivatives fade from the Hessian as the points grow many.
    curved = not (design.curve.linear or found.noise.discrete or len(design) > BLOCK)
    if curved and not draft and directions is not None:
        hessian = observed_hessian(problem, found, directions)
    if (root := _root_of_inverse(hessian, len(found.theta))) is None:
        return StandardErrors(whitener * found.scale, None, _LEVEL)
    method = _AT_THE_SHAPE if found.noise.alternates else _FROM_HESSIAN
    return StandardErrors(root if directions is None else directions @ root, 1.0, method)
