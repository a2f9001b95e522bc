"""A finished fit and the figures that follow from it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.curves.base import BoundCurve
from likeline.stats.model.design import Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model
from likeline.stats.model.priors import Mode
from likeline.stats.model.problem import Problem
from likeline.stats.model.registry import problem_type
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import Noise
from likeline.stats.numerics.linalg import lengths
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.reference import LeastSquaresReference


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    reference: LeastSquaresReference
    model: Model
    noise: Noise  # with any estimated shape filled in
    nuisance: tuple[float, ...] = ()  # one value for each of the Problem's `nuisance`
    best: FittedCurve
    least_squares: FittedCurve | None
    maximum_likelihood: FittedCurve | None
    sse: float  # weighted by any error bars, so χ² where they are known
    tangent: QRFactor  # the weighted SSE of the mean, about the best curve
    scale: float | None
    # ℓ = saturated ℓ − n · log(scale) − loss
    saturated_log_likelihood: float
    loss: float
    # ℓ, or the log posterior, falls by |v|²/2 at θ = best + root · v; with no scale, at a nominal one.
    covariance_root: Array
    error_factor: float | None  # standard errors, as a multiple of those that the root implies
    error_method: str
    mode: Mode | None = None
    exact: bool = False
    at_edge: bool = False  # of the range that a probability or a rate can have
    provisional: bool = False
    notes: tuple[str, ...] = ()

    @property
    def data(self) -> Dataset:
        return self.reference.data

    @property
    def curve(self) -> BoundCurve:
        return self.reference.curve

    @property
    def moments(self) -> Moments:
        return self.reference.moments

    @property
    def plain(self) -> QRFactor:
        return self.reference.plain

    @property
    def weighted(self) -> QRFactor:
        return self.reference.weighted

    @cached_property
    def design(self) -> Design:
        design = self.reference.design
        return design if design.link is self.best.link else replace(design, link=self.best.link)

    @cached_property
    def problem(self) -> Problem:
        """The likelihood that was maximised, under the fitted noise, so with any shape held."""
        model = self.model if self.noise is self.model.noise else replace(self.model, noise=self.noise)
        return problem_type(self.data, model)(self.design, model, self.reference.rounding)

    @cached_property
    def solution(self) -> Solution:
        """The fitted parameters, as the Problem takes them."""
        return Solution(self.best.theta, self.working_scale, self.noise, self.nuisance, self.loss)

    @cached_property
    def is_least_squares(self) -> bool:
        """Whether weighted least squares finds this maximum."""
        return self.noise.quadratic and self.problem.is_least_squares(self.problem.model)

    @property
    def n(self) -> int:
        return self.moments.n

    @property
    def names(self) -> tuple[str, ...]:
        return self.curve.names

    @property
    def residual_df(self) -> int:
        return self.n - len(self.names)

    @property
    def penalised(self) -> bool:
        return self.mode is not None

    @property
    def closed_form(self) -> bool:
        """Whether the sums give ℓ exactly at any parameters."""
        return self.is_least_squares and self.curve.linear

    @property
    def uses_t(self) -> bool:
        """Whether intervals allow for an estimated Gaussian σ."""
        return self.routes_coincide and self.model.estimates_scale and self.residual_df > 0

    @property
    def working_scale(self) -> float:
        """The scale, or a stand-in where there is none."""
        return self.scale or (self.moments.nominal_scale if self.noise.has_scale else 1.0)

    @cached_property
    def parameters(self) -> Array:
        return self.best.parameters

    @cached_property
    def estimates(self) -> dict[str, float]:
        """Each fitted parameter by name, in the curve's order: those of `names`, and any at a bound."""
        values = dict(zip(self.names, self.parameters.tolist(), strict=True))
        if not (at_bounds := self.model.at_bounds):
            return values
        asked, values = self.model.with_at_bounds({}), values | at_bounds
        whole = asked.curve.bind(self.data.take(slice(0)), asked.fixed)
        return {name: values[name] for name in whole.names} if isinstance(whole, BoundCurve) else values

    @cached_property
    def error_root(self) -> Array | None:
        """A square root of the covariance of θ."""
        return None if self.error_factor is None else self.covariance_root * self.error_factor

    @cached_property
    def std_errors(self) -> Array | None:
        return None if self.error_root is None else lengths(self.curve.parameter_map @ self.error_root)

    @property
    def errors(self) -> dict[str, float]:
        """Each standard error by its parameter's name; empty where there are none."""
        return {} if self.std_errors is None else dict(zip(self.names, self.std_errors.tolist(), strict=True))

    @cached_property
    def correlation(self) -> Array | None:
        """The correlation matrix of the estimates, (p, p), in the order of `names`."""
        if self.error_root is None or self.std_errors is None:
            return None
        with np.errstate(all="ignore"):
            units = self.curve.parameter_map @ self.error_root / self.std_errors[:, None]
        matrix = (units @ units.T).clip(-1, 1)
        return np.where(np.eye(len(matrix), dtype=bool) & np.isfinite(matrix), 1.0, matrix)

    @property
    def routes_coincide(self) -> bool:
        """Whether least squares, weighted by any error bars or generalised, ends where ℓ does."""
        return self.is_least_squares or self.problem.generalised_squares

    @cached_property
    def agreement_digits(self) -> float | None:
        """Of the parameter that agrees least; one that is near zero is measured against its error."""
        one, other = self.least_squares, self.maximum_likelihood
        if one is None or other is None or one.link is not other.link:
            return None
        to_parameters = self.curve.parameter_map
        sizes = np.maximum(np.abs(one.parameters), lengths(to_parameters @ self.covariance_root))
        gap = float((np.abs(to_parameters @ (one.theta - other.theta)) / sizes).max())
        return max(-math.log10(max(gap, 1e-15)), 0.0)

    @property
    def residual_sd(self) -> float | None:
        applies = self.routes_coincide and self.residual_df > 0 and not self.penalised
        return math.sqrt(self.sse / self.residual_df) if applies else None

    @property
    def log_likelihood(self) -> float | None:
        if self.noise.has_scale and not self.scale:
            return None
        return self.saturated_log_likelihood - self.n * math.log(self.working_scale) - self.loss

    @property
    def highest_log_likelihood(self) -> float:
        """ℓ, to rank fits by: infinite for an exact fit, whose ℓ has no maximum."""
        return math.inf if self.log_likelihood is None else self.log_likelihood

    @property
    def k(self) -> int | None:
        estimated = (
            len(self.names)
            + self.model.estimates_scale
            + self.model.noise.estimates_shape
            + len(self.nuisance)
            + len(self.model.at_bounds)
        )
        return None if self.penalised else estimated

    def _criterion(self, price: float) -> float | None:
        k, log_likelihood = self.k, self.log_likelihood
        return None if k is None or log_likelihood is None else k * price - 2 * log_likelihood

    @property
    def aic(self) -> float | None:
        return self._criterion(2.0)

    @property
    def aicc(self) -> float | None:
        spare = self.n - (self.k or 0) - 1
        return self._criterion(2 * self.n / spare) if spare > 0 else None

    @property
    def bic(self) -> float | None:
        return self._criterion(math.log(max(self.n, 1)))

    @property
    def r2(self) -> float | None:
        """The share of y's variation about its mean that the curve accounts for, whatever the curve."""
        total = self.moments.variation
        return 1 - self.sse / total if self.is_least_squares and total > 0 else None

    @cached_property
    def is_proportional(self) -> bool:
        """Whether the curve is a line or plane through the origin, however it was written."""
        if self.curve.linear or len(self.data.x) > 1 or len(self.names) > 1:
            return self.curve.through_origin
        x = self.design.thinned(7).data.x[0]
        probes = np.append(x, [0.0, 0.37 * x.max(), x.max()])
        heights = self.best((probes,))
        crossed = heights * probes[-1] - heights[-1] * probes
        return bool(np.abs(crossed).max() <= 1e-12 * np.abs(heights).max() * np.abs(probes).max())

    @property
    def r2_uncentred(self) -> float | None:
        """R² about zero, which R reports for a line through the origin; None for any other curve."""
        applies = self.is_least_squares and self.moments.squares > 0 and self.is_proportional
        return 1 - self.sse / self.moments.squares if applies else None

    @property
    def adj_r2(self) -> float | None:
        if self.r2 is None or self.residual_sd is None:
            return None
        return 1 - (1 - self.r2) * (self.n - 1) / self.residual_df

    @property
    def reduced_chi2(self) -> float | None:
        return self.chi2 / self.residual_df if self.chi2 is not None and self.residual_df > 0 else None

    @property
    def chi2(self) -> float | None:
        known = self.routes_coincide and self.model.scale is not None and not self.penalised
        return 2 * self.loss if known else None

    @property
    def df(self) -> float | None:
        return self.assumed.get("df")

    @property
    def assumed(self) -> dict[str, float]:
        """The numbers of the noise besides its scale, given or fitted, by their names in reports."""
        shape = self.noise.shape
        own = {shape.key: shape.value} if shape and shape.estimable and shape.value else {}
        return own | self.problem.reported(self.solution)

    @property
    def deviance(self) -> float | None:
        return 2 * self.loss if self.noise.discrete else None

    def log_prior(self, thetas: Array) -> Array | None:
        if self.mode is None or self.model.prior is None:
            return None
        return self.model.prior.log_density(thetas @ self.mode.rows.T, self.working_scale)

    @property
    def log_evidence(self) -> float | None:
        log_prior = self.log_prior(self.best.theta)
        if (
            self.mode is None
            or self.mode.log_volume is None
            or log_prior is None
            or self.log_likelihood is None
        ):
            return None
        volume = self.mode.log_volume + len(self.names) / 2 * math.log(2 * math.pi)
        return self.log_likelihood + float(log_prior) + volume
