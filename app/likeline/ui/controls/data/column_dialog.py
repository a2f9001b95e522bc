"""Typing the formula of a computed column, with its first values shown as it is typed."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from likeline.document import column_edits, computed, edits
from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.stats.base.failure import SpecError
from likeline.stats.expression.parser import quoted
from likeline.text.escaping import one_line
from likeline.ui.controls.data.dialog import DataDialog
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import button, column, dialog_buttons, grid, label, named, row, shared
from likeline.ui.widgets.listing import Listing, cell_text

Axis = Literal["x", "y", "neither"]

_SHOWN_ROWS = 50
_NAMES_A_LINE, _MOST_NAMES = 4, 12
_LANGUAGE = "Use + − * / ^, pi, and functions such as sqrt, ln, log10, exp, sin(deg(…)) and abs."


def _opening(table: DataTable) -> DataTable:
    """Return the table's first rows alone, on which a formula can be tried at every keystroke."""
    rows = np.setdiff1d(np.arange(min(table.size, _SHOWN_ROWS + len(table.removed))), table.removed)[
        :_SHOWN_ROWS
    ]
    blank = rows[:0]
    columns = (
        replace(one, base=one.at(rows), texts={}, edited_rows=blank, edited_values=np.empty(0))
        for one in table.columns
    )
    return DataTable(tuple(columns), table.lines_of(rows))


class ColumnDialog(DataDialog):
    """Adds a computed column, or changes the one at `index`."""

    def __init__(
        self, parent: QWidget, editor: Editor, index: int | None = None, axis: Axis | None = None
    ) -> None:
        super().__init__(parent, editor, "Compute a column" if index is None else "Change a computed column")
        self._index, self._chosen_axis = index, axis
        document, style = editor.document, editor.style
        self._trial = Document(_opening(document.table), document.variables.axes)
        columns = document.table.columns
        short = {name: stem for stem, name in column_edits.short_names(columns).items()}
        names = {
            i: quoted(short.get(c.name, c.name))
            for i, c in enumerate(columns)
            if c.kind != "text" and not c.error_rule
        }
        y = names.get(document.variables.y, "t")
        self.formula = named(
            QLineEdit(placeholderText=f"T = {y}/10   or   {y}^2"), "The column’s name and formula"
        )
        self.formula.setFont(style.font(1.15))
        self.formula.setText("" if index is None else column_edits.definition(columns, index))
        self.formula.textEdited.connect(self._try)
        inserts = grid(4, 4)
        for place, name in enumerate([name for i, name in names.items() if i != index][:_MOST_NAMES]):
            text = self.fontMetrics().elidedText(
                one_line(name), Qt.TextElideMode.ElideRight, round(7 * style.em)
            )
            insert = button(
                text.replace("&", "&&"), partial(self._insert, name), f"Put {name} into the formula"
            )
            insert.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            inserts.addWidget(insert, *divmod(place, _NAMES_A_LINE))
        self.values = Listing("The first values")
        self.axes: dict[Axis, QRadioButton] = {
            "x": QRadioButton("x"),
            "y": QRadioButton("y"),
            "neither": QRadioButton("neither"),
        }
        for name, choice in self.axes.items():
            choice.clicked.connect(partial(self._choose_axis, name))
            choice.setVisible(index is None)
        self.axes[axis or "neither"].setChecked(True)
        buttons = dialog_buttons(self, "Add column" if index is None else "Change")
        remove = button("Remove column", self._remove)
        remove.setAutoDefault(False)
        last = row(
            label("Plot it as") if index is None else remove, *self.axes.values(), None, buttons, spacing=10
        )
        heading = label("Type a name, =, and a formula over the other columns:")
        parts = (
            heading,
            self.formula,
            row(label("Insert", muted=True), inserts, None),
            self.message,
            self.values,
            last,
        )
        self.setLayout(shared(column(*parts, margin=14, spacing=8), 0, 0, 0, 0, 1))
        self.resize(round(38 * style.em), round(27 * style.em))
        self.formula.setFocus()
        self._try()

    def _insert(self, name: str) -> None:
        self.formula.insert(name)
        self._try()

    def _choose_axis(self, axis: Axis, _checked: bool = True) -> None:
        self._chosen_axis = axis

    def _try(self) -> None:
        """Show what the text gives in the first rows, or what is wrong with it."""
        table, shown, text = self._trial.table, list(self._trial.variables.columns), self.formula.text()
        is_defined = False
        self._say(_LANGUAGE)
        try:
            if text.strip():
                after, index = column_edits.define_column(self._trial, text, self._index)
                table, errors, is_defined = after.table, after.table.columns[index].errors, True
                shown = [
                    *computed.operands(table.columns, index),
                    index,
                    *([] if errors is None else [errors]),
                ]
                self._suggest_axis(table, index)
                self._say(self._remark(table, index))
        except SpecError as error:  # half a formula is no mistake yet
            is_unfinished = (error.position or 0) >= len(text.rstrip()) or text.strip().isidentifier()
            self._say(_LANGUAGE if is_unfinished else str(error), is_mistake=not is_unfinished)
        columns = [table.columns[index] for index in shown]

        def cell(place: int, index: int) -> str:
            one = columns[index]
            return f"{one.value(place):.6g}".replace("nan", "") if one.is_computed else cell_text(one, place)

        names = [f"{one_line(one.name)}\n{'computed' * one.is_computed}" for one in columns]
        new = [
            place
            for place, one in enumerate(columns)
            if is_defined and place >= len(columns) - 1 - bool(columns[-1].error_rule)
        ]
        self.values.list_rows(
            names, table.size, table.line_of, cell, numeric=set(range(len(names))), tinted=new
        )

    def _remark(self, table: DataTable, index: int) -> str:
        made, replaced = table.columns[index], index < len(self._trial.table.columns) and index != self._index
        remarks = [f"This changes the column “{made.name}”."] * replaced
        if made.errors is not None:
            remarks.append(f"Its uncertainty is {column_edits.uncertainty_text(table.columns, index)}.")
        sources = (table.columns[one] for one in computed.operands(table.columns, index))
        if any(one.name_and_unit[1] for one in sources) and not made.name_and_unit[1]:
            remarks.append("For a unit on its axis, put one in its name, as in T^2 (s^2) = …")
        return " ".join(remarks) or f"“{made.name}” will follow any change to the columns that it uses."

    def _suggest_axis(self, table: DataTable, index: int) -> None:
        """Until the user chooses, a column takes the axis of the one that it is made from."""
        if self._chosen_axis is None and self._index is None:
            variables, chain = self._trial.variables, computed.formula_chain(table.columns, index)
            self.axes[
                "y" if variables.y in chain else "x" if variables.x[0] in chain else "neither"
            ].setChecked(True)

    def accept(self) -> None:
        try:
            document, index = column_edits.define_column(
                self._editor.document, self.formula.text(), self._index
            )
        except SpecError as error:
            self._say(str(error), is_mistake=True)
            self.formula.setCursorPosition(error.position or len(self.formula.text()))
            return
        if self.axes["x"].isChecked():
            document = edits.with_variables(document, x=(index,), x_transform="none")
        elif self.axes["y"].isChecked():
            document = edits.with_variables(document, y=index, y_transform="none")
        super().accept()
        self._editor.apply("Compute a column", document)

    def _remove(self) -> None:
        assert self._index is not None
        try:
            document = column_edits.remove_column(self._editor.document, self._index)
        except SpecError as error:
            self._say(str(error), is_mistake=True)
            return
        self.reject()
        self._editor.apply("Remove a column", document)
