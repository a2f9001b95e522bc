"""What other systems and screens do to the window, imitated from Qt's and CPython's sources."""

import ctypes
import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QFont, QFontDatabase, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QTabBar

from likeline.cli.main import main
from likeline.ui.base import desktop, style, workers
from likeline.ui.export import formats
from tests.ui.driver import NO_BUTTON, PLAIN


def on_screens(tmp_path, script, *screens):
    """Run a script with `app` open on these screens, and return the words that it prints."""
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    opening = (
        "from likeline.ui.shell.application import start_qt\nqt = start_qt()\nfrom tests.ui.driver import *"
    )
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            f"import os; here = os.getcwd(); os.chdir({str(tmp_path)!r})\n"
            f"import sys; sys.path.append(here)\n{opening}\n"
            f"app = Driver(size=(1203, 701))\n{script}\napp.discard()",
        ],
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("dpi", [120, 144])
def test_no_hairline_edges_a_plot_at_a_fractional_scale(tmp_path, dpi):
    script = """
darkest = 255
for step in range(4):
    app.window.resize(1203 + step, 701 + step)
    app.settle()
    image = app.window.grab().toImage()
    ratio = app.window.devicePixelRatio()
    for plot in filter(Plot.isVisible, app.window.findChildren(Plot)):
        for x, y in ((plot.width(), 4), (4, plot.height()), (0, 4), (4, 0)):
            at = (QPointF(plot.mapTo(app.window, QPoint(x, y))) * ratio).toPoint()
            near = [at + QPoint(i, j) for i in (-1, 0) for j in (-1, 0)]
            darkest = min(darkest, *(image.pixelColor(one).value() for one in near if image.valid(one)))
print(ratio, darkest)
"""
    screen = {"name": "laptop", "width": 2560, "height": 1440, "logicalDpi": dpi}
    ratio, darkest = map(float, on_screens(tmp_path, script, screen))
    assert ratio == dpi / 96 and darkest > 205  # no darker than a rule


def test_presenting_takes_its_type_from_the_screen_that_it_moves_to(tmp_path):
    script = """
app.keys("F5")
before = app.editor.style.em
app.window.windowHandle().setScreen(qt.screens()[1])
app.window.windowHandle().setGeometry(qt.screens()[1].geometry())
app.settle()
print(app.editor.style.em / before)
"""
    laptop = {"name": "laptop", "width": 1280, "height": 720}
    projector = {"name": "projector", "x": 1280, "width": 1920, "height": 1080}
    assert float(*on_screens(tmp_path, script, laptop, projector)) == pytest.approx(1.5)


def test_leaving_full_screen_by_the_systems_button_ends_present_mode(app):
    em = app.editor.style.em
    app.keys("F5")
    app.window.windowHandle().setWindowStates(
        Qt.WindowState.WindowMinimized | Qt.WindowState.WindowFullScreen
    )
    app.window.windowHandle().setWindowStates(Qt.WindowState.WindowFullScreen)
    app.settle()
    assert app.window.presenting
    app.window.windowHandle().setWindowStates(Qt.WindowState.WindowNoState)
    app.settle()
    assert not app.window.presenting and app.editor.style.em == em and app.window.menuBar().isVisible()
    assert not app.window.commands["present"].isChecked()


@pytest.mark.parametrize("sideways", [0, 120])
def test_a_wheel_event_with_no_vertical_movement_leaves_the_axes_free(app, sideways):
    at, before = app.pixel(3, 4), app.editor.document
    turn, phase = QPoint(sideways, 0), Qt.ScrollPhase.ScrollUpdate
    event = QWheelEvent(at, app.plot.mapToGlobal(at), QPoint(), turn, NO_BUTTON, PLAIN, phase, False)
    QApplication.sendEvent(app.plot.viewport(), event)
    app.settle()
    assert app.editor.document.viewport == before.viewport


def test_a_pinch_zooms_about_the_fingers(app):
    at, apart = app.pixel(2, 4), app.pixel(3, 4).x() - app.pixel(2, 4).x()
    in_window, device = app.plot.mapTo(app.window, at), QPointingDevice.primaryPointingDevice()
    places = (in_window, in_window, app.plot.mapToGlobal(at))
    pinch = QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, device, 2, *places, 0.1, QPointF())
    QApplication.sendEvent(app.window.windowHandle(), pinch)
    app.settle()
    assert (app.pixel(2, 4) - at).manhattanLength() < 1
    assert app.pixel(3, 4).x() - at.x() == pytest.approx(1.1 * apart, rel=0.01)


def test_a_worker_waits_while_a_frame_is_made(app, monkeypatch):
    steps = []

    def job(cancel):
        while True:
            cancel()
            steps.append(time.sleep(0.0005))

    monkeypatch.setattr(workers, "_LONGEST_PAUSE", 10)
    worker = workers.Worker(app.window)
    worker.submit(job, print)
    app.wait_until(lambda: steps)
    during = []

    def slow_drag(_):
        before = len(steps)
        time.sleep(0.03)
        during.append(len(steps) - before)

    monkeypatch.setattr(app.plot.input, "drag", slow_drag)
    app.move(app.pixel(3, 4))
    done = len(steps)
    app.wait_until(lambda: len(steps) > done + 2)
    worker.shut_down()
    assert during in ([0], [1])


# Windows


@pytest.fixture
def windows(qapp, monkeypatch):
    """Stand in for Windows's libraries, and afterwards undo what the application set."""
    system = SimpleNamespace(periods=[], window_colour=0)
    libraries = SimpleNamespace(
        winmm=SimpleNamespace(timeBeginPeriod=system.periods.append),
        user32=SimpleNamespace(GetSysColor=lambda _: system.window_colour),
    )
    monkeypatch.setattr(ctypes, "windll", libraries, raising=False)
    monkeypatch.setattr(
        desktop, "sys", SimpleNamespace(platform="win32", setswitchinterval=sys.setswitchinterval)
    )
    interval, font = sys.getswitchinterval(), qapp.font()
    yield system
    sys.setswitchinterval(interval)
    qapp.setFont(font)


def test_on_windows_threads_switch_after_a_wait_that_is_not_rounded_to_nothing(qapp, windows):
    desktop.adapt(qapp)
    assert round(sys.getswitchinterval() * 1e6) // 1000 == 1 and windows.periods == [1]


def test_a_system_font_that_is_not_installed_gives_way_to_a_sans_serif(qapp, windows):
    qapp.setFont(QFont("MS Shell Dlg"))
    desktop.adapt(qapp)
    family = qapp.font().family()
    assert family in QFontDatabase.families() and (family in desktop._SANS_SERIF or family.endswith(" Sans"))


@pytest.mark.parametrize(("colour", "paper"), [(0x202020, "#000000"), (0xEFFAFF, "#FFFFFF")])
def test_a_contrast_theme_is_followed_as_it_is_switched_on(app, windows, monkeypatch, colour, paper):
    windows.window_colour = colour
    monkeypatch.setattr(desktop, "wants_contrast", lambda: True)
    desktop.accessibility().contrastPreferenceChanged.emit(Qt.ContrastPreference.HighContrast)
    app.settle()
    assert app.editor.style.weight > 1 and app.drawn(paper, tolerance=0).mean() > 0.5


@pytest.mark.parametrize(("percent", "scale"), [(None, 1.0), (130, 1.3), (225, 1.6)])
def test_the_systems_text_size_holds_until_one_is_chosen(launch, windows, monkeypatch, percent, scale):
    registry = type("Registry", (desktop.QSettings,), {"value": lambda *_: percent})
    monkeypatch.setattr(desktop, "QSettings", registry)
    app = launch()
    assert app.editor.style.scale == scale
    app.menu("Text size", "Normal")
    assert launch().editor.style.scale == 1.0


def test_piped_json_survives_powershells_code_page(tmp_path, capsys):
    (table := tmp_path / "table.csv").write_text("время,σ 𝑦\n1,2\n2,4\n3,5\n", encoding="utf-8")
    assert main(["fit", str(table), "--json"]) == 0
    report = json.loads(capsys.readouterr().out.encode().decode("cp437"))
    assert (report["x"], report["y"]) == (["время"], "σ 𝑦")


# macOS


def test_no_menu_is_empty_before_it_is_opened(app):
    menus = app.window.commands.menus.values()
    assert all(any(not action.isSeparator() for action in menu.actions()) for menu in menus)
    assert "…" not in [action.text() for action in app.entries("Examples")]


def test_on_macos_paste_and_select_all_take_the_names_that_give_them_their_roles(launch, monkeypatch):
    monkeypatch.setattr("likeline.ui.base.commands.sys", SimpleNamespace(platform="darwin"))
    actions = launch().window.findChildren(QAction)
    named = {
        one.text()
        for one in actions
        if one.objectName() and one.menuRole() == QAction.MenuRole.TextHeuristicRole
    }
    assert {"Paste", "Select All"} <= named


def test_tab_reaches_the_toolbar_and_the_tabs_whatever_the_system_prefers(app, qapp):
    qapp.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusTextControls)
    desktop.adapt(qapp)
    reached = []
    for _ in range(45):
        app.window.focusNextChild()
        reached.append(QApplication.focusWidget())
    assert any(isinstance(widget, QTabBar) for widget in reached)
    assert any(app.window.toolbar.isAncestorOf(widget) for widget in reached)


@pytest.mark.parametrize(
    ("family", "css"), [(".AppleSystemUIFont", "Helvetica Neue"), ("Source Sans 3", "'Source Sans 3'")]
)
def test_an_svg_names_its_font_in_valid_css(qapp, monkeypatch, family, css):
    monkeypatch.setattr(style, "QGuiApplication", SimpleNamespace(font=lambda: QFont(family)))

    def paint(painter):
        painter.setFont(style._font.__wrapped__(13, False, True))
        painter.drawText(10, 20, "text")

    content = formats.svg(formats.Drawing("", formats.Size(100, 100), paint)).decode()
    assert f'font-family="{css}, sans-serif"' in content and "AppleSystem" not in content
