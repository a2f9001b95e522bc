"""A row for each of the curve's parameters. Each thing that can be asked of one is a column."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.stats.base.failure import Failure
from likeline.stats.curves.formula import Formula
from likeline.stats.curves.grouped import common_name
from likeline.text.numbers import bounds_text, number
from likeline.ui.controls.curve.bounds import BoundsLine, set_bounds
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, discard, grid, label, tooltip
from likeline.ui.widgets.number_box import NumberBox

_NAME_EMS = 5.2


def parameter_names(analysis: Analysis) -> tuple[str, ...]:
    """Return the names of the curve's parameters, held ones too, in the order that they are reported."""
    curve = analysis.curve
    if isinstance(curve, Formula):
        return curve.parameter_names
    bound = curve.bind(analysis.points.data.pooled().take(slice(0, 0)), {})
    return tuple(analysis.document.model.fixed) if isinstance(bound, Failure) else bound.names


def _estimate(analysis: Analysis, name: str) -> float | None:
    """Return the parameter's fitted value; where the groups each have their own, the first group's."""
    if (fit := analysis.shown_fit) is None:
        return None
    return next((v for own, v in fit.estimates.items() if common_name(own, fit.data.groups) == name), None)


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
        varies = len(analysis.points.data.groups) > 1 and name not in model.shared
        widget.setPlaceholderText(
            "by group" if varies else "auto" if estimate is None else number(estimate, 3)
        )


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


class BoundField(ParameterField):
    heading = "bound"
    tip = "Keep the parameter between limits that you type."

    def make(self, editor: Editor, name: str) -> QWidget:
        box = check_box("", lambda on: None if on else set_bounds(editor, name, None, None), self.tip)
        box.setAccessibleName(f"Bound {name}")
        return box

    def show(self, widget: QCheckBox, analysis: Analysis, name: str) -> None:
        if name in analysis.document.model.bounds:
            widget.setChecked(True)


FIELDS: tuple[ParameterField, ...] = (ValueField(), HoldField(), BoundField())


class ParametersControl(Row):
    name = "parameters"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._grid = grid(4, 2)
        self._grid.setColumnStretch(0, 1)
        for place, field in enumerate(FIELDS, 1):
            heading = label(field.heading, muted=True)
            heading.setToolTip(tooltip(field.tip))
            self._grid.addWidget(heading, 0, place, Qt.AlignmentFlag.AlignCenter)
        self._names: list[QLabel] = []
        self.cells: dict[str, list[QWidget]] = {}  # by parameter, in the order of FIELDS
        self.bounds: dict[str, BoundsLine] = {}  # under each parameter, while its box is ticked
        self.setLayout(self._grid)

    @staticmethod
    def summary(analysis: Analysis) -> str:
        model = analysis.document.model
        held = [f"{name} held at {value:g}" for name, value in model.fixed.items()]
        at_bounds = [
            f"{name} at its bound" for name in (analysis.fit.model.at_bounds if analysis.fit else ())
        ]
        return " · ".join(
            [
                *held,
                *(at_bounds or (bounds_text(*one) for one in model.bounds_as_given)),
                *(["starts given"] if model.starts else []),
            ]
        )

    def _rebuild(self, names: tuple[str, ...]) -> None:
        discard(*self._names, *self.bounds.values(), *(cell for row in self.cells.values() for cell in row))
        self._names = [label() for _ in names]
        self.cells = {name: [field.make(self.editor, name) for field in FIELDS] for name in names}
        self.bounds = {}
        for place, (caption, (name, cells)) in enumerate(zip(self._names, self.cells.items(), strict=True)):
            self._grid.addWidget(caption, 2 * place + 1, 0)
            for across, cell in enumerate(cells, 1):
                self._grid.addWidget(cell, 2 * place + 1, across, Qt.AlignmentFlag.AlignCenter)
            assert isinstance(cells[-1], QCheckBox)
            self.bounds[name] = BoundsLine(self.editor, name, cells[-1])
            self._grid.addWidget(self.bounds[name], 2 * place + 2, 0, 1, -1)

    def show_settled(self, analysis: Analysis) -> None:
        if (names := parameter_names(analysis)) != tuple(self.cells):
            self._rebuild(names)
        for caption, name in zip(self._names, names, strict=True):
            caption.setText(
                self.theme.metrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_EMS * self.theme.em)
            )
            caption.setToolTip(tooltip(name))
        for place, field in enumerate(FIELDS):
            for name, cells in self.cells.items():
                field.show(cells[place], analysis, name)
        for line in self.bounds.values():
            line.show_bounds(analysis, self.theme)
