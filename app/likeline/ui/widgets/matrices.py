"""Matrices of live numbers, in brackets, flowing onto as many lines as they need."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from likeline.stats.base.dataset import Array
from likeline.text.numbers import number
from likeline.ui.base.style import LIGHT, Style
from likeline.ui.plots.core.painter import colour_of, pen_of

_MOST = 5  # rows or columns, after which the rest are dots
_SIZE = 0.9


def _cells(name: str, matrix: Array) -> list[list[str]]:
    cells = [[number(value, trim=name == "X") for value in line[:_MOST]] for line in matrix[:_MOST].tolist()]
    if matrix.shape[1] > _MOST:
        cells = [[*line[:-1], "⋯"] for line in cells]
    if len(matrix) > _MOST or (name == "X" and len(matrix) > 3):
        cells[-1] = ["⋮"] * len(cells[-1])
    return cells


class Matrices(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="The matrices of this fit")
        self.cells: list[tuple[str, list[list[str]]]] = []
        self._frames: list[QRectF] = []
        self._theme = LIGHT

    def show_matrices(self, matrices: list[tuple[str, Array]], style: Style, steady: bool) -> None:
        self.cells, self._theme = [(name, _cells(name, matrix)) for name, matrix in matrices], style
        if not steady:
            self._arrange()
            self.setAccessibleDescription("; ".join(f"{name} = {cells}" for name, cells in self.cells))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        em, metrics = self._theme.em, self._theme.metrics(_SIZE)
        lines: list[list[QRectF]] = [[]]
        for _, cells in self.cells:
            cell = max(metrics.horizontalAdvance(text) for line in cells for text in line) + 0.7 * em
            frame = QRectF(
                0, 0, min(cell * len(cells[0]) + 0.6 * em, self.width() - 2), (len(cells) + 1) * 1.25 * em
            )
            if lines[-1] and sum(one.width() + em for one in lines[-1]) + frame.width() > self.width():
                lines.append([])
            lines[-1].append(frame)
        top = 0.0
        for line in lines:
            left = (self.width() + em - sum(one.width() + em for one in line)) / 2
            for frame in line:
                frame.moveTo(left, top)
                left += frame.width() + em
            top += max((frame.height() + 0.4 * em for frame in line), default=0)
        self._frames = [frame for line in lines for frame in line]
        self.setFixedHeight(round(top))

    def paintEvent(self, event: QPaintEvent) -> None:
        style, step = self._theme, 1.25 * self._theme.em
        with QPainter(self) as painter:
            painter.setFont(style.font(_SIZE))
            for (name, cells), frame in zip(self.cells, self._frames, strict=False):
                painter.setPen(pen_of(style.muted, 1))
                painter.drawText(
                    QRectF(frame.left() - step, frame.top(), frame.width() + 2 * step, step),
                    Qt.AlignmentFlag.AlignCenter,
                    name,
                )
                for edge, lip in ((frame.left(), 4), (frame.right(), -4)):
                    corners = [
                        (lip, frame.top() + step),
                        (0, frame.top() + step),
                        (0, frame.bottom()),
                        (lip, frame.bottom()),
                    ]
                    painter.drawPolyline([QPointF(edge + across, down) for across, down in corners])
                painter.setPen(colour_of(style.foreground))
                width = (frame.width() - 0.6 * style.em) / len(cells[0])
                for down, line in enumerate(cells, 1):
                    for across, text in enumerate(line):
                        place = QRectF(frame.left() + across * width, frame.top() + down * step, width, step)
                        painter.drawText(
                            place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text
                        )
