"""Which columns are fitted, with what error bars, and through which transforms."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.transforms import TRANSFORMS
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox, DisplaySwitch
from likeline.ui.controls.model_controls import number_columns
from likeline.ui.controls.panel import Panel
from likeline.ui.plots.checks.added_variable_plot import AddedVariablePlot, predictor_index
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, column, grid, label, named, row, shared

_NEW = -1
_ERROR_KINDS = {"known": "known errors", "rescaled": "errors, rescaled", "weights": "relative weights"}


class VariablesPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.predictors = named(QListWidget(), "Predictors")
        self.predictors.itemChanged.connect(self._tick)
        self._columns: list[tuple[int, str]] = []
        self.response = ComboBox("y column", lambda index: self._change("Choose columns", y=index))
        self.x_transform = ComboBox(
            "Transform of x",
            lambda name: self._change("Transform x", x_transform=name),
            "Applied before the fit.",
        )
        self.y_transform = ComboBox(
            "Transform of y",
            lambda name: self._change("Transform y", y_transform=name),
            "Applied before the fit. Error bars are carried along.",
        )
        self.errors = ComboBox("Error bars on y", self._choose_errors)
        tip = "Known errors are trusted as they are. Rescaled ones and weights only rank the points."
        self.error_kind = ComboBox(
            "What that column holds", lambda kind: self._change("Change the error bars", errors_are=kind), tip
        )
        cells = grid(6, 5, margin=8)
        lines = (
            ("Predictors", self.predictors, None),
            (
                "Transform",
                self.x_transform,
                DisplaySwitch(
                    editor, "log_x", "log axis", "Changes only the picture, not the fit.", "Log x axis"
                ),
            ),
            ("Response", self.response, None),
            (
                "Transform",
                self.y_transform,
                DisplaySwitch(
                    editor, "log_y", "log axis", "Changes only the picture, not the fit.", "Log y axis"
                ),
            ),
            ("Error bars", self.errors, self.error_kind),
        )
        for down, (caption, first, second) in enumerate(lines):
            cells.addWidget(label(caption), down, 0)
            cells.addWidget(first, down, 1, 1, 1 if second else 2)
            if second:
                cells.addWidget(second, down, 2)
        cells.setColumnStretch(1, 1)
        cells.setColumnStretch(2, 1)
        self.added = ComboBox(
            "Predictor of the added-variable plot",
            lambda index: editor.change_pages("Choose a predictor", added_variable=index),
        )
        self._added_row = boxed(row(label("What is added by"), self.added, margin=8))
        self.plot = self.watched(AddedVariablePlot())
        self.setLayout(shared(column(boxed(cells), self._added_row, self.plot, spacing=0), 0, 0, 1))
        editor.watch(self)

    def _change(self, step: str, **changes: object) -> None:
        self.editor.apply(step, edits.with_variables(self.editor.document, **changes))

    def _tick(self, item: QListWidgetItem) -> None:
        index, chosen = self._columns[self.predictors.row(item)][0], self.editor.document.variables.x
        chosen = tuple(one for one in chosen if one != index) if index in chosen else (*chosen, index)
        if chosen:
            self._change("Choose predictors", x=chosen)
        else:
            self.editor.said.emit("A fit needs at least one predictor. Tick another first.")
            self.show_analysis(self.editor.analysis, False)

    def _choose_errors(self, index: int | None) -> None:
        if index != _NEW:
            self._change("Change the error bars", errors=index)
            return
        document = self.editor.document
        y = residuals.thinned(document.table.columns[document.variables.y].values(document.table.size))
        scatter = (
            sweeps.natural_scale(self.editor.analysis)
            if document.variables.y_transform == "none" and document.variables.errors is None
            else None
        )
        size = scatter or (float(np.std(y[np.isfinite(y)])) / 5 if np.isfinite(y).any() else 0.0) or 1.0
        self.editor.apply("Add error bars", edits.add_error_bars(document, float(f"{size:.2g}")))
        self.editor.said.emit(
            "Drag the bars’ ends or type them in the Table tab, then choose “known errors”."
        )

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.predictors.setFixedHeight(round(6.6 * style.em))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if steady:
            return
        variables, options = analysis.document.variables, number_columns(analysis.document.table)
        with QSignalBlocker(self.predictors):
            if options != self._columns:
                self._columns = options
                self.predictors.clear()
                self.predictors.addItems([name for _, name in options])
            for place, (index, _) in enumerate(options):
                self.predictors.item(place).setCheckState(
                    Qt.CheckState.Checked if index in variables.x else Qt.CheckState.Unchecked
                )
        transforms = [(name, mapping.title) for name, mapping in TRANSFORMS.items()]
        self.response.offer(options, variables.y)
        self.x_transform.offer(transforms, variables.x_transform)
        self.y_transform.offer(transforms, variables.y_transform)
        self.errors.offer([(None, "none"), *options, (_NEW, "Add my own…")], variables.errors)
        self.error_kind.offer(_ERROR_KINDS.items(), variables.errors_are)
        for choice in (self.errors, self.y_transform):
            choice.setEnabled(not analysis.noise.discrete or choice.currentIndex() > 0)
        self.error_kind.setEnabled(variables.errors is not None)
        self.added.offer(enumerate(analysis.points.data.x_names), predictor_index(analysis))
        self._added_row.setVisible(not analysis.one_predictor)
