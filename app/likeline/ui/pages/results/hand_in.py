"""The ways out of the Results page: the numbers, the figure and the report."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton

from likeline.ui.pages.results.block import Block
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import flow, named, tooltip

# Each runs the window's command of that name.
_BUTTONS = (
    ("copyResults", "Copy results", "As a table, for a word processor or a spreadsheet"),
    ("exportFigure", "Figure…", "The data, the fit and the results, as PNG, SVG or PDF"),
    ("exportReport", "Report…", "A PDF with the figure, the results and the method"),
)
_OTHER_COPIES = (("copyResultsLatex", "As LaTeX"), ("copyResultsMarkdown", "As Markdown"))


class HandInBlock(Block):
    name = "handIn"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.heading.hide()
        buttons = [named(QToolButton(), name=f"{command}Button") for command, _, _ in _BUTTONS]
        for button, (command, text, tip) in zip(buttons, _BUTTONS, strict=True):
            button.setText(text)
            button.setToolTip(tooltip(tip))
            button.clicked.connect(partial(self._run, command))
        others = QMenu(self)
        for command, text in _OTHER_COPIES:
            others.addAction(text, partial(self._run, command))
        buttons[0].setMenu(others)
        buttons[0].setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.setLayout(flow(*buttons))

    def _run(self, command: str, *_: object) -> None:
        self.window().findChildren(QAction, command)[0].trigger()
