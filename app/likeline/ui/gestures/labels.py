"""Double-clicking a label to edit it, or an axis's numbers to type its limits."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFrame

from likeline.document.document import Span
from likeline.ui.gestures import viewing
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.plots.data.labels import label_places
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.label_editors import AxisLimits, InlineLabelBox
from likeline.ui.widgets.layouts import label, row


def edit_margin(editor: Editor, plot: DataPlot, at: QPointF) -> bool:
    """Open a box for whatever is written here. Return whether anything is."""
    rect = plot.pane.rect
    if place := next((one for one in label_places(plot) if one.rect.contains(at)), None):
        InlineLabelBox(editor, place, plot)
    elif at.y() > rect.bottom() + 4 or (at.x() < rect.left() - 4 and at.y() > rect.top()):
        _ask_for_limits(editor, plot, int(at.y() <= rect.bottom() + 4), at)
    else:
        return False
    return True


def _ask_for_limits(editor: Editor, plot: DataPlot, axis: int, at: QPointF) -> None:
    def look(x: Span | None, y: Span | None) -> None:
        viewing.look(editor, plot, x, y)
        limits.show_axes(plot.pane)

    limits, popup = AxisLimits(axis, look), QFrame(plot, Qt.WindowType.Popup)
    limits.show_axes(plot.pane)
    limits.boxes[1].returnPressed.connect(popup.close)
    limits.boxes[0].returnPressed.connect(limits.focusNextChild)
    popup.setFrameShape(QFrame.Shape.StyledPanel)
    popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    popup.setLayout(row(label(f"{'xy'[axis]} from"), limits, margin=8))
    popup.move(plot.mapToGlobal(at.toPoint()))
    popup.show()
    limits.boxes[0].setFocus(Qt.FocusReason.TabFocusReason)
