"""SSE and ℓ away from the optimum: for my line, the curves over a parameter, and the map."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.drag import SMALL
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.evaluate import Surface
from likeline.stats.inference.profile import Profiler, profile_directions
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.linalg import invert, lengths

# How many point-and-candidate pairs a draft may evaluate.
_DRAFT_GRID = 25_000
# The facets of a check loss need this many knots a side to place a contour within 0.3 standard errors.
_FACETED_KNOTS = 13
# Up to this many points a profile is refitted; beyond it the crest of the quadratic is as good to look at.
_REFITTED_POINTS = 5000
_REFITTED_PARAMETERS = 30  # only many groups have more, and then a refit at each step takes minutes in all


@dataclass(frozen=True, eq=False)
class Scores:
    sse: Array
    log_likelihood: Array
    scale: Array
    log_prior: Array | None
    provisional: bool


@dataclass(frozen=True, eq=False)
class ParameterSweep:
    values: Array
    thetas: Array
    sse: Array
    log_likelihood: Array
    provisional: bool


@dataclass(frozen=True, eq=False)
class LikelihoodGrid:
    sse: Array
    log_likelihood: Array
    log_prior: Array | None
    provisional: bool
    # Its contours may be more than 0.3 standard errors from the true ones, and must be marked as approximate.
    sketchy: bool = False


@lru_cache(maxsize=64)
def _knots(length: int, count: int) -> tuple[Indices, Array]:
    """About `count` evenly spread positions, and the matrix that fills in the rest by local cubics."""
    knots = np.unique(np.linspace(0, length - 1, min(max(count, 4), length)).round().astype(np.int64))
    weights = np.zeros((length, len(knots)))
    for position in range(length):
        first = max(min(int(knots.searchsorted(position)) - 2, len(knots) - 4), 0)
        near = knots[first : first + 4].tolist()
        for column, knot in enumerate(near, first):
            weights[position, column] = math.prod((position - k) / (knot - k) for k in near if k != knot)
    return knots, weights


def _fill(weights: Array, values: Array) -> Array:
    """weights · values; NaN only next to a value that is not finite."""
    finite = np.isfinite(values)
    if finite.all():
        return weights @ values
    return np.where((weights != 0) @ ~finite, np.nan, weights @ np.where(finite, values, 0.0))


def _fill_grid(down: Array, values: Array, across: Array) -> Array:
    return _fill(down, _fill(across, values.reshape(down.shape[1], -1).T).T)


class LikelihoodSlices:
    """With `draft`, a call costs the same at any n and may be approximate; results say when they are."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self._surface = Surface(fit)
        # Where no likelihood optimum exists, profiles follow the posterior's crest instead.
        unpenalised = fit.penalised and fit.least_squares is not None
        self._top = fit.reference.weighted_optimum.theta if unpenalised else fit.best.theta
        self._root = (
            fit.weighted.inverse if unpenalised and fit.weighted.inverse is not None else fit.covariance_root
        )

    @cached_property
    def _centred_maps(self) -> tuple[Array, Array]:
        curve = self.fit.curve
        height = curve.jacobian(self._top, tuple(np.array([mean]) for mean in self.fit.moments.x_means))[0]
        forward, inverse = curve.parameter_map.copy(), curve.inverse_map.copy()
        forward[0], inverse[0, 1:] = height, -height[1:] @ inverse[1:, 1:]
        return forward, inverse

    def _maps(self, centred: bool) -> tuple[Array, Array]:
        curve = self.fit.curve
        return (
            self._centred_maps
            if centred and curve.has_intercept
            else (curve.parameter_map, curve.inverse_map)
        )

    def coordinates(self, theta: Array, centred: bool = False) -> Array:
        """The reported parameters; if `centred`, with the height at the mean x in place of the intercept."""
        curve = self.fit.curve
        return (
            theta @ self._centred_maps[0].T if centred and curve.has_intercept else curve.to_parameters(theta)
        )

    def _plane(
        self,
        indices: list[int],
        values: Array,
        through: FittedCurve | None,
        centred: bool,
        *,
        squares: bool = False,
    ) -> Array:
        """θ for each column of values: in a slice, or on the quadratic's crest of ℓ or of the squares."""
        fit, (forward, inverse) = self.fit, self._maps(centred)
        base, root = self._top, self._root
        if through:
            base = fit.curve.adopt(through.theta, through.curve.scaling)
        elif fit.penalised and len(indices) == 2:
            # The map's plane must hold the most probable curve, or the posterior on it would peak elsewhere.
            base, root = fit.best.theta, fit.covariance_root
        elif squares:
            sums = fit.weighted if fit.best.link is IDENTITY else fit.tangent
            base, root = (base, root) if sums.inverse is None else (sums.optimum, sums.inverse)
        held = through is not None or len(indices) == len(base)
        directions = inverse[:, indices] if held else profile_directions(root, forward[indices])
        offsets = values - self.coordinates(base, centred)[indices][:, None]
        return (directions @ offsets + base[:, None]).T

    def _parts(self, indices: list[int], through: FittedCurve | None) -> tuple[bool, bool]:
        """Whether others are refitted at all, and whether least squares refits them differently."""
        profile = through is None and len(indices) < len(self.fit.names)
        return profile, profile and not self.fit.routes_coincide

    def _refitters(
        self, indices: list[int], centred: bool, cancel: CancelCheck
    ) -> tuple[Callable[[Array], Array], Callable[[Array], Array]]:
        fit = self.fit
        profiler = Profiler(fit, self._maps(centred)[0][indices], cancel, draft=True)
        straight = fit.curve.linear and fit.best.link is IDENTITY
        return (
            lambda thetas: np.array([profiler.by_likelihood(theta).theta for theta in thetas]),
            lambda thetas: thetas if straight else np.array([profiler.by_least_squares(t) for t in thetas]),
        )

    def _can_refit(self, most: int) -> bool:
        if len(self.fit.names) > _REFITTED_PARAMETERS:
            return False
        return not self.fit.closed_form and self.fit.n <= most and not self.fit.reference.lagging

    def _sse(self, thetas: Array, draft: bool, cancel: CancelCheck) -> Array:
        if self.fit.curve.linear and self.fit.best.link is IDENTITY:
            return self.fit.weighted.sse(thetas)
        design = self._surface.design_for(len(thetas), draft=draft)
        return self._surface.sse(thetas, design, cancel)

    @np.errstate(all="ignore")
    def score(self, thetas: Array, *, draft: bool, cancel: CancelCheck = never_cancel) -> Scores:
        """ℓ is at the given σ, or else at each candidate's own best scale."""
        design = self._surface.design_for(len(thetas) if draft else 1, draft=draft)
        at = self._surface.values(thetas, design, cancel, rough=draft and len(thetas) > 8)
        provisional = at.approximate or at.rough or self.fit.provisional
        return Scores(at.sse, at.log_likelihood, at.scale, self.fit.log_prior(thetas), provisional)

    @np.errstate(all="ignore")
    def over_scale(
        self, candidate: FittedCurve, scales: Array, *, draft: bool, cancel: CancelCheck = never_cancel
    ) -> Array:
        theta = self.fit.curve.adopt(candidate.theta, candidate.curve.scaling)
        return self._surface.over_scale(theta, scales, cancel, draft=draft)

    @np.errstate(all="ignore")
    def sweep(
        self,
        index: int,
        values: Array,
        *,
        through: FittedCurve | None,
        draft: bool,
        centred: bool = False,
        cancel: CancelCheck = never_cancel,
    ) -> ParameterSweep:
        """Over one parameter, with the others held at `through`, or refitted if that is None."""
        fit, (profile, parted) = self.fit, self._parts([index], through)
        thetas = self._plane([index], values[None], through, centred)
        others = self._plane([index], values[None], None, centred, squares=True) if parted else thetas
        if profile and not draft and self._can_refit(_REFITTED_POINTS):
            by_likelihood, by_squares = self._refitters([index], centred, cancel)
            thetas = by_likelihood(thetas)
            others = by_squares(others) if parted else thetas
        design = self._surface.design_for(len(values), draft=draft)
        at = self._surface.values(thetas, design, cancel, rough=draft)
        sse = self._sse(others, draft, cancel) if parted else at.sse
        rough = draft and not fit.closed_form and (profile or at.approximate or at.rough)
        return ParameterSweep(values, thetas, sse, at.log_likelihood, rough or fit.provisional)

    @np.errstate(all="ignore")
    def grid(
        self,
        indices: tuple[int, int],
        xs: Array,
        ys: Array,
        *,
        through: FittedCurve | None,
        draft: bool,
        centred: bool = False,
        slope: float = 0.0,
        cancel: CancelCheck = never_cancel,
    ) -> LikelihoodGrid:
        """Over two parameters, shaped (len(ys), len(xs)). The axes must be evenly, or smoothly, spaced.

        With a `slope` the rows are tilted about the middle column, to follow a thin diagonal valley.
        """
        fit, pair, shape = self.fit, list(indices), (len(ys), len(xs))
        profile, parted = self._parts(pair, through)

        def cells(across: Array, down: Array, *, squares: bool = False) -> Array:
            values = np.empty((2, len(down), len(across)))
            values[0], values[1] = across, down[:, None] + slope * (across - xs.mean())
            return self._plane(pair, values.reshape(2, -1), through, centred, squares=squares)

        design = self._surface.design_for(len(xs) * len(ys), draft=draft)
        coarse = draft and not fit.closed_form and len(design) * len(xs) * len(ys) > _DRAFT_GRID
        side = math.isqrt(_DRAFT_GRID // len(design)) if coarse else 9
        if faceted := fit.noise.check_loss is not None:
            side = max(side, _FACETED_KNOTS) if coarse else side
        # A subsample cannot show the facets, nor the SSE of counts, nor the edge of a probability or a rate.
        sketchy = draft and (faceted or fit.noise.discrete) and design is not fit.design
        if coarse or (profile and not fit.closed_form):
            (columns, across), (rows, down) = _knots(len(xs), side), _knots(len(ys), side)
        axes = (xs[columns], ys[rows]) if coarse else (xs, ys)
        thetas = cells(*axes)
        others = cells(*axes, squares=True) if parted else thetas
        if profile and not draft and self._can_refit(_REFITTED_POINTS):
            # Refitted at a few cells and filled in between: near a maximum, an error in θ hardly moves ℓ.
            def refitted(every: Array, refit: Callable[[Array], Array]) -> Array:
                few = every.reshape(*shape, -1)[rows][:, columns].reshape(-1, every.shape[1])
                return every + np.column_stack(
                    [_fill_grid(down, c, across).ravel() for c in (refit(few) - few).T]
                )

            by_likelihood, by_squares = self._refitters(pair, centred, cancel)
            thetas = refitted(thetas, by_likelihood)
            others = refitted(others, by_squares) if parted else thetas
        at = self._surface.values(thetas, design, cancel, rough=draft)
        sse = self._sse(others, draft, cancel) if parted else at.sse
        if coarse:
            return LikelihoodGrid(
                _fill_grid(down, sse, across),
                self._filled(down, at.log_likelihood, across),
                None,
                True,
                sketchy,
            )
        log_prior = fit.log_prior(thetas)
        rough = draft and not fit.closed_form and (profile or at.approximate or at.rough)
        return LikelihoodGrid(
            sse.reshape(shape),
            at.log_likelihood.reshape(shape),
            None if log_prior is None else log_prior.reshape(shape),
            rough or fit.provisional,
            sketchy,
        )

    def _filled(self, down: Array, heights: Array, across: Array) -> Array:
        """ℓ between the knots. With a free scale it is the squared scale that is nearly quadratic."""
        fit, top = self.fit, self.fit.log_likelihood
        if top is None or not (fit.curve.linear and fit.model.estimates_scale):
            return _fill_grid(down, heights, across)
        variances = _fill_grid(down, np.exp((top - heights) * (2 / fit.n)), across)
        return top - fit.n / 2 * np.log(np.maximum(variances, 1.0))

    @np.errstate(all="ignore")
    def theta_at(
        self,
        indices: Sequence[int],
        values: Sequence[float],
        *,
        through: FittedCurve | None,
        centred: bool = False,
    ) -> Array:
        """θ under a cursor on a sweep or a grid."""
        thetas = self._plane(list(indices), np.array(values, dtype=float)[:, None], through, centred)
        if self._parts(list(indices), through)[0] and self._can_refit(SMALL):
            thetas = self._refitters(list(indices), centred, never_cancel)[0](thetas)
        return np.asarray(thetas[0])

    @np.errstate(all="ignore")
    def error_scale(self, index: int, *, held: bool, centred: bool = False) -> float:
        """About one standard error of this parameter, with the others held or refitted."""
        fit, (forward, inverse) = self.fit, self._maps(centred)
        root = fit.covariance_root * (fit.error_factor or 1.0) if fit.routes_coincide else fit.covariance_root
        if held:
            return 1 / float(lengths(invert(root) @ inverse[:, index]))
        return float(lengths(forward[index] @ root))

    def candidates(self, count: int) -> Array:
        """Seeded candidates around the optimum, from very near it to about four standard errors away."""
        return self._top + _scatter(count, len(self._top)) @ self.fit.covariance_root.T


@lru_cache(maxsize=16)
def _scatter(count: int, size: int) -> Array:
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(count, size))
    return np.asarray(directions * (4 * np.sqrt(rng.random(count)) / lengths(directions))[:, None])
