"""Typing a formula."""

from dataclasses import replace

from PySide6.QtCore import QTimer

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.column_formula import in_terms_of_x
from likeline.stats.base.failure import SpecError
from likeline.stats.curves.formula import Formula, parse_formula
from likeline.storage.records import Setup
from likeline.ui.controls.curve.formula_box import FormulaBox
from likeline.ui.controls.panel import Panel
from likeline.ui.session.editor import Editor
from likeline.ui.widgets import math_label
from likeline.ui.widgets.layouts import button, column, label, named, paint, row, say

_PAUSE_MS = 120
_CONTEXT = 14  # letters either side of a mistake


def pointed_at(text: str, error: SpecError) -> str:
    if error.position is None:
        return str(error)
    before, after = text[: error.position], text[error.position :]
    return f"{'…' * (len(before) > _CONTEXT)}{before[-_CONTEXT:]} ▶{after[:_CONTEXT]}\n{error}"


class FormulaEditor(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.text = named(FormulaBox("a*exp(-x/tau) + c"), "Formula", "formula")
        self.typeset, self.mistake = math_label.MathLabel(centred=True), label(wrap=True)
        self.notes = label(wrap=True)
        self.use_degrees = button("Take x in degrees", self._use_degrees, "Rewrite the formula with deg(…).")
        self._shown = ""
        self.setLayout(
            column(
                row(label("y ="), self.text),
                self.typeset,
                self.mistake,
                self.notes,
                self.use_degrees,
                spacing=4,
            )
        )
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._read)
        self.text.textChanged.connect(lambda: self._pause.start())
        self.text.editingFinished.connect(self._apply)
        editor.watch(self)

    def _read(self) -> Formula | None:
        text = in_terms_of_x(self.text.text(), self.editor.document)
        try:
            formula = parse_formula(text)
        except SpecError as error:
            say(self.mistake, pointed_at(text, error))
            paint(self.mistake, self.theme.legible(self.theme.warning))
            self.typeset.hide()
            return None
        self.typeset.show_formula(formula.latex(), self.theme, formula.formula)
        self.typeset.show()
        say(self.mistake, "" if self.text.text() == self._shown else "Press Enter to fit it.")
        paint(self.mistake, self.theme.muted)
        return formula

    def _apply(self) -> None:
        self._pause.stop()
        if self.text.text() != self._shown and (formula := self._read()):
            if formula.formula == self._shown:  # the same curve, with the column’s name for x
                self.text.setPlainText(self._shown)
            self.text.document().setModified(False)  # entered, so Undo is the document's again
            self.editor.apply("Change the formula", edits.set_model(self.editor.document, curve=formula.spec))

    def _in_degrees(self, analysis: Analysis) -> str | None:
        return analysis.formula.in_degrees(analysis.points.data.pooled()) if analysis.formula else None

    def _use_degrees(self) -> None:
        if formula := self._in_degrees(self.editor.analysis):
            asked = vars(replace(Setup.of(self.editor.document.model), curve=formula))
            self.editor.apply("Take x in degrees", edits.set_model(self.editor.document, **asked))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        curve = analysis.curve
        if steady or not isinstance(curve, Formula):
            return
        if curve.formula != self._shown:
            self._shown = curve.formula
            self.text.setPlainText(curve.formula)
            self._pause.stop()
        self._read()
        say(self.notes, "\n".join(analysis.formula_notes))
        paint(self.notes, self.theme.legible(self.theme.warning))
        self.use_degrees.setVisible(self._in_degrees(analysis) is not None)
