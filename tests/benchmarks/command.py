"""`likeline fit` beside a pandas and statsmodels script, and the cost of keeping a large document."""

import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.table import DataColumn, DataTable
from likeline.reports.equation import equation
from likeline.reports.points_csv import points_csv
from likeline.storage import disk
from likeline.storage.format import encode
from likeline.storage.recovery import RecoveryStore

LARGE = 1_000_000
PEER = """
import sys, pandas, statsmodels.api as sm
table = pandas.read_csv(sys.argv[1])
fit = sm.OLS(table["y"], sm.add_constant(table["x"])).fit()
print(fit.summary())
"""
# The externally studentised residuals of statsmodels refit n times, so the peer gets the closed form.
PEER_POINTS = """
influence = fit.get_influence()
inner, df = influence.resid_studentized_internal, fit.df_resid
points = pandas.DataFrame({
    "fitted": fit.fittedvalues, "residual": fit.resid, "log_density": -fit.resid**2 / (2 * fit.scale),
    "leverage": influence.hat_matrix_diag, "cooks_distance": influence.cooks_distance[0],
    "studentized": inner * ((df - 1) / (df - inner**2)) ** 0.5,
})
print(points.to_json(orient="split", double_precision=15))
"""


def points(n):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, n)
    return {"x": x, "y": 2 + 0.6 * x + rng.normal(size=n)}


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(path, n, options, peer, rounds):
    np.savetxt(path, np.column_stack(list(points(n).values())), "%.6f", ",", header="x,y", comments="")
    calls = (["-m", "likeline", "fit", path, *options], ["-c", peer, path])

    def timed(call):
        return seconds(lambda: subprocess.run([sys.executable, *call], stdout=subprocess.DEVNULL, check=True))

    ours, theirs = map(statistics.median, zip(*(map(timed, calls) for _ in range(rounds)), strict=True))
    print(f"{n:,} rows {options}: {ours:.2f} s; script {theirs:.2f} s; {theirs / ours:.1f}× faster")


def on_a_worker(title, work):
    """The longest wait of this thread is what the window would feel."""
    worker, longest = threading.Thread(target=work), 0.0
    start = last = time.perf_counter()
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    print(f"{title}: {1e3 * (last - start):,.0f} ms, longest stall {1e3 * longest:.0f} ms")


def documents(folder):
    document, path = Document(DataTable.from_values(points(LARGE))), folder / "large.likeline"
    on_a_worker("encode", lambda: encode(document))
    on_a_worker("save", lambda: disk.save(document, path))
    on_a_worker("load", lambda: disk.load(path))
    slot = RecoveryStore(folder).new_slot()
    on_a_worker("first autosave", lambda: slot.save(document))
    on_a_worker("later autosave", lambda: slot.save(edits.add_point(document, 1.0, 2.0)))
    names = DataColumn("name", np.full(LARGE, np.nan), "text", {row: f"run {row}" for row in range(LARGE)})
    named = Document(replace(document.table, columns=(*document.table.columns, names)))
    on_a_worker("save with a text column", lambda: disk.save(named, path))
    on_a_worker("load with a text column", lambda: disk.load(path))
    analysis = analyse(document)
    on_a_worker("points as CSV", lambda: sum(map(len, points_csv(analysis))))
    fit = analysis.fit
    print(f"equation: {1e6 * min(seconds(lambda: equation(fit.best, fit.data)) for _ in range(200)):.0f} µs")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        race(folder / "small.csv", 50, [], PEER, 5)
        race(folder / "large.csv", LARGE, ["--points", "--json"], PEER + PEER_POINTS, 1)
        print(f"A document of {LARGE:,} rows:")
        documents(folder)


if __name__ == "__main__":
    main()
