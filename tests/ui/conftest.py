import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from tests.ui.driver import Driver


@pytest.fixture(scope="session")
def qapp():
    from likeline.ui.shell.application import start_qt

    return start_qt()


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Settings, autosaves and logs go to the test's folder."""
    monkeypatch.setenv("LIKELINE_HOME", str(tmp_path / "home"))


@pytest.fixture
def launch(qtbot):
    """Opens windows, and afterwards fails the test if a widget or a thread outlives them."""
    threads, drivers = set(threading.enumerate()), []
    before = set(QApplication.topLevelWidgets())

    def open_window(document=None, size=(1280, 720)):
        drivers.append(Driver(document, size))
        return drivers[-1]

    gc.disable()  # as in the application: Qt objects must not be collected on a worker
    yield open_window
    for driver in drivers:
        driver.discard()
    drivers.clear()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    assert not set(threading.enumerate()) - threads
    assert not set(QApplication.topLevelWidgets()) - before


@pytest.fixture
def app(launch):
    """The window on x = 1…5, y = 2, 4, 5, 4, 5, whose numbers are known."""
    from tests.ui.driver import points

    return launch(points([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]))
