import threading

import pytest

from likeline.ui.base.workers import Worker


@pytest.fixture
def worker(qtbot):
    worker = Worker()
    yield worker
    worker.shut_down()


class Held:
    """A job that runs until it is let go, checking for cancellation or not."""

    def __init__(self, result, checks=True):
        self.result, self.checks = result, checks
        self.started, self.go, self.finished = threading.Event(), threading.Event(), False

    def __call__(self, cancel):
        self.started.set()
        while not self.go.wait(0.001):
            if self.checks:
                cancel()
        self.finished = True
        return self.result


def test_a_job_runs_off_the_windows_thread_and_is_delivered_on_it(worker, qtbot):
    seen = []
    worker.submit(lambda _: threading.get_ident(), lambda ran: seen.extend([ran, threading.get_ident()]))
    assert worker.busy and not seen
    qtbot.waitUntil(lambda: not worker.busy)
    assert seen[0] != seen[1] == threading.get_ident()


@pytest.mark.parametrize("checks", [True, False])
def test_an_interrupted_job_is_never_delivered_even_if_it_finishes(worker, qtbot, checks):
    seen, old = [], Held("old", checks)
    worker.submit(old, seen.append)
    assert old.started.wait(10)
    worker.submit(lambda _: "new", seen.append)
    if not checks:
        old.go.set()
    qtbot.waitUntil(lambda: not worker.busy)
    assert (seen, old.finished) == (["new"], not checks)


def test_without_interrupting_the_running_job_and_the_newest_are_delivered_in_order(worker, qtbot):
    seen, running = [], Held("running")
    worker.submit(running, seen.append)
    for name in ("passed over", "newest"):
        worker.submit(lambda _, name=name: name, seen.append, interrupt=False)
    running.go.set()
    qtbot.waitUntil(lambda: not worker.busy)
    assert seen == ["running", "newest"]


def test_cancelling_drops_a_result_that_is_already_on_its_way(worker, qtbot):
    seen, before = [], set(threading.enumerate())
    worker.submit(lambda _: "late", seen.append)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    worker.submit(lambda _: "waiting", seen.append, interrupt=False)
    worker.cancel()
    qtbot.waitUntil(lambda: not worker.busy)
    assert seen == []


def test_an_exception_is_raised_on_the_windows_thread_and_the_worker_goes_on(worker, qtbot):
    seen = []
    with qtbot.captureExceptions() as raised:
        worker.submit(lambda _: 1 / 0, seen.append)
        qtbot.waitUntil(lambda: not worker.busy)
    worker.submit(lambda _: "next", seen.append)
    qtbot.waitUntil(lambda: not worker.busy)
    assert ([kind for kind, *_ in raised], seen) == ([ZeroDivisionError], ["next"])


def test_shutting_down_leaves_no_thread(worker):
    before, job = set(threading.enumerate()), Held(None)
    worker.submit(job, print)
    assert job.started.wait(10)
    worker.shut_down()
    assert set(threading.enumerate()) == before and not job.finished
