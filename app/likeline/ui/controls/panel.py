"""What every panel shares."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from likeline.analysis.analysis import Analysis
from likeline.ui.base.selection import Selection
from likeline.ui.base.style import Style
from likeline.ui.plots.core.plot import Plot
from likeline.ui.session.editor import Editor

AnyPlot = TypeVar("AnyPlot", bound=Plot)


class Panel(QWidget):
    """A view made of widgets. Unless it is a row or a page, it calls `editor.watch(self)` once built."""

    slow = False

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.theme = editor.style

    def watched(self, plot: AnyPlot) -> AnyPlot:
        self.editor.watch(plot)
        return plot

    def prepare(self, analysis: Analysis) -> object:
        return None

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if not steady:
            self.show_settled(analysis)

    def show_settled(self, analysis: Analysis) -> None:
        """Fill the widgets between gestures. A panel that also follows a drag replaces `show_analysis`."""

    def show_selection(self, selection: Selection) -> None: ...

    def set_style(self, style: Style) -> None:
        self.theme = style


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content.setSizePolicy(
        QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
    )  # never wider than the area
    area.setWidget(content)
    return area
