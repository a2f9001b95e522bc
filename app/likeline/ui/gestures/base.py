"""A press begins a gesture, which the pointer's moves continue and its release ends."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from likeline.analysis.analysis import same_axes
from likeline.document.document import Document
from likeline.ui.plots.core.plot import Input
from likeline.ui.session.editor import Editor

_CLICK_SLOP = 3  # pixels that a hand may wander and still mean a click
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Gesture:
    def move(self, at: QPointF) -> None: ...

    def finish(self) -> None:
        """Released after moving."""

    def click(self) -> None:
        """Released where it was pressed."""

    def tidy(self) -> None:
        """Called however it ended."""


class Follow(Gesture):
    """Something that jumps to the pointer and stays with it."""

    def __init__(
        self, editor: Editor, label: str, edit: Callable[[QPointF], Document | None], pressed: QPointF
    ) -> None:
        self._editor, self._label, self._edit = editor, label, edit
        self.move(pressed)

    def move(self, at: QPointF) -> None:
        if document := self._edit(at):
            self._editor.preview(document)

    def finish(self) -> None:
        self._editor.commit(self._label)

    click = finish


class EditingInput(Input):
    """Runs one gesture at a time. Escape abandons it, and so does any change from elsewhere, such as Undo."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._gesture: Gesture | None = None
        self._pressed_at: QPointF | None = None
        editor.changed.connect(self._drop)

    def begin(self, event: QMouseEvent) -> Gesture | None:
        return None

    def nudge(self, across: int, up: int) -> bool:
        """An arrow key, in steps of about a pixel. Returns whether it was used."""
        return False

    def press(self, event: QMouseEvent) -> None:
        # While another large table is on its way, the picture is not of the document.
        if self._gesture is None and same_axes(self.editor.analysis.document, self.editor.document):
            self._gesture, self._pressed_at = self.begin(event), event.position()

    def drag(self, at: QPointF) -> None:
        if self._pressed_at is not None and (at - self._pressed_at).manhattanLength() <= _CLICK_SLOP:
            return
        self._pressed_at = None
        if self._gesture:
            self._gesture.move(at)

    def release(self, at: QPointF) -> None:
        if gesture := self._drop():
            if self._pressed_at is None:
                gesture.finish()
            else:
                gesture.click()

    def key(self, event: QKeyEvent) -> bool:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and self._drop():
            self.editor.cancel_gesture()
            return True
        if key not in _ARROWS or self._gesture:
            return False
        size = 1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 5
        return self.nudge(*(size * step for step in _ARROWS[key]))

    def _drop(self) -> Gesture | None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.tidy()
        return gesture
