"""The statistics of one drag frame: a refit, a sweep, a map and a score, against the Gaussian line's."""

import statistics
import time

import numpy as np
from threadpoolctl import threadpool_limits

from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fitting.drag import DragUpdater
from likeline.stats.fitting.fit import fit
from likeline.stats.inference.slices import LikelihoodSlices
from likeline.stats.model.model import Model
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import noise_choices, parse_noise

SWEEP, MAP = np.linspace(-4, 4, 81), np.linspace(-4, 4, 48)


def models():
    line, gaussian = parse_curve("line"), parse_noise("gaussian")
    yield from (Model(line, noise) for noise in (*noise_choices(), parse_noise("student-t")))
    for curve in ("poly:10", "a*exp(-x/tau)+c"):
        for noise in ("gaussian", "laplace", "student-t:4"):
            yield Model(parse_curve(curve), parse_noise(noise))
    for prior in ("ridge:1", "lasso:1"):
        yield Model(parse_curve("poly:12"), gaussian, prior=parse_prior(prior))


def frame_times(model, n):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 5, n)
    mean = 0.1 + 0.8 * np.exp(-x / 2) if model.noise.discrete else 1 + 8 * np.exp(-x / 2)
    sample = Dataset((x,), model.noise.draw(rng, mean, 0.5))
    start = fit(sample, model)
    reach = [LikelihoodSlices(start).error_scale(index, held=False) for index in (0, 1)]
    began = time.perf_counter()
    live = DragUpdater(start, sample, model, 7)
    grab, refits, frames = time.perf_counter() - began, [], []
    for step in range(80):
        y = model.noise.snap(sample.y[7] + 3 * np.sin(step / 8))
        began = time.perf_counter()
        found = live.moved((x[7] + 0.01 * step,), y, None)
        slices = LikelihoodSlices(found)
        refits.append(time.perf_counter() - began)
        centre = found.parameters
        slices.sweep(1, centre[1] + reach[1] * SWEEP, through=None, draft=True)
        slices.grid((0, 1), centre[0] + reach[0] * MAP, centre[1] + reach[1] * MAP, through=None, draft=True)
        slices.score(found.least_squares.theta[None], draft=True)
        frames.append(time.perf_counter() - began)
    return [1000 * value for value in (grab, statistics.median(refits), statistics.median(frames))]


def main():
    print(f"{'curve':18}{'noise':14}{'prior':9}{'points':>9}{'grab':>8}{'refit':>8}{'frame':>8} ms   ratio")
    baseline = None
    for n in (200, 1_000_000):
        for model in models():
            grab, refit, frame = frame_times(model, n)
            baseline = baseline or frame
            label = f"{model.curve.spec:18}{model.noise.spec:14}{model.prior.spec if model.prior else '':9}"
            print(f"{label}{n:9}{grab:8.2f}{refit:8.2f}{frame:8.2f}{frame / baseline:11.1f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
