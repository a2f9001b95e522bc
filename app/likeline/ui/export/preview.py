"""The picture of a figure, in which labels are double-clicked and the box of results is dragged."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from likeline.ui.export.figure import Figure
from likeline.ui.export.formats import Size, picture
from likeline.ui.plots.data.labels import LabelPlace
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.label_editors import InlineLabelBox


class FigurePreview(QWidget):
    resized = Signal()
    limits_wanted = Signal(int)  # of this axis

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.image = QImage()
        # In this widget's pixels.
        self.labels: list[LabelPlace] = []
        self.sheet, self.box, self.axes = QRectF(), QRectF(), QRectF()
        self._grabbed: QPointF | None = None
        self._moved = QPointF()
        self.setMinimumSize(320, 240)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def show_figure(self, figure: Figure, size: Size) -> None:
        fitted = size.extent.scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        self.sheet = QRectF(QPointF(), fitted)
        self.sheet.moveCenter(QRectF(self.rect()).center())
        self.image = picture(figure.drawing(size), (fitted * self.devicePixelRatioF()).toSize())
        scale = fitted.width() / size.extent.width()
        onto = QTransform(scale, 0, 0, scale, self.sheet.left(), self.sheet.top())
        self.labels = [replace(one, rect=onto.mapRect(one.rect)) for one in figure.labels]
        self.box, self.axes, self._moved = onto.mapRect(figure.box), onto.mapRect(figure.axes), QPointF()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Finishing the fit…")
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.sheet, self.image)
            painter.setPen(self.palette().mid().color())
            painter.drawRect(self.sheet.adjusted(0, 0, -1, -1))
            if not self._moved.isNull():  # the figure is drawn again only when the box is let go
                ratio, box = self.image.width() / self.sheet.width(), self.box.adjusted(-1, -1, 1, 1)
                source = QRectF((box.topLeft() - self.sheet.topLeft()) * ratio, box.size() * ratio)
                painter.fillRect(box, Qt.GlobalColor.white)
                painter.drawImage(box.translated(self._moved), self.image, source)

    def _label_at(self, at: QPointF) -> LabelPlace | None:
        return next((one for one in self.labels if one.rect.contains(at)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.box.contains(event.position()):
            self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, shapes = event.position(), Qt.CursorShape
        if self._grabbed is not None:
            self._moved = at - self._grabbed
            self.update()
        elif self.box.contains(at):
            self.setCursor(shapes.OpenHandCursor)
        else:
            self.setCursor(shapes.IBeamCursor if self._label_at(at) else shapes.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grabbed, self._grabbed = self._grabbed, None
        if grabbed is not None and (event.position() - grabbed).manhattanLength() > 3:
            centre = self.box.center() + event.position() - grabbed - self.axes.topLeft()
            self._move_box((centre.x() / self.axes.width(), centre.y() / self.axes.height()))
        else:
            self._moved = QPointF()
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self.box.contains(at):
            self._move_box(None)
        elif place := self._label_at(at):
            InlineLabelBox(self._editor, place, self)
        elif self.sheet.contains(at) and not self.axes.contains(at) and at.y() > self.axes.top():
            self.limits_wanted.emit(int(at.y() < self.axes.bottom()))

    def _move_box(self, shares: tuple[float, float] | None) -> None:
        figure = replace(self._editor.document.display.figure, box_at=shares)
        self._editor.change_display("Move the box of results", figure=figure)
