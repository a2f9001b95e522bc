"""Pointer and keys in the table. The selected rows are the editor's; only the block's columns are kept here.

Qt's own selection is switched off: it cannot hold half a million scattered rows.
"""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QTableView, QWidget

from likeline.document.table import NO_ROWS, position, union, without
from likeline.stats.base.dataset import Indices
from likeline.ui.base.selection import Selection
from likeline.ui.pages.table.model import TableModel
from likeline.ui.pages.table.painter import CellPainter
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.listing import GridView, Index

_Key, _Standard, _Held = Qt.Key, QKeySequence.StandardKey, Qt.KeyboardModifier
_Move, _Hint = QTableView.CursorAction, QAbstractItemDelegate.EndEditHint
_COMMANDING = _Held.ControlModifier | _Held.AltModifier | _Held.MetaModifier
_MOVES = {_Key.Key_Up, _Key.Key_Down, _Key.Key_Left, _Key.Key_Right}
_MOVES |= {_Key.Key_Home, _Key.Key_End, _Key.Key_PageUp, _Key.Key_PageDown}


class TableView(GridView):
    def __init__(self, editor: Editor, model: TableModel) -> None:
        super().__init__("Table of points", model)
        self._editor, self._model = editor, model
        self.commands: dict[str, Callable[[], object]] = {}  # copy, paste, delete and exclude
        self.span: range | None = None  # the selected block's columns; None for whole rows
        self._anchor = (0, 0)
        self._selected = NO_ROWS
        self._hovered: int | None = None
        self._before = NO_ROWS  # the selection that a Ctrl-drag adds to
        self.setObjectName("table")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setMouseTracking(True)
        self.setShowGrid(False)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.verticalHeader().sectionPressed.connect(self._press_row)
        self.verticalHeader().sectionEntered.connect(self._drag_to_row)
        self.horizontalHeader().sectionPressed.connect(self._press_column)
        model.modelReset.connect(self._start_again)

    @property
    def sections(self) -> range:
        return self.span or range(self._model.layout.count)

    def _start_again(self) -> None:
        self.span, self._anchor = None, (0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._model.columnCount():
            with QPainter(self.viewport()) as painter:
                cells = CellPainter(painter, self, self._model, self._editor.style, event.region())
                cells.paint(self._editor.selection, self.sections)

    def update_terms(self, moving: int | None) -> None:
        """Repaint what a frame of a drag changes: the fit's terms, and the row that is moving."""
        area = self.viewport().rect()
        self.viewport().update(
            area.adjusted(self.columnViewportPosition(self._model.layout.columns), 0, 0, 0)
        )
        if moving is not None and (place := self._model.place(moving)) < self._model.count:
            self.viewport().update(0, self.rowViewportPosition(place), area.width(), self.rowHeight(place))

    # Selection

    def show_selection(self, selection: Selection) -> None:
        selected = selection.selected
        same = selected is self._selected or (
            len(selected) == len(self._selected) and bool((selected == self._selected).all())
        )
        if not same:
            self.span = None
            if len(selected) and not self.hasFocus():
                across = self.horizontalScrollBar().value()
                self.go_to(self._model.place(int(selected[0])), max(self.currentIndex().column(), 0))
                self.horizontalScrollBar().setValue(across)
        if not same or selection.hovered != self._hovered:
            self.viewport().update()
        self._selected, self._hovered = selected, selection.hovered

    def go_to(self, place: int, section: int) -> None:
        self._anchor = place, section
        self._set_current(place, section)

    def _set_current(self, place: int, section: int) -> None:
        index = self._model.index(place, section)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)

    def select(self, rows: Indices, span: range | None) -> None:
        self._selected, self.span = rows, span
        self._editor.set_selection(selected=rows)
        self.viewport().update()

    def selectAll(self) -> None:
        self.select(self._model.rows(0, self._model.count), None)

    def _reach(self, held: Qt.KeyboardModifier, *, whole_rows: bool = False) -> None:
        """Select as far as the current cell: from the anchor with Shift, and with Ctrl besides the rest."""
        current = self.currentIndex()
        if not current.isValid():
            return
        if not held & _Held.ShiftModifier:
            self._anchor = current.row(), current.column()
            self._before = self._editor.selection.selected if held & _Held.ControlModifier else NO_ROWS
        rows = self._model.rows(*sorted((self._anchor[0], current.row())))
        left, right = sorted((self._anchor[1], current.column()))
        if not len(self._before):
            self.select(rows, None if whole_rows else range(left, right + 1))
        elif len(rows) == 1 and position(self._before, int(rows[0])) is not None:
            self.select(without(self._before, rows), None)
        else:
            self.select(union(self._before, rows), None)

    def _press_row(self, place: int) -> None:
        self.setFocus()
        self._set_current(place, max(self.columnAt(0), 0))
        self._reach(QApplication.keyboardModifiers(), whole_rows=True)

    def _drag_to_row(self, place: int) -> None:
        self._set_current(place, max(self.columnAt(0), 0))
        self._reach(_Held.ShiftModifier, whole_rows=True)

    def _press_column(self, section: int) -> None:
        self.setFocus()
        start = self._anchor[1] if QApplication.keyboardModifiers() & _Held.ShiftModifier else section
        self.go_to(0, start)
        left, right = sorted((start, section))
        self.select(self._model.rows(0, self._model.count), range(left, right + 1))

    # Pointer

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        row = self._model.row(index.row())
        if event.button() == Qt.MouseButton.RightButton and row is not None and row in self._selected:
            self._set_current(index.row(), index.column())
            return
        super().mousePressEvent(event)
        if index.isValid():
            self._reach(event.modifiers())
        else:
            self.select(NO_ROWS, None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self.currentIndex()
        super().mouseMoveEvent(event)
        if event.buttons() & Qt.MouseButton.LeftButton and self.currentIndex() != before:
            self._reach(_Held.ShiftModifier)
        self._editor.hover(self._model.row(self.rowAt(round(event.position().y()))))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._editor.hover(None)
        return super().viewportEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()

    # Keys

    def _command(self, event: QKeyEvent) -> Callable[[], object] | None:
        if event.matches(_Standard.Copy):
            return self.commands["copy"]
        if event.matches(_Standard.Paste) and self._model.count:  # into no rows, it is a whole new table
            return self.commands["paste"]
        if event.matches(_Standard.SelectAll):
            return self.selectAll
        if event.key() in (_Key.Key_Delete, _Key.Key_Backspace):
            return self.commands["delete"]
        if event.key() == _Key.Key_Escape and len(self._selected):
            return lambda: self.select(NO_ROWS, None)
        if event.key() == _Key.Key_Space and event.modifiers() == _Held.ShiftModifier:
            return lambda: self._reach(_Held.ShiftModifier, whole_rows=True)
        if event.key() in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_F2):
            return lambda: self.edit(self.currentIndex(), QTableView.EditTrigger.EditKeyPressed, event)
        if event.key() == _Key.Key_X and not event.modifiers() & _COMMANDING:
            return self.commands["exclude"]
        return None

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_typed = event.text().isprintable() and event.text() and not event.modifiers() & _COMMANDING
            if is_typed or event.key() in _MOVES or self._command(event):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QTableView.State.EditingState:
            event.ignore()  # the cell's editor passed this key on
        elif command := self._command(event):
            command()
        else:
            super().keyPressEvent(event)
            if event.key() in _MOVES:
                self._reach(event.modifiers() & _Held.ShiftModifier)

    def keyboardSearch(self, search: str) -> None:
        """Qt would search every row for what is typed over a cell that cannot be edited."""

    def edit(  # type: ignore[override]
        self,
        index: Index,
        trigger: QTableView.EditTrigger = QTableView.EditTrigger.AllEditTriggers,
        event: QEvent | None = None,
    ) -> bool:
        asked = trigger == QTableView.EditTrigger.AllEditTriggers or bool(trigger & self.editTriggers())
        if not (asked and index.isValid()):
            return False
        if not self._model.takes_values(index.column()):
            self._editor.said.emit("Only the data’s own numbers and dates can be changed.")
            return False
        return self._editor.may_edit(in_table=True) and super().edit(index, trigger, event)  # type: ignore[arg-type]

    def moveCursor(self, move: QTableView.CursorAction, held: Qt.KeyboardModifier) -> QModelIndex:
        """Tab in a cell's editor goes on to the next cell that can be typed in."""
        current, model = self.currentIndex(), self._model
        if move not in (_Move.MoveNext, _Move.MovePrevious) or not current.isValid():
            return super().moveCursor(move, held)
        count, step = model.columnCount(), 1 if move == _Move.MoveNext else -1
        cells = (current.row() * count + current.column() + step * ahead for ahead in range(1, count + 1))
        return next(
            (model.index(*divmod(at, count)) for at in cells if model.takes_values(at % count)), current
        )

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        model, current = self._model, self.currentIndex()
        if hint == _Hint.SubmitModelCache and current.row() < model.count:
            # After a run of Tabs, Return goes back to the column where the run began.
            start = self._anchor[1] if model.takes_values(self._anchor[1]) else current.column()
            self._set_current(current.row() + 1, start)
        if hint in (_Hint.SubmitModelCache, _Hint.EditNextItem, _Hint.EditPreviousItem):
            current = self.currentIndex()
            self._anchor = current.row(), self._anchor[1]
            self.select(
                model.rows(current.row(), current.row()), range(current.column(), current.column() + 1)
            )
