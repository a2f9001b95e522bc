"""Repeated sampling against a loop of np.polyfit: python -m tests.benchmarks.sampling"""

from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from likeline.stats.candidate import Candidate
from likeline.stats.curves.registry import parse_curve
from likeline.stats.model import Model
from likeline.stats.noises.registry import noise_choices
from likeline.stats.sample import Sample
from likeline.stats.sampling import Experiment

X = np.linspace(0, 3, 30)
COUNT = 10_000


def seconds_per_sample(noise, count):
    """Drawing included, and with intervals."""
    model = Model(parse_curve("line"), noise)
    form = model.curve.bind(Sample((X,), X), {})
    truth = Candidate(form, form.from_parameters(np.array([-1.0, 0.8])), model.link_for(form))
    return min(repeat(lambda: Experiment(truth, model, 0.3, (X,), 1).run(count), number=1, repeat=5)) / count


def main():
    drawn = np.random.default_rng(1).normal(0.8 * X - 1, 0.3, (COUNT, len(X)))
    loop = min(repeat(lambda: [np.polyfit(X, y, 1) for y in drawn], number=1, repeat=5)) / COUNT
    print(f"np.polyfit loop: {loop * 1e6:.1f} µs a sample")
    for noise in noise_choices():
        ours = seconds_per_sample(noise, COUNT if noise.quadratic else 300)
        print(f"{noise.spec}: {ours * 1e6:.1f} µs a sample, {loop / ours:.2f}× the loop's speed")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
