"""A card of live numbers. Labels have fixed sizes, so a changing digit moves nothing and costs no layout."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from likeline.text.numbers import UNDEFINED
from likeline.ui.base.style import Style, with_hats
from likeline.ui.widgets.layouts import label, paint, tooltip

_LONGEST = 96


class Readout(NamedTuple):
    name: str
    value: str
    meaning: str


def _shortened(equation: str) -> str:
    """A long equation ends after a whole term; its tooltip and the Results tab have the rest."""
    if len(equation) <= _LONGEST:
        return equation
    cut = max(equation.rfind(" + ", 0, _LONGEST), equation.rfind(" − ", 0, _LONGEST))
    return equation[: cut + 2 if cut > 0 else _LONGEST] + " …"


class Card(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__(autoFillBackground=True)
        self.setObjectName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._stripe = QWidget(self, autoFillBackground=True)
        self._title, self._equation = self._label(), self._label()
        self._equation.setWordWrap(True)
        self._equation.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._rows: list[tuple[QLabel, QLabel]] = []
        self._figures: Sequence[Readout] = ()
        self._theme: Style | None = None

    def _label(self, *, muted: bool = False) -> QLabel:
        made = label(muted=muted)
        made.setParent(self)
        made.setFixedSize(1, 1)
        return made

    def set_theme(self, style: Style, colour: str) -> None:
        self._theme = style
        paint(self, style.paper, QPalette.ColorRole.Window)
        paint(self._stripe, colour, QPalette.ColorRole.Window)
        paint(self._title, style.legible(colour))
        self._title.setFont(style.font(bold=True))
        self._arrange()

    def fill(
        self, title: str, equation: str, figures: Sequence[Readout], *, steady: bool, meaning: str = ""
    ) -> None:
        steady = steady and len(figures) == len(self._figures)
        self._title.setText(title)
        self._equation.setText(_shortened(equation))
        while len(self._rows) < len(figures):
            self._rows.append((self._label(muted=True), self._label()))
            self._rows[-1][1].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for (name, value), figure, before in zip(
            self._rows, figures, self._figures if steady else figures, strict=False
        ):
            value.setText(figure.value)
            if figure.name != before.name:
                name.setText(with_hats(figure.name))
        self._figures = figures
        if not steady:
            self._equation.setToolTip(tooltip(f"{meaning} {equation}"))
            self._equation.setAccessibleDescription(title)
            self._arrange()

    def blank(self) -> None:
        for widget in (self._equation, *(value for _, value in self._rows)):
            widget.setText(widget.text() and UNDEFINED)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        if self._theme is None:
            return
        em, metrics = self._theme.em, self._theme.metrics()
        left, line, top = round(0.9 * em), round(1.36 * em), round(0.42 * em)
        width = max(self.width() - left - round(0.55 * em), 10)

        def put(widget: QWidget, x: int, y: int, wide: int, high: int) -> None:
            widget.setFixedSize(wide, high)
            widget.move(x, y)
            widget.show()

        put(self._title, left, top, width, line)
        top += line
        one_line = self._theme.metrics(1.12).horizontalAdvance(self._equation.text()) < width - em
        self._equation.setFont(self._theme.font(1.12 if one_line else 0.92))
        wrapped = self._equation.fontMetrics().boundingRect(
            QRect(0, 0, width, 9999), Qt.TextFlag.TextWordWrap, self._equation.text()
        )
        height = (
            min(wrapped.height(), 5 * self._equation.fontMetrics().lineSpacing()) + round(0.25 * em)
            if self._equation.text()
            else 0
        )
        put(self._equation, left, top + 1, width, max(height - 1, 0))
        top += height
        for (name, value), figure in zip(self._rows, self._figures, strict=False):
            # The value gets whatever the name leaves. A long one leaves the name only its symbol.
            spare, text = (
                round(width - metrics.horizontalAdvance(figure.value) - 0.4 * em),
                with_hats(figure.name),
            )
            if metrics.horizontalAdvance(text) > spare and self._equation.text() and text.endswith(")"):
                text = text[text.rindex("(") + 1 : -1]
            room = min(round(metrics.horizontalAdvance(text)) + 2, spare)
            name.setText(metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room))
            put(name, left, top, max(room, 0), line)
            put(value, left + max(room, 0), top, width - max(room, 0), line)
            for widget in (name, value):
                widget.setToolTip(tooltip(f"{figure.name}: {figure.meaning}"))
            value.setAccessibleDescription(figure.name)
            top += line
        for widgets in self._rows[len(self._figures) :]:
            for widget in widgets:
                widget.hide()
        self.setFixedHeight(top + round(0.42 * em))
        self._stripe.setGeometry(0, 0, round(0.3 * em), self.maximumHeight())
