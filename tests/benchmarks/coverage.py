"""How often 95% intervals hold the truth, under the assumed model. Seeded, so a rerun gives the same table.

    python -m tests.benchmarks.coverage [--trials 1000] [--only TEXT]

A new model is one line of CASES.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from likeline.document.document import DEFAULT_MODEL
from likeline.document.model_spec import changed_model
from likeline.stats.base.dataset import Dataset
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference.intervals import bands, reported_intervals
from likeline.stats.model.design import Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.registry import problem_type
from likeline.stats.model.solution import Solution

SIZES = (8, 15, 40)
LARGER = (30, 100)  # for models that estimate more of the noise than its scale
SPACINGS = {"even": 1, "uneven": 3}  # x is this power of an even grid, from 0 to 5
AT = 2.0  # where the bands are tried


@dataclass(frozen=True)
class Case:
    """`fitted` is a ModelSpec, and `drawn` changes it to the model that makes the data."""

    name: str
    fitted: dict
    drawn: dict = field(default_factory=dict)
    parameters: tuple = (-1.0, 0.6)
    scale: float = 0.5
    nuisance: tuple = ()  # the truth's, as its Problem takes them
    columns: Callable[[Dataset], Dataset] = lambda data: data  # adds error bars, trials and the like
    sizes: tuple = SIZES


def with_x_errors(data):
    sizes = 1 + 0.5 * np.sin(np.arange(len(data)))
    return replace(data, y_error=0.3 * sizes[::-1], extra={"x_error": 0.25 * sizes})


def with_trials(data):
    return replace(data, extra={"trials": 10.0 + np.arange(len(data)) % 3 * 5})


DECAY = {"curve": "a*exp(-x/tau)", "starts": (("a", 10.0), ("tau", 2.0))}
CLUMPED = {"noise": "negative-binomial"}
CASES = (
    Case("Gaussian", {}),
    Case("Laplace", {"noise": "laplace"}),
    Case("quantile, τ = 0.9", {"noise": "quantile:0.9"}),
    Case("quantile, τ = 0.25", {"noise": "quantile:0.25"}),
    Case("Student-t, ν = 4", {"noise": "student-t:4"}),
    Case("Student-t, ν = 1", {"noise": "student-t:1"}),
    Case("Student-t, ν = 4 estimated", {"noise": "student-t"}, {"noise": "student-t:4"}),
    Case("Student-t, ν = 4, scale given", {"noise": "student-t:4", "sigma": 0.5}),
    Case("Huber", {"noise": "huber"}),
    Case("Huber, scale given", {"noise": "huber", "sigma": 0.5}),
    Case("Bernoulli", {"noise": "bernoulli"}),
    Case("Poisson", {"noise": "poisson"}, parameters=(1.0, 0.3)),
    Case("decay, Gaussian", DECAY, parameters=(10.0, 2.0), scale=1.0),
    Case("decay, Student-t, ν = 4", DECAY | {"noise": "student-t:4"}, parameters=(10.0, 2.0)),
    Case("errors in x", {"sigma": 1.0}, scale=1.0, columns=with_x_errors),
    Case("errors in x, rescaled", {}, scale=1.0, columns=with_x_errors),
    Case("errors in x, decay", DECAY | {"sigma": 1.0}, {}, (10.0, 2.0), 1.0, columns=with_x_errors),
    Case("binomial", {"noise": "binomial"}, columns=with_trials),
    Case("negative binomial, θ = 2", CLUMPED, {"noise": "negative-binomial:2"}, (1.0, 0.3), sizes=LARGER),
    Case("growing σ, P = 1 given", {"sigma_power": 1.0}, {}, (2.0, 3.0), 0.15, sizes=LARGER),
    Case(
        "growing σ, P = 1 fitted",
        {"sigma_power": "fit"},
        {"sigma_power": 1.0},
        (2.0, 3.0),
        0.15,
        sizes=LARGER,
    ),
    Case(
        "growing σ, decay",
        DECAY | {"sigma_power": "fit"},
        {"sigma_power": 0.5},
        (10.0, 2.0),
        0.2,
        sizes=LARGER,
    ),
    *(Case(f"shared noise, ρ = {r}", {"rho": "fit"}, {"rho": r}, sizes=LARGER) for r in (0.0, 0.3, 0.6, 0.9)),
    Case("shared noise, ρ = 0.6, decay", DECAY | {"rho": "fit"}, {"rho": 0.6}, (10.0, 2.0), sizes=LARGER),
    Case("decay, Laplace", DECAY | {"noise": "laplace"}, parameters=(10.0, 2.0)),
)


def samples(case, x, count, rng):
    """Return the true curve and `count` data sets drawn around it."""
    model = changed_model(DEFAULT_MODEL, **case.fitted | case.drawn)
    data = case.columns(Dataset((x,), np.zeros(len(x))))
    curve = model.curve.bind(data, model.fixed)
    truth = FittedCurve(curve, curve.from_parameters(np.array(case.parameters)), model.link_for(curve))
    problem = problem_type(data, model)(Design(data, curve, truth.link), model)
    drawn = problem.draw(rng, Solution(truth.theta, case.scale, model.noise, case.nuisance), count)
    return truth, [drawn.map(lambda column, i=i: column[i % len(column)]) for i in range(count)]


def coverage(case, n, power, trials):
    """Return, by kind of interval, the share of the fitted samples for which it held the truth."""
    rng, hits, at = np.random.default_rng([n, power]), defaultdict(list), np.array([AT])
    model = changed_model(DEFAULT_MODEL, **case.fitted)
    truth, drawn = samples(case, 5 * np.linspace(0, 1, n) ** power, trials, rng)
    noise = changed_model(model, **case.drawn).noise
    for data in drawn:
        found = fit(data, model)
        if not isinstance(found, Fit) or (limits := reported_intervals(found)) is None:
            continue
        band = bands(found, (at,))
        claims = {"first": (limits[0], case.parameters[0]), "last": (limits[-1], case.parameters[-1])}
        if band.confidence is not None:
            claims["band"] = band.confidence[:, 0], truth((at,))[0]
        if band.prediction is not None:
            scale = case.scale * truth((at,)) ** (case.fitted | case.drawn).get("sigma_power", 0)
            claims["new point"] = band.prediction[:, 0], noise.draw(rng, truth((at,)), scale)[0]
        for kind, ((low, high), value) in claims.items():
            hits[kind].append(low <= value <= high)
        hits["unbounded"].append(np.isinf(limits).any())
    return {kind: float(np.mean(found)) for kind, found in hits.items()}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    kinds = ("first", "last", "band", "new point", "unbounded")
    print(f"Percentages at n = {' / '.join(map(str, SIZES))}\n")
    print("| model | x | first parameter | last parameter | confidence band | prediction band | unbounded |")
    print("|---" * 7 + "|")
    for case in (one for one in CASES if options.only in one.name):
        for spacing, power in SPACINGS.items():
            rates = [coverage(case, n, power, options.trials) for n in case.sizes]
            cells = (
                " / ".join(f"{100 * rate[kind]:.0f}" for rate in rates if kind in rate)
                * any(rate.get(kind) for rate in rates)
                for kind in kinds
            )
            name = case.name + f" (n = {' / '.join(map(str, case.sizes))})" * (case.sizes != SIZES)
            print(f"| {name} | {spacing} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
