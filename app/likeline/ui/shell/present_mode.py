"""Present mode, and one plot enlarged to fill the window."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QCursor, QWindowStateChangeEvent
from PySide6.QtWidgets import QApplication, QTabBar, QToolButton, QWidget

from likeline.ui.plots.core.plot import Plot

PRESENT_SCALE, PRESENT_WEIGHT = 1.4, 1.15
_SCREEN_EVENTS = (QEvent.Type.Resize, QEvent.Type.Move, QEvent.Type.ScreenChangeInternal)


class FullScreen(QObject):
    """Puts a window in full screen, and tells when the system ends that or changes the screen."""

    ended = Signal()
    screen_changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._screen_size = window.screen().size()

    def set_on(self, on: bool) -> None:
        window, full = self._window, Qt.WindowState.WindowFullScreen
        self._screen_size = window.screen().size()
        (window.installEventFilter if on else window.removeEventFilter)(self)
        window.setWindowState(window.windowState() | full if on else window.windowState() & ~full)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        window = self._window
        if isinstance(event, QWindowStateChangeEvent):
            was_full = event.oldState() & Qt.WindowState.WindowFullScreen
            if was_full and not (window.isFullScreen() or window.isMinimized()):
                self.ended.emit()
        elif event.type() in _SCREEN_EVENTS and window.screen().size() != self._screen_size:
            self._screen_size = window.screen().size()
            self.screen_changed.emit()
        return False


class PlotMaximiser:
    """Hides everything on the stage that is not on the way to one plot."""

    def __init__(self, stage: QWidget) -> None:
        self._stage = stage
        self._hidden: list[QWidget] = []
        self.plot: Plot | None = None

    def pointed_at(self, default: Plot) -> Plot:
        """The plot under the pointer, or else the one with the keyboard."""
        widget = QApplication.widgetAt(QCursor.pos())
        choices = (widget and widget.parentWidget(), QApplication.focusWidget())
        by_keyboard = isinstance(choices[1], Plot) and choices[1].focus_shown
        return next((one for one in choices[:: -1 if by_keyboard else 1] if isinstance(one, Plot)), default)

    def maximise(self, plot: Plot) -> None:
        self.restore()
        self.plot = plot
        widget: QWidget = plot
        while widget is not self._stage and (parent := widget.parentWidget()):
            siblings = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
            self._hidden += [
                one
                for one in siblings
                if one is not widget and one.isVisible() and not _is_tab_furniture(one)
            ]
            widget = parent
        for one in self._hidden:
            one.hide()
        plot.setFocus()

    def restore(self) -> None:
        for one in self._hidden:
            one.show()
        self._hidden, self.plot = [], None


def _is_tab_furniture(widget: QWidget) -> bool:
    return isinstance(widget, QTabBar | QToolButton) or widget.inherits("QSplitterHandle")
