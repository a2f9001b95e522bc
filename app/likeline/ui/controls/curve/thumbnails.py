"""The list of curves, in which each shows its shape."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QStyledItemDelegate

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure
from likeline.stats.curves.registry import parse_curve
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.plots.core.painter import pen_of, polygon_of
from likeline.ui.widgets.layouts import tooltip

_ACROSS = np.linspace(0, 1, 80)
_LINEAR = {"line": 0.3 + 0.5 * _ACROSS, "origin": _ACROSS, "constant": 0.5 + 0 * _ACROSS}


def shape_of(spec: str) -> Array:
    """Return heights (80,) from 0 to 1 that show the curve's shape. A dose–response has its log axis."""
    curve = parse_curve(spec)
    if not (example := getattr(curve, "example", ())):
        return _LINEAR.get(spec, 0.5 + 1.3 * (2 * _ACROSS - 1) ** 3 - 0.8 * (2 * _ACROSS - 1))
    x = 10 ** (3 * _ACROSS - 1.5) if spec == "dose-response" else 0.1 + 9.9 * _ACROSS
    bound = curve.bind(Dataset((x,), x), {})
    assert not isinstance(bound, Failure)
    y = bound.values(np.array(example, float), (x,))
    return np.asarray((y - y.min()) / np.ptp(y))


def thumbnail(spec: str | None, size: QSize, style: Style, ratio: float) -> QIcon:
    """Return the picture of a curve; for None, the sign of a typed one."""
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(style.paper)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen_of(style.likelihood, 1.7 * style.scale))
        if spec is None:
            painter.setFont(style.font())
            painter.drawText(QRect(QPoint(), size), Qt.AlignmentFlag.AlignCenter, "f(x)")
        else:
            y = size.height() - 3 - (size.height() - 6) * shape_of(spec)
            painter.drawPolyline(polygon_of(2 + (size.width() - 4) * _ACROSS, y))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon


class CurveBox(ComboBox):
    """The pictures are drawn as the list opens, so that they cost the launch nothing."""

    def __init__(self, chosen: Callable[[str], object], style: Callable[[], Style], typed: str) -> None:
        super().__init__("Curve", chosen, "The shape that is fitted.")
        self._style, self._typed = style, typed
        self.setItemDelegate(QStyledItemDelegate(self))  # a menu’s own would shrink the pictures

    def showPopup(self) -> None:
        style = self._style()
        size = QSize(round(3.2 * style.em), round(1.75 * style.em))
        self.view().setIconSize(size)
        for index, (spec, _) in enumerate(self._options):
            typed = spec == self._typed
            self.setItemIcon(index, thumbnail(None if typed else spec, size, style, self.devicePixelRatio()))
            if not typed:
                self.setItemData(
                    index, tooltip(getattr(parse_curve(spec), "formula", "")), Qt.ItemDataRole.ToolTipRole
                )
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def hidePopup(self) -> None:
        super().hidePopup()
        for index in range(self.count()):
            self.setItemIcon(index, QIcon())
