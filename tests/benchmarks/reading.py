"""Time reading a million rows against `pandas.read_csv` given the right options."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from likeline.tables.reader import read_table

ROWS = 1_000_000
REPEATS = 7


def kinds_of_file():
    """Each kind's name, its frame, the options that write it and any more that read it."""
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 100, ROWS)
    full = pd.DataFrame({"x": x, "y": 2 + 3 * x + rng.normal(size=ROWS)})
    short = full.round(4)
    german = {"sep": ";", "decimal": ","}
    yield "clean, 4 decimals", short, {}, {}
    yield "clean, 17 digits", full, {}, {}
    yield "decimal commas, 4 decimals", short, german, {}
    yield "decimal commas, 17 digits", full, german, {}
    yield "CRLF", short, {"lineterminator": "\r\n"}, {}
    yield "a column of labels", short.assign(label=[f"site {i}" for i in range(ROWS)]), {}, {}
    times = pd.date_range("2024-01-01", periods=ROWS, freq="s")
    yield "timestamps", short.assign(x=times), {}, {"parse_dates": ["x"]}
    yield "1% of cells NA", short.mask(rng.random((ROWS, 2)) < 0.01), {"na_rep": "NA"}, {}


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, frame, written, extra in kinds_of_file():
            frame.to_csv(path, index=False, **written)
            options = {key: written[key] for key in ("sep", "decimal") if key in written} | extra
            readers = (partial(read_table, path), partial(pd.read_csv, path, **options))
            ours, theirs = np.min([[seconds(reader) for reader in readers] for _ in range(REPEATS)], axis=0)
            print(f"{name:28} {1000 * ours:5.0f} ms   pandas {1000 * theirs:5.0f} ms   {ours / theirs:.2f}×")


if __name__ == "__main__":
    main()
