"""Cold fits with standard errors at a million points, beside statsmodels and SciPy; then ten million.

`--alone` skips the peers, which take about a minute.
"""

import sys
import time
import tracemalloc
import warnings

import numpy as np
import statsmodels.api as sm
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fitting.fit import fit
from likeline.stats.model.model import Model
from likeline.stats.noise.registry import parse_noise


def student_by_lbfgs(y, design, nu=4.0):
    def depth(place):
        z = (y - design @ place[:-1]) * np.exp(-place[-1])
        pull = (nu + 1) * z / (nu + z * z)
        gradient = np.append(-np.exp(-place[-1]) * (pull @ design), len(y) - pull @ z)
        return len(y) * place[-1] + (nu + 1) / 2 * np.log1p(z * z / nu).sum(), gradient

    start = np.linalg.solve(design.T @ design, design.T @ y)
    return minimize(depth, np.append(start, np.log((y - design @ start).std())), jac=True, method="L-BFGS-B")


# For each noise: the peer, and how many times faster than it we aim to be.
PEERS = {
    "gaussian": (lambda y, design: sm.OLS(y, design).fit().bse, 2),
    "bernoulli": (lambda y, design: sm.Logit(y, design).fit(disp=0).bse, 2),
    "poisson": (lambda y, design: sm.Poisson(y, design).fit(disp=0).bse, 2),
    "laplace": (lambda y, design: sm.QuantReg(y, design).fit(0.5).bse, 20),
    "huber": (lambda y, design: sm.RLM(y, design).fit().bse, 20),
    "student-t:4": (student_by_lbfgs, 2),
}


def problem(spec, curve, n):
    rng, noise = np.random.default_rng(2), parse_noise(spec)
    x = rng.uniform(-1, 1, n)
    y = noise.draw(rng, noise.link.mean(0.5 + x), 1.0) if noise.discrete else 0.5 + x + rng.standard_t(4, n)
    return Dataset((x,), y), Model(parse_curve(curve), noise)


def own(sample, model):
    return fit(sample, model).std_errors


def milliseconds(work, *arguments, repeats):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work(*arguments)
        times.append(time.process_time() - began)
    return 1000 * min(times)


def main():
    print(f"{'10⁶ points':22}{'own ms':>8}{'peer ms':>9}{'ratio':>7}{'aim':>5}")
    for spec, (peer, aim) in PEERS.items():
        for curve, degree in (("line", 1), ("poly:5", 5)):
            sample, model = problem(spec, curve, 10**6)
            ours = milliseconds(own, sample, model, repeats=3)
            line = f"{spec:14}{curve:8}{ours:8.1f}"
            if "--alone" not in sys.argv:
                design = np.polynomial.chebyshev.chebvander(sample.x[0], degree)
                theirs = milliseconds(peer, sample.y, design, repeats=3 if aim < 20 else 1)
                line += f"{theirs:9.0f}{theirs / ours:7.1f}{aim:5}"
            print(line)
    print(f"\n{'10⁷ points':22}{'own ms':>8}{'peak MB beyond the data':>25}")
    for spec in PEERS:
        sample, model = problem(spec, "poly:5", 10**7)
        tracemalloc.start()
        ours = milliseconds(own, sample, model, repeats=1)
        print(f"{spec:14}{'poly:5':8}{ours:8.0f}{tracemalloc.get_traced_memory()[1] / 1e6:25.0f}")
        tracemalloc.stop()


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
