"""The dialog that makes up data, with a picture of what it will give."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from likeline.analysis.residuals import extent
from likeline.document.document import Document
from likeline.stats.simulation.made_up import SHAPES, Recipe, made_up
from likeline.storage import examples
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.scale import AxisScale
from likeline.ui.plots.core.ticks import padded
from likeline.ui.widgets.layouts import button, column, dialog_buttons, label, named, row, say, shared
from likeline.ui.widgets.number_box import NumberBox

_MOST_PREVIEWED, _MOST_SEED = 1000, 999_999
# Each number of a Recipe: its caption and its limits.
_NUMBERS = {
    "intercept": ("True &intercept", (-1e6, 1e6)),
    "slope": ("True &slope", (-1e6, 1e6)),
    "sigma": ("Noise s&cale (σ)", (0, 1e6)),
    "r": ("Correlation (&r)", (-1, 1)),
    "x_sigma": ("Noise in &x", (0, 1e6)),
    "percent": ("Noise, in p&ercent", (0, 1000)),
    "rho": ("C&orrelation (ρ)", (0, 0.9999)),
    "trials": ("&Trials at each point", (1, 1e9)),
    "theta": ("Shape (θ)", (0.01, 1e6)),
    "n": ("&Points (n)", (2, 10_000_000)),
    "seed": ("See&d", (0, _MOST_SEED)),
}


class RecipePreview(QWidget):
    def __init__(self, style: Style) -> None:
        super().__init__()
        self.recipe, self._style = Recipe(), style
        self.setMinimumSize(round(19 * style.em), round(14 * style.em))

    def paintEvent(self, event: QPaintEvent) -> None:
        x, y = made_up(replace(self.recipe, n=min(self.recipe.n, _MOST_PREVIEWED)))
        across, up = (padded(extent(values) or (0.0, 1.0), 0.1) for values in (x, y))
        with QPainter(self) as qt_painter:
            qt_painter.setPen(QColor(self._style.rule))
            qt_painter.setBrush(QColor(self._style.paper))
            qt_painter.drawRect(QRectF(self.rect()).adjusted(0, 0, -1, -1))
            scales = AxisScale(across, 0, self.width()), AxisScale(up, self.height(), 0)
            painter = PlotPainter(qt_painter, self._style, *scales)
            painter.marks(*painter.pixels(x, y), self._style.data, 3.5 if len(x) < 150 else 2)


class GeneratorDialog(QDialog):
    def __init__(self, parent: QWidget, style: Style) -> None:
        super().__init__(parent)
        self.setWindowTitle("Make up data")
        self.recipe = Recipe()
        self.shape = ComboBox("Shape", partial(self._set, "shape"), width=16)
        self.preview = named(RecipePreview(style), "Preview of the points")
        self.about, self.problem = label(wrap=True, muted=True), label(wrap=True)
        self.about.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.boxes: dict[str, NumberBox] = {}
        self._form = QFormLayout()
        self._form.addRow("S&hape", self.shape)
        for name, (caption, limits) in _NUMBERS.items():
            whole = isinstance(getattr(self.recipe, name), int)
            box = NumberBox(
                caption.replace("&", ""), partial(self._set, name), letters=12, limits=limits, whole=whole
            )
            box.refused.connect(partial(say, self.problem))
            self.boxes[name] = box
            self._form.addRow(caption, box)
        again = button(
            "&Another sample", self._next_seed, "The next seed. The same seed gives the same points."
        )
        again.setAutoDefault(False)
        buttons = dialog_buttons(self)
        above = shared(row(self._form, self.preview, spacing=16), 0, 1)
        self.setLayout(
            shared(column(above, self.about, self.problem, row(again, buttons), margin=14, spacing=10), 1)
        )
        self._show()

    def _set(self, name: str, value: Any) -> None:
        if value is not None:
            whole = name in self.boxes and self.boxes[name].whole
            self.recipe = replace(self.recipe, **{name: round(value) if whole else value})
        self._show()

    def _next_seed(self) -> None:
        self._set("seed", (self.recipe.seed + 1) % (_MOST_SEED + 1))

    def _show(self) -> None:
        shape = SHAPES[self.recipe.shape]
        self.recipe = self.preview.recipe = replace(self.recipe, n=max(self.recipe.n, shape.least_points))
        self.shape.offer(((name, one.title) for name, one in SHAPES.items()), self.recipe.shape)
        for name, box in self.boxes.items():
            box.show_number(getattr(self.recipe, name), 15)
            self._form.setRowVisible(box, name in (*shape.settings, "n", "seed"))
        self.about.setText(shape.about)
        say(self.problem, "")
        self.preview.update()

    def accept(self) -> None:
        if all(box.finish() for box in self.boxes.values()):
            super().accept()

    def document(self) -> Document:
        return examples.generated(self.recipe)
