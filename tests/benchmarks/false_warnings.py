"""How often the model checks, all together, warn about data that meet the assumptions.

python -m tests.benchmarks.false_warnings [--trials 1000] [--only TEXT]
"""

import argparse
from collections import Counter

import numpy as np

from likeline.document.document import DEFAULT_MODEL
from likeline.document.model_spec import changed_model
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference.checks.registry import run_checks
from tests.benchmarks.coverage import CASES, Case, samples

SIZES = (5, 8, 15, 40, 200)
KNOWN_SIGMA = Case("Gaussian, σ given", {"sigma": 0.5})


def warnings(case, n, trials):
    """Return the share of fitted samples that each check, and "any", warned of. Half have uneven x."""
    model, counts, total = changed_model(DEFAULT_MODEL, **case.fitted), Counter(), 0
    for power in (1, 3):
        rng = np.random.default_rng([n, power])
        for data in samples(case, 5 * np.linspace(0, 1, n) ** power, trials // 2, rng)[1]:
            if isinstance(found := fit(data, model), Fit):
                failed = [one.check.name for one in run_checks(found) if not one.passed]
                counts.update(failed + ["any"] * bool(failed))
                total += 1
    return Counter({name: count / total for name, count in counts.items()})


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only", default="")
    parser.add_argument("--each", action="store_true", help="give each check's own rate too")
    options = parser.parse_args()
    print(f"Percentages at n = {' / '.join(map(str, SIZES))}")
    for case in (one for one in (KNOWN_SIGMA, *CASES) if options.only in one.name):
        rates = [warnings(case, n, options.trials) for n in SIZES]
        for name in sorted({"any", *(name for rate in rates for name in rate if options.each)}):
            print(
                f"{case.name:32}{name:16}",
                " / ".join(f"{100 * rate[name]:.1f}" for rate in rates),
                flush=True,
            )


if __name__ == "__main__":
    main()
