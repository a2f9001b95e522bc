import threading

import pytest
from PySide6.QtCore import QObject

from likeline.analysis.analysis import SMALL, analyse
from likeline.document import edits
from likeline.stats.base.failure import FailureCode
from likeline.ui.session.scheduler import Preparations, Scheduler
from tests.stats.builders import drawn
from tests.ui.driver import points

NONE = Preparations((), ())


def document_of(n, **setup):
    sample = drawn("student-t:3", n)
    return points(sample.x[0], sample.y, **setup)


class Gate:
    """A view's preparation that holds the worker until it is opened."""

    def __init__(self):
        self.opened = threading.Event()

    def __call__(self, analysis):
        while not self.opened.wait(0.001):
            analysis.cancel()


@pytest.fixture
def scheduler(qtbot):
    parent = QObject()
    scheduler = Scheduler(document_of(5), parent)
    scheduler.seen = []
    scheduler.published.connect(lambda: scheduler.seen.append(scheduler.analysis))
    scheduler.rest = lambda: qtbot.waitUntil(lambda: not scheduler.busy, timeout=60_000)
    yield scheduler
    scheduler.shut_down()


def test_a_cheap_fit_is_exact_at_once(scheduler):
    scheduler.request(document_of(30), NONE, settle=True)
    (only,) = scheduler.seen
    assert only.fit.n == 30 and only.cache.final and not only.draft and not scheduler.busy


def test_a_search_shows_the_points_first_and_the_fresh_fit_after(scheduler):
    document = document_of(30, curve="a*x^b + c")
    scheduler.request(document, NONE, settle=True)
    assert scheduler.analysis.pending and len(scheduler.analysis.points.data) == 30
    scheduler.rest()
    assert scheduler.analysis.fit.parameters.tolist() == analyse(document).fit.parameters.tolist()


def test_the_fit_is_published_before_the_slow_views_are_ready(scheduler, qtbot):
    gate = Gate()
    scheduler.request(document_of(30, noise="huber"), Preparations((), (gate,)), settle=True)
    qtbot.waitUntil(lambda: len(scheduler.seen) == 2, timeout=60_000)
    assert scheduler.analysis.fit and scheduler.busy
    gate.opened.set()
    scheduler.rest()
    assert len(scheduler.seen) == 3


@pytest.mark.parametrize("n", [30, 2 * SMALL])
def test_a_late_result_never_replaces_a_newer_one(scheduler, n):
    gate, old = Gate(), document_of(n, noise="huber")
    new = edits.set_model(old, noise="laplace")
    scheduler.request(old, Preparations((gate,), ()), settle=True)
    scheduler.seen.clear()
    scheduler.request(new, NONE, settle=True)
    gate.opened.set()
    scheduler.rest()
    assert scheduler.analysis.fit.noise == new.model.noise
    assert all(analysis.document is new for analysis in scheduler.seen)


def test_a_slow_fit_withdraws_the_old_models_line(scheduler, qtbot):
    gate, old = Gate(), document_of(2 * SMALL)
    new = edits.set_model(old, noise="laplace")
    scheduler.show(analyse(old))
    scheduler.request(new, Preparations((gate,), ()), settle=True)
    assert scheduler.analysis.document is old  # for a moment, so that a quick fit causes no flicker
    qtbot.waitUntil(lambda: scheduler.analysis.pending)
    assert scheduler.analysis.document is new and scheduler.analysis.fit is None
    gate.opened.set()
    scheduler.rest()
    assert scheduler.analysis.fit.noise == new.model.noise


def test_a_stopped_fit_stays_stopped(scheduler):
    scheduler.request(document_of(30, curve="decay"), Preparations((Gate(),), ()), settle=True)
    scheduler.stop()
    scheduler.rest()
    assert scheduler.analysis.failure.code is FailureCode.STOPPED
    assert len(scheduler.analysis.points.data) == 30
