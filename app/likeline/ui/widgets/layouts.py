"""Labels, buttons and layouts that the panels share."""

import html
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPalette, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLayoutItem,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

AnyWidget = TypeVar("AnyWidget", bound=QWidget)


def label(text: str = "", *, wrap: bool = False, muted: bool = False) -> QLabel:
    """Always plain text: a column's name must never be taken for markup."""
    made = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    if muted:
        made.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return made


class LiveLabel(QWidget):
    """One line that changes in every frame. A plain label would ask for a new layout each time."""

    def __init__(self, *, muted: bool = True) -> None:
        super().__init__()
        self._label = label(muted=muted)
        self._label.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.text, self.setAlignment = self._label.text, self._label.setAlignment
        self._text = ""

    def setText(self, text: str) -> None:
        """What does not fit ends in an ellipsis, never in half a number."""
        self._text = text
        while " " in text and self.fontMetrics().horizontalAdvance(text) > self.width() > 100:
            text = text.removesuffix("…").rstrip().rpartition(" ")[0] + "…"
        self._label.setText(text)

    def sizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._label.setFixedSize(self.size())
        self.setText(self._text)


def named(widget: AnyWidget, spoken: str = "", name: str = "") -> AnyWidget:
    """With a name for screen readers, and a stable one for tools."""
    widget.setAccessibleName(spoken)
    widget.setObjectName(name)
    return widget


def grid(across: int, down: int, margin: int = 0) -> QGridLayout:
    """A grid with this much space between its columns and its rows."""
    layout = QGridLayout()
    layout.setHorizontalSpacing(across)
    layout.setVerticalSpacing(down)
    layout.setContentsMargins(margin, margin, margin, margin)
    return layout


def tooltip(text: str) -> str:
    """Tooltips are rich text, which also makes them wrap."""
    return text and f"<p>{html.escape(text)}</p>"


def paint(widget: QWidget, colour: str, role: QPalette.ColorRole = QPalette.ColorRole.WindowText) -> None:
    if widget.palette().color(role) != QColor(colour):
        palette = QPalette()
        palette.setColor(role, QColor(colour))
        widget.setPalette(palette)


def say(widget: QLabel, text: str) -> None:
    """Show a sentence, or nothing at all."""
    widget.setText(text)
    widget.setVisible(bool(text))


def discard(*widgets: QWidget) -> None:
    """Delete widgets, and hide them meanwhile. One may still be handling the click that led here."""
    for widget in widgets:
        widget.hide()
        widget.deleteLater()


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    """None takes up the slack."""
    _filled(layout := QHBoxLayout(), parts, margin, spacing)
    return layout


def column(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), parts, margin, spacing)
    return layout


class _Flow(QLayout):
    def __init__(self) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        heights = [max(item.sizeHint().height() for item in line) for line in self._lines(width)]
        return sum(heights) + 4 * max(len(heights) - 1, 0)

    def sizeHint(self) -> QSize:
        return QSize(1, self.heightForWidth(100_000))

    def _lines(self, width: int) -> list[list[QLayoutItem]]:
        lines: list[list[QLayoutItem]] = []
        used = width
        for item in (item for item in self._items if not item.isEmpty()):
            if (used := used + self.spacing() + item.sizeHint().width()) > width:
                lines.append([])
                used = item.sizeHint().width()
            lines[-1].append(item)
        return lines

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        top = rect.top()
        for line in self._lines(rect.width()):
            widths = [min(item.sizeHint().width(), rect.width()) for item in line]
            grows = [bool(item.expandingDirections() & Qt.Orientation.Horizontal) for item in line]
            spare = (rect.width() - sum(widths) - self.spacing() * (len(line) - 1)) // max(sum(grows), 1)
            left, height = rect.left(), max(item.sizeHint().height() for item in line)
            for item, width, grown in zip(line, widths, grows, strict=True):
                item.setGeometry(QRect(left, top, width + spare * grown, height))
                left += width + spare * grown + self.spacing()
            top += height + 4


def flow(*widgets: QWidget, spacing: int = 6) -> QLayout:
    """Return a row that goes on to further lines where it is short of room, rather than overlap."""
    layout = _Flow()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def shared(layout: QBoxLayout, *shares: int) -> QBoxLayout:
    """The layout, with its spare room divided like this among its first parts."""
    for place, share in enumerate(shares):
        layout.setStretch(place, share)
    return layout


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class _Button(QPushButton):
    def sizeHint(self) -> QSize:
        """Return the width of its text. The style's least, 80 pixels, would crowd a row of short words."""
        usual, metrics = super().sizeHint(), self.fontMetrics()
        needed = metrics.horizontalAdvance(self.text()) + round(
            1.2 * metrics.height() * (1 + bool(self.menu()))
        )
        return QSize(min(usual.width(), needed) if self.icon().isNull() else usual.width(), usual.height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


def button(text: str, run: Callable[[], object], tip: str = "") -> QPushButton:
    made = _Button(text)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: run())
    return made


def dialog_buttons(dialog: QDialog, accept: str = "") -> QDialogButtonBox:
    """Return OK and Cancel, connected to the dialog. `accept` is a better word for OK."""
    kinds = QDialogButtonBox.StandardButton
    made = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    if accept:
        made.button(kinds.Ok).setText(accept)
    made.accepted.connect(dialog.accept)
    made.rejected.connect(dialog.reject)
    return made


def check_box(text: str, toggled: Callable[[bool], object], tip: str = "") -> QCheckBox:
    """`toggled` is called for the user's clicks and keys only, so showing a state changes nothing."""
    made = QCheckBox(text)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: toggled(made.isChecked()))
    return made


def check(box: QAbstractButton, checked: bool, *, visible: bool = True) -> None:
    box.setChecked(checked)
    box.setVisible(visible)
