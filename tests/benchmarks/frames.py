"""One drag frame: mouse event → refit → every visible view painted, in a 1600×900 window.

python packaging/dev.py bench frames [GROUP ...]
"""

import gc
import os
import sys
import tempfile
import time
from dataclasses import replace

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["LIKELINE_HOME"] = tempfile.mkdtemp()

import numpy as np
from PySide6.QtCore import QEvent, QPointF

from likeline.document import edits
from likeline.document.document import Display, Variables, Viewport
from likeline.document.table import DataTable
from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.named import NAMED_CURVES
from likeline.stats.curves.registry import parse_curve
from likeline.stats.noise.registry import noise_choices, parse_noise
from likeline.ui.pages.registry import PAGES
from likeline.ui.shell.application import start_qt
from tests.benchmarks.stock import StockWindow
from tests.ui.driver import LEFT, NO_BUTTON, Driver, mouse, points

SIZE, FRAMES, ROUNDS = (1600, 900), 40, 5
TRUE = {
    "A": 3,
    "k": 0.3,
    "tau": 4,
    "c": 1,
    "a": 2,
    "b": 0.7,
    "L": 6,
    "x0": 5,
    "V_max": 8,
    "K_m": 2,
    "mu": 5,
    "w": 1.2,
    "T": 3,
    "phi": 0.4,
    "A_fast": 6,
    "tau_fast": 0.6,
    "A_slow": 4,
    "tau_slow": 5,
    "bottom": 1,
    "top": 6,
    "EC50": 4,
    "logEC50": 5,
    "hill": 2,
}
application = start_qt()


def made_up(n, curve="line", noise="gaussian", panel="curves", my_line=False, groups=0, **setup):
    rng = np.random.default_rng(n)
    x = rng.uniform(0.2, 10, n)
    mean = 2 + 0.5 * x
    if curve in NAMED_CURVES:
        form = parse_curve(curve).bind(Dataset((x,), x), {})
        mean = form.values(np.array([TRUE[name] for name in form.names], float), (x,))
    model = parse_noise(noise)
    if noise == "binomial":
        trials = np.full(n, 20)
        columns = {"x": x, "y": rng.binomial(trials, model.link.mean(0.35 * x - 1.5)), "trials": trials}
        document = points([], [], display=Display(show_my_line=my_line), noise=noise)
        document = replace(document, table=DataTable.from_values(columns), variables=Variables(trials=2))
    else:
        mean = model.link.mean(0.35 * x - 1.5) if model.discrete else mean
        drawn = parse_noise("negative-binomial:4") if noise == "negative-binomial" else model
        y = drawn.draw(rng, mean, 0.15 * mean.std() + 0.3)
        document = points(x, y, display=Display(show_my_line=my_line), curve=curve, noise=noise, **setup)
    if groups:
        table = DataTable.from_values(
            {"x": x, "y": y + np.arange(n) % groups, "group": np.arange(n) % groups}
        )
        document = edits.with_variables(replace(document, table=table), group=2)
    return replace(document, viewport=Viewport(panel=panel))


def timed(widget, start, sway=(25, 45)):
    """Milliseconds of the window's thread for each frame of a drag in a small loop."""
    times = []
    for frame in range(FRAMES):
        at = QPointF(start) + QPointF(sway[0] * np.sin(frame / 5 + 1), sway[1] * np.sin(frame / 7 + 0.5))
        began = time.thread_time()
        mouse(widget, QEvent.Type.MouseMove, at, NO_BUTTON, LEFT)
        for _ in range(2):  # stock pyqtgraph's scene turns its dirty items into a repaint one pass later
            application.processEvents()
        times.append(time.thread_time() - began)
    return [1000 * seconds for seconds in times[5:]]


def stock_frames():
    document = made_up(30)
    window = StockWindow(*(column.base for column in document.table.columns))
    window.resize(*SIZE)
    window.show()
    times = timed(window.viewport(), QPointF(400, 300))
    window.close()
    return times


def our_frames(document, grab):
    app = Driver(document, SIZE)
    widget, sway = app.plot, (25, 45)
    if grab == "point":
        sample = app.editor.analysis.points.data
        middle = int(np.abs(sample.x[0] - 5).argmin())
        start = app.pixel(sample.x[0][middle], sample.y[middle])
    elif grab == "my line":
        at = app.plot.handle_places()[-1:]
        start = app.pixel(at[0], app.editor.analysis.my_line((at,))[0])
    else:
        widget, sway = app.control("prior").strength.bar, (60, 0)
        start = QPointF(app.slider_place(widget))
    before = app.editor.document
    assert app.fit is not None, app.editor.analysis.failure
    app.press(start, widget)
    times = timed(widget, start, sway)
    moved = {"point": "table", "my line": "my_line", "λ": "model"}[grab]
    assert getattr(app.editor.document, moved) != getattr(before, moved), "the drag missed"
    app.release(start, widget)
    app.discard()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return times


def case(n, grab="point", **options):
    return lambda: our_frames(made_up(n, my_line=grab == "my line", **options), grab)


def with_x_errors(n, **options):
    def run():
        document = edits.add_column(edits.add_column(made_up(n, **options), "dy", 0.5), "dx", 0.25)
        return our_frames(edits.with_variables(document, errors=2, x_errors=3), "point")

    return run


NOISES = [noise.spec for noise in noise_choices()]
# The first case of a group is what the others are measured against.
GROUPS = {
    "small": {
        "stock pyqtgraph, 30 points": stock_frames,
        "a point, 30 points": case(30),
        "my line, 30 points": case(30, "my line"),
    },
    "pages": {f"{page.title}, 30 points": case(30, panel=page.name) for page in PAGES},
    "groups": {
        "a point, 30 points": case(30),
        "3 groups, 30 points": case(30, groups=3),
        "3 groups sharing a slope, 30 points": case(30, groups=3, shared=("slope",)),
        "3 groups, 10⁶ points": case(10**6, groups=3),
    },
    "assumptions": {
        "Gaussian, 30 points": case(30),
        "errors in x": with_x_errors(30),
        "σ grows by a fitted power": case(30, sigma_power="fit"),
        "shared noise": case(30, rho="fit"),
        "binomial": case(30, noise="binomial"),
        "negative binomial": case(30, noise="negative-binomial"),
    },
    "assumptions, decay": {
        "Gaussian, 30 points": case(30, curve="decay"),
        "errors in x": with_x_errors(30, curve="decay"),
        "σ grows by a fitted power": case(30, curve="decay", sigma_power="fit"),
        "shared noise": case(30, curve="decay", rho="fit"),
    },
    "assumptions, large": {
        "Gaussian, 10⁶ points": case(10**6),
        "errors in x": with_x_errors(10**6),
        "σ grows by a fitted power": case(10**6, sigma_power="fit"),
        "shared noise": case(10**6, rho="fit"),
    },
    "grouped formula": {
        "a decay, 30 points": case(30, curve="decay"),
        "3 groups of it, 30 points": case(30, curve="decay", groups=3),
        "with a bound reached, 30 points": case(30, curve="decay", bounds=(("tau", None, 1.0),)),
    },
    "large": {
        "a point, 30 points": case(30),
        "a point, 100,000 points": case(10**5),
        **{
            f"{grab}, 10⁶ points, {name}": case(10**6, grab, **{kind: name})
            for kind, name in [
                ("curve", "line"),
                ("curve", "poly:5"),
                ("curve", "decay"),
                *(("noise", spec) for spec in NOISES[1:]),
            ]
            for grab in ("point", "my line")[: 1 if name in ("decay", "bernoulli", "binomial") else 2]
        },
    },
    "noise": {f"{spec}, 200 points": case(200, noise=spec) for spec in NOISES},
    "map": {f"{spec}, 200 points, map showing": case(200, noise=spec, panel="map") for spec in NOISES},
    "curves": {f"{spec}, 200 points": case(200, curve=spec) for spec in ("line", "poly:10", *NAMED_CURVES)},
    "prior": {
        "a point, line, 200 points": case(200),
        **{
            f"λ, {spec}, degree 12": case(200, "λ", curve="poly:12", prior=spec, panel="prior")
            for spec in ("ridge:0.01", "lasso:0.1")
        },
    },
}


def main():
    gc.disable()
    for name in sys.argv[1:] or GROUPS:
        medians = {label: [] for label in GROUPS[name]}
        for _ in range(ROUNDS):  # interleaved, and the quickest counts, so that a busy spell decides nothing
            for label, run in GROUPS[name].items():
                medians[label].append(np.median(run()))
                gc.collect()
        first = min(next(iter(medians.values())))
        for label, found in medians.items():
            ratio = min(found) / first
            against = f"{1 / ratio:.1f}× faster" if ratio < 0.5 else f"{ratio:.2f}×"
            print(f"{label:44} {min(found):6.1f} ms  {against}", flush=True)
        print()


if __name__ == "__main__":
    main()
