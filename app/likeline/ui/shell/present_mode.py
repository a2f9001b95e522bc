"""Present mode, and one plot enlarged to fill the window."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QTabBar, QToolButton, QWidget

from likeline.ui.plots.core.plot import Plot

PRESENT_SCALE, PRESENT_WEIGHT = 1.4, 1.15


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
