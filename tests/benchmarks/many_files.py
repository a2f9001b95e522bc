"""A hundred small files through the command, against a pandas and lmfit loop that prints the same table."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

FILES, POINTS, ROUNDS = 100, 50, 7
DECAY = ["--model", "a*exp(-x/tau) + c"]
CASES = {
    "line": [],
    "decay, the same starts": [*DECAY, "--start", "a=8,tau=2.5,c=3"],
    "decay, Likeline without starts": DECAY,
}
# lmfit always has good starts.
LOOP = """
import sys
import numpy as np, pandas as pd, lmfit
def line(x, intercept=10.0, slope=-1.0): return intercept + slope * x
def decay(x, a=8.0, tau=2.5, c=3.0): return a * np.exp(-x / tau) + c
model, rows = lmfit.Model(line if sys.argv[1] == "line" else decay), []
for name in sys.argv[2:]:
    table = pd.read_csv(name).dropna()
    found, row = model.fit(table["y"].to_numpy(), x=table["x"].to_numpy()), {"file": name}
    for key, one in found.params.items():
        row |= {key: one.value, key + "_std_error": one.stderr}
    n, k, sse = found.ndata, found.nvarys + 1, found.chisqr
    level = -n / 2 * (np.log(2 * np.pi * sse / n) + 1)
    rows.append(row | {"n": n, "sse": sse, "scale": (sse / n) ** 0.5, "r2": found.rsquared,
        "log_likelihood": level, "aic": 2 * k - 2 * level, "bic": k * np.log(n) - 2 * level})
pd.DataFrame(rows).to_csv(sys.stdout, index=False)
"""


def timed(command):
    start, settings = time.perf_counter(), os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    before = os.times()
    out = subprocess.run(command, capture_output=True, text=True, check=True, env=settings).stdout
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return cpu or time.perf_counter() - start, list(
        csv.DictReader(out.splitlines())
    )  # Windows counts no child


def main():
    rng, x = np.random.default_rng(0), np.linspace(0, 10, POINTS)
    with tempfile.TemporaryDirectory() as folder:
        names = [str(Path(folder) / f"run{index}.csv") for index in range(FILES)]
        for name in names:
            y = 3 + 8 * np.exp(-x / rng.uniform(1.5, 4)) + 0.2 * rng.normal(size=POINTS)
            np.savetxt(name, np.c_[x, y], "%.5f", ",", header="x,y", comments="")
        for model, options in CASES.items():
            commands = (
                [sys.executable, "-m", "likeline", "fit", *names, *options, "--csv"],
                [sys.executable, "-c", LOOP, model, *names],
            )
            ours, theirs = zip(
                *([timed(command) for command in commands] for _ in range(ROUNDS)), strict=True
            )
            for mine, peer in zip(ours[0][1], theirs[0][1], strict=True):
                keys = [key for key in peer if key != "file"]
                np.testing.assert_allclose(
                    [float(mine[k]) for k in keys], [float(peer[k]) for k in keys], 2e-3
                )
            mine, peer = (float(np.median([seconds for seconds, _ in runs])) for runs in (ours, theirs))
            print(f"{model:32} {mine:.2f} s against {peer:.2f} s: {peer / mine:.1f}× (goal 2×)")


if __name__ == "__main__":
    main()
