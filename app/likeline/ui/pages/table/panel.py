"""The Table tab: the data's cells, and beside them each point's part in the fit."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog, QMenu, QPushButton

from likeline.analysis.analysis import Analysis
from likeline.analysis.sweeps import one_optimum
from likeline.document import edits
from likeline.document.column_edits import remove_column
from likeline.document.computed import measured_sources
from likeline.document.table import NO_ROWS
from likeline.stats.base.dataset import Indices
from likeline.stats.base.failure import SpecError
from likeline.tables.table import Question, ReadOptions
from likeline.text.escaping import one_line
from likeline.text.numbers import number
from likeline.text.words import plural
from likeline.ui.base.selection import Selection
from likeline.ui.base.style import Style
from likeline.ui.base.workers import Worker
from likeline.ui.controls.data.computed import COMPUTE, compute_column, give_uncertainties
from likeline.ui.controls.panel import Panel
from likeline.ui.pages.table import clipboard, fit_columns
from likeline.ui.pages.table.model import TableModel
from likeline.ui.pages.table.painter import TotalsRow
from likeline.ui.pages.table.view import TableView
from likeline.ui.pages.table.widths import Widths
from likeline.ui.plots.core.fit_lines import best_name
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, button, column, flow, named
from likeline.ui.widgets.prompts import Role, ask

# On our own copies: which of the block's columns are computed ones.
_OWN_BLOCK = "application/x-likeline-block"


def _totals_title(analysis: Analysis) -> str:
    """Whose totals they are, unless least squares and the likelihood have the same curve."""
    fit = analysis.shown_fit
    if analysis.my_line:
        return "Total: my line"
    return f"Total: {best_name(fit).partition(' (')[0].lower()}" if fit and not one_optimum(fit) else "Total"


class TablePanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.model = TableModel(editor)
        self.view = view = TableView(editor, self.model)
        self.totals = TotalsRow(view, self.model, editor.style)
        self._worker = Worker(self)
        self._widths, self._sized = Widths(view, self.model), False
        self._labelled: Indices | None = None
        view.commands = {
            "copy": self.copy,
            "paste": self.paste,
            "delete": self.delete,
            "exclude": self.exclude,
        }
        self._remove = named(button("Delete", self.remove_rows, "Remove the selected rows"), "Delete rows")
        self._exclude = button(
            "Exclude", self.exclude, "Leave the selected rows out of the fit, or bring them back (X)"
        )
        columns = QPushButton("Column")
        self.column_menu = QMenu(columns)
        columns.setMenu(self.column_menu)
        self.column_menu.aboutToShow.connect(
            lambda: self._fill(self.column_menu, view.currentIndex().column())
        )
        buttons = flow(
            button("Add row", self.add_row, "Type a new row at the end"),
            self._remove,
            self._exclude,
            columns,
            button("Copy", self.copy, "Copy the selection, or the whole table, for a spreadsheet"),
            spacing=4,
        )
        self.setLayout(column(boxed(column(buttons, margin=6)), view, self.totals, spacing=0))
        view.horizontalHeader().sectionDoubleClicked.connect(self._change_column)
        view.horizontalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.horizontalHeader().customContextMenuRequested.connect(self._offer_column_menu)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._offer_menu)

    # Showing

    def prepare(self, analysis: Analysis) -> object:
        return fit_columns.totals(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        model, view, table = self.model, self.view, self.model.document.table
        if model.follow(analysis):
            model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, model.columnCount() - 1)
            self._sized = False
        totals = fit_columns.totals(model.analysis) if model.analysis else (np.nan,) * len(fit_columns.NAMES)
        title, texts = _totals_title(analysis), ["" if np.isnan(total) else number(total) for total in totals]
        if (title, texts) != (self.totals.title, self.totals.texts) or not self._sized:
            self.totals.show_totals(title, texts)
        if steady and (self.editor.dragged_row is not None or model.document.table is table):
            view.update_terms(self.editor.dragged_row)
        else:
            view.viewport().update()
        if not steady:
            self._size_columns()
            view.verticalHeader().viewport().update()
            self._show_buttons()

    def _size_columns(self) -> None:
        data, view = self.model.document.table, self.view
        widest = f"{data.line_of(data.size - 1) if data.size else 0}".zfill(2)
        view.verticalHeader().setFixedWidth(view.width_for([widest], 12))
        self._widths.measure(self.totals.texts, afresh=not self._sized)
        self._sized = True

    def show_selection(self, selection: Selection) -> None:
        if self.model.document.table is not self.editor.document.table or not self.model.columnCount():
            self.show_analysis(self.editor.analysis, self.editor.in_gesture)  # large data is published late
        self.view.show_selection(selection)
        for made in (self._remove, self._exclude):
            made.setEnabled(len(selection.selected) > 0)
        if selection.selected is not self._labelled:
            self._show_buttons()

    def _show_buttons(self) -> None:
        self._labelled = rows = self.editor.selection.selected
        data = self.editor.document.table
        may_be_out = 0 < len(rows) <= len(data.excluded) + len(data.set_aside)
        out = may_be_out and all(at in data.set_aside for at in rows[~np.isin(rows, data.excluded)].tolist())
        self._exclude.setText("Include" if out else "Exclude")

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.totals.theme, self._sized = style, False
        self.view.setFont(style.font())
        self.view.fit_rows()

    def _offer_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy", lambda: self.copy())
        menu.addAction("Copy without headings", lambda: self.copy(headed=False))
        menu.addAction("Select all", self.view.selectAll)
        menu.addAction("Paste here", self.paste)
        menu.addSeparator()
        for text, run in ((self._exclude.text(), self.exclude), ("Delete rows", self.remove_rows)):
            menu.addAction(text, run).setEnabled(self._remove.isEnabled())
        menu.popup(self.view.viewport().mapToGlobal(at))

    def _offer_column_menu(self, at: QPoint) -> None:
        menu, header = QMenu(self), self.view.horizontalHeader()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fill(menu, header.logicalIndexAt(at))
        menu.popup(header.viewport().mapToGlobal(at))

    def _fill(self, menu: QMenu, section: int) -> None:
        """List the ways to add a column, and what can be done to the one in this section."""
        menu.clear()
        menu.addAction(COMPUTE, lambda: compute_column(self, self.editor))
        menu.addAction("Add a column…", self.add_column)
        index = self.model.layout.column(max(section, 0))
        if index is None:
            return
        chosen = self.editor.document.table.columns[index]
        name = f"“{one_line(chosen.name[:30])}”".replace("&", "&&")
        menu.addSeparator()
        if chosen.formula:
            menu.addAction(f"Change the formula of {name}…", lambda: self._change_column(index))
        if chosen.kind == "number" and not chosen.error_rule:
            menu.addAction(f"Uncertainty of {name}…", lambda: give_uncertainties(self, self.editor, index))
        menu.addAction(f"Rename {name}…", lambda: self.rename(index))
        menu.addAction(f"Remove {name}", lambda: self._remove_column(index))

    # Rows and columns

    def _change_column(self, section: int) -> None:
        self.view.select(NO_ROWS, None)  # the first click of the two selected every point
        chosen = self.model.column(section)
        if chosen and chosen.formula:
            compute_column(self, self.editor, section)
        elif chosen and chosen.error_rule:
            give_uncertainties(self, self.editor, chosen.error_rule.of)
        else:
            self.rename(section)

    def _remove_column(self, index: int) -> None:
        editor = self.editor
        if editor.document.table.columns[index].is_computed or editor.may_edit(in_table=True):
            try:
                editor.apply("Remove a column", remove_column(editor.document, index))
            except SpecError as error:
                editor.said.emit(str(error))

    def add_row(self) -> None:
        columns, fitted = self.model.document.table.columns, self.model.document.variables.columns
        measured = [source for index in fitted for source in measured_sources(columns, index)]
        self.view.go_to(self.model.count, min(measured, default=0))
        self.view.setFocus()
        self.view.edit(self.view.currentIndex())

    def remove_rows(self) -> None:
        editor = self.editor
        if len(rows := editor.selection.selected) and editor.may_edit(in_table=True):
            editor.apply("Delete rows", edits.remove_rows(editor.document, rows))

    def delete(self) -> None:
        """Whole rows go; a block of cells is blanked."""
        editor, rows, span = self.editor, self.editor.selection.selected, self.view.span
        if span is None:
            self.remove_rows()
            return
        columns = [self.model.layout.column(section) for section in span if self.model.takes_values(section)]
        if columns and len(rows) and editor.may_edit(in_table=True):
            blanks = {index: np.full(len(rows), np.nan) for index in columns if index is not None}
            editor.apply("Blank cells", edits.with_cells(editor.document, rows, blanks))

    def exclude(self) -> None:
        if len(rows := self.editor.selection.selected):
            self.editor.apply("Exclude or include rows", edits.toggle_excluded(self.editor.document, rows))

    def _ask_name(self, title: str, name: str) -> str:
        text, accepted = QInputDialog.getText(
            self, title, "The column’s name, with any unit in brackets, as in L (m)", text=name
        )
        return text.strip() if accepted else ""

    def add_column(self) -> None:
        count = self.model.layout.columns
        if name := self._ask_name("Add a column", f"Column {count + 1}"):
            self.editor.apply("Add a column", edits.add_column(self.editor.document, name))
            self.view.go_to(0, count)
            self.view.setFocus()

    def rename(self, section: int) -> None:
        index = self.model.layout.column(max(section, 0))
        if index is None:
            self.editor.said.emit("Only the data’s own columns can be renamed.")
            return
        before = self.model.document.table.columns[index].name
        if (name := self._ask_name("Rename the column", before)) and name != before:
            try:
                self.editor.apply("Rename a column", edits.rename_column(self.editor.document, index, name))
            except SpecError as error:
                self.editor.said.emit(str(error))

    # The clipboard

    def copy(self, *, headed: bool = True) -> None:
        """Copy the selection, or else the whole table. More than one cell goes under its headings."""
        model, rows = self.model, self.editor.selection.selected
        sections = self.view.sections if len(rows) else range(model.layout.count)
        rows = rows if len(rows) else model.rows(0, model.count)
        if len(rows) > clipboard.MOST_COPIED_ROWS:
            self.editor.said.emit(f"No more than {clipboard.MOST_COPIED_ROWS:,} rows can be copied at once.")
            return
        headed = headed and len(rows) * len(sections) > 1
        computed = [place for place, section in enumerate(sections) if model.column(section) is None]
        block = (model.document, model.analysis, model.layout, rows, sections)

        def offer(text: str) -> None:
            offered = QMimeData()
            offered.setText(text)
            offered.setData(_OWN_BLOCK, " ".join(map(str, [int(headed), *computed])).encode())
            QGuiApplication.clipboard().setMimeData(offered)
            self.editor.said.emit(f"Copied {plural(len(rows), 'row')}.")

        self.editor.said.emit("Copying…")
        self._worker.submit(lambda cancel: clipboard.copied(*block, cancel, named=headed), offer)

    def paste(self) -> None:
        editor, view, offered = self.editor, self.view, QGuiApplication.clipboard().mimeData()
        rows, current = editor.selection.selected, view.currentIndex()
        place = self.model.place(int(rows[0])) if len(rows) else max(current.row(), 0)
        first = self.model.layout.column(view.sections[0] if len(rows) else max(current.column(), 0))
        if not (offered and offered.text().strip()) or first is None:
            editor.said.emit("Copy some cells, then choose one of the data’s own cells to paste them at.")
        elif editor.may_edit(in_table=True):
            options, skip = ReadOptions(), []
            if own := [
                int(word) for word in bytes(offered.data(_OWN_BLOCK).data()).split() if word.isdigit()
            ]:
                options, skip = replace(options, decimal=".", header_line=own[0]), own[1:]
            self._paste(offered.text(), options, place, first, skip)

    def _paste(self, text: str, options: ReadOptions, place: int, first: int, skip: list[int]) -> None:
        editor, document = self.editor, self.editor.document

        def take(result: clipboard.Pasted | Question | str) -> None:
            if editor.in_gesture or editor.document.table is not document.table:
                editor.said.emit("Nothing was pasted, as the table changed meanwhile.")
            elif isinstance(result, str):
                editor.said.emit(result)
            elif isinstance(result, Question):
                values = {reads: value for value, reads in result.answers}
                if answer := ask(self, f"{result.text} Which is it?", dict.fromkeys(values, Role.ActionRole)):
                    settled: dict[str, Any] = {result.option: values[answer]}
                    self._paste(text, replace(options, **settled), place, first, skip)
            else:
                table = replace(result.document.table, typed=True)
                editor.apply("Paste cells", replace(editor.document, table=table))
                editor.said.emit(result.remark)

        self._worker.submit(lambda _: clipboard.pasted(document, text, options, place, first, skip), take)
