"""The toolbar. Its icons are drawn in the colours of the things that they switch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from likeline.ui.base.commands import Actions, stand_for
from likeline.ui.base.style import LIGHT, Style
from likeline.ui.base.theme import bar_sheet
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.scale import AxisScale
from likeline.ui.widgets.layouts import named

_SIDE, _SHARPNESS = 18, 4
# Commands and menus by name. Nothing is a separator, and a space takes up the slack.
_TOOLS = (
    "open",
    "Examples",
    "Lessons",
    "",
    "undo",
    "redo",
    "clear",
    "editPoints",
    "",
    "showMyLine",
    "showBestFit",
    # Last, because their names change with the noise.
    "showBells",
    "showSquares",
    " ",
    "showControls",
    "present",
)


def _squares(painter: PlotPainter) -> None:
    painter.boxes([np.array([3.0]), 4, 11, 11], painter.style.least_squares, 0.35, 1.0)
    painter.mark(14, 4, painter.style.data, 3)


def _bells(painter: PlotPainter) -> None:
    y = np.linspace(1, 17, 30)
    x = 4 + 11 * np.exp(-(((y - 9) / 3.6) ** 2))
    painter.fill(x, y, painter.style.likelihood, 0.25)
    painter.curve(x, y, painter.style.likelihood, 1.6)


def _my_line(painter: PlotPainter) -> None:
    painter.line((1, 14), (17, 4), painter.style.mine, 2)
    painter.mark(4.5, 11.8, painter.style.mine, 3.6)
    painter.mark(13.5, 6.2, painter.style.mine, 3.6)


def _best_fit(painter: PlotPainter) -> None:
    painter.line((1, 15), (17, 3), painter.style.least_squares, 3.4)
    painter.line((2, 14.2), (17, 3), painter.style.likelihood, 1.8, dash="dashed")


_DRAWINGS: dict[str, Callable[[PlotPainter], None]] = {
    "showSquares": _squares,
    "showBells": _bells,
    "showMyLine": _my_line,
    "showBestFit": _best_fit,
}


def _icons(style: Style) -> dict[str, QIcon]:
    """Return the icons by the name of their command."""
    plain = replace(style, scale=1.0, weight=1.0, for_print=True)
    icons = {}
    for name, draw in _DRAWINGS.items():
        picture = QPixmap(_SIDE * _SHARPNESS, _SIDE * _SHARPNESS)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as qt_painter:
            qt_painter.scale(_SHARPNESS, _SHARPNESS)
            draw(PlotPainter(qt_painter, plain, AxisScale((0, 1), 0, _SIDE), AxisScale((0, 1), _SIDE, 0)))
        icons[name] = QIcon(picture)
    return icons


class Toolbar(QToolBar):
    def __init__(self, commands: Actions, parent: QWidget) -> None:
        super().__init__(parent, movable=False)
        named(self, "Toolbar", "toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._commands, self._style, self._fitted_for = commands, LIGHT, object()
        self._buttons = {name: self._button(name) for name in _TOOLS if name.strip()}
        self.tools: dict[str, QAction] = {}  # which show and hide the buttons
        for name in _TOOLS:
            if not name:
                self.addSeparator()
            elif name == " ":
                self.addWidget(spacer := QWidget())
                spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            else:
                self.tools[name] = self.addWidget(self._buttons[name])

    def _button(self, name: str) -> QToolButton:
        made = named(QToolButton(), name=f"{name}Button")
        if name in self._commands.menus:
            made.setText(f"{name} ▾")
            made.setMenu(self._commands.menus[name])
            made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        else:
            stand_for(made, self._commands[name])
        if name in _DRAWINGS:
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        made.setAccessibleName(made.text().rstrip(" ▾"))
        return made

    def set_style(self, style: Style) -> None:
        self._style = style
        for name, icon in _icons(style).items():
            self._commands[name].setIcon(icon)
        self.fit()

    def fit(self) -> None:
        """Shrink the type where some tools would otherwise be out of sight."""
        shown = [self._buttons[name].text() for name, tool in self.tools.items() if tool.isVisible()]
        room = self.window().width()
        if (state := (self._style, room, shown)) == self._fitted_for:
            return
        self._fitted_for = state

        def needs(style: Style) -> float:
            return style.width("".join(shown)) + (1.9 * len(shown) + 1.5 * len(_DRAWINGS) + 3.5) * style.em

        sizes = [self._style.scaled(share / 20) for share in range(20, 9, -1)]
        style = next((one for one in sizes if needs(one) <= room), sizes[-1])
        if (sheet := bar_sheet(style)) != self.styleSheet():
            self.setStyleSheet(sheet)
            for name in _DRAWINGS:
                self._buttons[name].setIconSize(QSize(1, 1) * round(1.38 * style.em))
