"""Pinned fits side by side, and the choice of a polynomial's degree."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

from likeline.analysis import pins
from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.reports.content import comparison_problem
from likeline.stats.base.failure import Failure
from likeline.text.numbers import UNDEFINED, number
from likeline.ui.controls.panel import Panel
from likeline.ui.gestures.base import EditingInput
from likeline.ui.plots.checks.degree_plot import DegreePlot, current_degree, degree_table
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, button, column, grid, label, row, say, shared
from likeline.ui.widgets.results_table import ResultsTable

_HEADINGS = (
    ("Fit", "Pinned fits keep the numbers that they had when they were pinned."),
    ("k", "How many numbers were estimated."),
    ("ℓ", "The log-likelihood. Greater is better, but more parameters always raise it."),
    ("AIC", "−2ℓ + 2k. Smaller is better."),
    ("BIC", "−2ℓ + k·log n. Smaller is better."),
)


class DegreeInput(EditingInput):
    def __init__(self, editor: Editor, plot: DegreePlot) -> None:
        super().__init__(editor)
        self._plot = plot
        plot.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def _take(self, degree: int) -> None:
        if self._plot.table is not None and degree in self._plot.table.degrees:
            self.editor.apply("Change degree", edits.set_model(self.editor.document, curve=f"poly:{degree}"))

    def begin(self, event: QMouseEvent) -> None:
        if not self._plot.message:
            self._take(round(self._plot.pane.x.value(event.position().x())))

    def nudge(self, across: int, up: int) -> bool:
        self._take((current_degree(self.editor.analysis) or 0) + (across > 0) - (across < 0))
        return True


class ComparePanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table, self.caveats, self.advice = (
            ResultsTable("Pinned fits"),
            label(wrap=True, muted=True),
            label(wrap=True, muted=True),
        )
        self.pin = button(
            "Pin this fit",
            editor.pin,
            "Keep it on the plot and in this table.",
        )
        self.unpin = button("Unpin", self._unpin, "Remove the selected pin, or else the newest.")
        self.plots = [
            DegreePlot("SSE: always falls", {"sse": "SSE"}, "least_squares", log=True),
            DegreePlot("Leave-one-out error", {"loocv_mse": "Leave-one-out error"}, "truth", log=True),
            DegreePlot("ℓ: always rises", {"log_likelihood": "ℓ"}, "likelihood"),
            DegreePlot("Penalised for size", {"aic": "AIC", "aicc": "AICc", "bic": "BIC"}, "truth"),
        ]
        cells = grid(1, 1)
        for place, plot in enumerate(self.plots):
            plot.input = DegreeInput(editor, self.watched(plot))
            cells.addWidget(plot, place // 2, place % 2)
        top = column(
            shared(row(self.advice, self.pin, self.unpin), 1), self.table, self.caveats, margin=6, spacing=4
        )
        self.setLayout(shared(column(boxed(top), boxed(cells), spacing=0), 0, 1))
        editor.watch(self)

    def _unpin(self) -> None:
        count, chosen = len(self.editor.document.pins), self.table.currentRow() - 1
        self.editor.apply(
            "Unpin a fit", pins.unpin(self.editor.document, chosen if 0 <= chosen < count else count - 1)
        )

    def prepare(self, analysis: Analysis) -> object:
        return analysis.points.checksum

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        fit, pinned = analysis.shown_fit, analysis.document.pins

        def scores(k: int | None, *values: float | None) -> list[str]:
            return [UNDEFINED if k is None else str(k), *(number(value, 5) for value in values)]

        now = scores(fit.k, fit.log_likelihood, fit.aic, fit.bic) if fit else [UNDEFINED] * 4
        rows = [[f"Now: {pins.model_title(analysis)}", *now]]
        problems: dict[str, list[str]] = {}
        for pin in pinned:
            problem = "The points are changing." if analysis.points_lag else comparison_problem(analysis, pin)
            rows.append(
                [
                    pin.label,
                    *([UNDEFINED] * 4 if problem else scores(pin.k, pin.log_likelihood, pin.aic, pin.bic)),
                ]
            )
            if problem:
                problems.setdefault(problem, []).append(pin.label.partition(":")[0])
        self.table.fill(_HEADINGS, rows, steady=steady)
        if steady:
            return
        self.table.setVisible(bool(pinned))
        say(
            self.caveats, "\n".join(f"{', '.join(labels)}: {problem}" for problem, labels in problems.items())
        )
        self.pin.setEnabled(self.editor.may_pin)
        self.unpin.setVisible(bool(pinned))
        table = degree_table(analysis)
        self.advice.setText(
            table.text
            if isinstance(table, Failure)
            else " ".join(["Click a degree to take it.", *(table.notes if table else ())])
        )
