"""Choosing what a figure shows and how large it is, beside a live preview."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import partial

from PySide6.QtCore import QPoint, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from likeline.analysis.analysis import Analysis
from likeline.document.document import Document
from likeline.ui.base.preferences import settings
from likeline.ui.base.style import PRINT
from likeline.ui.export.figure import REPORT_SIZE, Figure, without_squares_and_bells
from likeline.ui.export.formats import FORMATS, Size, picture
from likeline.ui.export.layouts import FigureLayout
from likeline.ui.widgets.layouts import boxed, check_box, column, label, named, row, shared
from likeline.ui.widgets.number_box import NumberBox

_SIZES = {
    "Report, 16 × 12 cm": REPORT_SIZE,
    "Wide report, 16 × 9 cm": Size(1890, 1063, 300),
    "Journal column, 8.5 × 7 cm": Size(2008, 1654, 600, 130),
    "Slide, 1920 × 1080 pixels": Size(1920, 1080, 144),
}
# The least and the most of each of a size's fields.
_LIMITS = ((200, 8000), (200, 8000), (36, 2400), (50, 200))
_REDRAW_MS = 60
_Role = QDialogButtonBox.ButtonRole


def remembered_size() -> Size:
    stored = [settings().value(f"figure/{name}", usual, int) for name, usual in vars(REPORT_SIZE).items()]
    fields = [
        value
        for value, (low, high) in zip(stored, _LIMITS, strict=True)
        if isinstance(value, int) and low <= value <= high
    ]
    return Size(*fields) if len(fields) == len(_LIMITS) else REPORT_SIZE


class FigurePreview(QWidget):
    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setMinimumSize(320, 240)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Finishing the fit…")
                return
            size = QSizeF(self.image.size()).scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            place = QRectF(QPoint(), size)
            place.moveCenter(QRectF(self.rect()).center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self.image)
            painter.setPen(self.palette().mid().color())
            painter.drawRect(place.adjusted(0, 0, -1, -1))


class FigureDialog(QDialog):
    """It opens at once; the preview and the buttons wait for `take`."""

    save_wanted = Signal(object, object, object, str)  # the subject, the size, the analysis and the suffix
    copy_wanted = Signal(object, object, object)

    def __init__(self, parent: QWidget, subjects: Sequence[FigureLayout], document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._analysis: Analysis | None = None
        self._subjects = subjects
        self.preview, self.summary = (
            named(FigurePreview(), "Preview of the figure"),
            label(wrap=True, muted=True),
        )
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._draw)
        self.preview.resized.connect(self._redraw.start)
        self.layers = check_box("Squares and &bells", lambda _: self._redraw.start(), "As they are on screen")
        self.layers.setEnabled(document.display.residuals != "none" or document.display.bells)
        self.layers.setChecked(self.layers.isEnabled() and not document.table.measured)
        controls = boxed(column(self._build_form(), self.layers, self.summary, None, spacing=12))
        self.setLayout(
            column(
                shared(row(self.preview, controls, spacing=14), 1, 0),
                self._build_buttons(),
                margin=14,
                spacing=12,
            )
        )
        self._show_size(remembered_size())
        self.resize(min(round(parent.width() * 0.85), 1200), min(round(parent.height() * 0.8), 720))

    def _build_form(self) -> QFormLayout:
        self.subject, self.format, self.preset = QComboBox(), QComboBox(), QComboBox(placeholderText="My own")
        self.subject.addItems([subject.title for subject in self._subjects])
        self.subject.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.subject.view().setMinimumWidth(self.subject.view().sizeHintForColumn(0) + 24)
        for suffix, title in FORMATS.items():
            self.format.addItem(title, suffix)
        self.format.setCurrentIndex(max(self.format.findData(settings().value("figure/format")), 0))
        self.preset.addItems(list(_SIZES))
        self._size = REPORT_SIZE
        self.boxes = [
            NumberBox("", partial(self._enter, field), letters=6, limits=limits, whole=True)
            for field, limits in zip(vars(REPORT_SIZE), _LIMITS, strict=True)
        ]
        form = QFormLayout()
        captions = (
            "&Plot",
            "&Format",
            "Si&ze",
            "&Width (pixels)",
            "&Height (pixels)",
            "&Resolution (dpi)",
            "&Type and lines (%)",
        )
        for caption, widget in zip(
            captions, (self.subject, self.format, self.preset, *self.boxes), strict=True
        ):
            form.addRow(caption, named(widget, caption.replace("&", "")))
        self.subject.currentIndexChanged.connect(lambda: self._redraw.start())
        self.preset.textActivated.connect(lambda title: self._show_size(_SIZES[title]))
        for field, box in zip(vars(REPORT_SIZE), self.boxes, strict=True):
            box.textEdited.connect(partial(self._typing, field, box))
            box.refused.connect(lambda sentence: self.summary.setText(sentence))
        return form

    def _build_buttons(self) -> QDialogButtonBox:
        box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        box.rejected.connect(self.reject)
        self._buttons = [box.addButton("&Save…", _Role.AcceptRole), box.addButton("&Copy", _Role.ActionRole)]
        for made in self._buttons:
            made.setEnabled(False)
            made.clicked.connect(partial(self._finish, saving=made is self._buttons[0]))
        return box

    @property
    def chosen(self) -> FigureLayout:
        return self._subjects[self.subject.currentIndex()]

    @property
    def chosen_size(self) -> Size:
        return self._size

    @property
    def analysis(self) -> Analysis | None:
        given = self._analysis
        return given if given is None or self.layers.isChecked() else without_squares_and_bells(given)

    def take(self, analysis: Analysis) -> None:
        self._analysis = analysis
        for made in self._buttons:
            made.setEnabled(True)
        self._buttons[0].setDefault(True)
        self._draw()

    def _show_size(self, size: Size) -> None:
        self._size, sizes = size, list(_SIZES.values())
        for box, value in zip(self.boxes, astuple(size), strict=True):
            box.show_number(value)
        self.preset.setCurrentIndex(sizes.index(size) if size in sizes else -1)
        self._redraw.start()

    def _enter(self, field: str, value: float | None) -> None:
        if value is not None:
            self._show_size(replace(self._size, **{field: round(value)}))

    def _typing(self, field: str, box: NumberBox, text: str) -> None:
        """Let the preview follow the keys, as soon as they spell a size."""
        if text.isdecimal() and box.limits[0] <= float(text) <= box.limits[1]:
            self._enter(field, float(text))

    def _draw(self) -> None:
        if self.analysis is None or not self.isVisible():
            return
        size, room = self.chosen_size, self.preview.size() * self.devicePixelRatioF()
        with Figure(self.chosen.parts, self.analysis) as figure:
            drawing = figure.drawing(size)
            self.preview.image = picture(drawing, min(room.width() / size.width, room.height() / size.height))
        self.preview.update()
        paper, points = size.inches * 2.54, 72 * size.inches.width() * PRINT.em / drawing.extent.width()
        self.summary.setText(
            f"On paper: {paper.width():.1f} × {paper.height():.1f} cm, with {points:.0f} pt type."
            "\n\nFor another tab’s plots, open that tab first."
        )

    def _finish(self, *_: object, saving: bool) -> None:
        if not all(box.finish() for box in self.boxes):
            return
        stored, size, suffix = settings(), self.chosen_size, self.format.currentData()
        stored.setValue("figure/format", suffix)
        for name, value in vars(size).items():
            stored.setValue(f"figure/{name}", value)
        self.accept()
        if saving:
            self.save_wanted.emit(self.chosen, size, self.analysis, suffix)
        else:
            self.copy_wanted.emit(self.chosen, size, self.analysis)
