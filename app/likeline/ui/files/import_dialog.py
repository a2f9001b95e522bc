"""A table as it was read, before it is opened: the choice of columns, and of other ways to read it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTabWidget, QWidget

from likeline.document.document import Document, Variables
from likeline.document.table import DataTable
from likeline.tables.table import ReadOptions, Table
from likeline.text.escaping import one_line
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.files.left_out import list_skipped
from likeline.ui.files.loading import Loading, Source
from likeline.ui.files.read_options import Overrides, QuestionBox
from likeline.ui.widgets.layouts import boxed, column, label, paint, row, say, shared
from likeline.ui.widgets.listing import Listing, cell_text, roles_of

_Button = QDialogButtonBox.StandardButton
_AXES = {"x": "x", "y": "y", "errors": "Error bars"}
_KINDS = {"number": "numbers", "date": "dates", "text": "text"}
_MOST_NOTES = 3


class ImportDialog(QDialog):
    chosen = Signal(object, object, object)  # the options, the table and the variables

    def __init__(
        self,
        parent: QWidget,
        style: Style,
        source: Source,
        options: ReadOptions,
        table: Table | str | None,
        like: Document | None,
    ) -> None:
        """`table` is the table, why there is none, or None if it is yet to be read."""
        super().__init__(parent)
        self.setWindowTitle(f"Open {source.name}")
        self._style, self._source, self._options = style, source, options
        self._table: Table | None = None
        self._sheets: tuple[str, ...] = ()
        self._reading = False
        self._picked: dict[str, int | None] = dict.fromkeys(_AXES)
        self._wanted: dict[str, str | None] = {}  # the user's choices by name, which outlast reading again
        if like:
            used = like.variables
            for axis, index in zip(_AXES, (used.x[0], used.y, used.errors), strict=True):
                self._wanted[axis] = None if index is None else like.table.columns[index].name
        self._build()
        self.resize(parent.size().boundedTo(QSize(66, 45) * style.em))
        if table is None:
            self._read()
        else:
            self._show(table)

    def _build(self) -> None:
        self.axes = {axis: ComboBox(name, partial(self._pick, axis)) for axis, name in _AXES.items()}
        self.sheet = ComboBox("Sheet", partial(self._change, "sheet"))
        self._sheet_box = boxed(row(label("Sheet"), self.sheet))
        pairs = (boxed(row(label(_AXES[axis]), choice)) for axis, choice in self.axes.items())
        choices = shared(row(self._sheet_box, *pairs, spacing=16), 1, 1, 1, 1)
        self.questions: dict[str, QuestionBox] = {}
        self._question_boxes = column()
        self.rows, self.skipped = Listing("The table as read"), Listing("Skipped lines")
        self._tabs = QTabWidget()
        self._tabs.addTab(self.rows, "Rows")
        self._tabs.addTab(self.skipped, "Skipped lines")
        self.notes, self.problem = label(wrap=True, muted=True), label(wrap=True)
        paint(self.problem, self._style.legible(self._style.warning))
        self.overrides = Overrides(self._change)
        self.loading = Loading(self)
        self.loading.cancel_button.hide()  # the dialog's own Cancel does it
        buttons = QDialogButtonBox(_Button.Open | _Button.Cancel)
        self.open_button = buttons.button(_Button.Open)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        last = shared(row(self.problem, buttons), 1, 0)
        parts = (choices, self._question_boxes, self._tabs, self.notes, self.overrides, self.loading, last)
        self.setLayout(shared(column(*parts, margin=14, spacing=10), 0, 0, 1))

    def _change(self, option: str, value: Any) -> None:
        if value != getattr(self._options, option):
            self._options = replace(self._options, **{option: value})
            if option == "sheet":
                self._options, self._wanted = ReadOptions(sheet=value), {}
                self._drop_questions()
            self._read()
        self._show_answers()

    def _read(self) -> None:
        self._reading = True
        self.loading.run(self._source.name, partial(self._source.read, self._options), self._show)
        self._judge()

    def _pick(self, axis: str, index: int | None) -> None:
        assert self._table
        before = self._picked[axis]
        self._picked[axis] = index
        if axis != "errors" and self._picked["x"] == self._picked["y"]:
            self._picked["y" if axis == "x" else "x"] = before
        columns = self._table.columns
        self._wanted = {one: None if at is None else columns[at].name for one, at in self._picked.items()}
        self._list(self._table)
        self._judge()

    def _show(self, table: Table | str) -> None:
        self._reading = False
        self._table = table if isinstance(table, Table) else None
        found = ReadOptions(sheet=self._options.sheet)
        if isinstance(table, Table):
            found, self._sheets = table.read_as, table.sheets
            self._choose_columns(table)
            self._list(table)
            self._ask(table)
        else:
            for listing in (self.rows, self.skipped):
                listing.list_rows([], 0, int, lambda *_: "")
            self._tabs.setTabText(0, "Rows")
        skipped, notes = (self._table.skipped, self._table.notes) if self._table else ((), ())
        list_skipped(self.skipped, skipped)
        self._tabs.setTabText(1, f"Skipped lines ({len(skipped):,})")
        self._tabs.setTabVisible(1, bool(skipped))
        more = [f"And {len(notes) - _MOST_NOTES:,} more notes."] * (len(notes) > _MOST_NOTES)
        say(self.notes, " ".join([*notes[:_MOST_NOTES], *more]))
        self.sheet.offer([(name, name) for name in self._sheets], found.sheet)
        self._sheet_box.setVisible(len(self._sheets) > 1)
        self.overrides.show_options(self._options, found, pasted=isinstance(self._source.origin, str))
        self._judge(table if isinstance(table, str) else "")

    def _choose_columns(self, table: Table) -> None:
        usable = table.usable_columns()
        by_name: dict[str | None, int] = {table.columns[index].name: index for index in usable}
        picked = {axis: by_name.get(self._wanted.get(axis)) for axis in _AXES}
        for axis in ("x", "y"):
            if picked[axis] is None:
                picked[axis] = next((index for index in usable if index not in picked.values()), None)
        self._picked = picked

    def _variables(self) -> Variables | None:
        x, y, errors = self._picked.values()
        return None if x is None or y is None else Variables((x,), y, errors)

    def _list(self, table: Table) -> None:
        columns = DataTable.from_table(table, "").columns
        kinds = ["yes or no" if one.is_yes_no else _KINDS[one.kind] for one in table.columns]
        usable = [(index, columns[index].name) for index in sorted(table.usable_columns())]
        for axis, choice in self.axes.items():
            numbers = [(index, name) for index, name in usable if kinds[index] == _KINDS["number"]]
            choice.offer([(None, "none"), *numbers] if axis == "errors" else usable, self._picked[axis])
        variables = self._variables()
        roles = roles_of(variables) if variables else {}
        names = [
            f"{one_line(one.name)}\n{', as '.join([kinds[index], *roles.get(index, [])])}"
            for index, one in enumerate(columns)
        ]

        def cell(place: int, index: int) -> str:
            return (
                cell_text(columns[index], place) if index < len(columns) else table.set_aside.get(place, "")
            )

        self.rows.list_rows(
            names + ["Left out"] * bool(table.set_aside),
            len(table.lines),
            lambda place: int(table.lines[place]),
            cell,
            numeric={index for index, one in enumerate(columns) if one.kind == "number"},
            tinted=roles,
            muted=table.set_aside,
        )
        aside = f", {len(table.set_aside):,} left out" * bool(table.set_aside)
        self._tabs.setTabText(0, f"Rows ({len(table.lines):,}{aside})")

    def _ask(self, table: Table) -> None:
        questions = {one.question.option: one.question for one in reversed(table.columns) if one.question}
        for option in list(self.questions):
            if option in questions or getattr(self._options, option) is None:
                self.questions.pop(option).deleteLater()
        for option, question in questions.items():
            self.questions[option] = QuestionBox(question, self._style, self._change)
            self._question_boxes.addWidget(self.questions[option])
        self._show_answers()

    def _drop_questions(self) -> None:
        while self.questions:
            self.questions.popitem()[1].deleteLater()

    def _show_answers(self) -> None:
        for option, box in self.questions.items():
            box.show_answer(getattr(self._options, option))

    def _judge(self, problem: str = "") -> None:
        """Say what stands in the way of opening the table."""
        table, variables = self._table, self._variables()
        if table and not variables:
            problem = (
                "A plot needs two columns of numbers or dates. Try another sheet, separator or header line."
            )
        elif table and variables and any(table.columns[index].question for index in variables.columns):
            problem = "Answer the question above to open the table."
        self.problem.setText("" if self._reading else problem)
        self.open_button.setEnabled(not (problem or self._reading))
        for choice in self.axes.values():
            choice.setEnabled(table is not None)

    def accept(self) -> None:
        self.overrides.header.interpretText()  # a line that was just typed must be read and seen first
        if self.open_button.isEnabled():
            super().accept()
            self.chosen.emit(self._options, self._table, self._variables())

    def done(self, result: int) -> None:
        super().done(result)
        self.loading.cancel()
        self.loading.worker.setParent(self.parent())  # its thread may still be on the way out
        self.deleteLater()
