"""The likelihood route and the loss route side by side. The current step is shown on the plots."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from likeline.analysis.analysis import Analysis
from likeline.reports.teaching.derivation import DerivationStep, matrices
from likeline.reports.teaching.derivation_by_problem import derive_for_problem
from likeline.reports.teaching.derivation_by_sums import sums_for, with_sums, without_likelihood
from likeline.ui.base.selection import Selection
from likeline.ui.base.style import Style
from likeline.ui.controls.panel import Panel, scrolling
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import (
    LiveLabel,
    boxed,
    button,
    check,
    check_box,
    column,
    grid,
    label,
    paint,
    row,
    shared,
)
from likeline.ui.widgets.math_label import MathLabel
from likeline.ui.widgets.matrices import Matrices

_STEPS = 6


class StepCard(QWidget):
    def __init__(self, chosen: Callable[[], None], *, centred: bool = False) -> None:
        super().__init__(autoFillBackground=True)
        self._chosen, self._centred = chosen, centred
        self.step = DerivationStep("", "", "")
        self.title, self.formula = label(wrap=True), MathLabel(centred=centred)
        self.numbers = label(wrap=True, muted=True) if centred else LiveLabel()
        for text in (self.title, self.numbers) if centred else ():
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.title, None, self.formula, None, self.numbers, margin=6, spacing=1))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_step(self, step: DerivationStep, prefix: str, style: Style) -> None:
        self.step = step
        self.title.setText(prefix + step.title)
        self.numbers.setText(step.numbers)
        latex = step.latex.replace("{LOSS}", f"{{{style.legible(style.least_squares)}}}")
        self.formula.show_formula(latex, style, f"Formula: {step.title}")

    def dress(self, style: Style, colour: str, current: bool) -> None:
        paint(self, style.tint(colour, 0.2 if current else 0.07 * self._centred), QPalette.ColorRole.Window)
        self.title.setFont(style.font(0.95, bold=True))
        self.numbers.setFont(style.font(0.95))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._chosen()


class DerivationPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.current: int | None = None
        self.cards = [
            StepCard(partial(self._toggle, index), centred=index == 2 * _STEPS)
            for index in range(2 * _STEPS + 1)
        ]
        self.matrices = Matrices()
        self._headings = [label("Likelihood route"), label("Loss route")]
        self._assumptions = [label(wrap=True, muted=True), label(wrap=True, muted=True)]
        self._cells = cells = grid(5, 3, margin=6)
        self._first = 0  # the first card that is shown
        for side in (0, 1):
            cells.setColumnStretch(side, 1)
            self._assumptions[side].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._assumptions[side].setAlignment(Qt.AlignmentFlag.AlignTop)
            self._assumptions[side].setMargin(4)
            cells.addWidget(self._assumptions[side], 0, side)
            for place in range(_STEPS):
                cells.addWidget(self.cards[side * _STEPS + place], place + 1, side)
        cells.addWidget(self.matrices, _STEPS + 1, 0, 1, 2)
        self._scroller = scrolling(boxed(cells))
        self.back, self.next = (
            button("◀ Back", partial(self.step, -1)),
            button("Next step ▶", partial(self.step, 1)),
        )
        self.whose = label(muted=True)
        self.whose.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.stepper = boxed(footer := row(self.whose, self.back, self.next, margin=6))
        footer.setStretch(0, 1)
        self.by_sums = check_box(
            "Sums",
            lambda on: editor.change_pages("Derive with sums or matrices", by_sums=on),
            "Derive the line with sums, and no matrices.",
        )
        footer.insertWidget(1, self.by_sums)
        headings = row(*self._headings)
        headings.setContentsMargins(10, 6, 10, 0)
        self.setLayout(
            shared(column(headings, self._scroller, self.cards[-1], self.stepper, spacing=0), 0, 1)
        )

    def step(self, direction: int) -> None:
        index = (self._first - 1 if self.current is None else self.current) + direction
        self.go_to(None if index < self._first else min(index, len(self.cards) - 1))

    def _toggle(self, index: int) -> None:
        self.go_to(None if index == self.current else index)

    def go_to(self, index: int | None) -> None:
        self.current = index
        self.set_style(self.theme)
        self.editor.set_selection(topic="" if index is None else self.cards[index].step.topic)
        places = {0: self._assumptions[0], _STEPS: self._assumptions[1], 2 * _STEPS: self.matrices}
        self._scroller.ensureWidgetVisible(places.get(index or 0, self.cards[index or 0]), 0, 40)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        colours = (style.likelihood, style.least_squares, style.muted)
        for heading, assumption, colour in zip(self._headings, self._assumptions, colours, strict=False):
            heading.setFont(style.font(1.08, bold=True))
            paint(heading, style.legible(colour))
            assumption.setFont(style.font(0.92))
        for index, card in enumerate(self.cards):
            card.dress(style, colours[index // _STEPS], index == self.current)

    def prepare(self, analysis: Analysis) -> object:
        return analysis.my_score

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        derivation = derive_for_problem(analysis, self.editor.selection.hovered)
        squares_only, sums = analysis.document.squares_only, sums_for(analysis)
        by_sums = analysis.pages.by_sums or squares_only
        if sums and by_sums:
            derivation = with_sums(derivation, analysis, sums)
        elif squares_only:
            derivation = without_likelihood(derivation)
        if not steady:
            check(self.by_sums, by_sums, visible=sums is not None and not squares_only)
            self._show_routes(squares_only)
        self._assumptions[0].setText(derivation.likelihood_assumes)
        self._assumptions[1].setText(derivation.loss_assumes)
        for index, step in enumerate((*derivation.likelihood, *derivation.loss, derivation.ending)):
            self.cards[index].show_step(
                step, f"{index % _STEPS + 1}. " if index < 2 * _STEPS else "", self.theme
            )
        self.cards[-1].numbers.setVisible(bool(derivation.ending.numbers))
        self.matrices.show_matrices([] if sums and by_sums else matrices(analysis), self.theme, steady)
        self.whose.setText("For my line" if analysis.my_line else "")

    def _show_routes(self, squares_only: bool) -> None:
        if (first := _STEPS * squares_only) == self._first:
            return
        self._first = first
        for widget in (self._headings[0], self._assumptions[0], *self.cards[:_STEPS]):
            widget.setHidden(squares_only)
        self._cells.setColumnStretch(0, not squares_only)
        self._headings[1].setText("Least squares, step by step" if squares_only else "Loss route")
        self.go_to(None)

    def show_selection(self, selection: Selection) -> None:
        self.show_analysis(self.editor.analysis, True)

    def showEvent(self, event: QShowEvent) -> None:
        self.go_to(self.current)

    def hideEvent(self, event: QHideEvent) -> None:
        self.editor.set_selection(topic="")
