"""Choosing what a figure shows and how large it is, beside a live preview."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from likeline.analysis.analysis import Analysis
from likeline.document.document import Span
from likeline.text.words import plural
from likeline.ui.base.preferences import settings
from likeline.ui.export.figure import REPORT_SIZE, Figure
from likeline.ui.export.formats import FORMATS, MOST_PIXELS, Size
from likeline.ui.export.layouts import FigureLayout
from likeline.ui.export.preview import FigurePreview
from likeline.ui.export.results_box import ResultsBox
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.label_editors import AxisLimits, LabelBox
from likeline.ui.widgets.layouts import boxed, check_box, column, label, named, row, shared
from likeline.ui.widgets.number_box import NumberBox, commit_typing

_SIZES = {
    "Report, 160 × 120 mm": REPORT_SIZE,
    "Wide report, 160 × 90 mm": Size(160, 90),
    "Journal column, 85 × 80 mm": Size(85, 80, 600, 8),
    "Slide, 1920 × 1080 pixels": Size(254, 142.875, 192, 14),
}
# Each of a size's fields: its name, the least and the most.
_FIELDS = (("Width", 30, 1200), ("Height", 30, 1200), ("Resolution", 36, 2400), ("Type", 5, 36))
_REDRAW_MS = 60
_Role = QDialogButtonBox.ButtonRole


def _box_remark(box: ResultsBox | None, size: Size) -> str:
    if box is None or box.scale == 1:
        return ""
    left_out = f", and leaves out {plural(box.omitted, 'result')}" * bool(box.omitted)
    return f" The box has {size.type_points * box.scale:.2g} pt type{left_out}: the figure is small for it."


def remembered_size() -> Size:
    stored = [settings().value(f"figure/{name}", usual, float) for name, usual in vars(REPORT_SIZE).items()]
    fields = [
        value
        for value, (_, low, high) in zip(stored, _FIELDS, strict=True)
        if isinstance(value, float) and low <= value <= high
    ]
    return Size(*fields) if len(fields) == len(_FIELDS) else REPORT_SIZE


class FigureDialog(QDialog):
    """It opens at once; the preview and the buttons wait for `take`. Labels and limits edit the document."""

    save_wanted = Signal(object, object, object, str)  # the subject, the size, the analysis and the suffix
    copy_wanted = Signal(object, object, object)
    print_wanted = Signal(object, object, object)

    def __init__(
        self,
        parent: QWidget,
        subjects: Sequence[FigureLayout],
        editor: Editor,
        look: Callable[[Span | None, Span | None], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._exact: Analysis | None = None
        self._subjects, self._editor, self._look = subjects, editor, look
        self.chosen_size = REPORT_SIZE
        self.preview = named(FigurePreview(editor), "Preview of the figure", "figurePreview")
        self.summary = label(wrap=True, muted=True)
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._draw)
        self.preview.resized.connect(self._redraw.start)
        self.preview.limits_wanted.connect(self._focus_limits)
        editor.changed.connect(self._show_settings)
        form = QFormLayout()
        self._add_content(form)
        form.addRow(label())
        self._add_size(form)
        for box in (*self.boxes, *self.limits[0].boxes, *self.limits[1].boxes):
            box.refused.connect(self.summary.setText)
        controls = boxed(column(form, self.summary, None, spacing=12))
        controls.setFixedWidth(form.sizeHint().width())
        hint = label("Double-click a label to edit it. Drag the box to move it.", muted=True)
        self.setLayout(
            column(
                shared(row(self.preview, controls, spacing=14), 1, 0),
                row(hint, self._build_buttons()),
                margin=14,
                spacing=12,
            )
        )
        self._show_size(remembered_size())
        self._show_settings()
        self.resize(min(round(parent.width() * 0.9), 1280), min(round(parent.height() * 0.85), 760))

    def _add_content(self, form: QFormLayout) -> None:
        self.subject = named(QComboBox(), "Plot")
        self.subject.addItems([subject.title for subject in self._subjects])
        self.subject.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.subject.view().setMinimumWidth(self.subject.view().sizeHintForColumn(0) + 24)
        self.subject.currentIndexChanged.connect(lambda: self._redraw.start())
        form.addRow("&Plot", self.subject)
        self.labels = [LabelBox(self._editor, role) for role in ("title", "x_label", "y_label")]
        for caption, box in zip(("T&itle", "&x label", "&y label"), self.labels, strict=True):
            form.addRow(caption, box)
        self.limits = [AxisLimits(axis, self._set_limits) for axis in (0, 1)]
        for caption, limits in zip(("x from", "y from"), self.limits, strict=True):
            form.addRow(caption, limits)
        self.results = check_box("&Box of results", partial(self._switch, "results_box"))
        self.teaching = check_box(
            "Teaching &marks",
            partial(self._switch, "teaching_marks"),
            "Both routes’ lines with their equations, and the squares, bells and my line that are on screen",
        )
        form.addRow("", self.results)
        form.addRow("", self.teaching)

    def _add_size(self, form: QFormLayout) -> None:
        self.format, self.preset = named(QComboBox(), "Format"), QComboBox(placeholderText="My own")
        for suffix, title in FORMATS.items():
            self.format.addItem(title, suffix)
        self.format.setCurrentIndex(max(self.format.findData(settings().value("figure/format")), 0))
        self.preset.addItems(list(_SIZES))
        self.preset.textActivated.connect(lambda title: self._show_size(_SIZES[title]))
        self.boxes = [
            NumberBox(name, partial(self._enter, field), letters=6, limits=(low, high))
            for field, (name, low, high) in zip(vars(REPORT_SIZE), _FIELDS, strict=True)
        ]
        width, height, dpi, points = self.boxes
        form.addRow("&Format", self.format)
        form.addRow("Si&ze", named(self.preset, "Size"))
        form.addRow("", row(width, label("×"), height, label("mm"), None))
        form.addRow("Type", row(points, label("pt"), None))
        form.addRow("Resolution", row(dpi, label("dpi"), None))

    def _build_buttons(self) -> QDialogButtonBox:
        box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        box.button(QDialogButtonBox.StandardButton.Cancel).setText(
            "Close"
        )  # edits stay; Undo takes them back
        box.rejected.connect(self.reject)
        texts = {"&Save…": _Role.AcceptRole, "&Copy": _Role.ActionRole, "P&rint…": _Role.ActionRole}
        self._buttons = [box.addButton(text, role) for text, role in texts.items()]
        for made, wanted in zip(self._buttons, ("save", "copy", "print"), strict=True):
            made.setEnabled(False)
            made.clicked.connect(partial(self._finish, wanted=wanted))
        return box

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Let Return in a box enter its text, and not also save."""
        is_return = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_return and isinstance(self.focusWidget(), QLineEdit)):
            super().keyPressEvent(event)

    @property
    def chosen(self) -> FigureLayout:
        return self._subjects[self.subject.currentIndex()]

    @property
    def analysis(self) -> Analysis | None:
        """The exact fit, with the labels and limits as they are now."""
        if self._exact is None:
            return None
        now = self._editor.document
        shown = replace(self._exact.display, figure=now.display.figure)
        return Analysis(
            replace(self._exact.document, display=shown, viewport=now.viewport), self._exact.cache
        )

    def take(self, analysis: Analysis) -> None:
        self._exact = analysis
        for made in self._buttons:
            made.setEnabled(True)
        self._buttons[0].setDefault(True)
        self._draw()

    def _switch(self, field: str, on: bool) -> None:
        figure = replace(self._editor.document.display.figure, **{field: on})  # type: ignore[arg-type]
        self._editor.change_display("Change the figure", figure=figure)

    def _show_settings(self) -> None:
        figure = self._editor.document.display.figure
        self.results.setChecked(figure.results_box and not figure.teaching_marks)
        self.results.setEnabled(not figure.teaching_marks)
        self.teaching.setChecked(figure.teaching_marks)
        for box in self.labels:
            box.refresh()
        self._redraw.start()

    def _focus_limits(self, axis: int) -> None:
        self.limits[axis].boxes[0].setFocus(Qt.FocusReason.TabFocusReason)

    def _set_limits(self, x: Span | None, y: Span | None) -> None:
        self._look(x, y)
        self._draw()

    def _show_size(self, size: Size) -> None:
        self.chosen_size, sizes = size, list(_SIZES.values())
        for box, value in zip(self.boxes, astuple(size), strict=True):
            box.show_number(value)
        self.preset.setCurrentIndex(sizes.index(size) if size in sizes else -1)
        self._redraw.start()

    def _enter(self, field: str, value: float | None) -> None:
        if value is not None:
            self._show_size(replace(self.chosen_size, **{field: value}))

    def _draw(self) -> None:
        if (analysis := self.analysis) is None or not self.isVisible():
            return
        size = self.chosen_size
        with Figure(self.chosen.parts, analysis) as figure:
            self.preview.show_figure(figure, size)
            for limits in self.limits:
                limits.setEnabled(figure.data_plot is not None)
                if figure.data_plot:
                    limits.show_axes(figure.data_plot.pane)
        pixels = size.pixels
        capped = f" No side can pass {MOST_PIXELS:,}." * (max(pixels.width(), pixels.height()) >= MOST_PIXELS)
        png = f"A PNG has {pixels.width():,} × {pixels.height():,} pixels.{capped}"
        self.summary.setText(png + _box_remark(figure.results, size))

    def _finish(self, *_: object, wanted: str) -> None:
        if not all(box.finish() for box in self.boxes):
            return
        commit_typing()
        stored, size, suffix = settings(), self.chosen_size, self.format.currentData()
        stored.setValue("figure/format", suffix)
        for name, value in vars(size).items():
            stored.setValue(f"figure/{name}", value)
        self.accept()
        if wanted == "save":
            self.save_wanted.emit(self.chosen, size, self.analysis, suffix)
        else:
            (self.copy_wanted if wanted == "copy" else self.print_wanted).emit(
                self.chosen, size, self.analysis
            )
