"""Priors on the coefficients of a linear curve, and the penalties that they amount to."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure, FailureCode, SpecError
from likeline.stats.curves.base import BoundCurve
from likeline.stats.numerics.lasso import lasso
from likeline.stats.numerics.linalg import invert, lengths, triangle
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.text.numbers import number_text


@dataclass(frozen=True, eq=False)
class Mode:
    """The most probable coefficients, and the prior that they were found under."""

    theta: Array
    parameters: Array | None
    root: Array  # of the posterior covariance at σ = 1; for ridge and lasso only a guide to its shape
    rows: Array  # rows · θ are the coefficients that the prior speaks of
    coefficients: Array
    log_volume: float | None = None  # log √det of the posterior covariance of those coefficients


@dataclass(frozen=True)
class Prior(ABC):
    family: ClassVar[str]
    title: ClassVar[str]
    penalty_latex: ClassVar[str]
    log_prior_latex: ClassVar[str]
    error_method: ClassVar[str]
    width_name: ClassVar[str] = "SD"

    @property
    @abstractmethod
    def spec(self) -> str: ...

    @property
    def strength(self) -> float | None:
        return None

    @abstractmethod
    def width(self, sigma: float) -> float:
        """The prior's SD or scale, for noise of this σ."""

    @abstractmethod
    def log_density(self, coefficients: Array, sigma: float) -> Array:
        """Summed over the last axis."""

    @abstractmethod
    def mode(
        self,
        curve: BoundCurve,
        plain: QRFactor,
        weighted: QRFactor,
        sigma: float | None,
        previous: Mode | None,
    ) -> Mode | Failure: ...


def _normal_log_density(coefficients: Array, widths: Array) -> Array:
    z = coefficients / widths
    return np.asarray(-0.5 * np.vecdot(z, z) - np.log(widths * math.sqrt(2 * math.pi)).sum())


@dataclass(frozen=True, eq=False)
class _Standardised:
    """The least-squares problem in the standardised slopes b alone: |matrix · b − target|²."""

    matrix: Array
    target: Array
    deviations: Array
    first_row: Array  # of the factor and its target, which then give the intercept

    @staticmethod
    def of(curve: BoundCurve, plain: QRFactor, weighted: QRFactor) -> "_Standardised":
        upper = triangle(np.column_stack([weighted.factor, weighted.target]))[:-1]
        unweighted = upper[:, :-1] if plain is weighted else triangle(plain.factor)
        slopes = curve.inverse_map[1:, 1:]
        deviations = lengths((unweighted[1:, 1:] @ slopes).T) / abs(unweighted[0, 0])
        target = upper[1:, -1] + upper[1:, 1:-1] @ weighted.origin[1:]
        return _Standardised(upper[1:, 1:-1] @ slopes / deviations, target, deviations, upper[0])

    def ridge_triangle(self, strength: float) -> Array:
        size = len(self.target)
        stack = np.zeros((2 * size, size + 1))
        damping, observed = (stack[:size], stack[size:]) if strength > 1 else (stack[size:], stack[:size])
        observed[:, :-1], observed[:, -1] = self.matrix, self.target
        np.fill_diagonal(damping, math.sqrt(strength))
        return triangle(stack)[:-1]


@dataclass(frozen=True)
class Shrinkage(Prior):
    """One strength λ on the standardised slopes; the intercept is free."""

    error_method = "A penalty pulls the slopes towards zero, so the usual standard errors do not apply."
    value: float

    def __post_init__(self) -> None:
        if not 0 <= self.value <= 1e100:
            raise SpecError(f"A {self.family} prior needs a strength of 0 or more, as in {self.family}:2.")

    @property
    def spec(self) -> str:
        return f"{self.family}:{number_text(self.value)}"

    @property
    def strength(self) -> float:
        return self.value

    def log_density(self, coefficients: Array, sigma: float) -> Array:
        flat = np.zeros(coefficients.shape[:-1])
        return self._log_density(coefficients, self.width(sigma)) if self.value else flat

    @abstractmethod
    def _log_density(self, slopes: Array, width: float) -> Array: ...

    @abstractmethod
    def _slopes(self, problem: _Standardised, start: Array | None) -> tuple[Array | None, Array]:
        """The penalised slopes, and a triangle with about the curvature of the penalised SSE."""

    def mode(
        self,
        curve: BoundCurve,
        plain: QRFactor,
        weighted: QRFactor,
        sigma: float | None,
        previous: Mode | None,
    ) -> Mode | Failure:
        if not curve.has_intercept or len(curve.names) < 2:
            return Failure(f"A {self.family} prior needs a line or polynomial with an intercept and a slope.")
        problem = _Standardised.of(curve, plain, weighted)
        if not (problem.deviations > 1e-12 * lengths(curve.inverse_map[1:, 1:].T)).all():
            name = curve.names[1 + int(problem.deviations.argmin())]
            return Failure(f"The term for {name} is the same at every point, so it cannot be standardised.")
        fits = previous is not None and len(previous.coefficients) == len(problem.target)
        slopes, upper = self._slopes(problem, previous.coefficients if previous and fits else None)
        if slopes is None:
            return Failure(f"The {self.family} solver did not converge.", FailureCode.NOT_CONVERGED)
        first = problem.first_row
        lift = np.zeros(
            (len(curve.names),) * 2
        )  # θ from the height at the centre and the standardised slopes
        lift[1:, 1:] = curve.inverse_map[1:, 1:] / problem.deviations
        lift[0] = np.append(1.0, -first[1:-1] @ lift[1:, 1:]) / first[0]
        theta = lift[:, 1:] @ slopes
        theta[0] += weighted.origin[0] + (first[-1] + first[1:-1] @ weighted.origin[1:]) / first[0]
        parameters = np.append(curve.parameter_map[0] @ theta, slopes / problem.deviations)
        lift[:, 1:] = lift[:, 1:] @ invert(upper)
        return Mode(theta, parameters, lift, curve.parameter_map[1:] * problem.deviations[:, None], slopes)

    def path(self, curve: BoundCurve, plain: QRFactor, weighted: QRFactor, strengths: Array) -> Array:
        """Return the standardised slopes at each strength, (strengths, p − 1), by warm starts downwards."""
        problem = _Standardised.of(curve, plain, weighted)
        path, slopes = np.full((len(strengths), len(problem.target)), np.nan), None
        for index in np.argsort(strengths)[::-1]:
            if strengths[index] or plain.inverse is not None:
                slopes, _ = type(self)(float(strengths[index]))._slopes(problem, slopes)
                path[index] = np.nan if slopes is None else slopes
        return path


@dataclass(frozen=True)
class Ridge(Shrinkage):
    family = "ridge"
    title = "Ridge (Gaussian prior)"
    penalty_latex = r"\lambda\sum_j b_j^2"
    log_prior_latex = r"-\frac{\lambda}{2\sigma^2}\sum_j b_j^2"

    def width(self, sigma: float) -> float:
        return sigma / math.sqrt(self.value) if self.value else math.inf

    def _log_density(self, slopes: Array, width: float) -> Array:
        return _normal_log_density(slopes, np.full(slopes.shape[-1], width))

    def _slopes(self, problem: _Standardised, start: Array | None) -> tuple[Array, Array]:
        upper = problem.ridge_triangle(self.value)
        return invert(upper[:, :-1]) @ upper[:, -1], upper[:, :-1]


@dataclass(frozen=True)
class Lasso(Shrinkage):
    family = "lasso"
    title = "Lasso (Laplace prior)"
    width_name = "scale"  # its SD is √2 times that
    penalty_latex = r"\lambda\sum_j |b_j|"
    log_prior_latex = r"-\frac{\lambda}{\sigma^2}\sum_j |b_j|"

    def width(self, sigma: float) -> float:
        return sigma * sigma / self.value if self.value else math.inf

    def _log_density(self, slopes: Array, width: float) -> Array:
        return np.asarray(-(np.abs(slopes) / width + np.log(2 * width)).sum(axis=-1))

    def _slopes(self, problem: _Standardised, start: Array | None) -> tuple[Array | None, Array]:
        slopes = lasso(problem.matrix, problem.target, self.value, start)
        largest = 0.0 if slopes is None else float(np.abs(slopes).max())
        # The ridge that pulls as hard as this lasso does on its largest slope.
        return slopes, problem.ridge_triangle(self.value / largest if largest else 1.0)[:, :-1]


@dataclass(frozen=True)
class Normal(Prior):
    """Independent zero-mean priors on the raw coefficients. A single SD serves for all of them."""

    family = "normal"
    title = "Normal (exact posterior)"
    penalty_latex = r"\sum_j \frac{\sigma^2}{s_j^2}\beta_j^2"
    log_prior_latex = r"-\sum_j \frac{\beta_j^2}{2s_j^2}"
    error_method = "Standard errors are the standard deviations of the exact posterior."
    deviations: tuple[float, ...]

    def __post_init__(self) -> None:
        if not all(1e-100 <= deviation <= 1e100 for deviation in self.deviations):
            raise SpecError("A normal prior needs standard deviations above 0, as in normal:10,2.")

    @property
    def spec(self) -> str:
        return f"{self.family}:{','.join(map(number_text, self.deviations))}"

    def width(self, sigma: float) -> float:
        return self.deviations[-1]

    def log_density(self, coefficients: Array, sigma: float) -> Array:
        return _normal_log_density(coefficients, np.full(coefficients.shape[-1], self.deviations))

    def mode(
        self,
        curve: BoundCurve,
        plain: QRFactor,
        weighted: QRFactor,
        sigma: float | None,
        previous: Mode | None,
    ) -> Mode | Failure:
        size, rows = len(curve.names), curve.parameter_map
        if sigma is None:
            return Failure("A normal prior needs a given σ, or known error bars.")
        if len(self.deviations) not in (1, size):
            return Failure(
                f"This curve has {size} coefficients, but the normal prior gives "
                f"{len(self.deviations)} standard deviations. Give one for each, or one for all."
            )
        prior_rows = rows * (sigma / np.full(size, self.deviations))[:, None]
        stack = np.column_stack(
            [
                np.vstack([weighted.factor, prior_rows]),
                np.append(weighted.target, -prior_rows @ weighted.origin),
            ]
        )
        # Heavy rows first keeps the factorisation accurate when prior and data differ greatly in weight.
        upper = triangle(stack[np.argsort(-np.abs(stack[:, :-1]).max(axis=1))])[:-1]
        root = invert(upper[:, :-1])
        theta = weighted.origin + root @ upper[:, -1]
        log_volume = np.linalg.slogdet(rows)[1] + np.log(sigma / np.abs(upper.diagonal())).sum()
        return Mode(theta, None, root, rows, rows @ theta, float(log_volume))


def parse_prior(spec: str) -> Prior:
    """Return the prior that a text such as ridge:2 stands for. Raises SpecError."""
    family, _, argument = spec.strip().lower().partition(":")
    try:
        numbers = tuple(map(float, argument.split(",")))
    except ValueError:
        numbers = ()
    if family == Normal.family and numbers:
        return Normal(numbers)
    for kind in (Ridge, Lasso):
        if family == kind.family and len(numbers) == 1:
            return kind(numbers[0])
    raise SpecError(f"“{spec}” is not a prior. Write ridge:LAMBDA, lasso:LAMBDA or normal:SD0,SD1,…")
