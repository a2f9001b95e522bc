"""Repeated sampling against a loop of np.polyfit: python -m tests.benchmarks.sampling"""

import gc
import os
import tempfile
import time
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.registry import parse_curve
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model
from likeline.stats.noise.registry import noise_choices
from likeline.stats.simulation.sources import Experiment

X = np.linspace(0, 3, 30)
COUNT = 10_000


def seconds_per_sample(noise, count):
    """Drawing included, and with intervals."""
    model = Model(parse_curve("line"), noise)
    form = model.curve.bind(Dataset((X,), X), {})
    truth = FittedCurve(form, form.from_parameters(np.array([-1.0, 0.8])), model.link_for(form))
    return min(repeat(lambda: Experiment(truth, model, 0.3, (X,), 1).run(count), number=1, repeat=5)) / count


def window_stalls(noise):
    """The seconds between a 1 ms timer's ticks, from the click to the last sample."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from tests.ui.driver import Driver, points

    y = np.random.default_rng(1).normal(0.8 * X - 1, 0.3)
    app = Driver(points(X, y, noise=noise))
    panel, loop = app.panel("sampling"), QEventLoop()
    ticks = [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if not panel.runner.running:
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    panel.draws[-1].click()
    loop.exec()
    timer.stop()
    assert len(panel.runner.run.results) == COUNT
    app.discard()
    return np.diff(ticks)


def main():
    drawn = np.random.default_rng(1).normal(0.8 * X - 1, 0.3, (COUNT, len(X)))
    loop = min(repeat(lambda: [np.polyfit(X, y, 1) for y in drawn], number=1, repeat=5)) / COUNT
    print(f"np.polyfit loop: {loop * 1e6:.1f} µs a sample")
    for noise in noise_choices():
        ours = seconds_per_sample(noise, COUNT if noise.quadratic else 300)
        print(f"{noise.spec}: {ours * 1e6:.1f} µs a sample, {loop / ours:.2f}× the loop's speed")
    from likeline.ui.shell.application import start_qt

    application = start_qt()
    gc.disable()  # as in the application
    for noise in ("gaussian", "student-t:4"):
        stalls = window_stalls(noise)
        print(
            f"{COUNT:,} {noise} samples in the window ({application.platformName()}): {stalls.sum():.1f} s, "
            f"longest stall {stalls.max() * 1e3:.0f} ms"
        )


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with threadpool_limits(1), tempfile.TemporaryDirectory() as home:
        os.environ["LIKELINE_HOME"] = home
        main()
