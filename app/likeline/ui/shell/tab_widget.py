"""The panels beside the data. Four have tabs, the rest wait under More, and none is built until shown."""

from PySide6.QtWidgets import QMenu, QTabWidget, QToolButton, QWidget

from likeline.ui.base.style import Style
from likeline.ui.base.theme import bar_sheet
from likeline.ui.pages.registry import PAGES, Page
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, named


class Tabs(QTabWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__(documentMode=True, usesScrollButtons=False)
        self.setObjectName("tabs")  # lessons hide it by this name
        self._editor = editor
        self.panels: dict[str, QWidget] = {}
        self.tabBar().setAccessibleName("Panels")
        self.tabBar().setDrawBase(False)
        self.tabBar().setExpanding(False)
        for index, tab in enumerate(PAGES):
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
        return PAGES[self.currentIndex()]

    def show_panel(self, name: str) -> None:
        index = next((index for index, tab in enumerate(PAGES) if tab.name == name), 0)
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
        self._editor.set_viewport(panel=tab.name)
        for index, other in enumerate(PAGES):
            self.setTabVisible(index, other.always or other is tab)
        self._keep_tabs_whole()
        if tab.name not in self.panels and layout:
            self.panels[tab.name] = tab.build(self._editor)
            layout.addWidget(self.panels[tab.name])
