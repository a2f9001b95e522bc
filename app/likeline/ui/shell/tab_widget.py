"""The panels beside the data. Four have tabs, the rest wait under More, and none is built until shown."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from PySide6.QtWidgets import QMenu, QTabWidget, QToolButton, QWidget

from likeline.ui.base.style import Style
from likeline.ui.base.theme import bar_sheet
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, named


@dataclass(frozen=True)
class Page:
    name: str  # its module is panels/NAME_panel.py, and its class NamePanel
    title: str
    tip: str
    share: float = 0.48  # of the width that it divides with the data plot
    always: bool = False

    def build(self, editor: Editor) -> QWidget:
        module = import_module(f"likeline.ui.pages.{_MODULES.get(self.name, self.name)}")
        make: Callable[[Editor], QWidget] = getattr(module, f"{self.name.title()}Panel")
        return make(editor)


_MODULES = {"noise": "loss", "table": "table.panel", "sampling": "sampling.panel"}
TABS = (
    Page("curves", "Curves", "SSE and the log-likelihood as the line moves", 0.39, always=True),
    Page("derivation", "Derivation", "Why the two routes meet, step by step", 0.58, always=True),
    Page("table", "Table", "Every point, with its residual and its term of ℓ", 0.58, always=True),
    Page("map", "Map", "The log-likelihood over two parameters", always=True),
    Page("variables", "Variables", "Several predictors, error bars, transforms and log axes"),
    Page("noise", "Loss", "The noise density, and the loss that it implies"),
    Page("uncertainty", "Uncertainty", "Intervals, bands and predictions", 0.58),
    Page(
        "diagnostics", "Diagnostics", "Whether the residuals look as assumed, and which points pull hardest"
    ),
    Page("compare", "Compare", "Pinned fits, and choosing a polynomial’s degree"),
    Page("sampling", "Sampling", "Repeat the experiment, or bootstrap the data"),
    Page("optimiser", "Optimiser", "Watch gradient descent and Newton’s method climb"),
    Page("prior", "Prior", "Ridge, lasso and the Bayesian posterior"),
)


class Tabs(QTabWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__(documentMode=True, usesScrollButtons=False)
        self.setObjectName("tabs")  # lessons hide it by this name
        self._editor = editor
        self.panels: dict[str, QWidget] = {}
        self.tabBar().setAccessibleName("Panels")
        self.tabBar().setDrawBase(False)
        self.tabBar().setExpanding(False)
        for index, tab in enumerate(TABS):
            page = QWidget()
            page.setLayout(column())
            self.addTab(page, tab.title)
            self.setTabToolTip(index, tab.tip)
        self.more = named(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), "More panels")
        self.more.setText("More ▾")
        self.more.setMenu(QMenu(self.more, toolTipsVisible=True))
        self.setCornerWidget(self.more)
        self.currentChanged.connect(self._fill)

    @property
    def current(self) -> Page:
        return TABS[self.currentIndex()]

    def show_panel(self, name: str) -> None:
        index = next((index for index, tab in enumerate(TABS) if tab.name == name), 0)
        self.setTabVisible(index, True)
        self.setCurrentIndex(index)
        self._fill()

    def set_style(self, style: Style) -> None:
        for widget in (self.tabBar(), self.more):
            widget.setStyleSheet(bar_sheet(style))
        self._keep_tabs_whole()

    def _keep_tabs_whole(self) -> None:
        self.setMinimumWidth(self.tabBar().sizeHint().width() + self.more.sizeHint().width() + 8)

    def _fill(self) -> None:
        tab, layout = self.current, self.currentWidget().layout()
        self._editor.look(panel=tab.name)
        for index, other in enumerate(TABS):
            self.setTabVisible(index, other.always or other is tab)
        self._keep_tabs_whole()
        if tab.name not in self.panels and layout:
            self.panels[tab.name] = tab.build(self._editor)
            layout.addWidget(self.panels[tab.name])
