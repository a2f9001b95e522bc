"""A table as it was read, before it is opened: the choice of cells, columns and ways to read them."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QTabWidget, QWidget

from likeline.document.document import Document, Variables
from likeline.document.table import DataTable
from likeline.tables.table import CellRange, ReadOptions, RowBlock, Table, TableError
from likeline.text.escaping import one_line
from likeline.text.words import plural
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.files.cell_grid import CellGrid
from likeline.ui.files.left_out import list_skipped
from likeline.ui.files.loading import Loading, Source
from likeline.ui.files.read_options import Overrides, QuestionBox
from likeline.ui.widgets.layouts import boxed, button, column, label, named, paint, row, say, shared
from likeline.ui.widgets.listing import Listing, cell_text, roles_of

_Button = QDialogButtonBox.StandardButton
_AXES = {"x": "x", "y": "y", "errors": "Error bars"}
_KINDS = {"number": "numbers", "date": "dates", "text": "text"}
_MOST_NOTES = 3


def _is_one_column(table: Table) -> bool:
    """Return whether it holds repeated readings of one quantity."""
    usable = table.usable_columns()
    has_hidden = any(column.is_hidden and column.is_usable for column in table.columns)
    return len(usable) == 1 and not (has_hidden or _to_fill_in(table))


def _to_fill_in(table: Table) -> list[int]:
    """Return the blank columns of a worksheet that gives x and leaves y to be typed."""
    usable = table.usable_columns()
    is_worksheet = len(usable) == 1 and table.read_as.header_line
    return [i for i, column in enumerate(table.columns) if is_worksheet and column.is_blank and i > usable[0]]


class ImportDialog(QDialog):
    chosen = Signal(object, object, object)  # the options, the table and the variables

    def __init__(
        self,
        parent: QWidget,
        style: Style,
        source: Source,
        options: ReadOptions,
        table: Table | TableError | None,
        like: Document | None,
    ) -> None:
        """`table` is the table, why there is none, or None if it is yet to be read."""
        super().__init__(parent)
        self.setWindowTitle(f"Open {source.name}")
        self._style, self._source, self._options = style, source, options
        self._table: Table | None = None
        self._sheets: tuple[str, ...] = ()
        self._blocks: tuple[RowBlock, ...] = ()  # as found with no cells chosen
        self._reading = False
        self._picked: dict[str, int | None] = dict.fromkeys(_AXES)
        self._wanted: dict[str, str | None] = {}  # the user's choices by name, which outlast reading again
        if like:
            used = like.variables
            for axis, index in zip(_AXES, (used.x[0], used.y, used.errors), strict=True):
                if index is None or not like.table.columns[index].is_computed:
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
        self._tabs.addTab(self._cells_page(), "Cells")
        self._tabs.addTab(self.rows, "Rows")
        self._tabs.addTab(self.skipped, "Skipped lines")
        self.notes, self.problem = label(wrap=True, muted=True), label(wrap=True)
        paint(self.problem, self._style.legible(self._style.warning))
        self.error_offer = button("", self._take_offer)
        self.error_offer.setAutoDefault(False)
        room = self.error_offer.sizePolicy()
        room.setRetainSizeWhenHidden(True)  # or the cells would move under a drag that changes the offer
        self.error_offer.setSizePolicy(room)
        self.overrides = Overrides(self._change)
        self.loading = Loading(self)
        self.loading.cancel_button.hide()  # the dialog's own Cancel does it
        buttons = QDialogButtonBox(_Button.Open | _Button.Cancel)
        self.open_button = buttons.button(_Button.Open)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        last = shared(row(self.problem, buttons), 1, 0)
        top = column(choices, row(None, self.error_offer), spacing=4)  # under the choice that it makes
        parts = (top, self._question_boxes, self._tabs, self.notes, self.overrides, self.loading, last)
        self.setLayout(shared(column(*parts, margin=14, spacing=10), 0, 0, 1))

    def _cells_page(self) -> QWidget:
        self.grid = CellGrid()
        self.grid.dragged.connect(partial(self._change, "cells"))
        self.grid.line_clicked.connect(self._pick_block_at)
        self.block = ComboBox("Block", self._pick_block, width=24)
        self.block.setPlaceholderText("other cells")
        self._block_box = boxed(row(label("Block"), self.block))
        self.cells = named(QLineEdit(placeholderText="A3:C20"), "Cells")
        self.cells.setFixedWidth(round(9 * self._style.em))
        self.cells.editingFinished.connect(self._take_typed_cells)
        self.automatic = button("Automatic", partial(self._change, "cells", None), "Find the table again")
        self.automatic.setAutoDefault(False)
        hint = label("Drag a rectangle to read other cells.", muted=True)
        bar = row(label("Cells"), self.cells, self.automatic, hint, None, self._block_box, spacing=8)
        return boxed(column(shared(bar, 0, 0, 0, 0, 1, 6), self.grid, margin=6))

    def _pick_block(self, cells: CellRange | None) -> None:
        """Read one block, or with None all of them as groups."""
        self._options = replace(self._options, cells=cells, all_blocks=cells is None, header_line=None)
        self._read()

    def _change(self, option: str, value: Any) -> None:
        if value != getattr(self._options, option):
            self._options = replace(self._options, **{option: value})
            if option == "sheet":
                self._options, self._wanted, self._blocks = ReadOptions(sheet=value), {}, ()
                self._drop_questions()
            elif option == "cells":
                self._options = replace(self._options, header_line=None, all_blocks=None)
            self._read()
        self._show_answers()

    def _take_typed_cells(self) -> None:
        if self.cells.isModified():
            try:
                text = self.cells.text().strip()
                self._change("cells", CellRange.parse(text) if text else None)
                self.cells.setModified(False)
                self._judge()
            except TableError as error:
                self._judge(str(error))

    def _block_at(self, line: int) -> CellRange | None:
        ranges = (block.cells for block in self._blocks)
        return next((cells for cells in ranges if cells.first_line <= line <= (cells.last_line or 0)), None)

    def _pick_block_at(self, line: int) -> None:
        if (cells := self._block_at(line)) and cells != self._chosen_block():
            self._change("cells", cells)

    def _chosen_block(self) -> CellRange | None:
        if self._options.all_blocks:
            return None
        return self._options.cells or (self._block_at(int(self._table.lines[0])) if self._table else None)

    def _show_cells(self, read: Table | TableError) -> None:
        if isinstance(read, Table) and self._options.cells is None:
            self._blocks = read.blocks
        cells = read.cells if isinstance(read, Table) else self._options.cells
        self.grid.show_cells(read.grid, cells, [block.cells for block in self._blocks])
        self.cells.setText(str(cells or ""))
        self.automatic.setEnabled(self._options.cells is not None)
        names = (
            f"{place}. {one_line(block.label[:60]) or f'From line {block.cells.first_line}'}"
            f" ({plural(block.rows, 'row')})"
            for place, block in enumerate(self._blocks, 1)
        )
        runs = sum(not block.is_working for block in self._blocks)
        choices = zip((block.cells for block in self._blocks), names, strict=True)
        self.block.offer(
            [*choices, *[(None, f"All {runs:,} runs, as groups")] * (runs > 1)], self._chosen_block()
        )
        if self._options.cells is None and not self._options.all_blocks and self._table is None:
            self.block.setCurrentIndex(-1)
        self._block_box.setVisible(bool(self._blocks))

    def _offered(self) -> int | None:
        variables = self._variables()
        if not (self._table and variables) or variables.errors is not None:
            return None
        return self._table.offered_errors(variables.x, variables.y)

    def _take_offer(self) -> None:
        self._pick("errors", self._offered())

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
        columns, y = self._table.columns, self._picked["y"]
        if axis != "errors" and y is not None and self._picked["errors"] in {one.errors for one in columns}:
            self._picked["errors"] = self._table.errors_of(y)  # ± errors go with their own values
        self._wanted = {one: None if at is None else columns[at].name for one, at in self._picked.items()}
        self._list(self._table)
        self._judge()

    def _show(self, table: Table | TableError) -> None:
        self._reading = False
        if isinstance(table, Table) and _is_one_column(table):
            table = table.with_row_numbers()
        self._table = table if isinstance(table, Table) else None
        found = ReadOptions(sheet=self._options.sheet)
        self._show_cells(table)
        if isinstance(table, Table):
            found, self._sheets = table.read_as, table.sheets
            self._choose_columns(table)
            self._list(table)
            self._ask(table)
        else:
            for listing in (self.rows, self.skipped):
                listing.list_rows([], 0, int, lambda *_: "")
            self._tabs.setTabText(1, "Rows")
        skipped, notes = (self._table.skipped, self._table.notes) if self._table else ((), ())
        list_skipped(self.skipped, skipped)
        self._tabs.setTabText(2, f"Skipped lines ({len(skipped):,})")
        self._tabs.setTabVisible(2, bool(skipped))
        more = [f"And {len(notes) - _MOST_NOTES:,} more notes."] * (len(notes) > _MOST_NOTES)
        say(self.notes, " ".join([*notes[:_MOST_NOTES], *more]))
        self.sheet.offer([(name, name) for name in self._sheets], found.sheet)
        self._sheet_box.setVisible(len(self._sheets) > 1)
        self.overrides.show_options(self._options, found, pasted=isinstance(self._source.origin, str))
        self._judge(str(table) if isinstance(table, TableError) else "")

    def _choose_columns(self, table: Table) -> None:
        usable = table.usable_columns() + _to_fill_in(table)
        usable.sort(key=lambda index: not table.columns[index].counts_rows)
        by_name: dict[str | None, int] = {c.name: i for i, c in enumerate(table.columns) if c.is_usable}
        picked = {axis: by_name.get(self._wanted.get(axis)) for axis in _AXES}
        for axis in ("x", "y"):
            if picked[axis] is None:
                picked[axis] = next((index for index in usable if index not in picked.values()), None)
        if "errors" not in self._wanted and picked["y"] is not None:
            picked["errors"] = table.errors_of(picked["y"])
        self._picked = picked

    def _variables(self) -> Variables | None:
        x, y, errors = self._picked.values()
        group = self._table.group if self._table else None
        return None if x is None or y is None else Variables((x,), y, errors, group=group)

    def _list(self, table: Table) -> None:
        columns = DataTable.from_table(table, "").columns
        kinds = ["yes or no" if one.is_yes_no else _KINDS[one.kind] for one in table.columns]
        blank = _to_fill_in(table)
        usable = [
            (index, one.name) for index, one in enumerate(table.columns) if one.is_usable or index in blank
        ]
        for axis, choice in self.axes.items():
            numbers = [(index, name) for index, name in usable if kinds[index] == _KINDS["number"]]
            choice.offer([(None, "none"), *numbers] if axis == "errors" else usable, self._picked[axis])
        variables = self._variables()
        roles = roles_of(variables) if variables else {}
        names = [
            f"{one_line(one.label)}\n{', as '.join([kinds[index], *roles.get(index, [])])}"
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
        is_upright = table.read_as.header_line is not None
        self.grid.show_roles(
            {
                table.cells.first_column + i: ", ".join(roles[i])
                for i in roles
                if is_upright and (table.cells.first_column + i <= (table.cells.last_column or 0))
            }
        )
        self._tabs.setTabText(1, f"Rows ({len(table.lines):,}{aside})")

    def _ask(self, table: Table) -> None:
        questions = {one.question.option: one.question for one in reversed(table.columns) if one.question}
        questions.pop("formulas", None)  # it has no answers, and is shown as a problem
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
            problem = "No column holds numbers or dates. Try other cells, or another sheet or separator."
        elif table and variables and not problem:
            for question in filter(None, (table.columns[index].question for index in variables.columns)):
                problem = (
                    "Answer the question above to open the table." if question.answers else question.text
                )
        offered = self._offered()
        self.error_offer.setVisible(offered is not None)
        if table and offered is not None:
            name = one_line(table.columns[offered].name[:30]).replace("&", "&&")
            self.error_offer.setText(f"Use “{name}” as error bars")
        self.problem.setText("" if self._reading else problem)
        self.open_button.setEnabled(not (problem or self._reading))
        for choice in self.axes.values():
            choice.setEnabled(table is not None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Return in the box of cells reads them, and presses no button: they must be seen first."""
        if not (event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.focusWidget() is self.cells):
            super().keyPressEvent(event)

    def accept(self) -> None:
        self._take_typed_cells()
        self.overrides.header.interpretText()  # a line that was just typed must be read and seen first
        if self.open_button.isEnabled():
            super().accept()
            self.chosen.emit(self._options, self._table, self._variables())

    def done(self, result: int) -> None:
        super().done(result)
        self.loading.cancel()
        self.loading.worker.setParent(self.parent())  # its thread may still be on the way out
        self.deleteLater()
