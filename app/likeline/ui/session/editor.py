"""The one way in for every change: gesture → edit → new document → analysis → views."""

import sys
import weakref
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QWidget

from likeline.analysis import pins
from likeline.analysis.analysis import Analysis, same_axes
from likeline.analysis.drag import Drag, can_drag
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.fit_rows import Point, locate
from likeline.document.limits import MOST_PINS
from likeline.document.table import position, without
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.ui.base.selection import Selection
from likeline.ui.base.style import Style
from likeline.ui.session.scheduler import Preparations, Scheduler

UNDO_LIMIT = 200


class View(Protocol):
    """A widget that shows the analysis. Only visible views are kept up to date."""

    slow: bool  # whether `prepare` may take much longer than the fit itself

    def prepare(self, analysis: Analysis) -> object:
        """Ask for the parts that will be shown. Runs on a worker, so it must not touch the widget."""

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        """With `steady`, a gesture is under way and axes must hold still."""

    def show_selection(self, selection: Selection) -> None: ...

    def set_style(self, style: Style) -> None: ...

    def isVisible(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class OpenDocument:
    """A document and where it is kept. Undoing an Open must bring both back."""

    document: Document
    path: Path | None = None  # of its .likeline file
    kept: Document | None = None  # as last opened or saved; None if it exists nowhere else

    @property
    def modified(self) -> bool:
        """Whether closing would lose something. Viewing an example another way does not count."""
        now, kept = self.document, self.kept
        if kept is None or now.table is not kept.table:
            return len(now.table.removed) < now.table.size or self.path is not None
        is_example = self.path is None and not now.table.measured
        return not is_example and replace(now, viewport=kept.viewport) != kept


class _UndoStep(QUndoCommand):
    def __init__(
        self, editor: "Editor", label: str, before: OpenDocument, after: OpenDocument, merge: bool
    ) -> None:
        super().__init__(label)
        self._editor, self._before, self._after, self._merge = editor, before, after, merge

    def id(self) -> int:
        return 1 if self._merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _UndoStep) or other.text() != self.text():
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._before = self._editor._restore(self._after)

    def undo(self) -> None:
        self._after = self._editor._restore(self._before)


class Editor(QObject):
    changed = Signal()  # after each undo step, undo or redo; not for the frames of a gesture
    analysed = Signal()
    selection_changed = Signal()
    editable_changed = Signal()
    lesson_ending = Signal()  # while its scene is still the document
    lesson_ended = Signal()
    closing = Signal()
    replaced = Signal()  # by another table altogether, whose view and tab should be taken up
    panel_wanted = Signal(str)
    said = Signal(str)  # a passing remark for the status bar

    def __init__(self, document: Document, style: Style, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.style = style
        self.selection = Selection()
        self.clicks_place_peaks = True  # while the curve is a sum of peaks
        self.undo_stack = self._new_stack()
        self.work = OpenDocument(document, kept=document)
        self._previewed: Document | None = None
        self._grabbed: int | None = None  # the row that is being dragged
        self._drag: Drag | None = None
        self._unlocked: bool | None = None  # the Edit switch, once it has been used on this table
        self._aside: tuple[OpenDocument, QUndoStack] | None = None
        self._saved: dict[Path, weakref.ref[Document]] = {}
        self._views: list[View] = []
        self.guard: Callable[[Document], str] | None = None  # a lesson’s: gives the reason to refuse a change
        self._scheduler = Scheduler(document, self)
        self._scheduler.published.connect(self._show)
        self._scheduler.started.connect(self.analysed)
        self._refresh_soon = QTimer(self, singleShot=True, interval=0)
        self._refresh_soon.timeout.connect(self.refresh)
        self.refresh()

    @property
    def document(self) -> Document:
        return self._previewed or self.work.document

    @property
    def analysis(self) -> Analysis:
        """What is on screen. With large data it may lag the document for a moment."""
        return self._scheduler.analysis

    @property
    def busy(self) -> bool:
        return self._scheduler.busy or self._refresh_soon.isActive()

    @property
    def dragged_row(self) -> int | None:
        """The one row in which the frames of this gesture differ, if there is one."""
        return self._drag.row if self._drag else None

    @property
    def in_gesture(self) -> bool:
        return self._previewed is not None

    @property
    def protected(self) -> bool:
        """Whether the points are somebody's measurements: loaded, or typed or pasted over no example."""
        table = self.document.table
        return table.measured or (table.typed and not table.credit)

    @property
    def editable(self) -> bool:
        """Whether the plot can change points. The Edit switch overrules what is usual for the data."""
        return not self.protected if self._unlocked is None else self._unlocked

    def set_editable(self, unlocked: bool) -> None:
        self._unlocked = unlocked
        self.editable_changed.emit()

    def may_edit(self, *, in_table: bool = False) -> bool:
        """Return whether values can be changed; if not, say how to allow it. Typing can always go on."""
        table = self.document.table
        if self.editable or (in_table and not table.measured):
            return True
        whose = "measurements from a file" if table.measured else "locked against a slip of the mouse"
        self.said.emit(f"These are {whose}. Switch on Edit points to change them.")
        return False

    def locate(self, row: int) -> Point:
        return locate(self.document.table, self.document.variables, row)

    def with_my_line(self, line: FittedCurve) -> Document:
        """The document with my line shown there, and its last place added to the trail."""
        return edits.with_my_line(self.document, self.analysis.moved_to(line))

    # Changes

    def apply(self, label: str, document: Document, *, merge: bool = False) -> None:
        """One undo step. With `merge`, a run of steps with this label is one, as for a held arrow key."""
        was_previewing = self._end_gesture()
        if self._refuses(document):
            self.refresh()  # so that a control goes back to showing the document
            return
        if document.table is not self.work.document.table:
            document = edits.with_due_credit(document)
        if replace(document, viewport=self.work.document.viewport) != self.work.document:
            self._push(label, replace(self.work, document=document), merge)
        elif was_previewing:
            self.refresh()

    def _refuses(self, document: Document) -> bool:
        if reason := self.guard and self.guard(document):
            self.said.emit(reason)
        return bool(reason)

    def change_display(self, label: str, **changes: Any) -> None:
        self.apply(label, edits.with_display(self.document, **changes))

    def change_pages(self, label: str, **changes: Any) -> None:
        self.apply(label, edits.with_pages(self.document, **changes))

    def open(self, label: str, document: Document, path: Path | None = None, *, kept: bool = True) -> None:
        """Replace the whole document, as one undo step. `kept`: it can be had again from where it came."""
        self.end_lesson()
        self._end_gesture()
        if path is None and self.document.display.squares_only:  # it suits the class, whatever the data
            document = edits.with_display(document, squares_only=True)
        if path and kept:
            self._saved[path] = weakref.ref(document)
        self._push(label, OpenDocument(document, path, document if kept else None), merge=False)

    def mark_saved(self, document: Document, path: Path) -> None:
        """Record that this document, of the shown work or of that set aside for a lesson, is in a file."""
        if self._aside and self.own_work.document.table.lines is document.table.lines:
            self._aside = OpenDocument(self.own_work.document, path, document), self._aside[1]
        else:
            self.work = OpenDocument(self.work.document, path, document)
        self._saved[path] = weakref.ref(document)
        self.changed.emit()

    def set_viewport(self, **changes: Any) -> None:
        """Change the view, which is saved but is no undo step."""
        self.work = replace(self.work, document=edits.with_viewport(self.work.document, **changes))
        if self._previewed:
            self._previewed = edits.with_viewport(self._previewed, **changes)

    def preview(self, document: Document) -> None:
        """One frame of a gesture."""
        if self._refuses(document):
            return
        self._previewed = document
        if self._drag:
            self._scheduler.show(self._drag.frame(document))
        elif self._grabbed is not None:
            self.analysed.emit()  # so that the numbers are marked as provisional
        else:
            self._scheduler.request(document, self._preparations(), settle=False)

    def grab(self, row: int) -> None:
        """Begin a gesture whose previews differ in this row alone.

        Its frames update a fit of the present points, so they wait for any refit that is under way.
        """
        self._grabbed = row
        if not (self._start_drag() or self._scheduler.busy):
            self._scheduler.request(self.work.document, self._preparations(), settle=True)

    def _start_drag(self) -> bool:
        if self._grabbed is not None and not self._drag and can_drag(self.analysis, self.work.document):
            self._drag = Drag(self.analysis, self._grabbed)
            return True
        return False

    def commit(self, label: str) -> None:
        self.apply(label, self.document)

    def cancel_gesture(self) -> None:
        if self._end_gesture():
            self.refresh()

    @property
    def may_pin(self) -> bool:
        analysis, document = self.analysis, self.document
        settled = analysis.cache.final and analysis.cache.serves(document)
        return settled and analysis.shown_fit is not None and len(document.pins) < MOST_PINS

    def pin(self) -> None:
        if self.may_pin:
            self.apply("Pin the fit", pins.pin_fit(replace(self.analysis, document=self.document)))

    def stop_fitting(self) -> None:
        self._scheduler.stop()

    @property
    def in_lesson(self) -> bool:
        """Whether a lesson is using the window, with the user's own work set aside."""
        return self._aside is not None

    @property
    def own_work(self) -> OpenDocument:
        return self._aside[0] if self._aside else self.work

    def begin_lesson(self, document: Document) -> None:
        """Show a lesson's document with a fresh history, keeping the user's work and its history safe."""
        if self._aside:
            self.undo_stack.clear()
        else:
            self._aside, self.undo_stack = (self.work, self.undo_stack), self._new_stack()
        self._restore(OpenDocument(document, kept=document), exactly=True)

    def end_lesson(self) -> None:
        """End any lesson, and bring the user's own work back."""
        if self._aside:
            self.lesson_ending.emit()
            self.undo_stack.deleteLater()
            (work, self.undo_stack), self._aside = self._aside, None
            self.lesson_ended.emit()
            self._restore(work, exactly=True)

    def _new_stack(self) -> QUndoStack:
        return QUndoStack(self, undoLimit=UNDO_LIMIT)

    def _end_gesture(self) -> bool:
        was_previewing = self.in_gesture
        self._previewed = self._grabbed = self._drag = None
        return was_previewing

    def _push(self, label: str, work: OpenDocument, merge: bool) -> None:
        self.undo_stack.push(_UndoStep(self, label, self.work, work, merge))
        self.changed.emit()  # the stack has its new step only now

    def _restore(self, work: OpenDocument, *, exactly: bool = False) -> OpenDocument:
        """Make this the current work, and return what it replaces."""
        self._end_gesture()
        before = self.work
        old, new = before.document, work.document
        same_table = old.table.lines is new.table.lines and not exactly
        if same_table:
            view = old.viewport if same_axes(old, new) else new.viewport
            work = replace(before, document=replace(new, viewport=replace(view, panel=old.viewport.panel)))
        else:
            self._unlocked = None
            if work.path in self._saved and self._saved[work.path]() is not work.kept:
                work = replace(work, kept=None)  # its file has been saved over since
        self.work = work
        selection = (
            self.selection if same_table and old.table.numbering == new.table.numbering else Selection()
        )
        self.set_selection(
            hovered=selection.hovered, selected=selection.selected
        )  # less any rows that have gone
        self.refresh()
        if not same_table:
            self.replaced.emit()
        self.changed.emit()
        self.editable_changed.emit()
        return before

    # Selection

    def set_selection(self, **changes: Any) -> None:
        selection, data = replace(self.selection, **changes), self.document.table
        if selection.hovered is not None and not self.holds(selection.hovered):
            selection = replace(selection, hovered=None)
        if "selected" in changes:
            selection = replace(
                selection, selected=without(selection.selected[selection.selected < data.size], data.removed)
            )
        self.selection = selection
        for view in self._visible_views():
            view.show_selection(self.selection)
        self.selection_changed.emit()

    def holds(self, row: int) -> bool:
        """With large data, the picture may for a moment show a row that has gone."""
        return row < self.document.table.size and position(self.document.table.removed, row) is None

    def hover(self, row: int | None) -> None:
        if row != self.selection.hovered:
            self.set_selection(hovered=row)

    # Views

    def watch(self, view: View) -> None:
        assert isinstance(view, QWidget)
        self._views.append(view)
        view.set_style(self.style)
        view.installEventFilter(self)

    def set_style(self, style: Style) -> None:
        self.style = style
        for view in self._views:
            view.set_style(style)
        self._show()

    def eventFilter(self, watched: Any, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and not event.spontaneous():
            try:
                watched.show_selection(self.selection)
                watched.show_analysis(self.analysis, False)
            except Exception as error:  # left to PySide, in a filter within a filter, it is a crash
                sys.excepthook(type(error), error, error.__traceback__)
            if self.analysis.draft or not self.analysis.is_cheap:
                self._refresh_soon.start()
        return False

    def refresh(self) -> None:
        if self._grabbed is None:
            self._scheduler.request(self.document, self._preparations(), settle=not self.in_gesture)

    def shut_down(self) -> None:
        self.closing.emit()
        self._refresh_soon.stop()
        self._scheduler.shut_down()

    def _visible_views(self) -> list[View]:
        return [view for view in self._views if view.isVisible()]

    def _preparations(self) -> Preparations:
        views = self._visible_views()
        return Preparations(
            *([view.prepare for view in views if view.slow == slow] for slow in (False, True))
        )

    def _show(self) -> None:
        if self._start_drag() and self._previewed:
            self.preview(self._previewed)
            return
        analysis, steady = self.analysis, self.in_gesture
        for view in self._visible_views():
            if steady or view.isVisible():  # a view before it may have hidden it
                view.show_analysis(analysis, steady)
        self.analysed.emit()
