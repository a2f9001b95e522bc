"""How often a fit reaches the likelihood that SciPy reaches from the true values, on seeded problems.

Give a number to take the problems from that seed on.
"""

import sys
from functools import partial

from threadpoolctl import threadpool_limits

from likeline.stats.fitting.fit import Fit, fit
from tests.stats.random_curves import clean, reached_by_scipy, sum_of_peaks, with_outliers

KINDS = {
    "one or two wild points": (partial(with_outliers, kinds=(0, 2)), 200),
    "a tenth wild, or a burst": (partial(with_outliers, kinds=(2, 4)), 200),
    "Gaussian noise": (clean, 200),
    "sums of 2 to 4 peaks": (sum_of_peaks, 100),
    "Poisson counts": (partial(clean, noise="poisson"), 50),
    "0s and 1s": (partial(clean, n=300, noise="bernoulli"), 50),
}


def main(first):
    print(f"{'':24}{'problems':>9}{'no starts':>11}{'true starts':>13}  seeds missed")
    for title, (make, count) in KINDS.items():
        missed = [[], []]
        for seed in range(first, first + count):
            case = make(seed)
            floor = reached_by_scipy(case) - 1e-3
            for seeds, starts in zip(missed, (None, case.truth), strict=True):
                found = fit(case.data, case.model(starts))
                if not isinstance(found, Fit) or (found.log_likelihood or floor) < floor:
                    seeds.append(seed)
        print(
            f"{title:24}{count:9}{count - len(missed[0]):11}{count - len(missed[1]):13} ", *missed, flush=True
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 30_000)
