"""Formulas through `likeline.fit`, beside lmfit, iminuit and SciPy's curve_fit.

Name the parts to run, or none for all: starts, search, profiles, counts. Every timed fit has data and starts
of its own, each start 10% off the truth. A time is the median CPU time of a fit, and a line says so
if a peer reaches a better optimum.
"""

import sys
import time
import warnings
from functools import partial

import lmfit
import numpy as np
from iminuit import Minuit
from iminuit.cost import LeastSquares
from scipy.optimize import curve_fit
from threadpoolctl import threadpool_limits

import likeline
from tests.stats.random_curves import CURVES, NAMED, TWO_GAUSSIANS, Case, evaluator

FORMULAS = {
    "decay": "decay",
    "two peaks": TWO_GAUSSIANS,
    "power": "power",
    "Michaelis–Menten": "michaelis-menten",
    "Hill": "d + (a - d)/(1 + (x/c)^b)",
    "Gompertz": "a*exp(-b*exp(-k*x))",
    "resonance": "a/sqrt((w^2 - x^2)^2 + (g*x)^2)",
    "damped wave": "damped-oscillation",
}
REPEATS = {50: 61, 1000: 41, 10**4: 21, 10**5: 5, 10**6: 3}


class Task(Case):
    """A typed formula, with noise of 3% of its range, or with counts or classes as noisy as they come."""

    def __init__(self, key, n, seed, noise="gaussian"):
        rng, spec = np.random.default_rng([3, seed]), NAMED.get(key, key)
        truth, x = (
            {name: rng.uniform(*limits) for name, limits in CURVES[key].items()},
            np.linspace(0.1, 10, n),
        )
        mean = evaluator(spec, truth)(x, **truth)
        self.sigma = 0.03 * np.ptp(mean)
        super().__init__(spec, noise, truth, x, rng.normal(mean, self.sigma))
        self.curve = evaluator(spec, truth)
        self.start = {name: value * rng.choice([0.9, 1.1]) for name, value in truth.items()}

    def sse(self, values):
        return np.square(self.y - self.curve(self.x, *values)).sum()


def own(task, started=True, profiles=False):
    found = likeline.fit(
        task.x, task.y, model=task.spec, noise=task.noise, start=task.start if started else {}
    )
    rows = [
        (one.estimate, one.std_error, profiles and one.profile_interval) for one in found.parameters.values()
    ]
    by_name = dict(zip(found.parameters, rows, strict=True))
    return [by_name[name][0] for name in task.truth]


def by_lmfit(task):
    def misses(parameters):
        return task.curve(task.x, *parameters.valuesdict().values()) - task.y

    return list(lmfit.minimize(misses, lmfit.create_params(**task.start)).params.valuesdict().values())


def by_iminuit(task, profiles=False):
    found = Minuit(LeastSquares(task.x, task.y, task.sigma, task.curve), **task.start).migrad().hesse()
    if profiles and found.valid:
        found.minos(cl=0.95)
    return list(found.values)


def by_curve_fit(task):
    return curve_fit(task.curve, task.x, task.y, list(task.start.values()))[0]


def race(tasks, *runners):
    """Return each runner's median ms, after one task to warm up. The first runner's optima are checked."""
    times, sse = np.empty((2, len(runners), len(tasks)))
    for row, runner in enumerate(runners):
        for column, task in enumerate(tasks):
            began = time.process_time()
            reached = runner(task)
            times[row, column], sse[row, column] = 1000 * (time.process_time() - began), task.sse(reached)
    if beaten := np.count_nonzero(sse[0] > sse.min(axis=0) * (1 + 1e-9)):
        print(f"  a peer found a better optimum {beaten} times in {len(tasks)}:")
    return np.median(times[:, 1:], axis=1)


def starts():
    print(
        f"\n{'with starts':18}", *(f"{name:>8}" for name in ("points", "own ms", "lmfit", "iminuit")), end=""
    )
    print(f"{'curve_fit':>11}{'ratio':>7}")
    for title, key in FORMULAS.items():
        for n, repeats in REPEATS.items():
            tasks = [Task(key, n, seed) for seed in range(repeats + 1)]
            if n < 10**6:
                ours, *peers = race(tasks, own, by_lmfit, by_iminuit)
                columns = f"{peers[0]:9.2f}{peers[1]:9.2f}{'':11}"
            else:
                ours, *peers = race(tasks, own, by_curve_fit)
                columns = f"{peers[0]:29.0f}"
            print(f"{title:18}{n:9}{ours:9.2f}{columns}{min(peers) / ours:7.1f}", flush=True)


def search():
    print(f"\n{'no starts, ms':18}{100:9}{10**4:9}{10**6:9}")
    for title, key in FORMULAS.items():
        sizes = ((100, 21), (10**4, 5), (10**6, 2))
        times = [
            race([Task(key, n, s) for s in range(count + 1)], partial(own, started=False))
            for n, count in sizes
        ]
        print(f"{title:18}", *(f"{ours[0]:8.1f}" for ours in times), flush=True)


def profiles():
    print(f"\n{'with profiles':18}{'points':>9}{'own ms':>9}{'MINOS':>9}{'ratio':>7}")
    for title, key in FORMULAS.items():
        for n, repeats in ((100, 15), (10**4, 3)):
            tasks = [Task(key, n, seed) for seed in range(repeats + 1)]
            ours, peer = race(tasks, partial(own, profiles=True), partial(by_iminuit, profiles=True))
            print(f"{title:18}{n:9}{ours:9.2f}{peer:9.1f}{peer / ours:7.1f}", flush=True)


CHANCES = {
    "decay": lambda x: 0.1 + 0.8 * np.exp(-x / 1.2),
    "exponential": lambda x: 0.9 * np.exp(-x / 2),
    "logistic": lambda x: 0.9 / (1 + np.exp(-1.5 * (x - 2.5))),
    "michaelis-menten": lambda x: 0.9 * x / (1 + x),
    "gaussian-peak": lambda x: 0.05 + 0.8 * np.exp(-((x - 2.5) ** 2)),
}


def counts():
    """Time the profiles alone. The Gaussian data has the same curve and variance as the 0s and 1s."""
    print(
        f"\n{'profiles, ms':18}{'points':>9}",
        *(f"{name:>22}" for name in ("Gaussian", "Bernoulli", "Poisson")),
    )
    print(f"{'':27}", *[f"{'median':>14}{'most':>8}"] * 3)
    for n in (30, 200, 2000):
        times = {"gaussian": [], "bernoulli": [], "poisson": []}
        for seed in range(30):
            rng, (spec, chance) = np.random.default_rng([4, seed]), list(CHANCES.items())[seed % 5]
            mean = chance(x := rng.uniform(0.1, 5, n))
            drawn = (
                rng.normal(mean, np.sqrt(np.mean(mean - mean**2))),
                rng.random(n) < mean,
                rng.poisson(2 * mean),
            )
            for (noise, kept), y in zip(times.items(), drawn, strict=True):
                try:
                    found = likeline.fit(x, y * 1.0, model=spec, noise=noise)
                except likeline.FitError:
                    continue
                began = time.process_time()
                _ = [one.profile_interval for one in found.parameters.values()]
                kept.append(1000 * (time.process_time() - began))
        print(
            f"{'five curves':18}{n:9}",
            *(f"{np.median(one):14.1f}{max(one[1:]):8.0f}" for one in times.values()),
        )


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for part in (starts, search, profiles, counts):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
