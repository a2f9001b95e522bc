"""File → Export. Whatever draws or words a result is imported when first used, to keep start-up quick."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from likeline.document.analysis import Analysis, analyse
from likeline.stats.outcome import Checkpoint
from likeline.ui.banner import Banner
from likeline.ui.commands import Command, Menu
from likeline.ui.editor import Editor
from likeline.ui.export.saving import Saver, in_background
from likeline.ui.plots.plot import Plot

if TYPE_CHECKING:
    from likeline.ui.export.formats import Size
    from likeline.ui.export.subjects import Subject

Result = TypeVar("Result")


class Exports:
    def __init__(self, window: QWidget, editor: Editor, banner: Banner) -> None:
        self._window, self._editor, self._banner = window, editor, banner
        self._saver = Saver(window, editor, banner)

    def menu(self) -> Menu:
        return Menu(
            "&Export",
            [
                Command("exportFigure", "&Figure…", self._choose_figure, ["Ctrl+E"], "As PNG, SVG or PDF"),
                Command("copyFigure", "&Copy the figure", self._copy_usual_figure, ["Ctrl+Shift+C"]),
            ],
        )

    def _exactly(self, done: Callable[[Analysis], object]) -> None:
        """What is on screen may be a draft, or may lag the document."""
        document, shown = self._editor.document, self._editor.analysis
        plots = [plot for plot in self._window.findChildren(Plot) if plot.isVisible()]

        def job(checkpoint: Checkpoint) -> Analysis:
            exact = analyse(document, shown, checkpoint)
            for plot in plots:
                checkpoint()
                plot.prepare(exact)
            return Analysis(document, exact.fitted)

        in_background(self._window, job, done)

    # Figures

    def _choose_figure(self) -> None:
        from likeline.ui.export.dialog import FigureDialog
        from likeline.ui.export.subjects import subjects

        dialog = FigureDialog(self._window, subjects(self._window))
        dialog.save_wanted.connect(self._save_figure)
        dialog.copy_wanted.connect(self._copy_figure)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
        self._exactly(lambda analysis: isValid(dialog) and dialog.take(analysis))

    def _save_figure(self, subject: "Subject", size: "Size", analysis: Analysis, suffix: str) -> None:
        from likeline.ui.export.figure import Figure
        from likeline.ui.export.formats import FORMATS, encoder

        def save(path: Path, agreed: Path) -> None:
            with Figure(subject.parts, analysis) as figure:
                self._saver.write({path: encoder(figure.drawing(size), path.suffix)}, [agreed])

        self._saver.ask_where(FORMATS[suffix], suffix, save, also=FORMATS)

    def _copy_figure(self, subject: "Subject", size: "Size", analysis: Analysis) -> None:
        from likeline.ui.export.figure import Figure
        from likeline.ui.export.formats import picture

        with Figure(subject.parts, analysis) as figure:
            QGuiApplication.clipboard().setImage(picture(figure.drawing(size)))
        self._editor.said.emit("Copied the figure.")

    def _copy_usual_figure(self) -> None:
        from likeline.ui.export.dialog import remembered_size
        from likeline.ui.export.subjects import subjects

        self._exactly(partial(self._copy_figure, subjects(self._window)[0], remembered_size()))
