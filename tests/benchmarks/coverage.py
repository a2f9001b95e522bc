"""How often each kind of 95% interval holds the truth, for a line with the assumed noise."""

from collections import defaultdict

import numpy as np

from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference.intervals import bands, intervals, profile_intervals
from likeline.stats.model.model import Model
from likeline.stats.noise.registry import parse_noise

INTERCEPT, SLOPE, SCALE = -1.0, 0.6, 0.5
NOISES = ("gaussian", "laplace", "quantile:0.9", "student-t:4", "student-t", "huber", "bernoulli", "poisson")


def coverage(spec, n, trials, profiles):
    """Shares of the trials that had a fit. Profiles are slower, so only the first few trials get one."""
    rng, noise, hits = np.random.default_rng(n), parse_noise(spec), defaultdict(list)
    x, new_x = np.linspace(0, 5, n), np.array([4.0])
    mean, new_mean = (noise.link.mean(INTERCEPT + SLOPE * at) for at in (x, new_x))
    for trial in range(trials):
        found = fit(Dataset((x,), noise.draw(rng, mean, SCALE)), Model(parse_curve("line"), noise))
        if not isinstance(found, Fit) or found.std_errors is None:
            continue
        band = bands(found, (new_x,))
        claims = {"slope": (intervals(found)[1], SLOPE), "band": (band.confidence[:, 0], new_mean[0])}
        if band.prediction is not None:
            claims["prediction"] = band.prediction[:, 0], noise.draw(rng, new_mean, SCALE)[0]
        if trial < profiles:
            claims["profile"] = profile_intervals(found)[1], SLOPE
        for kind, ((low, high), truth) in claims.items():
            hits[kind].append(low <= truth <= high)
    return {kind: float(np.mean(found)) for kind, found in hits.items()}


def main():
    kinds = ("slope", "profile", "band", "prediction")
    print(f"{'noise':14}{'points':>7}", *(f"{kind:>11}" for kind in kinds))
    for spec in NOISES:
        for n in (10, 50, 200):
            rates = coverage(spec, n, trials=1000, profiles=400)
            print(f"{spec:14}{n:7}", *(f"{rates[k]:11.1%}" if k in rates else " " * 11 for k in kinds))


if __name__ == "__main__":
    main()
