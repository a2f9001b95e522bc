"""Pinned fits side by side, and the choice of a polynomial's degree."""

import textwrap
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QInputDialog

from likeline.analysis import comparison, pins
from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.document import Pin
from likeline.reports.content import comparison_problem
from likeline.reports.statistics import score_text
from likeline.stats.base.failure import Failure
from likeline.stats.curves.registry import Polynomial
from likeline.stats.inference.nested import NestedTest
from likeline.text.escaping import one_line
from likeline.text.numbers import UNDEFINED, with_error
from likeline.ui.base.style import Style
from likeline.ui.controls.panel import Panel, scrolling
from likeline.ui.gestures.base import EditingInput
from likeline.ui.plots.checks.degree_plot import DegreePlot, current_degree, degree_table
from likeline.ui.plots.core.plot import no_fit
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, button, column, flow, grid, label, row, say, shared
from likeline.ui.widgets.results_table import ResultsTable

_SCORES = (
    ("k", "How many numbers were estimated."),
    ("ℓ", "The log-likelihood. Greater is better, but more parameters always raise it."),
    ("AIC", "−2ℓ + 2k. Smaller is better."),
    ("ΔAIC", "How far its AIC is above the best here. Under 2 is about as good, and over 10 far worse."),
    ("BIC", "−2ℓ + k·log n. Smaller is better."),
)
_INVITATION = "Pin this fit, then change the curve or the noise to see the two side by side."


def _verdict(pin: Pin, is_smaller: bool, test: NestedTest, level: float) -> str:
    """Return the nested test of a pin against the present fit in words, judged at the confidence level."""
    extra = f"{'this fit' if is_smaller else 'the pin'}’s extra parameter{'s' * (test.extra > 1)}"
    finding = "The data call for" if test.p_value < 1 - level else "The data do not call for"
    return f"Against “{pin.label}”: {comparison.nested_text(test)}. {finding} {extra}."


def _table(fits: Sequence[Pin], comparable: Sequence[bool]) -> tuple[list[list[str]], list[str]]:
    """Return a row for each estimate and score, with a cell for each fit, and what each row means."""
    estimates = [
        {name: with_error(value, error) for name, value, error in pins.estimates(one)} for one in fits
    ]
    names = list(dict.fromkeys(name for one in estimates for name in one))
    least = min(
        (one.aic for one, ok in zip(fits, comparable, strict=True) if ok and one.aic is not None), default=0.0
    )
    scores = [
        [
            UNDEFINED if one.k is None else str(one.k),
            score_text(one.log_likelihood),
            score_text(one.aic),
            UNDEFINED if one.aic is None else f"{one.aic - least:,.1f}",
            score_text(one.bic),
        ]
        if ok
        else [UNDEFINED] * len(_SCORES)
        for one, ok in zip(fits, comparable, strict=True)
    ]
    rows = [[name, *(one.get(name, "") for one in estimates)] for name in names]
    rows += [[name, *(one[place] for one in scores)] for place, (name, _) in enumerate(_SCORES)]
    return rows, [f"{name} ± one standard error." for name in names] + [meaning for _, meaning in _SCORES]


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
    slow = True

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table, self.tests = ResultsTable("Pinned fits"), label(wrap=True)
        self.caveats, self.invitation, self.advice = (label(wrap=True, muted=True) for _ in range(3))
        self.tests.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.pin = button("Pin this fit", editor.pin, "Keep it on the plot and in this table.")
        self.rename = button("Rename…", self._rename, "Rename the selected pin, or else the newest.")
        self.unpin = button("Unpin", self._unpin, "Remove the selected pin, or else the newest.")
        self.table.horizontalHeader().sectionDoubleClicked.connect(self._rename)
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
        self._degrees = boxed(shared(column(row(self.advice, margin=6), cells, spacing=0), 0, 1))
        self._degrees.hide()
        buttons = flow(self.pin, self.rename, self.unpin)
        top = column(buttons, self.invitation, self.table, self.tests, self.caveats, margin=6)
        content = shared(column(top, self._degrees, None, spacing=0), 0, 1000)
        self.setLayout(column(scrolling(boxed(content))))

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        for plot in self.plots:
            plot.setMinimumHeight(round(12 * style.em))
        # Two rows of plots and the advice: with less, the plots overlap where the page should scroll.
        self._degrees.setMinimumHeight(round(29 * style.em))

    def _chosen(self) -> int:
        count, chosen = len(self.editor.document.pins), self.table.currentColumn() - 2
        return chosen if 0 <= chosen < count else count - 1

    def _unpin(self) -> None:
        self.editor.apply("Unpin a fit", pins.unpin(self.editor.document, self._chosen()))

    def _rename(self) -> None:
        place = self._chosen()
        before = self.editor.document.pins[place].label
        text, accepted = QInputDialog.getText(self, "Rename the pin", "Its name in the legend", text=before)
        if accepted and text.strip():
            self.editor.apply("Rename a pin", pins.rename(self.editor.document, place, text.strip()[:100]))

    def prepare(self, analysis: Analysis) -> object:
        return analysis.points.checksum, comparison.nested_tests(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        pinned = analysis.document.pins
        problems = [
            "The points are changing." if analysis.points_lag else comparison_problem(analysis, pin)
            for pin in pinned
        ]
        if pinned:
            self._fill_table(analysis, problems, steady)
        if steady:
            return
        polynomial = isinstance(analysis.document.model.curve, Polynomial)
        for widget in (self.table, self.rename, self.unpin):
            widget.setVisible(bool(pinned))
        say(
            self.invitation,
            "" if pinned or polynomial else _INVITATION if analysis.shown_fit else no_fit(analysis),
        )
        caveats = (
            f"{pin.label}: {problem}" for pin, problem in zip(pinned, problems, strict=True) if problem
        )
        say(self.caveats, "\n".join(caveats))
        tests = comparison.nested_tests(analysis) if pinned and analysis.shown_fit else None
        verdicts = (
            _verdict(pinned[at], smaller, test, analysis.pages.level) for at, smaller, test in tests or ()
        )
        say(self.tests, "\n".join(verdicts))
        self.pin.setEnabled(self.editor.may_pin)
        self._degrees.setVisible(polynomial)
        if polynomial:
            table = degree_table(analysis)
            self.advice.setText(
                table.text
                if isinstance(table, Failure)
                else " ".join(["Click a degree to take it.", *(table.notes if table else ())])
            )

    def _fill_table(self, analysis: Analysis, problems: Sequence[str | None], steady: bool) -> None:
        document, title = analysis.document, f"Now: {pins.model_title(analysis)}"
        shown = analysis.shown_fit is not None
        now = (
            pins.as_pin(analysis, title) if shown else Pin(title, document.variables, document.model, (), ())
        )
        fits = (now, *document.pins)
        rows, meanings = _table(fits, [shown, *(problem is None for problem in problems)])
        headings = [
            ("", ""),
            *(
                (textwrap.fill(one_line(one.label), 15, max_lines=3, placeholder=" …"), one.label)
                for one in fits
            ),
        ]
        self.table.fill(headings, rows, steady=steady, meanings=meanings)
