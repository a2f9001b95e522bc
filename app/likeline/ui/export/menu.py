"""File → Export. Whatever draws or words a result is imported when first used, to keep start-up quick."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from likeline.analysis.analysis import Analysis, analyse
from likeline.stats.base.failure import CancelCheck, Failure
from likeline.ui.base.commands import Command, Keys, Menu
from likeline.ui.gestures.viewing import look
from likeline.ui.plots.core.plot import Plot
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.banner import Banner
from likeline.ui.widgets.export_saver import Content, Saver, in_background
from likeline.ui.widgets.number_box import decimal_mark

if TYPE_CHECKING:
    from likeline.reports.content import ReportContent, ReportTable
    from likeline.ui.export.formats import Drawing, Size
    from likeline.ui.export.layouts import FigureLayout

Result = TypeVar("Result")


class Exports:
    def __init__(self, window: QWidget, editor: Editor, banner: Banner) -> None:
        self._window, self._editor, self._banner = window, editor, banner
        self._saver = Saver(window, editor, banner)

    def _of_fit(self, name: str, text: str, run: Callable[[], None], tip: str = "", *keys: Keys) -> Command:
        editor = self._editor
        return Command(
            name, text, run, keys, tip, lambda: editor.analysis.pending or bool(editor.analysis.fit)
        )

    def print_command(self) -> Command:
        return self._of_fit(
            "print", "&Print the report…", self._print_report, "", QKeySequence.StandardKey.Print
        )

    def menu(self) -> Menu:
        def asking(kind: str, ending: str, save: Callable[[Path, Path], None]) -> Callable[[], None]:
            return partial(self._saver.ask_where, kind, ending, save)

        of_fit = self._of_fit
        report = asking("PDF report", "-report.pdf", self._save_report)
        points = asking("CSV table", "-points.csv", self._save_points)
        python = asking("Python script", "-fit.py", self._save_script)
        r = asking("R script", "-fit.R", self._save_script)
        as_text = partial(self._copy_equation, latex=False)
        as_latex = partial(self._copy_equation, latex=True)
        return Menu(
            "&Export",
            [
                Command("exportFigure", "&Figure…", self._choose_figure, ["Ctrl+E"], "As PNG, SVG or PDF"),
                of_fit("exportReport", "&Report…", report, "The figure, the results and the method, as PDF"),
                Command("exportPoints", "&Points table…", points, [], "Every row with its residual, as CSV"),
                None,
                of_fit("exportPython", "P&ython script…", python, "Repeats this fit"),
                of_fit("exportR", "R &script…", r, "Repeats this fit"),
                None,
                Command("copyFigure", "&Copy the figure", self._copy_usual_figure, ["Ctrl+Shift+C"]),
                of_fit("copyResults", "Copy resul&ts", self._copy_results, "As a table", "Ctrl+Shift+R"),
                of_fit("copyResultsLatex", "Copy results as LaTe&X", partial(self._copy_markup, "latex")),
                of_fit(
                    "copyResultsMarkdown", "Copy results as &Markdown", partial(self._copy_markup, "markdown")
                ),
                of_fit("copyEquation", "Copy the &equation", as_text),
                of_fit("copyLatex", "Copy the equation as &LaTeX", as_latex),
            ],
        )

    def _exactly(
        self, make: Callable[[Analysis], Result | Failure], done: Callable[[Result], object]
    ) -> None:
        """Run `make` on a worker, on the exact analysis: the one on screen may be a draft, or may lag."""
        document, shown = self._editor.document, self._editor.analysis

        def job(cancel: CancelCheck) -> Result | Failure:
            return make(analyse(document, shown, cancel))

        def finish(result: Result | Failure) -> None:
            self._editor.said.emit("")
            if isinstance(result, Failure):
                self._banner.notify(f"There is no fit to export. {result.text}")
            else:
                done(result)

        self._editor.said.emit("Preparing the export…")
        in_background(self._window, job, finish)

    # Figures

    def _ready_to_draw(self, done: Callable[[Analysis], object]) -> None:
        plots = [plot for plot in self._window.findChildren(Plot) if plot.isVisible()]

        def prepare(analysis: Analysis) -> Analysis:
            for plot in plots:
                analysis.cancel()
                plot.prepare(analysis)
            return analysis

        self._exactly(prepare, done)

    def _choose_figure(self) -> None:
        from likeline.ui.export.dialog import FigureDialog
        from likeline.ui.export.layouts import subjects

        on_screen = partial(look, self._editor, self._window.findChildren(DataPlot)[0])
        dialog = FigureDialog(self._window, subjects(self._window), self._editor, on_screen)
        dialog.print_wanted.connect(self._print_figure)
        dialog.save_wanted.connect(self._save_figure)
        dialog.copy_wanted.connect(self._copy_figure)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
        self._ready_to_draw(lambda analysis: dialog.take(analysis) if isValid(dialog) else None)

    def _save_figure(self, subject: "FigureLayout", size: "Size", analysis: Analysis, suffix: str) -> None:
        from likeline.ui.export.figure import Figure
        from likeline.ui.export.formats import FORMATS, encoder

        def save(path: Path, agreed: Path) -> None:
            with Figure(subject.parts, analysis) as figure:
                self._saver.write({path: encoder(figure.drawing(size), path.suffix)}, [agreed])

        self._saver.ask_where(FORMATS[suffix], suffix, save, also=FORMATS)

    def _copy_figure(self, subject: "FigureLayout", size: "Size", analysis: Analysis) -> None:
        from likeline.ui.export.figure import Figure
        from likeline.ui.export.formats import picture

        with Figure(subject.parts, analysis) as figure:
            QGuiApplication.clipboard().setImage(picture(figure.drawing(size)))
        self._editor.said.emit("Copied the figure.")

    def _copy_usual_figure(self) -> None:
        from likeline.ui.export.dialog import remembered_size
        from likeline.ui.export.layouts import subjects

        self._ready_to_draw(partial(self._copy_figure, subjects(self._window)[0], remembered_size()))

    def _print_figure(self, subject: "FigureLayout", size: "Size", analysis: Analysis) -> None:
        from likeline.ui.export.figure import Figure

        @contextmanager
        def pages() -> "Iterator[list[Drawing]]":
            with Figure(subject.parts, analysis) as figure:
                yield [figure.drawing(size)]

        self._print(pages)

    def _print_report(self) -> None:
        from likeline.ui.export.pdf_report import prepare_report, report_pages

        self._exactly(
            lambda analysis: analysis.failure or prepare_report(analysis),
            lambda prepared: self._print(partial(report_pages, *prepared)),
        )

    def _print(self, pages: "Callable[[], AbstractContextManager[list[Drawing]]]") -> None:
        from likeline.ui.export.printing import ask_and_print

        ask_and_print(self._window, pages, self._banner.notify)

    # Words and numbers

    def _save_report(self, path: Path, agreed: Path) -> None:
        from likeline.ui.export.pdf_report import prepare_report, report_pdf

        def save(prepared: "tuple[Analysis, ReportContent]") -> None:
            content = report_pdf(*prepared)
            self._saver.write({path: lambda: content}, [agreed])

        self._exactly(lambda analysis: analysis.failure or prepare_report(analysis), save)

    def _save_points(self, path: Path, agreed: Path) -> None:
        from likeline.reports.points_csv import points_csv

        def files(analysis: Analysis) -> dict[Path, Content]:
            return {path: partial(points_csv, analysis)}

        self._exactly(files, partial(self._saver.write, agreed=[agreed]))

    def _save_script(self, path: Path, agreed: Path) -> None:
        from likeline.reports.scripts.script import python_script, r_script

        def files(analysis: Analysis) -> dict[Path, Content] | Failure:
            if analysis.failure:
                return analysis.failure
            beside = path.with_name(f"{path.stem}-data.csv")
            script = (python_script if path.suffix.lower() == ".py" else r_script)(analysis, beside.name)
            # The data goes first, so that a failure leaves no script without it.
            data: dict[Path, Content] = {} if script.data is None else {beside: partial(iter, script.data)}
            return {**data, path: script.text.encode}

        self._exactly(files, partial(self._saver.write, agreed=[agreed]))

    def _copy_text(self, word: Callable[[Analysis], str], what: str) -> None:
        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._editor.said.emit(f"Copied {what}.")

        self._exactly(lambda analysis: analysis.failure or word(analysis), copy)

    def _copy_equation(self, *, latex: bool) -> None:
        from likeline.ui.export.equations import best_equation, best_latex

        self._copy_text(best_latex if latex else best_equation, "the equation")

    def _copy_markup(self, language: str) -> None:
        from likeline.reports.results_table import results_latex, results_markdown

        self._copy_text(results_latex if language == "latex" else results_markdown, "the results")

    def _copy_results(self) -> None:
        from likeline.reports.results_table import as_html, as_tabs, results_cells

        def copy(table: "ReportTable") -> None:
            content = QMimeData()
            content.setText(as_tabs(table))
            content.setHtml(as_html(table))
            QGuiApplication.clipboard().setMimeData(content)
            self._editor.said.emit("Copied the results. Paste them into a document or a spreadsheet.")

        mark = decimal_mark()
        self._exactly(lambda analysis: analysis.failure or results_cells(analysis, mark), copy)
