"""A row for each of the curve's parameters. Each thing that can be asked of one is a column."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.stats.base.failure import Failure
from likeline.stats.curves.formula import Formula
from likeline.text.numbers import number
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, grid, label, tooltip
from likeline.ui.widgets.number_box import NumberBox

_NAME_EMS = 5.2


def parameter_names(analysis: Analysis) -> tuple[str, ...]:
    """Return the names of the curve's parameters, held ones too, in the order that they are reported."""
    curve = analysis.curve
    if isinstance(curve, Formula):
        return curve.parameter_names
    bound = curve.bind(analysis.points.data.take(slice(0, 0)), {})
    return tuple(analysis.document.model.fixed) if isinstance(bound, Failure) else bound.names


def _estimate(analysis: Analysis, name: str) -> float | None:
    fit = analysis.shown_fit
    return float(fit.parameters[fit.names.index(name)]) if fit and name in fit.names else None


def _set(editor: Editor, name: str, value: float | None, hold: bool) -> None:
    """Start or hold the parameter at this value; with None, leave it to the fit."""
    model = editor.document.model
    starts, held = ({**named} for named in (model.starts, model.fixed))
    starts.pop(name, None)
    held.pop(name, None)
    if value is not None:
        (held if hold else starts)[name] = value
    changed = edits.set_model(editor.document, starts=tuple(starts.items()), held=tuple(held.items()))
    editor.apply(f"Set {name}", changed)


class ParameterField:
    """One column of the parameters' rows."""

    heading = ""
    tip = ""

    def applies(self, analysis: Analysis) -> bool:
        return True

    def make(self, editor: Editor, name: str) -> QWidget:
        """Return the widget that edits this of the named parameter."""
        raise NotImplementedError

    def show(self, widget: Any, analysis: Analysis, name: str) -> None:
        raise NotImplementedError


class ValueField(ParameterField):
    heading = "value"
    tip = "Left blank, it is found by the fit. A formula starts its search from what you type."

    def make(self, editor: Editor, name: str) -> QWidget:
        def typed(value: float | None) -> None:
            # A linear curve is solved with no start, so a value typed for it can only be meant to hold.
            linear = not isinstance(editor.analysis.curve, Formula)
            _set(editor, name, value, linear or name in editor.document.model.fixed)

        return NumberBox(f"Start or held value of {name}", typed, letters=7)

    def show(self, widget: NumberBox, analysis: Analysis, name: str) -> None:
        model, estimate = analysis.document.model, _estimate(analysis, name)
        widget.show_number((model.starts | model.fixed).get(name), 10)
        widget.setPlaceholderText("auto" if estimate is None else number(estimate, 3))


class HoldField(ParameterField):
    heading = "hold"
    tip = "Keep the parameter at this value, and fit only the others."

    def make(self, editor: Editor, name: str) -> QWidget:
        def held(hold: bool) -> None:
            estimate = _estimate(editor.analysis, name)
            value = editor.document.model.starts.get(
                name, 1.0 if estimate is None else float(f"{estimate:.4g}")
            )
            _set(editor, name, value if hold else None, hold)

        box = check_box("", held, self.tip)
        box.setAccessibleName(f"Hold {name}")
        return box

    def show(self, widget: QCheckBox, analysis: Analysis, name: str) -> None:
        widget.setChecked(name in analysis.document.model.fixed)


FIELDS: tuple[ParameterField, ...] = (ValueField(), HoldField())


class ParametersControl(Row):
    name = "parameters"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._grid = grid(4, 2)
        self._grid.setColumnStretch(0, 1)
        self._headings = [label(field.heading, muted=True) for field in FIELDS]
        for place, (field, heading) in enumerate(zip(FIELDS, self._headings, strict=True), 1):
            heading.setToolTip(tooltip(field.tip))
            self._grid.addWidget(heading, 0, place, Qt.AlignmentFlag.AlignCenter)
        self._names: list[QLabel] = []
        self.cells: dict[str, list[QWidget]] = {}  # by parameter, in the order of FIELDS
        self.setLayout(self._grid)
        editor.watch(self)

    @staticmethod
    def summary(analysis: Analysis) -> str:
        model = analysis.document.model
        held = [f"{name} held at {value:g}" for name, value in model.fixed.items()]
        return " · ".join([*held, *(["starts given"] if model.starts else [])])

    def _rebuild(self, names: tuple[str, ...]) -> None:
        for widget in (*self._names, *(cell for cells in self.cells.values() for cell in cells)):
            self._grid.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
        self._names = [label() for _ in names]
        self.cells = {name: [field.make(self.editor, name) for field in FIELDS] for name in names}
        for down, (caption, cells) in enumerate(zip(self._names, self.cells.values(), strict=True), 1):
            self._grid.addWidget(caption, down, 0)
            for across, cell in enumerate(cells, 1):
                self._grid.addWidget(cell, down, across, Qt.AlignmentFlag.AlignCenter)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if steady:
            return
        if (names := parameter_names(analysis)) != tuple(self.cells):
            self._rebuild(names)
        for caption, name in zip(self._names, names, strict=True):
            caption.setText(
                self.theme.metrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_EMS * self.theme.em)
            )
            caption.setToolTip(tooltip(name))
        for place, field in enumerate(FIELDS):
            self._headings[place].setVisible(applies := field.applies(analysis))
            for name, cells in self.cells.items():
                cells[place].setVisible(applies)
                field.show(cells[place], analysis, name)
