"""SSE and ℓ at many parameter vectors at once, at a cost that need not grow with the data."""

import math
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.fitting.drag import SMALL
from likeline.stats.fitting.result import Fit
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.linalg import invert

_DRAFT_POINTS = 200
_CAREFUL_POINTS = 8000
_BATCH = 60_000  # residuals held at once
# In scales, the change in the curve at which the subsample takes over from the quadratic.
_HANDOVER = 0.25


@dataclass(frozen=True, eq=False)
class SurfaceValues:
    sse: Array
    log_likelihood: Array
    scale: Array
    approximate: bool = False  # from a subsample
    rough: bool = False  # with scales that are not quite the best


class Surface:
    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self._floor = 1e-6 * fit.reference.rounding
        self._sse_from_sums = (
            fit.curve.linear and fit.best.link is IDENTITY and not fit.problem.generalised_squares
        )

    def design_for(self, count: int, *, draft: bool) -> Design:
        """All the points, or as many as can be afforded for this many candidates."""
        design, n = self.fit.design, self.fit.n
        if draft or self.fit.reference.lagging:
            return design if n <= SMALL else self._draft_design
        return design if n * count <= 3e7 or n <= _CAREFUL_POINTS or count <= 4 else self._careful_design

    @cached_property
    def _draft_design(self) -> Design:
        return self.fit.problem.thinned(_DRAFT_POINTS)

    @cached_property
    def _careful_design(self) -> Design:
        return self.fit.problem.thinned(_CAREFUL_POINTS)

    def values(
        self, thetas: Array, design: Design, cancel: CancelCheck, *, rough: bool = False
    ) -> SurfaceValues:
        """`rough` stops re-estimating the scale early, which is good enough to draw."""
        if self.fit.closed_form:
            return self._from_sums(thetas)
        if design is self.fit.design:
            return self._direct(thetas, design, cancel, rough)
        return self._extrapolated(thetas, design, cancel, rough)

    def sse(self, thetas: Array, design: Design, cancel: CancelCheck) -> Array:
        if design is not self.fit.design or len(design) * len(thetas) > 200_000:
            return self.values(thetas, design, cancel, rough=True).sse
        residuals = design.residuals(thetas)
        return np.asarray(np.vecdot(residuals, residuals))

    def over_scale(self, theta: Array, scales: Array, cancel: CancelCheck, *, draft: bool) -> Array:
        fit, noise, design = self.fit, self.fit.problem.location_scale, self.design_for(1, draft=draft)
        at = self.values(theta[None], design, cancel)
        height, scale = float(at.log_likelihood[0]), float(at.scale[0])
        if not fit.noise.has_scale:
            return np.full(len(scales), height)
        if noise is None:
            # Every other likelihood is Gaussian, so its loss goes as 1/scale².
            loss = fit.n / 2
            if not fit.model.estimates_scale:
                few = fit.problem.on(design if len(design) <= 4 * BLOCK else self._careful_design)
                loss = fit.n * float(few.terms(theta, scale, fit.solution).loss.mean())
            return np.asarray(height + fit.n * np.log(scale / scales) + loss * (1 - (scale / scales) ** 2))
        if noise.power:
            loss = max(fit.saturated_log_likelihood - fit.n * math.log(scale) - height, 0.0)
            return np.asarray(
                fit.saturated_log_likelihood - fit.n * np.log(scales) - loss * (scale / scales) ** noise.power
            )
        residuals = design.thinned(4 * BLOCK).residuals(theta)
        own = scale
        if fit.model.estimates_scale and len(residuals) < fit.n:
            own = float(noise.best_scales(residuals, scale, self._floor))
        tried = np.append(scales * (own / scale), own)
        batches = np.array_split(tried, min(len(tried), len(tried) * len(residuals) // _BATCH + 1))
        losses = [noise.rho(residuals / batch[:, None]).mean(axis=1) for batch in batches]
        depths = np.log(tried) + np.concatenate(losses)
        return np.asarray(height - fit.n * (depths[:-1] - depths[-1]))

    def _from_sums(self, thetas: Array) -> SurfaceValues:
        fit = self.fit
        sse = fit.weighted.sse(thetas)
        if sigma := fit.model.scale:
            top = fit.saturated_log_likelihood - fit.n * math.log(sigma)
            return SurfaceValues(sse, top - sse * (0.5 / sigma / sigma), np.full(len(sse), sigma))
        variance = np.maximum(sse * (1 / fit.n), self._floor**2)
        return SurfaceValues(
            sse, fit.saturated_log_likelihood - fit.n / 2 - fit.n / 2 * np.log(variance), np.sqrt(variance)
        )

    def _direct(self, thetas: Array, design: Design, cancel: CancelCheck, rough: bool) -> SurfaceValues:
        problem, rounds = replace(self.fit.problem, design=design, cancel=cancel), 2 if rough else 60
        batch = max(_BATCH // len(design), 1)
        parts = [
            problem.profile_scale(thetas[i : i + batch], self.fit.solution, rounds)
            for i in range(0, len(thetas), batch)
        ]
        sse, loss, scale = parts[0] if len(parts) == 1 else np.hstack([np.zeros((3, 0)), *parts])
        iterated = self.fit.model.estimates_scale and not self.fit.noise.power
        rough = rough and (iterated or (problem.generalised_squares and not self.fit.curve.straight))
        return SurfaceValues(
            sse, self.fit.saturated_log_likelihood - len(design) * np.log(scale) - loss, scale, rough=rough
        )

    @cached_property
    def _whitener(self) -> Array:
        return invert(self.fit.covariance_root)

    def _extrapolated(self, thetas: Array, design: Design, cancel: CancelCheck, rough: bool) -> SurfaceValues:
        """Near the optimum, the exact quadratic there; further off, a subsample tied to that optimum."""
        fit, n, size = self.fit, self.fit.n, len(self.fit.names)
        moves = self._whitener @ (thetas.T - fit.best.theta[:, None])
        drop = 0.5 * np.einsum("ij,ij->j", moves, moves)
        sse, scale = fit.tangent.sse(thetas), np.full(len(thetas), fit.working_scale)
        top, distance = fit.log_likelihood, 2 * drop / (n * _HANDOVER**2)
        if top is None:
            sub = self._direct(thetas, design, cancel, rough)
            height = fit.saturated_log_likelihood + n / len(design) * (
                sub.log_likelihood - fit.saturated_log_likelihood
            )
            return SurfaceValues(
                sse if self._sse_from_sums else n / len(design) * sub.sse, height, sub.scale, True
            )
        if not distance.max(initial=0.0) < 0.03:
            # The subsample's own optimum is elsewhere; probes either side measure that tilt, to take it out.
            reach = _HANDOVER * math.sqrt(n)
            probes = fit.best.theta + reach * np.vstack(
                [np.zeros(size), fit.covariance_root.T, -fit.covariance_root.T]
            )
            sub = self._direct(np.vstack([probes, thetas]), design, cancel, rough)
            share, fading = 1 - 1 / (1 + distance**2), 1 / (1 + _HANDOVER**2 * distance)

            def blended(near: Array, values: Array, at_best: float, known: Array | None = None) -> Array:
                values = n / len(design) * (values - values[0])
                errors = values[: 2 * size + 1] if known is None else values[: 2 * size + 1] - known
                tilt = np.nan_to_num(errors[1 : size + 1] - errors[size + 1 :], posinf=0, neginf=0) / (
                    2 * reach
                )
                far = at_best + values[2 * size + 1 :] - fading * (tilt @ moves)
                return np.asarray(np.where(share > 0, near * (1 - share) + share * far, near))

            drop = np.maximum(blended(drop, -sub.log_likelihood, 0.0), 0.0)
            scale *= 1 + share * (sub.scale[2 * size + 1 :] / sub.scale[0] - 1)
            if not self._sse_from_sums:
                sse = np.maximum(blended(sse, sub.sse, fit.sse, fit.tangent.sse(probes)), 0.0)
        return SurfaceValues(sse, top - drop, scale, True)
