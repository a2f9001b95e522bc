"""Fits under every noise but the Gaussian, with least squares kept as a reference."""

import math
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode
from likeline.stats.fitting.gaussian import EXACT, NO_ERRORS, NO_MAXIMUM, gaussian_fit, with_note
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import NOT_CONVERGED, dependence, has_full_rank
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model
from likeline.stats.noise.base import Discrete, normal_quantile
from likeline.stats.noise.laplace import AsymmetricLaplace
from likeline.stats.noise.links import IDENTITY
from likeline.stats.noise.student_t import HIGHEST_DF, LOWEST_DF, StudentT
from likeline.stats.numerics.linalg import invert
from likeline.stats.numerics.newton import Ending, definite_root
from likeline.stats.solvers.maximise import BRIEF, HURRIED, PATIENT, Climber, Peak
from likeline.stats.solvers.multistart import cold_starts, collapse, collapse_after, feasible_means, highest
from likeline.stats.solvers.qr import QRFactor, reduce
from likeline.stats.solvers.reference import LeastSquaresReference
from likeline.stats.solvers.simplex import typical_size

_FROM_HESSIAN = "Standard errors come from the curvature of ℓ at its peak, over every free parameter."
_FROM_SPARSITY = (
    "Standard errors come from how densely the residuals lie around the curve "
    "(a Hall–Sheather window), assuming that they share one distribution."
)
_NOT_UNIQUE = "The best curve is not unique: others fit exactly as well, and this is one of them."
_LEVEL = "ℓ is level in some direction, so the best curve is not unique and has no standard errors."
_AS_GAUSSIAN = "The degrees of freedom grow without limit, so the noise is reported as Gaussian."
_HEAVIEST = "The degrees of freedom stopped at their lower limit of 1."
_COLLAPSED = "So many points lie exactly on one curve that it counts as an exact fit."
_AT_THE_EDGE = "The best curve touches the edge of the possible means, where standard errors do not apply."


def _sparsity(points: Design, peak: Peak, noise: AsymmetricLaplace, climber: Climber) -> float:
    """The reciprocal of the residuals' density at the curve, from the gap between two of their quantiles."""
    nothing = max(1e-9 * typical_size(points.thinned(1000).residuals(peak.theta)), climber.rounding)
    parts = (block.residuals(peak.theta) for block in points.blocks(climber.cancel))
    # The curve is made to pass through some points, so their zeros count only once.
    residuals = np.concatenate([np.zeros(1), *(part[np.abs(part) > nothing] for part in parts)])
    n, tau, z = len(residuals), noise.tau, float(normal_quantile(noise.tau))
    assumed = peak.scale / math.exp(noise.log_normaliser(0.0))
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


class _Assembly:
    def __init__(
        self, reference: LeastSquaresReference, model: Model, cancel: CancelCheck, *, quick: bool
    ) -> None:
        self.reference, self.model, self.cancel = reference, model, cancel
        link = model.link_for(reference.curve)
        self.points = reference.points if link is IDENTITY else replace(reference.points, link=link)
        # An outlier can dwarf the other points, so their rounding is judged from a middling y.
        few = self.points.thinned(101)
        middling = float(np.sort(np.abs(few.per_y_error(few.y)))[len(few) // 2])
        rounding = min(reference.rounding, max(1e-15 * middling, 1e-6 * reference.rounding))
        self.climber = Climber(
            model.noise, model.scale, rounding, cancel, quick, HURRIED if quick else PATIENT
        )
        assert reference.weighted.inverse is not None
        self.whitener = reference.weighted.inverse
        straight = reference.weighted.condition < 1e4 and (reference.curve.linear or quick)
        self.directions = None if straight else self.whitener

    def warm(self, near: Fit) -> Peak:
        theta = self.reference.curve.adopt(near.best.theta, near.curve.scaling)
        start = Peak(theta, self.model.scale or near.working_scale, near.noise)
        if near.model.noise.family != self.model.noise.family:
            start = self.climber.start(self.points, theta)
        elif near.noise.discrete and self.points.link is IDENTITY:
            climber, y = replace(self.climber, max_evaluations=BRIEF), self.points.y
            # A moved point can land where the last curve is no probability or rate at all.
            for inside in feasible_means(self.points, theta, climber):
                if np.isfinite(near.noise.loss(y, self.points.eta(inside), None).sum()):
                    start = replace(start, theta=inside, at_edge=near.error_method == _AT_THE_EDGE)
                    return climber.climb(self.points, start, self.directions)
        return self.climber.climb(self.points, start, self.directions)

    def _about(self, theta: Array, *, weighted: bool) -> QRFactor | None:
        if self.reference.curve.linear and self.points.link is IDENTITY:
            return self.reference.weighted if weighted else self.reference.plain
        return reduce(self.points if weighted else self.points.unweighted(), theta, self.cancel)

    def _errors(self, peak: Peak, weighted: QRFactor) -> tuple[Array, float | None, str]:
        noise, size = peak.noise, len(peak.theta)
        if isinstance(noise, AsymmetricLaplace):
            sparsity = _sparsity(self.points, peak, noise, self.climber)
            width = math.sqrt(peak.scale * sparsity / noise.steepness)
            if weighted.inverse is None:
                return self.whitener * width, None, _LEVEL
            return (
                weighted.inverse * width,
                math.sqrt(noise.tau * (1 - noise.tau)) * sparsity / width,
                _FROM_SPARSITY,
            )
        if peak.at_edge:
            return self.whitener * 5 * self.reference.moments.nominal_scale, None, _AT_THE_EDGE
        hessian, directions = peak.hessian, self.directions
        # The curve's own bending fades from the Hessian as the points grow many.
        bends = not (
            self.reference.curve.linear or noise.discrete or self.climber.quick or len(self.points) > BLOCK
        )
        if bends and directions is not None:
            hessian = self.climber.observed_hessian(self.points, peak, directions)
        root = _root_of_inverse(hessian, size)
        if root is None:
            return self.whitener * peak.scale, None, _LEVEL
        return root if directions is None else directions @ root, 1.0, _FROM_HESSIAN

    def finish(self, peak: Peak, exact_note: str | None = None) -> Fit | Failure:
        reference, noise, n = self.reference, peak.noise, len(self.points)
        local = self._about(peak.theta, weighted=False)
        weighted = local if self.points.y_error is None else self._about(peak.theta, weighted=True)
        if local is None or weighted is None:
            return NOT_CONVERGED
        if peak.at_edge and local.inverse is None and not self.climber.quick:
            return NOT_CONVERGED  # the parameters have run away along the edge
        scale = peak.scale if noise.has_scale and not exact_note else None
        if exact_note:
            covariance_root, factor, method = self.whitener * reference.moments.nominal_scale, None, NO_ERRORS
            notes = [f"{exact_note} {NO_MAXIMUM}"]
        else:
            covariance_root, factor, method = self._errors(peak, weighted)
            notes = [EXACT] * (reference.exact and noise.has_scale) + [_NOT_UNIQUE] * (not peak.unique)
            notes += [method] * (factor is None)
            notes += [_HEAVIEST] * (self.model.noise.estimates_shape and noise == StudentT(LOWEST_DF))
        peaks = (noise.log_normaliser(block.y) for block in self.points.blocks(self.cancel))
        varying = np.ndim(noise.log_normaliser(self.points.y[:1]))
        saturated_log_likelihood = (
            sum(float(np.sum(part)) for part in peaks) if varying else n * float(noise.log_normaliser(0.0))
        )
        best = FittedCurve(reference.curve, peak.theta, self.points.link)
        if reference.exact and noise.has_scale:
            best = reference.weighted_optimum
        return Fit(
            reference=reference,
            model=self.model,
            noise=noise,
            best=best,
            least_squares=reference.plain_optimum if reference.at_optimum else None,
            maximum_likelihood=best,
            sse=0.0 if reference.exact and noise.has_scale else weighted.sse_at(peak.theta),
            tangent=local,
            scale=scale,
            saturated_log_likelihood=saturated_log_likelihood - reference.moments.log_y_error,
            loss=0.0 if exact_note else max(peak.loss, 0.0),
            covariance_root=covariance_root,
            error_factor=factor,
            error_method=method,
            exact=exact_note is not None or (reference.exact and noise.has_scale),
            provisional=self.climber.quick or reference.provisional,
            notes=tuple(notes),
        )


def _anchored_fit(
    reference: LeastSquaresReference, model: Model, cancel: CancelCheck
) -> Fit | Failure | None:
    """None unless the curve is a formula with an amplitude that describes somewhere far from the data."""
    from likeline.stats.curves.formula import BoundFormula
    from likeline.stats.curves.rescaled import RescaledFormula

    parent, theta = reference.curve, reference.weighted.origin
    if not isinstance(parent, BoundFormula) or isinstance(parent, RescaledFormula):
        return None
    if (curve := RescaledFormula.of(parent, theta, reference.points.thinned(1000).x)) is None:
        return None
    points = replace(reference.points, curve=curve)
    if (sums := reduce(points, curve.from_parent(theta), cancel)) is None:
        return None
    local_optima = tuple(map(curve.from_parent, reference.local_optima))
    inner = replace(reference, points=points, plain=sums, weighted=sums, local_optima=local_optima)
    found = general_fit(inner, model, None, cancel)
    if isinstance(found, Failure):
        return found
    if found.noise.quadratic:
        return with_note(gaussian_fit(reference, model, None, cancel), _AS_GAUSSIAN)
    theta, slopes = curve.to_parent(found.best.theta)
    best, local = FittedCurve(parent, theta), reduce(reference.points.unweighted(), theta, cancel)
    if local is None:
        return NOT_CONVERGED
    return replace(
        found,
        reference=reference,
        best=best,
        tangent=local,
        covariance_root=slopes @ found.covariance_root,
        least_squares=found.least_squares and reference.plain_optimum,
        maximum_likelihood=best,
    )


def general_fit(
    reference: LeastSquaresReference, model: Model, near: Fit | None, cancel: CancelCheck
) -> Fit | Failure:
    curve, noise = reference.curve, model.noise
    if not has_full_rank(reference.plain, curve) or reference.weighted.inverse is None:
        return dependence(reference)
    warm = near is not None and near.best.link is model.link_for(curve) and not (near.exact and curve.linear)
    if not (warm or curve.takes_link) and (anchored := _anchored_fit(reference, model, cancel)):
        return anchored
    work = _Assembly(reference, model, cancel, quick=warm)
    if reference.exact and model.estimates_scale:
        return work.finish(Peak(reference.weighted_optimum.theta, 1.0, noise), EXACT)
    if warm and near:
        peak = work.warm(near)
        if peak.ending is not Ending.CONVERGED and curve.linear:
            return general_fit(reference, model, None, cancel)
    else:
        starts = cold_starts(reference, work.points, work.climber)
        if (theta := collapse(work.points, starts, work.climber)) is not None:
            return work.finish(Peak(theta, 1.0, noise), _COLLAPSED)
        peak = highest(work.points, starts, work.climber, work.directions)
    if (theta := collapse_after(work.points, peak, work.climber)) is not None:
        return work.finish(Peak(theta, 1.0, noise), _COLLAPSED)
    if isinstance(noise, Discrete) and peak.ending is Ending.DIVERGED and curve.takes_link:
        return Failure(noise.unbounded, FailureCode.UNBOUNDED)
    if peak.ending is not Ending.CONVERGED:
        return NOT_CONVERGED
    if noise.estimates_shape and isinstance(peak.noise, StudentT) and peak.noise.nu >= 0.999 * HIGHEST_DF:
        found = with_note(gaussian_fit(reference, model, near, cancel), _AS_GAUSSIAN)
        return replace(found, provisional=True) if warm and isinstance(found, Fit) else found
    return work.finish(peak)
