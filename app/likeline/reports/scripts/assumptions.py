"""The parts of a script that differ with errors in x, a σ that grows, or noise shared by neighbours."""

import math

import numpy as np

from likeline.reports.scripts import snippets
from likeline.reports.scripts.fits import FitWriter
from likeline.reports.scripts.snippets import Code
from likeline.reports.scripts.writer import Writer
from likeline.stats.base.dataset import Array
from likeline.stats.fitting.bounds import is_cornered
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.errors_in_x import ErrorsInX
from likeline.stats.model.growing_scale import LARGEST_POWER, GrowingScale
from likeline.stats.model.model import RHO, SIGMA_POWER
from likeline.stats.model.problem import Problem
from likeline.stats.model.shared_noise import SharedNoise

_DISTANCES = Code(
    """def whitened(p):
    # Each point's distance to the curve's nearest place, in its error bars, by York's step repeated.
    shift = np.zeros(len(y))
    for _ in range(500):
        at = [curve_at(p, x + (shift + move) * x_error§group) / y_error for move in (-1e-3, 0, 1e-3)]
        slope = (at[2] - at[0]) / 2e-3
        miss = (y / y_error - at[1] + slope * shift) / (1 + slope**2)
        if abs(slope * miss - shift).max() < 1e-7:
            break
        shift += 0.7 * (slope * miss - shift)
    return miss * np.sqrt(1 + slope**2)

def log_likelihood_at(p, s):
    of_x = np.log(np.sqrt(2 * np.pi) * x_error[x_error > 0]).sum()
    return scipy.stats.norm.logpdf(whitened(p) * y_error, 0, s).sum() - of_x""",
    """whitened <- function(p) {
  # Each point's distance to the curve's nearest place, in its error bars, by York's step repeated.
  shift <- 0 * y
  for (round in 1:500) {
    at <- function(move) curve_at(p, x + (shift + move) * x_error§group) / y_error
    slope <- (at(1e-3) - at(-1e-3)) / 2e-3
    miss <- (y / y_error - at(0) + slope * shift) / (1 + slope^2)
    if (max(abs(slope * miss - shift)) < 1e-7) break
    shift <- shift + 0.7 * (slope * miss - shift)
  }
  miss * sqrt(1 + slope^2)
}
log_likelihood_at <- function(p, s) {
  sum(dnorm(whitened(p) * y_error, 0, s, log = TRUE)) - sum(log(sqrt(2 * pi) * x_error[x_error > 0]))
}""",
)
_INNOVATIONS = Code(
    """# Points correlate as rho^(gap / median gap), where rho = exp(-rate).
order = np.lexsort((x, §group))
gaps = np.append(np.inf, np.where(np.diff((§group)[order]) == 0, np.diff(x[order]), np.inf))
gaps /= np.median(gaps[gaps < np.inf])

def whitened(p):
    # What each residual adds to the one before it, in units of its own standard deviation.
    r = ((y - mean_at(p)) / y_error)[order]
    return (r - np.exp(-rate * gaps) * np.roll(r, 1)) / np.sqrt(-np.expm1(-2 * rate * gaps))

def log_likelihood_at(p, s):
    narrowing = np.log(-np.expm1(-2 * rate * gaps)).sum() / 2
    return scipy.stats.norm.logpdf(whitened(p) * y_error[order], 0, s[order]).sum() - narrowing""",
    """# Points correlate as rho^(gap / median gap), where rho = exp(-rate).
sorted <- order(§group, x)
gaps <- c(Inf, ifelse(diff((§group)[sorted]) == 0, diff(x[sorted]), Inf))
gaps <- gaps / median(gaps[gaps < Inf])
whitened <- function(p) {
  # What each residual adds to the one before it, in units of its own standard deviation.
  r <- ((y - mean_at(p)) / y_error)[sorted]
  (r - exp(-rate * gaps) * c(0, head(r, -1))) / sqrt(-expm1(-2 * rate * gaps))
}
log_likelihood_at <- function(p, s) {
  sum(dnorm(whitened(p) * y_error[sorted], 0, s[sorted], log = TRUE) - log(-expm1(-2 * rate * gaps)) / 2)
}""",
)
_GAUSS_NEWTON = Code(
    """def least_squares(p):
    # Gauss-Newton steps on the whitened residuals. X holds their slopes.
    for _ in range(200):
        X = np.column_stack([whitened(p - move) - whitened(p + move) for move in 1e-3 * np.diag(step)]) / 2e-3
        move = np.linalg.lstsq(X, whitened(p))[0]
        p = p + step * move
        if abs(move).max() < 1e-7:
            break
    return p, X / step

def scale_at(p):
    return §scale
""",
    """least_squares <- function(p) {
  # Gauss-Newton steps on the whitened residuals. X holds their slopes.
  for (round in 1:200) {
    X <- apply(diag(1e-3 * step, length(p)), 2, function(move) whitened(p - move) - whitened(p + move)) / 2e-3
    move <- qr.solve(X, whitened(p), tol = 1e-14)
    p <- p + step * move
    if (max(abs(move)) < 1e-7) break
  }
  list(p = p, X = t(t(X) / step))
}
scale_at <- function(p) §scale""",
)
_LIKELIEST_RATE = Code(
    """def cost(log_rate):
    global rate
    rate = np.exp(log_rate)
    p = least_squares(start)[0]
    return -log_likelihood_at(p, scale_at(p) * y_error)

rate = np.exp(scipy.optimize.minimize_scalar(cost, bounds=(§low, §high), options={"xatol": 1e-9}).x)""",
    """here <- environment()
cost <- function(log_rate) {
  here$rate <- exp(log_rate)
  p <- least_squares(start)$p
  -log_likelihood_at(p, scale_at(p) * y_error)
}
rate <- exp(optimize(cost, c(§low, §high), tol = 1e-9)$minimum)""",
)
_SOLVED = Code(
    "p, X = least_squares(start)\nscale = scale_at(p)",
    "found <- least_squares(start)\np <- found$p\nX <- found$X\nscale <- scale_at(p)",
)
_ROOT_MEAN_SQUARE = Code("np.sqrt(np.mean(whitened(p) ** 2))", "sqrt(mean(whitened(p)^2))")
_UNBIASED = Code("np.full(len(y), scale * §factor)", "scale * §factor")
_GROWING = Code(
    """def log_likelihood_at(p, s, power):
    mean = mean_at(p)
    return scipy.stats.norm.logpdf(y, mean, s * abs(mean§height) ** power).sum()""",
    """log_likelihood_at <- function(p, s, power) {
  mean <- mean_at(p)
  sum(dnorm(y, mean, s * abs(mean§height)^power, log = TRUE))
}""",
)


class SquaresWriter(FitWriter):
    """For a likelihood that least squares on `whitened(p)` maximises."""

    def _fit_others(self) -> None:
        """Add the lines that fit whatever `whitened` depends on besides p."""

    def _solve(self) -> bool:
        out, fit = self._out, self._fit
        if is_cornered(fit):
            return super()._solve()
        out.assign("step", out.vector(float(f"{step:.2g}") for step in self._start()))
        out.paragraph()
        estimated = self._scale is None
        out.add(_GAUSS_NEWTON, scale=out.code(_ROOT_MEAN_SQUARE) if estimated else repr(self._scale))
        self._fit_others()
        out.add(_SOLVED)
        if fit.std_errors is not None:
            factor = f"({fit.n} / {fit.residual_df})**0.5" if estimated else "1"
            out.add(snippets.WEIGHTED_COVARIANCE, unit=out.code(_UNBIASED, factor=factor))
        return fit.std_errors is not None


class ErrorsInXWriter(SquaresWriter):
    def _likelihood(self) -> None:
        self._out.add(_DISTANCES, group=", group" * bool(self._fit.data.groups))


class SharedNoiseWriter(SquaresWriter):
    @property
    def _rate(self) -> float:
        fit = self._fit
        return -fit.nuisance[0] if fit.nuisance else -math.log(rho) if (rho := fit.assumed[RHO]) else math.inf

    @property
    def _frees_rate(self) -> bool:
        fit = self._fit
        return bool(fit.nuisance) and self._rate < math.inf and not (fit.exact or is_cornered(fit))

    def _likelihood(self) -> None:
        out = self._out
        if not self._frees_rate:
            out.assign("rate", repr(min(self._rate, 1e100)))
        out.add(_INNOVATIONS, group="group" if self._fit.data.groups else "0 * x")

    def _fit_others(self) -> None:
        if self._frees_rate:
            middle = round(math.log(self._rate), 1)
            self._out.add(_LIKELIEST_RATE, low=f"{middle - 1:.1f}", high=f"{middle + 1:.1f}")

    def _results(self, has_errors: bool) -> None:
        self._out.assign("rho", self._out.code(Code("np.exp(-rate)", "exp(-rate)")))
        self._out.add(snippets.PRINT_VALUE, name="rho")
        super()._results(has_errors)


class GrowingScaleWriter(FitWriter):
    @property
    def _power(self) -> float:
        return self._fit.assumed[SIGMA_POWER]

    @property
    def _frees_power(self) -> bool:
        fit = self._fit
        return bool(fit.nuisance) and abs(self._power) < LARGEST_POWER and not (fit.exact or is_cornered(fit))

    @property
    def _height(self) -> float:
        """The height at which the script's scale applies. A typical one leaves it nearly free of P."""
        if not (self._frees_power and self._scale is None):
            return 1.0
        return float(f"{np.median(np.abs(self._fit.best(self._fit.data.x))):.2g}")

    def _likelihood(self) -> None:
        out = self._out
        if self._scale is not None:
            out.assign("scale", self._scale)
        if not self._frees_power:
            out.assign("power", repr(float(self._power)))
        if self._height != 1:
            out.remark(f"Here scale is the noise where the curve is {self._height:g} high.")
        out.add(_GROWING, height=f" / {self._height!r}" * (self._height != 1))

    def _free(self) -> dict[str, float]:
        free = {name: scale * self._height**self._power for name, scale in super()._free().items()}
        return free | ({"power": self._power} if self._frees_power else {})

    def _start(self, *positive: float) -> Array:
        steps = super()._start(*positive)
        if self._frees_power:
            steps[-1] = self._fit.n**-0.5
        return steps

    def _solve(self) -> bool:
        return super()._solve() if is_cornered(self._fit) else self._maximise()

    def _arguments(self, found: dict[str, str]) -> str:
        return f"{super()._arguments(found)}, {found.get('power', 'power')}"

    def _results(self, has_errors: bool) -> None:
        self._out.add(snippets.PRINT_VALUE, name="power")
        if self._height != 1:
            self._out.assign("sigma", f"scale / {self._height!r}**power")
            self._out.add(snippets.PRINT_VALUE, name="sigma")
        super()._results(has_errors)


_WRITERS: dict[type[Problem], type[FitWriter]] = {
    ErrorsInX: ErrorsInXWriter,
    GrowingScale: GrowingScaleWriter,
    SharedNoise: SharedNoiseWriter,
}


def fit_writer(out: Writer, fit: Fit, x_names: list[str]) -> FitWriter:
    """Return the writer of this fit's likelihood."""
    return _WRITERS.get(type(fit.problem), FitWriter)(out, fit, x_names)
