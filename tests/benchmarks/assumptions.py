"""Cold fits with standard errors when an assumption is dropped: against odrpack, and as n grows.

python -m tests.benchmarks.assumptions
"""

import time
from dataclasses import replace

import numpy as np
from odrpack import odr_fit
from threadpoolctl import threadpool_limits

from likeline.document.document import DEFAULT_MODEL
from likeline.document.model_spec import changed_model
from likeline.stats.base.dataset import Dataset
from likeline.stats.fitting.fit import fit
from tests.benchmarks.coverage import CASES, samples

CURVES = {
    "line": ("line", lambda x, b: b[0] + b[1] * x, {"intercept": 1.0, "slope": 2.0}),
    "decay": ("a*exp(-x/tau)+c", lambda x, b: b[0] * np.exp(-x / b[1]) + b[2], {"a": 10, "tau": 2, "c": 1}),
}
GROWING = (
    "errors in x",
    "errors in x, decay",
    "growing σ, P = 1 fitted",
    "shared noise, ρ = 0.6",
    "binomial",
    "negative binomial, θ = 2",
)


def milliseconds(run, n):
    """Return the least processor time of a few runs, and the last result."""
    times = []
    for _ in range(15 if n < 10**5 else 3):
        began = time.process_time()
        found = run()
        times.append(time.process_time() - began)
    return 1000 * min(times), found


def against_odrpack(name, n):
    """Both start 10% off the truth. Likeline is timed with no start as well."""
    (spec, function, truth), rng = CURVES[name], np.random.default_rng(n)
    x, x_error, y_error = rng.uniform(0, 8, n), rng.uniform(0.02, 0.08, n), rng.uniform(0.05, 0.2, n)
    y = rng.normal(function(x, list(truth.values())), y_error)
    data = Dataset((rng.normal(x, x_error),), y, y_error, extra={"x_error": x_error})
    start = {key: 1.1 * value for key, value in truth.items()}
    bare = changed_model(DEFAULT_MODEL, curve=spec, sigma=1.0)
    model = bare if name == "line" else changed_model(bare, starts=tuple(start.items()))
    weights = {"weight_x": x_error**-2, "weight_y": y_error**-2}
    theirs, oracle = milliseconds(
        lambda: odr_fit(function, data.x[0], y, np.array([*start.values()]), **weights), n
    )
    ours, found = milliseconds(lambda: fit(data, model), n)
    unaided, _ = milliseconds(lambda: fit(data, bare), n)
    assert found.chi2 <= oracle.sum_square * (1 + 1e-9) and found.std_errors is not None
    print(
        f"| {name} | {n:,} | {ours:.1f} | {unaided:.1f} | {theirs:.1f} | {theirs / ours:.1f}× |", flush=True
    )


def per_point(case, n):
    _, (data,) = samples(case, np.linspace(0, 5, n), 1, np.random.default_rng(n))
    model = changed_model(DEFAULT_MODEL, **case.fitted)
    # A new Dataset each time, so that nothing that was worked out for the last one is reused.
    taken, found = milliseconds(lambda: fit(replace(data), model), n)
    assert found.std_errors is not None
    return taken


def main():
    print("| errors in x | n | Likeline, ms | with no start | odrpack | ratio |\n" + "|---" * 6 + "|")
    for name in CURVES:
        for n in (10**4, 10**6):
            against_odrpack(name, n)
    print("\n| model | ms at 10⁴ points | 10⁵ | 10⁶ |\n" + "|---" * 4 + "|")
    for case in (one for one in CASES if one.name in GROWING):
        times = (f"{per_point(case, 10**power):.0f}" for power in (4, 5, 6))
        print(f"| {case.name} |", " | ".join(times), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
