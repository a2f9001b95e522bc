"""From one start to the nearest maximum of the likelihood, for any curve and noise."""

import math
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.constrained import ConstrainedCurve
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.model.problem import Likelihood
from likeline.stats.noise.base import Continuous, Discrete, Noise
from likeline.stats.noise.laplace import AsymmetricLaplace
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.newton import Ending, definite_root, descend
from likeline.stats.solvers.simplex import best_step, typical_size
from likeline.stats.solvers.smoothed_quantile import along_crease

# How many evaluations of ℓ a climb may take.
BRIEF, HURRIED, PATIENT = 12, 80, 600
_SHARES = np.append(np.linspace(1, 0.125, 8), 0.1 * 0.6 ** np.arange(16))


@dataclass(frozen=True, eq=False)
class Peak:
    theta: Array
    scale: float
    noise: Noise
    loss: float = math.inf
    ending: Ending = Ending.STALLED
    hessian: Array | None = None  # of −ℓ, over θ or the directions searched, then the other free parameters
    unique: bool = True
    at_edge: bool = False  # of the range that a probability or a rate can have

    def height(self, n: int) -> float:
        """ℓ, less the terms that depend on the data alone."""
        return n * (float(self.noise.log_normaliser(0.0)) - math.log(self.scale)) - self.loss


def best_scales(
    noise: Continuous, residuals: Array, guess: Array | float, floor: float, rounds: int = 60
) -> Array:
    """The scale that maximises ℓ for each row of residuals, no smaller than `floor`."""
    n = residuals.shape[-1]
    if noise.power:
        mean_loss = noise.rho(residuals).sum(axis=-1) / n
        return np.asarray(np.maximum((noise.power * mean_loss) ** (1 / noise.power), floor))
    squares = residuals * residuals
    scales = np.full(residuals.shape[:-1], guess)
    for round_ in range(rounds):
        pull, slope = noise.scale_sums(squares * (scales**-2.0)[..., None])
        # Newton's method on log(pull / n), which is straight in the log scale for a pure power.
        step = np.log(pull / n + 1e-300) * np.fmin(pull / slope, 2.0 if round_ < 20 else 1.0)
        scales, before = np.maximum(scales * np.exp(step), floor), scales
        if rounds > 3 and not (np.abs(scales / before - 1) > 1e-9).any():
            break
    return scales


@dataclass(frozen=True, eq=False)
class Climber:
    noise: Noise
    sigma: float | None  # None where the scale is free
    rounding: float
    cancel: CancelCheck
    quick: bool = False  # from a start close by, and to the precision of a drawing
    max_evaluations: int = PATIENT

    def start(self, points: Design, theta: Array) -> Peak:
        """θ with a fitting scale."""
        scale = self.sigma or 1.0
        if self.sigma is None and isinstance(self.noise, Continuous):
            residuals = points.thinned(2000).residuals(theta)
            scale = float(best_scales(self.noise, residuals, typical_size(residuals), self.rounding, 3))
        return Peak(theta, scale, self.noise)

    def climb(self, points: Design, start: Peak, directions: Array | None = None) -> Peak:
        """With `directions`, θ moves only along its columns."""
        if directions is not None:
            within = ConstrainedCurve(points.curve, start.theta, directions, {})
            peak = self.climb(
                replace(points, curve=within), replace(start, theta=np.zeros(directions.shape[1]))
            )
            return replace(peak, theta=within.lift(peak.theta))
        if isinstance(self.noise, AsymmetricLaplace):
            return self._walk(points, start.theta, self.noise)
        # The last step is taken unseen, so this bounds only the error of the Hessian: √(tolerance / n).
        tolerance = 1e-6 if self.quick else 1e-14 * len(points) if len(points) > BLOCK else 1e-18
        if not isinstance(self.noise, Discrete) or points.link is not IDENTITY:
            return self._newton(points, start, tolerance)
        if start.at_edge and self.quick and self.noise.variance(points.eta(start.theta)).min() < 0.01:
            return self._along_edge(points, start, self.noise)
        peak = self._newton(points, start, tolerance)
        return peak if peak.ending is Ending.CONVERGED else self._along_edge(points, start, self.noise)

    def _along_edge(self, points: Design, peak: Peak, noise: Discrete) -> Peak:
        """Each y is moved a little off its extreme, which keeps the mean inside its range; then ever less."""
        gaps = (0.02, 1e-3, 1e-5, 1e-7, 1e-9)
        for gap in gaps[peak.at_edge : 2] if self.quick else gaps:
            step = self._newton(replace(points, y=noise.softened(points.y, gap)), peak, 0.01 * gap)
            # What a quick climb leaves unfinished, the next one carries on.
            if step.ending is Ending.STALLED and gap > 1e-4 and not (self.quick and step.loss < math.inf):
                return step
            peak = step
        loss = float(noise.loss(points.y, points.eta(peak.theta), None).sum())
        return Peak(
            peak.theta,
            1.0,
            noise,
            loss,
            Ending.CONVERGED if loss < math.inf else Ending.STALLED,
            at_edge=True,
        )

    def _newton(self, points: Design, start: Peak, tolerance: float) -> Peak:
        objective = self._objective(points, len(start.theta))
        bottom = descend(
            objective, objective.pack(start.theta, start.scale, start.noise), tolerance, self.max_evaluations
        )
        theta, scale, noise = objective.unpack(bottom.place)
        # Counts and classes lose their curvature only where outcomes have become certain.
        certain = noise.discrete and math.isfinite(bottom.value) and definite_root(bottom.hessian) is None
        ending = Ending.DIVERGED if certain else bottom.ending
        return Peak(
            theta, scale, noise, bottom.value - objective.offset(scale, noise), ending, bottom.hessian
        )

    def observed_hessian(self, points: Design, peak: Peak, directions: Array) -> Array | None:
        """The Hessian with a nonlinear curve's own bending included, from differences of the gradient."""
        if peak.hessian is None:
            return None
        size = directions.shape[1]
        objective = self._objective(
            replace(points, curve=ConstrainedCurve(points.curve, peak.theta, directions, {})), size
        )
        place = objective.pack(np.zeros(size), peak.scale, peak.noise)
        steps = 1e-3 / np.sqrt(peak.hessian.diagonal()[:size])
        block = np.array(
            [
                (objective.at(place + move).gradient - objective.at(place - move).gradient)[:size]
                / (2 * step)
                for move, step in zip(np.eye(size, len(place)) * steps[:, None], steps, strict=True)
            ]
        )
        hessian = peak.hessian.copy()
        hessian[:size, :size] = (block + block.T) / 2
        return hessian

    def _objective(self, points: Design, size: int) -> Likelihood:
        sigma = self.sigma if self.noise.has_scale else 1.0
        return Likelihood(
            points, self.noise, size, sigma, self.rounding, self.cancel, self.noise.estimates_shape
        )

    def _walk(self, points: Design, theta: Array, noise: AsymmetricLaplace) -> Peak:
        """Exact for a linear curve; otherwise a series of exact fits to the curve's tangent."""

        def totals(thetas: Array) -> Array:
            sums = np.zeros(len(thetas))
            for block in points.blocks(self.cancel):
                sums += noise.rho(block.residuals(thetas)).sum(axis=-1)
            return np.where(np.isnan(sums), np.inf, sums)

        n, linear, few = len(points), points.curve.linear, points.thinned(1000)
        total, ending, unique = 0.0 if linear else float(totals(theta[None])[0]), Ending.STALLED, True
        typical, zigzags = typical_size(few.residuals(theta)), 0
        thorough = not self.quick and n <= BLOCK
        for count in range(self.max_evaluations // 2 if math.isfinite(total) else 0):
            vertex = best_step(points, theta, noise.tau, self.cancel, warm=self.quick or count > 0)
            if vertex is None:
                break
            trial, unique, before, was_typical = theta + vertex.step, vertex.unique, total, typical
            value = float(totals(trial[None])[0])
            if overshot := not linear and value > total * (1 + 1e-13):
                zigzags += 1
                trials = theta + _SHARES[:, None] * vertex.step
                values = totals(trials)
                trial, value = trials[values.argmin()], float(values.min())
            if linear or value <= total * (1 + 1e-13):
                theta, total, typical = trial, value, typical_size(few.residuals(trial))
            # After a long way down, even a linear fit goes round again to resolve the smaller residuals.
            resolved = was_typical < 100 * max(typical, self.rounding) or count > 3
            gain = (1e-3 / n if self.quick else 1e-12) * total + n * self.rounding
            if resolved and (linear or before - total <= gain):
                ending = Ending.CONVERGED
            if overshot and thorough and (ending is Ending.CONVERGED or zigzags % 12 == 0):
                settled = along_crease(points, theta, noise, self.cancel)
                if settled is not None and (value := float(totals(settled[None])[0])) <= total + gain:
                    theta, total, ending = settled, value, Ending.CONVERGED
            if ending is Ending.CONVERGED:
                break
        scale = self.sigma or max(total / n, self.rounding)
        return Peak(theta, scale, noise, total / scale, ending, unique=unique)
