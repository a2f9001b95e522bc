import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QStandardPaths
from PySide6.QtGui import QFileOpenEvent

from likeline.cli.main import main
from likeline.ui.base.preferences import state_folder
from likeline.ui.shell import alert, application, error_log


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_command_says_so_in_one_line():
    unwanted = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    done = subprocess.run(
        [sys.executable, "-m", "likeline"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "likeline fit" in done.stderr


def test_the_first_window_loads_no_heavy_library():
    script = """
import sys
from likeline.ui.shell.application import start_qt
application = start_qt()
from likeline.ui.shell.window import Window
window = Window()
window.show()
window.grab()
heavy = {"scipy", "pandas", "ziamath", "contourpy", "numpy.ma", "likeline.tables.cells.patterns"}
heavy |= {f"likeline.stats.{name}" for name in ("expression", "solvers.search", "inference.checks")}
heavy |= {"likeline.stats.inference.intervals"}
heavy |= {f"likeline.analysis.{name}" for name in ("groups", "comparison")}
heavy |= {f"likeline.ui.{name}" for name in ("export.figure", "lessons.bar", "pages.map", "pages.results")}
from PySide6 import QtCore
built = {"QXmlStreamReader"} & set(vars(QtCore))
print(window.editor.analysis.fit.n, *sorted(heavy & set(sys.modules)), *built)
import pyqtgraph
print("QXmlStreamReader" in dir(QtCore), pyqtgraph.QtCore.QXmlStreamReader is QtCore.QXmlStreamReader)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["8", "True", "True"], done.stderr


def started(tmp_path, sabotage, *arguments, **variables):
    """Run the command after some code that breaks it. Return the process and the log."""
    script = f"import sys\n{sabotage}\nfrom likeline.cli.main import main\nsys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    return done, (tmp_path / "home" / "likeline.log").read_text(encoding="utf-8")


SHOW_BOXES = """
import os, likeline.ui.shell.alert as alert
del os.environ["QT_QPA_PLATFORM"]
alert._show_box = lambda message: print("box:", message)
"""
BREAK_QT = """
class Broken:
    def find_spec(name, *_):
        if name == "PySide6":
            raise ImportError("DLL load failed while importing PySide6")
sys.meta_path.insert(0, Broken)
"""


def test_a_failure_to_load_qt_is_logged_and_shown_with_no_console(tmp_path):
    done, log = started(tmp_path, f"{SHOW_BOXES}{BREAK_QT}sys.stderr = None")
    assert done.returncode == 1 and "Traceback" in log and "PySide6" in log
    assert (
        done.stdout.startswith("box: Cannot start (ImportError: DLL load") and "likeline.log" in done.stdout
    )


def test_a_crash_leaves_its_stack_in_the_log(tmp_path):
    crash = "import os, likeline.ui.shell.application as a\ndef start_qt(): os.abort()\na.start_qt = start_qt"
    done, log = started(tmp_path, crash)
    assert done.returncode and "Fatal Python error" in log and "in start_qt" in log


def test_a_folder_that_takes_no_log_is_no_further_failure(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("a file, where the folder should be")
    assert error_log.write("details").startswith("The details could not be logged")


def test_wrong_usage_is_shown_with_no_console(monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM", raising=False)
    monkeypatch.setattr(sys, "stderr", None)
    monkeypatch.setattr(alert, "_show_box", (boxes := []).append)
    assert main(["fti", "data.csv"]) == 2 and "data.csv" in boxes[0]


@pytest.mark.parametrize(("system", "program"), [("darwin", "osascript"), ("linux", "kdialog")])
def test_without_qt_the_system_shows_the_message_as_plain_text(monkeypatch, system, program):
    monkeypatch.setitem(sys.modules, "PySide6.QtWidgets", None)
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(shutil, "which", lambda name: name != "zenity")
    commands = []
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
    alert._show_box('A "quoted" cause')
    assert [(command[0], command[-1]) for command in commands] == [(program, 'A "quoted" cause')]


def test_the_state_folder_is_where_qt_keeps_applications_data(qapp, monkeypatch):
    monkeypatch.delenv("LIKELINE_HOME")
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    assert state_folder() == Path(data, "Likeline")


@pytest.fixture
def tables(tmp_path):
    paths = [tmp_path / "one.csv", tmp_path / "two.csv"]
    for path in paths:
        path.write_text("a,b\n1,7\n2,8\n3,6\n")
    return paths


def test_of_two_files_dropped_on_the_icon_the_first_opens_and_that_is_said(app, tables, monkeypatch):
    monkeypatch.setattr(application, "run", lambda paths: app.window.files.start(*paths) or 0)
    assert main(list(map(str, tables))) == 0
    app.settle()
    assert app.fit.n == 3 and "Only “one.csv” is opened" in app.text("banner")


def test_a_document_sent_by_finder_before_there_is_a_window_opens(launch, qapp, tables, monkeypatch):
    monkeypatch.setattr(qapp, "_early", [])  # as at launch
    qapp.sendEvent(qapp, QFileOpenEvent(str(tables[0])))
    app = launch()
    app.window.files.start()
    app.settle()
    assert app.fit.n == 3
