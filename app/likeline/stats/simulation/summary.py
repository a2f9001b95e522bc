"""What repeated samples add up to, beside what theory expects of them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array
from likeline.stats.inference.anova import line_sums
from likeline.stats.model.design import BLOCK
from likeline.stats.model.solution import Solution
from likeline.stats.noise.families import LocationScale
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.linalg import invert, lengths
from likeline.stats.numerics.newton import definite_root
from likeline.stats.simulation.sources import Bootstrap, Experiment, Results, SampleSource, Shuffle


@dataclass(frozen=True, eq=False)
class Scatter:
    """One route's estimates. Every figure is by parameter, and NaN where it is undefined."""

    estimates: Array  # (fitted samples, p)
    mean: Array
    sd: Array
    # (p, 2): the estimates' middle share, at the level, which for a bootstrap is its percentile interval.
    percentiles: Array
    # Exact for Gaussian linear fits, otherwise for large n; infinite where the noise has no variance.
    # For a bootstrap, the fit's own standard errors.
    theory_sd: Array


@dataclass(frozen=True, eq=False)
class SamplingSummary:
    count: int
    failed: int
    names: tuple[str, ...]
    target: Array  # the true parameters, or those of the fit that is bootstrapped
    maximum_likelihood: Scatter
    least_squares: Scatter | None  # None under a link, where it estimates other parameters
    coverage: Array  # the share of intervals that hold the target
    mean_scale_squared: float  # of σ̂²
    mean_residual_variance: float  # of s²
    true_scale_squared: float
    expected_scale_squared: float  # σ²·(n − p)/n, for Gaussian noise

    def as_extreme(self, index: int) -> NDArray[np.bool_]:
        """Return which estimates lie at least as far from zero as the target, ties included."""
        sizes = np.abs(self.maximum_likelihood.estimates[:, index])
        return np.asarray(sizes >= abs(self.target[index]) - 1e-9 * sizes.max(initial=0.0))

    def shuffle_p_value(self, index: int) -> float:
        """Return the two-sided p-value of a shuffle test, in which the data count as one more shuffle."""
        extreme = self.as_extreme(index)
        return (int(extreme.sum()) + 1) / (len(extreme) + 1)

    @property
    def spread_ratio(self) -> Array | None:
        """How many times wider least squares scatters than maximum likelihood."""
        with np.errstate(all="ignore"):
            return None if self.least_squares is None else self.least_squares.sd / self.maximum_likelihood.sd


@np.errstate(all="ignore")
def summarise(source: SampleSource, results: Results) -> SamplingSummary:
    """Return what the samples' estimates add up to, beside what theory expects."""
    target, size = source.target, len(source.target.theta)
    plain_sd = best_sd = np.full(size, np.nan)
    true_square = expected_square = math.nan
    if isinstance(source, Bootstrap) and source.fit.std_errors is not None and not source.fit.penalised:
        best_sd = source.fit.std_errors
        plain_sd = best_sd if source.fit.is_least_squares else plain_sd
    if isinstance(source, Shuffle) and (sums := line_sums(source.fit)) and source.fit.closed_form:
        best_sd = np.array([np.nan, math.sqrt(sums.syy / sums.sxx / (source.n - 1))])  # exact without weights
    if isinstance(source, Experiment):
        true_square = source.scale**2 if source.scale and source.noise.has_scale else math.nan
        plain_sd, unpenalised_sd = _theory(source)
        if source.model.prior is None:
            best_sd = unpenalised_sd
            if source.likelihood.is_least_squares(source.model):
                expected_square = true_square * (source.n - size) / source.n

    def scatter(thetas: Array, theory_sd: Array) -> Scatter:
        return _scatter(target.curve.to_parameters(thetas[~np.isnan(thetas[:, 0])]), theory_sd, source.level)

    return SamplingSummary(
        count=len(results),
        failed=int(results.failed.sum()),
        names=target.curve.names,
        target=target.parameters,
        maximum_likelihood=scatter(results.maximum_likelihood, best_sd),
        least_squares=scatter(results.least_squares, plain_sd) if target.link is IDENTITY else None,
        coverage=results.covers(target.parameters).sum(axis=0) / (~np.isnan(results.lower)).sum(axis=0),
        mean_scale_squared=_mean(results.scale_squared),
        mean_residual_variance=_mean(results.residual_variance),
        true_scale_squared=true_square,
        expected_scale_squared=expected_square,
    )


def _mean(values: Array) -> float:
    return float(np.nansum(values) / np.count_nonzero(~np.isnan(values)))


def _scatter(estimates: Array, theory_sd: Array, level: float) -> Scatter:
    count, size = estimates.shape
    mean = estimates.sum(axis=0) / count
    if count < 2:
        return Scatter(estimates, mean, np.full(size, np.nan), np.full((size, 2), np.nan), theory_sd)
    percentiles = np.quantile(estimates, [(1 - level) / 2, (1 + level) / 2], axis=0).T
    return Scatter(estimates, mean, estimates.std(axis=0, ddof=1), percentiles, theory_sd)


def _moments(noise: LocationScale) -> tuple[float, float]:
    """The variance, and the Fisher information about location, at a scale of 1; integrated over log |z|."""
    step = 0.01
    sizes = np.exp(np.arange(-25, 200, step))
    z = np.concatenate([-sizes, sizes])
    mass = np.exp(noise.log_normaliser(0.0) - noise.rho(z) + np.log(np.abs(z) * step))
    z, mass = z[mass > 0], mass[mass > 0]
    squares = z * z * mass
    fades = squares[-1] < 1e-6 * squares.sum()
    return float(squares.sum() - (z @ mass) ** 2) if fades else math.inf, float(noise.psi(z)[0] ** 2 @ mass)


def _theory(experiment: Experiment) -> tuple[Array, Array]:
    """The standard deviations of the least-squares and maximum-likelihood parameters."""
    truth, noise = experiment.truth, experiment.noise
    problem, scale = experiment.likelihood, experiment.scale or 1.0
    unknown = np.full(len(truth.theta), np.nan)
    if experiment.ignoring:
        return unknown, unknown
    if not problem.independent:
        root = definite_root(problem.information(experiment.true_solution))
        return unknown, unknown if root is None else lengths(truth.curve.parameter_map @ invert(root).T)
    variance, information = (
        _moments(noise) if isinstance(noise, LocationScale) and not noise.quadratic else (1.0, 1.0)
    )

    def scatter(weighted: bool) -> Array:
        """Of least squares, when each y scatters by its width. The QR grows a block of rows at a time."""
        upper, spread = np.empty((0, len(unknown))), np.empty((0, 0))
        for start in range(0, experiment.n, BLOCK):
            rows = slice(start, start + BLOCK)
            block, mean = problem.design.take(rows), experiment.mean[rows]
            slopes = truth.curve.jacobian(truth.theta, block.data.x) * truth.link.slope(mean)[:, None]
            unit = problem.terms_at(rows, block, scale, Solution(truth.theta, scale, noise)).unit
            widths, before = np.ones((len(mean), 1)) * np.reshape(unit, (-1, 1)), len(upper)
            basis, upper = np.linalg.qr(np.vstack([upper, slopes / widths if weighted else slopes]))
            # Its square is the covariance of the data's coordinates in the basis.
            stacked = np.vstack([spread @ basis[:before], basis[before:] * (1.0 if weighted else widths)])
            spread = np.asarray(np.linalg.qr(stacked, mode="r"))
        if len(upper) < len(unknown) or not (np.isfinite(upper).all() and upper.diagonal().all()):
            return unknown
        return lengths(truth.curve.parameter_map @ np.linalg.solve(upper, spread.T))

    best = scatter(weighted=True)
    squares = best if noise.has_scale else scatter(weighted=False)
    return squares * math.sqrt(variance), best / math.sqrt(information)
