"""Which rows are fitted: the range of x, and filters on any column."""

from dataclasses import replace
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QComboBox, QLineEdit

from likeline.analysis.analysis import Analysis
from likeline.document import edits, row_filter
from likeline.document.document import Relation
from likeline.document.levels import levels_of
from likeline.stats.base.failure import SpecError
from likeline.ui.controls.data.computed import ButtonList
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.rows import Row
from likeline.ui.plots.data import fit_range
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, check_box, column, label, named, paint, row, say, shared
from likeline.ui.widgets.number_box import NumberBox, decimal_mark

_MOST_OFFERED = 200
_MOST_SORTED = 50_000  # numbers, to offer their distinct values


class RangeControl(Row):
    name = "range"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.switch = check_box(
            "Fit only a range of x", self._switch, "Type its ends, or drag them on the plot."
        )
        self.low, self.high = (
            NumberBox(f"Fit range {name}", partial(self._type, end), letters=6)
            for end, name in enumerate(("from", "to"))
        )
        self.low.setPlaceholderText("first")
        self.high.setPlaceholderText("last")
        self._lines = row(self.caption("from"), self.low, None), row(self.caption("to"), self.high, None)
        self._boxes = boxed(column(*self._lines, spacing=4))
        self.setLayout(column(self.switch, self._boxes, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.document.variables.x[0] not in analysis.points.categories

    @staticmethod
    def summary(analysis: Analysis) -> str:
        return row_filter.range_text(analysis.document.table, analysis.document.variables)

    def _switch(self, on: bool) -> None:
        document = edits.with_display(self.editor.document, range_handles=on)
        self.editor.apply(
            "Switch the fit range", document if on else edits.with_variables(document, fit_range=(None, None))
        )
        if on:
            self.low.setFocus()

    def _type(self, end: int, value: float | None) -> None:
        low, high = self.editor.document.variables.fit_range
        low, high = (low, value) if end else (value, high)
        if low is not None and high is not None and low > high:
            (self.low, self.high)[end].refuse("The range must start before it ends.")
        else:
            document = edits.with_display(self.editor.document, range_handles=True)
            self.editor.apply(fit_range.CHANGE_RANGE, edits.with_variables(document, fit_range=(low, high)))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        variables = analysis.document.variables
        for box, value in zip((self.low, self.high), variables.fit_range, strict=True):
            box.dates = analysis.document.table.columns[variables.x[0]].kind == "date"
            box.show_number(value, 15)
        if not steady:
            self.switch.setChecked(fit_range.is_on(analysis.document))
            self._boxes.setVisible(self.switch.isChecked())


class FilterControl(Row):
    name = "filter"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._column: int | None = None
        self._relation: Relation = "="
        self.list = ButtonList(self._remove, "✕", "Remove the filter")
        self.column = ComboBox(
            "Filter by", self._choose_column, "Draw and fit only the rows that have some value."
        )
        self.column.setPlaceholderText("by a column…")
        self.relation = ComboBox("Relation", self._choose_relation, width=1)
        self.value = named(QComboBox(editable=True), "The value to filter by")
        self.value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.value.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.value.setCompleter(None)  # type: ignore[arg-type]
        self.value.activated.connect(self._add)
        self.typed = self.value.lineEdit() or QLineEdit()
        self.typed.setPlaceholderText("value")
        self.typed.returnPressed.connect(self._add)
        self.mistake = label(wrap=True)
        self._test = boxed(shared(row(self.caption("keep"), self.relation, self.value), 0, 1, 3))
        self.setLayout(
            column(row(self.caption("Filter"), self.column), self._test, self.mistake, self.list, spacing=4)
        )
        self._choose_column(None)
        editor.replaced.connect(partial(self._choose_column, None))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return len(analysis.document.table.columns) > 2 or bool(analysis.document.variables.filters)

    @staticmethod
    def summary(analysis: Analysis) -> str:
        document = analysis.document
        return row_filter.selection_text(document.table, replace(document.variables, fit_range=(None, None)))

    def _choose_column(self, index: int | None) -> None:
        self._column, self._relation, table = index, "=", self.editor.document.table
        self._test.setVisible(index is not None)
        say(self.mistake, "")
        if index is None:
            self.column.setCurrentIndex(-1)
            return
        is_text = table.columns[index].kind == "text"
        self.relation.offer([(sign, sign) for sign in get_args(Relation)[: 2 if is_text else None]], "=")
        labels = (
            levels_of(table.columns[index], table.size).labels
            if is_text or table.size <= _MOST_SORTED
            else ()
        )
        self.value.clear()
        self.value.addItems(list(labels[:_MOST_OFFERED]))
        self.value.setCurrentIndex(-1)
        self.value.setFocus()

    def _choose_relation(self, relation: Relation) -> None:
        self._relation = relation
        self.value.setFocus()

    def _add(self) -> None:
        document, text = self.editor.document, self.typed.text()
        if self._column is None or not text.strip():
            return
        try:
            test = row_filter.make_filter(
                document.table, self._column, self._relation, text, decimal_mark().strip(".") + "."
            )
        except SpecError as error:
            say(self.mistake, str(error))
            paint(self.mistake, self.theme.legible(self.theme.warning))
            return
        self._choose_column(None)
        self.set_variables(
            "Filter the rows", filters=tuple(dict.fromkeys([*document.variables.filters, test]))
        )

    def _remove(self, place: int) -> None:
        filters = self.editor.document.variables.filters
        self.set_variables("Remove a filter", filters=filters[:place] + filters[place + 1 :])

    def show_settled(self, analysis: Analysis) -> None:
        table = analysis.document.table
        if self._column is not None and self._column >= len(table.columns):
            self._choose_column(None)
        self.column.offer([(index, one.name) for index, one in enumerate(table.columns)], self._column)
        self.list.show_texts(
            [row_filter.filter_text(table, test) for test in analysis.document.variables.filters]
        )
