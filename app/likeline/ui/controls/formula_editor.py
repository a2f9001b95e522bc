"""Typing a formula, and giving its parameters a start or holding them fixed."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLabel, QLineEdit

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.stats.base.failure import SpecError
from likeline.stats.curves.formula import Formula, parse_formula
from likeline.ui.controls.panel import Panel
from likeline.ui.session.editor import Editor
from likeline.ui.widgets import math_label
from likeline.ui.widgets.layouts import boxed, button, check_box, column, grid, label, named, paint, row, say
from likeline.ui.widgets.number_box import NumberBox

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
        self.text = named(QLineEdit(placeholderText="a*exp(-x/tau) + c"), "Formula", "formula")
        self.typeset, self.mistake = math_label.MathLabel(centred=True), label(wrap=True)
        self.notes = label(wrap=True)
        self.use_degrees = button("Take x in degrees", self._use_degrees, "Rewrite the formula with deg(…).")
        self._grid = grid(6, 2)
        self._grid.setColumnStretch(0, 1)
        self.parameters = boxed(self._grid)
        self.expand = check_box(
            "Start or hold parameters",
            self.parameters.setVisible,
            "No starting values are needed, but you can give them.",
        )
        self.rows: list[tuple[QLabel, NumberBox, QCheckBox]] = []
        self._names: tuple[str, ...] = ()
        self._shown = ""
        self.setLayout(
            column(
                row(label("y ="), self.text),
                self.typeset,
                self.mistake,
                self.notes,
                self.use_degrees,
                self.expand,
                self.parameters,
                spacing=4,
            )
        )
        self.parameters.hide()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._read)
        self.text.textEdited.connect(lambda: self._pause.start())
        self.text.editingFinished.connect(self._apply)
        editor.watch(self)

    def _read(self) -> Formula | None:
        try:
            formula = parse_formula(self.text.text())
        except SpecError as error:
            say(self.mistake, pointed_at(self.text.text(), error))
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
            self.editor.apply("Change the formula", edits.set_model(self.editor.document, curve=formula.spec))

    def _in_degrees(self, analysis: Analysis) -> str | None:
        return analysis.formula.in_degrees(analysis.points.data) if analysis.formula else None

    def _use_degrees(self) -> None:
        if formula := self._in_degrees(self.editor.analysis):
            model = self.editor.document.model
            starts, held = tuple(model.starts.items()), tuple(model.fixed.items())
            self.editor.apply(
                "Take x in degrees",
                edits.set_model(self.editor.document, curve=formula, starts=starts, held=held),
            )

    def _set(self, index: int, value: float | None, hold: bool) -> None:
        name, model = self._names[index], self.editor.document.model
        starts, held = (
            [pair for pair in named.items() if pair[0] != name] for named in (model.starts, model.fixed)
        )
        if value is not None:
            (held if hold else starts).append((name, value))
        self.editor.apply(
            f"Set {name}", edits.set_model(self.editor.document, starts=tuple(starts), held=tuple(held))
        )

    def _typed(self, index: int, value: float | None) -> None:
        self._set(index, value, self.rows[index][2].isChecked())

    def _held(self, index: int, hold: bool) -> None:
        name, fit = self._names[index], self.editor.analysis.fit
        fitted = dict(zip(fit.names, fit.parameters.tolist(), strict=True)) if fit else {}
        value = self.editor.document.model.starts.get(name, float(f"{fitted.get(name, 1.0):.4g}"))
        self._set(index, value if hold else None, hold)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        curve, model = analysis.curve, analysis.document.model
        if steady or not isinstance(curve, Formula):
            return
        if curve.formula != self._shown:
            self._shown = curve.formula
            self.text.setText(curve.formula)
        self._read()
        say(self.notes, "\n".join(analysis.formula_notes))
        paint(self.notes, self.theme.legible(self.theme.warning))
        self.use_degrees.setVisible(self._in_degrees(analysis) is not None)
        self._names, given = curve.parameter_names, model.starts | model.fixed
        while len(self.rows) < len(self._names):
            index = len(self.rows)
            self.rows.append(
                (
                    label(),
                    NumberBox("", partial(self._typed, index), letters=10),
                    check_box("hold", partial(self._held, index)),
                )
            )
            self.rows[-1][1].setPlaceholderText("automatic")
            for place, widget in enumerate(self.rows[-1]):
                self._grid.addWidget(widget, index, place)
        for index, widgets in enumerate(self.rows):
            for widget in widgets:
                widget.setVisible(index < len(self._names))
        for name, (caption, box, hold) in zip(self._names, self.rows, strict=False):
            caption.setText(name[:10])
            box.setAccessibleName(f"Start or held value of {name}")
            box.show_number(given.get(name), 10)
            hold.setAccessibleName(f"Hold {name}")
            hold.setChecked(name in model.fixed)
        if given:
            self.expand.setChecked(True)
            self.parameters.show()
