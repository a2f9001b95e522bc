"""Seeded curve-fitting problems, and the likelihood that SciPy reaches on each from the true values."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.registry import parse_curve
from likeline.stats.model.model import Model, parameters_from
from likeline.stats.noise.registry import parse_noise

NAMED = {
    "exponential": "A*exp(k*x)",
    "decay": "A*exp(-x/tau) + c",
    "power": "a*x^b",
    "logistic": "L/(1 + exp(-k*(x - x0)))",
    "michaelis-menten": "V_max*x/(K_m + x)",
    "gaussian-peak": "A*exp(-(x - mu)^2/(2*w^2)) + c",
    "sinusoid": "A*sin(2*pi*x/T + phi) + c",
    "damped-oscillation": "A*exp(-x/tau)*cos(2*pi*x/T + phi) + c",
}
TWO_GAUSSIANS = "a*exp(-(x - m)^2/(2*s^2)) + b*exp(-(x - n)^2/(2*t^2)) + c"
TWO_LORENTZIANS = "a/(1 + ((x - m)/s)^2) + b/(1 + ((x - n)/t)^2) + c"

# The range of each true value, for x between 0 and 10.
_TWO_PEAKS = {
    "a": (3, 10),
    "m": (2, 4),
    "s": (0.3, 0.8),
    "b": (3, 10),
    "n": (6, 8),
    "t": (0.3, 0.8),
    "c": (1, 3),
}
CURVES = {
    "exponential": {"A": (1, 5), "k": (0.1, 0.4)},
    "decay": {"A": (5, 60), "tau": (1, 4), "c": (1, 20)},
    "power": {"a": (1, 5), "b": (0.4, 2)},
    "logistic": {"L": (5, 50), "k": (0.8, 3), "x0": (3, 7)},
    "michaelis-menten": {"V_max": (5, 20), "K_m": (0.5, 3)},
    "gaussian-peak": {"A": (4, 20), "mu": (3, 7), "w": (0.4, 1.5), "c": (1, 5)},
    "sinusoid": {"A": (2, 5), "T": (2, 6), "phi": (-3, 3), "c": (6, 10)},
    "damped-oscillation": {"A": (3, 6), "tau": (4, 12), "T": (2, 4), "phi": (-3, 3), "c": (7, 12)},
    "d + (a - d)/(1 + (x/c)^b)": {"d": (1, 3), "a": (8, 20), "c": (2, 5), "b": (2, 5)},
    "a*(exp(-k*x) - exp(-m*x))": {"a": (8, 20), "k": (0.15, 0.35), "m": (1, 2)},
    "a*exp(-b*exp(-k*x))": {"a": (8, 30), "b": (3, 8), "k": (0.5, 1)},
    "a/sqrt((w^2 - x^2)^2 + (g*x)^2)": {"a": (50, 90), "w": (4, 7), "g": (0.8, 2)},
    "a/(1 + ((x - m)/g)^2) + b*x + c": {"a": (5, 20), "m": (3, 7), "g": (0.4, 1), "b": (0, 0.5), "c": (1, 4)},
    TWO_GAUSSIANS: _TWO_PEAKS,
    TWO_LORENTZIANS: _TWO_PEAKS,
}
ROBUST = ("student-t:4", "laplace", "huber", "student-t", "quantile:0.7")


def evaluator(spec, names):
    """Return the formula as a plain NumPy function of x and its parameters, as a peer would be given it."""
    source = NAMED.get(spec, spec).replace("^", "**")
    return eval(f"lambda x, {', '.join(names)}: {source}", vars(np).copy())


@dataclass
class Case:
    spec: str
    noise: str
    truth: dict
    x: np.ndarray
    y: np.ndarray

    @property
    def data(self):
        return Dataset((self.x,), self.y)

    def model(self, starts=None):
        parameters = parameters_from(starts or {}, {})
        return Model(parse_curve(self.spec), parse_noise(self.noise), parameters=parameters)


def _drawn(rng, spec, ranges, n):
    truth = {name: rng.uniform(*limits) for name, limits in ranges.items()}
    x = np.linspace(0.1, 10, n) if rng.random() < 0.6 else rng.uniform(0.1, 10, n)
    return truth, x, evaluator(spec, truth)(x, **truth)


def clean(seed, spec=None, n=None, noise="gaussian"):
    """Return a curve with Gaussian noise of 1 to 8% of its range, with counts, or with 0s and 1s."""
    rng = np.random.default_rng([0, seed])
    spec = spec or rng.choice(list(CURVES))
    truth, x, mean = _drawn(rng, spec, CURVES[spec], n or rng.choice([30, 60, 100, 300]))
    if noise == "gaussian":
        return Case(spec, noise, truth, x, rng.normal(mean, rng.uniform(0.01, 0.08) * np.ptp(mean)))
    gain = 10 ** rng.uniform(0.3, 2) if noise == "poisson" else rng.uniform(0.6, 0.9) / mean.max()
    y = rng.poisson(gain * mean) if noise == "poisson" else rng.random(len(x)) < gain * mean
    return Case(f"{gain:.3g}*({NAMED.get(spec, spec)})", noise, truth, x, y.astype(float))


def with_outliers(seed, kinds=(0, 4), n=None):
    """Return a curve with one or two wild points, a tenth of them wild, or a burst of wild neighbours.

    `kinds` is a range of those four. A wild point is off by 0.25 to 47 times the range of y.
    """
    case, rng = clean(seed, n=n), np.random.default_rng([1, seed])
    n, kind = len(case.x), rng.integers(*kinds)
    count = (1, 2, n // 10, max(n // 15, 3))[kind]
    rows = rng.choice(n, count, replace=False)
    if kind == 3:
        rows = np.argsort(case.x)[rng.integers(n - count + 1) :][:count]
    signs = rng.choice([-1, 1], count) if rng.random() < 0.4 else 1
    case.y[rows] += signs * np.ptp(case.y) * 10 ** rng.uniform(-0.3, 1.5) * rng.uniform(0.5, 1.5, count)
    case.noise = rng.choice(ROBUST)
    return case


def sum_of_peaks(seed):
    """Return two to four Gaussian or Lorentzian peaks, which may overlap, on a level or sloping baseline."""
    rng = np.random.default_rng([2, seed])
    count = rng.choice([2, 2, 3, 4])
    shape = rng.choice(
        ["a#*exp(-(x - m#)^2/(2*w#^2))", "a#/(1 + ((x - m#)/w#)^2)", "a#*w#/((x - m#)^2 + w#^2)"]
    )
    ranges, room = {"c": (1, 3)} | ({"b": (-0.2, 0.2)} if rng.random() < 0.4 else {}), 8 / count
    for i in range(count):
        centre = (1 + room * (i + 0.2), 1 + room * (i + 0.8))
        ranges |= {f"a{i}": (2, 10), f"m{i}": centre, f"w{i}": (0.06 * room, 0.25 * room)}
    spec = " + ".join(shape.replace("#", str(i)) for i in range(count)) + " + c" + " + b*x" * ("b" in ranges)
    truth, x, mean = _drawn(rng, spec, ranges, rng.choice([120, 300, 1000]))
    # Spectra lie far from zero.
    offset, stretch = rng.choice([0, 400, 1500]), rng.choice([1.0, 20.0])
    for name in truth:
        truth[name] *= stretch ** {"m": 1, "w": 1, "b": -1, "a": "w#/" in shape}.get(name[0], 0)
        truth[name] += offset * (name[0] == "m")
    truth["c"] -= offset * truth.get("b", 0)
    y = rng.normal(mean, rng.uniform(0.005, 0.04) * np.ptp(mean))
    return Case(spec, "gaussian", truth, offset + stretch * x, y)


def _log_densities(noise, y, mean, scale, nu):
    z = (y - mean) / scale
    match noise.split(":"):
        case ["student-t", *given]:
            nu = float(given[0]) if given else nu
            constant = -special.betaln(0.5, nu / 2) - np.log(nu) / 2
            return constant - (nu + 1) / 2 * np.log1p(z * z / nu) - np.log(scale)
        case ["laplace"]:
            return -np.abs(z) - np.log(2 * scale)
        case ["quantile", tau]:
            return np.log(float(tau) * (1 - float(tau)) / scale) - z * (float(tau) - (z < 0))
        case ["huber"]:
            k = 1.345
            area = np.sqrt(2 * np.pi) * special.erf(k / np.sqrt(2)) + 2 * np.exp(-k * k / 2) / k
            return -special.huber(k, z) - np.log(scale * area)
        case ["poisson"]:
            return np.where(mean < 0, np.nan, special.xlogy(y, mean) - mean - special.gammaln(y + 1))
        case ["bernoulli"]:
            return np.where((mean < 0) | (mean > 1), np.nan, np.log(np.where(y, mean, 1 - mean)))


@np.errstate(all="ignore")
def reached_by_scipy(case):
    """Return the ℓ of a local maximum near the truth: by MINPACK, or by Nelder–Mead with a restart."""
    curve, truth = evaluator(case.spec, case.truth), np.array([*case.truth.values()])
    if case.noise == "gaussian":
        cost = optimize.least_squares(lambda p: curve(case.x, *p) - case.y, truth, method="lm").cost
        return -len(case.x) / 2 * (np.log(4 * np.pi * cost / len(case.x)) + 1)

    def negated(z):
        mean, nu = curve(case.x, *z[: len(truth)]), np.clip(np.exp(z[-1]), 1, 1000)
        total = _log_densities(case.noise, case.y, mean, np.exp(z[min(len(truth), len(z) - 1)]), nu).sum()
        return -total if np.isfinite(total) else 1e300

    scale = np.median(np.abs(case.y - curve(case.x, *truth)))
    extra = {"poisson": 0, "bernoulli": 0, "student-t": 2}.get(case.noise, 1)
    z = np.append(truth, np.log([scale, 4])[:extra])
    for _ in range(2):
        options = {"xatol": 1e-5, "fatol": 1e-6, "maxfev": 3000, "adaptive": True}
        z = optimize.minimize(negated, z, method="Nelder-Mead", options=options).x
    return -negated(z)
