"""File → Export, used with the mouse and the keyboard."""

import subprocess
import sys
from threading import Event

import pytest
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication

from likeline.document import edits
from likeline.document.document import SamplingSettings
from likeline.document.figure import FigureSettings
from likeline.storage import disk, examples
from likeline.ui.base.style import PRINT
from likeline.ui.export.dialog import FigureDialog
from likeline.ui.export.figure import Figure
from likeline.ui.export.formats import Size, svg
from likeline.ui.export.layouts import on_screen, subjects
from likeline.ui.pages.registry import PAGES
from tests.ui.exported import coloured, pixels, save_as, svg_text


def figure_dialog(app):
    app.keys("Ctrl+E")
    (dialog,) = [one for one in app.window.findChildren(FigureDialog) if one.isVisible()]
    return dialog


def save_figure(app, path):
    app.push("Save", figure_dialog(app))
    return save_as(app, path)


def copied_figure(app):
    QGuiApplication.clipboard().clear()
    app.keys("Ctrl+Shift+C")
    return QGuiApplication.clipboard().image()


def test_the_chosen_size_is_previewed_saved_and_remembered(app, tmp_path):
    dialog = figure_dialog(app)
    for box, value in zip(dialog.boxes, ("152.4", "50.8", "150"), strict=False):
        app.type(box, value)
    app.wait_until(lambda: "900 × 300 pixels" in dialog.summary.text())
    assert dialog.preview.image.width() / dialog.preview.image.height() == pytest.approx(3, abs=0.02)
    assert app.drawn(PRINT.likelihood, dialog.preview).any()
    app.push("Save", dialog)
    save_as(app, tmp_path / "fit.v2")
    for image in (QImage(str(tmp_path / "fit.v2.png")), copied_figure(app)):
        assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (900, 300, 150)


def test_another_tabs_plot_is_saved_in_the_chosen_format(app, tmp_path):
    app.panel("diagnostics")
    dialog = figure_dialog(app)
    app.choose(dialog.subject, "Q–Q")
    app.choose(dialog.format, "SVG")
    app.push("Save", dialog)
    save_as(app, tmp_path / "qq")
    text = svg_text((tmp_path / "qq.svg").read_bytes())
    assert "What Gaussian noise would give" in text
    assert "Least squares" not in text


def test_every_tabs_plots_say_in_a_figure_what_they_say_on_screen(launch):
    teaching = FigureSettings(teaching_marks=True)
    document = edits.with_display(examples.example("study").document(), show_my_line=True, figure=teaching)
    app = launch(edits.with_pages(document, sampling=SamplingSettings(count=50)))
    for tab in PAGES:
        app.panel(tab.name)
        app.settle()
        shown, together = on_screen(app.window), subjects(app.window)[:2]
        with Figure(max(together, key=lambda one: len(one.parts)).parts, app.editor.analysis) as figure:
            said = [sorted(plot.accessibleDescription() for plot in plots) for plots in (figure.plots, shown)]
            assert said[0] == said[1]
            text = svg_text(svg(figure.drawing(Size(338, 190))))
        names = [pane.labels.x for plot in shown for pane in plot.panes if pane.target]
        assert [name for name in names if name not in " ".join(text.split())] == []
        assert ("Newest sample" in text) == (tab.name == "sampling")


def test_a_figure_ignores_the_theme_the_pointer_and_the_selection(app):
    plain = copied_figure(app)
    app.window.prefer("theme", "dark")
    app.window.prefer("textSize", 1.6)
    app.keys("Ctrl+A")
    app.hover(app.pixel(3, 5))
    assert app.editor.selection.hovered == 2
    assert copied_figure(app) == plain
    assert coloured(pixels(plain), "#FFFFFF").mean() > 0.8


def test_a_figure_has_the_users_zoom(app, tmp_path):
    assert "3.0" not in svg_text(save_figure(app, tmp_path / "whole.svg").read_bytes()).split()
    app.wheel(app.pixel(3, 4), 8)
    assert "3.0" in svg_text(save_figure(app, tmp_path / "near.svg").read_bytes()).split()


def test_the_dialog_copies_too_and_cancelling_does_nothing(app):
    QGuiApplication.clipboard().clear()
    app.push("Close", figure_dialog(app))
    assert QGuiApplication.clipboard().image().isNull()
    app.window.activateWindow()
    app.settle()
    app.push("Copy", figure_dialog(app))
    assert QGuiApplication.clipboard().image().width() == 1890


def test_a_suffix_that_is_added_never_replaces_a_file_unasked(app, tmp_path):
    (old := tmp_path / "fit.png").write_bytes(b"precious")
    for answer, kept in (("Cancel", True), ("Replace", False)):
        save_figure(app, tmp_path / "fit")
        assert "would replace “fit.png”" in app.text("banner")
        assert old.read_bytes() == b"precious"
        app.push(answer, app.window.banner)
        assert (old.read_bytes() == b"precious") == kept
    assert QImage(str(old)).width() == 1890


def test_a_failure_is_a_sentence_and_leaves_nothing_behind(app, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (folder := tmp_path / "out").mkdir()
    monkeypatch.setattr("os.fsync", full)
    save_figure(app, folder / "fit.pdf")
    assert app.text("banner") == "“fit.pdf” could not be written: No space left on device."
    assert not list(folder.iterdir())


def test_the_window_works_during_a_slow_write_and_a_second_export_does_not_cancel_it(
    app, tmp_path, monkeypatch
):
    release, write = Event(), disk.write_atomically
    monkeypatch.setattr(disk, "write_atomically", lambda *what: (release.wait(30), write(*what)))
    monkeypatch.setattr(app, "settle", QApplication.processEvents)
    for name in ("one.svg", "two.svg"):
        dialog = figure_dialog(app)
        app.wait_until(lambda dialog=dialog: dialog.analysis is not None)
        app.push("Save", dialog)
        save_as(app, tmp_path / name)
        app.click(app.pixel(2.5 + len(app.fit.data) / 5, 3))
    assert app.fit.n == 7
    assert not list(tmp_path.glob("*.svg"))
    release.set()
    app.wait_until(lambda: len(list(tmp_path.glob("*.svg"))) == 2)
    assert "0.60 ± 0.28" in svg_text((tmp_path / "one.svg").read_bytes())


def test_starting_the_window_loads_no_export_code():
    code = "import sys, likeline.ui.shell.window; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert b"likeline.ui.export.menu" in loaded
    assert not {b"likeline.ui.export.figure", b"likeline.reports.scripts.script", b"pandas"} & set(loaded)


def test_teaching_marks_are_left_out_until_they_are_asked_for(app):
    def has_squares(image):
        return coloured(pixels(image), PRINT.tint(PRINT.least_squares, 0.2), 3).mean() > 0.004

    assert not has_squares(copied_figure(app))
    dialog = figure_dialog(app)
    assert not has_squares(dialog.preview.image)
    app.push("Teaching marks", dialog)
    app.wait_until(lambda: has_squares(dialog.preview.image))
    app.push("Copy", dialog)
    assert has_squares(QGuiApplication.clipboard().image())
