"""Controls that edit the document: switches, choices, numbers and sliders."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QSizePolicy,
    QSlider,
    QWidget,
)

from likeline.document.document import Document, Span
from likeline.text.numbers import digits_to_resolve
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import label, row, say, tooltip
from likeline.ui.widgets.number_box import NumberBox


class DisplaySwitch(QCheckBox):
    """A check box that is one of the display's switches."""

    def __init__(self, editor: Editor, field: str, text: str, tip: str, name: str = "") -> None:
        super().__init__(text)
        self.setToolTip(tooltip(tip))
        self.setAccessibleName(name or text)
        self._editor, self._field = editor, field
        self.clicked.connect(
            lambda on: editor.change_display(f"Switch {(name or text).lower()}", **{field: on})
        )
        editor.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        self.setChecked(getattr(self._editor.document.display, self._field))


class _WheelNeedsFocus(QObject):
    """Scrolling a panel must not change the model on its way past a control."""

    def eventFilter(self, watched: Any, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and not watched.hasFocus():
            event.ignore()
            return True
        return False


def _guard_wheel(widget: QWidget) -> None:
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.installEventFilter(_WheelNeedsFocus(widget))


class ComboBox(QComboBox):
    def __init__(self, name: str, chosen: Callable[[Any], object], tip: str = "", *, width: int = 6) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(24)
        _guard_wheel(self)
        self._options: list[tuple[Any, str]] = []
        self.activated.connect(lambda index: chosen(self._options[index][0]))

    def offer(self, options: Iterable[tuple[Any, str]], current: Any) -> None:
        """Values with their texts, and the value to show."""
        if (options := list(options)) != self._options:
            self._options = options
            self.clear()
            self.addItems([text for _, text in options])
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        self.setCurrentIndex(
            next((place for place, (value, _) in enumerate(options) if value == current), -1)
        )


class Slider(QWidget):
    """A number to drag or to type. A drag is previewed live and becomes one undo step."""

    _STEPS = 400

    def __init__(
        self,
        editor: Editor,
        name: str,
        edit: Callable[[float], Document | None],
        *,
        caption: str = "",
        letters: int = 6,
    ) -> None:
        super().__init__()
        self._editor, self._edit, self.name = editor, edit, name
        self._span: Span = (0.0, 1.0)
        self._log = self._whole = False
        self.bar = QSlider(Qt.Orientation.Horizontal)
        self.bar.setMinimumWidth(50)
        self.bar.setAccessibleName(name)
        _guard_wheel(self.bar)
        self.box = NumberBox(f"{name}, typed", self._typed, letters=letters)
        self.caption = label(caption)
        self.setLayout(row(self.caption, self.bar, self.box))
        self.caption.setVisible(bool(caption))
        self.bar.valueChanged.connect(self._slid)
        self.bar.sliderReleased.connect(lambda: editor.commit(self._step_name()))

    def rename(self, name: str, caption: str, width: int = 0) -> None:
        self.name = name
        self.bar.setAccessibleName(name)
        self.box.setAccessibleName(f"{name}, typed")
        self.setToolTip(tooltip(name))
        if width:
            self.caption.setFixedWidth(width)
            caption = self.caption.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, width)
        say(self.caption, caption)

    def _step_name(self) -> str:
        return f"Change {self.name[0].lower()}{self.name[1:]}"

    def show_value(self, value: float, span: Span, *, log: bool = False, whole: bool = False) -> None:
        if not self.bar.isSliderDown():  # the track keeps its meaning while it is held
            self._span, self._log, self._whole = span, log, whole
            low, high, at = map(math.log, (*span, max(value, span[0]))) if log else (*span, value)
            steps = round(high - low) if whole else self._STEPS
            share = (at - low) / (high - low) if high > low else 0.0
            step = round(min(max(share, 0), 1) * steps) if math.isfinite(share) else 0
            if (steps, step) != (self.bar.maximum(), self.bar.value()):
                with QSignalBlocker(self.bar):
                    self.bar.setRange(0, steps)
                    self.bar.setSingleStep(1 if whole else 4)
                    self.bar.setPageStep(1 if whole else 40)
                    self.bar.setValue(step)
        self.box.whole = whole
        self.box.limits = span if whole else (1e-300 if log else -math.inf, math.inf)
        self.box.show_number(value, self._digits(value))

    def around(self, value: float, factor: float) -> Span:
        """A log range for a number with no natural ends. It stays put until the value reaches one of them."""
        return (
            self._span
            if self._log and self._span[0] < value < self._span[1]
            else (value / factor, value * factor)
        )

    def _digits(self, value: float) -> int:
        return 3 if self._log else digits_to_resolve(value, (self._span[1] - self._span[0]) / self._STEPS, 2)

    def _slid(self, step: int) -> None:
        (low, high), share = self._span, step / max(self.bar.maximum(), 1)
        value = low * (high / low) ** share if self._log else low + (high - low) * share
        document = self._edit(round(value) if self._whole else float(f"{value:.{self._digits(value)}g}"))
        if document and self.bar.isSliderDown():
            self._editor.preview(document)
        elif document:
            self._editor.apply(self._step_name(), document, merge=True)

    def _typed(self, value: float | None) -> None:
        if value is not None and (document := self._edit(value)):
            self._editor.apply(self._step_name(), document)
