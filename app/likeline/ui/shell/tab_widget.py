"""The right of the window: five tabs, some with several pages. No page is built until it is shown."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTabBar, QTabWidget, QToolButton, QWidget

from likeline.ui.base.style import Style
from likeline.ui.base.theme import bar_sheet
from likeline.ui.pages.registry import PAGES, TABS, Page, page_named
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, named


class _Tab(QWidget):
    """One tab's pages, with a bar to choose among them if there are several."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.pages = [page for page in PAGES if page.tab == title]
        self.bar = named(QTabBar(drawBase=False, expanding=False), f"Pages of {title}", "pageBar")
        self.bar.setUsesScrollButtons(False)
        for place, page in enumerate(self.pages):
            self.bar.addTab(page.title)
            self.bar.setTabToolTip(place, page.tip)
        self.stack = QStackedWidget()
        self.stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.bar, self.stack, spacing=0))
        self.bar.setVisible(len(self.pages) > 1)


class Tabs(QTabWidget):
    page_changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(documentMode=True, usesScrollButtons=False)
        self.setObjectName("tabs")  # lessons hide it by this name
        self._editor, self._style = editor, editor.style
        self.panels: dict[str, QWidget] = {}
        # Or Tab would come back to the bar from after the page.
        self.setFocusProxy(None)  # type: ignore[arg-type]
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setAccessibleName("Tabs")
        self.tabBar().setDrawBase(False)
        self.tabBar().setExpanding(False)
        self._tabs = [_Tab(title) for title in TABS]
        for index, (tab, (title, tip)) in enumerate(zip(self._tabs, TABS.items(), strict=True)):
            self.addTab(tab, title)
            self.setTabToolTip(index, tip)
            tab.bar.currentChanged.connect(self._fill)
        self.help = named(QToolButton(), "Help on this page", "pageHelp")
        self.help.setText("?")
        self.help.setToolTip("Read about this page")
        self.setCornerWidget(self.help)
        self.currentChanged.connect(self._fill)
        editor.changed.connect(self._offer_pages)

    @property
    def current(self) -> Page:
        tab = self._tabs[self.currentIndex()]
        return tab.pages[tab.bar.currentIndex()]

    def show_panel(self, name: str) -> None:
        page = page_named(name)
        index = list(TABS).index(page.tab)
        tab = self._tabs[index]
        with QSignalBlocker(tab.bar):
            tab.bar.setTabVisible(tab.pages.index(page), True)
            tab.bar.setCurrentIndex(tab.pages.index(page))
        tab.stack.setCurrentWidget(self.panel(page.name))
        if index == self.currentIndex():
            self._fill()
        else:
            self.setCurrentIndex(index)

    def set_style(self, style: Style) -> None:
        # No page asks for room, so the data plot is the same size beside each.
        self.setMinimumWidth(round(12 * style.em))
        self._style = style
        self._fit_bars()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_bars()

    def _fit_bars(self) -> None:
        """Shrink the tabs' type where they would otherwise be cut short."""

        def needs(style: Style) -> float:
            return style.width("".join(TABS)) + len(TABS) * (0.62 * style.em + 5) + 2.2 * style.em

        sizes = (self._style.scaled(share / 20) for share in range(20, 10, -1))
        style = next((one for one in sizes if needs(one) <= self.width()), self._style.scaled(0.5))
        if (sheet := bar_sheet(style)) != self.help.styleSheet():
            for widget in (self.tabBar(), self.help, *(tab.bar for tab in self._tabs)):
                widget.setStyleSheet(sheet)

    def _offer_pages(self) -> None:
        first = "Squares" if self._editor.document.squares_only else next(iter(TABS))
        if first != self.tabText(0):
            self.setTabText(0, first)
            self.setTabToolTip(
                0, TABS.get(first, "The sum of squares as the line moves, and how its least is found")
            )
        for tab in self._tabs:
            for place, page in enumerate(tab.pages):
                offered = page is self.current or page.applies(self._editor.document)
                if offered != tab.bar.isTabVisible(place):
                    with QSignalBlocker(tab.bar):
                        tab.bar.setTabVisible(place, offered)
            tab.bar.setVisible(sum(map(tab.bar.isTabVisible, range(len(tab.pages)))) > 1)

    def panel(self, name: str) -> QWidget:
        """Return the page's widget, building it if need be, without showing it."""
        if name not in self.panels:
            page = page_named(name)
            self.panels[name] = page.build(self._editor)
            self._tabs[list(TABS).index(page.tab)].stack.addWidget(self.panels[name])
        return self.panels[name]

    def _fill(self) -> None:
        self._editor.set_viewport(panel=self.current.name)
        self._offer_pages()
        self._tabs[self.currentIndex()].stack.setCurrentWidget(self.panel(self.current.name))
        self.page_changed.emit()
